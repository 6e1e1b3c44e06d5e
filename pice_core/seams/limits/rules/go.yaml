# Time-outs
- {fact: limit, keywords: [WriteTimeout], call: 'http\.Server|fiber\.Config', data: {meaning: server, option: WriteTimeout, unit: 0}}
- fact: limit
  keywords: [.WriteTimeout =]
  rule: &assigned {kind: assignment_statement, regex: '^[\w.]*([sS]erver|srv)\.WriteTimeout ', has: {field: right, pattern: $VALUE}}
  data: {meaning: server}
- {fact: limit, keywords: [middleware.Timeout, middleware.ContextTimeout, timeout.WithTimeout], call: 'middleware\.(?:Context)?Timeout|timeout\.WithTimeout', data: {meaning: server}}
- {fact: limit, keywords: [TimeoutConfig], call: TimeoutConfig, data: {meaning: server, option: Timeout}}
- {fact: limit, keywords: [TimeoutHandler], call: TimeoutHandler, data: {meaning: server, argument: 1}}
- {fact: limit, keywords: [http.Client], call: 'http\.Client', data: {meaning: call, option: Timeout}}
- {fact: limit, keywords: [ResponseHeaderTimeout], call: 'http\.Transport', data: {meaning: call, option: ResponseHeaderTimeout}}
- {fact: limit, keywords: [lient.Timeout =], rule: {<<: *assigned, regex: '^[\w.]*[cC]lient\.Timeout '}, data: {meaning: call}}
- {fact: limit, keywords: [SetTimeout(, DialTimeout(], call: SetTimeout, data: {meaning: call}}
- {fact: limit, keywords: [context.WithTimeout(], call: 'context\.WithTimeout', data: {meaning: deadline, argument: 1, covers: function}}

# Pools
- {fact: limit, keywords: [SetMaxOpenConns], call: SetMaxOpenConns, data: {meaning: pool, unlimited: '0'}}
- {fact: limit, keywords: [.MaxConns =], rule: {<<: *assigned, regex: '^[a-zA-Z.]+\.MaxConns '}, data: {meaning: pool}}

# Retries
- fact: retry
  keywords: [retry.Do]
  call: 'retry\.Do\w*'
  data: {label: retry.Do, option: '', count: 'Attempts\(', default: 10, wraps: true, waits: growing}
- fact: retry
  keywords: [backoff.Retry]
  call: 'backoff\.Retry\w*'
  data: {label: backoff.Retry, option: '', count: 'WithMaxTries\(|WithMaxRetries\([^,]*,', wraps: true, waits: growing}
- fact: retry
  keywords: [SetRetryCount]
  call: SetRetryCount
  data: {after_the_first: true, within: function, waits: growing}
- fact: retry
  keywords: [.RetryMax]
  rule: {<<: *assigned, regex: '^[a-zA-Z.]+\.RetryMax '}
  data: {label: RetryMax, after_the_first: true, within: function, waits: growing}
- {fact: retry, keywords: [asynq.MaxRetry], call: MaxRetry, data: {after_the_first: true, waits: growing}}
- {fact: recursion, keywords: [retry, Retry, retried, econnect, etries, ttempt], rule: {any: [{kind: function_declaration}, {kind: method_declaration}]}}
- fact: loop
  keywords: [retry, Retry, RETRY, retried, econnect, +tries, etries, ETRIES, ttempt, TTEMPT, ' tries', (tries, _tries, Tries]
  hint: '\tfor '
  rule: &loops {any: [{kind: for_statement}]}
- fact: loop
  keywords: ['for {', ':= 0;', ':= 1;', for range, for err]
  hint: 'for (?:\w+ := [01];(?!.*len\()|\{|range \d|err != nil).*\n(?:.*\n){0,8}?.*(?:err == nil|StatusCode|Dial|Connect|Ping|\.Open\(|\.Do\(|http\.(?:Get|Post))'
  rule: *loops
