# Variables
- {fact: read, keywords: [environ.get, environ.pop], call: '\benviron\.(?:get|pop)'}
- {fact: read, keywords: [getenv], call: '(?:^|os\.)getenv'}
- fact: read
  keywords: ['environ[']
  rule:
    any: [{pattern: 'os.environ[$VALUE]'}, {pattern: 'environ[$VALUE]', not: {inside: {kind: function_definition, stopBy: end, has: {field: parameters, regex: environ}}}}]
  data: {raises: true}
- {fact: read, keywords: [= os.environ], hint: &alias '(?m)\benv(?:: [^=\n]+)? = os\.environ[,)]?(?:$| ->)', call: '^env\.get'}
- {fact: read, keywords: [= os.environ], hint: *alias, rule: {pattern: 'env[$VALUE]'}, data: {raises: true}}
- fact: read
  keywords: [in os.environ]
  rule: {any: [{pattern: $VALUE in os.environ}, {pattern: $VALUE not in os.environ}]}
  data: {need: tested}
- {fact: sets, keywords: [environ.setdefault, putenv], call: 'environ\.setdefault|putenv'}
- {fact: settings_classes, keywords: [BaseSettings], rule: {kind: module}}
- fact: helper_call  # django-environ, environs, python-decouple and Starlette
  keywords: [import environ, from environ, decouple, starlette.config]
  call: '^(?:env(?:\.[a-z_]+)?|config)'
  data: {library: required}
