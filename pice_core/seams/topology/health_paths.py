"""Whether a service serves a probe's path: by a route, by its framework's own endpoint, or by any file's word."""

import re
from collections.abc import Iterator
from difflib import SequenceMatcher

from pice_core.seams.deployment.services import Service
from pice_core.seams.facts import Facts
from pice_core.seams.links import Link
from pice_core.seams.problems import Located
from pice_core.seams.readers.facts import Probe
from pice_core.seams.readers.probes import HealthPath
from pice_core.seams.readers.servers import Listener
from pice_core.seams.regexes import regex
from pice_core.seams.routes.paths import is_literal
from pice_core.seams.routes.served import Route, served_routes
from pice_core.seams.topology.actuator import BuiltIn, built_in

_ABOUT_HEALTH = regex(r"health|read[yi]|live|ping|heartbeat|status|^/up\b", re.I)
_FRAMEWORKS_OWN = regex(r"actuator|^/q/|^/_[a-z]+/")


def path_links(service: Service, slot: tuple[str, ...], path: str, probe: Probe) -> Iterator[Link]:
    message = f"The health check asks for `{path}`, which the application does not serve."
    unserved = Link(slot, path, False, probe, [], message, "Use the same path on both sides.")
    if path == "/":  # which a page or a static file may answer
        unserved = unserved._replace(if_replaced="warn")
    given = service.behind(probe)[1:]
    for link in _links(service, unserved):
        yield link._replace(there=[*link.there[:1], *given, *link.there[1:]])


def _links(service: Service, unserved: Link) -> Iterator[Link]:
    path, endpoint = unserved.value, built_in(service)
    offers = [each for each in service.in_force(HealthPath) if each.path != unserved.here.path]
    offers.sort(key=lambda each: -_likeness(each.url_path, path))
    offered = [each for each in offers if path.rstrip("/").endswith(each.url_path)]
    anyhow = unserved._replace(slot=("anyhow", *unserved.slot))
    if endpoint and endpoint.serves(path):
        yield _built_in_link(unserved, endpoint)
        yield anyhow._replace(holds=True, there=endpoint.places)
        return
    by_routes = list(_route_links(service, unserved)) if service.folders and not service.known else []
    is_routed = any(link.holds for link in by_routes)
    if not is_routed and (endpoint or _FRAMEWORKS_OWN.search(path)):
        is_missed = endpoint and endpoint.is_missed_by(path) and not offered
        yield _built_in_link(unserved, endpoint)._replace(if_new="warn" if is_missed else "ignore")
    yield from (link._replace(if_new="ignore") if offered else link for link in by_routes)
    yield anyhow._replace(holds=bool(offered) or is_routed, there=(offered or offers)[:1])
    for offer in {each.path: each for each in reversed(offers)}.values() if offered else ():
        yield unserved._replace(  # another file that offers the same path may be another program's
            slot=(offer.path, path, *unserved.slot),
            holds=any(each.path == offer.path for each in offered),
            there=[offer],
            message=f"The health check asks for `{path}`, and {offer.path} now has {offer.url_path} in its place.",
            if_broken="warn",
        )


def _likeness(one: str, other: str) -> float:
    return SequenceMatcher(None, one, other).ratio()


def _built_in_link(unserved: Link, endpoint: BuiltIn | None) -> Link:
    where = f"at {endpoint.url_path}" if endpoint and endpoint.url_path else "not exposed"
    return unserved._replace(
        slot=("built in", unserved.value, *unserved.slot),
        holds=bool(endpoint and endpoint.serves(unserved.value)),
        there=endpoint.places if endpoint else [],
        message=f"{unserved.message} Its health endpoint is {where}.",
    )


def _route_links(service: Service, unserved: Link) -> Iterator[Link]:
    path, routes = unserved.value, service.facts.derived(served_routes)
    reached = [route for route in routes.serving(path) if service.runs(route.path) and route.takes(("GET",))]
    serving = [route for route in reached if not route.is_fallback]
    by_name = [route for route in serving if all(map(is_literal, route.segments[-1:]))]
    others = [] if by_name else [route for route in service.facts.derived(_health_routes) if service.runs(route.path)]
    others.sort(key=lambda route: (route.is_unmounted, -_likeness(route.url, path)))
    nearest = (by_name or others or serving)[:1]
    there: list[Located] = [*nearest, *(mount for route in nearest for mount in route.via)]
    if not there and _ABOUT_HEALTH.search(path):
        there = _where_it_would_be(service, routes.all)
    is_unsure = any(route.is_unread for route in reached)
    is_named = any(is_literal(segment) for route in reached for segment in route.segments[-2:])
    is_unbuilt = there and path != "/" and (not reached or (_ABOUT_HEALTH.search(path) and not is_named))
    is_unbuilt = is_unbuilt and not _FRAMEWORKS_OWN.search(path)
    link = unserved._replace(
        holds=bool(serving),
        there=there,
        message=unserved.message + (f" It serves {others[0].url}." if others else ""),
        if_new="warn" if is_unbuilt else "ignore",
        if_broken="warn" if is_unsure else "fail",
    )
    yield link
    if serving:
        yield link._replace(slot=("by name", *link.slot), holds=bool(by_name))
        yield link._replace(
            slot=(*link.slot, "mounted"),
            holds=not all(route.is_unmounted for route in serving),
            message=f"The health check asks for `{path}`, whose router the application no longer includes.",
            mend="Include it again, or ask for another path.",
            if_new="ignore",
        )


def _where_it_would_be(service: Service, routes: list[Route]) -> list[Located]:
    """Beside any route of its own, or failing that where it sets up its server."""
    endpoint = built_in(service)
    places: list[Located] = [*(endpoint.places if endpoint else ())]
    places += (route for route in routes if not route.is_unread and service.runs(route.path))
    return (places or [*service.in_force(Listener)])[:1]


def _health_routes(facts: Facts) -> list[Route]:
    routes = facts.derived(served_routes).all
    return [route for route in routes if route.is_anchored and _ABOUT_HEALTH.search(route.url)]
