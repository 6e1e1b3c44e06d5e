"""service_discovery: whether each host that a service names is there."""

import difflib
import posixpath
from collections.abc import Iterator

from pice_core.seams.deployment.needs import is_store, vocabulary
from pice_core.seams.deployment.overrides import overriding
from pice_core.seams.deployment.reaches import Reach
from pice_core.seams.deployment.services import Service
from pice_core.seams.deployment.stacks import Host, Stack, each_service, stacks
from pice_core.seams.deployment.standing import is_example
from pice_core.seams.facts import Facts, is_within
from pice_core.seams.links import Link, Weight
from pice_core.seams.problems import Located
from pice_core.seams.readers.endpoints import Endpoint
from pice_core.seams.readers.facts import ComposeFile, Declared, Read
from pice_core.seams.readers.platforms import LookUp, Registered
from pice_core.seams.regexes import regex
from pice_core.seams.topology.peers import hosts_anywhere, in_cluster, peers, slot_of, strays
from pice_core.text import some

_NAMES_A_PEER = regex(r"UR[LI]|DSN|DB|DATABASE|SQL|POSTGRES|PG|REDIS|MONGO|CACHE|BROKER|RABBIT|API")


def host_links(facts: Facts) -> Iterator[Link]:
    yield from _reached_hosts(facts)
    yield from _own_host(facts)
    yield from _stray_hosts(facts)
    yield from _registered_names(facts)
    yield from _dependencies(facts)
    yield from _selectors(facts)


def _reached_hosts(facts: Facts) -> Iterator[Link]:
    registered = {each.name for each in facts.of(Registered)}
    for stack, service, reach, host in facts.derived(peers):
        if reach.host in registered and not reach.port and reach.certainty != "sure":
            continue
        link = Link(
            # A name with dots that takes a service's place is an outside host.
            slot_of(stack, service, *[reach.host] * ("." in reach.host), *_setting_of(reach)),
            reach.host,
            host is not None,
            reach.place,
            [*([host.place] if host else _alike(reach.host, stack, facts)), *service.behind(reach.place)],
            f"`{service.name}` connects to `{reach.host}` in {reach.source}, "
            f"and {stack.path or 'the project'} has no such service.",
            f"Use one of its names ({some(sorted(stack.hosts), 8)}), or add the service.",
            _if_new(facts, stack, service, reach),
            "warn" if host is None and _is_left_over(service, reach) else "fail",
        )
        yield link
        yield from _nearer_hosts(link, stack, list(in_cluster(facts, stack, reach.host)))


def _alike(name: str, stack: Stack, facts: Facts) -> list[Located]:
    """The service that was probably meant, else the list of them."""
    names = [other for other in stack.hosts if name in other or other in name]
    names = names or [
        each.name for each in stack.services if stack.platform == "compose" and _is_such_a_store(each, name)
    ]
    names = names or difflib.get_close_matches(name, [other for other in stack.hosts if other[:2] == name[:2]], 1)
    return [stack.hosts[names[0]].place] if names else list(facts.under(ComposeFile, stack.path)[:1])


def _is_such_a_store(service: Service, name: str) -> bool:
    return is_store(service) and name in vocabulary(service)


def _if_new(facts: Facts, stack: Stack, service: Service, reach: Reach) -> Weight:
    is_in_code = reach.certainty == "coded"
    if reach.certainty == "guessed" or (is_in_code and not reach.port):
        return "ignore"
    if reach.host in facts.derived(hosts_anywhere) or service.container.network_mode or _is_a_chart(stack):
        return "ignore"
    if stack.is_open or stack.platform == "kubernetes" or is_in_code:
        return "warn"
    is_for_it_alone = reach.is_routed or _is_written_out(service, reach)  # an env file serves other set-ups too
    is_surely_a_peer = (reach.port and not reach.port_place) or _NAMES_A_PEER.search(reach.source)
    return "fail" if is_for_it_alone and is_surely_a_peer else "warn"


def _is_a_chart(stack: Stack) -> bool:
    return stack.platform == "kubernetes" and bool(stack.values)


