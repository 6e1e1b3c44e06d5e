# TypeORM
- fact: sql
  keywords: &typeorm [MigrationInterface, queryRunner.query]
  rule: {kind: method_definition, has: {field: name, regex: ^up$}}
- fact: sql
  keywords: *typeorm
  rule: {kind: method_definition, has: {field: name, regex: ^down$}}
  data: {otherwise: skip}
- fact: sql
  keywords: *typeorm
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
