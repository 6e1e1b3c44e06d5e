- {fact: read, keywords: ['env::var', 'dotenv::var', 'dotenvy::var'], call: '(?:env|dotenvy?)::var(?:_os)?'}
- {fact: read, keywords: ['env::var;', 'env::{'], call: '^var'}
- fact: read
  keywords: ['env!(']
  rule:
    kind: macro_invocation
    regex: '^(dot)?env!'
    has: {kind: token_tree, has: {kind: string_literal, pattern: $VALUE}}
  data: {raises: true}
- fact: derived
  keywords: [env]
  hint: '#\[(?:clap|arg|structopt|envconfig)\(|envy::'
  rule: {kind: field_declaration, has: {field: name, pattern: $NAME}}
- {fact: sets, keywords: [set_var], call: set_var}
- fact: helper_call  # any call with a name in capitals, as its callee may prove to be a helper
  keywords: [nv(, Env, _A, _B, _C, _D, _E, _F, _G, _H, _I, _J, _K, _L, _M, _N, _O, _P, _Q, _R, _S, _T, _U, _V, _W, _X, _Y, _Z]
  hint: '\("[A-Z][A-Z0-9]*_[A-Z0-9_]+"|env\w*\("[A-Z]'
  call: '^(?:\w+::)*(?!var(?:_os)?$)\w+(?:::<.*>)?'
