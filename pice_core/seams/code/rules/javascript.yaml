# Variables
- fact: read
  keywords: [process.env, meta.env, Bun.env]
  rule:
    any:
      - {kind: member_expression, all: [{has: {field: object, matches: env}}, {has: {field: property, pattern: $VALUE}}]}
      - {kind: subscript_expression, all: [{has: {field: object, matches: env}}, {has: {field: index, pattern: $VALUE}}]}
    # t3-env lists each variable again beside its schema, which alone says whether it is needed. Vite sets BASE_URL itself.
    not: {any: [{regex: 'meta.env.BASE_URL'}, {inside: {kind: pair, stopBy: end, has: {field: key, regex: 'runtimeEnv$'}}}]}
  utils: &env {env: {kind: member_expression, regex: '^(process|import\.meta|Bun)\.env$'}}
- fact: read  # of a validated copy, whose schema says what is required
  keywords: [env., envVars.]
  hint: '(?<![\w.])env(?:Vars)?\.[A-Z]'
  rule: {kind: member_expression, regex: '^env(Vars)?\.[A-Z][A-Z0-9_]+$', has: {field: property, pattern: $VALUE}}
  data: {need: defaulted}
- {fact: read, keywords: [Deno.env], call: 'Deno\.env\.get'}
- fact: destructured
  keywords: [= process.env, = import.meta.env]
  hint: '\}\s*= (?:process|import\.meta)\.env'
  rule: {kind: object_pattern, inside: {kind: variable_declarator, has: {field: value, matches: env}}}
  utils: *env
- fact: validated
  keywords: [process.env, meta.env, createEnv, cleanEnv, ConfigModule, envSchema, EnvSchema]
  hint: 'zod|[jJ]oi|yup|valibot|envalid'
  rule:
    kind: pair
    all:
      - has: {field: key, pattern: $NAME, regex: '^.?[A-Z][A-Z0-9_]+.?$'}
      - has: {field: value, pattern: $VALUE, regex: '^((z|zod|Joi|joi|yup|Yup|v)[. \n]|(str|num|bool|port|url|host|email|json)\()'}
- fact: decorated
  keywords: [class-validator]
  hint: 'class \w*Env'
  rule:
    kind: public_field_definition
    all: [{has: {kind: decorator}}, {has: {field: name, pattern: $NAME, regex: '^[A-Z][A-Z0-9_]+$'}}]
- fact: listed
  keywords: [$env/static]
  rule: {kind: named_imports, inside: {kind: import_statement, stopBy: end, regex: 'env/static'}}
- fact: listed
  keywords: ['process.env[']
  rule:
    kind: array
    any:
      - inside: {kind: variable_declarator, stopBy: {kind: lexical_declaration}, has: {field: name, regex: '^(required|REQUIRED)'}}
      - inside: {kind: arguments, inside: {kind: call_expression, regex: '^(check|require|assert|ensure|validate)'}}
- {fact: helper_call, keywords: [getOrThrow], call: '[cC]onfig\w*\.getOrThrow(?:<.*>)?', data: {library: required}}
- {fact: helper_call, keywords: [ConfigService], call: '[cC]onfig\w*\.get(?:<.*>)?', data: {library: plain}}
- {fact: helper_call, keywords: [prisma/config], call: '^env', data: {library: required}}
- fact: helper_call
  keywords: ['(']
  hint: '\(\s*["''][A-Z][A-Z0-9]*_[A-Z0-9_]+["'']|[eE]nv\w*\(\s*["''][A-Z]'
  call: '^(?:\w+\.)?(?!get$)\w+'
- fact: sets_each  # next.config.js, Vite's `define`, pm2, and infrastructure as code
  keywords: ['env:', 'environment:', 'define:']
  rule: {kind: object, inside: {kind: pair, has: {field: key, regex: '^(env|environment|define)$'}}}

