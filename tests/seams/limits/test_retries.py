"""retry_storm."""

import pytest

from tests.seams.limits.projects import GO, JAVA, PHP, RUST, SITE
from tests.seams.support import findings, places

LOOP = (
    "for (let attempt = 0; attempt < 20; attempt++) {\n  try { return await fetch(url) }\n  catch { await sleep(1) }\n}"
)


def check(before, edits):
    return findings("retry_storm", before, edits)


@pytest.mark.parametrize(
    ("path", "text", "pause", "none"),
    [
        (
            "a.py",
            "import tenacity\n@retry(stop=stop_after_attempt(5), wait=wait_fixed(2))\ndef f(): ...",
            ", wait=wait_fixed(2)",
            "",
        ),
        ("a.py", "import tenacity\nWAIT = 2\n@retry(wait=wait_fixed(WAIT))\ndef f(): ...", "= 2", "= 0"),
        ("a.py", "r = Retry(total=5, backoff_factor=1)\ns.mount(u, HTTPAdapter(max_retries=r))", "=1", "=0"),
        ("a.py", "@app.task(max_retries=8, default_retry_delay=5)\ndef f(): ...", "=5", "=0"),
        (
            "a.py",
            "for _ in range(9):\n    try:\n        return get(url)\n    except OSError:\n        log(); sleep(1)",
            "; sleep(1)",
            "",
        ),
        (
            "a.py",
            "while True:\n    try:\n        return get(url)\n    except OSError:\n        sleep(1); pass",
            "sleep(1); ",
            "",
        ),
        (
            "a.py",
            "def f(retries=5):\n    try:\n        return get(url)\n    except OSError:\n"
            "        sleep(1); return f(retries - 1)",
            "sleep(1); ",
            "",
        ),
        (
            "a.ts",
            "axiosRetry(api, { retries: 5, retryDelay: exponential })\napi.get(u)",
            ", retryDelay: exponential",
            "",
        ),
        (
            "a.ts",
            "axiosRetry(api, { retries: 5, retryDelay: (n) => n * 100 })\napi.get(u)",
            "(n) => n * 100",
            "() => 0",
        ),
        ("a.ts", LOOP, "await sleep(1)", "log('waiting') // no need to sleep(1)\n"),
        ("a.ts", LOOP.replace("sleep(1)", "new Promise((r) => setTimeout(r, 2 ** attempt * 100))"), "100", "0"),
        ("a.ts", "import pRetry from 'p-retry'\npRetry(run, {\n  retries: 8,\n  minTimeout: 500 })", "500", "0"),
        (
            "a.ts",
            "queue.add('job', data, {\n  attempts: 9, backoff: { type: 'fixed', delay: 9 } })",
            ", backoff: { type: 'fixed', delay: 9 }",
            "",
        ),
        ("a.js", "async.retry(\n  {times: 1000, interval: 1000}, connect, done);", ", interval: 1000", ""),
        (
            "a.go",
            GO("for i := 0; i < 9; i++ {\n\tif err := send(); err == nil { return }\n\ttime.Sleep(d) }"),
            "time.Sleep(d)",
            "",
        ),
        (
            "a.go",
            GO("for pg.attempts > 0 {\n\tif err = dial(); err == nil { break }\n\t<-time.After(d) }"),
            "<-time.After(d)",
            "",
        ),
        ("a.go", GO("c.RetryMax = 8\n\tc.RetryWaitMin = time.Second"), "time.Second", "0"),
        ("a.go", GO("retry.Do(send, retry.Attempts(9), retry.Delay(time.Second))"), "time.Second", "0"),
        ("a.rb", "Faraday.new do |f|\n  f.request :retry, max: 5, interval: 1\nend", ", interval: 1", ""),
        (
            "a.rb",
            "class J\n  retry_on Timeout::Error, wait: :polynomially_longer, attempts: 9\nend",
            ":polynomially_longer",
            "0.seconds",
        ),
        (
            "a.rb",
            "begin\n  post(url)\nrescue Net::OpenTimeout\n  sleep 2\n  retry if (tries += 1) < 9\nend",
            "  sleep 2\n",
            "",
        ),
        ("a.rb", "9.times do\n  begin\n    return post(url)\n  rescue\n    sleep(2)\n  end\nend", "sleep(2)", ""),
        ("a.php", PHP("function f() {\n  Http::retry(3, 100)->get($url);\n}"), ", 100", ""),
        (
            "a.php",
            PHP("class J {\n  public $tries = 9;\n  public $backoff = [1, 5];\n}"),
            "public $backoff = [1, 5];",
            "",
        ),
        (
            "a.php",
            PHP("do {\n  try { return send(); }\n  catch (E $e) { usleep(9); }\n} while (++$tries < 9);"),
            "usleep(9);",
            "",
        ),
        (
            "A.java",
            "class A {\n@Retryable(maxAttempts = 9, backoff = @Backoff(delay = 500))\nvoid f() {} }",
            "500",
            "0",
        ),
        (
            "A.java",
            JAVA("\nget().retryWhen(Retry.backoff(8, Duration.ofSeconds(1)));"),
            "retryWhen(Retry.backoff(8, Duration.ofSeconds(1)))",
            "retry(8)",
        ),
        (
            "A.java",
            JAVA("while (tries < 9) {\ntry { send(); break; } catch (E e) { Thread.sleep(9); } }"),
            "Thread.sleep(9);",
            "",
        ),
        (
            "application.properties",
            "resilience4j.retry.instances.pay.max-attempts=9\nresilience4j.retry.instances.pay.wait-duration=1s",
            "=1s",
            "=0ms",
        ),
        (
            "application.yml",
            "filters:\n  - name: Retry\n    args:\n      retries: 5\n      backoff:\n        firstBackoff: 10ms",
            "\n      backoff:\n        firstBackoff: 10ms",
            "",
        ),
        ("config/packages/messenger.yaml", "retry_strategy:\n  max_retries: 5\n  delay: 1000", "1000", "0"),
        ("a.rs", RUST("for attempt in 0..9 {\nif send().is_ok() { break; }\nsleep(d).await; }"), "sleep(d).await;", ""),
        (
            "a.rs",
            RUST("loop {\nmatch connect().await { Ok(c) => break c,\nErr(_) => sleep(d).await } }"),
            "sleep(d).await",
            "()",
        ),
    ],
)
def test_retries_that_lose_their_pause(path, text, pause, none):
    assert not check({}, {path: text})
    [finding] = check({path: text}, {path: (pause, none)})
    assert finding.severity == "fail" and "no pause" in finding.message and len(finding.places) > 1


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("a.py", "from tenacity import retry\n@retry\ndef f():\n    requests.get(u)"),
        ("a.py", "s = Session()\ns.mount(u, HTTPAdapter(max_retries=10))"),
        ("a.ts", "useQuery({ queryFn,\n retry: 10, retryDelay: 0 })"),
        ("a.ts", "async function f(left = 10) {\n try { return await fetch(u) }\n catch { return f(left - 1) }\n}"),
        ("a.ts", "api.interceptors.response.use(null, (e) => {\n if (e.retries++ < 10) return api(e.config)\n})"),
        ("a.go", GO("for {\n\tr, err := client.Do(q)\n\tif err != nil { continue }\n\treturn r\n}")),
        ("a.rb", "10.times do\n  r = Faraday.get(u)\n  return r if r.success?\nend"),
        ("a.rs", RUST("for _ in 0..10 {\n if let Ok(r) = client.get(u).await { return r; }\n}")),
        ("worker.conf", "[program:queue]\ncommand=php artisan queue:work --tries=50"),
    ],
)
def test_new_retries_with_no_pause(path, text):
    [finding] = check({}, {path: text})
    assert finding.severity == "fail" and "no pause" in finding.message and len(finding.places) > 1


