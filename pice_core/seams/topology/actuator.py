"""Where Spring Boot and Quarkus serve the health endpoints that no route of the project's shows."""

from typing import NamedTuple

from pice_core.seams.deployment.services import Service
from pice_core.seams.problems import Located
from pice_core.seams.readers.probes import Actuator

_DEFAULTS = {"spring": ("actuator", "health"), "quarkus": ("q", "health")}
_GROUPS = ("", "/liveness", "/readiness", "/startup", "/live", "/ready", "/started", "/ping", "/db")
_VARIABLES = {
    "context": "SERVER_SERVLET_CONTEXT_PATH",
    "base": "MANAGEMENT_ENDPOINTS_WEB_BASE_PATH",
    "port": "MANAGEMENT_SERVER_PORT",
}


class BuiltIn(NamedTuple):
    url_path: str  # empty if it is turned off
    port: str  # empty if it is the application's
    places: list[Located]

    def serves(self, path: str) -> bool:
        """The endpoint itself, or one of the usual groups under it."""
        return bool(self.url_path) and path.rstrip("/") in {f"{self.url_path}{group}" for group in _GROUPS}


def built_in(service: Service) -> BuiltIn | None:
    in_force = [each for each in service.own(Actuator) if each.setting in _DEFAULTS or service.standings.of(each.path)]
    in_force.sort(key=lambda each: service.standings.of(each.path))
    for setting, name in _VARIABLES.items():
        if variable := service.env.get(name):
            in_force.append(Actuator(variable.path, variable.line, setting, service.value(name)))
    settings = {each.setting: each for each in in_force}
    inherited = [each for each in service.facts.of(Actuator) if each.setting in _DEFAULTS and "/" not in each.path]
    library = next((each for each in (*in_force, *inherited) if each.setting in _DEFAULTS), None)
    if library is None:
        return None
    values = {name: service.filled(each.value) for name, each in settings.items()}
    base, health = _DEFAULTS[library.setting]
    parts = (
        "" if values.get("port") else values.get("context", ""),
        values.get("base", base),
        values.get("mapped", health),
    )
    url_path = "".join(f"/{part.strip('/')}" for part in parts if part.strip("/"))
    exposed = values.get("exposed") or "*"
    is_on = "*" in exposed or "health" in exposed or "$" in exposed
    order = ("exposed",) * (not is_on) + ("base", "context", "mapped", "port")
    places: list[Located] = [settings[name] for name in order if name in settings]
    return BuiltIn(url_path if is_on else "", values.get("port", ""), [*places, library])
