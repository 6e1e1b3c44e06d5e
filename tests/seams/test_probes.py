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
