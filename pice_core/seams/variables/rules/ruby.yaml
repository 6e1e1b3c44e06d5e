- {fact: read, keywords: [ENV.fetch], call: 'ENV\.fetch', data: {raises: true}}
- {fact: read, keywords: ['ENV['], rule: {pattern: 'ENV[$VALUE]'}}
- {fact: read, keywords: [ENV.key, ENV.has_key, ENV.include], call: 'ENV\.\w+\?', data: {asks: true}}
- fact: listed
  keywords: [require_keys]
  rule: {kind: argument_list, inside: {kind: call, has: {field: method, regex: require_keys}}}
- fact: helper_call
  keywords: ['"', "'"]
  hint: '\w[( ]["''][A-Z][A-Z0-9]*_[A-Z0-9_]+["'']'
  call: '^(?!ENV)(?:\w+\.)?\w+!?'
