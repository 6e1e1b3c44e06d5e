# Variables
- {fact: read, keywords: [env(], call: '^\\?(?:get)?env|Env::get'}
- {fact: read, keywords: [getOrFail], call: 'Env::getOrFail', data: {raises: true}}
- fact: read
  keywords: [_ENV]
  rule: {kind: subscript_expression, regex: '^._ENV', has: {nthChild: 2, pattern: $VALUE}}
- {fact: sets, keywords: [putenv], call: putenv}
- fact: listed
  keywords: ['->required(']
  rule:
    kind: array_creation_expression
    inside: {kind: member_call_expression, stopBy: end, regex: '^.dotenv->required'}
- fact: helper_call
  keywords: [getenv, _ENV, Env, _env]
  hint: '\(["''][A-Z][A-Z0-9_]+["'']'
  call: '(?<!\w)(?!(?:get|put)?env$)\w+'

# Headers and cookies
- fact: handoff
  keywords: [eader]
  call: '(?:[rR]equest\w*(?:\(\))?)(?:->|::)(?:header|hasHeader|getHeader(?:Line)?|headers->get)'
  data: {kind: header}
- {fact: handoff, keywords: [eader], call: '->(?:header|withHeader|headers->set)', data: {kind: header, sends: true}}
- fact: handoff
  keywords: ['HTTP_']
  rule: {kind: subscript_expression, regex: '^._SERVER', has: {nthChild: 2, pattern: $VALUE}}
  data: {kind: header, cgi: true}
- {fact: sent_headers, keywords: [withHeaders], call: withHeaders, data: {kind: header}}
- fact: sent_headers
  keywords: ["'headers'", '$headers =']
  rule:
    kind: array_creation_expression
    inside: {any: [{kind: array_element_initializer}, {kind: assignment_expression}], regex: '^.headers'}
  data: {kind: header}
- fact: handoff
  keywords: [ookie]
  call: '[rR]equest(?:\(\))?->(?:cookie|cookies->get)|Cookie::get'
  data: {kind: cookie}
- fact: handoff
  keywords: [ookie]
  call: '\b(?:set)?cookie|(?:Cookie::|cookie\(\)->)(?:make|queue|create|forever)'
  data: {kind: cookie, sends: true}
- fact: handoff
  keywords: [_COOKIE]
  rule: {kind: subscript_expression, regex: '^._COOKIE', has: {nthChild: 2, pattern: $VALUE}}
  data: {kind: cookie}

# Addresses
- fact: address
  keywords: ['://', host, HOST]
  hint: '(?:://(?:[^\s/@]*@)?|host=|(?:host["''] =>|HOST["''],) ["''])(?!localhost)[a-z][\w-]*[:/;"'']'
  rule: {any: [{kind: string}, {kind: encapsed_string}], regex: '^.[a-z][a-z0-9_-]*(:[0-9]+)?.$|://|host='}

# Limits
- {fact: quantity, keywords: [timeout(], call: 'Http::(?:.*->)?timeout', data: {meaning: call_timeout}}
- {fact: quantity, keywords: ["'timeout'"], call: 'new \S*Client', data: {meaning: call_timeout, option: timeout}}
- fact: retry
  keywords: [retry(]
  call: 'Http::(?:.*->)?retry'
  data: {label: retry, backoff: 'retry\([^,)]+,\s*(?!0\b)\S'}
- fact: retry
  keywords: [retry(]
  call: '^retry'
  data: {label: retry, wraps: true, backoff: ',\s*(?!0\b)[\w$]+\s*\)$'}
- fact: retry_loop
  keywords: [catch]
  hint: '(?:for|while) ?\(.*(?:[aA]ttempt|[rR]etr|tries)'
  rule: {any: [{kind: for_statement}, {kind: while_statement}]}
