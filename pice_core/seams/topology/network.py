"""network_topology: whether services agree on ports, and share a network."""

from collections.abc import Iterable, Iterator

from pice_core.seams.deployment.images import image_name
from pice_core.seams.deployment.needs import may_use
from pice_core.seams.deployment.reaches import Reach
from pice_core.seams.deployment.services import Service
from pice_core.seams.deployment.stacks import Host, Stack, each_service, stacks
from pice_core.seams.deployment.standing import is_env_file
from pice_core.seams.facts import Facts
from pice_core.seams.links import Link, Weight
from pice_core.seams.problems import Located
from pice_core.seams.readers.facts import ComposeFile, KubeService, Text
from pice_core.seams.readers.values import interpolate
from pice_core.seams.regexes import regex
from pice_core.seams.topology.claims import Claim, claim_links
from pice_core.seams.topology.local import local_links
from pice_core.seams.topology.peers import hosts_anywhere, peers, slot_of, strays
from pice_core.seams.topology.platforms import platform_links
from pice_core.text import some

_BINDS = regex(r"(?:--host(?:name)?|--bind|(?<!\S)-[bHS]|runserver)[= ]+[\"']?(0\.0\.0\.0|127\.0\.0\.1|localhost)\b")
_BIND_VARIABLE = regex(r"(?:(?:APP|SERVER|HTTP|UVICORN|FLASK_RUN|ROCKET)_)?(?:HOST(?:NAME)?|ADDRESS|BIND\w*|LISTEN\w*)")


def network_links(facts: Facts) -> Iterator[Link]:
    for stack, service, reach, host in facts.derived(peers):
        if host and host.services != [service]:
            yield from _reached_port(stack, service, reach, host)
            if stack.platform == "compose":
                yield from _shared_network(stack, service, reach, host.services[0])
    for stack, service in each_service(facts):
        yield from _own_ports(stack, service)
        yield from _interface(stack, service)
        yield from _joined_networks(facts, stack, service)
    for stack in facts.derived(stacks):
        for name, host in stack.fronts:
            if host.front:
                yield from _target_ports(stack, name, host.front, host.services)
    yield from _exposed_ports(facts)
    yield from _stray_ports(facts)
    yield from local_links(facts)
    yield from platform_links(facts)


def _front_ports(stack: Stack, front: KubeService) -> dict[str, Located]:
    return {interpolate(port.text, stack.values): port for port in front.ports}


def _reached_port(stack: Stack, service: Service, reach: Reach, host: Host) -> Iterator[Link]:
    target = host.services[0] if host.services else None
    known = target.known if target else None
    source = reach.port_source or reach.source
    claim = Claim(
        slot_of(stack, service, source, reach.host),
        reach.port,
        [*service.behind(reach.port_place or reach.place), *([reach.place] if reach.port_place else [])],
        f"`{service.name}` connects in {source} to `{reach.host}` on",
    )
    if reach.port.isdigit():
        claim = claim._replace(if_new=_if_new(reach, host))
    elif target and known and known.ports and known.is_store and not _names_a_port(service, target.listens):
        claim = claim._replace(port=str(known.ports[0]), user=f"{claim.user} the usual")
    else:
        return
    if host.front:
        if (served := _front_ports(stack, host.front)) and all(map(str.isdigit, served)):
            link = claim.link(reach.host, served)
            yield link._replace(there=[*(target or service).behind(link.there[0]), *link.there[1:]])
    elif target:
        yield from claim_links(claim, target, target.numbered(target.container.published))


def _if_new(reach: Reach, host: Host) -> Weight:
    if reach.certainty != "sure":
        return "ignore"
    if host.front:
        return "fail"
    target = host.services[0]
    is_hosts_side = any(port.label == reach.port != port.text for port in target.container.published)
    is_sure = is_hosts_side or target.is_known_store
    is_shared = is_env_file((reach.port_place or reach.place).path)  # with other set-ups
    return "ignore" if not target.listens else "fail" if is_sure and not is_shared else "warn"


def _names_a_port(service: Service, ports: Iterable[str]) -> bool:
    named = {service.value(name) for name in service.env} | {reach.port for reach in service.reaches}
    return not named.isdisjoint(ports)


def _own_ports(stack: Stack, service: Service) -> Iterator[Link]:
    container = service.container
    claims: list[tuple[str, Iterable[Text]]] = [
        (f"{stack.path} sends traffic to", container.published),
        (f"{container.path} declares", container.exposed),
    ]
    for user, ports in claims:
        for port in ports:
            if (number := service.port_in(port)).isdigit():
                slot = slot_of(stack, service, "traefik" if port.label == "traefik" else user.rpartition(" ")[2])
                yield from claim_links(Claim(slot, number, service.behind(port), user), service)
    if (routed := service.value("VIRTUAL_PORT")).isdigit():  # for nginx-proxy
        slot, places = slot_of(stack, service, "VIRTUAL_PORT"), service.behind(service.env["VIRTUAL_PORT"])
        yield from claim_links(Claim(slot, routed, places, "VIRTUAL_PORT names"), service)
    for reach in service.addresses:
        if reach.host == "localhost" and reach.is_routed and reach.port:  # a proxy in the same container
            slot = slot_of(stack, service, reach.source)
            yield from claim_links(Claim(slot, reach.port, [reach.place], f"{reach.source} sends traffic to"), service)


