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
