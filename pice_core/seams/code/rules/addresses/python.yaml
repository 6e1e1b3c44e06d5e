- fact: address
  keywords: ['://', host, HOST, Redis(]
  hint: '://(?:[^\s/@]*@)?(?!localhost)[a-z][\w-]*[:/"'']|(?:host|HOST|Redis)["'']?\s*[=:,(]\s*["''](?!localhost)[a-z][\w-]*["'']'
  rule: {kind: string, regex: '^.[a-z][a-z0-9_-]*(:[0-9]+)?.$|://|host='}
- {fact: quantity, keywords: [port=], call: '\.run|\bserve|run_app', data: {meaning: listens, option: port}}
