"""service_discovery, network_topology, cold_start_order and health_check."""

import pytest

from tests.seams.support import findings, places, report

COMPOSE = {
    ".env": "CACHE_PORT=6379\n",
    "api/requirements.txt": "",
    "api/Dockerfile": 'FROM python\nCOPY . .\nEXPOSE 8000\nCMD ["uvicorn", "app:app", "--port", "8000"]\n',
    "api/app.py": """
        from fastapi import FastAPI

        app = FastAPI()
        queue = connect("amqp://guest:guest@queue:5672/")

        @app.get("/health")
        def health(): ...
        """,
    "nginx.conf": "upstream app {\n  server api:8000;\n}\n"
    "server {\n  listen 80;\n  location / { proxy_pass http://app; }\n}",
    "compose.yaml": """
        services:
          proxy:
            image: nginx
            volumes: ["./nginx.conf:/etc/nginx/conf.d/default.conf"]
            ports: ["8080:80"]
            networks: [front]
          api:
            build: ./api
            environment:
              DATABASE_URL: postgres://app:${PASSWORD:?set it}@db:5432/app
              CACHE_HOST: cache
              CACHE_PORT: ${CACHE_PORT}
            healthcheck:
              test: curl -f http://localhost:8000/health
            depends_on:
              db: {condition: service_healthy}
              cache: {condition: service_started}
              migrate: {condition: service_completed_successfully}
            networks: [front, back]
          migrate: {image: flyway/flyway}
          db:
            image: postgres:16
            healthcheck: {test: pg_isready}
            ports: ["5433:5432"]
            networks: [back]
          cache: {image: redis, networks: [back]}
          queue: {image: rabbitmq, networks: [back]}
        networks: {front: {}, back: {}}
        """,
    "compose.override.yaml": "services:\n  api:\n    ports: ['8000:8000']\n",
    "ops/compose.yaml": "services:\n  database: {image: postgres}\n",
}
KUBERNETES = {
    "k8s/api.yaml": """
        apiVersion: apps/v1
        kind: Deployment
        metadata: {name: api}
        spec:
          template:
            metadata: {labels: {app: api}}
            spec:
              initContainers:
                - command: [sh, -c, "until nc -z db 5432; do sleep 1; done"]
              containers:
                - image: registry.example.com/api:1
                  envFrom: [{configMapRef: {name: settings}}]
                  ports: [{name: http, containerPort: 3000}]
                  readinessProbe: {httpGet: {path: /ready, port: http}}
                  livenessProbe: {tcpSocket: {port: 3000}}
        ---
        apiVersion: v1
        kind: Service
        metadata: {name: api-svc}
        spec:
          selector: {app: api}
          ports: [{port: 80, targetPort: 3000}]
        """,
    "k8s/db.yaml": """
        apiVersion: v1
        kind: Pod
        metadata: {name: postgres, labels: {app: pg}}
        spec: {containers: [{image: postgres}]}
        ---
        apiVersion: v1
        kind: Service
        metadata: {name: db}
        spec: {selector: {app: pg}, ports: [{port: 5432}]}
        """,
    "k8s/settings.yaml": "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: settings}\ndata:\n"
    "  DB_URL: postgres://db.default.svc.cluster.local:5432/app\n",
    "k8s/ingress.yaml": "apiVersion: networking.k8s.io/v1\nkind: Ingress\nspec:\n  rules:\n"
    "    - http: {paths: [{backend: {service: {name: api-svc, port: {number: 80}}}}]}\n",
    "api/package.json": "{}",
    "api/Dockerfile": "FROM node\nCOPY . .\nCMD node app.js\n",
    "api/app.js": "const express = require('express')\nconst app = express()\napp.get('/ready', ok)\n"
    "const port = process.env.PORT || 3000\napp.listen(port)\n",
}
CHART = {
    "chart/values.yaml": "port: 8080\n",
    "chart/templates/all.yaml": """
        apiVersion: v1
        kind: Pod
        metadata: {name: web, labels: {app: web}}
        spec:
          containers:
            - ports:
                - containerPort: {{ .Values.port }}
              livenessProbe: {tcpSocket: {port: 8080}}
        """,
}
PORTLESS = {
    "requirements.txt": "",
    "Dockerfile": "FROM python\n",
    "app.py": 'cache = Redis(host="cache")',
    "compose.yaml": "services:\n  web: {build: .}\n  cache: {image: redis}\n",
}
LOCAL = {"api/app.js": "app.listen(3000)", "vite.config.ts": "const proxy = { '/api': 'http://localhost:3000' }"}
C, API = "compose.yaml", "k8s/api.yaml"

