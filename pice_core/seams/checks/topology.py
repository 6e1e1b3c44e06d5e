"""service_discovery, network_topology and cold_start_order: whether services can find, reach and await each other."""

import re
from collections.abc import Iterable, Iterator
from typing import Literal

from pice_core.seams.checks.links import Link
from pice_core.seams.checks.services import Reach, Service, flagged_ports
from pice_core.seams.checks.stacks import Host, Stack, each_service, stacks
from pice_core.seams.facts import Facts
from pice_core.seams.problems import Located
from pice_core.seams.readers.facts import Address, ComposeFile, Declared, KubeService, Quantity, Text
from pice_core.seams.readers.values import interpolate
from pice_core.text import some

_WAITS = re.compile(r"wait|/dev/tcp|\b(?:until|while|nc|pg_isready|mysqladmin|dockerize|nslookup)\b")
_SWARM_FILE = re.compile(r"(?:stack|swarm)[\w.-]*\.ya?ml$")  # Swarm ignores depends_on
_HEALTHY, _FINISHED = "service_healthy", "service_completed_successfully"


def _slot(stack: Stack, service: Service, *rest: str) -> tuple[str, ...]:
    return stack.path, service.name, *rest


def _host_names(facts: Facts) -> dict[str, dict[str, Host]]:
    """By platform, across all stacks."""
    names: dict[str, dict[str, Host]] = {"compose": {}, "kubernetes": {}, "image": {}}
    for stack in facts.derived(stacks):
        names[stack.platform] |= stack.hosts
    return names


def _peers(facts: Facts) -> Iterator[tuple[Stack, Service, Reach, Host | None]]:
    for stack, service in each_service(facts):
        if stack.platform != "image" and service.container.network_mode != "host":
            for reach in service.reaches:
                if reach.host not in service.container.known_hosts:
                    yield stack, service, reach, _resolve(facts, stack, reach.host)
    for stack in facts.derived(stacks):  # an ingress is no container, and reaches services all the same
        for address in facts.under(Address, stack.path) if stack.platform == "kubernetes" else ():
            if address.is_routed and address.path.endswith((".yaml", ".yml")):
                reach = Reach(address.host, address.port, address, "its backend")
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


def host_links(facts: Facts) -> Iterator[Link]:
    for stack, service, reach, host in _peers(facts):
        if reach.source.endswith("PORT"):
            continue
        is_elsewhere = reach.host in facts.derived(_host_names)[stack.platform]
        if_new: Literal["fail", "warn", "ignore"] = "fail" if reach.port or "_" in reach.source else "warn"
        if stack.is_open or is_elsewhere or stack.platform == "kubernetes" or reach.is_in_code:
            if_new = "ignore" if is_elsewhere or (reach.is_in_code and not reach.port) else "warn"
        elif reach.place.path != service.container.path and not isinstance(reach.place, Address):
            if_new = "warn"  # an env file may serve other set-ups too
        yield Link(
            _slot(stack, service, reach.source),
            reach.host,
            host is not None,
            reach.place,
            [host.place] if host else _alike(reach.host, stack, facts),
            f"`{service.name}` connects to `{reach.host}` in {reach.source}, "
            f"and {stack.path or 'the project'} has no such service.",
            f"Use one of its names ({some(sorted(stack.hosts), 8)}), or add the service.",
            if_new,
        )
    for stack, service in each_service(facts):
        for other in service.container.depends_on:
            host = stack.hosts.get(other.text)
            is_unsure = stack.is_open or other.text in facts.derived(_host_names)["compose"]
            yield Link(
                _slot(stack, service, "depends_on"),
                other.text,
                host is not None,
                other,
                [host.place] if host else _alike(other.text, stack, facts),
                f"`{service.name}` depends on `{other.text}`, and {stack.path} has no such service.",
                "Correct the name, or add the service.",
                "ignore" if is_unsure else "fail",
            )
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


def ports_of(services: Iterable[Service]) -> dict[str, Located]:
    return {port: place for service in services for port, place in (service.listens or service.exposes).items()}


def port_link(
    slot: tuple[str, ...], port: str, here: Located, user: str, name: str, served: dict[str, Located]
) -> Link:
    return Link(
        slot,
        port,
        port in served,
        here,
        [served[port]] if port in served else list(served.values()),
        f"{user} port {port}, but `{name}` listens on {some(sorted(served))}.",
        "Use the same port on both sides.",
    )


