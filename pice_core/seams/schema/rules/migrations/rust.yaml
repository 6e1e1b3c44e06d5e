# SeaORM. Tables and columns are named by an enum's variants, or by `Alias::new`.
- fact: sql
  keywords: &sea [MigrationTrait]
  rule: {kind: function_item, has: {field: name, regex: ^up$}}
- fact: sql
  keywords: *sea
  rule: {kind: function_item, has: {field: name, regex: ^down$}}
  data: {otherwise: skip}
- fact: sql
  keywords: *sea
  rule:
    kind: enum_variant
    has: {field: name, pattern: $NAME}
    follows: {kind: attribute_item, regex: iden, pattern: $TEXT}
    inside: {inside: {kind: enum_item, has: {field: name, pattern: $ENUM}}}
  data:
    NAME=Table ENUM=(?P<OWNER>\w+?)(Iden)? TEXT=.*?"(?P<SQL>\w+)".*: alias ~$OWNER $SQL
    TEXT=.*?"(?P<SQL>\w+)".*: alias ~$NAME $SQL
- fact: sql
  keywords: *sea
  rule:
    kind: call_expression
    regex: '^(sea_query::)?Table::(create|alter|drop|rename)\('
    not: {inside: {kind: field_expression}}
    pattern: $TEXT
  data:
    TEXT=\S*Table::rename.*?(?P<OLD>\w+)(::Table|").*,.*?(?P<NEW>\w+)(::Table|").*: rename ~$OLD ~$NEW
    TEXT=\S*Table::alter.*?\.table\([\w:]*Entity\).*: within ?  # its name is in another file
    TEXT=\S*Table::create.*?\.table\(\s*(\w+::)*?(new\()?"?(?P<OWNER>\w+?)(Iden)?(::Table|").*: create ~$OWNER; within ~$OWNER
    TEXT=\S*Table::alter.*?\.table\(\s*(\w+::)*?(new\()?"?(?P<OWNER>\w+?)(Iden)?(::Table|").*: within ~$OWNER
    TEXT=\S*Table::drop.*?\.table\(\s*(\w+::)*?(new\()?"?(?P<OWNER>\w+?)(Iden)?(::Table|").*: drop ~$OWNER
    otherwise: doubt
- fact: sql
  keywords: *sea
  rule:
    kind: arguments
    pattern: $TEXT
    inside: {kind: call_expression, pattern: $VALUE, has: {field: function, regex: '\.(col|\w+_column\w*|execute_unprepared|create_table_from_entity)$|from_string$'}}
  data:
    callee=execute_unprepared: run sql $0
    callee=from_string: run sql $1
    callee=create_table_from_entity 0.text=.*(entit|crate::).*: doubt
    callee=rename_column TEXT=.*?(?P<OLD>\w+)["),\s]*,.*?(?P<NEW>\w+)["),\s]*: move $TABLE ~$OLD ~$NEW
    callee=drop_column TEXT=.*?(?P<COLUMN>\w+)["),\s]*: remove $TABLE ~$COLUMN
    callee=col|add_column\w* TEXT=[^()]*\([^()]*\(\s*(Alias::new\("|"|(\w+::)+)(?P<COLUMN>\w+)["),\s].*: add $TABLE ~$COLUMN
    callee=col|add_column\w*: blur $TABLE
- fact: sql
  keywords: [loco_rs]
  rule: {kind: call_expression, has: {field: function, regex: '^((create|drop)_table|(add|remove)_column)$'}}
  data:
    callee=create_table: create $1; within $1; fill $1 created_at; fill $1 updated_at
    callee=drop_table: drop $1
    callee=add_column: add $1 $2
    callee=remove_column: remove $1 $2
- fact: sql
  keywords: [loco_rs]
  rule: {kind: tuple_expression, pattern: $TEXT}
  data:
    TEXT=\(\s*"(?P<COLUMN>\w+)",\s*ColType.*: add $TABLE $COLUMN
    TEXT=\("\w+\W*",\s*"(?P<COLUMN>\w+)"\): add $TABLE $COLUMN
    TEXT=\("(?P<OTHER>\w+?)s?\W*",\s*""\): add $TABLE ${OTHER}_id
# A migration may declare an entity of its own, to make the table from.
- fact: sql
  keywords: [create_table_from_entity]
  rule:
    kind: struct_item
    follows: {kind: attribute_item, regex: table_name, pattern: $TEXT, stopBy: {not: {kind: attribute_item}}}
  data: {'TEXT=.*table_name\s*=\s*"(?P<SQL>\w+)".*': ensure $SQL; within $SQL}
- fact: sql
  keywords: [create_table_from_entity]
  rule: {kind: field_declaration, has: {field: name, pattern: $NAME}}
  data: {'NAME=(r#)?(?P<FIELD>\w+)': add $TABLE $FIELD}