BREAKS = [
    ("service_discovery", COMPOSE, C, "@db:", "@database:", "database", [C]),
    ("service_discovery", COMPOSE, C, "CACHE_HOST: cache", "CACHE_HOST: redis", "redis", [C]),
    ("service_discovery", COMPOSE, C, "  queue:", "  broker:", "queue", [C, "api/app.py"]),
    ("service_discovery", COMPOSE, C, "  migrate: {image", "  flyway: {image", "migrate", [C]),
    ("service_discovery", COMPOSE, "api/app.py", "@queue", "@rabbit", "rabbit", [C, "api/app.py"]),
    ("service_discovery", COMPOSE, "nginx.conf", "api:", "backend:", "backend", [C, "nginx.conf"]),
    (
        "service_discovery",
        KUBERNETES,
        "k8s/db.yaml",
        "name: db",
        "name: pg",
        "db",
        ["k8s/db.yaml", "k8s/settings.yaml"],
    ),
    ("service_discovery", KUBERNETES, API, "api-svc", "api", "api-svc", [API, "k8s/ingress.yaml"]),
    ("service_discovery", KUBERNETES, API, "selector: {app: api", "selector: {app: web", "app=web", [API]),
    ("network_topology", COMPOSE, C, "@db:5432", "@db:5433", "5433", [C]),
    ("network_topology", COMPOSE, ".env", "6379", "6380", "6380", [C]),
    ("network_topology", COMPOSE, "nginx.conf", "8000", "8001", "8001", ["nginx.conf", "api/Dockerfile"]),
    ("network_topology", COMPOSE, "nginx.conf", "listen 80", "listen 81", "81", ["nginx.conf", C]),
    ("network_topology", COMPOSE, "api/Dockerfile", '"8000"', '"9000"', "9000", ["api/Dockerfile", "nginx.conf"]),
    (
        "network_topology",
        COMPOSE,
        "compose.override.yaml",
        ":8000",
        ":80",
        "80",
        ["compose.override.yaml", "api/Dockerfile"],
    ),
    ("network_topology", COMPOSE, C, "[front, back]", "[front]", "db", [C]),
    ("network_topology", COMPOSE, C, "{front: {}, back", "{edge: {}, back", "front", [C]),
    ("network_topology", PORTLESS, C, "image: redis", "image: redis, command: --port 6380", "6380", [C, "app.py"]),
    ("network_topology", LOCAL, "api/app.js", "3000", "4000", "3000", ["vite.config.ts", "api/app.js"]),
    ("network_topology", KUBERNETES, API, "targetPort: 3000", "targetPort: 8080", "8080", [API]),
    ("network_topology", KUBERNETES, API, "{port: 80,", "{port: 81,", "81", [API, "k8s/ingress.yaml"]),
    ("network_topology", KUBERNETES, "api/app.js", "3000", "4000", "4000", [API, "api/app.js"]),
    ("cold_start_order", COMPOSE, C, "cache: {condition: service_started}", "", "cache", [C]),
    ("cold_start_order", COMPOSE, C, "service_healthy", "service_started", "db", [C]),
    ("cold_start_order", COMPOSE, C, "migrate: {condition: service_completed_successfully}", "", "migrate", [C]),
    ("cold_start_order", COMPOSE, C, "healthcheck: {test: pg_isready}", "", "db", [C]),
    ("cold_start_order", KUBERNETES, API, "until nc -z db 5432; do sleep 1; done", "true", "postgres", [API]),
    ("health_check", COMPOSE, C, "8000/health", "8001/health", "8001", [C, "api/Dockerfile"]),
    ("health_check", COMPOSE, C, "/health", "/healthz", "/healthz", [C, "api/app.py"]),
    ("health_check", COMPOSE, "api/app.py", '"/health"', '"/live"', "/health", [C, "api/app.py"]),
    ("health_check", KUBERNETES, "api/app.js", "/ready", "/status", "/ready", [API, "api/app.js"]),
    ("health_check", KUBERNETES, API, "name: http", "name: web", "http", [API]),
    ("health_check", CHART, "chart/values.yaml", "8080", "9090", "9090", ["chart/templates/all.yaml"]),
]

