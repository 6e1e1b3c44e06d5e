- {fact: read, keywords: [Getenv, LookupEnv], call: 'os\.(?:Getenv|LookupEnv)'}
- {fact: sets, keywords: [Setenv, SetDefault], call: 'os\.Setenv|\.SetDefault'}
- fact: tagged
  keywords: ['env:"', 'envconfig:"', 'mapstructure:"', envconfig.]
  rule: {kind: raw_string_literal, inside: {kind: field_declaration}}
- {fact: read, keywords: [viper.IsSet("], hint: 'IsSet\("[A-Z]', call: 'viper\.IsSet', data: {asks: true}}
- fact: flag
  keywords: [EnvVar]
  call: 'cli\.\w+Flag'
- {fact: helper_call, keywords: [viper.Get], call: 'viper\.Get\w*', data: {library: tested, any_case: true}}
- fact: helper_call  # any call with a name in capitals, as its callee may prove to be a helper
  keywords: [nv(, Env, _A, _B, _C, _D, _E, _F, _G, _H, _I, _J, _K, _L, _M, _N, _O, _P, _Q, _R, _S, _T, _U, _V, _W, _X, _Y, _Z]
  hint: '[(,]\s*"[A-Z][A-Z0-9]*_[A-Z0-9_]+"|[eE]nv\w*\((?:"|\w+\.)?[A-Z]'
  call: '^(?!os\.)(?:\w+\.)?\w+'
