# Drizzle. An object of columns that tables spread is a base with no table.
- fact: drizzle
  keywords: &drizzle [drizzle-orm/pg-core, drizzle-orm/mysql-core, drizzle-orm/sqlite-core, drizzle-orm/singlestore-core]
  rule:
    kind: variable_declarator
    all: [{has: {field: name, pattern: $NAME}}, {has: {field: value, pattern: $VALUE}}]
  data:
    first.callee=table first.0=users first.text=auth.*: model $NAME; table users; trait elsewhere  # Supabase's own
    first.callee=(pg|mysql|sqlite|singlestore)Table|table|withRLS first.1: model $NAME; table $first.0
    first.callee=\w*Table first.1: model $NAME; table *$first.0
    first.callee=\w*[vV]iew: skip
    VALUE.text=[({].*: model $NAME
- fact: drizzle
  keywords: *drizzle
  rule:
    any:
      - kind: pair
        all: [{has: {field: key, pattern: $NAME}}, {has: {field: value, pattern: $VALUE}}]
      - {kind: shorthand_property_identifier, pattern: $NAME}
      - {kind: spread_element, pattern: $SPREAD}
    inside:
      kind: object
      any:
        - matches: columns
        - inside: {kind: parenthesized_expression, inside: {kind: arrow_function, matches: columns}}
        - inside: {kind: as_expression, matches: columns}
  utils:
    columns:
      any:
        - inside: {kind: variable_declarator}
        - nthChild: {position: 2, ofRule: {not: {kind: comment}}}
          inside: {kind: arguments, inside: {kind: call_expression, has: {field: function, regex: "[tT]able$|RLS$"}}}
  data:
    SPREAD=\.\.\.(\w+\.)*(?P<BASE>\w+).*: base $BASE
    SPREAD: trait open
    # What is no column type of Drizzle's is the project's helper, which may name the column as it likes.
    ? first.callee!=\w*(serial|int|integer|Enum|text|char|binary|decimal|uuid)|jsonb?|date(time)?|time(stamp)?|boolean|blob|float|real|double(Precision)?|numeric|vector|inet|interval
    : likely $NAME $first.0|~$NAME
    first.0.text=["'`].*: column $NAME $first.0
    otherwise: column $NAME ~$NAME

# TypeORM
- fact: typeorm
  keywords: &typeorm ["from 'typeorm'", 'from "typeorm"']
  rule:
    any:
      - {kind: export_statement, has: {field: declaration, matches: class}}
      - {matches: class, not: {inside: {kind: export_statement}}}
  utils:
    class:
      any: [{kind: class_declaration}, {kind: abstract_class_declaration}]
      all:
        - has: {field: name, pattern: $NAME}
        - any:
            - has: {kind: class_heritage, has: {kind: extends_clause, has: {field: value, pattern: $BASE}}}
            - has: {kind: class_body}
  data:
    "@Entity.synchronize=false": model $NAME; trait unmanaged
    "@Entity.0.text=[^{].*": model $NAME; base $BASE; table $@Entity.0
    "@Entity": model $NAME; base $BASE; table $@Entity.name|~$NAME
    "@ChildEntity": model $NAME; base $BASE; trait entity single
    otherwise: model $NAME; base $BASE
- fact: typeorm
  keywords: *typeorm
  rule: {kind: public_field_definition, all: [{has: {kind: decorator}}, {has: {field: name, pattern: $NAME}}]}
  data:
    "@JoinTable": join $NAME $@JoinTable.name|*$NAME
    "@JoinColumn.0.*.name": column $NAME $@JoinColumn.0.*.name
    "@JoinColumn/ManyToOne": column $NAME $@JoinColumn.name|~${NAME}Id
    "@Column.0.text=.*=>\\s*(?P<CLASS>\\w+) @Column.prefix=false": embedded $NAME _ $CLASS
    "@Column.0.text=.*=>\\s*(?P<CLASS>\\w+)": embedded $NAME $@Column.prefix|$NAME $CLASS
    "@Column/PrimaryColumn/PrimaryGeneratedColumn":
      column $NAME $@Column/PrimaryColumn/PrimaryGeneratedColumn.name|~$NAME
    "@CreateDateColumn/UpdateDateColumn/DeleteDateColumn/VersionColumn":
      column $NAME $@CreateDateColumn/UpdateDateColumn/DeleteDateColumn/VersionColumn.name|~$NAME
    "@OneToMany/OneToOne/ManyToMany/RelationId/VirtualColumn": virtual $NAME
    otherwise: maybe ~$NAME

# Sequelize, with `define`, `init` or decorators
- fact: sequelize
  keywords: &sequelize [DataTypes., Sequelize.STRING, Sequelize.INTEGER, equelize.define(, equelize.sync(, sequelize-typescript]
  rule:
    any:
      - {kind: call_expression, has: {field: function, regex: '\.(define|init)$|(?i:sequelize)\.sync$', pattern: $ON}}
      - {kind: export_statement, has: {field: declaration, matches: class}}
      - {matches: class, not: {inside: {kind: export_statement}}}
  utils:
    class:
      any: [{kind: class_declaration}, {kind: abstract_class_declaration}]
      all:
        - has: {field: name, pattern: $NAME}
        - has: {kind: class_heritage, has: {kind: extends_clause, has: {field: value, pattern: $BASE}}}
  data:
    callee=sync 0.alter: creates columns
    callee=sync: creates tables
    callee=define 1: model $0; table $2.tableName|~${0}+
    callee=init 1.modelName: model $1.modelName; table $1.tableName|~${1.modelName}+
    callee=init 1 ON=(?P<CLASS>[A-Z]\w*)\.init: model $CLASS; table $1.tableName|~${CLASS}+
    callee=init 1.tableName: model $1.tableName; table $1.tableName
    NAME @Table: model $NAME; base $BASE; table $@Table.tableName|~${NAME}+
    NAME: model $NAME; base $BASE; trait abstract
- fact: sequelize
  keywords: *sequelize
  rule:
    any: [{kind: pair, all: [{has: {field: key, pattern: $NAME}}, {has: {field: value, pattern: $VALUE}}]}, {kind: spread_element}]
    inside:
      kind: object
      any:
        - {nthChild: 2, inside: {kind: arguments, inside: {has: {field: function, regex: \.define$}}}}
        - {nthChild: 1, inside: {kind: arguments, inside: {has: {field: function, regex: \.init$}}}}
  data:
    VALUE.text=.*VIRTUAL.*: virtual $NAME
    NAME: column $NAME $field|~$NAME
    otherwise: trait open
- fact: sequelize
  keywords: [sequelize-typescript]
  rule: &decorated {kind: public_field_definition, all: [{has: {kind: decorator}}, {has: {field: name, pattern: $NAME}}], pattern: $TEXT}
  data:
    TEXT=.*VIRTUAL.*: virtual $NAME
    TEXT=.*@(Column|CreatedAt|UpdatedAt|DeletedAt)\b.*: column $NAME $@Column.field|~$NAME

# MikroORM and Lucid
- fact: mikro
  keywords: &mikro ["@mikro-orm/", lucid/orm, Lucid/Orm]
  rule:
    any:
      - {kind: export_statement, has: {field: declaration, matches: class}}
      - {matches: class, not: {inside: {kind: export_statement}}}
  utils:
    class:
      any: [{kind: class_declaration}, {kind: abstract_class_declaration}]
      all:
        - has: {field: name, pattern: $NAME}
        - any:
            - has: {kind: class_heritage, has: {kind: extends_clause, has: {field: value, pattern: $BASE}}}
            - has: {kind: class_body}
  data:
    "@Entity @Entity.abstract!=true": model $NAME; base $BASE; table $@Entity.tableName|~$NAME
    BASE=BaseModel|compose\(.*: model $NAME; base $BASE; table ~${NAME}+
    otherwise: model $NAME; base $BASE; trait abstract
- fact: mikro
  keywords: [static table]
  rule: {kind: public_field_definition, all: [{has: {field: name, regex: ^table$}}, {has: {field: value, pattern: $VALUE}}]}
  data: {otherwise: table $VALUE}
- fact: mikro
  keywords: *mikro
  rule: *decorated
  data:
    "@Property/ManyToOne.persist=false": virtual $NAME
    "@Property/PrimaryKey/Enum": column $NAME $@Property/PrimaryKey/Enum.fieldName|$@Property/PrimaryKey/Enum.name|~$NAME
    "@ManyToOne": column $NAME $@ManyToOne.fieldName|$@ManyToOne.joinColumn|~${NAME}_id
    "@column/dateTime/date": column $NAME $@column/dateTime/date.columnName|~$NAME
    "@OneToOne": maybe $NAME ~${NAME}_id
    "@ManyToMany/manyToMany": join $NAME *$NAME
    "@Embedded": trait open