def network_links(facts: Facts) -> Iterator[Link]:
    for stack, service, reach, host in _peers(facts):
        if host and host.services != [service]:
            yield from _reached_port(stack, service, reach, host)
            if stack.platform == "compose":
                yield from _shared_network(stack, service, reach, host.services[0])
    yield from _local_links(facts)
    for stack, service in each_service(facts):
        yield from _own_ports(stack, service)
        for other in () if service.reaches else service.container.depends_on:  # its code is not understood
            store = stack.hosts[other.text].services[0] if other.text in stack.hosts else None
            if store and store.known and store.known.is_store:
                yield from _shared_network(stack, service, Reach(other.text, "", other, "", is_in_code=True), store)
        for network in service.container.networks:
            yield Link(
                _slot(stack, service, "networks"),
                network.text,
                network.text in (*stack.networks, "default"),
                network,
                facts.under(ComposeFile, stack.path),
                f"`{service.name}` joins the network `{network.text}`, which {stack.path} does not define.",
                "Correct the name, or define it under `networks`.",
                "warn",
            )
    for stack in facts.derived(stacks):
        for name, host in stack.hosts.items():
            if host.front:
                yield from _target_ports(stack, name, host.front, host.services)


def _local_links(facts: Facts) -> Iterator[Link]:
    """For programs run side by side on one machine, as an env file or a dev server's proxy has them."""
    wanted = [address for address in facts.of(Address) if address.host == "localhost"]
    if not wanted:
        return
    direct: dict[str, Located] = {f"{q.value:.0f}": q for q in facts.of(Quantity) if q.meaning == "listens" and q.value}
    direct |= {port: script for script in facts.of(Text) for port in flagged_ports(script.text)}
    direct |= {v.value: v for v in facts.of(Declared) if v.origin == "env file" and v.name.endswith("PORT")}
    published = {s.filled(port.label): port for _, s in each_service(facts) for port in s.container.published}
    for address in wanted:
        server = direct.get(address.port) or published.get(address.port)
        yield Link(
            (address.path, address.variable),
            address.port,
            server is not None,
            address,
            [server] if server else [],
            f"{address.variable or 'This'} points at localhost:{address.port}, where nothing in the project listens.",
            "Use the same port on both sides.",
            if_broken="fail" if address.is_routed else "warn",
        )


def _reached_port(stack: Stack, service: Service, reach: Reach, host: Host) -> Iterator[Link]:
    served = ports_of(host.services)
    published = [port for target in host.services for port in target.container.published]
    if host.front:
        served = {interpolate(port.text, stack.values): port for port in host.front.ports}
    elif not served:
        served = {host.services[0].filled(port.text): port for port in published}
    known = host.services[0].known if host.services else None
    if not reach.port and known and known.ports and known.is_store and not _names_a_port(service, served):
        user = f"`{service.name}` connects in {reach.source} to `{reach.host}` on the usual"
        slot = _slot(stack, service, reach.source, reach.host)
        yield port_link(slot, str(known.ports[0]), reach.place, user, reach.host, served)
    elif reach.port.isdigit() and served and all(map(str.isdigit, served)):
        user = f"`{service.name}` connects in {reach.source} to `{reach.host}` on"
        link = port_link(
            _slot(stack, service, reach.source, reach.host), reach.port, reach.place, user, reach.host, served
        )
        target = host.services[0] if host.services else None
        is_hosts_side = any(port.label == reach.port for port in published)
        is_sure = host.front or (
            target and target.listens and (is_hosts_side or (target.known and target.known.is_store))
        )
        is_worth_a_word = target and target.listens and not reach.is_in_code
        yield link._replace(
            if_new="fail" if is_sure and not reach.is_in_code else "warn" if is_worth_a_word else "ignore"
        )


def _names_a_port(service: Service, ports: Iterable[str]) -> bool:
    named = {service.value(name) for name in service.env} | {reach.port for reach in service.reaches}
    return not named.isdisjoint(ports)


def _own_ports(stack: Stack, service: Service) -> Iterator[Link]:
    container, name = service.container, service.name
    claims: list[tuple[str, Iterable[Text], dict[str, Located]]] = [
        (f"{stack.path} sends traffic to", container.published, ports_of([service])),
        (f"{container.path} declares", container.exposed, service.listens or service.image_ports),
    ]
    if stack.platform == "image" and service.stage:
        claims.append(("The image exposes", service.stage.exposed, service.listens))
    for user, ports, served in claims:
        for port in ports if served else ():
            if (number := service.filled(port.text)).isdigit():
                slot = _slot(stack, service, "traefik" if port.label == "traefik" else user.rpartition(" ")[2])
                yield port_link(slot, number, port, user, name, served)


