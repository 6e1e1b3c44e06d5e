"""A host is followed into any file that a service loads, and a wait for it into any script."""

import pytest

from tests.seams.support import findings, places, report

C = "compose.yaml"
STACK = "services:\n  store: {image: postgres}\n  api:\n    build: .\n"
APP = {"package.json": "{}", "Dockerfile": "FROM node\nCOPY . .\nCMD ./start.sh\n", C: STACK}
RENAMED = ("store", "database")


def check(before, edits):
    return findings("service_discovery", before, edits)


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("src/env.ts", "const env = {\n  DB_HOST: str({ default: 'store' }),\n}"),
        ("settings.py", 'DATABASES = {\n    "HOST": os.getenv("PGHOST", "store"),\n}'),
        ("main.go", 'package main\n\nvar addr = "store:5432"'),
        ("config/database.php", "<?php return [\n  'host' => env('DB_HOST', 'store'),\n];"),
        ("config/app.toml", '[database]\nhost = "store"'),
        ("config/app.yaml", "db:\n  url: postgres://${DB_HOST:store}:5432/app"),
        (".env.docker", "DB_HOST=store    # the service"),
        ("start.sh", "./wait-for-it.sh store:5432 -- node ."),
    ],
)
def test_a_host_in_any_setting(path, text):
    before = APP | {path: text}
    for edit in ({C: RENAMED}, {path: RENAMED}):
        [found] = check(before, edit)
        assert (found.severity, {place.path for place in found.places}) == ("fail", {C, path})
    assert not report(before, {C: RENAMED, path: RENAMED}).findings


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("src/ui.ts", "const tab = { host: hosts.find('store'), name: 'store' }\nif (host === 'store') go()"),
        ("src/db.py", '# host = "store"\ndef connect():\n    """\n    host = "store"\n    """'),
        ("examples/demo.py", 'host = "store"'),
    ],
)
def test_the_same_word_where_it_names_no_host(path, text):
    assert not check(APP | {path: text}, {C: RENAMED})


def test_a_default_that_a_variable_overrides_may_fall_behind():
    before = APP | {C: STACK + "    environment: {APP_DB__HOST: store}\n", "config/app.yaml": "db:\n  host: store"}
    assert not check(before, {C: RENAMED})


def test_a_file_that_no_service_is_known_to_load_warns():
    before = {C: "services:\n  store: {image: postgres}\n", "ops/backup.conf": "host = store"}
    assert [each.severity for each in check(before, {C: RENAMED})] == ["warn"]


@pytest.mark.parametrize(("host", "count"), [("localhost", 1), ("db.example.com", 0)])
def test_localhost_in_the_place_of_a_service(host, count):
    before = APP | {C: STACK + "    environment: {DATABASE_URL: 'postgres://u:p@store/app'}\n"}
    assert [each.severity for each in check(before, {C: ("@store", f"@{host}")})] == ["fail"] * count


def test_an_example_in_a_parent_folder_stands_for_the_env_file():
    compose = "services:\n  store: {image: postgres}\n  api:\n    image: api\n    environment: ['DB_URL=${DB_URL:?}']"
    before = {"ops/compose.yaml": compose, ".env.selfhost.example": "DB_URL=postgres://store/app"}
    [found] = check(before, {"ops/compose.yaml": RENAMED})
    assert ".env.selfhost.example:1" in places(found)


def test_an_old_break_stays_quiet_when_its_service_is_renamed():
    before = APP | {C: STACK + "    environment: {DB_HOST: store, CACHE_HOST: nowhere}\n"}
    assert not report(before, {C: ("api:", "backend:")}).findings


SERVICE = "apiVersion: v1\nkind: Service\nmetadata: {name: store}\nspec: {ports: [{port: 5432}]}\n"
POD = """
    apiVersion: v1
    kind: Pod
    metadata: {name: api}
    spec:
      containers:
        - env:
            - {name: DB_URL, valueFrom: {configMapKeyRef: {name: settings, key: url}}}
    ---
    apiVersion: v1
    kind: ConfigMap
    metadata: {name: settings}
    data: {url: "postgres://store.default.svc:5432/app"}
"""


