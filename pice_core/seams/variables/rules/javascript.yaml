- fact: read
  keywords: [process.env, meta.env, Bun.env]
  rule:
    any:
      - {kind: member_expression, all: [{has: {field: object, matches: env}}, {has: {field: property, pattern: $VALUE}}]}
      - {kind: subscript_expression, all: [{has: {field: object, matches: env}}, {has: {field: index, pattern: $VALUE}}]}
    # t3-env lists each variable again beside its schema, which alone says whether it is needed. Vite sets BASE_URL itself.
    not: {any: [{regex: 'meta.env.BASE_URL'}, {inside: {kind: pair, stopBy: end, has: {field: key, regex: 'runtimeEnv$'}}}]}
  utils: &env {env: {kind: member_expression, regex: '^(process|import\.meta|Bun)\.env$'}}
- fact: read  # of the environment under another name
  keywords: [$env/dynamic, "node:process", "from 'process'", 'from "process"', 'env } = process', env = process.env, ProcessEnv]
  rule: &copy {kind: member_expression, regex: '^env(Vars)?\.[A-Z][A-Z0-9_]+$', has: {field: property, pattern: $VALUE}}
- fact: read  # of a validated copy, whose schema says what is required
  keywords: [env., envVars.]
  hint: '(?<![\w.])env(?:Vars)?\.[A-Z]'
  rule: *copy
  data: {need: defaulted}
- {fact: read, keywords: [Deno.env], call: 'Deno\.env\.get'}
- fact: destructured
  keywords: [= process.env, = import.meta.env]
  hint: '\}\s*= (?:process|import\.meta)\.env'
  rule: {kind: object_pattern, inside: {kind: variable_declarator, has: {field: value, matches: env}}}
  utils: *env
- fact: validated
  keywords: [process.env, meta.env, createEnv, cleanEnv, ConfigModule, envSchema, EnvSchema, Env.schema, 'env & z.object', 'onfig & z.object', 'env & Joi.', 'onfig & Joi.']
  hint: 'zod|[jJ]oi|yup|valibot|envalid|Type\.|Env\.schema'
  rule:
    kind: pair
    all:
      - has: {field: key, pattern: $NAME, regex: '^.?[A-Z][A-Z0-9_]+.?$'}
      - has: {field: value, pattern: $VALUE}
- fact: decorated
  keywords: [class-validator]
  hint: 'class \w*Env'
  rule:
    kind: public_field_definition
    all: [{has: {kind: decorator}}, {has: {field: name, pattern: $NAME, regex: '^[A-Z][A-Z0-9_]+$'}}]
- fact: listed
  keywords: [$env/static, 'astro:env']
  rule: {kind: named_imports, inside: {kind: import_statement, stopBy: end, regex: 'env/static|astro:env'}}
- fact: listed
  keywords: ['process.env[', fastifyEnv, env-schema]
  rule:
    kind: array
    any:
      - inside: {kind: variable_declarator, stopBy: {kind: lexical_declaration}, has: {field: name, regex: '^(required|REQUIRED)'}}
      - inside: {kind: pair, has: {field: key, regex: '^required$'}}
      - inside: {kind: arguments, inside: {kind: call_expression, regex: '^(check|require|assert|ensure|validate)'}}
- {fact: helper_call, keywords: [getOrThrow], call: '[cC]onfig\w*\.getOrThrow(?:<.*>)?', data: {library: required}}
- {fact: helper_call, keywords: [ConfigService], call: '[cC]onfig\w*\.get(?:<.*>)?', data: {library: plain}}
- {fact: helper_call, keywords: [env-var, '@adonisjs', '@ioc:Adonis', '#start/env'], call: '^[eE]nv\.get', data: {library: tested}}
- {fact: helper_call, keywords: [prisma/config], call: '^env', data: {library: required}}
- fact: helper_call  # any call with a name in capitals, as its callee may prove to be a helper
  keywords: [nv(, Env, _A, _B, _C, _D, _E, _F, _G, _H, _I, _J, _K, _L, _M, _N, _O, _P, _Q, _R, _S, _T, _U, _V, _W, _X, _Y, _Z]
  hint: '\(\s*["''][A-Z][A-Z0-9]*_[A-Z0-9_]+["'']|[eE]nv\w*\(\s*["'']?[A-Z]'
  call: '^(?:(?:this\.)?get|(?:\w+\.)?(?!get$)\w+)'
- fact: sets_each  # next.config.js, Vite's `define`, pm2, and infrastructure as code
  keywords: ['env:', 'environment:', 'define:']
  rule: {kind: object, inside: {kind: pair, has: {field: key, regex: '^(env|environment|define)$'}}}
