# Variables
- {fact: read, keywords: [ENV.fetch], call: 'ENV\.fetch', data: {raises: true}}
- {fact: read, keywords: ['ENV['], rule: {pattern: 'ENV[$VALUE]'}}
- {fact: read, keywords: [ENV.key, ENV.has_key, ENV.include], call: 'ENV\.\w+\?', data: {need: tested}}
- fact: listed
  keywords: [require_keys]
  rule: {kind: argument_list, inside: {kind: call, has: {field: method, regex: require_keys}}}
- fact: helper_call
  keywords: ['"', "'"]
  hint: '\w[( ]["''][A-Z][A-Z0-9]*_[A-Z0-9_]+["'']'
  call: '^(?!ENV)(?:\w+\.)?\w+!?'

# Headers and cookies
- fact: handoff
  keywords: ['env[', get_header]
  rule: {pattern: 'request.env[$VALUE]'}
  data: {kind: header, cgi: true}
- fact: handoff
  keywords: ['headers[']
  rule: {any: [{pattern: '$_.headers[$VALUE]'}, {pattern: 'headers[$VALUE]'}]}
  data: {kind: header}
- fact: sent_headers
  keywords: ['headers:', 'headers =']
  rule: {kind: hash, inside: {any: [{kind: pair}, {kind: assignment}], regex: '^[a-z_.@]*headers'}}
  data: {kind: header}
- fact: handoff
  keywords: [cookies]
  rule: {pattern: '$JAR[$VALUE]'}
  constraints: {JAR: {regex: 'cookies(\.(signed|encrypted|permanent))*$'}}
  data: {kind: cookie}
- fact: constant
  keywords: [HEADER, COOKIE]
  rule: {pattern: $NAME = $VALUE}
  constraints: {NAME: {regex: 'HEADER|COOKIE'}}

# Addresses and ports
- fact: address
  keywords: ['://', 'host:', HOST]
  hint: '://(?:[^\s/@]*@)?(?!localhost)[a-z][\w-]*[:/"'']|(?:host:|HOST["''],)\s*["''](?!localhost)[a-z][\w-]*["'']'
  rule: {kind: string, regex: '^.[a-z][a-z0-9_-]*(:[0-9]+)?.$|://'}
- {fact: quantity, keywords: ['set :port'], rule: {pattern: 'set :port, $VALUE'}, data: {meaning: listens, label: port}}

# Limits
- fact: quantity
  keywords: ['timeout:']
  call: '(?:Faraday|HTTParty|HTTP|RestClient\S*)\.\w+'
  data: {meaning: call_timeout, option: timeout|read_timeout}
- fact: quantity
  keywords: [timeout =]
  rule: {any: [{pattern: $_.read_timeout = $VALUE}, {pattern: $_.options.timeout = $VALUE}]}
  data: {meaning: call_timeout, label: timeout}
- fact: quantity
  keywords: [service_timeout]
  call: 'insert_before|use'
  data: {meaning: server_timeout, option: service_timeout}
- fact: retry
  keywords: [':retry']
  call: '\.request'
  data: {label: Faraday's retry, option: max, after_the_first: true, backoff: interval}
- fact: retry
  keywords: [Retriable]
  call: '\.retriable'
  data: {label: tries, option: tries, default: 3, wraps: true}
- {fact: retry, keywords: [retry_on], call: retry_on, data: {label: retry_on, option: attempts}}
