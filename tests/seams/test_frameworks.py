"""Each framework that docs/seams.md lists gives the fact that it should. The checks' own tests cover the commonest."""

import pytest

from pice_core.seams.handoffs.facts import Handoff
from pice_core.seams.readers.facts import Address, Declared, Probe, Quantity, Retry
from pice_core.seams.variables.known import variables
from tests.seams.support import facts_of

GO = "package main\n\nfunc f() {{\n\t{}\n}}\n".format
JAVA = "class App {{\n  void f() {{ {} }}\n}}\n".format
RUST = "fn f() {{ {} }}\n".format


@pytest.mark.parametrize(
    ("path", "text", "meaning", "value"),
    [
        ("a.py", "asyncpg.create_pool(dsn, max_size=9)", "pool", 9),
        ("a.py", "uvicorn.run(app, workers=9)", "workers", 9),
        ("gunicorn.conf.py", 'timeout = int(os.getenv("TIMEOUT", "9"))', "server_timeout", 9),
        ("uwsgi.ini", "harakiri = 9", "server_timeout", 9),
        ("a.ts", "fetch(url, { signal: AbortSignal.timeout(9000) })", "call_timeout", 9),
        ("a.ts", "got.get(url, { timeout: 9000 })", "call_timeout", 9),
        ("a.ts", "mysql.createPool({ connectionLimit: 9 })", "pool", 9),
        ("a.ts", "new Sequelize(url, { pool: { max: 9 } })", "pool", 9),
        ("a.ts", "new DataSource({ poolSize: 9 })", "pool", 9),
        ("a.go", GO("r.Use(middleware.Timeout(time.Minute))"), "server_timeout", 60),
        ("a.go", GO("config.MaxConns = 9"), "pool", 9),
        ("a.go", GO('port := "9000"\n\thttp.ListenAndServe(":"+port, nil)'), "listens", 9000),
        ("a.rb", "Faraday.new(url, request: { timeout: 9 })", "call_timeout", 9),
        ("a.rb", "use Rack::Timeout, service_timeout: 9", "server_timeout", 9),
        ("config/puma.rb", 'workers ENV.fetch("WEB_CONCURRENCY") { 9 }', "workers", 9),
        ("a.php", "<?php new GuzzleHttp\\Client(['timeout' => 9]);", "call_timeout", 9),
        ("www.conf", "pm.max_children = 9", "workers", 9),
        ("A.java", JAVA("new HikariConfig().setMaximumPoolSize(9);"), "pool", 9),
        ("a.rs", RUST('HttpServer::new(app).bind(("0.0.0.0", 9000))'), "listens", 9000),
        ("haproxy.cfg", "  timeout server 9000", "proxy_timeout", 9),
    ],
)
def test_quantities(path, text, meaning, value):
    assert [(fact.meaning, fact.value) for fact in facts_of({path: text}).of(Quantity)] == [(meaning, value)]


@pytest.mark.parametrize(
    ("path", "text", "attempts", "backs_off"),
    [
        ("a.py", "@backoff.on_exception(backoff.expo, OSError, max_tries=9)\ndef f(): ...", 9, True),
        ("a.py", "@app.task(max_retries=8)\ndef f(): ...", 9, True),
        ("a.ts", "import pRetry from 'p-retry'\npRetry(run, { retries: 8, minTimeout: 0 })", 9, False),
        ("a.ts", "queue.add('job', data, { attempts: 9 })", 9, False),
        ("a.go", GO("retry.Do(send, retry.Attempts(9))"), 9, True),
        ("a.go", GO("client.RetryMax = 8"), 9, True),
        ("a.go", GO("client.SetRetryCount(8)"), 9, True),
        ("a.rb", "Retriable.retriable(tries: 9) { send }", 9, True),
        ("a.rb", "retry_on Timeout::Error, attempts: 9", 9, True),
        ("a.php", "<?php for ($tries = 0; $tries < 9; $tries++) { try { return send(); } catch (E $e) {} }", 9, False),
        ("A.java", "class A { @Retryable(maxAttempts = 9) void f() {} }", 9, True),
        ("A.java", JAVA("get().retry(8);"), 9, False),
        ("A.java", JAVA("for (int tries = 0; tries < 9; tries++) { try { send(); break; } catch (E e) {} }"), 9, False),
        ("application.properties", "resilience4j.retry.instances.pay.max-attempts=9", 9, True),
        ("a.rs", RUST("for attempt in 0..9 { if send().is_ok() { break; } }"), 9, False),
        ("a.rs", RUST("builder().build_with_max_retries(8)"), 9, True),
    ],
)
def test_retries(path, text, attempts, backs_off):
    assert [(fact.attempts, fact.backs_off) for fact in facts_of({path: text}).of(Retry)] == [(attempts, backs_off)]


