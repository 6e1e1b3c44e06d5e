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


def test_a_port_in_a_constant_in_another_file():
    move = ("8080", "8000")
    [found] = findings("network_topology", RUST, {"src/constants.rs": move})
    assert (found.severity, places(found)) == ("fail", ["compose.yaml:4", "src/constants.rs:1"])
    assert not report(RUST, {"src/constants.rs": move, "compose.yaml": move}).findings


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
    assert (found.severity, places(found)) == ("fail", [".env.example:2", "compose.yaml:3", ".env.example:1"])
    assert not report(before, {".env.example": "DB_HOST=127.0.0.1\nDB_PORT=33006"}).findings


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


def test_a_dev_servers_port_may_become_a_default():
    before = {"dev.sh": "python manage.py runserver 0.0.0.0:8000", "vite.config.js": "target: 'http://localhost:8000'"}
    assert not findings("network_topology", before, {"dev.sh": ("8000", "${PORT:-8000}")})
    [found] = findings("network_topology", before, {"dev.sh": ("8000", "${PORT:-9000}")})
    assert found.severity == "fail"


@pytest.mark.parametrize(
    ("image", "path", "text"),
    [
        ("caddy", "Caddyfile", "reverse_proxy app:8080"),
        ("haproxy", "haproxy.cfg", "  server one app:8080 check"),
        ("prom/prometheus", "prometheus.yml", "- targets: ['app:8080']"),
    ],
)
def test_a_config_that_is_mounted_into_a_stock_image(image, path, text):
    compose = RUST["compose.yaml"] + f"\n  edge: {{image: {image}, volumes: ['$PWD/{path}:/etc/x']}}"
    before = RUST | {"compose.yaml": compose, path: text}
    for check, edit in (("service_discovery", ("app", "api")), ("network_topology", ("8080", "8081"))):
        assert [(each.severity, each.path) for each in findings(check, before, {path: edit})] == [("fail", path)]
