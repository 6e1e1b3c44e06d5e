- {fact: read, keywords: [environ.get, environ.pop], call: '\benviron\.(?:get|pop)'}
- {fact: read, keywords: [getenv], call: '(?:^|os\.)getenv'}
- fact: read
  keywords: ['environ[']
  rule:
    any: [{pattern: 'os.environ[$VALUE]'}, {pattern: 'environ[$VALUE]', not: {inside: {kind: function_definition, stopBy: end, has: {field: parameters, regex: environ}}}}]
  data: {raises: true}
- {fact: read, keywords: [= os.environ], hint: &alias '(?m)\benv(?:: [^=\n]+)? = os\.environ[,)]?(?:$| ->)', call: '^env\.get'}
- {fact: read, keywords: [= os.environ], hint: *alias, rule: {pattern: 'env[$VALUE]'}, data: {raises: true}}
- fact: read
  keywords: [in os.environ]
  rule: {any: [{pattern: $VALUE in os.environ}, {pattern: $VALUE not in os.environ}]}
  data: {need: tested}
- {fact: sets, keywords: [environ.setdefault, putenv], call: 'environ\.setdefault|putenv'}
- {fact: settings_classes, keywords: [BaseSettings], rule: {kind: module}}
- fact: helper_call  # django-environ, environs, python-decouple and Starlette
  keywords: [import environ, from environ, decouple, starlette.config]
  call: '^(?:env(?:\.[a-z_]+)?|config)'
  data: {library: required}
- {fact: sets_each, keywords: [Env(], call: '\bEnv'}
- fact: helper_call
  keywords: ['(']
  hint: &helper '\(\s*["''][A-Z][A-Z0-9]*_[A-Z0-9_]+["'']|[eE]nv\w*\(\s*["''][A-Z]'
  call: '^(?:\w+\.)?(?!(?:get|getenv|pop|setdefault)$)\w+'
- fact: listed
  keywords: [environ, getenv]
  hint: '(?i)required\w*\s*='
  rule:
    any: [{kind: list}, {kind: tuple}]
    inside: {kind: assignment, has: {field: left, regex: '(?i)^_?required_?(env|var)'}}
