- fact: quantity
  keywords: ['timeout:']
  hint: 'axios|\b(?:got|ky|ofetch)[.(]'
  call: '\b(?:axios|got|ky|ofetch)(?:\.\w+)?(?:<.*>)?'
  data: {meaning: call_timeout, option: timeout, unit: 0.001}
- fact: quantity
  keywords: [AbortSignal.timeout]
  call: 'AbortSignal\.timeout'
  data: {meaning: call_timeout, unit: 0.001}
- fact: quantity
  keywords: [statement_timeout, query_timeout]
  call: 'Pool|Client'
  data: {meaning: call_timeout, option: statement_timeout|query_timeout, unit: 0.001}
- fact: quantity
  keywords: [erver.setTimeout]
  call: '[sS]erver\.setTimeout'
  data: {meaning: server_timeout, unit: 0.001}
- fact: quantity
  keywords: [server.timeout]
  rule: {pattern: server.timeout = $VALUE}
  data: {meaning: server_timeout, unit: 0.001, label: server.timeout}
- {fact: quantity, keywords: [connect-timeout], call: '^timeout', data: {meaning: server_timeout, unit: 0.001}}
- fact: quantity
  keywords: [Pool(]
  call: 'new (?:pg\.)?Pool'
  data: {meaning: pool, option: max, default: 10, label: the pool}
- fact: quantity
  keywords: ['max:', connectionLimit, poolSize]
  hint: 'postgres\(|createPool|[kK]nex|Sequelize|DataSource|PrismaPg'
  call: '^postgres|createPool|[kK]nex|Sequelize|DataSource|PrismaPg'
  data: {meaning: pool, option: max|connectionLimit|poolSize}
- fact: retry
  keywords: [axiosRetry]
  call: axiosRetry
  data: {label: axiosRetry, option: retries, default: 3, after_the_first: true, backoff: retryDelay}
- fact: retry
  keywords: [p-retry, async-retry, promise-retry]
  call: '^(?:pRetry|retry|promiseRetry)'
  data: {label: retries, option: retries, default: 10, after_the_first: true, wraps: true}
- fact: retry
  keywords: [async.retry]
  call: 'async\.retry'
  data: {label: async.retry, option: times, backoff: '\binterval\b', wraps: true}
- fact: retry
  keywords: ['retry:']
  hint: '\b(?:got|ky|ofetch)[.(]'
  call: '\b(?:got|ky|ofetch)(?:\.\w+)?'
  data: {label: retry, option: limit|retry, after_the_first: true}
- fact: retry
  keywords: ['attempts:']
  call: '[qQ]ueue\w*(?:<.*>|\.add)?'
  data: {label: attempts, option: attempts, backoff: backoff}
- fact: retry_loop
  keywords: [catch]
  hint: '(?:for|while) ?\(.*(?:[aA]ttempt|[rR]etr|tries|RETR|ATTEMPT)|(?:while ?\(true\)|for ?\(let i.*)\s*\{\s*try'
  rule: {any: [{kind: for_statement}, {kind: while_statement}]}
