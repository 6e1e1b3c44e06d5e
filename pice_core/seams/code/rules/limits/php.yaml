- {fact: quantity, keywords: [timeout(], call: 'Http::(?:.*->)?timeout', data: {meaning: call_timeout}}
- {fact: quantity, keywords: ["'timeout'"], call: 'new \S*Client', data: {meaning: call_timeout, option: timeout}}
- fact: retry
  keywords: [retry(]
  call: 'Http::(?:.*->)?retry'
  data: {label: retry, backoff: 'retry\([^,)]+,\s*(?!0\b)\S'}
- fact: retry
  keywords: [retry(]
  call: '^retry'
  data: {label: retry, wraps: true, backoff: ',\s*(?!0\b)[\w$]+\s*\)$'}
- fact: retry_loop
  keywords: [catch]
  hint: '(?:for|while) ?\(.*(?:[aA]ttempt|[rR]etr|tries)'
  rule: {any: [{kind: for_statement}, {kind: while_statement}]}
