- fact: probe
  keywords: [health_check, _probe]
  rule:
    kind: attribute
    regex: '^(request_)?path '
    has: {nthChild: 2, pattern: $VALUE}
    inside: {kind: block, stopBy: end, regex: '^([a-z]*_?health_check|[a-z]+_probe) '}