- {fact: sets_each, keywords: [Env(], call: '\bEnv'}
- fact: helper_call
  keywords: ['(']
  hint: &helper '\(\s*["''][A-Z][A-Z0-9]*_[A-Z0-9_]+["'']|[eE]nv\w*\(\s*["''][A-Z]'
  call: '^(?:\w+\.)?(?!(?:get|getenv|pop|setdefault)$)\w+'
- fact: listed
  keywords: [environ, getenv]
  hint: '(?i)required\w*\s*='
  rule:
    any: [{kind: list}, {kind: tuple}]
    inside: {kind: assignment, has: {field: left, regex: '(?i)^_?required_?(env|var)'}}

# Headers and cookies
- {fact: handoff, keywords: [headers.get], call: 'headers\.get', data: {kind: header}}
- {fact: handoff, keywords: [META], call: 'META\.get', data: {kind: header, cgi: true}}
- {fact: handoff, keywords: ['META['], rule: {pattern: '$_.META[$VALUE]'}, data: {kind: header, cgi: true}}
- fact: handoff
  keywords: ['headers[']
  rule: {any: [{pattern: '$_.headers[$VALUE]'}, {pattern: 'headers[$VALUE]'}]}
  data: {kind: header}
- {fact: handoff, keywords: [add_header], call: add_header, data: {kind: header, sends: true}}
- {fact: handoff, keywords: [APIKeyHeader], call: APIKeyHeader, data: {kind: header, option: name}}
- {fact: handoff, keywords: [APIKeyCookie], call: APIKeyCookie, data: {kind: cookie, option: name}}
- {fact: header_parameter, keywords: [Header(], call: '^Header', data: {kind: header, option: alias}}
- {fact: header_parameter, keywords: [Cookie(], call: '^Cookie', data: {kind: cookie, option: alias}}
- fact: sent_headers
  keywords: [headers, HEADERS]
  hint: '(?:headers|HEADERS)(?:: [^=\n]+)?\s*=\s*\{|headers\.update'
  rule:
    kind: dictionary
    inside: {any: [{kind: keyword_argument}, {kind: assignment}, {kind: call}], stopBy: {kind: expression_statement}, regex: '^[a-z_.]*(headers|HEADERS)'}
  data: {kind: header}
- fact: sent_headers
  keywords: ["'X-", '"X-']
  hint: '["'']X-[\w-]+["'']:'
  rule: {kind: dictionary, has: {kind: pair, regex: '^.X-'}}
  data: {kind: header}
- fact: handoff
  keywords: [cookies.get, COOKIES.get, get_cookie, get_signed_cookie]
  call: '(?:cookies|COOKIES)\.get|get_(?:signed_)?cookie'
  data: {kind: cookie}
- fact: handoff
  keywords: ['cookies[', 'COOKIES[']
  rule: {any: [{pattern: '$_.cookies[$VALUE]'}, {pattern: '$_.COOKIES[$VALUE]'}]}
  data: {kind: cookie}
- fact: handoff
  keywords: [in request.cookies, in request.COOKIES]
  rule: {kind: comparison_operator, regex: ' in request\.(cookies|COOKIES)$', has: {nthChild: 1, pattern: $VALUE}}
  data: {kind: cookie}
- fact: handoff
  keywords: [set_cookie, set_signed_cookie]
  call: 'set_(?:signed_)?cookie'
  data: {kind: cookie, sends: true, option: key, argument: 0}
- fact: constant
  keywords: [HEADER, COOKIE]
  hint: '(?:HEADER|COOKIE)\w*\s*=\s*["'']'
  rule: {pattern: $NAME = $VALUE}
  constraints: {NAME: {regex: 'HEADER|COOKIE'}}

# Addresses and ports
- fact: address
  keywords: ['://', host, HOST, Redis(]
  hint: '://(?:[^\s/@]*@)?(?!localhost)[a-z][\w-]*[:/"'']|(?:host|HOST|Redis)["'']?\s*[=:,(]\s*["''](?!localhost)[a-z][\w-]*["'']'
  rule: {kind: string, regex: '^.[a-z][a-z0-9_-]*(:[0-9]+)?.$|://|host='}
- {fact: quantity, keywords: [port=], call: '\.run|\bserve|run_app', data: {meaning: listens, option: port}}

# Limits
- fact: quantity
  keywords: [timeout=]
  hint: 'requests|httpx|urlopen|aiohttp'
  call: '(?:requests|httpx|session|client)\.(?:get|post|put|patch|delete|head|request|stream)|urlopen|\b(?:Async)?Client|ClientSession'
  data: {meaning: call_timeout, option: timeout}
- {fact: quantity, keywords: [workers=], call: 'uvicorn\.run', data: {meaning: workers, option: workers}}
- fact: quantity
  keywords: [create_engine(, create_async_engine(]
  call: 'create_(?:async_)?engine'
  data:
    meaning: pool
    option: pool_size
    default: 5
    plus: max_overflow
    plus_default: 10
    label: the pool with its overflow
- fact: quantity
  keywords: [max_size, maxconn]
  call: 'create_pool|(?<!redis\.)ConnectionPool'
  data: {meaning: pool, option: max_size|maxconn}
- fact: quantity  # Django
  keywords: [DATABASES]
  hint: max_size
  rule: {kind: pair, regex: '^.max_size', has: {field: value, pattern: $VALUE}}
  data: {meaning: pool, label: max_size}
- fact: quantity  # Flask-SQLAlchemy
  keywords: [ENGINE_OPTIONS]
  hint: pool_size
  rule: {kind: dictionary, has: {kind: pair, regex: '^.pool_size'}}
  data: {meaning: pool, option: pool_size, plus: max_overflow, plus_default: 10}
- fact: retry
  keywords: [tenacity]
  call: '^(?:tenacity\.)?retry'
  data: {label: '@retry', option: '', count: 'stop_after_attempt\((\w+)', default: 0, backoff: '\bwait\b'}
- fact: retry
  keywords: [Retry(]
  call: '\bRetry'
  data: {label: Retry, option: total, argument: 0, after_the_first: true, backoff: backoff}
- fact: retry
  keywords: [HTTPAdapter, HTTPTransport]
  call: 'HTTPAdapter'
  data: {label: max_retries, option: max_retries, after_the_first: true, backoff: Retry}
- {fact: retry, keywords: [max_tries], call: 'backoff\.on_\w+', data: {label: max_tries, option: max_tries}}
- fact: retry
  keywords: [max_retries]
  call: '\b(?:shared_)?task'
  data: {label: max_retries, option: max_retries, after_the_first: true}
- fact: retry_loop
  keywords: [except]
  hint: '(?:for \w+ in range\(.*|while (?:True|.*(?:attempt|retr|tries).*)):\s*try:|for \w*(?:attempt|retr|tries)'
  rule: {any: [{kind: for_statement}, {kind: while_statement}]}
