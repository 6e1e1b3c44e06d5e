- {fact: handoff, keywords: [headers.get], call: 'headers\.get', data: {kind: header}}
- {fact: handoff, keywords: [META], call: 'META\.get', data: {kind: header, cgi: true}}
- {fact: handoff, keywords: ['META['], rule: {pattern: '$_.META[$VALUE]'}, data: {kind: header, cgi: true}}
- fact: handoff
  keywords: ['headers[']
  rule: {any: [{pattern: '$_.headers[$VALUE]'}, {pattern: 'headers[$VALUE]'}]}
  data: {kind: header}
- {fact: handoff, keywords: [add_header], call: add_header, data: {kind: header, sends: true}}
- {fact: handoff, keywords: [APIKeyHeader], call: APIKeyHeader, data: {kind: header, option: name}}
- {fact: handoff, keywords: [APIKeyCookie], call: APIKeyCookie, data: {kind: cookie, option: name}}
- {fact: header_parameter, keywords: [Header(], call: '^Header', data: {kind: header, option: alias}}
- {fact: header_parameter, keywords: [Cookie(], call: '^Cookie', data: {kind: cookie, option: alias}}
- fact: sent_headers
  keywords: [headers, HEADERS]
  hint: '(?:headers|HEADERS)(?:: [^=\n]+)?\s*=\s*\{|headers\.update'
  rule:
    kind: dictionary
    inside: {any: [{kind: keyword_argument}, {kind: assignment}, {kind: call}], stopBy: {kind: expression_statement}, regex: '^[a-z_.]*(headers|HEADERS)'}
  data: {kind: header}
- fact: sent_headers
  keywords: ["'X-", '"X-']
  hint: '["'']X-[\w-]+["'']:'
  rule: {kind: dictionary, has: {kind: pair, regex: '^.X-'}}
  data: {kind: header}
- fact: handoff
  keywords: [cookies.get, COOKIES.get, get_cookie, get_signed_cookie]
  call: '(?:cookies|COOKIES)\.get|get_(?:signed_)?cookie'
  data: {kind: cookie}
- fact: handoff
  keywords: ['cookies[', 'COOKIES[']
  rule: {any: [{pattern: '$_.cookies[$VALUE]'}, {pattern: '$_.COOKIES[$VALUE]'}]}
  data: {kind: cookie}
- fact: handoff
  keywords: [in request.cookies, in request.COOKIES]
  rule: {kind: comparison_operator, regex: ' in request\.(cookies|COOKIES)$', has: {nthChild: 1, pattern: $VALUE}}
  data: {kind: cookie}
- fact: handoff
  keywords: [set_cookie, set_signed_cookie]
  call: 'set_(?:signed_)?cookie'
  data: {kind: cookie, sends: true, option: key, argument: 0}
- fact: constant
  keywords: [HEADER, COOKIE]
  hint: '(?:HEADER|COOKIE)\w*\s*=\s*["'']'
  rule: {pattern: $NAME = $VALUE}
  constraints: {NAME: {regex: 'HEADER|COOKIE'}}
