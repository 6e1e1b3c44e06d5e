- fact: quantity
  keywords: [WriteTimeout]
  call: 'http\.Server'
  data: {meaning: server_timeout, option: WriteTimeout}
- {fact: quantity, keywords: [middleware.Timeout], call: 'middleware\.Timeout', data: {meaning: server_timeout}}
- {fact: quantity, keywords: [TimeoutHandler], call: TimeoutHandler, data: {meaning: server_timeout, argument: 1}}
- {fact: quantity, keywords: [http.Client], call: 'http\.Client', data: {meaning: call_timeout, option: Timeout}}
- {fact: quantity, keywords: [SetMaxOpenConns], call: SetMaxOpenConns, data: {meaning: pool}}
- fact: quantity
  keywords: [.MaxConns]
  rule: &assigned {kind: assignment_statement, regex: '^[a-zA-Z.]+\.MaxConns ', has: {field: right, pattern: $VALUE}}
  data: {meaning: pool, label: MaxConns}
- fact: retry
  keywords: [retry.Do]
  call: 'retry\.Do\w*'
  data: {label: retry.Do, option: '', count: 'Attempts\((\w+)', default: 10, wraps: true}
- {fact: retry, keywords: [SetRetryCount], call: SetRetryCount, data: {label: SetRetryCount, after_the_first: true}}
- fact: retry
  keywords: [.RetryMax]
  rule: {<<: *assigned, regex: '^[a-zA-Z.]+\.RetryMax '}
  data: {label: RetryMax, after_the_first: true}
- {fact: retry_loop, keywords: ['for '], hint: 'for .*(?:[aA]ttempt|[rR]etr|tries)', rule: {kind: for_statement}}
