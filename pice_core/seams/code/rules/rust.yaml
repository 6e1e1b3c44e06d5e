# Variables
- {fact: read, keywords: ['env::var', 'dotenv::var', 'dotenvy::var'], call: '(?:env|dotenvy?)::var(?:_os)?'}
- fact: read
  keywords: ['env!(']
  rule:
    kind: macro_invocation
    regex: '^(dot)?env!'
    has: {kind: token_tree, has: {kind: string_literal, pattern: $VALUE}}
  data: {raises: true}
- fact: derived
  keywords: [env]
  hint: '#\[(?:clap|arg|structopt|envconfig)\(|envy::from_env'
  rule: {kind: field_declaration, has: {field: name, pattern: $NAME}}
- {fact: sets, keywords: [set_var], call: set_var}
- fact: helper_call
  keywords: ['("']
  hint: '\("[A-Z][A-Z0-9]*_[A-Z0-9_]+"|env\w*\("[A-Z]'
  call: '^(?:\w+::)*(?!var(?:_os)?$)\w+(?:::<.*>)?'

# Headers and cookies
- {fact: handoff, keywords: [headers], call: 'headers(?:\(\))?\.get(?:_one)?', data: {kind: header}}
- fact: handoff
  keywords: [.header(, headers.insert, headers_mut]
  call: '\.header|headers(?:_mut\(\))?\.insert'
  data: {kind: header, sends: true}
- fact: handoff
  keywords: [ookie]
  call: '(?:cookies(?:\(\))?|jar)\.get(?:_private)?|req\.cookie'
  data: {kind: cookie}
- {fact: handoff, keywords: ['Cookie::'], call: 'Cookie::(?:new|build)', data: {kind: cookie, sends: true}}

# Addresses and ports
- fact: address
  keywords: ['://']
  hint: '://(?:[^\s/@]*@)?(?!localhost)[a-z][\w-]*[:/"]'
  rule: {kind: string_literal, regex: '://'}
- {fact: quantity, keywords: [bind(], call: '(?:TcpListener::|Server::|\)\.)bind', data: {meaning: listens}}

# Limits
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
