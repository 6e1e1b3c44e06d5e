# Settings in the config files of servers, proxies and frameworks. `pattern` is searched for in a file with no
# comments, or in `key=value` for Spring. Its group `value` is a number, a time, a host, or a path.

# nginx and Caddy
- paths: &nginx '\.conf(\.\w+)?$|nginx'
  pattern: '^[^\n]*?\b(?P<label>(proxy|uwsgi|fastcgi|grpc)_read_timeout)\s+(?P<value>\w+)'
  meaning: proxy_timeout
- {paths: *nginx, pattern: '(^|[{;])\s*(?P<label>listen)\s+(\S*:)?(?P<value>\d+|\$\{\w+\})', meaning: listens}
- {paths: *nginx, pattern: '(?P<label>proxy_next_upstream_tries)\s+(?P<value>[1-9]\d*)', fact: retry}
- paths: *nginx
  pattern: '\b((proxy|uwsgi|fastcgi|grpc)_pass|server)[ \t]+(\w+://)?(?!unix:)(?P<value>[a-zA-Z][\w.-]*)(:(?P<port>\d+))?[/;\s]'
  fact: routed
- paths: Caddyfile
  pattern: '(reverse_proxy|php_fastcgi)[ \t]+([/*@]\S*[ \t]+)?(\w+://)?(?P<value>[a-zA-Z][\w.-]*)(:(?P<port>\d+))?'
  fact: routed
- {paths: Caddyfile, pattern: '(?P<label>response_header_timeout)\s+(?P<value>\w+)', meaning: proxy_timeout}
- {paths: haproxy, pattern: '(?P<label>timeout server)\s+(?P<value>\w+)', meaning: proxy_timeout, unit: 0.001}
- {paths: haproxy, pattern: '^\s*server\s+\S+\s+(?P<value>[a-zA-Z][\w.-]*):(?P<port>\d+)', fact: routed}
- {paths: 'prometheus[^/]*\.ya?ml$', pattern: '[\[,-]\s*["'']?(?P<value>[a-z][\w.-]*):(?P<port>\d+)', fact: address}

# Application servers
- {paths: &uwsgi 'wsgi[^/]*\.ini$', pattern: '^(?P<label>harakiri)\s*=\s*(?P<value>.+)', meaning: server_timeout}
- {paths: *uwsgi, pattern: '^(?P<label>processes|workers)\s*=\s*(?P<value>.+)', meaning: workers}
- {paths: *uwsgi, pattern: '^(?P<label>http|http-socket|socket)\s*=\s*\S*:(?P<value>\d+)', meaning: listens}
- {paths: &gunicorn 'gunicorn[^/]*\.py$', pattern: '^(?P<label>timeout)\s*=\s*(?P<value>.+)', meaning: server_timeout}
- {paths: *gunicorn, pattern: '^(?P<label>workers)\s*=\s*(?P<value>.+)', meaning: workers}
- {paths: *gunicorn, pattern: '^(?P<label>bind)\s*=.*:(?P<value>\d+)', meaning: listens}
- {paths: *gunicorn, pattern: '^(?P<label>bind)\s*=.*:\{(?P<value>os\.\w[^}]+)\}', meaning: listens}
- paths: &puma '(puma|unicorn)\.rb$'
  pattern: '^\s*(?P<label>workers|worker_processes)[ (]+(?P<value>.+)'
  meaning: workers
- {paths: *puma, pattern: '^\s*(?P<label>port)[ (]+(?P<value>.+)', meaning: listens}
- {paths: *puma, pattern: '^\s*(?P<label>bind)[ (]+\S*tcp://[\w.]+:(?P<value>[^"\n]+$|\d+|#.+)', meaning: listens}
- {paths: 'unicorn\.rb$', pattern: '^(?P<label>timeout)[ (]+(?P<value>.+)', meaning: server_timeout}
- paths: '\.(ini|conf)$'
  pattern: '^\s*(?P<label>max_execution_time|request_terminate_timeout)\s*=\s*(?P<value>\w+)'
  meaning: server_timeout
- {paths: '\.conf$', pattern: '^(?P<label>pm\.max_children)\s*=\s*(?P<value>\d+)', meaning: workers}

# Databases
- {paths: '\.(conf|cnf)$', pattern: '^\s*(?P<label>max_connections)\s*=?\s*(?P<value>\d+)', meaning: max_connections}
- paths: &rails 'config/database\.yml$'
  pattern: '^\s*(?P<label>pool|max_connections):\s*(?P<value>.+)'
  meaning: pool
- {paths: *rails, pattern: '(?P<label>statement_timeout):\s*(?P<value>.+)', meaning: call_timeout, unit: 0.001}
- {paths: *rails, pattern: '^\s*host:\s*(?P<value>[a-z][\w.-]*)\s*$', fact: address}

# Spring Boot and Quarkus
- paths: &spring 'application\.properties$'
  pattern: '^(?P<label>(management\.)?server\.port|quarkus\.http\.port)=(?P<value>.+)'
  meaning: listens
- paths: *spring
  pattern: '^(?P<label>.*\.(maximum-pool-size|maximumPoolSize|jdbc\.max-size))=(?P<value>.+)'
  meaning: pool
- paths: *spring
  pattern: '^(?P<label>.*\.async\.request-timeout)=(?P<value>.+)'
  meaning: server_timeout
  unit: 0.001
- paths: *spring
  pattern: '^(?P<label>.*gateway.*\.response-timeout)=(?P<value>.+)'
  meaning: proxy_timeout
  unit: 0.001
- paths: *spring
  pattern: '^(?P<label>.*\.(read-timeout|readTimeout))=(?P<value>.+)'
  meaning: call_timeout
  unit: 0.001
- {paths: *spring, pattern: '^(?P<label>resilience4j\.retry\..*\.max-?[aA]ttempts)=(?P<value>\d+)', fact: retry}

# Hosting platforms
- paths: '(fly|railway)[^/]*\.toml$'
  pattern: '^\s*(path|healthcheckPath)\s*=\s*["''](?P<value>/[^"'']*)'
  fact: probe
- {paths: 'vercel\.json$', pattern: '"(?P<label>maxDuration)"\s*:\s*(?P<value>\d+)', meaning: server_timeout}
- {paths: 'serverless\.ya?ml$', pattern: '^\s*(?P<label>timeout):\s*(?P<value>\d+)', meaning: server_timeout}
