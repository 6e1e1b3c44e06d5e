# Time-outs
- fact: limit
  keywords: [eadTimeout(, esponseTimeout(, callTimeout(, setSocketTimeout(]
  call: '\.(?:(?:set|with)?(?:[rR]ead|[rR]esponse|Socket)Timeout|callTimeout)'
  data: &call {meaning: call, unit: 0.001, whole: true}
- {fact: limit, keywords: [.timeout(Duration, .block(Duration], call: '\.(?:timeout|block)', data: *call}
- {fact: limit, keywords: [ReadTimeoutHandler(], call: ReadTimeoutHandler, data: {<<: *call, unit: 1}}
- {fact: limit, keywords: [timeoutDuration(], hint: TimeLimiter, call: timeoutDuration, data: {meaning: server}}
- {fact: limit, keywords: [setDefaultTimeout(], call: setDefaultTimeout, data: {meaning: server, unit: 0.001}}
- {fact: limit, keywords: ['timeout ='], call: '@Transactional', data: {meaning: deadline, option: timeout, covers: function}}

# Pools
- {fact: limit, keywords: [setMaximumPoolSize], hint: Hikari, call: setMaximumPoolSize, data: {meaning: pool}}
- {fact: limit, keywords: [setMaxActive, setMaxTotal], hint: DataSource, call: '[sS]ource\.setMax(?:Active|Total)', data: {meaning: pool}}

# Retries
- fact: retry
  keywords: ['@Retryable']
  call: '@Retryable'
  data: {label: '@Retryable', option: maxAttempts|maxAttemptsExpression|maxRetries|attempts, default: 3, waits: steady}
- fact: retry
  keywords: ['@Retryable']
  rule: {kind: marker_annotation, regex: '^@Retryable$'}
  data: {label: '@Retryable', default: 3, waits: steady}
- {fact: retry, keywords: ['@Retry(name'], hint: resilience4j, call: '@Retry', data: {label: '@Retry', option: '', helper: true, needs: name, waits: growing}}
- {fact: retry, keywords: ['@Retry('], call: '@Retry', data: {label: '@Retry', option: maxRetries, after_the_first: true}}
- {fact: retry, keywords: [.retry(], call: '\)\.retry', data: {default: 0, after_the_first: true, wraps: true}}
- {fact: retry, keywords: [Retry.max(], call: 'Retry\.max', data: {label: Retry, after_the_first: true}}
- {fact: retry, keywords: [Retry.backoff(, Retry.fixedDelay(], call: 'Retry\.(?:backoff|fixedDelay)', data: {label: Retry, after_the_first: true, pause: 1}}
- {fact: retry, keywords: [.maxAttempts(], call: '\.maxAttempts', data: {within: statement, waits: steady}}
- {fact: retry, keywords: [Retryer.Default(], call: 'Retryer\.Default', data: {label: Retryer, argument: 2, pause: 0}}
- {fact: recursion, keywords: [retry, Retry, retried, econnect, etries, ttempt], rule: {kind: method_declaration}}
- fact: loop
  keywords: [retry, Retry, RETRY, retried, econnect, +tries, etries, ETRIES, ttempt, TTEMPT, ' tries', (tries, _tries, Tries]
  hint: ' (?:for \(int|while \()'
  rule: &loops {any: [{kind: for_statement}, {kind: while_statement}, {kind: do_statement}]}
- fact: loop
  keywords: [for (int]
  hint: 'for \(int(?!.*(?:size|length)).*\s*try \{'
  rule: *loops
- fact: loop
  keywords: [while (true, 'while (!']
  hint: 'while \((?:true|!).*\s*try \{'
  rule: *loops