def test_a_service_in_a_neighbouring_folder_of_manifests():
    before = {"prod/apps/api.yaml": POD, "prod/data/store.yaml": SERVICE, "dev/store.yaml": SERVICE}
    [found] = check(before, {"prod/data/store.yaml": RENAMED})
    assert places(found)[:2] == ["prod/apps/api.yaml:12", "prod/data/store.yaml:3"]
    assert not check(before, {"dev/store.yaml": RENAMED})
    assert not check(before, {"prod/data/store.yaml": None, "shared/store.yaml": SERVICE})


def test_a_name_in_springs_registry():
    own, client = "orders/application.yml", "web/Orders.java"
    before = {own: "spring:\n  application:\n    name: orders", client: '@FeignClient(name = "orders")\ninterface O {}'}
    [found] = check(before, {own: ("orders", "sales")})
    assert places(found) == [f"{client}:1", f"{own}:3"]
    assert not check(before, {own: ("orders", "sales"), client: ("orders", "sales")})


WAITING = "    depends_on: [store]\n"


def test_a_wait_in_a_script_is_dropped():
    before = APP | {C: STACK + WAITING, "start.sh": "until pg_isready; do sleep 1; done\nexec node ."}
    [found] = findings("cold_start_order", before, {"start.sh": "exec node ."})
    assert (found.severity, "start.sh:1" in places(found)) == ("fail", True)
    assert not findings("cold_start_order", before, {C: (WAITING, "")})


def test_a_store_is_needed_where_the_code_speaks_of_one():
    compose = STACK + "    environment: {MAIL_HOST: mail}\n" + WAITING + "  mail: {image: mailhog}\n"
    assert not findings("cold_start_order", APP | {C: compose}, {C: (WAITING, "")})
    before = APP | {C: compose, "db.js": "connect(process.env.DATABASE_URL)"}
    assert [each.severity for each in findings("cold_start_order", before, {C: (WAITING, "")})] == ["fail"]


def test_a_front_end_that_shares_an_env_file_needs_no_database():
    front = "  frontend:\n    image: site\n    env_file: .env\n    depends_on: [api]\n"
    before = APP | {C: STACK + WAITING + front, ".env": "DB_HOST=store"}
    assert not findings("cold_start_order", before, {C: ("    depends_on: [api]\n", "")})


def test_a_probe_that_asks_its_own_service_by_name():
    before = APP | {C: STACK + "    healthcheck: {test: 'curl http://api:3000/'}\n"}
    [found] = check(before, {C: ("  api:", "  backend:")})
    assert "its health check" in found.message
    assert not check(before, {C: ("api", "backend")})


def test_a_neighbouring_file_does_not_make_up_for_a_renamed_service():
    before = APP | {C: STACK + WAITING, "compose.tools.yaml": "services:\n  store: {image: postgres}\n"}
    [found] = check(before, {C: ("  store:", "  database:")})
    assert (found.severity, "depends on `store`" in found.message) == ("fail", True)
    moved = {C: STACK.replace("  store: {image: postgres}\n", "") + WAITING, "db.yaml": before["compose.tools.yaml"]}
    assert not check(APP | {C: STACK + WAITING}, moved)


def test_a_wait_for_something_else_is_no_wait_for_the_database():
    before = APP | {C: STACK + WAITING, "start.sh": "./wait-for-it.sh dns:53 -- flask db upgrade"}
    before[C] = before[C].replace("build: .", "build: .\n    environment: {DB_HOST: store}")
    assert [each.severity for each in findings("cold_start_order", before, {C: (WAITING, "")})] == ["fail"]


@pytest.mark.parametrize(("image", "count"), [("postgres", 1), ("flyway/flyway", 0)])
def test_a_wait_for_a_server_to_finish(image, count):
    before = APP | {C: STACK.replace("postgres", image) + WAITING}
    edit = {C: ("[store]", "{store: {condition: service_completed_successfully}}")}
    assert len(findings("cold_start_order", before, edit)) == count
