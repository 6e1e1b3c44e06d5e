"""health_check: whether the port and the path that a probe asks for are served."""

import posixpath
import re
from collections.abc import Callable, Iterator
from difflib import SequenceMatcher

from pice_core.seams.checks.links import Link
from pice_core.seams.checks.network import port_link, ports_of
from pice_core.seams.checks.services import Service
from pice_core.seams.checks.stacks import each_service
from pice_core.seams.facts import Facts, is_within
from pice_core.seams.problems import Located
from pice_core.seams.readers.facts import LocalRequest, Probe
from pice_core.seams.routes.served import Route, served_routes

_LOCAL = r"(?:localhost|127\.0\.0\.1|0\.0\.0\.0|\[::1\]|{name})"
_REQUEST = rf"(?:(?P<scheme>https?)://|(?<=\s)){_LOCAL}(?::(?P<port>[^/\s\"']+))?(?P<path>/[^\s\"'`)?|;]*)?(?![\w.-])"
_CONNECTION = re.compile(
    r"(?:\bnc .*? |/dev/tcp/[\w.]+/|\b(?:pg_isready|redis-cli) .*?(?:-p|--port)[= ]?|-addr=\S*:)(\d{2,5})\b"
)
_HEALTH_PATH = re.compile(r"health|read[yi]|live|ping|heartbeat|status|^/up\b", re.I)
_BUILT_IN = re.compile(r"actuator|^/q/")  # Spring Boot's and Quarkus's


def _target(service: Service, probe: Probe) -> tuple[str, str]:
    """The port and the path, each empty if it is not known."""
    if not probe.command:
        return service.filled(probe.port), service.filled(probe.url_path)
    command = service.filled(probe.command)
    for request in re.finditer(_REQUEST.replace("{name}", re.escape(service.name)), command):
        if request["scheme"] or request["port"] or request["path"]:
            return request["port"] or ("443" if request["scheme"] == "https" else "80"), request["path"] or "/"
    connection = _CONNECTION.search(command)
    return connection[1] if connection else "", ""


def _probes(service: Service) -> Iterator[Probe]:
    """One that runs a script of the project's stands for the request in that script."""
    for probe in service.probes:
        names = {posixpath.basename(word) for word in re.findall(r"[\w./-]+", probe.command)}
        requests = [each for each in service.own(LocalRequest) if posixpath.basename(each.path) in names]
        yield from [Probe(each.path, each.line, port=each.port, url_path=each.url_path) for each in requests] or [probe]


def probe_links(facts: Facts) -> Iterator[Link]:
    for stack, service in each_service(facts):
        for probe in _probes(service):
            port, path = _target(service, probe)
            slot: tuple[str, ...] = (stack.path, service.name, "probe")
            if probe not in service.probes:  # a script may build its URL in ways that were not read
                slot = (*slot, port, path)
            named: dict[str, Located] = {each.label: each for each in service.container.exposed if each.label}
            published: dict[str, Located] = {service.filled(each.text): each for each in service.container.published}
            served = ports_of([service]) or published if port.isdigit() else named
            if port and served and "$" not in port:
                link = port_link((*slot, "port"), port, probe, "The health check asks on", service.name, served)
                is_hosts_side = any(each.label == port for each in service.container.published)
                is_sure = is_hosts_side or not (port.isdigit() or stack.values)
                yield link._replace(
                    if_new="fail" if is_sure else "warn" if service.listens or service.stage else "ignore"
                )
            if path and "$" not in path and service.folders and not service.known:
                yield from _path_links(facts, (*slot, "path"), path, probe, service.runs)
    for probe in facts.of(Probe):  # a hosting platform's, or a load balancer's
        package = facts.package_of(probe.path)
        yield from _path_links(
            facts, (probe.path, "probe"), probe.url_path, probe, lambda file, within=package: is_within(file, within)
        )


def _path_links(
    facts: Facts, slot: tuple[str, ...], path: str, probe: Probe, runs: Callable[..., bool]
) -> Iterator[Link]:
    routes = facts.derived(served_routes)
    reached = [route for route in routes.serving(path) if runs(route.path) and route.takes(("GET",))]
    serving = [route for route in reached if not route.is_fallback]
    is_unsure = any(route.is_unread for route in reached)
    others = [] if serving else [route for route in facts.derived(_health_routes) if runs(route.path)]
    others.sort(key=lambda route: -SequenceMatcher(None, route.url, path).ratio())
    instead = f" It serves {others[0].url}." if others else ""
    nearest = (serving or others)[:1]
    if not nearest and _HEALTH_PATH.search(path):  # nobody has built it yet
        nearest = [route for route in routes.all if runs(route.path) and not route.is_unread][:1]
    link = Link(
        slot,
        path,
        bool(serving),
        probe,
        [*nearest, *(mount for route in nearest for mount in route.via)],
        f"The health check asks for `{path}`, which the application does not serve.{instead}",
        "Use the same path on both sides.",
        "warn" if nearest and not reached and not _BUILT_IN.search(path) else "ignore",
        "warn" if is_unsure else "fail",
    )
    yield link
    if serving:
        yield link._replace(
            slot=(*slot, "mounted"),
            holds=not all(route.is_unmounted for route in serving),
            message=f"The health check asks for `{path}`, whose router the application no longer includes.",
            mend="Include it again, or ask for another path.",
            if_new="ignore",
        )


def _health_routes(facts: Facts) -> list[Route]:
    return [route for route in facts.derived(served_routes).all if route.is_anchored and _HEALTH_PATH.search(route.url)]
