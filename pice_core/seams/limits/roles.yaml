# What a setting is for, going by its name. The first entry that fits has it.
# `name` must match the end of the setting's words, in lower case, after those of the keys around it.
# `near` is searched for in all those words and the path's. `paths` is searched for in the path.
# An entry with no `meaning` rules a setting out. A `vague` one counts only if a change takes it past a limit.
# An entry with `paths` is a tool's own setting; one without is a guess. `unit: 0` leaves the unit to the name or size.

- {name: '.', near: '\b(tests?|testing|playwright|jest|vitest|bench\w*|health ?checks?|probes?)\b'}

# Servers and proxies
- {meaning: server, paths: &uwsgi 'wsgi[^/]*\.ini', name: harakiri, language: python}
- {meaning: workers, paths: *uwsgi, name: '(uwsgi |^)(processes|workers)', language: python}
- {meaning: threads, paths: *uwsgi, name: '(uwsgi |^)threads', language: python}
- {meaning: server, paths: &gunicorn 'gunicorn[^/]*\.(py|conf)$|gunicorn/\w+\.py$', name: '^timeout', language: python}
- {meaning: shutdown, paths: *gunicorn, name: '^graceful timeout', language: python}
- {meaning: workers, paths: *gunicorn, name: '^workers', language: python}
- {meaning: threads, paths: *gunicorn, name: '^threads', language: python}
- {meaning: server, paths: '(?<!cli)\.(ini|conf)\b|Dockerfile|\.php$', name: 'max execution time|request terminate timeout', language: php}
- {meaning: workers, paths: '\.(conf|ini)\b|Dockerfile', name: pm max children, language: php}
- {meaning: proxy, paths: &yaml '\.ya?ml$', name: 'proxy read timeout'}
- {meaning: proxy, paths: '\.(ya?ml|toml)$', name: 'forwarding timeouts response header timeout|responding timeouts write timeout'}
- {meaning: proxy, paths: *yaml, near: 'virtual ?service|\bistio|envoy|http ?route|ingress', name: '(http|route)\b.* timeout|timeouts request'}
- {meaning: proxy, paths: 'config/deploy[^/]*\.yml$', name: proxy response timeout}
- {meaning: proxy, paths: '\.tf$', near: '\b(a?lb|elb)\b', name: idle timeout}
- {meaning: proxy, paths: '\.tf$|\.ya?ml$', near: backend, name: timeout sec}
- {meaning: server, paths: '\.tf$', near: 'lambda|cloud ?run|function', name: 'timeout( seconds)?'}
- {meaning: server, paths: '(serverless|template)\.ya?ml$', near: 'functions?\b|provider', name: timeout}
- {meaning: server, paths: 'vercel\.json$', name: max duration, language: javascript}
- {meaning: workers, paths: '(ecosystem|pm2)[^/]*\.(c?js|json)$', name: instances, language: javascript}
- {meaning: grace, paths: *yaml, name: 'termination grace period seconds|stop grace period'}

# Spring Boot, Quarkus and Micronaut
- {meaning: pool, paths: &spring '(application|bootstrap)[^/]*\.(properties|ya?ml)$|/resources/.*\.(properties|ya?ml)$', near: 'data ?sources?|hikari|r dbc|druid|hibernate', name: 'max(imum)? (pool size|active|total)|(jdbc|reactive|pool|c p) max size', language: java}
- {meaning: proxy, paths: *spring, name: '(gateway .*response|zuul .*socket) timeout( millis)?', unit: 0.001}
- {meaning: server, paths: *spring, name: 'async request timeout|time ?limiter .*timeout duration|hystrix .*timeout in milliseconds', unit: 0.001, language: java}
- {meaning: server, paths: *spring, name: 'transaction default timeout|default transaction timeout', language: java}
- {meaning: shutdown, paths: *spring, name: 'timeout per shutdown phase|quarkus shutdown timeout', language: java}
- {meaning: call, paths: *spring, near: 'feign|ribbon|client|hikari|mail|http', name: '(read|response|socket|hikari connection|smtp) timeout', unit: 0.001, language: java}

