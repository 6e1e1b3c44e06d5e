# The limits among the flags of a command, wherever it is written. `starts` finds the command.
- tool: gunicorn
  starts: '(?<![\w/.-])(?:\S*/)?gunicorn(?![\w./=<>~-])'
  language: python
  flags: {--timeout|-t: server, --graceful-timeout: shutdown, --workers|-w: workers, --threads: threads}
  # Only its synchronous worker is killed for a slow request.
  default: {meaning: server, value: 30, when: '\w:\w|wsgi', unless: '(?<![\w-])(?:-[kct]|--(?:worker-class|threads|config|timeout))\b|ARGS|\$@'}
- tool: gunicorn
  starts: GUNICORN_CMD_ARGS
  language: python
  flags: {--timeout|-t: server, --workers|-w: workers, --threads: threads}
- tool: the server
  starts: '\b(?:uvicorn|hypercorn|granian|daphne|fastapi\W+run)\b'
  language: python
  flags: {--workers|-w: workers, --http-timeout: server, --timeout-graceful-shutdown: shutdown}
- tool: uwsgi
  starts: '\buwsgi\b'
  language: python
  flags: {--harakiri: server, --processes|--workers|-p: workers, --threads: threads}
- tool: celery
  starts: '\b(?:celery|dramatiq)\b'
  language: python
  flags: {--concurrency|-c|--autoscale|--processes: workers, --time-limit: job, --soft-time-limit: soft_job}
- {tool: puma, starts: '\bpuma\b', language: ruby, flags: {--workers|-w: workers}}
- {tool: pm2, starts: '\bpm2\b', language: javascript, flags: {--instances|-i: workers}}
- {tool: queue, starts: 'queue:(?:work|listen)', language: php, flags: {--timeout: job}}
- {tool: octane, starts: 'octane:\w+', language: php, flags: {--workers: workers}}
- {tool: postgres, starts: '\bpostgres(?=["'', ]+-)|command:(?=\W+-[Nc]\b)', flags: {-N: max_connections}}
- {tool: traefik, starts: '--(?=servers[tT]ransport|entry[pP]oints)', flags: {'[\w.]*(?i:responseHeaderTimeout|writeTimeout)': proxy}}
