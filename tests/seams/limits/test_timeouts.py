"""cascade_timeout."""

import pytest

from tests.seams.limits.projects import GO, JAVA, PHP, RUST, SITE, set_to
from tests.seams.support import findings, places

PROXY = {"nginx.conf": "location / {\n  proxy_pass http://app;\n  proxy_read_timeout 30s;\n}\n"}


def check(before, edits, **options):
    return findings("cascade_timeout", before, edits, **options)


@pytest.mark.parametrize(
    ("path", "old", "new", "sides"),
    [
        ("api/Dockerfile", "30", "90", ["api/Dockerfile:3", "nginx.conf:2"]),
        ("nginx.conf", "1m", "20s", ["nginx.conf:2", "api/Dockerfile:3"]),
        ("api/app.py", "10", "45", ["api/app.py:1", "api/Dockerfile:3", "api/app.py:2"]),
    ],
)
def test_it_blames_the_number_that_changed(path, old, new, sides):
    [finding] = check(SITE, {path: (old, new)})
    assert (finding.severity, places(finding)) == ("fail", sides)


@pytest.mark.parametrize(
    "edits",
    [
        {"api/Dockerfile": ("30", "90"), "nginx.conf": ("1m", "2m")},
        {"compose.yaml": ("retries: 30, timeout: 300s", "retries: 90, timeout: 900s")},
        {"api/jobs/export.py": "requests.get(url, timeout=600)"},
        {"api/sync.py": "@shared_task\ndef sync():\n    requests.get(url, timeout=600)"},
        {"api/views.py": "cache.set(key, page, timeout=600)\nSESSION_TIMEOUT = 600\n# requests.get(url, timeout=600)"},
        {"nginx.conf": ("1m;", "1m; # proxy_read_timeout 1s;")},
        {"nginx.conf": ("1m;", "1m;\n  location /health { proxy_pass http://api:8000; proxy_read_timeout 2s; }")},
        {"web/package.json": '{"dependencies": {"vue": "3"}}', "web/api.ts": "axios.create({ timeout: 600000 })"},
    ],
)
def test_numbers_that_still_fit(edits):
    assert not check(SITE, edits)


@pytest.mark.parametrize(
    "files",
    [
        # Calls
        {"a.py": "httpx.AsyncClient(timeout=httpx.Timeout(7.0))"},
        {"a.py": "requests.post(url, timeout=(2, 7))"},
        {"a.py": "aiohttp.ClientSession(timeout=aiohttp.ClientTimeout(total=7))"},
        {"a.py": "await asyncio.wait_for(load(), timeout=7)"},
        {"a.py": 'import requests\noptions = {"timeout": 7}'},
        {"a.js": "axios.create({ timeout: 7 * 1000 })"},
        {"a.ts": "axios.defaults.timeout = 7_000"},
        {"a.ts": "fetch(url, { signal: AbortSignal.timeout(7000) })"},
        {"a.ts": "const timer = setTimeout(() => controller.abort(), 7000)"},
        {"a.ts": "got.get(url, { timeout: { request: 7000 } })"},
        {"a.ts": "new Pool({ statement_timeout: 7000 })"},
        {"a.go": GO("c := &http.Client{Timeout: 7 * time.Second}")},
        {"a.go": GO("ctx, cancel := context.WithTimeout(r.Context(), time.Second*7)")},
        {"a.rb": "http.read_timeout = 7"},
        {"a.rb": "Faraday.new(url, request: { timeout: 7 })"},
        {"a.rb": "Timeout.timeout(7.seconds) { call }"},
        {"a.rb": "LIMIT_MS = 7000\nMiniRacer::Context.new(timeout: LIMIT_MS)"},
        {"a.php": PHP("Http::withToken($t)\n  ->timeout(7)->get($url);")},
        {"a.php": PHP("new GuzzleHttp\\Client(['timeout' => 7]);")},
        {"a.php": PHP("curl_setopt($curl, CURLOPT_TIMEOUT, 7);")},
        {"A.java": JAVA("b.setReadTimeout(Duration.ofSeconds(7));")},
        {"A.java": JAVA("b.readTimeout(7, TimeUnit.SECONDS);")},
        {"application.yml": "feign:\n  client:\n    config:\n      default:\n        readTimeout: 7000"},
        {"a.rs": RUST("Client::builder().timeout(Duration::from_secs(7));")},
        # Servers
        {"gunicorn.conf.py": 'timeout = int(os.getenv("TIMEOUT", "7"))'},
        {"bin/start": "#!/bin/sh\nexec gunicorn app:app \\\n  --timeout ${WAIT:-7}"},
        {"compose.yml": 'services:\n  app:\n    command:\n      - gunicorn\n      - --timeout\n      - "7"'},
        {"uwsgi.ini": "[uwsgi]\nharakiri = 7"},
        {"a.js": "server.requestTimeout = 7000"},
        {"a.go": GO("s := http.Server{WriteTimeout: 7 * time.Second}")},
        {"a.go": GO("r.Use(middleware.Timeout(7 * time.Second))")},
        {"a.rb": "use Rack::Timeout, service_timeout: 7"},
        {".env.example": "RACK_TIMEOUT_SERVICE_TIMEOUT=7"},
        {"config/unicorn.rb": "timeout 7"},
        {"php.ini": "max_execution_time = 7"},
        {"application.properties": "spring.mvc.async.request-timeout=7s"},
        {"a.rs": RUST("TimeoutLayer::new(Duration::from_secs(7));")},
        # Through settings
        {
            "config.py": "class Settings:\n    mail_wait: int = 1\n    pay_timeout: float = 7",
            "a.py": "httpx.get(u, timeout=settings.pay_timeout)",
        },
        {".env.example": "PAY_TIMEOUT=7000", "a.ts": "axios.get(u, { timeout: Number(process.env.PAY_TIMEOUT) })"},
        {"config.yaml": "http:\n  timeout: 7s", "a.go": GO("s := http.Server{WriteTimeout: cfg.HTTP.Timeout}")},
        {
            "config.go": 'package a\ntype C struct {\n\tWriteTimeout int `env:"WAIT" envDefault:"7"`\n}',
            "a.go": GO("s := http.Server{WriteTimeout: time.Duration(c.WriteTimeout) * time.Second}"),
        },
        {
            "config/pay.php": PHP("return ['timeout' => env('PAY_WAIT', 7)];"),
            "a.php": PHP("Http::timeout(config('pay.timeout'));"),
        },
        {
            "application.yml": "pay:\n  timeout: 7000",
            "A.java": 'class A {\n  @Value("${pay.timeout}")\n  int timeout;\n'
            "  void f() { b.setReadTimeout(timeout); }\n}",
        },
        {
            "limits.rs": "pub const PAY_TIMEOUT: Duration = Duration::from_secs(7);",
            "a.rs": RUST("builder().timeout(PAY_TIMEOUT);"),
        },
    ],
)
def test_what_runs_behind_a_proxy(files):
    [finding] = check(files | PROXY, set_to(files, "7", "70"))
    assert "70 s" in finding.message and "30 s" in finding.message
    assert (finding.path, places(finding)[1]) == (next(iter(files)), "nginx.conf:3")
    assert not check(files | PROXY, set_to(files, "7", "17"))


