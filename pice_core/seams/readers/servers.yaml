# What the config files of servers, proxies and hosting platforms say for certain. `pattern` is searched for in the
# text without its comments. Its group `value` is a port for a `listener`, a host for a `backend`, a path for a `probe`.

- paths: &nginx '\.conf(\.\w+)?$|nginx|sites-'
  fact: listener
  pattern: '(^|[{;])\s*listen\s+(\S*:)?(?P<value>\d+|\$\{\w+\})'
- paths: *nginx
  fact: backend
  pattern: '\b((proxy|uwsgi|fastcgi|grpc)_pass|server)[ \t]+"?(\w+://)?(?!unix:)(?P<value>[a-zA-Z][\w.-]*)(:(?P<port>\d+))?[/;"\s]'
- paths: Caddyfile
  fact: backend
  pattern: '(reverse_proxy|php_fastcgi)[ \t]+([/*@]\S*[ \t]+)?(\w+://)?(?!\w+://)(?P<value>[a-zA-Z][\w.-]*)(:(?P<port>\d+))?'
- {paths: haproxy, fact: backend, pattern: '^\s*server\s+\S+\s+(?P<value>[a-zA-Z][\w.-]*):(?P<port>\d+)'}

- {paths: 'wsgi[^/]*\.ini$', fact: listener, pattern: '^(http|http-socket|socket)\s*=\s*\S*:(?P<value>\d+)'}
- {paths: 'gunicorn[^/]*\.py$', fact: listener, pattern: '^bind\s*=.*:(?P<value>\d+|\{os\.\w[^}]+\})'}
- {paths: &puma '(puma|unicorn)\.rb$', fact: listener, pattern: '^\s*port[ (]+(?P<value>.+)'}
- {paths: *puma, fact: listener, pattern: '^\s*bind[ (]+\S*tcp://[\w.]+:(?P<value>[^"\n]+$|\d+|#.+)'}

- paths: '(fly|railway)[^/]*\.toml$'
  fact: probe
  pattern: '^\s*(path|healthcheckPath)\s*=\s*["''](?P<value>/[^"'']*)'
