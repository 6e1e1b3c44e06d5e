- {fact: read, keywords: [ENV.fetch], call: 'ENV\.fetch', data: {raises: true}}
- {fact: read, keywords: ['ENV['], rule: {pattern: 'ENV[$VALUE]'}}
- {fact: read, keywords: [ENV.key, ENV.has_key, ENV.include], call: 'ENV\.\w+\?', data: {asks: true}}
- fact: listed
  keywords: [require_keys]
  rule: {kind: argument_list, inside: {kind: call, has: {field: method, regex: require_keys}}}
- fact: helper_call  # any call with a name in capitals, as its callee may prove to be a helper
  keywords: [nv(, Env, _A, _B, _C, _D, _E, _F, _G, _H, _I, _J, _K, _L, _M, _N, _O, _P, _Q, _R, _S, _T, _U, _V, _W, _X, _Y, _Z]
  hint: '\w[( ]["''][A-Z][A-Z0-9]*_[A-Z0-9_]+["'']'
  call: '^(?!ENV)(?:\w+\.)?\w+!?'
