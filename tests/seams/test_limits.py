"""cascade_timeout, retry_storm and resource_exhaustion."""

import pytest

from tests.seams.support import findings, places, report

GO = "package main\n\nfunc f() {{\n\t{}\n}}\n".format
JAVA = "class App {{\n  {}\n}}\n".format
SITE = {
    "nginx.conf": "server {\n  proxy_read_timeout 1m;\n  location / { proxy_pass http://api:8000; }\n}\n",
    "api/requirements.txt": "",
    "api/Dockerfile": "FROM python\nCOPY . .\nCMD gunicorn app:app --workers 4 --timeout 30\n",
    "api/app.py": "TIMEOUT = 10\nrequests.get(url, timeout=TIMEOUT)\n"
    'create_engine(url, pool_size=int(os.getenv("POOL", "5")))\n',
    "compose.yaml": """
        services:
          proxy: {image: nginx, volumes: ["./nginx.conf:/etc/nginx/nginx.conf"]}
          api:
            build: api
            environment: {DB_HOST: db}
            depends_on: [db]
            healthcheck: {test: "true", retries: 30, timeout: 300s}
          db: {image: postgres}
        """,
}


@pytest.mark.parametrize(
    ("check", "path", "old", "new", "sides"),
    [
        ("cascade_timeout", "api/Dockerfile", "30", "90", ["api/Dockerfile:3", "nginx.conf:2"]),
        ("cascade_timeout", "nginx.conf", "1m", "20s", ["api/Dockerfile:3", "nginx.conf:2"]),
        ("cascade_timeout", "api/app.py", "10", "45", ["api/app.py:2", "api/Dockerfile:3"]),
        ("resource_exhaustion", "api/app.py", '"5"', '"20"', ["api/app.py:3", "compose.yaml:8", "api/Dockerfile:3"]),
        ("resource_exhaustion", "api/Dockerfile", "4", "8", ["api/app.py:3", "compose.yaml:8", "api/Dockerfile:3"]),
        (
            "resource_exhaustion",
            "compose.yaml",
            "DB_HOST: db",
            "DB_HOST: db, POOL: 50",
            ["compose.yaml:5", "compose.yaml:8"],
        ),
        (
            "resource_exhaustion",
            "compose.yaml",
            "postgres}",
            "postgres, command: -c max_connections=50}",
            ["api/app.py:3", "compose.yaml:8"],
        ),
        (
            "resource_exhaustion",
            "compose.yaml",
            "depends_on: [db]",
            "depends_on: [db]\n            scale: 2",
            ["api/app.py:3", "compose.yaml:9"],
        ),
    ],
)
def test_numbers_that_no_longer_fit(check, path, old, new, sides):
    [finding] = report(SITE, {path: (old, new)}).findings
    assert (finding.rule, finding.severity, places(finding)[: len(sides)]) == (check, "fail", sides)


@pytest.mark.parametrize(
    "edits",
    [
        {"api/Dockerfile": ("30", "90"), "nginx.conf": ("1m", "2m")},
        {"api/Dockerfile": ("4", "8"), "compose.yaml": ("postgres}", "postgres, command: -c max_connections=200}")},
        {"compose.yaml": ("retries: 30, timeout: 300s", "retries: 90, timeout: 900s")},
        {"api/jobs/export.py": "requests.get(url, timeout=600)"},
        {"nginx.conf": ("1m;", "1m; # proxy_read_timeout 1s;")},
    ],
)
def test_numbers_that_still_fit(edits):
    assert not report(SITE, edits).findings


@pytest.mark.parametrize(
    "files",
    [
        {"a.js": "server.setTimeout(30_000)\naxios.create({ timeout: 7 * 1000 })"},
        {"a.go": GO("s := http.Server{WriteTimeout: 30 * time.Second}\n\tc := &http.Client{Timeout: 7 * time.Second}")},
        {
            "a.rs": "use reqwest;\nfn f() { TimeoutLayer::new(Duration::from_secs(30)); "
            "builder().timeout(Duration::from_secs(7)); }"
        },
        {"a.php": "<?php Http::timeout(7)->get($url);", "php.ini": "max_execution_time = 30"},
        {"a.rb": "http.read_timeout = 7", "config/unicorn.rb": "timeout 30"},
        {
            "A.java": JAVA("{ b.setReadTimeout(Duration.ofSeconds(7)); }"),
            "application.yml": "spring.mvc.async:\n  request-timeout: 30s",
        },
        {
            "a.py": "httpx.AsyncClient(timeout=httpx.Timeout(7.0))",
            "f.tf": 'resource "aws_lambda_function" "f" {\n  timeout = 30\n}',
        },
    ],
)
def test_a_call_that_outlasts_its_request(files):
    [finding] = findings("cascade_timeout", files, {next(iter(files)): ("7", "70")})
    assert finding.severity == "fail" and "70 s" in finding.message and "30 s" in finding.message


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("db.ts", "new Pool({ connectionString, max: 7 })"),
        ("db.ts", "knex({ pool: { min: 2, max: 7 } })"),
        ("settings.py", 'DATABASES = {"default": {"OPTIONS": {"pool": {"max_size": 7}}}}'),
        ("cmd/app/db.go", GO("db.SetMaxOpenConns(7)")),
        ("db.rs", "fn f() { PgPoolOptions::new()\n.max_connections(7); }"),
        ("config/database.yml", 'default:\n  pool: <%= ENV.fetch("THREADS") { 7 } %>'),
        ("application.properties", "spring.datasource.hikari.maximum-pool-size=7"),
    ],
)
def test_a_pool_above_the_servers_limit(path, text):
    before = {
        path: text,
        "db.tf": 'resource "g" "g" {\n  parameter {\n    name = "max_connections"\n    value = "60"\n  }\n}',
    }
    [finding] = findings("resource_exhaustion", before, {path: ("7", "70")})
    assert (finding.severity, finding.path, places(finding)[1]) == ("fail", path, "db.tf:4")


