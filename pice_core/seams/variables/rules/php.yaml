- {fact: read, keywords: [env(], call: '^\\?(?:get)?env|Env::get'}
- {fact: read, keywords: [getOrFail], call: 'Env::getOrFail', data: {raises: true}}
- fact: read
  keywords: [_ENV, _SERVER]
  rule: {kind: subscript_expression, regex: '^._ENV|^._SERVER\[.[A-Z_]+(KEY|SECRET|TOKEN|DSN|_URL|PASSWORD).\]', not: {regex: 'HTTP_|REDIRECT_|SCRIPT_'}, has: {nthChild: 2, pattern: $VALUE}}
- {fact: sets, keywords: [putenv], call: putenv}
- fact: listed
  keywords: ['->required(']
  rule:
    kind: array_creation_expression
    inside: {kind: member_call_expression, stopBy: end, regex: '^.dotenv->required'}
- fact: helper_call
  keywords: [getenv, _ENV, Env, _env]
  hint: '\(["''][A-Z][A-Z0-9_]+["'']'
  call: '(?<!\w)(?!(?:get|put)?env$)\w+'
