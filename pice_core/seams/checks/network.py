"""network_topology: whether services agree on ports, and share a network."""

from collections.abc import Iterable, Iterator

from pice_core.seams.checks.discovery import peers, slot_of
from pice_core.seams.checks.links import Link
from pice_core.seams.checks.services import Reach, Service, flagged_ports
from pice_core.seams.checks.stacks import Host, Stack, each_service, stacks
from pice_core.seams.facts import Facts
from pice_core.seams.problems import Located
from pice_core.seams.readers.facts import Address, ComposeFile, Declared, KubeService, Quantity, Text
from pice_core.seams.readers.values import interpolate
from pice_core.text import some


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
    for stack, service, reach, host in peers(facts):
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
                slot_of(stack, service, "networks"),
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
    direct |= {port: script for script in facts.of(Text) for port in flagged_ports(interpolate(script.text, {}))}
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
        slot = slot_of(stack, service, reach.source, reach.host)
        yield port_link(slot, str(known.ports[0]), reach.place, user, reach.host, served)
    elif reach.port.isdigit() and served and all(map(str.isdigit, served)):
        user = f"`{service.name}` connects in {reach.source} to `{reach.host}` on"
        link = port_link(
            slot_of(stack, service, reach.source, reach.host), reach.port, reach.place, user, reach.host, served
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
                slot = slot_of(stack, service, "traefik" if port.label == "traefik" else user.rpartition(" ")[2])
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
            slot_of(stack, service, "network"),
            target.name,
            bool(mine & theirs),
            next(iter(service.container.networks), service.container),
            [next(iter(target.container.networks), target.container), reach.place],
            f"`{service.name}` connects to `{target.name}`, but they share no network: "
            f"one is on {some(sorted(mine))}, the other on {some(sorted(theirs))}.",
            "Put both on one network.",
            "ignore" if reach.is_in_code or stack.is_open else "fail" if reach.place.path == stack.path else "warn",
        )
