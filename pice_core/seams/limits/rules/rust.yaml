# Time-outs
- {fact: limit, keywords: [TimeoutLayer], call: '\bTimeoutLayer::new', data: {meaning: server, label: TimeoutLayer}}
- {fact: limit, keywords: [TimeoutLayer], call: '\bTimeoutLayer::with_status_code', data: {meaning: server, label: TimeoutLayer, argument: 1}}
- {fact: limit, keywords: [ServiceBuilder], hint: '\.timeout\(', call: '(?:ServiceBuilder::new\(\)|\}\)\)|_error\)\))\.timeout', data: {meaning: server}}
- {fact: limit, keywords: [.timeout(, .read_timeout(, .acquire_timeout(], call: '[)\w]\.(?:read_|acquire_)?timeout', data: {meaning: call}}
- {fact: limit, keywords: ['time::timeout', ' timeout('], call: '^(?:\w+::)*timeout', data: {meaning: deadline, covers: call}}

# Pools
- fact: limit
  keywords: [max_connections(, max_size(]
  hint: 'Pool|ConnectOptions'
  call: '^(?!.*Sqlite).*\.(?:max_connections|max_size)'
  data: {meaning: pool}
- fact: limit
  keywords: [PgPoolOptions::new, 'PgPool::connect', 'MySqlPoolOptions::new', 'Pool::builder']
  call: '(?:Pg|MySql)Pool(?:Options::new|::connect\w*)|Pool::builder'
  data: {meaning: pool, option: '', default: 10, label: the default pool}

# Retries
- fact: retry
  keywords: [with_max_retries, with_max_times]
  call: 'with_max_(?:retries|times)'
  data: {after_the_first: true, within: statement, waits: growing}
- fact: loop
  keywords: [retry, Retry, RETRY, retried, econnect, +tries, etries, ETRIES, ttempt, TTEMPT, ' tries', (tries, _tries, Tries]
  hint: ' (?:in [01]\.\.|loop \{|while )'
  rule: &loops {any: [{kind: for_expression}, {kind: while_expression}, {kind: loop_expression}]}
- fact: loop
  keywords: [' in 0..', ' in 1..']
  hint: ' in [01]\.\.(?!.*len\()(?:.*\n){1,8}?.*(?:Ok\(|is_ok|status)'
  rule: *loops
- fact: loop
  keywords: ['loop {']
  hint: 'loop \{(?:.*\n){1,5}?.*Ok\(.*(?:return|break)'
  rule: *loops
