- fact: address
  keywords: ['://']
  hint: '://(?:[^\s/@]*@)?(?!localhost)[a-z][\w-]*[:/"]'
  rule: {kind: string_literal, regex: '://'}
- {fact: quantity, keywords: [bind(], call: '(?:TcpListener::|Server::|\)\.)bind', data: {meaning: listens}}
