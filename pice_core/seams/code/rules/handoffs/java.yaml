- fact: handoff
  keywords: [getHeader, RequestHeader]
  call: 'getHeader|getHeaders\(\)\.getFirst|@RequestHeader'
  data: {kind: header, option: value|name, argument: 0}
- fact: handoff
  keywords: [eader]
  call: '\.(?:header|setHeader|addHeader|defaultHeader)|[hH]eaders(?:\(\))?\.(?:set|add)'
  data: {kind: header, sends: true}
- {fact: handoff, keywords: [CookieValue], call: '@CookieValue', data: {kind: cookie, option: value|name, argument: 0}}
- {fact: handoff, keywords: [getCookie], call: 'WebUtils\.getCookie', data: {kind: cookie, argument: 1}}
- fact: handoff
  keywords: [new Cookie, ResponseCookie]
  call: 'new Cookie|ResponseCookie\.from'
  data: {kind: cookie, sends: true}
- fact: constant
  keywords: [HEADER, COOKIE]
  rule:
    kind: variable_declarator
    all: [{has: {field: name, pattern: $NAME, regex: 'HEADER|COOKIE'}}, {has: {field: value, pattern: $VALUE}}]
