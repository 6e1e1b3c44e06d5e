"""Which files are read for hosts, ports, start-up scripts and health paths."""

import re
from collections.abc import Iterator

from pice_core.seams.extraction import Extractor
from pice_core.seams.facts import Fact
from pice_core.seams.files import SOURCE, File
from pice_core.seams.readers import endpoints, probes, projects, scripts, servers

_SCRIPT = (
    r"(?:[^/]+\.(?:sh|bash)|[\w-]*(?:entry|start|launch|serve|wait|health|boot)[\w-]*|run|web|Procfile[^/]*"
    r"|[^/]*supervisor[^/]*\.(?:conf|ini))"
)
_CONFIG = (
    r"(?:[^/]+\.(?:ya?ml|toml|ini|cfg|conf|properties|hjson|env|alloy|vcl)(?:\.(?:example|sample|dist|template|tmpl|j2))?"
    r"|[^/]*(?:Caddyfile|nginx)[^/]*|\.env[^/]*|env[._-][^/]+"
    r"|(?:[^/]*(?:conf|settings|ecosystem|angular)[^/]*|conf\w*/[^/]+|package)\.(?:json|xml)(?:\.(?:example|sample|dist))?)"
)
# What has a reader of its own, or describes the program and does not configure it.
_NOT_A_CONFIG = re.compile(
    r"^(?:kind|openapi|swagger|jobs|stages|lockfileVersion):|^services:\n(?s:.*)(?:image|build):", re.M
)
_SERVER_CONFIG = (
    r"[^/]+\.(?:conf(?:\.\w+)?|ini)|[^/]*nginx[^/]*\.(?:template|tmpl|j2)|Caddyfile[^/]*|haproxy\.cfg|gunicorn[^/]*\.py"
    r"|(?:puma|unicorn)\.rb|(?:fly|railway)[^/]*\.toml"
)
_BUILD_FILE = r"pom\.xml|build\.gradle(?:\.kts)?"


def _read_settings(file: File) -> Iterator[Fact]:
    if not (".y" in file.name and (_NOT_A_CONFIG.search(file.text) or "compose" in file.name)):
        yield from endpoints.read_endpoints(file)
        yield from probes.read_health_paths(file)


def _read_program(file: File) -> Iterator[Fact]:
    yield from _read_settings(file)
    if file.holds("http://") or "health" in file.name.lower():
        yield from probes.read_requests(file)


EXTRACTORS = [
    Extractor(SOURCE, _read_program),
    Extractor(rf"{SOURCE}|\.tf$", servers.read_server_code),
    Extractor(rf"(?:^|/)(?:{_SERVER_CONFIG})$", servers.read_server_config),
    Extractor(rf"(?:^|/){_SCRIPT}$", _read_program),
    Extractor(rf"(?:^|/){_SCRIPT}$", scripts.read_steps),
    Extractor(rf"(?:^|/){_CONFIG}$", _read_settings),
    Extractor(rf"(?:^|/)(?:{_BUILD_FILE})$", probes.read_actuator_library),
    Extractor(r"(?:^|/)(?:application|bootstrap)(?:-[\w-]+)?\.(?:properties|ya?ml)$", probes.read_actuator_settings),
    Extractor(
        r"(?:^|/)(?:package\.json|composer\.json|pyproject\.toml|Cargo\.toml|go\.mod|pom\.xml|settings\.gradle[^/]*)$",
        projects.read_names,
    ),
    Extractor(r"^(?i:readme\.md)$", projects.read_names),
]
