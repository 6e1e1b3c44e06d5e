- {fact: handoff, keywords: [Header.Get, GetHeader], call: 'Header\.Get|GetHeader', data: {kind: header}}
- fact: handoff
  keywords: [.Set(, .Add(, SetHeader]
  hint: Header
  call: 'Header(?:\(\))?\.(?:Set|Add)|SetHeader'
  data: {kind: header, sends: true}
- {fact: handoff, keywords: [c.Header(, ctx.Header(], call: '^(?:c|ctx)\.Header', data: {kind: header, sends: true}}
- {fact: handoff, keywords: ['Cookie{'], call: '\.Cookie', data: {kind: cookie, sends: true, option: Name}}
- {fact: handoff, keywords: [.Cookie(, .Cookies(], call: '\.Cookies?', data: {kind: cookie}}
- {fact: handoff, keywords: [SetCookie], call: '(?<!http)\.SetCookie', data: {kind: cookie, sends: true}}
- fact: constant
  keywords: [Header, Cookie]
  hint: '(?:Header|Cookie)\w*\s*=\s*"'
  rule:
    kind: const_spec
    all: [{has: {field: name, pattern: $NAME, regex: 'Header|Cookie'}}, {has: {field: value, has: {pattern: $VALUE}}}]
