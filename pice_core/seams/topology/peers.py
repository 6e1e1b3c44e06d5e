"""Who answers to each host that a service names."""

import posixpath
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from pice_core.seams.deployment.reaches import Reach
from pice_core.seams.deployment.services import Service
from pice_core.seams.deployment.stacks import Host, Stack, each_service, manifest_folder, stacks
from pice_core.seams.deployment.standing import is_aside
from pice_core.seams.facts import Facts
from pice_core.seams.readers.endpoints import Endpoint
from pice_core.seams.readers.facts import Declared
from pice_core.seams.readers.servers import Backend
from pice_core.seams.readers.values import addresses_of


class Peer(NamedTuple):
    stack: Stack
    service: Service
    reach: Reach
    host: Host | None


def slot_of(stack: Stack, service: Service, *rest: str) -> tuple[str, ...]:
    return stack.path, service.name, *rest


def peers(facts: Facts) -> list[Peer]:
    """Ask for it through `facts.derived`, as for the others here."""
    reaching = [(stack, service, reach) for stack, service in _deployed(facts) for reach in service.reaches]
    owned = {reach.place for _, _, reach in reaching}
    for stack in facts.derived(stacks):  # an ingress is no container, and reaches services all the same
        for backend in facts.under(Backend, stack.path) if stack.platform == "kubernetes" else ():
            if backend not in owned and manifest_folder(backend.path) == stack.path and backend.path.endswith("ml"):
                reach = Reach(backend.host, backend.port, backend, "its backend", is_routed=True)
                reaching.append((stack, Service.named(facts, "the ingress", backend), reach))
    return [
        Peer(stack, service, reach, stack.hosts.get(reach.host) or next(in_cluster(facts, stack, reach.host), None))
        for stack, service, reach in reaching
        if reach.host not in service.container.known_hosts
    ]


def _deployed(facts: Facts) -> list[tuple[Stack, Service]]:
    return [(stack, service) for stack, service in each_service(facts) if stack.platform != "image"]


def hosts_anywhere(facts: Facts) -> dict[str, list[Host]]:
    found = defaultdict(list)
    for stack in facts.derived(stacks):
        for name, host in stack.hosts.items():
            found[name].append(host)
    return dict(found)


def in_cluster(facts: Facts, stack: Stack, name: str) -> Iterator[Host]:
    """A folder of manifests may be one part of a deployment. The nearest Service of that name is first."""
    hosts = facts.derived(hosts_anywhere).get(name, ()) if stack.platform == "kubernetes" else ()
    fronts = (host for host in hosts if host.front)
    return iter(sorted(fronts, key=lambda host: -len(posixpath.commonpath([host.place.path, stack.path or "."]))))


def strays(facts: Facts) -> list[Endpoint]:
    """The hosts in files that no service is known to load, for which any stack's services will do."""
    services = [service for _, service in _deployed(facts)]
    loaded = {setting.path for service in services for setting in service.in_force(Endpoint)}
    loaded |= {place.path for service in services for each in service.env.values() for place in service.behind(each)}
    judged = {(peer.reach.place.path, peer.reach.place.line) for peer in facts.derived(peers)}
    overridden = {name for service in services for name in service.own_env}
    beside_a_stack = {posixpath.dirname(service.container.path) for service in services}
    in_images = [
        Endpoint(reach.place.path, reach.place.line, reach.source, reach.host, reach.port, reach.source)
        for stack, image in each_service(facts)
        for reach in (image.reaches if stack.platform == "image" else ())
        if isinstance(reach.place, Declared)
    ]
    given = {(variable.path, variable.line) for service in services for variable in service.env.values()}
    in_config_maps = [
        Endpoint(key.path, key.line, key.name, host, port)
        for key in facts.of(Declared)
        if key.origin == "config map" and (key.path, key.line) not in given
        for host, port in addresses_of(f"_{key.name}", key.value)
    ]
    return in_config_maps + [
        setting
        for setting in (*facts.of(Endpoint), *in_images)
        if setting.host not in ("", "localhost") and setting.path not in loaded and setting.variable not in overridden
        if (setting.path, setting.line) not in judged
        if not is_aside(setting.path) or posixpath.dirname(setting.path) in beside_a_stack
    ]
