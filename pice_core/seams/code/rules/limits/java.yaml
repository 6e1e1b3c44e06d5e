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
