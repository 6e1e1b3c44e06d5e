- fact: address
  keywords: ['://', Jedis]
  hint: '(?:://(?:[^\s/@]*@)?|Jedis\w*\(")(?!localhost)[a-z][\w-]*[:/"]'
  rule: {kind: string_literal, regex: '^.[a-z][a-z0-9_-]*(:[0-9]+)?.$|://'}
- fact: quantity
  keywords: [forPort, HttpServer.create]
  call: 'forPort|new InetSocketAddress'
  data: {meaning: listens}
