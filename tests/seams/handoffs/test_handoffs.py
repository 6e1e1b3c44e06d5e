"""auth_handoff."""

import pytest

from tests.seams.snippets import GO, JAVA_MEMBER
from tests.seams.support import facts_of, findings, places, report

PAIRS = [
    (
        "X-Api-Key",
        "web.ts",
        "fetch(url, { headers: { 'X-Api-Key': key } })",
        "api.py",
        'request.headers.get("X-Api-Key")',
    ),
    ("X-Api-Key", "web.py", 'post(url, headers={"X-Api-Key": key})', "api.js", "const key = req.headers['X-Api-Key']"),
    ("X-Api-Key", "web.go", GO('req.Header.Set("X-Api-Key", key)'), "api.rb", 'request.headers["X-Api-Key"]'),
    ("X-Api-Key", "web.js", "xhr.setRequestHeader('X-Api-Key', key)", "api.go", GO('r.Header.Get("X-Api-Key")')),
    (
        "X-Api-Key",
        "web.rs",
        'fn f() { get(url).header("X-Api-Key", key); }',
        "api.php",
        "<?php $request->header('X-Api-Key');",
    ),
    (
        "X-Api-Key",
        "web.php",
        "<?php Http::withHeaders(['X-Api-Key' => $k]);",
        "Api.java",
        JAVA_MEMBER('void f(@RequestHeader("X-Api-Key") String k) {}'),
    ),
    (
        "X-Api-Key",
        "web.rb",
        'get(url, headers: { "X-Api-Key" => key })',
        "api.rs",
        'fn f() { req.headers().get("X-Api-Key"); }',
    ),
    (
        "X-Api-Key",
        "web.ts",
        "const KEY = 'X-Api-Key'\nconst headers = { [KEY]: key }",
        "api.py",
        'APIKeyHeader(name="X-Api-Key")',
    ),
    ("sid", "login.py", 'response.set_cookie(key="sid", value=v)', "api.js", "use(req.cookies.sid)"),
    ("sid", "login.go", GO('http.SetCookie(w, &http.Cookie{Name: "sid"})'), "api.ts", "(await cookies()).get('sid')"),
    ("sid", "login.rb", "cookies.signed[:sid] = 1", "api.go", GO('r.Cookie("sid")')),
    ("sid", "Login.java", JAVA_MEMBER('Cookie c = new Cookie("sid", v);'), "api.php", "<?php use_it($_COOKIE['sid']);"),
    ("new-token", "api.go", GO('c.Header("new-token", t)'), "web.js", "save(response.headers['new-token'])"),
    ("tenant", "web.js", "config.headers.common['tenant'] = id", "api.php", "<?php $request->header('tenant');"),
    ("X-User", "nginx.conf", "proxy_set_header X-User $user;", "api.py", 'request.headers["X-User"]'),
    ("jwt", "login.ts", "localStorage.setItem('jwt', t)", "api.ts", "localStorage.getItem('jwt')"),
    ("JWT_SECRET", ".env", "JWT_SECRET=a", "api.py", 'os.environ["JWT_SECRET"]'),
]


@pytest.mark.parametrize(("name", "sender", "sends", "reader", "reads"), PAIRS)
def test_a_name_must_change_on_both_sides(name, sender, sends, reader, reads):
    before, rename = {sender: sends, reader: reads}, (name, f"{name}2")
    for side in before:
        [finding] = report(before, {side: rename}).findings
        assert (finding.rule, finding.severity) == ("auth_handoff", "fail")
        assert {place.path for place in finding.places} == {sender, reader}
        assert f"`{name}`" in finding.message and f"`{name}2`" in finding.message
    assert not report(before, dict.fromkeys(before, rename)).findings


def test_a_header_is_one_name_however_a_framework_spells_it():
    before = {
        "web.ts": "fetch(url, { headers: { 'X-Token': t } })",
        "django.py": 'request.META.get("HTTP_X_TOKEN")',
        "fast.py": "def f(x_token: Annotated[str, Header()]): ...",
    }
    assert not findings("auth_handoff", before, {"web.ts": ("X-Token", "x-token")})
    [finding] = findings("auth_handoff", before, {"web.ts": ("X-Token", "X-Auth")})
    assert {place.path for place in finding.places} == set(before)


