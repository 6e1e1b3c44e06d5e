- fact: address
  keywords: ['://', 'host:', HOST]
  hint: '://(?:[^\s/@]*@)?(?!localhost)[a-z][\w-]*[:/"'']|(?:host:|HOST["''],)\s*["''](?!localhost)[a-z][\w-]*["'']'
  rule: {kind: string, regex: '^.[a-z][a-z0-9_-]*(:[0-9]+)?.$|://'}
- {fact: quantity, keywords: ['set :port'], rule: {pattern: 'set :port, $VALUE'}, data: {meaning: listens, label: port}}
