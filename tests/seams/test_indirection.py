"""Names, ports and hosts that stand one step away from where they are used."""

import pytest

from tests.seams.support import findings, places, report

RUST = {
    "Cargo.toml": '[package]\nname = "app"',
    "Dockerfile": "FROM rust:1\nCOPY . .",
    "compose.yaml": "services:\n  app:\n    build: .\n    ports: ['80:8080']",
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


def test_a_port_in_a_constant_in_another_file():
    move = ("8080", "8000")
    [found] = findings("network_topology", RUST, {"src/constants.rs": move})
    assert (found.severity, places(found)) == ("fail", ["compose.yaml:4", "src/constants.rs:1"])
    assert not report(RUST, {"src/constants.rs": move, "compose.yaml": move}).findings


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


def test_a_proxy_configured_in_a_config_map():
    before = {
        "k8s/api.yaml": "apiVersion: v1\nkind: Service\nmetadata: {name: api}\nspec: {ports: [{port: 8888}]}",
        "k8s/web.yaml": """
            apiVersion: v1
            kind: ConfigMap
            metadata: {name: web}
            data:
              default.conf: |
                location /v1 {
                  proxy_pass http://api:8888;
                }
            """,
    }
    [found] = findings("service_discovery", before, {"k8s/api.yaml": ("name: api", "name: api-v2")})
    assert (found.severity, places(found)) == ("fail", ["k8s/web.yaml:7", "k8s/api.yaml:3"])
    assert not report(before, dict.fromkeys(before, ("8888", "9999"))).findings


def test_the_env_file_that_is_mounted_with_a_laravel_app():
    before = {
        ".env.example": "DB_HOST=db\nDB_PORT=3306",
        "compose.yaml": """
            services:
              app: {image: 'php:8-fpm', volumes: ['./:/var/www']}
              db: {image: mariadb, ports: ['33006:3306']}
            """,
    }
    [found] = findings("service_discovery", before, {"compose.yaml": ("db: ", "mysql: ")})
    assert (found.severity, found.path) == ("fail", ".env.example")
    [found] = findings("network_topology", before, {".env.example": ("3306", "33006")})
    assert (found.severity, places(found)) == ("fail", [".env.example:2", "compose.yaml:3"])
    assert not report(before, {".env.example": "DB_HOST=127.0.0.1\nDB_PORT=33006"}).findings


def test_each_of_several_demands_in_a_row_is_read():
    script = "".join(f'if [ -z "${name}" ]; then exit 1; fi\n' for name in ("ADMIN_NAME", "ADMIN_EMAIL"))
    before = {".env": "ADMIN_NAME=a\nADMIN_EMAIL=b", "start.sh": script}
    [found] = findings("config_mismatch", before, {".env": ("ADMIN_EMAIL", "ADMIN_MAIL")})
    assert places(found) == [".env:2", "start.sh:2"]


def test_a_store_that_is_no_longer_used_need_not_be_awaited():
    uses, waits = "    environment: {REDIS_HOST: cache}\n", "    depends_on: [cache]\n"
    before = {**RUST, "compose.yaml": f"services:\n  cache: {{image: redis}}\n  app:\n    build: .\n{uses}{waits}"}
    assert not findings("cold_start_order", before, {"compose.yaml": (uses + waits, "")})
    [found] = findings("cold_start_order", before, {"compose.yaml": (waits, "")})
    assert found.severity == "fail"


@pytest.mark.parametrize(("threads", "severities"), [(16, ["fail"]), (10, [])])
def test_rails_threads_stand_for_a_pool_that_is_not_read(threads, severities):
    compose = """
        services:
          app:
            image: example/app
            environment: {DB_HOST: db, WEB_CONCURRENCY: 8, RAILS_MAX_THREADS: 5}
          db: {image: postgres}
        """
    edit = {"compose.yaml": ("THREADS: 5", f"THREADS: {threads}")}
    assert [each.severity for each in findings("resource_exhaustion", {"compose.yaml": compose}, edit)] == severities


def test_a_wrappers_default_origin_is_no_part_of_the_path():
    before = {
        "api.py": "from fastapi import FastAPI\napp = FastAPI()\n"
        + "".join(f'@app.get("/{name}/all")\ndef {name}(): ...\n' for name in "abc"),
        "web/config.ts": "export const apiUrl = raw ? raw : 'http://localhost:8080/'",
        "web/api.ts": """
            import { apiUrl } from './config'
            async function doFetch(url, options) {
              const response = await fetch(url, { ...options })
              if (response.status === 401) return doFetch(url, options)
              return response.json()
            }
            function send(url, options) { return doFetch(url, options) }
            function get(url, options) { return send(apiUrl + url, options) }
            export default { get }
            """,
        "web/page.ts": "import api from './api'\n" + "".join(f"api.get('{name}/all')\n" for name in "abcx"),
    }
    assert not findings("openapi_compliance", before, {"web/config.ts": ("8080", "8081")})
    [found] = findings("openapi_compliance", before, {"api.py": ('"/a/', '"/z/')})
    assert "`GET /a/all`" in found.message


def test_a_link_does_not_hide_a_condition():
    waits, link = "    depends_on: {db: {condition: service_healthy}}\n", "    links: [db]\n"
    compose = "services:\n  db: {image: mysql, healthcheck: {test: ping}}\n  app:\n    build: .\n"
    both = {**RUST, "compose.yaml": compose + waits + link}
    assert not findings("cold_start_order", {**RUST, "compose.yaml": compose + waits}, both)
    [found] = findings("cold_start_order", both, {"compose.yaml": (waits, "")})
    assert found.severity == "fail" and "ready" in found.message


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


def test_a_dev_servers_port_may_become_a_default():
    before = {"dev.sh": "python manage.py runserver 0.0.0.0:8000", "vite.config.js": "target: 'http://localhost:8000'"}
    assert not findings("network_topology", before, {"dev.sh": ("8000", "${PORT:-8000}")})
    [found] = findings("network_topology", before, {"dev.sh": ("8000", "${PORT:-9000}")})
    assert found.severity == "fail"
