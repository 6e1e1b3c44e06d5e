"""A port is followed to wherever it is decided, and only the setting that wins is held to the deployment."""

import pytest

from tests.seams.support import findings, places

C = "compose.yaml"
BUILT = "services:\n  api:\n    build: .\n    ports: ['80:8080']\n"
APP = {"package.json": '{"name": "shop"}', "Dockerfile": "FROM node\nCOPY . .\nCMD ./shop\n", C: BUILT}
MOVED = ("8080", "9090")


def check(before, edits):
    return findings("network_topology", before, edits)


def started_by(command, copy=""):
    return {"Dockerfile": f"FROM debian\nCOPY . .\n{copy}\nCMD {command}\n"}


SETTINGS = [
    ("src/env.ts", "export const env = cleanEnv(process.env, {\n  PORT: port({ default: 8080 }),\n})"),
    ("src/schema.js", "convict({\n  port: {\n    doc: 'Not 4000',\n    default: 8080,\n    env: 'PORT',\n  },\n})"),
    ("src/settings.py", "class Settings(BaseSettings):\n    api_port: int = 8080"),
    ("internal/net.go", 'package net\n\nconst listenAddr = ":8080"'),
    ("cmd/flags.go", 'package cmd\n\nvar f = cli.IntFlag{\n\tName: "port",\n\tValue: 8080,\n}'),
    ("cmd/config.go", 'package cmd\n\ntype Config struct {\n\tPort int `env:"HTTP_PORT" envDefault:"8080"`\n}'),
    ("src/args.rs", "struct Args {\n    #[arg(long, default_value_t = 8080)]\n    port: u16,\n}"),
    ("src/Main.java", "class Main {\n  static final int PORT = 8080;\n}"),
    ("config/app.yaml", "database:\n  port: 5432\napplication:\n  port: 8080  # the usual"),
    ("config/app.toml", '[server]\naddress = "0.0.0.0:8080"'),
    ("config/default.json", '{\n  "http": {\n    "port": 8080\n  }\n}'),
]


@pytest.mark.parametrize(("path", "text"), SETTINGS)
def test_a_port_in_any_setting(path, text):
    [found] = check(APP | {path: text}, {path: MOVED})
    assert (found.severity, [place.path for place in found.places]) == ("fail", [C, path])
    assert "8080" in found.message
    assert "9090" in found.message
    assert not check(APP | {path: text}, {path: MOVED, C: MOVED})


@pytest.mark.parametrize(("path", "text"), SETTINGS)
def test_a_mapping_is_held_to_that_setting(path, text):
    [found] = check(APP | {path: text}, {C: MOVED})
    assert (found.severity, found.places[1].path) == ("fail", path)


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("src/notes.py", '"""\nport = 8080\n"""\n# port = 8080\nlogger.info("port 8080")'),
        ("scripts/preview.js", "const port = 8080"),
        ("config/app.test.yaml", "port: 8080"),
        ("config/app.yaml", "smtp:\n  port: 8080"),
        ("vite.config.ts", "export default { server: { port: 8080 } }"),
        ("dev.sh", "gunicorn --bind :8080"),
        ("src/lib.rs", "\n\n#[cfg(test)]\nmod tests {\n    const PORT: u16 = 8080;\n}"),
    ],
)
def test_the_same_number_where_it_decides_nothing(path, text):
    assert not check(APP | {path: text}, {path: MOVED})


@pytest.mark.parametrize(
    "stronger",
    [
        {C: BUILT + "    environment: {SHOP_SERVER__PORT: 8080}\n"},
        {"config/shop.docker.yaml": "server:\n  port: 8080"},
        started_by("./shop --port 8080"),
    ],
)
def test_a_setting_that_is_outranked_may_change(stronger):
    before = APP | {"config/shop.yaml": "server:\n  port: 8080"} | stronger
    assert not check(before, {"config/shop.yaml": MOVED})
    [(path, text)] = stronger.items()
    assert "fail" in {each.severity for each in check(before, {path: "9090".join(text.rsplit("8080", 1))})}


def test_a_variable_that_is_added_or_dropped_moves_the_port():
    before = APP | {"settings.py": 'class Settings(BaseSettings):\n    api_port: int = 8080\n    name = "x"'}
    given = {C: BUILT + "    environment: {API_PORT: 9090}\n"}
    [found] = check(before, given)
    assert "API_PORT" in found.message
    [found] = check(before | {C: given[C].replace(":8080", ":9090")}, {C: ("    environment: {API_PORT: 9090}\n", "")})
    assert places(found)[1] == "settings.py:2"