HARMLESS = [
    (COMPOSE, {C: ("  queue:", "  broker:"), "api/app.py": ("@queue", "@broker")}),
    (COMPOSE, {C: ("  queue: {", "  broker: {container_name: queue, ")}),
    (COMPOSE, {C: ("@db:", "@db.example.com:")}),
    (COMPOSE, {C: ("8080:80", "9090:80")}),
    (COMPOSE, {C: ("CACHE_HOST: cache", "CACHE_HOST: cache # was redis://old:1")}),
    (COMPOSE, {"compose.override.yaml": ("'8000:8000'", "'8000:8000', '5678:5678'")}),
    (COMPOSE, dict.fromkeys((C, "compose.override.yaml", "api/Dockerfile", "nginx.conf"), ("8000", "9000"))),
    (COMPOSE, {C: ("/health", "/live"), "api/app.py": ('"/health"', '"/live"')}),
    (COMPOSE, {C: COMPOSE[C].replace("cache: {condition: service_started}", "").replace("CACHE_HOST: cache", "")}),
    (COMPOSE, {"api/app.py": ("queue = ", '# connect("amqp://old:5672")\nqueue = '.replace("\n", "\n        "))}),
    (KUBERNETES, {API: ("3000", "4000"), "api/app.js": ("3000", "4000")}),
    (KUBERNETES, {API: ("api-svc", "web"), "k8s/ingress.yaml": ("api-svc", "web")}),
]


@pytest.mark.parametrize(("check", "project", "path", "old", "new", "name", "sides"), BREAKS)
def test_an_edit_to_one_side_fails(check, project, path, old, new, name, sides):
    found = [f for f in report(project, {path: (old, new)}).findings if f.rule == check and name in f.message]
    assert {finding.severity for finding in found} == {"fail"}
    assert any(len(f.places) > 1 and {place.path for place in f.places} >= set(sides) for f in found)


@pytest.mark.parametrize(("project", "edits"), HARMLESS)
def test_a_harmless_edit_is_not_flagged(project, edits):
    assert not report(project, edits).findings


def test_both_lines_are_cited_once_though_two_projects_share_the_file():
    [finding] = report(COMPOSE, {C: ("CACHE_HOST: cache", "CACHE_HOST: redis")}).findings
    assert places(finding)[:2] == ["compose.yaml:11", "compose.yaml:26"]


def test_a_new_project_is_checked_within_its_own_file():
    web = "services:\n  web:\n    image: web\n    environment: {DB_URL: 'postgres://nowhere:5432'}\n"
    [finding] = report(COMPOSE, {"other/compose.yaml": web}).findings
    assert (finding.rule, finding.severity) == ("service_discovery", "fail")
    [finding] = report(COMPOSE, {"other/compose.yaml": web + "networks: {default: {external: true}}"}).findings
    assert finding.severity == "warn"


def test_two_files_that_complete_each_other_are_one_project():
    apps = "services:\n  web:\n    image: web\n    environment: {DB_HOST: db}\n    depends_on: [db]\n"
    before = {"apps.yml": apps, "infra.yml": "services:\n  db:\n    image: postgres\n"}
    [finding] = report(before, {"apps.yml": ("HOST: db", "HOST: dbs")}).findings
    assert (finding.severity, places(finding)) == ("fail", ["apps.yml:4", "infra.yml:2"])


def test_an_old_break_follows_its_file_through_a_rename():
    broken = "services:\n  web:\n    image: web\n    environment: {DB_URL: 'postgres://nowhere:5432'}\n"
    edits = {"docker-compose.yml": None, C: broken}
    assert not report({"docker-compose.yml": broken}, edits, renames={"docker-compose.yml": C}).findings


def test_a_check_with_nothing_to_read_is_skipped():
    statuses = {check.name: check.status for check in report(COMPOSE, {".env": "CACHE_PORT=6379\nA=1"}).checks}
    assert (statuses["service_discovery"], statuses["retry_storm"]) == ("passed", "skipped")