def _target_ports(stack: Stack, name: str, front: KubeService, services: list[Service]) -> Iterator[Link]:
    named: dict[str, Located] = {port.label: port for s in services for port in s.container.exposed if port.label}
    served = {port: place for service in services for port, place in (service.exposes or service.listens).items()}
    for target in front.targets if served else ():
        if "$" not in (port := interpolate(target.text, stack.values)):
            user = f"The Service `{name}` sends traffic to"
            known = served | ports_of(services) if port.isdigit() else named or served
            link = port_link((stack.path, name, "targetPort"), port, target, user, services[0].name, known)
            yield link._replace(if_new="warn" if port.isdigit() or stack.values else "fail")


def _networks(service: Service) -> set[str]:
    return {network.text for network in service.container.networks} or {"default"}


def _shared_network(stack: Stack, service: Service, reach: Reach, target: Service) -> Iterator[Link]:
    if not (service.container.network_mode or target.container.network_mode):
        mine, theirs = _networks(service), _networks(target)
        yield Link(
            _slot(stack, service, "network"),
            target.name,
            bool(mine & theirs),
            next(iter(service.container.networks), service.container),
            [next(iter(target.container.networks), target.container), reach.place],
            f"`{service.name}` connects to `{target.name}`, but they share no network: "
            f"one is on {some(sorted(mine))}, the other on {some(sorted(theirs))}.",
            "Put both on one network.",
            "ignore" if reach.is_in_code or stack.is_open else "fail" if reach.place.path == stack.path else "warn",
        )


def _awaited(stack: Stack, service: Service) -> dict[str, bool]:
    """Each service that starts before this one, and whether it is ready by then."""
    found: dict[str, bool] = {}
    waiting = [service]
    while waiting:
        for name, other in {other.text: other for other in waiting.pop().container.depends_on}.items():
            if name not in found and name in stack.hosts:
                waiting += stack.hosts[name].services
            found[name] = found.get(name, False) or other.label in (_HEALTHY, _FINISHED)
    return found


def start_links(facts: Facts) -> Iterator[Link]:
    for stack, service in each_service(facts):
        if _SWARM_FILE.search(stack.path):
            continue
        yield from _health_conditions(stack, service)
        awaited = _awaited(stack, service)
        script = " ".join(
            [service.container.waits, *(command.text for command in service.commands if not command.label)]
        )
        uses = {reach.host: reach for reach in service.reaches if reach.host in stack.hosts}
        # A store that it was told to wait for, and a job such as a migration, are needed with no address in sight.
        unseen = [
            s.name for s in stack.services if _is_job(s) or (s.known and s.known.is_store and not service.reaches)
        ]
        for name in dict.fromkeys([*uses, *unseen] if stack.platform == "compose" else uses):
            host, reach = stack.hosts[name], uses.get(name)
            if not host.services or (target := host.services[0]) is service:
                continue
            is_store = bool(target.known and target.known.is_store)
            polls = bool(_WAITS.search(script)) and (name in script or not any(other in script for other in uses))
            is_new_risk = is_store and reach and not reach.is_in_code and stack.platform == "compose"
            entry = next((other for other in service.container.depends_on if other.text == target.name), None)
            if not (reach or entry) and target.name in awaited:  # only on the way to another service
                continue
            link = Link(
                _slot(stack, service, target.name),
                "started",
                polls or target.name in awaited,
                entry or service.container,
                [host.place, *([reach.place] if reach else [])],
                f"`{service.name}` needs `{target.name}` when it starts, and does not wait for it.",
                f"List `{target.name}` under its `depends_on`."
                if stack.platform == "compose"
                else "Wait in an init container.",
                "warn" if is_new_risk else "ignore",
                "fail" if is_store or _is_job(target) or isinstance(reach and reach.place, Address) else "warn",
            )
            yield link
            yield link._replace(
                value="ready",
                holds=polls or awaited.get(target.name, False),
                message=f"`{service.name}` no longer waits for `{target.name}` to be ready, only for it to start.",
                mend=f"Give it `condition: {_FINISHED if _is_job(target) else _HEALTHY}`.",
                if_new="ignore",
                implied_by="started",
            )


def _is_job(service: Service) -> bool:
    return bool(re.search(r"migrat|prestart|\binit\b|_init|setup|flyway|liquibase", service.name))


def _health_conditions(stack: Stack, service: Service) -> Iterator[Link]:
    for other in service.container.depends_on:
        if other.label == _HEALTHY and (host := stack.hosts.get(other.text)):
            target = host.services[0]
            is_official = target.known and target.known.is_store and "/" not in target.image
            yield Link(
                _slot(stack, service, other.text, "healthcheck"),
                other.label,
                bool(target.probes),
                other,
                [host.place],
                f"`{service.name}` waits for `{other.text}` to be healthy, but `{other.text}` has no healthcheck.",
                "Give it one, or Compose will refuse to start.",
                "fail" if is_official and not stack.is_open else "ignore",
            )