@pytest.mark.parametrize(
    ("files", "path"),
    [
        (
            started_by("/run", "COPY bin/start /run") | {"bin/start": 'P=${P:-8080}\nexec uvicorn a --port "$P"'},
            "bin/start",
        ),
        (started_by("./a.sh") | {"a.sh": "./ops/b.sh", "ops/b.sh": "gunicorn \\\n  -b [::]:8080"}, "ops/b.sh"),
        (started_by("supervisord") | {"supervisord.conf": "command=gunicorn -b :8080"}, "supervisord.conf"),
        (started_by("npm start") | {"package.json": '{"scripts": {"start": "next start -p 8080"}}'}, "package.json"),
        (started_by("./shop 0.0.0.0:8080"), "Dockerfile"),
    ],
)
def test_a_port_in_what_the_image_runs(files, path):
    [found] = check(APP | files, {path: MOVED})
    assert (found.severity, found.places[1].path) == ("fail", path)
    assert not check(APP | files, {path: MOVED, C: MOVED})


@pytest.mark.parametrize(
    ("image", "files", "is_ours"),
    [
        ("ghcr.io/acme/shop:2", {}, True),
        ("acme/till", {"README.md": "https://github.com/acme/pos and https://github.com/acme/pos/issues"}, True),
        ("registry/thing", {"compose.dev.yaml": "services:\n  built: {image: registry/thing, build: .}"}, True),
        ("gotenberg/gotenberg", {}, False),
        ("acme/shop-gateway", {}, False),
    ],
)
def test_an_image_that_compose_does_not_build(image, files, is_ours):
    before = (
        APP | files | {C: f"services:\n  it:\n    image: {image}\n    ports: ['80:8080']", "a.ts": "let port = 8080"}
    )
    assert len(check(before, {"a.ts": MOVED})) == is_ours


def test_a_server_behind_a_proxy_in_its_own_container():
    before = APP | started_by("./run.sh", "COPY nginx.conf /etc/nginx/") | {"run.sh": "exec gunicorn -b :8080"}
    proxied = {
        "run.sh": "nginx &\nexec gunicorn -b :8001",
        "nginx.conf": "listen 8080;\nproxy_pass http://127.0.0.1:8001;",
    }
    assert not check(before, proxied)
    [found] = check(before | proxied, {"run.sh": ("8001", "8002")})
    assert places(found) == ["nginx.conf:2", "run.sh:2"]


def test_springs_default_gives_way_to_a_new_port():
    path = "src/main/resources/application.properties"
    before = APP | started_by("java -jar shop.jar") | {path: "spring.application.name=shop\n"}
    [found] = check(before, {path: before[path] + "server.port=8081"})
    assert (found.severity, places(found)[1]) == ("fail", f"{path}:2")
    assert not check(before, {path: before[path] + "server.port=8080"})


def test_expose_may_fall_behind_only_where_a_deployment_names_the_port():
    before = APP | {"Dockerfile": APP["Dockerfile"] + "EXPOSE 8080", "a.ts": "let port = 8080"}
    assert not check(before, {"a.ts": MOVED, C: MOVED})
    assert [each.severity for each in check(before | {C: None}, {"a.ts": MOVED})] == ["fail"]


def test_a_peers_port_in_a_default_goes_with_its_host_in_compose():
    compose = BUILT + "    environment: {DB_HOST: db}\n  db: {image: postgres}\n"
    before = APP | {C: compose, "db.js": "const port = process.env.DB_PORT || 5432"}
    [found] = check(before, {"db.js": ("5432", "5433")})
    assert (found.severity, found.path) == ("fail", "db.js")
    assert not check(before | {C: compose.replace("db}", "db, DB_PORT: 5432}")}, {"db.js": ("5432", "5433")})


def test_the_env_file_behind_a_reference_is_cited():
    before = APP | {C: BUILT + "    environment: {PORT: '${WEB}'}\n", ".env": "WEB=8080"}
    [found] = check(before, {".env": MOVED})
    assert ".env:1" in places(found)


def test_a_server_that_binds_only_its_own_container():
    before = APP | started_by("uvicorn app --host 0.0.0.0 --port 8080")
    [found] = check(before, {"Dockerfile": ("0.0.0.0", "127.0.0.1")})
    assert (found.severity, places(found)) == ("fail", ["Dockerfile:4", f"{C}:4"])


CI = "jobs:\n  t:\n    services:\n      db: {ports: ['8080:5432']}\n    env:\n      URL: postgres://localhost:8080"


