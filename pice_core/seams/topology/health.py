"""health_check: whether the port and the path that a probe asks for are served."""

import posixpath
import re
from collections.abc import Callable, Iterator
from difflib import SequenceMatcher

from pice_core.seams.deployment.services import Service
from pice_core.seams.deployment.stacks import Stack, each_service
from pice_core.seams.deployment.start_up import by_name, files_named, scripts_behind
from pice_core.seams.facts import Facts
from pice_core.seams.links import Link
from pice_core.seams.readers.facts import Probe
from pice_core.seams.readers.probes import HealthPath, Request
from pice_core.seams.routes.paths import is_literal
from pice_core.seams.routes.served import Route, served_routes
from pice_core.seams.topology.actuator import BuiltIn, built_in
from pice_core.seams.topology.claims import Claim, claim_links

_LOCAL = r"(?:localhost|127\.0\.0\.1|0\.0\.0\.0|\[::1?\]|\$\{?HOST\w*\}?|\$\(hostname[^)]*\)|{name})"
_REQUEST = (
    rf"(?:(?P<scheme>https?)://|(?<=\s)){_LOCAL}(?::(?P<port>(?:[\"'`] ?\+.*?\+ ?[\"'`]|\$\{{.*?\}}|[^/\s\"'])+))?"
    r"(?: (?=/))?(?P<path>/[^\s\"'`)?|;\\]*)?(?![\w.-])"
)
_QUOTED_VARIABLE = re.compile(r'"(\$\{?\w+\}?)"')
_RAW_REQUEST = re.compile(r"""(?:GET |\bpath: ?["'])(/[\w/.-]*)""")
_CONNECTION = re.compile(
    r"(?:\bnc .*? |/dev/tcp/[\w.]+/|\b(?:pg_isready|redis-cli|valkey-cli|mysqladmin|mongosh) .*?(?:-[pP]|--port)[= ]?"
    r"""|-addr[= ]\S*:|\bport: ?|(?:localhost|127\.0\.0\.1)["'], ?)(\d{2,5})\b"""
)
_USUAL_PORTS = {"pg_isready": "5432", "redis-cli": "6379"}
_HEALTH_PATH = re.compile(r"health|read[yi]|live|ping|heartbeat|status|^/up\b", re.I)
_BUILT_IN = re.compile(r"actuator|^/q/")  # Spring Boot's and Quarkus's
_SAME_PATH = "Use the same path on both sides."


def _target(service: Service, probe: Probe) -> tuple[str, str]:
    """The port and the path, each empty if it is not known."""
    if not probe.command:
        return service.filled(probe.port), service.filled(probe.url_path)
    command = service.filled(_QUOTED_VARIABLE.sub(r"\1", probe.command))
    for request in re.finditer(_REQUEST.replace("{name}", re.escape(service.name)), command):
        if request["scheme"] or request["port"] or request["path"]:
            if command[request.end() :].startswith(":"):  # a port in a form that was not read
                return "", ""
            port = request["port"] or ("443" if request["scheme"] == "https" else "80")
            return "".join(re.findall(r"\d{2,5}", port)[:1]), request["path"] or "/"
    connection, raw = _CONNECTION.search(command), _RAW_REQUEST.search(command)
    usual = [port for tool, port in _USUAL_PORTS.items() if tool in command and "$" not in command.partition(" -p")[2]]
    return connection[1] if connection else "".join(usual[:1]) * ("PGPORT" not in service.env), raw[1] if raw else ""


def _requests_by_name(facts: Facts) -> dict[str, list[str]]:
    """A script is run by its own name, or by that of the JavaScript or the program that it is compiled to."""
    found = by_name({request.path for request in facts.of(Request)})
    return {re.sub(r"\.ts$", ".js", name): paths for name, paths in found.items()} | found


def _probes(service: Service) -> Iterator[Probe]:
    """One that runs a program of the project's stands for the request in that program."""
    for probe in service.probes:
        if not probe.command or any(_target(service, probe)):
            yield probe
            continue
        command = " ".join([probe.command, *(each.text for each in scripts_behind(service, probe.command))])
        paths = list(files_named(service, command, service.facts.derived(_requests_by_name)))
        requests = [request for path in paths for request in service.facts.under(Request, path)]
        if not requests and (subcommand := re.search(r"health|\bping\b|probe", command)):
            requests = [each for each in service.own(Request) if subcommand[0] in posixpath.basename(each.path).lower()]
        yield from (Probe(each.path, each.line, port=each.port, url_path=each.url_path) for each in requests)


def probe_links(facts: Facts) -> Iterator[Link]:
    for stack, service in each_service(facts):
        for probe in _probes(service):
            port, path = _target(service, probe)
            slot: tuple[str, ...] = (stack.path, service.name, "probe")
            if port and "$" not in port:
                yield from _port_links(stack, service, (*slot, "port"), port, probe)
            if probe not in service.probes:  # a script may build its URL in ways that were not read
                slot = (*slot, str(path.count("/")))
            if path and "$" not in path:
                yield from _service_paths(service, (*slot, "path"), port, path, probe)
    for probe in facts.of(Probe):  # a hosting platform's, or a load balancer's
        service = Service.named(facts, "the application", probe)
        service.folders = [facts.package_of(probe.path)]
        yield from _service_paths(service, (probe.path, "probe"), "", probe.url_path, probe)


