# TypeORM, MikroORM, Sequelize, Knex, Lucid, Kysely and node-pg-migrate: each has an `up` and a `down`.
- fact: sql
  keywords: &any [MigrationInterface, queryRunner.query, mikro-orm/migrations, igration & up, igrate & up, schema.createTable]
  rule:
    any:
      - {any: [{kind: method_definition}, {kind: function_declaration}, {kind: variable_declarator}], has: {field: name, regex: ^up$}}
      - {kind: pair, has: {field: key, regex: ^up$}}
      - {kind: assignment_expression, has: {field: left, regex: \.up$}}
      - {kind: member_expression, regex: schema\.createTable$}
- fact: sql
  keywords: *any
  rule:
    any:
      - {any: [{kind: method_definition}, {kind: function_declaration}, {kind: variable_declarator}], has: {field: name, regex: ^down$}}
      - {kind: pair, has: {field: key, regex: ^down$}}
      - {kind: assignment_expression, has: {field: left, regex: \.down$}}
  data: {otherwise: skip}
- fact: sql
  keywords: [addSql, .raw(, sequelize.query, pgm.sql, "sql`"]
  rule: {kind: call_expression, has: {field: function, regex: '(addSql|(knex|schema|db|trx)\s*\.raw|sequelize\s*\.query|pgm\.sql|^(await )?sql)$'}}
  data:
    callee=sql: run sql $template
    otherwise: run sql $0

# TypeORM
- fact: sql
  keywords: [unner]
  rule:
    kind: call_expression
    has: {field: function, regex: '(?i)runner\s*\.(query|[[:word:]]+(Table|Columns?))$'}
  data:
    callee=query: run sql $0
    callee=createTable: create $0.name|?; within $0.name|?; add $0.name|? $0.columns.*.name|?
    callee=dropTable: drop $0
    callee=renameTable: rename $0 $1
    callee=addColumn: add $0 $1.name|?
    callee=addColumns: add $0 $1.*.name|?
    callee=dropColumns?: remove $0 $1.name|$1.*.name|$1
    callee=renameColumn|changeColumn: move $0 $1.name|$1 $2.name|$2

# The rest name a table, and then its columns in an object, a callback or a chain.
- fact: sql
  keywords: &tables [Table, Column, .table(]
  rule:
    kind: arguments
    inside:
      kind: call_expression
      pattern: $VALUE
      has: {field: function, regex: '(?s)^(await )?(\w+\.)*(\w*[iI]nterface|qi|pgm|context|schema)\b.*\.\s*(\w+Table\w*|table|\w+Columns?)$'}
      not: {has: {field: function, regex: '(?s)Table\(.*Column$'}}
  data:
    callee=createTable: create $0; within $0
    callee=createTableIfNotExists: ensure $0; within $0
    callee=createTableLike: create $0; blur $0
    callee=alterTable|table|addColumns: within $0
    callee=dropTable(IfExists)?: drop $0
    callee=renameTable: rename $0 $1
    callee=addColumn 1.text=\{.*: within $0
    callee=addColumn: add $0 $1
    callee=removeColumn|dropColumns?: remove $0 $1
    callee=renameColumn: move $0 $1 $2
- fact: sql
  keywords: *tables
  rule:
    any: [{kind: pair, all: [{has: {field: key, pattern: $NAME}}, {has: {field: value, pattern: $VALUE}}]}, {kind: spread_element}]
    inside:
      kind: object
      nthChild: 2
      inside: {kind: arguments, inside: {has: {field: function, regex: '(createTable|pgm\.addColumns?)$'}}}
  data:
    NAME=["']?(?P<COLUMN>\w+)["']?: add $TABLE|? $field|$COLUMN
    otherwise: blur $TABLE|?
- fact: sql
  keywords: *tables
  rule: # Knex's `table.string("name")`
    kind: call_expression
    has: {field: function, kind: member_expression, has: {field: object, kind: identifier, pattern: $BUILDER}}
    inside:
      stopBy: end
      any: [{kind: arrow_function}, {kind: function_expression}]
      has: {stopBy: {kind: statement_block}, kind: identifier, pattern: $BUILDER, inside: {any: [{kind: required_parameter}, {kind: arrow_function}]}}
      inside: {kind: arguments, inside: {has: {field: function, regex: '(createTable\w*|alterTable|\.table)$'}}}
  data:
    callee=(drop)?(?i:index|unique|primary|foreign|checks?)|engine|charset|collate|comment|(set|drop)Nullable|queryContext:
    callee=timestamps 2=true: add $TABLE|? createdAt; add $TABLE|? updatedAt
    callee=timestamps: add $TABLE|? created_at; add $TABLE|? updated_at
    callee=dropTimestamps: remove $TABLE|? created_at; remove $TABLE|? updated_at
    callee=dropColumns?: remove $TABLE|? $*
    callee=renameColumn: move $TABLE|? $0 $1
    callee=(bigI|i)ncrements: add $TABLE|? $0|id
    otherwise: add $TABLE|? $0|?
- fact: sql
  keywords: [Kysely, kysely]
  rule: # Kysely's chain, which starts with its table
    kind: arguments
    inside:
      kind: call_expression
      pattern: $VALUE
      has: {field: function, pattern: $CHAIN, regex: '(?s)Table\(.*\.(\w+Column|renameTo)$'}
  data:
    callee=addColumn CHAIN=.*?Table\(\W(?P<OWNER>\w+)\W\).*: add $OWNER $0
    callee=dropColumn CHAIN=.*?Table\(\W(?P<OWNER>\w+)\W\).*: remove $OWNER $0
    callee=renameColumn CHAIN=.*?Table\(\W(?P<OWNER>\w+)\W\).*: move $OWNER $0 $1
    callee=renameTo CHAIN=.*?Table\(\W(?P<OWNER>\w+)\W\).*: rename $OWNER $0
    callee!=(alter|modify)Column: doubt
