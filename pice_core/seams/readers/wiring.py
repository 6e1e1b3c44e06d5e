"""Which files are read for hosts, ports, start-up scripts and health paths."""

import re
from collections.abc import Iterator

from pice_core.seams.extraction import Extractor, named
from pice_core.seams.facts import Fact
from pice_core.seams.files import SOURCE, File
from pice_core.seams.readers import endpoints, platforms, probes, projects, scripts, servers
from pice_core.seams.regexes import regex

_TEMPLATE = r"(?:\.(?:example|sample|dist|template|tmpl|tpl|j2|erb))?"
_SITE = r"(?:nginx|sites-available|sites-enabled)/[\w-]+"
_SCRIPT = named(
    r"[^/]+\.(?:sh|bash)|[\w-]*(?:entry|start|launch|serve(?!r)|wait|health|boot)[\w-]*|run|web|Procfile[^/]*",
    r"[^/]*supervisor[^/]*(?:/[^/]+)?\.(?:conf|ini)|[^/]+\.service",
)
_CONFIG = named(
    _SITE,
    rf"[^/]+\.(?:ya?ml|toml|ini|cfg|conf|properties|hjson|env|tf|alloy|vcl){_TEMPLATE}",
    r"[^/]*(?:Caddyfile|nginx)(?:[^/.]*|[^/]*\.(?:template|tmpl|tpl|j2|prod\w*|dev\w*))",
    r"\.env[^/]*|environment|\w+[_-]env|(?i:(?:dot)?env(?:[._-]?(?:example|sample|template|docker)[^/.]*)?)",
    rf"(?:[^/]*(?:conf|settings|ecosystem|angular|task[_-]?def)[^/]*|conf\w*/[^/]+|package)\.(?:json|xml){_TEMPLATE}",
)
_SPRING_CONFIG = named(r"(?:application|bootstrap)(?:-[\w-]+)?\.(?:properties|ya?ml)")
# What has a reader of its own, or describes the program and does not configure it.
_NOT_A_CONFIG = regex(
    r"^(?:kind|openapi|swagger|jobs|stages|lockfileVersion):|^services:\n(?s:.*)(?:image|build):", re.M
)
_SERVER_CONFIG = named(
    _SITE,
    rf"[^/]+\.(?:conf|ini){_TEMPLATE}|[^/]*nginx[^/]*\.(?:template|tmpl|tpl|j2)|Caddyfile[^/]*|haproxy\.cfg",
    r"gunicorn[^/]*\.py|(?:puma|unicorn)\.rb|(?:fly|railway)[^/]*\.toml",
)


def _read_settings(file: File) -> Iterator[Fact]:
    if not (".y" in file.name and (_NOT_A_CONFIG.search(file.text) or "compose" in file.name)):
        yield from endpoints.read_endpoints(file)
        yield from probes.read_health_paths(file)
    if file.holds(".sock"):
        yield from servers.read_sockets(file)


def _read_program(file: File) -> Iterator[Fact]:
    yield from _read_settings(file)
    if file.holds("http://") or probes.names_a_probe(file.name):
        yield from probes.read_requests(file)


EXTRACTORS = [
    Extractor(SOURCE, _read_program),
    Extractor(_SCRIPT, _read_program),
    Extractor(_SCRIPT, scripts.read_steps),
    Extractor(_CONFIG, _read_settings),
    Extractor(named("Dockerfile[^/]*"), servers.read_sockets),
    Extractor(rf"{SOURCE}|\.tf$", servers.read_server_code),
    Extractor(_SERVER_CONFIG, servers.read_server_config),
    Extractor(named(r"pom\.xml|build\.gradle(?:\.kts)?"), probes.read_actuator_library),
    Extractor(_SPRING_CONFIG, probes.read_actuator_settings),
    Extractor(_SPRING_CONFIG, platforms.read_registration),
    Extractor(r"\.(?:java|kt|properties|ya?ml)$", platforms.read_look_ups),
    Extractor(named(r"\.github/workflows/[^/]+\.ya?ml"), platforms.read_job_ports, keywords=("services:",)),
    Extractor(
        named(r"(?:package|composer)\.json|(?:pyproject|Cargo)\.toml|go\.mod|pom\.xml|settings\.gradle[^/]*"),
        projects.read_manifests_name,
    ),
    Extractor(r"^(?i:readme\.md)$", projects.read_readme),
]
