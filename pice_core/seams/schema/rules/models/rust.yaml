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
