# Time-outs
- fact: limit
  keywords: ['timeout:']
  call: '(?:Faraday|HTTParty|HTTPX?|RestClient\S*|Excon|Typhoeus|URI|Client)\.\w+|\.(?:get|post|put|start)'
  data: {meaning: call, option: timeout|read_timeout|request_timeout}
- fact: limit
  keywords: [timeout =, 'timeout  ', 'timeout] =']
  rule: {kind: assignment, regex: '^[@\w.]*(\.read_timeout|options\.timeout|options\[:timeout\]) ', has: {field: right, pattern: $VALUE}}
  data: {meaning: call}
- {fact: limit, keywords: [HTTP.timeout, default_timeout], call: 'HTTP\.timeout|^default_timeout', data: {meaning: call, option: read, argument: 0}}
- {fact: limit, keywords: [Timeout.timeout, 'Timeout::timeout'], call: 'Timeout(?:\.|::)timeout', data: {meaning: deadline, covers: call}}
- {fact: limit, keywords: [service_timeout], call: 'insert\w*|use', data: {meaning: server, option: service_timeout}}
- fact: limit
  keywords: [Rack::Timeout.]
  rule: {kind: assignment, regex: '^Rack::Timeout\.\w*timeout ', has: {field: right, pattern: $VALUE}}
  data: {meaning: server}

# Pools
- {fact: limit, keywords: [Sequel], call: 'Sequel\.\w+', data: {meaning: pool, option: max_connections}}

# Retries
- fact: retry
  keywords: [':retry']
  call: '\.request'
  data: {label: Faraday's retry, option: max, default: 2, needs: ':retry', after_the_first: true}
- {fact: retry, keywords: [Retriable], call: '\.retriable', data: {option: tries, default: 3, wraps: true, waits: growing}}
- {fact: retry, keywords: [retry_on], call: retry_on, data: {option: attempts, default: 5, waits: steady, covers: file}}
- {fact: retry, keywords: [sidekiq_options], call: sidekiq_options, data: {option: retry, after_the_first: true, waits: growing, within: file, covers: file}}
- fact: retry
  keywords: [.max_retries =]
  rule: {kind: assignment, regex: '^\w*http\.max_retries ', has: {field: right, pattern: $VALUE}}
  data: {label: max_retries, after_the_first: true}
- {fact: rescue, keywords: [' retry'], hint: rescue, rule: {kind: rescue}}
- {fact: loop, keywords: [.times do, loop do], hint: 'rescue|success', rule: {kind: call, regex: '^([\w:]+\.times|loop) do'}}
