- fact: address
  keywords: ['://', host, HOST]
  hint: '://(?:[^\s/@]*@)?(?!localhost)[a-z][\w-]*[:/"''`]|(?:host|HOST)\s*(?:[=:]|\|\||\?\?)\s*["''](?!localhost)[a-z][\w-]*["'']'
  rule: {any: [{kind: string}, {kind: template_string}], regex: '^.[a-z][a-z0-9_-]*(:[0-9]+)?.$|://'}
- fact: quantity
  keywords: [.listen(, serve(]
  call: '\b(?:app|server|http|fastify|\w+Server|\))\.listen|\bserve'
  data: {meaning: listens, option: port, argument: 0}
