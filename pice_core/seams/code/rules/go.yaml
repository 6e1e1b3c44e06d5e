# Variables
- {fact: read, keywords: [Getenv, LookupEnv], call: 'os\.(?:Getenv|LookupEnv)'}
- {fact: sets, keywords: [Setenv, SetDefault], call: 'os\.Setenv|\.SetDefault'}
- fact: tagged
  keywords: ['env:"', 'envconfig:"', 'mapstructure:"']
  rule: {kind: raw_string_literal, inside: {kind: field_declaration}}
- {fact: helper_call, keywords: [viper.Get], call: 'viper\.Get\w*', data: {library: tested, any_case: true}}
- fact: helper_call
  keywords: ['(']
  hint: '[(,]\s*"[A-Z][A-Z0-9]*_[A-Z0-9_]+"|[eE]nv\w*\("[A-Z]'
  call: '^(?!os\.)(?:\w+\.)?\w+'

# Headers and cookies
- {fact: handoff, keywords: [Header.Get, GetHeader], call: 'Header\.Get|GetHeader', data: {kind: header}}
- fact: handoff
  keywords: [.Set(, .Add(, SetHeader]
  hint: Header
  call: 'Header(?:\(\))?\.(?:Set|Add)|SetHeader'
  data: {kind: header, sends: true}
- {fact: handoff, keywords: [c.Header(, ctx.Header(], call: '^(?:c|ctx)\.Header', data: {kind: header, sends: true}}
- {fact: handoff, keywords: ['Cookie{'], call: '\.Cookie', data: {kind: cookie, sends: true, option: Name}}
- {fact: handoff, keywords: [.Cookie(, .Cookies(], call: '\.Cookies?', data: {kind: cookie}}
- {fact: handoff, keywords: [SetCookie], call: '(?<!http)\.SetCookie', data: {kind: cookie, sends: true}}
- fact: constant
  keywords: [Header, Cookie]
  hint: '(?:Header|Cookie)\w*\s*=\s*"'
  rule:
    kind: const_spec
    all: [{has: {field: name, pattern: $NAME, regex: 'Header|Cookie'}}, {has: {field: value, has: {pattern: $VALUE}}}]

# Addresses and ports
- fact: address
  keywords: ['://', '@tcp(', Addr, Host, host=, Dial]
  hint: '(?:://(?:[^\s/@]*@)?|@tcp\(|host=|(?:Addr|Host)\w*:\s*"|Dial\w*\(")(?!localhost)[a-z][\w-]*[:/") ]'
  rule: {kind: interpreted_string_literal, regex: '^.[a-z][a-z0-9_-]*(:[0-9]+)?.$|://|@tcp|host='}
- fact: quantity
  keywords: [ListenAndServe, '.Run(":', '.Start(":', '.Listen(":']
  call: 'http\.ListenAndServe|\b(?:r|e|app|router|engine)\.(?:Run|Start|Listen)'
  data: {meaning: listens}
- {fact: quantity, keywords: [net.Listen], call: 'net\.Listen', data: {meaning: listens, argument: 1}}
- {fact: quantity, keywords: [http.Server], call: 'http\.Server', data: {meaning: listens, option: Addr}}

# Limits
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