@pytest.mark.parametrize(
    ("files", "path", "edit", "other"),
    [
        ({"fly.toml": "[http_service]\ninternal_port = 8080", "a.ts": "let port = 8080"}, "a.ts", MOVED, "fly.toml"),
        ({".github/workflows/t.yml": CI}, ".github/workflows/t.yml", ("8080:", "9090:"), ".github/workflows/t.yml"),
        (
            {"web/vite.config.ts": "p = {\n  target: 'http://localhost:8080',\n}", "api/config.yml": "port: 8080"},
            "api/config.yml",
            MOVED,
            "web/vite.config.ts",
        ),
        (
            {"vm/nginx/site": "proxy_pass http://localhost:8080;", "vm/shop.service": "ExecStart=gunicorn -b :8080"},
            "vm/shop.service",
            MOVED,
            "vm/nginx/site",
        ),
        (
            {"nginx.conf": "  server unix:/tmp/web.sock;", "config/puma.rb": "bind 'unix:///tmp/web.sock'"},
            "config/puma.rb",
            ("web.sock", "puma.sock"),
            "nginx.conf",
        ),
    ],
)
def test_ports_outside_compose(files, path, edit, other):
    before = APP | {C: None} | files
    [found] = check(before, {path: edit})
    assert {place.path for place in found.places} == {path, other}
    assert not check(
        before, {path: (edit[0].rstrip(":"), edit[1].rstrip(":")), other: (edit[0].rstrip(":"), edit[1].rstrip(":"))}
    )


def test_traefik_must_share_a_network_with_what_it_routes_to():
    compose = """
        services:
          proxy: {image: traefik, networks: [edge]}
          api:
            build: .
            networks: [edge, back]
            labels: [traefik.http.services.api.loadbalancer.server.port=8080]
        networks: {edge: {}, back: {}}
    """
    [found] = check(APP | {C: compose}, {C: ("[edge, back]", "[back]")})
    assert "share no network" in found.message
    assert not check(APP | {C: compose}, {C: ("[edge, back]", "[edge]")})


POD = """\
apiVersion: v1
kind: Pod
metadata: {name: api, labels: {app: api}}
spec:
  containers:
    - {image: acme/api, ports: [{containerPort: 8080}]}
---
apiVersion: v1
kind: Service
metadata: {name: api}
spec:
  selector: {app: api}
  ports:
"""


@pytest.mark.parametrize("path", ["k8s/jvm.yaml", "k8s/native.yaml"])
def test_each_variant_of_a_service_is_held_to_its_own_pod(path):
    before = dict.fromkeys(("k8s/jvm.yaml", "k8s/native.yaml"), POD + "    - {port: 80, targetPort: 8080}")
    [found] = check(before, {path: ("targetPort: 8080", "targetPort: 9090")})
    assert (found.severity, places(found)) == ("fail", [f"{path}:14", f"{path}:6"])
    assert not check(before, {path: MOVED})


@pytest.mark.parametrize(
    "block", ["    {{- toYaml .Values.ports | nindent 4 }}", "{{ toYaml .Values.ports | indent 4 }}"]
)
def test_ports_that_a_chart_takes_whole_from_its_values(block):
    template, values = "chart/templates/api.yaml", "chart/values.yaml"
    before = {template: POD + block, values: "ports:\n  - port: 81\n    targetPort: 8080"}
    [found] = check(before, {values: MOVED})
    assert (found.severity, places(found)) == ("fail", [f"{values}:3", f"{template}:6"])
    assert not check(before, {values: MOVED, template: MOVED})
    assert not check(before, {values: ("81", "82")})


def test_a_proxy_on_the_host_counts_on_the_published_port():
    proxy = "location / {\n  proxy_pass http://127.0.0.1:5050;\n}\n"
    compose = BUILT.replace("80:8080", "127.0.0.1:5050:8080")
    before, moved = APP | {C: compose, "compose.dev.yaml": compose, "shop.nginx": proxy * 2}, ("5050", "5051")
    [found] = check(before, {C: moved, "compose.dev.yaml": moved})
    assert (found.severity, places(found)) == ("fail", ["shop.nginx:2", f"{C}:4"])
    assert not check(before, {C: moved, "shop.nginx": moved})
    assert not check(before, {"compose.dev.yaml": moved})


def test_a_variable_that_nothing_reads_does_not_outrank_a_listen_call():
    before = APP | started_by("PORT=8080 node server.js") | {"server.js": "app.listen(8080)"}
    [found] = check(before, {"server.js": MOVED})
    assert (found.severity, places(found)[:2]) == ("warn", [f"{C}:4", "server.js:1"])
    assert not check(before | {"main.js": "start(process.env.PORT)"}, {"server.js": MOVED})


def test_an_image_is_traced_by_a_title_that_has_a_tagline():
    before = APP | {
        "package.json": "{}",
        "README.md": "# Basket - Open-Source Shopping",
        "server.js": "app.listen(8080)",
        C: "services:\n  main:\n    image: acme/basket\n    ports: ['80:8080']\n",
    }
    assert [each.severity for each in check(before, {"server.js": MOVED})] == ["fail"]
    assert not check(before | {"README.md": "# Trolley - Basket"}, {"server.js": MOVED})