def test_a_constant_in_another_file():
    before = {
        "names.ts": "export const AUTH_HEADER = 'x-auth'",
        "api.ts": "request.headers.get(AUTH_HEADER)",
        "web.ts": "fetch(url, { headers: { [AUTH_HEADER]: t } })",
    }
    assert not findings("auth_handoff", before, {"names.ts": ("x-auth", "x-key")})
    [finding] = findings(
        "auth_handoff", {**before, "cli.py": 'headers = {"x-auth": t}'}, {"names.ts": ("x-auth", "x-key")}
    )
    assert {place.path for place in finding.places} == {"api.ts", "names.ts", "cli.py"}


def test_a_header_for_someone_elses_server_is_free_to_change():
    assert not findings("auth_handoff", {"web.py": 'headers = {"X-Key": k}'}, {"web.py": ("X-Key", "X-Token")})


def test_a_cookie_that_is_only_tested_for():
    views = 'response.set_cookie("auto-login", "1")\nis_new = "auto-login" not in request.COOKIES'
    [found] = findings("auth_handoff", {"views.py": views}, {"views.py": ('("auto-login"', '("auto"')})
    assert places(found) == ["views.py:1", "views.py:2"]


def test_a_secret_that_viper_reads_in_lower_case():
    before = {".env": "AUTH_JWT_SECRET=x", "auth.go": 'package auth\nvar key = viper.GetString("auth_jwt_secret")'}
    [found] = findings("auth_handoff", before, {"auth.go": ("auth_jwt_secret", "signing_key")})
    assert (found.severity, places(found)) == ("fail", ["auth.go:2", ".env:1"])


def severities(before, edits):
    return [finding.severity for finding in findings("auth_handoff", before, edits)]


SECRETS = "services:\n  app:\n    image: a\n    secrets: [db-pass]\nsecrets:\n  db-pass: {file: a}\n"
DJANGO = {
    "settings.py": 'MIDDLEWARE = ["django.middleware.csrf.CsrfViewMiddleware"]\n',
    "web.js": "fetch(url, { headers: { 'X-CSRFToken': Cookies.get('csrftoken') } })",
}


@pytest.mark.parametrize(
    ("setting", "old", "new"),
    [('CSRF_COOKIE_NAME = "shop"', "csrftoken", "shop"), ('CSRF_HEADER_NAME = "HTTP_X_SHOP"', "X-CSRFToken", "X-Shop")],
)
def test_a_name_that_a_framework_gives_unless_it_is_told_another(setting, old, new):
    edits = {"settings.py": DJANGO["settings.py"] + setting, "web.js": (old, new)}
    for path, edit in edits.items():
        [finding] = findings("auth_handoff", DJANGO, {path: edit})
        assert finding.severity == "fail" and {place.path for place in finding.places} == set(DJANGO)
    assert not severities(DJANGO, edits)


BEARER = {
    "web.ts": "fetch(url, { headers: { Authorization: `Bearer ${token}` } })",
    "api.py": 'given = request.headers.get("Authorization")\nif not given.startswith("Bearer "): deny()',
}


def test_the_word_before_the_token():
    assert [severities(BEARER, {side: ("Bearer", "Token")}) for side in BEARER] == [["fail"], ["fail"]]
    assert not severities(BEARER, dict.fromkeys(BEARER, ("Bearer", "Token")))


def test_a_server_may_take_both_names():
    takes_both = {"api.py": ("= request", '= request.headers.get("X-Auth") or request')}
    assert not severities(BEARER, takes_both)
    assert not severities(BEARER, {**takes_both, "web.ts": ("Authorization", "'X-Auth'")})


def test_a_header_that_is_no_longer_sent():
    assert severities(BEARER, {"web.ts": "fetch(url)"}) == ["warn"]
    assert not severities(BEARER, {"web.ts": "fetch(url)", "auth.ts": "const auth = { Authorization: `Bearer ${t}` }"})


def test_a_call_to_someone_elses_api_is_not_the_other_side():
    before = {"api.py": BEARER["api.py"], "pay.py": 'post("https://api.pay.example", headers={"Authorization": key})'}
    assert not severities(before, {"pay.py": ("Authorization", "X-Api-Key")})


