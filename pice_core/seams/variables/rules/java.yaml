- {fact: read, keywords: [getenv], call: 'System\.getenv(?:\(\)\.get(?:OrDefault)?)?'}
- {fact: read, keywords: [otenv.get], call: '[dD]otenv\.get'}
- {fact: java_property, keywords: [getRequiredProperty], call: '\.getRequiredProperty', data: {raises: true}}
- {fact: java_property, keywords: [.getProperty], call: '[eE]nv\w*\.getProperty'}
- {fact: java_property, keywords: ['@ConfigProperty'], call: '^@ConfigProperty', data: {option: name, raises: true}}
- {fact: spring_value, keywords: ['"${', '@Value'], call: '^@(?:[\w.]+\.)?(?:Value|FeignClient|Scheduled|\w+Listener|\w+Mapping|CrossOrigin)'}
- fact: helper_call  # any call with a name in capitals, as its callee may prove to be a helper
  keywords: [nv(, Env, _A, _B, _C, _D, _E, _F, _G, _H, _I, _J, _K, _L, _M, _N, _O, _P, _Q, _R, _S, _T, _U, _V, _W, _X, _Y, _Z]
  hint: '\("[A-Z][A-Z0-9]*_[A-Z0-9_]+"|[eE]nv\w*\("[A-Z]'
  call: '^(?:\w+\.)?(?!getenv$)\w+'
- fact: constrained
  keywords: ['@ConfigurationProperties']
  hint: '@Validated'
  rule: {any: [{kind: field_declaration}, {kind: formal_parameter}], regex: '@Not(Null|Blank|Empty)', not: {inside: {kind: method_declaration, stopBy: end}}}
