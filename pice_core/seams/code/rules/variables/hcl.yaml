# Terraform: `NAME = value` in a map of variables, and `name = "NAME"` in a list of them
- fact: sets
  keywords: ['=']
  hint: '[A-Z][A-Z0-9_]+"? *[=:]'
  rule:
    any: [{kind: attribute}, {kind: object_elem}]
    regex: '^"?[A-Z][A-Z0-9_]+"? *[=:]'
    has: {nthChild: 1, pattern: $VALUE}
  data: {origin: platform}
- fact: sets
  keywords: [name, key]
  hint: '(?:name|key)"? *[=:] *"[A-Z][A-Z0-9_]+"'
  rule:
    any: [{kind: attribute}, {kind: object_elem}]
    regex: '^"?(name|key)"? *[=:] *"[A-Z]'
    has: {nthChild: 2, pattern: $VALUE}
  data: {origin: platform}
- fact: quantity
  keywords: [idle_timeout]
  rule: {kind: attribute, regex: '^idle_timeout ', has: {nthChild: 2, pattern: $VALUE}}
  data: {meaning: proxy_timeout, label: idle_timeout}
- fact: quantity
  keywords: [aws_lambda_function]
  rule:
    kind: attribute
    regex: '^timeout '
    has: {nthChild: 2, pattern: $VALUE}
    inside: {kind: block, stopBy: end, regex: '^resource "aws_lambda_function"'}
  data: {meaning: server_timeout, label: timeout}
- fact: quantity
  keywords: [max_connections]
  rule:
    kind: attribute
    regex: '^value '
    has: {nthChild: 2, pattern: $VALUE}
    inside: {kind: body, has: {kind: attribute, regex: '"max_connections"'}}
  data: {meaning: max_connections, label: max_connections}
- fact: probe
  keywords: [health_check, _probe]
  rule:
    kind: attribute
    regex: '^(request_)?path '
    has: {nthChild: 2, pattern: $VALUE}
    inside: {kind: block, stopBy: end, regex: '^([a-z]*_?health_check|[a-z]+_probe) '}