def test_a_time_out_above_the_proxys_default_warns():
    [finding] = report({**SITE, "nginx.conf": "proxy_pass http://api:8000;"}, {"api/Dockerfile": ("30", "90")}).findings
    assert (finding.rule, finding.severity) == ("cascade_timeout", "warn")


def test_with_no_pool_each_worker_holds_a_connection():
    [finding] = report({**SITE, "api/app.py": ""}, {"api/Dockerfile": ("4", "120")}).findings
    assert "120 workers" in finding.message


LOOP = "for (let attempt = 0; attempt < 20; attempt++) {\n  try { return await fetch(url) } catch { await sleep(1) }\n}"


@pytest.mark.parametrize(
    ("path", "text", "backoff"),
    [
        (
            "a.py",
            "import tenacity\n@retry(stop=stop_after_attempt(5), wait=wait_exponential())\ndef f(): ...",
            ", wait=wait_exponential()",
        ),
        ("a.py", "Retry(total=5, backoff_factor=1)", ", backoff_factor=1"),
        (
            "a.py",
            "for _ in range(9):\n    try:\n        return get(url)\n    except OSError:\n        log(); sleep(1)",
            "; sleep(1)",
        ),
        (
            "a.py",
            "while True:\n    try:\n        return get(url)\n    except OSError:\n        sleep(1); pass",
            "sleep(1); ",
        ),
        ("a.ts", "axiosRetry(axios, { retries: 5, retryDelay: exponential })", ", retryDelay: exponential"),
        ("a.ts", LOOP, "await sleep(1)"),
        (
            "a.go",
            GO("for attempt := 0; attempt < 9; attempt++ { if err := send(); err == nil { return }; time.Sleep(d) }"),
            "; time.Sleep(d)",
        ),
        ("a.rb", "f.request :retry, max: 5, interval: 1", ", interval: 1"),
        ("a.php", "<?php Http::retry(5, 100)->get($url);", ", 100"),
    ],
)
def test_retries_that_lose_their_backoff(path, text, backoff):
    assert not findings("retry_storm", {}, {path: text})
    [finding] = findings("retry_storm", {path: text}, {path: (backoff, "")})
    assert finding.severity == "fail" and "no pause" in finding.message


def test_retries_that_multiply():
    retried = "import tenacity\n@retry(stop=stop_after_attempt({}), wait=wait_fixed(1))\ndef {}():\n    {}()\n".format
    before = {"client.py": retried(4, "charge", "post")}
    [finding] = findings("retry_storm", before, {"orders.py": retried(5, "checkout", "charge")})
    assert (finding.severity, places(finding)) == ("fail", ["orders.py:2", "client.py:2"])
    assert "20 attempts" in finding.message
    assert not findings("retry_storm", before, {"orders.py": retried(5, "checkout", "email")})


def test_retries_in_a_proxy_and_behind_it():
    before = {**SITE, "api/http.py": "Retry(total=3, backoff_factor=1)"}
    [finding] = findings("retry_storm", before, {"nginx.conf": ("1m;", "1m;\n  proxy_next_upstream_tries 5;")})
    assert (finding.severity, places(finding)) == ("warn", ["nginx.conf:3", "api/http.py:1"])


@pytest.mark.parametrize(("flags", "severities"), [("", ["warn"]), ("-k gevent", []), ("--timeout 90", [])])
def test_a_call_outlasts_gunicorns_default(flags, severities):
    before = {"Dockerfile": f"FROM python\nCOPY . .\nCMD gunicorn {flags} app:app", "app.py": "import requests"}
    found = findings("cascade_timeout", before, {"app.py": "import requests\nrequests.get(url, timeout=60)"})
    assert [each.severity for each in found] == severities


def test_async_retry_loses_its_interval():
    before = {"server.js": "async.retry({times: 1000, interval: 1000}, connect, done);"}
    [found] = findings("retry_storm", before, {"server.js": (", interval: 1000", "")})
    assert "1000 times with no pause" in found.message


def test_a_pool_in_flask_sqlalchemys_options():
    before = {
        "compose.yml": "services:\n  db: {image: postgres}\n  web: {build: ., depends_on: [db]}",
        "Dockerfile": "FROM python\nCOPY . .",
        "settings.py": 'SQLALCHEMY_ENGINE_OPTIONS = {"pool_size": 5, "max_overflow": 20}',
    }
    [found] = findings("resource_exhaustion", before, {"settings.py": (": 5", ": 90")})
    assert "Up to 110 database connections" in found.message
