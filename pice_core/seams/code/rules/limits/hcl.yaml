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