@pytest.mark.parametrize(
    ("path", "text", "need"),
    [
        ("a.ts", "Deno.env.get('PAY_KEY')!", "required"),
        ("a.ts", "use(Bun.env.PAY_KEY)", "plain"),
        ("a.ts", "import * as v from 'valibot'\nv.parse(v.object({ PAY_KEY: v.string() }), process.env)", "required"),
        ("a.ts", "import * as yup from 'yup'\nyup.object({ PAY_KEY: yup.string() }).cast(process.env)", "defaulted"),
        (
            "a.ts",
            "import 'zod'\ncreateEnv({ server: { PAY_KEY: z.string().optional() },\n"
            "  runtimeEnv: { PAY_KEY: process.env.PAY_KEY } })",
            "defaulted",
        ),
        ("a.go", 'package a\ntype C struct {\n\tK string `envconfig:"PAY_KEY" required:"true"`\n}', "required"),
        ("a.go", GO('viper.GetString("PAY_KEY")'), "tested"),
        ("A.java", JAVA('env.getRequiredProperty("PAY_KEY");'), "required"),
        ("A.kt", 'class A(@Value("\\${PAY_KEY}") val key: String)\n', "required"),
        ("a.rs", 'struct C {\n#[envconfig(from = "PAY_KEY")]\nkey: String }', "required"),
    ],
)
def test_variables(path, text, need):
    assert [read.need for read in variables(facts_of({path: text})).reads["PAY_KEY"]] == [need]


@pytest.mark.parametrize(
    ("path", "text", "fact_type", "field"),
    [
        ("Caddyfile", "reverse_proxy wanted:8000", Address, "host"),
        ("haproxy.cfg", "  server one wanted:8000 check", Address, "host"),
        ("prometheus.yml", "- targets: ['wanted:8000']", Address, "host"),
        ("a.tf", 'resource "g" "g" {\n  health_check {\n    path = "/wanted"\n  }\n}', Probe, "url_path"),
        ("fly.toml", '[[http_service.checks]]\n  path = "/wanted"', Probe, "url_path"),
        (
            "kustomization.yaml",
            "apiVersion: v1\nkind: Kustomization\nsecretGenerator:\n  - literals: [WANTED=1]",
            Declared,
            "name",
        ),
        (".gitlab-ci.yml", "variables:\n  WANTED: 1", Declared, "name"),
        ("task-def.json", '{"containerDefinitions": [{"environment": [{"name": "WANTED"}]}]}', Declared, "name"),
        ("a.ts", "class C { f(@Headers('x-wanted') key) {} }", Handoff, "name"),
        ("a.go", GO('c.GetHeader("X-Wanted")'), Handoff, "name"),
        ("a.rb", 'request.env["HTTP_X_WANTED"]', Handoff, "name"),
    ],
)
def test_other_facts(path, text, fact_type, field):
    [fact] = facts_of({path: text}).of(fact_type)
    assert "wanted" in getattr(fact, field).lower()