# Headers, cookies and storage
- fact: handoff
  keywords: ['eaders.get', 'eaders?.get', 'eaders().get', 'eaders()).get', eadersList.get, .header(, req.get(, request.get(, getHeader]
  call: '[hH]eaders\w*(?:\(\)\)?)?\??\.get|\breq(?:uest)?\.(?:header|get)|getHeader'
  data: {kind: header}
- fact: handoff
  keywords: [eaders.set, eaders.append, setHeader, setRequestHeader, res.set(]
  call: '[hH]eaders\.(?:set|append)|set(?:Request)?Header|\bres\.(?:set|header)'
  data: {kind: header, sends: true}
- {fact: handoff, keywords: [fromHeader], call: fromHeader, data: {kind: header}}
- {fact: handoff, keywords: ['@Headers('], call: '^Headers', data: {kind: header}}
- fact: handoff
  keywords: ['headers[', 'headers.', 'headers?.']
  hint: 'headers(?:\.common)?(?:\??\.)?(?:\[|[aA]uthorization|token)'
  rule: &entry
    any:
      - {kind: subscript_expression, all: [{has: {field: object, matches: holder}}, {has: {field: index, pattern: $VALUE}}]}
      - kind: member_expression
        all: [{has: {field: object, matches: holder}}, {has: {field: property, pattern: $VALUE}}]
        not: {inside: {kind: call_expression, field: function}}
  utils: {holder: {any: [{kind: identifier}, {kind: member_expression}], regex: 'headers(\.common)?$'}}
  data: {kind: header}
- fact: sent_headers
  keywords: [eaders]
  hint: '[hH]eaders(?:: [^=\n]+)?\s*[:=(]\s*\{'
  rule:
    kind: object
    any:
      - inside: {any: [{kind: pair}, {kind: variable_declarator}, {kind: assignment_expression}], regex: '^[a-zA-Z_.]*[hH]eaders[ :=]'}
      - inside: {kind: arguments, inside: {kind: new_expression, regex: '^new [a-zA-Z]*Headers'}}
  data: {kind: header}
- fact: sent_headers
  keywords: ['HEADER]:', "'x-", '"x-', "'X-", '"X-']
  hint: 'HEADER\]:|["''][xX]-[\w-]+["'']:'
  rule: {kind: object, has: {kind: pair, regex: '^(.[xX]-|\[[A-Z_]*HEADER)'}}
  data: {kind: header}
- fact: handoff
  keywords: [ookie]
  hint: 'ookie\w*[()]*\.get|getCookie'
  call: '[cC]ookie\w*(?:\(\)\)?)?\.get|getCookie'
  data: {kind: cookie}
- fact: handoff
  keywords: [ookie]
  hint: 'ookie\w*[()]*\.set|setCookie|\.cookie\('
  call: '[cC]ookie\w*(?:\(\)\)?)?\.set|setCookie|\.cookie'
  data: {kind: cookie, sends: true, option: name, argument: 0}
- fact: handoff
  keywords: ['ookies.', 'ookies[', 'ookies?.']
  rule: *entry
  utils: {holder: {kind: member_expression, regex: '[cC]ookies$'}}
  data: {kind: cookie}
- {fact: handoff, keywords: [Storage.getItem], call: 'Storage\.getItem', data: {kind: storage key}}
- {fact: handoff, keywords: [Storage.setItem], call: 'Storage\.setItem', data: {kind: storage key, sends: true}}
- fact: constant
  keywords: [HEADER, COOKIE, TOKEN]
  hint: '(?:HEADER|COOKIE|TOKEN)\w*\s*=\s*["'']'
  rule:
    kind: variable_declarator
    all: [{has: {field: name, pattern: $NAME, regex: 'HEADER|COOKIE|TOKEN'}}, {has: {field: value, pattern: $VALUE}}]

# Addresses and ports
- fact: address
  keywords: ['://', host, HOST]
  hint: '://(?:[^\s/@]*@)?(?!localhost)[a-z][\w-]*[:/"''`]|(?:host|HOST)\s*(?:[=:]|\|\||\?\?)\s*["''](?!localhost)[a-z][\w-]*["'']'
  rule: {any: [{kind: string}, {kind: template_string}], regex: '^.[a-z][a-z0-9_-]*(:[0-9]+)?.$|://'}
- fact: quantity
  keywords: [.listen(, serve(]
  call: '\b(?:app|server|http|fastify|\w+Server|\))\.listen|\bserve'
  data: {meaning: listens, option: port, argument: 0}

# Limits
- fact: quantity
  keywords: ['timeout:']
  hint: 'axios|\b(?:got|ky|ofetch)[.(]'
  call: '\b(?:axios|got|ky|ofetch)(?:\.\w+)?(?:<.*>)?'
  data: {meaning: call_timeout, option: timeout, unit: 0.001}
- fact: quantity
  keywords: [AbortSignal.timeout]
  call: 'AbortSignal\.timeout'
  data: {meaning: call_timeout, unit: 0.001}
- fact: quantity
  keywords: [statement_timeout, query_timeout]
  call: 'Pool|Client'
  data: {meaning: call_timeout, option: statement_timeout|query_timeout, unit: 0.001}
- fact: quantity
  keywords: [erver.setTimeout]
  call: '[sS]erver\.setTimeout'
  data: {meaning: server_timeout, unit: 0.001}
- fact: quantity
  keywords: [server.timeout]
  rule: {pattern: server.timeout = $VALUE}
  data: {meaning: server_timeout, unit: 0.001, label: server.timeout}
- {fact: quantity, keywords: [connect-timeout], call: '^timeout', data: {meaning: server_timeout, unit: 0.001}}
- fact: quantity
  keywords: [Pool(]
  call: 'new (?:pg\.)?Pool'
  data: {meaning: pool, option: max, default: 10, label: the pool}
- fact: quantity
  keywords: ['max:', connectionLimit, poolSize]
  hint: 'postgres\(|createPool|[kK]nex|Sequelize|DataSource|PrismaPg'
  call: '^postgres|createPool|[kK]nex|Sequelize|DataSource|PrismaPg'
  data: {meaning: pool, option: max|connectionLimit|poolSize}
- fact: retry
  keywords: [axiosRetry]
  call: axiosRetry
  data: {label: axiosRetry, option: retries, default: 3, after_the_first: true, backoff: retryDelay}
- fact: retry
  keywords: [p-retry, async-retry, promise-retry]
  call: '^(?:pRetry|retry|promiseRetry)'
  data: {label: retries, option: retries, default: 10, after_the_first: true, wraps: true}
- fact: retry
  keywords: [async.retry]
  call: 'async\.retry'
  data: {label: async.retry, option: times, backoff: '\binterval\b', wraps: true}
- fact: retry
  keywords: ['retry:']
  hint: '\b(?:got|ky|ofetch)[.(]'
  call: '\b(?:got|ky|ofetch)(?:\.\w+)?'
  data: {label: retry, option: limit|retry, after_the_first: true}
- fact: retry
  keywords: ['attempts:']
  call: '[qQ]ueue\w*(?:<.*>|\.add)?'
  data: {label: attempts, option: attempts, backoff: backoff}
- fact: retry_loop
  keywords: [catch]
  hint: '(?:for|while) ?\(.*(?:[aA]ttempt|[rR]etr|tries|RETR|ATTEMPT)|(?:while ?\(true\)|for ?\(let i.*)\s*\{\s*try'
  rule: {any: [{kind: for_statement}, {kind: while_statement}]}
