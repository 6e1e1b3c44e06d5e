# Diesel's table! macro, whose body is bare tokens
- fact: diesel
  keywords: &diesel [table!]
  rule: {kind: macro_invocation, has: {field: macro, regex: (^|::)table$}, pattern: $TEXT}
  data:
    TEXT=[^(]*?sql_name\s*=\s*"(?P<SQL>[^"]+)".*?(?P<MODEL>\w+)\s*\(.*: model $MODEL; table $SQL
    TEXT=[^{]*\{(\s*(use\s[^;]*;|//[^\n]*\n))*\s*(\w+\.)?(?P<MODEL>\w+)\s*[({].*: model $MODEL; table $MODEL
- fact: diesel
  keywords: *diesel
  rule:
    pattern: $NAME
    inside: {kind: token_tree}
    all:
      - precedes: {regex: ^->$}
      - any:
          - follows:
              kind: token_tree
              regex: ^\[sql_name
              has: {kind: string_literal, pattern: $VALUE}
              stopBy: {regex: "^,$"}
          - inside: {kind: token_tree}
  data: {'NAME=(r#)?(?P<FIELD>\w+)': column $FIELD $VALUE|$FIELD}

# SeaORM
- fact: seaorm
  keywords: &sea [DeriveEntityModel]
  rule:
    kind: struct_item
    follows: {kind: attribute_item, regex: table_name, pattern: $TEXT, stopBy: {not: {kind: attribute_item}}}
  data: {'TEXT=.*table_name\s*=\s*"(?P<SQL>\w+)".*': model $SQL; table ~$SQL}
- fact: seaorm
  keywords: *sea
  rule:
    kind: field_declaration
    all:
      - has: {field: name, pattern: $NAME}
      - has: {field: type, pattern: $TYPE}
      - any:
          - follows: {kind: attribute_item, regex: sea_orm, pattern: $TEXT, stopBy: {kind: field_declaration}}
          - kind: field_declaration
  data:
    TYPE=(Has|Belongs)\w+<.*: virtual $NAME
    TEXT=.*\bignore\b.*: virtual $NAME
    TEXT=.*column_name\s*=\s*"(?P<SQL>\w+)".*: column $NAME $SQL
    NAME=(r#)?(?P<FIELD>\w+): column $FIELD ~$FIELD
