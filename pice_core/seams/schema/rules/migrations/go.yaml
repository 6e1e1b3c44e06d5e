# goose's migrations in Go
- fact: sql
  keywords: &goose [goose.AddMigration, goose.AddNamedMigration]
  rule: {kind: selector_expression, regex: ^goose\.Add}
- fact: sql
  keywords: *goose
  rule: {kind: function_declaration, has: {field: name, regex: "^[dD]own|Down$"}}
  data: {otherwise: skip}
- fact: sql
  keywords: *goose
  rule: {kind: call_expression, has: {field: function, regex: '\.(Exec|ExecContext|AutoMigrate|CreateTable)$|[aA]ddColumn|^exec'}}
  data:
    callee=Exec|execute: run sql $0
    callee=ExecContext: run sql $1
    otherwise: doubt
