# Flyway's migrations in Java
- fact: sql
  keywords: &flyway [JavaMigration]
  rule: {kind: class_declaration, has: {field: name, regex: '^V\d'}}
- fact: sql
  keywords: *flyway
  rule: {kind: method_invocation, has: {field: name, regex: ^(execute|executeUpdate|prepareStatement|update)$}}
  data: {otherwise: run sql $0}