@pytest.mark.parametrize(("count", "severities"), [(3, []), (5, ["warn"]), (20, ["fail"])])
def test_a_new_loop_with_no_pause_is_weighed_by_its_attempts(count, severities):
    text = LOOP.replace("await sleep(1)", "").replace("20", str(count))
    assert [finding.severity for finding in check({}, {"a.ts": text})] == severities


@pytest.mark.parametrize(
    "text",
    [
        "for url in urls:\n    try:\n        return get(url)\n    except OSError:\n        pass",
        "for attempt in range(100):\n    try:\n        return unique_slug()\n    except Taken:\n        pass",
        "for hop in range(10):\n    r = client.get(u)\n    if r.ok:\n        return r\n    u = r.redirect",
        "for attempt in range(10):\n    try:\n        return db.add(r)\n    except IntegrityError:\n        pass",
        "for attempt in range(9):\n    try:\n        return get(u)\n    except OSError:\n        sleep(2 * attempt)",
        "while True:\n    page = client.get(url)\n    if page.status_code != 200:\n        break\n    url = page.next",
    ],
)
def test_loops_that_are_no_retries(text):
    assert not check({}, {"a.py": text})


def test_a_pause_set_to_zero_in_another_file():
    before = {
        "config.ts": "export const RETRY_DELAY_MS = 500",
        "a.ts": LOOP.replace("sleep(1)", "sleep(RETRY_DELAY_MS)"),
    }
    [finding] = check(before, {"config.ts": ("500", "0")})
    assert places(finding)[:2] == ["config.ts:1", "a.ts:1"] and "`RETRY_DELAY_MS` is 0" in finding.message
    assert not check(before, {"config.ts": ("500", "250")})


