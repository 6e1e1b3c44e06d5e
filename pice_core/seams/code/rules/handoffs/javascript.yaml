- fact: handoff
  keywords: ['eaders.get', 'eaders?.get', 'eaders().get', 'eaders()).get', eadersList.get, .header(, req.get(, request.get(, getHeader]
  call: '[hH]eaders\w*(?:\(\)\)?)?\??\.get|\breq(?:uest)?\.(?:header|get)|getHeader'
  data: {kind: header}
- fact: handoff
  keywords: [eaders.set, eaders.append, setHeader, setRequestHeader, res.set(]
  call: '[hH]eaders\.(?:set|append)|set(?:Request)?Header|\bres\.(?:set|header)'
  data: {kind: header, sends: true}
- {fact: handoff, keywords: [fromHeader], call: fromHeader, data: {kind: header}}
- {fact: handoff, keywords: ['@Headers('], call: '^Headers', data: {kind: header}}
- fact: handoff
  keywords: ['headers[', 'headers.', 'headers?.']
  hint: 'headers(?:\.common)?(?:\??\.)?(?:\[|[aA]uthorization|token)'
  rule: &entry
    any:
      - {kind: subscript_expression, all: [{has: {field: object, matches: holder}}, {has: {field: index, pattern: $VALUE}}]}
      - kind: member_expression
        all: [{has: {field: object, matches: holder}}, {has: {field: property, pattern: $VALUE}}]
        not: {inside: {kind: call_expression, field: function}}
  utils: {holder: {any: [{kind: identifier}, {kind: member_expression}], regex: 'headers(\.common)?$'}}
  data: {kind: header}
- fact: sent_headers
  keywords: [eaders]
  hint: '[hH]eaders(?:: [^=\n]+)?\s*[:=(]\s*\{'
  rule:
    kind: object
    any:
      - inside: {any: [{kind: pair}, {kind: variable_declarator}, {kind: assignment_expression}], regex: '^[a-zA-Z_.]*[hH]eaders[ :=]'}
      - inside: {kind: arguments, inside: {kind: new_expression, regex: '^new [a-zA-Z]*Headers'}}
  data: {kind: header}
- fact: sent_headers
  keywords: ['HEADER]:', "'x-", '"x-', "'X-", '"X-']
  hint: 'HEADER\]:|["''][xX]-[\w-]+["'']:'
  rule: {kind: object, has: {kind: pair, regex: '^(.[xX]-|\[[A-Z_]*HEADER)'}}
  data: {kind: header}
- fact: handoff
  keywords: [ookie]
  hint: 'ookie\w*[()]*\.get|getCookie'
  call: '[cC]ookie\w*(?:\(\)\)?)?\.get|getCookie'
  data: {kind: cookie}
- fact: handoff
  keywords: [ookie]
  hint: 'ookie\w*[()]*\.set|setCookie|\.cookie\('
  call: '[cC]ookie\w*(?:\(\)\)?)?\.set|setCookie|\.cookie'
  data: {kind: cookie, sends: true, option: name, argument: 0}
- fact: handoff
  keywords: ['ookies.', 'ookies[', 'ookies?.']
  rule: *entry
  utils: {holder: {kind: member_expression, regex: '[cC]ookies$'}}
  data: {kind: cookie}
- {fact: handoff, keywords: [Storage.getItem], call: 'Storage\.getItem', data: {kind: storage key}}
- {fact: handoff, keywords: [Storage.setItem], call: 'Storage\.setItem', data: {kind: storage key, sends: true}}
- fact: constant
  keywords: [HEADER, COOKIE, TOKEN]
  hint: '(?:HEADER|COOKIE|TOKEN)\w*\s*=\s*["'']'
  rule:
    kind: variable_declarator
    all: [{has: {field: name, pattern: $NAME, regex: 'HEADER|COOKIE|TOKEN'}}, {has: {field: value, pattern: $VALUE}}]
