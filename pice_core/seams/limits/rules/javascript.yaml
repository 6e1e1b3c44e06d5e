# Time-outs
- fact: limit
  keywords: ['timeout:']
  hint: &clients 'axios|[hH]ttp|got|ky\b|[fF]etch|[cC]lient|OpenAI|Anthropic|request|transaction'
  call: '\b(?:axios|got|ky|\$?o?fetch\w*|request|HttpModule\.register\w*|new \w*(?:Client|OpenAI|Anthropic|Stripe))(?:\.\w+)?(?:<.*>)?|\.(?:get|post|put|patch|delete|request|\$transaction)(?:<.*>)?'
  data: &call {meaning: call, option: timeout, unit: 0.001}
- fact: limit
  keywords: [defaults.timeout]
  rule: {pattern: $_.defaults.timeout = $VALUE}
  data: {meaning: call, unit: 0.001}
- {fact: limit, keywords: [').timeout('], call: '\)\.timeout', data: {meaning: call, unit: 0.001, guess: true}}
- {fact: limit, keywords: ['headersTimeout:', 'bodyTimeout:'], call: 'Agent|request', data: {<<: *call, option: headersTimeout|bodyTimeout}}
- {fact: limit, keywords: [AbortSignal.timeout], call: 'AbortSignal\.timeout', data: {meaning: call, unit: 0.001}}
- fact: limit
  keywords: [.abort(]
  rule: {pattern: 'setTimeout($STOP, $VALUE)'}
  constraints: {STOP: {regex: '\.abort\('}}
  data: {meaning: call, unit: 0.001, label: setTimeout}
- fact: limit
  keywords: [statement_timeout, query_timeout, connectionTimeoutMillis, socketTimeout]
  call: 'Pool|Client|postgres|PrismaPg|Sequelize|createTransport'
  data: {<<: *call, option: statement_timeout|query_timeout|connectionTimeoutMillis|socketTimeout}
- {fact: limit, keywords: [erver.setTimeout, istener.setTimeout, 'erver().setTimeout', res.setTimeout], call: '(?:[sS]erver(?:\(\))?|listener|\bres)\.setTimeout', data: &server {meaning: server, unit: 0.001}}
- {fact: limit, keywords: [req.setTimeout, request.setTimeout], call: 'req(?:uest)?\.setTimeout', data: {meaning: call, unit: 0.001}}
- fact: limit
  keywords: [erver.timeout, .requestTimeout =]
  rule: {kind: assignment_expression, regex: '^[\w.]*([sS]erver\.timeout|\.requestTimeout) ', has: {field: right, pattern: $VALUE}}
  data: *server
- {fact: limit, keywords: [connect-timeout, hono/timeout, NestInterceptor], call: '^timeout', data: *server}
- {fact: limit, keywords: [requestTimeout], call: '[fF]astify\w*|createServer', data: {<<: *server, option: requestTimeout}}
- {fact: limit, keywords: [idleTimeout], call: 'Bun\.serve', data: {meaning: server, option: idleTimeout}}
- fact: limit
  keywords: [const maxDuration]
  rule: {kind: variable_declarator, regex: '^maxDuration ', has: {field: value, pattern: $VALUE}}
  data: {meaning: deadline, covers: file}
- fact: limit
  keywords: [proxyTimeout]
  rule: {kind: pair, regex: '^proxyTimeout:', has: {field: value, pattern: $VALUE}}
  data: {meaning: proxy, unit: 0.001, label: proxyTimeout}

# Pools
- fact: limit
  keywords: [Pool(, ostgres(, PrismaPg(, createPool(]
  hint: '["''](?:pg|postgres|mysql2?(?:/promise)?|mariadb|@prisma/adapter-pg|@neondatabase/serverless)["'']'
  call: 'new (?:\w+\.)?Pool|^(?:create)?[pP]ostgres|createPool|new PrismaPg'
  data: {meaning: pool, option: max|connectionLimit, default: 10, label: the default pool}
- fact: limit
  keywords: ['max:', connectionLimit, poolSize]
  hint: 'Pool\(|[kK]nex|Sequelize|DataSource|TypeOrm|drizzle|PrismaMaria'
  call: 'new (?:pg\.)?Pool|createPool|[kK]nex|Sequelize|DataSource|TypeOrmModule\.\w+|drizzle|PrismaMariaDb'
  data: {meaning: pool, option: max|connectionLimit|poolSize}
- fact: limit  # options that reach a pool by some other way
  keywords: ['max:']
  hint: &reaches 'connectionString|idleTimeoutMillis|connectionTimeoutMillis|new SQL\(|(?:adapter|dialect|client): .[\w-]*(?:postgres|mysql|pg)'
  rule: {kind: object, all: [{has: {kind: pair, regex: '^max:'}}, {any: [{regex: *reaches}, {has: {regex: '^url\b'}}]}]}
  data: {meaning: pool, option: max}
- fact: limit
  keywords: [' max }', ' max,']
  hint: 'Pool\('
  rule: {kind: shorthand_property_identifier, regex: '^max$', pattern: $VALUE}
  data: {meaning: pool, label: max}
- fact: limit
  keywords: [new DataSource(, TypeOrmModule.forRoot, knex(, Knex(, new PrismaClient(]
  call: 'new (?:DataSource|PrismaClient)|TypeOrmModule\.forRoot\w*|^[kK]nex'
  data: &orm {meaning: pool, option: '', default: 10, framework: true, label: the usual default pool}
- {fact: limit, keywords: [new Sequelize(], call: new Sequelize, data: {<<: *orm, default: 5}}

# Retries
- fact: retry
  keywords: [axiosRetry]
  call: axiosRetry
  data: {option: retries, default: 3, after_the_first: true}
- fact: retry
  keywords: [p-retry, async-retry, promise-retry, exponential-backoff]
  call: '^(?:pRetry|retry|promiseRetry|asyncRetry|backOff)'
  data: {option: retries|numOfAttempts, default: 10, after_the_first: true, wraps: true, waits: growing}
- {fact: retry, keywords: [async.retry], call: 'async\.retry', data: {label: async.retry, option: times, wraps: true}}
- {fact: retry, keywords: [rxjs], hint: 'retry\(', call: '^retry', data: {option: count, argument: 0, after_the_first: true}}
- fact: retry
  keywords: ['retry:', 'maxRetries:']
  hint: '\b(?:got|ky|ofetch)[.(]|QueryClient|OpenAI|Anthropic'
  call: '\b(?:got|ky|ofetch)(?:\.\w+)?|new (?:QueryClient|OpenAI|Anthropic)'
  data: {label: retry, option: '', count: '\b(?:retry: (?:\{[^}]*?limit: )?|maxRetries: )(?=[\dA-Z])', after_the_first: true, waits: growing}
- fact: retry  # Bull
  keywords: ['attempts:']
  hint: '[qQ]ueue|[bB]ull|JOB|[jJ]ob'
  rule: {kind: object, has: {kind: pair, regex: '^attempts: ([2-9]|1\d|[A-Z])'}}
  data: {label: attempts, option: attempts}
- fact: retry  # TypeORM in NestJS, and Sequelize
  keywords: ['retryAttempts:']
  hint: TypeOrm|Sequelize
  rule: {kind: object, has: {kind: pair, regex: '^retryAttempts: '}}
  data: {label: retryAttempts, option: retryAttempts, waits: steady}
- fact: retry
  keywords: [Retry(, Retry<, Retries(, retry(, retryWith]
  call: '\b(?:\w*[wW]ithRetr(?:y|ies)|retry(?:With\w+|Async)?)(?:<.*>)?'
  data: {option: retries|maxRetries|attempts|maxAttempts, argument: 1, helper: true, wraps: true, waits: growing}
- fact: recursion
  keywords: [retry, Retry, retried, econnect, etries, ttempt]
  hint: catch
  rule: &functions {any: [{kind: function_declaration}, {kind: method_definition}, {kind: arrow_function}]}
- {fact: recursion, keywords: [' - 1)'], hint: 'catch(?:.*\n){0,4}?.*return \w+\(.* - 1\)', rule: *functions}
- {fact: interceptor, keywords: [interceptors.response], call: 'interceptors\.response\.use'}
- fact: loop
  keywords: [retry, Retry, RETRY, retried, econnect, +tries, etries, ETRIES, ttempt, TTEMPT, ' tries', (tries, _tries, Tries]
  hint: ' (?:for ?\((?:let|var|;)|while ?\()'
  rule: &loops {any: [{kind: for_statement}, {kind: while_statement}, {kind: do_statement}]}
- fact: loop
  keywords: [for (let, 'for (;;)']
  hint: 'for \((?:let|;)(?!.*(?:length| of )).*\n(?:.*\n){0,3}?.*(?:try \{|await (?:fetch|axios|\w*(?:[cC]lient|[aA]pi|http)\.))'
  rule: *loops
- fact: loop
  keywords: [while (true, 'while (!']
  hint: 'while \((?:true|!).*\n(?:.*\n){0,3}?.*(?:try \{|await (?:fetch|axios|\w*(?:[cC]lient|[aA]pi|http)\.))'
  rule: *loops