def test_a_pause_that_only_its_name_shows_warns():
    before = {".env.example": "MAIL_RETRIES=5\nMAIL_RETRY_DELAY=10\n"}
    [finding] = check(before, {".env.example": ("10", "0")})
    assert (finding.severity, places(finding)) == ("warn", [".env.example:2", ".env.example:1"])


def test_a_backoff_given_up_for_a_fixed_pause_warns():
    before = {"a.py": "@shared_task(autoretry_for=(OSError,), retry_backoff=True)\ndef f(): ..."}
    assert [finding.severity for finding in check(before, {"a.py": (", retry_backoff=True", "")})] == ["warn"]


def test_a_shell_loop_that_loses_its_sleep_warns():
    before = {"start.sh": "until pg_isready; do\n  echo waiting\n  sleep 1\ndone\n"}
    assert [places(finding) for finding in check(before, {"start.sh": ("  sleep 1\n", "")})] == [
        ["start.sh:1", "start.sh:3"]
    ]


RETRIED = "import tenacity\n{}\n@retry(stop=stop_after_attempt({}), wait=wait_fixed(1))\ndef {}():\n    {}()\n".format


@pytest.mark.parametrize(
    ("before", "path", "text", "called"),
    [
        (
            {"client.py": RETRIED("", 4, "charge", "post")},
            "a.py",
            RETRIED("from client import charge", 5, "buy", "charge"),
            "charge()",
        ),
        (
            {"client.py": RETRIED("", 4, "_send", "post") + "def charge():\n    _send()\n"},
            "a.py",
            RETRIED("import client", 5, "buy", "client.charge"),
            "client.charge()",
        ),
        (
            {"api.ts": "export const api = axios.create()\naxiosRetry(api, { retries: 3, retryDelay: slow })"},
            "a.ts",
            "import { api } from './api'\n" + LOOP.replace("20", "5").replace("fetch(url)", "api.get(url)"),
            "api.get(url)",
        ),
        (
            {"pay.ts": f"export async function payOrder() {{\n{LOOP.replace('20', '4')}\n}}"},
            "a.ts",
            "await withRetry(() => payOrder(), { retries: 5 })",
            "payOrder()",
        ),
        (
            {
                "application.yml": "resilience4j.retry:\n  instances:\n    stock:\n      maxAttempts: 4",
                "StockClient.java": "import io.github.resilience4j.Retry;\ninterface StockClient {\n"
                '@Retry(name = "stock")\nint count();\n}',
            },
            "Orders.java",
            "class Orders {\n@Retryable(maxAttempts = 5, backoff = @Backoff(9))\n"
            "void place() { stockClient.count(); }\n}",
            "stockClient.count()",
        ),
    ],
)
def test_retries_that_multiply(before, path, text, called):
    [finding] = check(before, {path: text})
    assert (finding.severity, finding.path) == ("fail", path) and "20 attempts" in finding.message
    assert finding.related[0].path in before
    assert not check(before, {path: text.replace(called, "email()")})


def test_retries_in_a_proxy_and_behind_it():
    before = {**SITE, "api/http.py": "Retry(total=3, backoff_factor=1)"}
    [finding] = check(before, {"nginx.conf": ("1m;", "1m;\n  proxy_next_upstream_tries 5;")})
    assert (finding.severity, places(finding)) == ("warn", ["nginx.conf:3", "api/http.py:1"])
    assert not check(before, {"nginx.conf": ("1m;", "1m;\n  proxy_next_upstream_tries 2;")})


def test_a_probes_retries_are_not_the_programs():
    before = {**SITE, "api/http.py": "Retry(total=3, backoff_factor=1)"}
    assert not check(before, {"compose.yaml": ("retries: 30", "retries: 90")})


def test_an_old_storm_stays_quiet_when_its_file_moves():
    text = LOOP.replace("await sleep(1)", "")
    assert not check({"a.ts": text}, {"a.ts": None, "b.ts": f"\n\n{text}"})


def test_no_retries_is_not_endless_retries():
    path = "src/main/resources/application.yml"
    gateway = "spring.cloud.gateway.default-filters:\n  - name: Retry\n    args:\n      retries: 2\n"
    assert findings("retry_storm", {path: gateway}, {path: ("retries: 2", "retries: 0")}) == []
    assert findings("retry_storm", {path: gateway}, {path: ("retries: 2", "retries: 50")})
