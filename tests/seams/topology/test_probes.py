"""Health checks that are written somewhere other than a container's own command."""

import pytest

from tests.seams.support import findings, places

APP = {
    "requirements.txt": "flask",
    "app.py": 'app = Flask(__name__)\n@app.get("/status")\ndef status(): ...',
    "Dockerfile": 'FROM python:3.13\nCOPY . .\nEXPOSE 8000\nCMD ["python", "app.py"]\n',
}
RENAMED = {"app.py": ("/status", "/health")}
SCRIPT = {"ask.py": '# Once http://localhost:8000/old\nurlopen(f"http://localhost:8000{root}/status")'}


def check(before, edits):
    return findings("health_check", before, edits)


@pytest.mark.parametrize(
    ("files", "place"),
    [
        (SCRIPT | {"Dockerfile": APP["Dockerfile"] + "HEALTHCHECK CMD ./ask.py"}, "ask.py:2"),
        ({"spec.yaml": "services:\n  - health_check:\n      http_path: /status"}, "spec.yaml:3"),
        ({"config/deploy.yml": "proxy:\n  healthcheck:\n    path: /status"}, "config/deploy.yml:3"),
        ({"lb.tf": 'resource "g" "g" {\n  health_check {\n    path = "/status"\n  }\n}'}, "lb.tf:3"),
        ({"fly.toml": '[[http_service.checks]]\n  path = "/status"'}, "fly.toml:2"),
        ({"Dockerfile": APP["Dockerfile"] + "ENV HEALTHCHECK_PATH=/status"}, "Dockerfile:5"),
    ],
)
def test_a_probes_route_is_renamed(files, place):
    [found] = check(APP | files, RENAMED)
    assert (found.severity, places(found)) == ("fail", [place, "app.py:2"])
    assert not check(APP | files, RENAMED | {place.partition(":")[0]: ("/status", "/health")})


def test_a_script_that_no_health_check_runs_is_no_probe():
    assert not check(APP | SCRIPT | {"Dockerfile": APP["Dockerfile"] + "HEALTHCHECK CMD ./other.py"}, RENAMED)


@pytest.mark.parametrize(
    ("url", "named"), [("8000/healthz", "/healthz"), ("9000/orders", "9000"), ("8000/orders", ""), ("8000/login", "")]
)
def test_a_first_probe_warns_of_a_path_or_port_that_nobody_built(url, named):
    probe = {"Dockerfile": APP["Dockerfile"] + f"HEALTHCHECK CMD curl http://localhost:{url}"}
    found = check(APP | {"app.py": APP["app.py"].replace("status", "orders")}, probe)
    assert [(each.severity, named in each.message) for each in found] == [("warn", True)] * bool(named)


def test_a_script_that_takes_its_prefix_from_elsewhere_does_not_fail():
    before = APP | {
        "app.py": APP["app.py"].replace("/status", "/api/status"),
        "ask.py": 'urlopen("http://localhost:8000/api/status")',
        "Dockerfile": APP["Dockerfile"] + "HEALTHCHECK CMD ./ask.py",
    }
    assert [each.severity for each in check(before, SCRIPT)] == ["warn"]


def probed(path, port=8000):
    return {"Dockerfile": APP["Dockerfile"] + f"HEALTHCHECK CMD curl http://localhost:{port}{path}"}


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("bootstrap/app.php", "<?php\n$app->withRouting(\n    health: '/healthz',\n);"),
        ("server.js", "http.createServer((req, res) => {\n  if (req.url === '/healthz') res.end()\n})"),
        ("config/app.yml", "monitoring:\n  health_path: /healthz"),
    ],
)
def test_a_path_that_no_route_shows(path, text):
    before = APP | probed("/healthz") | {path: text}
    [found] = check(before, {path: ("/healthz", "/alive")})
    assert (found.severity, path in {place.path for place in found.places}) == ("fail", True)
    assert not check(before, {path: ("/healthz", "/alive"), "Dockerfile": ("/healthz", "/alive")})


def test_a_path_that_is_only_kept_out_of_the_log_serves_nothing():
    before = APP | probed("/status") | {"log.py": 'ignored_paths = ["/status"]'}
    assert not check(before, {"log.py": ("/status", "/health")})
    assert [each.severity for each in check(before, RENAMED)] == ["fail"]


def test_a_parameter_does_not_stand_in_for_the_route():
    before = APP | probed("/status") | {"app.py": APP["app.py"] + '\n@app.get("/<user>")\ndef user(user): ...'}
    assert [each.severity for each in check(before, RENAMED)] == ["fail"]


def test_a_subcommand_that_asks():
    ping = 'package cmd\n\nfunc ping() {\n\thttp.Get(base + "/status")\n}'
    before = APP | {"Dockerfile": APP["Dockerfile"] + "HEALTHCHECK CMD ./app ping", "cmd/ping.go": ping}
    [found] = check(before, RENAMED)
    assert (found.severity, found.path) == ("fail", "cmd/ping.go")


PROPERTIES = "src/main/resources/application.properties"
SPRING = {
    "pom.xml": "<artifactId>spring-boot-starter-actuator</artifactId>",
    PROPERTIES: "spring.application.name=shop\n",
    "Dockerfile": "FROM temurin\nCOPY . .\nHEALTHCHECK CMD curl http://localhost:8080/actuator/health",
}