@pytest.mark.parametrize(
    "files",
    [
        {"haproxy.cfg": "  timeout server 70000"},
        {"Caddyfile": "reverse_proxy app {\n  transport http {\n    response_header_timeout 70s\n  }\n}"},
        {"ingress.yaml": 'metadata:\n  annotations:\n    nginx.ingress.kubernetes.io/proxy-read-timeout: "70"'},
        {
            "compose.yml": "services:\n  traefik:\n    command:\n"
            "      - --entrypoints.web.transport.respondingTimeouts.writeTimeout=70s"
        },
        {"lb.tf": 'resource "aws_lb" "a" {\n  idle_timeout = 70\n}'},
        {"f.tf": 'resource "aws_lambda_function" "f" {\n  timeout = 70\n}'},
        {
            "gateway/application.yml": "spring:\n  cloud:\n    gateway:\n      httpclient:\n"
            "        response-timeout: 70s"
        },
        {"web/api.ts": "axios.create({ timeout: 70000 })", "web/package.json": '{"dependencies": {"react": "19"}}'},
        {"Procfile": "web: gunicorn app:app -t 70"},
    ],
)
def test_what_gives_up_on_a_call(files):
    before = files | {"views.py": "requests.get(url, timeout=20)"}
    [finding] = check(before, set_to(files, "70", "7"))
    assert (finding.path, places(finding)[1]) == (next(iter(files)), "views.py:1")
    assert not check(before, set_to(files, "70", "25"))


@pytest.mark.parametrize(
    "files",
    [
        {"route.ts": "export const maxDuration = 30\nfetch(url, { signal: AbortSignal.timeout(7000) })"},
        {
            "a.go": GO(
                "ctx, _ := context.WithTimeout(ctx, 30*time.Second)\n\tc := http.Client{Timeout: 7 * time.Second}"
            )
        },
        {"tasks.py": "@app.task(time_limit=30)\ndef f():\n    requests.get(url, timeout=7)"},
        {"settings.py": "CELERY_TASK_SOFT_TIME_LIMIT = 7\nCELERY_TASK_TIME_LIMIT = 30"},
        {
            "app/Jobs/A.php": PHP("class A implements ShouldQueue { public $timeout = 7; }"),
            "config/queue.php": PHP("return ['retry_after' => 30];"),
        },
        {
            "application.properties": "server.shutdown=graceful\nspring.lifecycle.timeout-per-shutdown-phase=7s",
            "pod.yaml": "spec:\n  terminationGracePeriodSeconds: 30",
        },
    ],
)
def test_deadlines_jobs_and_shutdowns(files):
    [finding] = check(files, set_to(files, "7", "70"))
    assert "70 s" in finding.message and "30 s" in finding.message
    assert not check(files, set_to(files, "7", "17"))