def _port_links(stack: Stack, service: Service, slot: tuple[str, ...], port: str, probe: Probe) -> Iterator[Link]:
    claim = Claim(slot, port, service.behind(probe), "The health check asks on")
    if port.isdigit():
        is_hosts_side = any(each.label == port != each.text for each in service.container.published)
        is_seen = service.listens or (service.stage and service.stage.exposed)
        claim = claim._replace(if_new="fail" if is_hosts_side else "warn" if is_seen else "ignore")
        yield from claim_links(claim, service, service.numbered(service.container.published))
    elif named := {each.label: each for each in service.container.exposed if each.label}:
        yield claim._replace(if_new="warn" if stack.values else "fail").link(service.name, named)


def _service_paths(service: Service, slot: tuple[str, ...], port: str, path: str, probe: Probe) -> Iterator[Link]:
    """By its routes; by any file of its own that offers such a path; and by its framework's own endpoint."""
    has_code = service.folders and not service.known
    links = list(_route_links(service.facts, slot, path, probe, service.runs)) if has_code else []
    offers = [each for each in service.own(HealthPath) if service.standings.of(each.path) and each.path != probe.path]
    offers.sort(key=lambda each: -SequenceMatcher(None, each.url_path, path).ratio())
    offered = [each for each in offers if path.rstrip("/").endswith(each.url_path)]
    anyhow = Link(
        ("anyhow", *slot),
        path,
        bool(offered) or any(link.holds for link in links),
        probe,
        (offered or offers)[:1],
        f"The health check asks for `{path}`, which the application does not serve.",
        _SAME_PATH,
    )
    endpoint = built_in(service)
    is_built_in = bool(endpoint and endpoint.serves(path))
    if not any(link.holds for link in links) and (endpoint or _BUILT_IN.search(path)):
        where = f"at {endpoint.url_path}" if endpoint and endpoint.url_path else "not exposed"
        is_expected = endpoint and len(endpoint.places) == 1 and not offered and _HEALTH_PATH.search(path)
        yield anyhow._replace(
            slot=("built in", *slot),
            holds=is_built_in,
            there=endpoint.places if endpoint else [],
            message=f"{anyhow.message} Its health endpoint is {where}.",
            if_new="warn" if is_expected and not service.facts.derived(_health_routes) else "ignore",
        )
    if endpoint and is_built_in:
        yield from _management_port(endpoint, slot, port, probe)
        return
    for link in (*links, anyhow):
        there = [*link.there[:1], *service.behind(probe)[1:], *link.there[1:]]
        yield link._replace(there=there, if_new="ignore" if offered else link.if_new)
    # Another file that offers the same path may be another program's.
    for file in {each.path: each for each in reversed(offers)}.values() if offered else ():
        yield anyhow._replace(
            slot=(file.path, path, *slot),
            holds=any(each.path == file.path for each in offered),
            there=[file],
            message=f"The health check asks for `{path}`, and {file.path} now has {file.url_path} in its place.",
            if_broken="warn",
        )


def _management_port(endpoint: BuiltIn, slot: tuple[str, ...], port: str, probe: Probe) -> Iterator[Link]:
    if port.isdigit():
        served = {endpoint.port: endpoint.places[0]} if endpoint.port.isdigit() else {port: probe}
        claim = Claim((*slot[:-1], "port"), port, [probe], "The health check asks on")
        yield claim.link(endpoint.url_path, served, "built in")


def _route_links(
    facts: Facts, slot: tuple[str, ...], path: str, probe: Probe, runs: Callable[[str], bool]
) -> Iterator[Link]:
    routes = facts.derived(served_routes)
    reached = [route for route in routes.serving(path) if runs(route.path) and route.takes(("GET",))]
    serving = [route for route in reached if not route.is_fallback]
    by_name = [route for route in serving if all(map(is_literal, route.segments[-1:]))]
    others = [] if by_name else [route for route in facts.derived(_health_routes) if runs(route.path)]
    others.sort(key=lambda route: (route.is_unmounted, -SequenceMatcher(None, route.url, path).ratio()))
    instead = f" It serves {others[0].url}." if others else ""
    nearest = (by_name or others or serving)[:1]
    if not nearest and _HEALTH_PATH.search(path):  # nobody has built it yet
        nearest = [route for route in routes.all if runs(route.path) and not route.is_unread][:1]
    link = Link(
        slot,
        path,
        bool(serving),
        probe,
        [*nearest, *(mount for route in nearest for mount in route.via)],
        f"The health check asks for `{path}`, which the application does not serve.{instead}",
        _SAME_PATH,
        "warn" if nearest and not reached and not _BUILT_IN.search(path) else "ignore",
        "warn" if any(route.is_unread for route in reached) else "fail",
    )
    yield link
    if serving:
        yield link._replace(slot=("by name", *slot), holds=bool(by_name), if_new="ignore")
        yield link._replace(
            slot=(*slot, "mounted"),
            holds=not all(route.is_unmounted for route in serving),
            message=f"The health check asks for `{path}`, whose router the application no longer includes.",
            mend="Include it again, or ask for another path.",
            if_new="ignore",
        )


def _health_routes(facts: Facts) -> list[Route]:
    return [route for route in facts.derived(served_routes).all if route.is_anchored and _HEALTH_PATH.search(route.url)]