@pytest.mark.parametrize("path", ["README.md", "tests/test_api.py", "docs/openapi.json"])
def test_docs_and_tests_stand_for_outside_clients(path):
    before, rename = {"api.py": 'request.headers["X-Api-Key"]', path: '{"X-Api-Key": 1}'}, ("X-Api-Key", "X-Token")
    [finding] = findings("auth_handoff", before, {"api.py": rename})
    assert (finding.severity, places(finding)) == ("warn", ["api.py:1", f"{path}:1"])
    with_client = {**before, "web.ts": "fetch(url, { headers: { 'X-Api-Key': key } })"}
    assert not severities(with_client, {"api.py": rename, "web.ts": rename})


def test_a_cookie_must_be_cleared_under_its_new_name():
    before = {"login.ts": "res.cookie('sid', id)\nres.clearCookie('sid')", "api.ts": "use(req.cookies.sid)"}
    renamed = {"login.ts": ("cookie('sid'", "cookie('session'"), "api.ts": ("sid", "session")}
    assert severities(before, renamed) == ["fail"]
    clears_both = "res.cookie('session', id)\nres.clearCookie('session')\nres.clearCookie('sid')"
    assert not severities(before, {**renamed, "login.ts": clears_both})


def test_each_program_has_its_own_storage():
    uses = "localStorage.setItem('jwt', t)\nlocalStorage.getItem('jwt')"
    before = {"shop/package.json": "{}", "shop/a.ts": uses, "admin/package.json": "{}", "admin/a.ts": uses}
    assert not severities(before, {"shop/a.ts": ("jwt", "token")})
    assert severities({**before, "shop/b.ts": uses}, {"shop/a.ts": ("jwt", "token")}) == ["fail"]


@pytest.mark.parametrize(
    ("files", "old", "new"),
    [
        ({"a.py": "session['user_id'] = 1", "b.py": "session.get('user_id')"}, "user_id", "uid"),
        ({"a.html": '<meta name="csrf-token" content="">', "b.js": "$('meta[name=csrf-token]')"}, "csrf", "xsrf"),
        (
            {
                "a.ts": "const APP = 'shop'\nconst REFRESH_COOKIE = APP + '_refresh'",
                "b.ts": "useCookie('shop_refresh')",
            },
            "_refresh",
            "_renew",
        ),
        (
            {
                "compose.yaml": SECRETS,
                "main.go": GO('os.ReadFile("/run/secrets/db-pass")'),
            },
            "db-pass",
            "pg-pass",
        ),
        (
            {"a.ts": "vault.put(SESSION_KEY)\nconst SESSION_KEY = 'shop-auth'", "b.py": "bridge('shop-auth')"},
            "shop",
            "app",
        ),
        (dict.fromkeys(("sign.ts", "verify.ts"), "use(process.env.JWT_SECRET || 'dev')"), "JWT", "AUTH"),
    ],
)
def test_other_names_that_two_files_share(files, old, new):
    for path in files:
        [finding] = findings("auth_handoff", files, {path: (old, new)})
        assert {place.path for place in finding.places} == set(files)
    assert not severities(files, dict.fromkeys(files, (old, new)))


def test_a_secret_may_change_its_name_and_keep_its_file():
    before = {"compose.yaml": SECRETS, "main.go": GO('os.ReadFile("/run/secrets/db-pass")')}
    defined = SECRETS.replace("db-pass: {", "pg-pass: {")
    assert severities(before, {"compose.yaml": defined}) == ["fail"]
    granted = defined.replace(" [db-pass]", "\n      - source: pg-pass\n        target: db-pass")
    assert not severities(before, {"compose.yaml": granted})
    assert severities({**before, "compose.yaml": granted}, {"compose.yaml": ("target: db", "target: pg")}) == ["fail"]


@pytest.mark.parametrize(
    ("folder", "severity"), [("src/main/java/com/example", "fail"), ("resources/scripts", "fail"), ("examples", "warn")]
)
def test_a_side_program_is_a_weaker_other_side(folder, severity):
    before = {"api.py": BEARER["api.py"], f"{folder}/web.ts": BEARER["web.ts"]}
    assert severities(before, {"api.py": ("Authorization", "X-Auth")}) == [severity]


def test_a_secrets_value_is_not_kept():
    files = {
        ".env": "JWT_KEY=tokenish\nAUTH_TOKEN=hunter\nCOOKIE_KEY=hunter\nSESSION_COOKIE=token-hunter123",
        "a.py": 'COOKIE_SECRET = "session-hunter"',
    }
    stored = b"".join(bytes(raw) for packed in facts_of(files).files.values() for raw in packed.values())
    assert b"JWT_KEY" in stored and b"hunter" not in stored and b"tokenish" not in stored
