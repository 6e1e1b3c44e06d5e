- fact: address
  keywords: ['://', host, HOST]
  hint: '(?:://(?:[^\s/@]*@)?|host=|(?:host["''] =>|HOST["''],) ["''])(?!localhost)[a-z][\w-]*[:/;"'']'
  rule: {any: [{kind: string}, {kind: encapsed_string}], regex: '^.[a-z][a-z0-9_-]*(:[0-9]+)?.$|://|host='}
