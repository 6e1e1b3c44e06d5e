"""Variables that stand a step away from where they are used."""

import pytest

from tests.seams.support import findings, places, report

RUST = {
    "Cargo.toml": '[package]\nname = "app"',
    ".env.example": "SECRET_KEY=x",
    "src/constants.rs": 'pub const BIND: &str = "0.0.0.0:8080";\npub const KEY: &str = "SECRET_KEY";',
    "src/main.rs": 'fn main() {\n  env::var(constants::KEY).expect("set");\n  new().bind(constants::BIND);\n}',
}


def test_a_variable_named_by_a_constant_in_another_file():
    rename = ("SECRET_KEY", "SIGNING_KEY")
    [found] = report(RUST, {"src/constants.rs": rename}).findings
    assert (found.severity, places(found)) == ("fail", ["src/main.rs:2", ".env.example:1", "src/constants.rs:2"])
    assert "SIGNING_KEY" in found.message
    assert not report(RUST, {"src/constants.rs": rename, ".env.example": rename}).findings


def test_a_constant_with_two_definitions_names_nothing():
    before = {**RUST, "src/other/constants.rs": 'pub const KEY: &str = "OTHER_KEY";'}
    assert not report(before, {"src/other/constants.rs": ("OTHER_KEY", "SIGNING_KEY")}).findings


@pytest.mark.parametrize(
    ("code", "severities"),
    [
        ('env = os.environ\nkey = env["API_KEY"]', ["fail"]),
        ('env = os.environ\nkey = env.get("API_KEY", "")', []),
        ('env = os.environ.copy()\nenv.update(more)\nkey = env["API_KEY"]', []),
        ('if not (key := os.environ.get("API_KEY", None)):\n    raise ValueError', ["fail"]),
        ('key = os.environ.get("API_KEY", None)', []),
        ('Client(api_key=os.environ.get("API_KEY", None))', []),
    ],
)
def test_an_alias_of_the_environment_and_a_default_of_none(code, severities):
    found = findings("config_mismatch", {".env": "DEBUG=1"}, {"app.py": code})
    assert [finding.severity for finding in found] == severities


@pytest.mark.parametrize("demand", [': "${ADMIN_EMAIL:?}"', 'if [ -z "$ADMIN_EMAIL" ]; then\n  echo no\n  exit 1\nfi'])
def test_a_variable_that_a_script_demands(demand):
    before, rename = {".env": "ADMIN_EMAIL=a", "start.sh": demand}, ("ADMIN_EMAIL", "ADMIN_MAIL")
    [found] = findings("config_mismatch", before, {".env": rename})
    assert places(found) == [".env:1", "start.sh:1"]
    assert not report(before, dict.fromkeys(before, rename)).findings
    assert not report({".env": "DEBUG=1"}, {"start.sh": demand}).findings


def test_each_of_several_demands_in_a_row_is_read():
    script = "".join(f'if [ -z "${name}" ]; then exit 1; fi\n' for name in ("ADMIN_NAME", "ADMIN_EMAIL"))
    before = {".env": "ADMIN_NAME=a\nADMIN_EMAIL=b", "start.sh": script}
    [found] = findings("config_mismatch", before, {".env": ("ADMIN_EMAIL", "ADMIN_MAIL")})
    assert places(found) == [".env:2", "start.sh:2"]


def test_a_variable_that_compose_now_supplies_by_other_means():
    before = {
        ".env.example": "DEBUG=1\nFRONT_URL=a",
        "compose.yaml": "services:\n  app:\n    build: .\n    environment:\n      FRONT_URL: ${FRONT_URL}",
        "app.py": 'os.environ["FRONT_URL"]',
    }
    dropped = {".env.example": "DEBUG=1"}
    assert not findings("config_mismatch", before, {**dropped, "compose.yaml": ("URL}", "URL:-http://a.example}")})
    [found] = findings("config_mismatch", before, dropped)
    assert found.severity == "fail"


@pytest.mark.parametrize(("path", "severity"), [(".env.testing", "warn"), (".env.production", "fail")])
def test_tests_may_do_without_a_variable_that_is_not_required(path, severity):
    declared = "DEBUG=1\nMAIL_USER=a"
    before = {".env.example": declared, path: declared, "config/mail.php": "<?php return [env('MAIL_USER')];"}
    [found] = findings("config_mismatch", before, {path: "DEBUG=1"})
    assert found.severity == severity
