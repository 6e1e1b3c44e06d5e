- fact: laravel
  keywords: &laravel [extends Migration, 'Migrations\Migration']
  rule: {kind: base_clause, regex: Migration$}
- fact: laravel
  keywords: *laravel
  rule: {kind: method_declaration, has: {field: name, regex: ^down$}}
  data: {otherwise: skip}
- fact: laravel
  keywords: *laravel
  rule:
    any:
      - {kind: scoped_call_expression, has: {field: scope, regex: (Schema|DB)$}}
      - {kind: member_call_expression, has: {field: object, regex: '(?i)^(Schema::connection|\$(this->)?schema)'}}
  data:
    callee=create 0=\?: doubt; skip
    callee=create: create $0; within $0
    callee=table 1: within $0
    callee=drop|dropIfExists: drop $0
    callee=rename: rename $0 $1
    callee=dropColumns: remove $0 $1
    callee=statement|unprepared: run sql $0
- fact: laravel
  keywords: *laravel
  rule:
    kind: member_call_expression
    has: {field: object, kind: variable_name, pattern: $BUILDER}
    inside:
      stopBy: end
      any: [{kind: anonymous_function}, {kind: arrow_function}]
      has: {field: parameters, has: {kind: simple_parameter, has: {field: name, pattern: $BUILDER}}}
  data:
    callee=(drop|rename|spatial|raw)?(?i:index|unique|primary|foreign|fullText)|engine|charset|collation|comment:
    callee=id: add $TABLE|? $0|id
    callee=(nullableT|t)imestamps(Tz)?|datetimes: add $TABLE|? created_at; add $TABLE|? updated_at
    callee=dropTimestamps\w*: remove $TABLE|? created_at; remove $TABLE|? updated_at
    callee=softDeletes\w*: add $TABLE|? $0|deleted_at
    callee=dropSoftDeletes\w*: remove $TABLE|? $0|deleted_at
    callee=rememberToken: add $TABLE|? remember_token
    callee=dropRememberToken: remove $TABLE|? remember_token
    callee=dropMorphs: remove $TABLE|? ${0}_id; remove $TABLE|? ${0}_type
    callee=\w*[mM]orphs: add $TABLE|? ${0}_id; add $TABLE|? ${0}_type
    callee=foreign\w*For 1: add $TABLE|? $1
    callee=foreign\w*For 0.text=.*?(?P<MODEL>\w+)::class: add $TABLE|? ~${MODEL}_id
    callee=drop\w*For 0.text=.*?(?P<MODEL>\w+)::class: remove $TABLE|? $1|~${MODEL}_id
    callee=dropColumn|removeColumn|dropConstrainedForeignId: remove $TABLE|? $*
    callee=renameColumn: move $TABLE|? $0 $1
    callee=rename: rename $TABLE|? $0
    callee=drop|dropIfExists: drop $TABLE
    callee=addColumn: add $TABLE|? $1
    callee=after|drop\w+:
    callee=(?P<TYPE>uuid|ulid): add $TABLE|? $0|$column|$TYPE
    callee=ipAddress: add $TABLE|? $0|ip_address
    otherwise: add $TABLE|? $0|$column|?
- fact: laravel
  keywords: ["($table)", "($table,"]
  rule: {kind: argument, regex: ^\$table$, not: {inside: {inside: {kind: scoped_call_expression, regex: ^Schema}}}}
  data: {TABLE=.*: blur $TABLE}  # a helper is given the table

# Doctrine, and Phinx's SQL
- fact: sql
  keywords: &doctrine [AbstractMigration, igrations/Version & Schema]
  rule: {kind: method_declaration, has: {field: name, regex: ^up$}}
- fact: sql
  keywords: *doctrine
  rule: {kind: method_declaration, has: {field: name, regex: '^(p\w+)?[dD]own$'}}
  data: {otherwise: skip}
- fact: sql
  keywords: *doctrine
  rule: {kind: member_call_expression, has: {field: object, pattern: $ON}}
  data:
    callee=addSql|execute(Statement|Query)?: run sql $0
    callee=createTable: create $0
    callee=dropTable: drop $0
    callee=renameTable: rename $0 $1
    callee=addColumn: add $ON.0|? $0
    callee=(drop|remove)Column: remove $ON.0|? $0
    callee=renameColumn: move $ON.0|? $0 $1
