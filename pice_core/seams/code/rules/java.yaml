# Variables
- {fact: read, keywords: [getenv], call: 'System\.getenv(?:\(\)\.get(?:OrDefault)?)?'}
- fact: helper_call
  keywords: [getRequiredProperty]
  call: '[eE]nv\w*\.getRequiredProperty'
  data: {library: required}
- {fact: helper_call, keywords: [getProperty], call: '[eE]nv\w*\.getProperty', data: {library: plain}}
- {fact: spring_value, keywords: ['@Value'], call: '^@Value'}
- fact: helper_call
  keywords: ['("']
  hint: '\("[A-Z][A-Z0-9]*_[A-Z0-9_]+"|[eE]nv\w*\("[A-Z]'
  call: '^(?:\w+\.)?(?!getenv$)\w+'

# Headers and cookies
- fact: handoff
  keywords: [getHeader, RequestHeader]
  call: 'getHeader|getHeaders\(\)\.getFirst|@RequestHeader'
  data: {kind: header, option: value|name, argument: 0}
- fact: handoff
  keywords: [eader]
  call: '\.(?:header|setHeader|addHeader|defaultHeader)|[hH]eaders(?:\(\))?\.(?:set|add)'
  data: {kind: header, sends: true}
- {fact: handoff, keywords: [CookieValue], call: '@CookieValue', data: {kind: cookie, option: value|name, argument: 0}}
- {fact: handoff, keywords: [getCookie], call: 'WebUtils\.getCookie', data: {kind: cookie, argument: 1}}
- fact: handoff
  keywords: [new Cookie, ResponseCookie]
  call: 'new Cookie|ResponseCookie\.from'
  data: {kind: cookie, sends: true}
- fact: constant
  keywords: [HEADER, COOKIE]
  rule:
    kind: variable_declarator
    all: [{has: {field: name, pattern: $NAME, regex: 'HEADER|COOKIE'}}, {has: {field: value, pattern: $VALUE}}]

# Addresses and ports
- fact: address
  keywords: ['://', Jedis]
  hint: '(?:://(?:[^\s/@]*@)?|Jedis\w*\(")(?!localhost)[a-z][\w-]*[:/"]'
  rule: {kind: string_literal, regex: '^.[a-z][a-z0-9_-]*(:[0-9]+)?.$|://'}
- fact: quantity
  keywords: [forPort, HttpServer.create]
  call: 'forPort|new InetSocketAddress'
  data: {meaning: listens}

# Limits
- fact: quantity
  keywords: [eadTimeout, responseTimeout]
  call: '\.(?:setReadTimeout|responseTimeout)'
  data: {meaning: call_timeout, unit: 0.001}
- {fact: quantity, keywords: [setMaximumPoolSize], hint: Hikari, call: setMaximumPoolSize, data: {meaning: pool}}
- fact: retry
  keywords: ['@Retryable']
  call: '@Retryable'
  data: {label: '@Retryable', option: maxAttempts, default: 3}
- fact: retry
  keywords: [.retry(]
  call: '\)\.retry'
  data: {label: retry, after_the_first: true, wraps: true, backoff: '(?i)backoff'}
- fact: retry_loop
  keywords: [catch]
  hint: '(?:for|while) ?\(.*(?:[aA]ttempt|[rR]etr|tries|RETR|ATTEMPT)'
  rule: {any: [{kind: for_statement}, {kind: while_statement}]}
