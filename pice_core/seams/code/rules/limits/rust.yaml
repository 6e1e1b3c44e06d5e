- fact: quantity
  keywords: [TimeoutLayer]
  call: 'TimeoutLayer::new'
  data: {meaning: server_timeout, label: TimeoutLayer}
- {fact: quantity, keywords: [reqwest], call: '\)\.timeout', data: {meaning: call_timeout}}
- fact: quantity
  keywords: [max_connections(, max_size(]
  hint: Pool
  call: '\.(?:max_connections|max_size)'
  data: {meaning: pool}
- fact: retry
  keywords: [with_max_retries, with_max_times]
  call: 'with_max_(?:retries|times)'
  data: {label: max_retries, after_the_first: true}
- fact: retry_loop
  keywords: ['for ']
  hint: 'for .*(?:attempt|retr|tries|RETR|ATTEMPT)'
  rule: {kind: for_expression}