@pytest.mark.parametrize(("name", "count"), [("GEOCODER_TIMEOUT", 1), ("SESSION_TIMEOUT", 0), ("LOCK_TIMEOUT", 0)])
def test_a_time_out_of_unknown_use_warns_when_a_change_takes_it_past_the_limit(name, count):
    assert not check(PROXY, {".env.example": f"{name}=70"})
    found = check(PROXY | {".env.example": f"{name}=7"}, {".env.example": ("7", "70")})
    assert [finding.severity for finding in found] == ["warn"] * count


def test_a_servers_unknown_time_out_does_not_hide_the_proxys():
    before = {"nginx.conf": "proxy_pass http://app;", "a.go": GO("s := http.Server{WriteTimeout: given}")}
    assert len(check(before, {"b.go": GO("c := http.Client{Timeout: time.Hour}")})) == 1


def test_a_proxy_falls_back_on_its_default():
    before = {
        **SITE,
        "api/Dockerfile": SITE["api/Dockerfile"].replace("30", "90"),
        "nginx.conf": SITE["nginx.conf"].replace("1m", "2m"),
    }
    [finding] = check(before, {"nginx.conf": ("  proxy_read_timeout 2m;\n", "")})
    assert (finding.severity, places(finding)) == ("warn", ["nginx.conf:2", "api/Dockerfile:3"])


@pytest.mark.parametrize(("flags", "severities"), [("", ["warn"]), ("-k gevent", []), ("--timeout 90", [])])
def test_a_call_outlasts_gunicorns_default(flags, severities):
    before = {"Dockerfile": f"FROM python\nCOPY . .\nCMD gunicorn {flags} app:app", "app.py": "import requests"}
    found = check(before, {"app.py": "import requests\nrequests.get(url, timeout=60)"})
    assert [each.severity for each in found] == severities


def test_what_was_too_long_already_warns_only_if_it_grows():
    before = {**SITE, "api/app.py": "def f():\n    requests.get(url, timeout=45)"}
    assert [finding.severity for finding in check(before, {"api/app.py": ("45", "55")})] == ["warn"]
    assert not check(before, {"api/app.py": ("45", "40")})
    assert not check(before, {"api/app.py": None, "api/moved.py": before["api/app.py"]})


@pytest.mark.parametrize(("raised", "count"), [("prod.conf", 0), ("dev.conf", 1)])
def test_room_made_in_one_proxy_of_two_will_do_unless_production_is_forgotten(raised, count):
    before = {
        "Procfile": "web: gunicorn app:app -t 20",
        "dev.conf": PROXY["nginx.conf"],
        "prod.conf": PROXY["nginx.conf"],
    }
    assert len(check(before, {"Procfile": ("20", "50"), raised: ("30s", "60s")})) == count


def test_one_variable_that_feeds_both_sides_moves_both():
    before = {
        ".env": "WAIT_TIMEOUT=30",
        "Procfile": "web: gunicorn app:app -t ${WAIT_TIMEOUT:-30}",
        "nginx.conf": PROXY["nginx.conf"].replace("30s", "${WAIT_TIMEOUT}"),
    }
    assert not check(before, {".env": ("30", "10")})


def test_a_proxy_bears_only_on_the_service_behind_it():
    other = {"mail/requirements.txt": "", "mail/Dockerfile": "FROM python\nCOPY . .\nCMD gunicorn app:app -t 30"}
    assert not check(SITE | other, {"mail/Dockerfile": ("30", "90")})


def test_an_option_in_code_does_not_define_the_variable_of_the_same_words():
    before = PROXY | {"app.js": "server.setTimeout(process.env.SOCKET_TIMEOUT)"}
    assert not check(before, {"queue.js": "open({\n  socketTimeout: 70000,\n})"})
    [finding] = check(before, {".env.example": "SOCKET_TIMEOUT=70000"})
    assert (finding.severity, finding.path) == ("fail", ".env.example")


def test_nodes_time_for_a_request_to_arrive_does_not_limit_its_handler():
    call = {"routes/pay.js": "axios.get(url, { timeout: 70000 })"}
    assert not check({"app.js": "fastify({ requestTimeout: 30000 })"}, call)
    [finding] = check({"app.js": "server.setTimeout(30000)"}, call)
    assert finding.severity == "fail"
