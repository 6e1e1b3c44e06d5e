- fact: quantity
  keywords: ['timeout:']
  call: '(?:Faraday|HTTParty|HTTP|RestClient\S*)\.\w+'
  data: {meaning: call_timeout, option: timeout|read_timeout}
- fact: quantity
  keywords: [timeout =]
  rule: {any: [{pattern: $_.read_timeout = $VALUE}, {pattern: $_.options.timeout = $VALUE}]}
  data: {meaning: call_timeout, label: timeout}
- fact: quantity
  keywords: [service_timeout]
  call: 'insert_before|use'
  data: {meaning: server_timeout, option: service_timeout}
- fact: retry
  keywords: [':retry']
  call: '\.request'
  data: {label: Faraday's retry, option: max, after_the_first: true, backoff: interval}
- fact: retry
  keywords: [Retriable]
  call: '\.retriable'
  data: {label: tries, option: tries, default: 3, wraps: true}
- {fact: retry, keywords: [retry_on], call: retry_on, data: {label: retry_on, option: attempts}}