@pytest.mark.parametrize(
    ("setting", "mended"),
    [
        ("management.endpoints.web.base-path=/manage", ("/actuator", "/manage")),
        ("server.servlet.context-path=/api", ("/actuator", "/api/actuator")),
        ("management.server.port=9001", ("8080", "9001")),
    ],
)
def test_springs_own_endpoint_moves(setting, mended):
    edit = {PROPERTIES: SPRING[PROPERTIES] + setting}
    [found] = check(SPRING, edit)
    assert (found.severity, places(found)[:2]) == ("fail", ["Dockerfile:3", f"{PROPERTIES}:2"])
    assert not check(SPRING, edit | {"Dockerfile": mended})


def test_springs_own_endpoint_goes_with_its_library():
    [found] = check(SPRING, {"pom.xml": ("actuator", "web")})
    assert (found.severity, places(found)) == ("fail", ["Dockerfile:3", "pom.xml:1"])


def test_a_probe_that_a_chart_takes_whole_from_its_values():
    pod = """
        apiVersion: v1
        kind: Pod
        metadata: {name: app}
        spec:
          containers:
            - image: acme/app
              {{- with .Values.livenessProbe }}
              livenessProbe:
                {{- toYaml . | nindent 8 }}
              {{- end }}
    """
    before = APP | {
        "chart/templates/pod.yaml": pod,
        "chart/values.yaml": "livenessProbe:\n  httpGet:\n    path: /status",
    }
    [found] = check(before, RENAMED)
    assert {"app.py:2", "chart/values.yaml:3"} <= set(places(found))
    assert not check(before, RENAMED | {"chart/values.yaml": ("/status", "/health")})


def test_an_unset_prefix_in_a_probes_path_is_empty():
    assert [each.severity for each in check(APP | probed("/${CONTEXT_PATH}status"), RENAMED)] == ["fail"]


@pytest.mark.parametrize(
    "draws_on",
    ["COPY --from=build /app /app", "COPY --from=1 /app /app", "RUN --mount=from=build,target=/b cp -r /b /app"],
)
def test_a_stage_serves_only_the_code_that_reaches_it(draws_on):
    before = {f"{folder}/{path}": APP[path] for folder in ("api", "admin") for path in ("app.py", "requirements.txt")}
    before["Dockerfile"] = f"""
        FROM python AS admin
        COPY admin /app
        FROM python AS build
        COPY api /app
        FROM python
        {draws_on}
        HEALTHCHECK CMD curl http://localhost:8000/status
    """
    [found] = check(before, {"api/app.py": RENAMED["app.py"]})
    assert (found.severity, places(found)) == ("fail", ["Dockerfile:7", "api/app.py:2"])
    assert not check(before, {"admin/app.py": RENAMED["app.py"]})


def test_a_probe_that_a_chart_hands_to_a_helper():
    pod = """
        {{- $name := include "shop.PART.fullname" . -}}
        apiVersion: v1
        kind: Pod
        metadata:
          name: {{ $name }}
        spec:
          containers:
            - image: "{{ (.Values.PART.image | default dict).repository | default .Values.image.repository }}"
              livenessProbe:
                {{- include "shop.probe" (merge .Values.PART.probes.liveness (dict "port" 80)) | nindent 8 }}
    """
    probes = "  probes:\n    liveness:\n      path: /status\n"
    before = {f"orders/{path}": text for path, text in APP.items()} | {
        "chart/templates/orders.yaml": pod.replace("PART", "orders"),
        "chart/templates/other.yaml": pod.replace("PART", "other"),
        "chart/values.yaml": f"image:\n  repository: acme/orders\norders:\n{probes}other:\n{probes}"
        "  image:\n    repository: someone/else",
    }
    renamed = {"orders/app.py": RENAMED["app.py"]}
    [found] = check(before, renamed)
    assert (found.severity, places(found)[1:]) == ("fail", ["orders/app.py:2", "chart/values.yaml:6"])
    assert not check(before, renamed | {"chart/values.yaml": ("/status", "/health")})


@pytest.mark.parametrize(("prefix", "severities"), [("", ["warn"]), ("/orders", [])])
def test_a_first_probe_needs_springs_context_path(prefix, severities):
    compose = "services:\n  order-service-container:\n    image: acme/order-service-boot\n"
    before = {
        "order-service/pom.xml": SPRING["pom.xml"],
        f"order-service/{PROPERTIES}": "server.servlet.context-path=/orders",
        "compose.yaml": compose,
    }
    probe = f"    healthcheck:\n      test: curl http://localhost:8080{prefix}/actuator/health"
    assert [each.severity for each in check(before, {"compose.yaml": compose + probe})] == severities


@pytest.mark.parametrize(("root", "severities"), [("/health", ["fail"]), ("health", []), ("/q/health", [])])
def test_quarkus_takes_a_leading_slash_as_the_root(root, severities):
    before = {
        "pom.xml": "<artifactId>quarkus-smallrye-health</artifactId>",
        PROPERTIES: "quarkus.http.port=8080\n",
        "Dockerfile": SPRING["Dockerfile"].replace("actuator", "q"),
    }
    found = check(before, {PROPERTIES: f"{before[PROPERTIES]}quarkus.smallrye-health.root-path={root}"})
    assert [each.severity for each in found] == severities
