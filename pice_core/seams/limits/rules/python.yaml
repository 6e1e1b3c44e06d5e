# Time-outs
- fact: limit
  keywords: [wait_for(]
  call: 'asyncio\.wait_for'
  data: {meaning: deadline, option: timeout, argument: 1, covers: call}
- fact: limit
  keywords: [asyncio.timeout(, fail_after(, async_timeout.timeout(]
  call: '(?:asyncio|async_timeout)\.timeout|fail_after'
  data: {meaning: deadline, covers: function}
- fact: limit
  keywords: [timeout=, timeout =]
  hint: 'timeout ?= ?(?!None)'
  call: '(?<!cache)(?<!queue)(?<!\])\.(?:get|post|put|patch|delete|head|request|stream|send|create|generate\w*)|urlopen|Client\w*|Session|OpenAI|Anthropic|SMTP\w*|Connection|\w*(?:request|fetch|download)\w*|^(?:get|post)'
  data: {meaning: call, option: timeout|read_timeout|request_timeout}
- fact: limit
  keywords: [timeout=]
  hint: 'timeout=[\dA-Z]'
  call: '^(?!.*(?:[cC]ache|[lL]ock|[qQ]ueue|memoize|page|\.(?:set|add|join|wait\w*|acquire|create)$|get_or_set)).*\.\w+'
  data: {meaning: call, option: timeout, guess: true}
- {fact: limit, keywords: [setdefaulttimeout], call: setdefaulttimeout, data: {meaning: call}}
- {fact: limit, keywords: [ClientTimeout(], call: ClientTimeout, data: {meaning: call, option: total, argument: 0}}
- {fact: limit, keywords: [httpx.Timeout(], call: 'httpx\.Timeout', data: {meaning: call, option: read|timeout, argument: 0}}
- {fact: limit, keywords: [read_timeout=], call: Config, data: {meaning: call, option: read_timeout}}
- {fact: limit, keywords: [command_timeout=], call: create_pool|connect, data: {meaning: call, option: command_timeout}}
- fact: limit
  keywords: [pool_timeout]
  call: 'create_(?:async_)?engine'
  data: {meaning: call, option: pool_timeout}
- {fact: limit, keywords: [time_limit=], call: &task '\b(?:shared_)?task', data: {meaning: job, option: time_limit, covers: file}}
- {fact: limit, keywords: [time_limit=], call: *task, data: {meaning: soft_job, option: soft_time_limit}}

# Pools and workers
- {fact: limit, keywords: [workers=], call: 'uvicorn\.(?:run|Config)|Granian', data: {meaning: workers, option: workers}}
- fact: limit
  keywords: [create_engine(, create_async_engine(]
  call: 'create_(?:async_)?engine'
  data: &sqlalchemy {meaning: pool, option: pool_size, default: 5, plus: max_overflow, plus_default: 10, unlimited: '-1'}
- fact: limit
  keywords: ['"pool_size"', "'pool_size'", '"max_overflow"', "'max_overflow'"]
  rule: {kind: dictionary, has: {kind: pair, regex: '^.(pool_size|max_overflow).:'}}
  data: *sqlalchemy
- {fact: limit, keywords: [pool_size=], call: '\bdict|\.update', data: {meaning: pool, option: pool_size, plus: max_overflow, plus_default: 10}}
- {fact: limit, keywords: [SQLAlchemy(], call: SQLAlchemy, data: {<<: *sqlalchemy, framework: true}}
- {fact: limit, keywords: [asyncpg], call: create_pool, data: {meaning: pool, option: max_size, default: 10, label: asyncpg's pool}}
- fact: limit
  keywords: [max_size, maxconn, maxsize, ConnectionPool(, Pooled]
  hint: 'psycopg|aiomysql|aiopg|databases|playhouse'
  call: 'create_pool|(?:Threaded|Simple|Async|\b)ConnectionPool|Database'
  data: {meaning: pool, option: max_size|maxconn|maxsize|max_connections}
- {fact: limit, keywords: [psycopg_pool], call: 'ConnectionPool', data: {meaning: pool, option: min_size}}
- {fact: limit, keywords: [ConnectionPool(], call: '(?:Threaded|Simple)ConnectionPool', data: {meaning: pool, argument: 1}}
- fact: limit  # Django
  keywords: ['"max_size"', "'max_size'"]
  hint: DATABASES|pool
  rule: {kind: pair, regex: '^.max_size', has: {field: value, pattern: $VALUE}}
  data: {meaning: pool, label: max_size}

# Retries
- fact: retry
  keywords: [tenacity]
  call: '^(?:tenacity\.)?(?:retry|(?:Async)?Retrying)'
  data: {label: '@retry', option: '', count: 'stop_after_attempt\(', default: 0}
- {fact: retry, keywords: [tenacity], hint: '@retry\n', rule: {kind: decorator, regex: '^@retry$'}, data: {label: '@retry', default: 0}}
- fact: retry
  keywords: [stop_max_attempt_number, tries=]
  call: '^retry'
  data: {label: '@retry', option: stop_max_attempt_number|tries}
- {fact: retry, keywords: [Retry(], call: '\bRetry', data: {option: total|max, argument: 0, after_the_first: true}}
- fact: retry
  keywords: [HTTPAdapter]
  call: HTTPAdapter
  data: {label: max_retries, option: max_retries, after_the_first: true, needs: 'max_retries=(?:\d|[A-Z_]+\b)'}
- fact: retry
  keywords: [retries=]
  call: 'HTTPTransport|OpenAI|Anthropic'
  data: {label: retries, option: retries|max_retries, after_the_first: true, waits: growing}
- {fact: retry, keywords: [backoff.on_], call: 'backoff\.on_\w+', data: {label: max_tries, option: max_tries, waits: growing}}
- fact: retry
  keywords: [max_retries, autoretry_for]
  call: '\b(?:shared_)?task|actor'
  data: {label: max_retries, option: max_retries, default: 3, needs: retr, after_the_first: true, waits: steady}
- fact: retry
  keywords: [.retry(]
  call: '\bself\.retry'
  data: {label: self.retry, option: max_retries, default: 3, after_the_first: true, waits: steady}
- {fact: retry, keywords: ['@retry', '@with_retr'], call: '^\w*retr(?:y|ies)\w*', data: {option: max_retries|retries|attempts|max_attempts|times|tries, helper: true, waits: growing}}
- {fact: recursion, hint: except, keywords: [retry, Retry, retried, econnect, etries, ttempt], rule: {kind: function_definition}}
- fact: loop
  keywords: [retry, Retry, RETRY, retried, econnect, +tries, etries, ETRIES, ttempt, TTEMPT, ' tries', (tries, _tries, Tries]
  hint: ' (?:in range\(|in \S*count\(|while )'
  rule: &loops {any: [{kind: for_statement}, {kind: while_statement}]}
- fact: loop
  keywords: ['in range(']
  hint: 'in range\((?!len)(?:.*\n){1,8}?.*(?:try:|suppress|status|\.ok\b)'
  rule: *loops
- fact: loop
  keywords: ['while True', 'while not']
  hint: 'while (?:True|not).*:(?:.*\n){1,8}?.*(?:try:|status|\.ok\b)'
  rule: *loops
