"""Where Spring Boot and Quarkus serve the health endpoints that no route of the project's shows."""

import posixpath
from typing import NamedTuple

from msgspec.structs import replace

from pice_core.seams.deployment.services import Service
from pice_core.seams.problems import Located
from pice_core.seams.readers.probes import Actuator, ActuatorSetting

_BASES = {"spring": "actuator", "quarkus": "q", "micronaut": ""}
_USUAL = ("/actuator/health", "/q/health")
_GROUPS = ("", "/liveness", "/readiness", "/startup", "/live", "/ready", "/started", "/ping", "/db")
_VARIABLES: dict[str, ActuatorSetting] = {
    "SERVER_SERVLET_CONTEXT_PATH": "context",
    "MANAGEMENT_ENDPOINTS_WEB_BASE_PATH": "base",
    "MANAGEMENT_SERVER_PORT": "port",
}


class BuiltIn(NamedTuple):
    url_path: str  # empty if it is turned off
    port: Actuator | None  # where it is not the application's
    places: list[Located]

    def serves(self, path: str) -> bool:
        """The endpoint itself, or one of the usual groups under it."""
        return bool(self.url_path) and path.rstrip("/") in {f"{self.url_path}{group}" for group in _GROUPS}

    def is_missed_by(self, path: str) -> bool:
        """The path is where a framework has it by default, and a setting has put it somewhere else."""
        is_moved = self.url_path not in ("", *_USUAL) and "$" not in self.url_path
        return is_moved and path.startswith(_USUAL)


def built_in(service: Service) -> BuiltIn | None:
    inherited = [each for each in service.facts.of(Actuator) if "/" not in each.path]
    library = next((each for each in (*service.own(Actuator), *inherited) if each.setting in _BASES), None)
    if library is None:
        return None
    settings = _settings(service)
    values = {name: each.value for name, each in settings.items()}
    port = settings["port"] if values.get("port", "").isdigit() else None
    parts = ("" if port else values.get("context", ""), values.get("base", _BASES[library.setting]))
    url_path = _joined(library.setting, *parts, values.get("mapped", "health"))
    is_on = any(mark in (values.get("exposed") or "*") for mark in ("*", "health", "$"))
    deciding = ("base", "context", "mapped", "port") if is_on else ("exposed",)
    return BuiltIn(
        url_path if is_on else "", port, [*(settings[name] for name in deciding if name in settings), library]
    )


def _joined(framework: str, *parts: str) -> str:
    """To Quarkus, a part that starts with a slash is not under those before it."""
    whole = posixpath.join(*parts) if framework == "quarkus" else "/".join(parts)
    return "".join(f"/{segment}" for segment in whole.split("/") if segment)


def _settings(service: Service) -> dict[str, Actuator]:
    given = sorted(service.in_force(Actuator), key=lambda each: service.standings.of(each.path))
    for name, setting in _VARIABLES.items():
        if variable := service.env.get(name):
            given.append(Actuator(variable.path, variable.line, setting, service.value(name)))
    return {each.setting: replace(each, value=service.filled(each.value)) for each in given}
