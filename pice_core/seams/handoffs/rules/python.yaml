- {fact: parameter, keywords: [Header(], call: '^Header', data: {channel: header, role: read, option: alias}}
- {fact: parameter, keywords: [Cookie(], call: '^Cookie', data: {channel: cookie, role: read, option: alias}}
- {fact: argument, keywords: [META.get], call: 'META\.get', data: {channel: header, role: read}}
- {fact: argument, keywords: ['META['], rule: {pattern: '$_.META[$VALUE]'}, data: {channel: header, role: read}}
- fact: entries
  keywords: ['headers={', 'headers = {', 'HEADERS = {', headers.update, 'str] = {']
  hint: 'eaders|EADERS'
  rule:
    kind: dictionary
    inside: {any: [{kind: keyword_argument}, {kind: assignment}, {kind: call}], stopBy: {kind: expression_statement}, regex: '^[a-z_.]*(headers|HEADERS)'}
  data: {channel: header, role: sent}
- fact: entries
  keywords: ['cookies={']
  rule: {kind: dictionary, inside: {kind: keyword_argument, regex: '^cookies'}}
  data: {channel: cookie, role: sent}
