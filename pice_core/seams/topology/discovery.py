"""service_discovery: whether each host that a service names is there."""

import posixpath
from collections import defaultdict
from collections.abc import Iterator

from pice_core.seams.deployment.reaches import Reach
from pice_core.seams.deployment.services import Service
from pice_core.seams.deployment.stacks import Host, Stack, each_service, stacks
from pice_core.seams.deployment.standing import is_side_program
from pice_core.seams.facts import Facts
from pice_core.seams.links import Link, Weight
from pice_core.seams.problems import Located
from pice_core.seams.readers.endpoints import Endpoint
from pice_core.seams.readers.facts import ComposeFile
from pice_core.seams.readers.servers import Backend
from pice_core.text import some


def slot_of(stack: Stack, service: Service, *rest: str) -> tuple[str, ...]:
    return stack.path, service.name, *rest


def _host_names(facts: Facts) -> dict[str, dict[str, Host]]:
    """By platform, across all stacks."""
    names: dict[str, dict[str, Host]] = {"compose": {}, "kubernetes": {}, "image": {}}
    for stack in facts.derived(stacks):
        names[stack.platform] |= stack.hosts
    return names


def peers(facts: Facts) -> Iterator[tuple[Stack, Service, Reach, Host | None]]:
    for stack, service in each_service(facts):
        if stack.platform != "image" and service.container.network_mode != "host":
            for reach in service.reaches:
                if reach.host not in service.container.known_hosts:
                    yield stack, service, reach, _resolve(facts, stack, reach.host)
    for stack in facts.derived(stacks):  # an ingress is no container, and reaches services all the same
        for address in facts.under(Backend, stack.path) if stack.platform == "kubernetes" else ():
            if address.path.endswith((".yaml", ".yml")):
                reach = Reach(address.host, address.port, address, "its backend", is_routed=True)
                yield stack, Service.named(facts, "the ingress", address), reach, _resolve(facts, stack, reach.host)


def _resolve(facts: Facts, stack: Stack, name: str) -> Host | None:
    """A folder that holds one workload alone is part of a larger deployment."""
    is_part = stack.platform == "kubernetes" and len(stack.hosts) <= 1
    return stack.hosts.get(name) or (facts.derived(_host_names)["kubernetes"].get(name) if is_part else None)


def _alike(name: str, stack: Stack, facts: Facts) -> list[Located]:
    """The service that was probably meant, else the list of them."""
    import difflib

    names = [other for other in stack.hosts if name in other or other in name]
    names = names or difflib.get_close_matches(name, stack.hosts, 1)
    return [stack.hosts[names[0]].place] if names else list(facts.under(ComposeFile, stack.path)[:1])


def _if_new(facts: Facts, stack: Stack, service: Service, reach: Reach) -> Weight:
    is_in_code = reach.certainty == "coded"
    if reach.certainty == "guessed" or (is_in_code and not reach.port):
        return "ignore"
    if reach.host in facts.derived(_host_names)[stack.platform]:
        return "ignore"
    if stack.is_open or stack.platform == "kubernetes" or is_in_code:
        return "warn"
    is_for_it_alone = reach.place.path == service.container.path or reach.is_routed  # an env file serves others too
    return "fail" if is_for_it_alone and (reach.port or "_" in reach.source) else "warn"


def host_links(facts: Facts) -> Iterator[Link]:
    yield from _reached_hosts(facts)
    yield from _own_host(facts)
    yield from _stray_hosts(facts)
    yield from _dependencies(facts)
    yield from _selectors(facts)


def _reached_hosts(facts: Facts) -> Iterator[Link]:
    for stack, service, reach, host in peers(facts):
        yield Link(
            slot_of(stack, service, reach.source),
            reach.host,
            host is not None,
            reach.place,
            [*([host.place] if host else _alike(reach.host, stack, facts)), *service.behind(reach.place)],
            f"`{service.name}` connects to `{reach.host}` in {reach.source}, "
            f"and {stack.path or 'the project'} has no such service.",
            f"Use one of its names ({some(sorted(stack.hosts), 8)}), or add the service.",
            _if_new(facts, stack, service, reach),
        )


def _own_host(facts: Facts) -> Iterator[Link]:
    """These never hold, and are reported only where they replace a service's name."""
    for stack, service in each_service(facts):
        for reach in service.addresses if stack.platform != "image" and not service.container.network_mode else ():
            if reach.host == "localhost" and reach.port not in (*service.listens, *service.exposes):
                yield Link(
                    slot_of(stack, service, reach.source),
                    reach.host,
                    False,
                    reach.place,
                    service.behind(reach.place),
                    f"`{service.name}` connects to `localhost` in {reach.source}, which is its own container.",
                    "Use the other service's name.",
                    if_broken="fail" if reach.place.path == service.container.path or reach.is_routed else "warn",
                )


def strays(facts: Facts) -> list[Endpoint]:
    """The hosts in config files that no service is known to load, for which any stack's services will do."""
    services = [service for stack, service in each_service(facts) if stack.platform != "image"]
    owned = {
        setting.path for service in services for setting in service.own(Endpoint) if service.standings.of(setting.path)
    }
    owned |= {
        variable.path for service in services for given in service.env.values() for variable in service.behind(given)
    }
    return [
        setting
        for setting in facts.of(Endpoint)
        if setting.host not in ("", "localhost") and setting.path not in owned and not is_side_program(setting.path)
        if not any(setting.variable in service.own_env for service in services)
    ]


def hosts_anywhere(facts: Facts) -> dict[str, list[Host]]:
    found = defaultdict(list)
    for stack in facts.derived(stacks):
        for name, host in stack.hosts.items():
            found[name].append(host)
    return found


def _stray_hosts(facts: Facts) -> Iterator[Link]:
    hosts = facts.derived(hosts_anywhere)
    for setting in facts.derived(strays) if hosts else ():
        source = setting.name or posixpath.basename(setting.path)
        yield Link(
            (setting.path, source),
            setting.host,
            setting.host in hosts,
            setting,
            [host.place for host in hosts.get(setting.host, ())],
            f"{source} names the host `{setting.host}`, and the project has no such service.",
            "Use the same name on both sides.",
            if_broken="warn",
        )


def _dependencies(facts: Facts) -> Iterator[Link]:
    for stack, service in each_service(facts):
        for other in service.container.depends_on:
            host = stack.hosts.get(other.text)
            is_unsure = stack.is_open or other.text in facts.derived(_host_names)["compose"]
            yield Link(
                slot_of(stack, service, "depends_on"),
                other.text,
                host is not None,
                other,
                [host.place] if host else _alike(other.text, stack, facts),
                f"`{service.name}` depends on `{other.text}`, and {stack.path} has no such service.",
                "Correct the name, or add the service.",
                "ignore" if is_unsure else "fail",
            )


def _selectors(facts: Facts) -> Iterator[Link]:
    for stack in facts.derived(stacks):
        for name, host in stack.hosts.items():
            if host.front and host.front.selector:
                yield Link(
                    (stack.path, name, "selector"),
                    ", ".join(host.front.selector),
                    bool(host.services),
                    host.place,
                    [service.container for service in host.services],
                    f"The Service `{name}` selects `{', '.join(host.front.selector)}`, and no pod has those labels.",
                    "Give the selector and the pod template the same labels.",
                    "ignore" if "$" in str(host.front.selector) or stack.values else "warn",
                )
