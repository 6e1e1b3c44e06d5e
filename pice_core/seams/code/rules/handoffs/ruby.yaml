- fact: handoff
  keywords: ['env[', get_header]
  rule: {pattern: 'request.env[$VALUE]'}
  data: {kind: header, cgi: true}
- fact: handoff
  keywords: ['headers[']
  rule: {any: [{pattern: '$_.headers[$VALUE]'}, {pattern: 'headers[$VALUE]'}]}
  data: {kind: header}
- fact: sent_headers
  keywords: ['headers:', 'headers =']
  rule: {kind: hash, inside: {any: [{kind: pair}, {kind: assignment}], regex: '^[a-z_.@]*headers'}}
  data: {kind: header}
- fact: handoff
  keywords: [cookies]
  rule: {pattern: '$JAR[$VALUE]'}
  constraints: {JAR: {regex: 'cookies(\.(signed|encrypted|permanent))*$'}}
  data: {kind: cookie}
- fact: constant
  keywords: [HEADER, COOKIE]
  rule: {pattern: $NAME = $VALUE}
  constraints: {NAME: {regex: 'HEADER|COOKIE'}}
