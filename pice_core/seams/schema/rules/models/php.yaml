# Eloquent. A model names only some of its columns.
- fact: laravel
  keywords: &laravel [Eloquent, extends Model, $fillable, $casts, "$table =", Authenticatable, Models/ & extends]
  rule:
    any: [{kind: class_declaration}, {kind: trait_declaration}]
    all:
      - has: {field: name, pattern: $NAME}
      - any: [{has: {kind: abstract_modifier, pattern: $ABSTRACT}}, {has: {kind: declaration_list}}]
  data:
    ABSTRACT: model $NAME; trait abstract
    otherwise: model $NAME; column $@Fillable.*; table $@Table.0|$@Table.name
- fact: laravel
  keywords: *laravel
  rule:
    any: [{kind: name}, {kind: qualified_name}]
    inside: {any: [{kind: base_clause}, {kind: use_declaration}]}
  data: {otherwise: base $word}
- fact: laravel
  keywords: [$table, $connection, $timestamps]
  rule:
    kind: property_element
    all: [{has: {field: name, pattern: $NAME}}, {has: {field: default_value, pattern: $VALUE}}]
  data:
    NAME=\$table: table $VALUE
    NAME=\$connection: trait elsewhere
- fact: laravel
  keywords: [$fillable, casts]
  rule:
    kind: array_element_initializer
    has: {nthChild: 1, pattern: $VALUE}
    inside:
      kind: array_creation_expression
      any:
        - inside: {kind: property_element, has: {field: name, regex: ^\$(fillable|casts)$, pattern: $LIST}}
        - inside:
            kind: return_statement
            inside: {kind: compound_statement, inside: {has: {field: name, regex: ^casts$}}}
  data:
    VALUE!=\w+:
    LIST=\$fillable: column $VALUE
    VALUE!=\w+_(count|exists): likely $VALUE
- fact: laravel
  keywords: [Attribute, getTable]
  rule: {kind: method_declaration, has: {field: name, pattern: $NAME}, pattern: $METHOD}
  data:
    NAME=getTable: trait elsewhere
    NAME=set(?P<FIELD>\w+)Attribute: computed $FIELD
    METHOD=[^{]*\):\s*[\w\\]*Attribute\b.*: computed $NAME
    NAME=get(?P<FIELD>\w+)Attribute: computed $FIELD

# Doctrine, by attributes or by annotations in comments
- fact: doctrine
  keywords: &doctrine ['Doctrine\ORM\Mapping']
  rule:
    any: [{kind: class_declaration}, {kind: trait_declaration}]
    all:
      - has: {field: name, pattern: $NAME}
      - &comment {any: [{follows: {kind: comment, regex: '@ORM', pattern: $DOC}}, {pattern: $_}]}
  data:
    "@Entity @Table.name": model $NAME; table $@Table.name
    "@Entity": model $NAME; table $@Table.0; trait entity
    DOC=.*@ORM.Table\(\s*name="(?P<SQL>[^"]+).*: model $NAME; table $SQL
    DOC=.*@ORM.Entity.*: model $NAME; trait entity
    otherwise: model $NAME; trait abstract
- fact: doctrine
  keywords: *doctrine
  rule:
    any: [{kind: name}, {kind: qualified_name}]
    inside: {any: [{kind: base_clause}, {kind: use_declaration}]}
  data: {otherwise: base $word}
- fact: doctrine
  keywords: [InheritanceType, DiscriminatorColumn]
  rule: {kind: attribute, regex: '^[\w\\]*(InheritanceType|DiscriminatorColumn)', pattern: $TEXT}
  data:
    TEXT=.*JOINED.*: trait joined
    callee=DiscriminatorColumn: maybe $name|$0
- fact: doctrine
  keywords: *doctrine
  rule:
    all:
      - any:
          - {kind: property_declaration, has: {kind: property_element, has: {field: name, has: {kind: name, pattern: $NAME}}}}
          - {kind: property_promotion_parameter, has: {field: name, has: {kind: name, pattern: $NAME}}}
      - *comment
  data:
    "@ManyToMany/OneToMany/OneToOne.mappedBy": virtual $NAME
    "@ManyToMany": join $NAME $@JoinTable.name|*$NAME
    "@ManyToOne/OneToOne": column $NAME $@JoinColumn.name|~${NAME}_id
    "@Embedded": trait open
    "@Column": column $NAME $@Column.name|~$NAME
    DOC=.*(mappedBy|ManyToMany).*: virtual $NAME
    DOC=.*@ORM.(Join)?Column\([^)]*?\bname="(?P<SQL>[^"]+).*: column $NAME $SQL
    DOC=.*@ORM.(ManyToOne|OneToOne).*: column $NAME ~${NAME}_id
    DOC=.*@ORM.Column.*: column $NAME ~$NAME
    DOC=.*@ORM.Embedded.*: trait open
