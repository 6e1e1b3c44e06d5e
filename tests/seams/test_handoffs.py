"""auth_handoff."""

import pytest

from tests.seams.support import findings, places, report

GO = "package main\n\nfunc f() {{\n\t{}\n}}\n".format
JAVA = "class App {{\n  {}\n}}\n".format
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
        JAVA('void f(@RequestHeader("X-Api-Key") String k) {}'),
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
    ("sid", "Login.java", JAVA('Cookie c = new Cookie("sid", v);'), "api.php", "<?php use_it($_COOKIE['sid']);"),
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
