- {fact: read, keywords: [environ.get, environ.pop], call: 'os\.environ\.(?:get|pop)'}
- {fact: read, keywords: [from os import], call: '^environ\.(?:get|pop)'}  # else it is WSGI's
- {fact: read, keywords: [getenv], call: '(?:^|os\.)getenv'}
- fact: read
  keywords: ['environ[']
  rule:
    any: [{pattern: 'os.environ[$VALUE]'}, {pattern: 'environ[$VALUE]', not: {inside: {kind: function_definition, stopBy: end, has: {field: parameters, regex: environ}}}}]
  data: {raises: true}
- {fact: read, keywords: &aliases [= os.environ, or os.environ, environ as env], hint: &alias 'env(?:iron as env|(?:: [^=\n]+)? = (?:env or )?os\.environ(?![.\[]))', call: '^env\.get'}
- {fact: read, keywords: *aliases, hint: *alias, rule: {pattern: 'env[$VALUE]'}, data: {raises: true}}
- fact: read
  keywords: [in os.environ]
  rule: {any: [{pattern: $VALUE in os.environ}, {pattern: $VALUE not in os.environ}]}
  data: {asks: true}
- {fact: sets, keywords: [environ.setdefault, putenv], call: 'environ\.setdefault|putenv'}
- {fact: settings_classes, keywords: [BaseSettings, 'Settings):'], rule: {kind: module}}
- fact: helper_call  # django-environ, environs, python-decouple and Starlette
  keywords: [import environ, from environ, decouple, starlette.config]
  call: '^(?:env(?:\.[a-z_]+)?|config)'
  data: {library: required}
- fact: helper_call  # the same, imported from another settings file
  keywords: [= env(, ': env(', = env., ': env.']
  call: '^env(?:\.(?:str|int|bool|list|float|url|json|db|db_url|path))?'
  data: {library: required}
- fact: configured
  keywords: [configurations]
  rule: {pattern: $NAME = $VALUE}
  constraints: {NAME: {regex: '^[A-Z][A-Z0-9_]+$'}, VALUE: {regex: '^values\.[A-Za-z]*Value\('}}
- {fact: sets_each, keywords: [Env(], call: '\bEnv'}
- fact: helper_call  # any call with a name in capitals, as its callee may prove to be a helper
  keywords: [nv(, Env, _A, _B, _C, _D, _E, _F, _G, _H, _I, _J, _K, _L, _M, _N, _O, _P, _Q, _R, _S, _T, _U, _V, _W, _X, _Y, _Z]
  hint: '\(\s*["''][A-Z][A-Z0-9]*_[A-Z0-9_]+["'']|[eE]nv\w*\(\s*["'']?[A-Z]'
  call: '^(?:get|(?:\w+\.)?(?!(?:get|getenv|pop|setdefault)$)\w+)'
- {fact: helper_call, keywords: [environ, getenv], hint: 'env(?:iron(?:\[|\.get\()|\()\s*[a-zA-Z]', call: '^(?:get|(?:\w+\.)?(?!(?:get|getenv|pop|setdefault)$)\w+)'}
