"""resource_exhaustion."""

import pytest

from tests.seams.limits.projects import GO, JAVA, RUST, SITE, set_to
from tests.seams.support import findings, places

DATABASE = {"compose.yml": "services:\n  db:\n    image: postgres\n"}


def check(before, edits):
    return findings("resource_exhaustion", before, edits)


@pytest.mark.parametrize(
    ("path", "old", "new", "total"),
    [
        ("api/app.py", '"5"', '"20"', 120),
        ("api/Dockerfile", "4", "8", 120),
        ("compose.yaml", "DB_HOST: db", "DB_HOST: db, POOL: 50", 240),
        ("compose.yaml", "postgres}", "postgres, command: -c max_connections=50}", 60),
        ("compose.yaml", "depends_on: [db]", "depends_on: [db]\n            scale: 2", 120),
    ],
)
def test_it_blames_the_factor_that_changed(path, old, new, total):
    [finding] = check(SITE, {path: (old, new)})
    assert (finding.severity, finding.path) == ("fail", path) and f"Up to {total} " in finding.message
    assert {place.path for place in finding.places} == {"api/app.py", "api/Dockerfile", "compose.yaml"}


@pytest.mark.parametrize(
    "edits",
    [
        {"api/Dockerfile": ("4", "8"), "compose.yaml": ("postgres}", "postgres, command: -c max_connections=200}")},
        {"api/Dockerfile": ("4", "2"), "api/app.py": ('"5"', '"30"')},
        {"api/cache.py": "REDIS_MAX_CONNECTIONS = 500\nTHREAD_POOL_SIZE = 500\nhttpx.Limits(max_connections=500)"},
        {"api/db.py": 'OPTIONS = {\n    "pool": {"max_size": 8, "timeout": 600},\n}'},
        {"api/scripts/load.py": "create_engine(url, pool_size=500)"},
        {"api/Dockerfile": ("4", "8"), "compose.yaml": ("  db: {", "  pool: {image: pgbouncer}\n          db: {")},
    ],
)
def test_numbers_that_still_fit(edits):
    assert not check(SITE, edits)


@pytest.mark.parametrize(
    "files",
    [
        {"db.py": "asyncpg.create_pool(dsn, max_size=7)"},
        {"db.py": "create_async_engine(url, pool_size=2, max_overflow=7)"},
        {"settings.py": 'DATABASES = {"default": {"OPTIONS": {"pool": {"max_size": 7}}}}'},
        {"settings.py": 'SQLALCHEMY_ENGINE_OPTIONS = {"pool_size": 7}'},
        {"settings.py": "SQLALCHEMY_POOL_SIZE = 7"},
        {
            "config.py": "class S:\n    DB_POOL: int = Field(default=7, ge=1)",
            "db.py": "create_engine(u, pool_size=s.DB_POOL)",
        },
        {"db.ts": "import { Pool } from 'pg'\nnew Pool({ connectionString, max: 7 })"},
        {"db.ts": "knex({ pool: { min: 2, max: 7 } })"},
        {
            "knexfile.js": "module.exports = {\n  production: {\n    pool: {\n      min: 2,\n      max: 7,\n"
            "    },\n  },\n}"
        },
        {
            "config/config.json": '{\n  "production": {\n    "dialect": "postgres",\n    "pool": {\n'
            '      "max": 7\n    }\n  }\n}'
        },
        {"worker/db.config.ts": "knex({ pool: { max: 7 } })"},
        {"db.ts": "mysql.createPool({ connectionLimit: 7 })"},
        {"db.ts": "new DataSource({ extra: { max: 7 } })"},
        {
            "env.ts": "class E {\n  getMaxPool(): number {\n    return parseInt(this.get('POOL', '7'), 10);\n  }\n}",
            "db.ts": "import 'postgres'\npostgres(url, { max: env.getMaxPool() })",
        },
        {".env.example": "DATABASE_URL=postgresql://u:p@db/app?schema=public&connection_limit=7"},
        {"db.go": GO("db.SetMaxOpenConns(7)")},
        {"db.go": GO("config.MaxConns = int32(7)")},
        {"config.toml": "[db]\nmax_open = 7", "db.go": GO("db.SetMaxOpenConns(c.MaxOpen)")},
        {
            "config.go": GO('viper.SetDefault("store.max_conns", 7)'),
            "db.go": GO('db.SetMaxOpenConns(viper.GetInt("store.max_conns"))'),
        },
        {"db.rs": RUST("PgPoolOptions::new()\n.max_connections(7);")},
        {"db.rs": RUST("Pool::builder().max_size(7).build(manager);")},
        {
            "base.yaml": "database:\n  max_connections: 7",
            "db.rs": RUST("PgPoolOptions::new().max_connections(c.max_connections);"),
        },
        {"config/database.yml": 'default:\n  pool: <%= ENV.fetch("THREADS") { 7 } %>'},
        {
            ".env.example": "RAILS_MAX_THREADS=7",
            "config/database.yml": 'default:\n  pool: <%= ENV.fetch("RAILS_MAX_THREADS", 5) %>',
        },
        {
            "config/puma.rb": 'workers Integer(ENV.fetch("WEB_CONCURRENCY", 7))',
            "config/database.yml": "default:\n  pool: 5",
        },
        {"www.conf": "pm.max_children = 7"},
        {"Procfile": "web: gunicorn app:app --workers 2 --threads 7"},
        {"application.properties": "spring.datasource.hikari.maximum-pool-size=7"},
        {"application.yml": "spring:\n  datasource:\n    url: x\n    hikari:\n      maximumPoolSize: ${POOL:7}"},
        {".env": "SPRING_DATASOURCE_HIKARI_MAXIMUMPOOLSIZE=7"},
        {"A.java": JAVA("new HikariConfig().setMaximumPoolSize(7);")},
    ],
)
def test_pools_and_workers_of_a_program_that_runs_outside_the_containers(files):
    [finding] = check(files | DATABASE, set_to(files, "7", "170"))
    assert (finding.severity, finding.path, places(finding)[1]) == ("fail", next(iter(files)), "compose.yml:3")
    assert "170" in finding.message
    assert not check(files | DATABASE, set_to(files, "7", "17"))


