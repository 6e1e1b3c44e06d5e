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