@pytest.mark.parametrize(("line", "count"), [("./wait-for-it.sh $DB_HOST:5432 -- ./migrate", 0), ("./migrate", 1)])
def test_an_entrypoint_may_wait_in_place_of_compose(line, count):
    app = "  app:\n    build: .\n    environment: {DB_HOST: db}\n"
    before = {
        "compose.yml": f"services:\n  db:\n    image: postgres\n{app}    depends_on: [db]\n",
        "Dockerfile": 'FROM python:3.12\nCOPY . /app\nENTRYPOINT ["/app/start.sh"]\n',
        "start.sh": "# wait-for nothing\n./migrate\n",
    }
    edits = {"compose.yml": ("    depends_on: [db]\n", ""), "start.sh": ("./migrate", line)}
    assert len(findings("cold_start_order", before, edits)) == count


def test_a_proxy_does_not_take_on_the_ports_of_a_program_that_is_mounted_into_it():
    before = {
        "compose.yml": "services:\n  web:\n    image: nginx\n    ports: ['8000:8000']\n"
        "    volumes: ['./site.conf:/etc/nginx/conf.d/default.conf', './public:/app/public']\n",
        "site.conf": "server {\n  listen 8000;\n}\n",
        "package.json": "{}",
        "server.js": "const app = require('express')()\napp.listen(options.port)\n",
    }
    assert findings("network_topology", before, {"compose.yml": ("./public:/app/public", "./:/app")}) == []


@pytest.mark.parametrize(("source", "severities"), [("image: adminer", []), ("image: dpage/pgadmin4", ["warn"])])
def test_a_databases_console_need_not_wait_for_it(source, severities):
    compose = f"services:\n  db:\n    image: postgres\n  console:\n    {source}\n    depends_on: [db]\n"
    found = findings("cold_start_order", {"compose.yml": compose}, {"compose.yml": ("    depends_on: [db]\n", "")})
    assert [each.severity for each in found] == severities


def test_a_weaker_condition_warns_where_no_address_is_seen():
    compose = """
        services:
          config: {image: shop/config}
          orders: {image: shop/orders, depends_on: {config: {condition: service_healthy}}}
    """
    [found] = findings("cold_start_order", {"compose.yml": compose}, {"compose.yml": ("_healthy", "_started")})
    assert found.severity == "warn"
    assert "`orders` no longer waits for `config` to be ready" in found.message


@pytest.mark.parametrize(
    ("path", "text", "command"),
    [
        ("app.env", "HTTP_SERVER_ADDRESS=0.0.0.0:8000", "/app/main"),
        ("gunicorn.conf.py", """bind = f"0.0.0.0:{os.getenv('PORT', '8000')}" """, "gunicorn app:app"),
    ],
)
def test_a_port_in_a_file_that_the_program_loads(path, text, command):
    before = {
        "requirements.txt": "",
        path: text,
        "Dockerfile": f"FROM debian\nCOPY {path} .\nCMD {command}",
        "compose.yml": "services:\n  api:\n    build: .\n    ports: ['80:8000']",
    }
    [found] = findings("network_topology", before, {path: ("8000", "5000")})
    assert (found.severity, places(found)) == ("fail", ["compose.yml:4", f"{path}:1"])
    assert not findings("network_topology", before, {path: ("8000", "5000"), "compose.yml": ("8000", "5000")})


@pytest.mark.parametrize(
    ("variable", "dropped", "severities"),
    [("DB_NAME", "mysql", []), ("DB_NAME", "postgres", ["fail"]), ("MYSQL_USER", "mysql", ["fail"])],
)
def test_a_database_that_another_stands_in_for_need_not_be_awaited(variable, dropped, severities):
    compose = f"""
        services:
          app:
            build: .
            environment: [DB_HOST=postgres, {variable}=shop]
            depends_on:
              - mysql
              - postgres
          mysql: {{image: mysql}}
          postgres: {{image: postgres}}
    """
    before = {"compose.yaml": compose, "Dockerfile": "FROM node\nCOPY . .", "package.json": "{}"}
    found = findings("cold_start_order", before, {"compose.yaml": (f"- {dropped}", "")})
    assert [each.severity for each in found] == severities