@pytest.mark.parametrize(
    "files",
    [
        {"db.tf": 'resource "g" "g" {\n  parameter {\n    name = "max_connections"\n    value = "70"\n  }\n}'},
        {"compose.yml": "services:\n  db:\n    image: mysql\n    command:\n      - --max-connections=70"},
        {"compose.yml": 'services:\n  db:\n    image: postgres\n    command: ["postgres", "-N", "70"]'},
        {
            "compose.yml": "services:\n  db:\n    image: bitnami/postgresql\n    environment:\n"
            "      POSTGRESQL_MAX_CONNECTIONS: 70"
        },
        {
            ".env": "MAX_CONNS=70",
            "compose.yml": "services:\n  db:\n    image: postgres\n    command: -c max_connections=${MAX_CONNS}",
        },
        {
            "db/postgresql.conf": "max_connections = 70",
            "compose.yml": "services:\n  db:\n    image: postgres\n    volumes: [./db:/etc/pg]",
        },
        {"db/init.sql": "ALTER SYSTEM SET max_connections = 70;"},
    ],
)
def test_a_limit_lowered_under_the_pool(files):
    before = files | {"db.go": GO("db.SetMaxOpenConns(20)")}
    [finding] = check(before, set_to(files, "70", "7"))
    assert (finding.severity, finding.path) == ("fail", next(iter(files))) and "db.go:4" in places(finding)
    assert not check(before, set_to(files, "70", "27"))


@pytest.mark.parametrize(
    ("path", "text", "unlimited"),
    [("db.go", GO("db.SetMaxOpenConns(7)"), "0"), ("db.py", "create_engine(url, max_overflow=7)", "-1")],
)
def test_a_pool_that_loses_its_limit(path, text, unlimited):
    [finding] = check(DATABASE | {path: text}, {path: ("7", unlimited)})
    assert finding.message.startswith("Any number of database connections")


def test_a_setting_that_may_be_a_pool_warns_only_when_a_change_takes_it_past_the_limit():
    assert not check(DATABASE, {"app.toml": "pool_size = 500"})
    [finding] = check(DATABASE | {"app.toml": "pool_size = 5"}, {"app.toml": ("5", "500")})
    assert finding.severity == "warn"


def test_with_no_pool_each_worker_holds_a_connection():
    [finding] = check({**SITE, "api/app.py": ""}, {"api/Dockerfile": ("4", "120")})
    assert "120 workers" in finding.message


def test_services_that_share_a_database_add_up():
    worker = "  worker: {build: api, command: celery worker -c 2, depends_on: [db]}\n          db: {"
    before = {**SITE, "compose.yaml": SITE["compose.yaml"].replace("  db: {", worker)}
    [finding] = check(before, {"compose.yaml": ("-c 2", "-c 3")})
    assert "Up to 105 " in finding.message


def workload(name, image, replicas):
    pod = f"  template:\n    spec:\n      containers:\n        - {{name: {name}, image: {image}}}\n"
    return f"apiVersion: apps/v1\nkind: Deployment\nmetadata: {{name: {name}}}\nspec:\n  replicas: {replicas}\n{pod}"


def test_replicas_times_a_frameworks_default_pool_with_the_database_in_another_folder():
    before = {
        "orders/pom.xml": "",
        "orders/src/main/resources/application.properties": "spring.datasource.url=jdbc:postgresql://db/orders",
        "k8s/apps/orders.yaml": workload("orders", "shop/orders", 2),
        "k8s/data/db.yaml": workload("db", "postgres", 1),
    }
    [finding] = check(before, {"k8s/apps/orders.yaml": ("replicas: 2", "replicas: 12")})
    assert "Up to 120 " in finding.message and places(finding)[0] == "k8s/apps/orders.yaml:5"
    assert not check(before, {"k8s/apps/orders.yaml": ("replicas: 2", "replicas: 9")})
    scaler = (
        "apiVersion: v2\nkind: HorizontalPodAutoscaler\nspec:\n  scaleTargetRef:\n    name: orders\n  maxReplicas: 30\n"
    )
    assert [finding.path for finding in check(before, {"k8s/apps/scaler.yaml": scaler})] == ["k8s/apps/scaler.yaml"]


def test_a_default_that_the_container_overrides_only_warns():
    before = {**SITE, "compose.yaml": SITE["compose.yaml"].replace("DB_HOST: db", "DB_HOST: db, POOL: 2")}
    assert [finding.severity for finding in check(before, {"api/app.py": ('"5"', '"50"')})] == ["warn"]
