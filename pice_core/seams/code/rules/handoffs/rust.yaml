- {fact: handoff, keywords: [headers], call: 'headers(?:\(\))?\.get(?:_one)?', data: {kind: header}}
- fact: handoff
  keywords: [.header(, headers.insert, headers_mut]
  call: '\.header|headers(?:_mut\(\))?\.insert'
  data: {kind: header, sends: true}
- fact: handoff
  keywords: [ookie]
  call: '(?:cookies(?:\(\))?|jar)\.get(?:_private)?|req\.cookie'
  data: {kind: cookie}
- {fact: handoff, keywords: ['Cookie::'], call: 'Cookie::(?:new|build)', data: {kind: cookie, sends: true}}