def _exposed_ports(facts: Facts) -> Iterator[Link]:
    """EXPOSE has no effect where a deployment names the ports itself."""
    deployed = {
        service.stage.path
        for _, service in each_service(facts)
        if service.stage and (service.container.published or service.container.exposed)
    }
    for stack, service in each_service(facts):
        exposed = service.stage.exposed if service.stage and stack.platform == "image" else ()
        for port, place in service.numbered(exposed).items():
            claim = Claim(slot_of(stack, service, "exposes"), port, [place], "The image exposes")
            for link in claim_links(claim, service):
                yield link._replace(if_broken="ignore", if_replaced="warn") if stack.path in deployed else link


def _interface(stack: Stack, service: Service) -> Iterator[Link]:
    """A server that binds the loopback address gets nothing from outside its container."""
    ports = [*service.container.published, *service.exposes.values()]
    if not ports or service.container.network_mode or any(reach.is_routed for reach in service.addresses):
        return
    bound: list[tuple[str, Located]] = [(host, c) for c in service.commands for host in _BINDS.findall(c.text)]
    bound = bound or [
        (service.value(n).partition(":")[0], v) for n, v in service.env.items() if _BIND_VARIABLE.fullmatch(n)
    ]
    for host, place in bound:
        if host in ("0.0.0.0", "127.0.0.1", "localhost"):
            yield Link(
                slot_of(stack, service, "interface"),
                host,
                host == "0.0.0.0",
                place,
                ports[:1],
                f"`{service.name}` listens on {host} alone, so nothing outside its container can reach it.",
                "Listen on 0.0.0.0.",
            )


def _target_ports(stack: Stack, name: str, front: KubeService, services: list[Service]) -> Iterator[Link]:
    variant = []  # one of several files that each deploy it in their own way
    if sum(name == other for other, _ in stack.fronts) > 1:
        variant = [front.path]
        services = [service for service in services if service.container.path == front.path] or services
    named: dict[str, Located] = {port.label: port for s in services for port in s.container.exposed if port.label}
    declared = {port: place for service in services for port, place in service.exposes.items()}
    for target in front.targets if services else ():
        port = interpolate(target.text, stack.values)
        server = next((s for s in services if port in s.exposes or port in s.listens), services[0])
        claim = Claim(
            (stack.path, *variant, name, "targetPort"),
            port,
            server.behind(target),
            f"The Service `{name}` sends traffic to",
        )
        if port.isdigit():
            yield from claim_links(claim._replace(if_new="ignore" if port in declared else "warn"), server)
        elif "$" not in port and (named or declared):
            yield claim._replace(if_new="warn" if stack.values else "fail").link(server.name, named or declared)


def _stray_ports(facts: Facts) -> Iterator[Link]:
    hosts = facts.derived(hosts_anywhere)
    for setting in facts.derived(strays) if hosts else ():
        served: dict[str, Located] = {}
        for host in hosts.get(setting.host, ()) if setting.port else ():
            served |= {port.text: port for port in host.front.ports} if host.front else {}
            for service in () if host.front else host.services:
                served |= service.listens or service.numbered(service.container.published) | service.exposes
        if served:
            user = f"{setting.name or setting.path} reaches `{setting.host}` on"
            claim = Claim((setting.path, setting.name, setting.host), setting.port, [setting], user)
            yield claim.link(setting.host, served)._replace(if_broken="warn")


def _joined_networks(facts: Facts, stack: Stack, service: Service) -> Iterator[Link]:
    reached = {reach.host for reach in service.reaches}
    for other in service.container.depends_on:  # with no address in sight
        target = stack.hosts[other.text].services[0] if other.text in stack.hosts.keys() - reached else None
        if target and may_use(service, target) and not service.container.network_mode:
            yield from _shared_network(stack, service, Reach(other.text, "", other, "", "guessed"), target)
    yield from _traefiks_network(stack, service)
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


def _traefiks_network(stack: Stack, service: Service) -> Iterator[Link]:
    routed = next((port for port in service.container.published if port.label == "traefik"), None)
    for proxy in stack.services if routed else ():
        if routed and proxy is not service and image_name(proxy.image) == "traefik":
            yield from _shared_network(stack, proxy, Reach(service.name, "", routed, "", "guessed"), service)
    for label in service.container.labels if stack.platform == "compose" else ():
        network = service.as_deployed(label.partition("=")[2])
        yield Link(
            slot_of(stack, service, "traefik's network"),
            network,
            network in _networks(service),
            routed or service.container,
            [next(iter(service.container.networks), service.container)],
            f"Traefik reaches `{service.name}` over `{network}`, and `{service.name}` is not on that network.",
            "Put both on one network.",
        )


def _networks(service: Service) -> set[str]:
    return {network.text for network in service.container.networks} or {service.container.network_mode or "default"}


def _shared_network(stack: Stack, service: Service, reach: Reach, target: Service) -> Iterator[Link]:
    if ":" not in service.container.network_mode + target.container.network_mode:  # which shares another's
        mine, theirs = _networks(service), _networks(target)
        is_unsure = reach.certainty != "sure" or stack.is_open
        yield Link(
            slot_of(stack, service, "network"),
            target.name,
            bool(mine & theirs),
            next(iter(service.container.networks), service.container),
            [next(iter(target.container.networks), target.container), reach.place],
            f"`{service.name}` connects to `{target.name}`, but they share no network: "
            f"one is on {some(sorted(mine))}, the other on {some(sorted(theirs))}.",
            "Put both on one network.",
            "ignore" if is_unsure else "fail" if reach.place.path == stack.path else "warn",
        )
