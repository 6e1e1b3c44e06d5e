# Time-outs
- {fact: limit, keywords: [timeout(], call: '(?:::|->)timeout', data: {meaning: call}}
- fact: limit
  keywords: ["'timeout' =>", "'max_duration' =>", '"timeout" =>', "'timeout'  "]
  call: 'new \S*Client|Client::create|->(?:request|get|post|put|send|withOptions)|::withOptions|stream_context_create'
  data: {meaning: call, option: timeout|max_duration}
- fact: limit
  keywords: [CURLOPT_TIMEOUT]
  rule: {pattern: 'curl_setopt($_, CURLOPT_TIMEOUT, $VALUE)'}
  data: {meaning: call, label: CURLOPT_TIMEOUT}
- {fact: limit, keywords: [set_time_limit(], call: set_time_limit, data: {meaning: deadline, covers: function}}
- fact: limit
  keywords: [$timeout =]
  hint: ShouldQueue|Dispatchable|Queueable
  rule: {kind: property_element, regex: '^\$timeout ', has: {nthChild: 2, pattern: $VALUE}}
  data: {meaning: job, label: $timeout, covers: file}

# Retries
- {fact: retry, keywords: [retry(], call: '(?:Http::|\)->|\$\w+->)retry', data: {option: times, argument: 0, pause: 1, within: statement, wraps: true}}
- {fact: retry, keywords: [retry(], call: '^retry', data: {pause: 2, wraps: true}}
- fact: retry
  keywords: [$tries]
  rule: {kind: property_element, regex: '^\$tries ', has: {nthChild: 2, pattern: $VALUE}}
  data: {label: $tries, within: file, covers: file}
- {fact: recursion, keywords: [retry, Retry, retried, econnect, etries, ttempt], rule: {kind: method_declaration}}
- fact: loop
  keywords: [retry, Retry, RETRY, retried, econnect, +tries, etries, ETRIES, ttempt, TTEMPT, ' tries', $tries, (tries, _tries, Tries]
  hint: ' (?:for|while) \('
  rule: &loops {any: [{kind: for_statement}, {kind: while_statement}, {kind: do_statement}]}
- fact: loop
  keywords: [for ($]
  hint: 'for \(.*\s*(?:try \{|.*(?:Http::|lient->))'
  rule: *loops
- fact: loop
  keywords: [while (true, 'while (!']
  hint: 'while \((?:true|!).*\s*try \{'
  rule: *loops