# Rails, Laravel, Symfony and Celery
- {meaning: pool, paths: &rails 'config/database[^/]*\.yml', name: 'pool|max connections', language: ruby}
- {meaning: call, paths: *rails, name: statement timeout, unit: 0.001, language: ruby}
- {meaning: lease, paths: 'config/queue\.php$', name: retry after, language: php}
- {meaning: job, paths: 'config/horizon\.php$|/Jobs/.*\.php$', name: '(supervisor|queue|job|handle)\b.* timeout', language: php}
- {meaning: server, paths: 'config/octane\.php$', name: max execution time, language: php}
- {meaning: call, paths: 'config/packages/.*\.ya?ml$', near: http client, name: 'timeout|max duration', language: php}
- {meaning: soft_job, paths: '\.py$', name: 'task soft time limit', language: python}
- {meaning: job, paths: '\.py$', name: 'task time limit', language: python}
- {meaning: lease, paths: '\.py$', near: 'broker|celery', name: visibility timeout, language: python}

# Databases
- {meaning: max_connections, paths: '(?i)(postgres|pg|my|maria|db|database)[^/]*(/[^/]*)?\.(conf|cnf)\b|\.cnf$', name: max connections}
- {meaning: max_connections, paths: '\.(ya?ml|tf)$', near: '\b(parameters|primary|postgresql|flags)\b', name: max connections}
- {meaning: max_connections, paths: '(?i)(postgres|mysql|mariadb)[^/]*/values\.ya?ml$', name: max connections}

# Variables that tools read themselves
- {meaning: server, paths: &anywhere '.', name: 'uwsgi harakiri', language: python}
- {meaning: server, paths: *anywhere, name: 'rack timeout service timeout', language: ruby}
- {meaning: server, paths: *anywhere, name: 'php \w* ?max execution time|fpm request terminate timeout', language: php}
- {meaning: workers, paths: *anywhere, name: '^(web concurrency|(uvicorn|granian) workers|uwsgi (processes|workers))'}
- {meaning: workers, paths: *anywhere, name: 'fpm \w* ?max children', language: php}
- {meaning: pool, paths: *anywhere, name: '^(spring|quarkus) datasource .*max(imum)? ?(pool ?)?size', language: java}
- {meaning: threads, paths: *anywhere, name: '^rails max threads', language: ruby}

# Guesses
- {name: '.', near: '\b(redis|valkey|mongo\w*|cache|sqlite|elastic\w*|rabbit\w*|amqp|ldap|bouncer|pgbouncer)\b.* (pool|conn\w*|max|size|overflow)\b'}
- meaning: pool
  near: &database '\b(db|databases?|datasource|postgres\w*|pg\w*|mysql|maria\w*|sql\w*|hikari|prisma|knex|\w*orm|drizzle)\b'
  name: '(?<!min )(?<!idle )(?<!thread )(pool( max)?( size)?|poolsize|max (open( conns| connections)?|conns?|connections?( count)?)|maxsize|(connection|pool) limit)'
- {meaning: pool, name: '(?<!thread )(?<!worker )pool max|extra max|(postgres|pg)( \w+){0,3} max|max open conn\w*'}
- {meaning: overflow, near: *database, name: max overflow}
- {meaning: server, name: 'gunicorn( worker)? timeout', language: python}
- {meaning: workers, name: 'gunicorn workers', language: python}
- {meaning: pool, near: 'sidekiq|celery', name: concurrency, vague: true}
- {meaning: proxy, name: '(nginx|fastcgi) (read |proxy )?timeout'}
- {meaning: server, near: '^(?!.*\bclass (?!\w* ?(server )?(config|settings)))', name: 'server (write timeout|timeout write|request timeout|timeout)( \w+)?', unit: 0}
- meaning: call
  name: '(curlopt|http|client|api|fetch|upstream|download|webhook|e?mail|smtp|query|statement|llm|openai|provider|service|requests?)( \w+)?(?<!idle)(?<!connect)(?<!session)(?<!cache)(?<!token)(?<!shutdown)(?<!alive) timeout( (in )?(ms|s|secs?|seconds|millis\w*))?'
  unit: 0
- name: '.'
  near: '\b(session|cache|token|idle|alive|lock|login|auth|password|otp|totp|shutdown|stop|kill|start\w*|boot|wait|poll\w*|job|task|toast|debounce|animation|ping|heartbeats?|scrape|thread|executor|workers?|browser|websocket|ws|smtp|http|client|tomcat|listen\w*|header|body|send|gradle|otel)\b( \w+){0,3}$'
- {meaning: call, name: 'timeout( (in )?(ms|s|secs?|seconds|millis\w*))?', unit: 0, vague: true}
- {meaning: pool, name: '(?<!min )pool size|max (conns|connections|pool)|connection limit', vague: true}