def _setting_of(reach: Reach) -> tuple[str, ...]:
    """A variable is the same one wherever it is set, and a setting only within its file."""
    return (reach.place.path, reach.source) if isinstance(reach.place, Endpoint) else (reach.source,)


def _is_written_out(service: Service, reach: Reach) -> bool:
    return {place.path for place in service.behind(reach.place)} == {service.container.path}


def _is_surely_its_own(service: Service, reach: Reach) -> bool:
    """A web address may be meant for a browser."""
    return _is_written_out(service, reach) and not service.value(reach.source).startswith("http")


def _is_left_over(service: Service, reach: Reach) -> bool:
    """A variable in a shared file, for a host that the service's own code never asks for."""
    is_shared = isinstance(reach.place, Declared) and reach.place.origin in ("image", "env file")
    reads = {read.name for read in service.own(Read)} if is_shared and reach.source.endswith("_HOST") else set()
    return (
        bool(reads)
        and reach.source not in reads
        and not any(overriding(service, e) == reach.source for e in service.own(Endpoint))
    )


def _nearer_hosts(link: Link, stack: Stack, fronts: list[Host]) -> Iterator[Link]:
    """A Service in another set of manifests does not make up for the nearer one that answered on the base."""
    folder, paths = stack.path, frozenset(host.place.path for host in fronts)
    while folder and fronts:
        near = [host.place for host in fronts if is_within(host.place.path, folder)]
        there = [*near[:1], *link.there[1:]]
        yield link._replace(slot=(folder, *link.slot), holds=bool(near), there=there, if_new="ignore", elsewhere=paths)
        folder = posixpath.dirname(folder)


def _registered_names(facts: Facts) -> Iterator[Link]:
    registered = {each.name: each for each in facts.of(Registered)}
    look_ups: list[tuple[str, Located]] = [(each.name, each) for each in facts.of(LookUp)]
    look_ups += [
        (e.host, e) for e in facts.of(Endpoint) if registered and e.is_url and not e.port and ".java" in e.path
    ]
    for name, place in look_ups if registered else ():
        yield Link(
            (place.path, "registry"),
            name,
            name in registered,
            place,
            [registered[name]] if name in registered else [],
            f"This looks up `{name}`, and no application has that `spring.application.name`.",
            f"Use one of their names ({some(sorted(registered), 8)}).",
        )


def _own_host(facts: Facts) -> Iterator[Link]:
    """These never hold, and are reported only where they replace a service's name."""
    for stack, service in each_service(facts):
        for reach in service.addresses if stack.platform != "image" and not service.container.network_mode else ():
            is_in_an_example = isinstance(reach.place, Endpoint) and is_example(reach.place.path)  # may be for the host
            if (
                reach.host == "localhost"
                and not is_in_an_example
                and reach.port not in (*service.listens, *service.exposes)
            ):
                yield Link(
                    slot_of(stack, service, *_setting_of(reach)),
                    reach.host,
                    False,
                    reach.place,
                    service.behind(reach.place),
                    f"`{service.name}` connects to `localhost` in {reach.source}, which is its own container.",
                    "Use the other service's name.",
                    if_broken="fail" if reach.is_routed or _is_surely_its_own(service, reach) else "warn",
                )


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
            is_unsure = stack.is_open or other.text in facts.derived(hosts_anywhere)
            link = Link(
                slot_of(stack, service, "depends_on"),
                other.text,
                host is not None,
                other,
                [host.place] if host else _alike(other.text, stack, facts),
                f"`{service.name}` depends on `{other.text}`, and {stack.path} has no such service.",
                "Correct the name, or add the service.",
                "ignore" if is_unsure else "fail",
            )
            yield link
            if host:  # a neighbouring file that had such a service all along does not make up for its own
                definers = frozenset(each.place.path for each in facts.derived(hosts_anywhere)[other.text])
                is_its_own = host.place.path == other.path
                yield link._replace(slot=("own", *link.slot), holds=is_its_own, if_new="ignore", elsewhere=definers)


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
