- fact: handoff
  keywords: [eader]
  call: '(?:[rR]equest\w*(?:\(\))?)(?:->|::)(?:header|hasHeader|getHeader(?:Line)?|headers->get)'
  data: {kind: header}
- {fact: handoff, keywords: [eader], call: '->(?:header|withHeader|headers->set)', data: {kind: header, sends: true}}
- fact: handoff
  keywords: ['HTTP_']
  rule: {kind: subscript_expression, regex: '^._SERVER', has: {nthChild: 2, pattern: $VALUE}}
  data: {kind: header, cgi: true}
- {fact: sent_headers, keywords: [withHeaders], call: withHeaders, data: {kind: header}}
- fact: sent_headers
  keywords: ["'headers'", '$headers =']
  rule:
    kind: array_creation_expression
    inside: {any: [{kind: array_element_initializer}, {kind: assignment_expression}], regex: '^.headers'}
  data: {kind: header}
- fact: handoff
  keywords: [ookie]
  call: '[rR]equest(?:\(\))?->(?:cookie|cookies->get)|Cookie::get'
  data: {kind: cookie}
- fact: handoff
  keywords: [ookie]
  call: '\b(?:set)?cookie|(?:Cookie::|cookie\(\)->)(?:make|queue|create|forever)'
  data: {kind: cookie, sends: true}
- fact: handoff
  keywords: [_COOKIE]
  rule: {kind: subscript_expression, regex: '^._COOKIE', has: {nthChild: 2, pattern: $VALUE}}
  data: {kind: cookie}
