"""Ports and sockets of programs that run side by side on one machine."""

import posixpath
import re
from collections.abc import Iterator

from msgspec.structs import replace

from pice_core.seams.deployment.port_settings import PortSetting, flagged_ports, is_listener
from pice_core.seams.deployment.stacks import each_service
from pice_core.seams.deployment.standing import (
    Standing,
    is_aside,
    is_dev_server_config,
    is_env_file,
    is_proxy_config,
    is_source,
    profiles_in,
)
from pice_core.seams.facts import Facts, is_within
from pice_core.seams.links import Link
from pice_core.seams.problems import Located
from pice_core.seams.readers.endpoints import Endpoint
from pice_core.seams.readers.facts import Text
from pice_core.seams.readers.outline import words
from pice_core.seams.readers.scripts import Step
from pice_core.seams.readers.servers import Listener, Socket
from pice_core.seams.readers.values import interpolate
from pice_core.seams.regexes import regex
from pice_core.seams.topology.claims import Claim, setting_links
from pice_core.text import some

_DEV_PROXY = regex(r"(?:^|/)(?:next\.config\.\w+|setupProxy\.js|proxy\.conf[\w.]*)$")
_NAMES_A_SERVER = {"api", "backend", "graphql"}
_OWN_PORT = ("PORT", "APP_PORT", "HTTP_PORT", "SERVER_PORT")
_FOR_A_CONTAINER = regex(r"docker|prod|k8s|kubernetes|entry", re.I)


def names_a_server(name: str) -> bool:
    return not _NAMES_A_SERVER.isdisjoint(words(name))


def local_links(facts: Facts) -> Iterator[Link]:
    yield from _socket_links(facts)
    addresses = [each for each in facts.of(Endpoint) if each.host == "localhost" and each.port]
    in_containers = {
        reach.place for _, service in each_service(facts) for reach in service.addresses if reach.is_routed
    }
    on_the_host: dict[tuple[str, str], Endpoint] = {}  # a proxy's first mention of each port
    for address in addresses:
        if is_proxy_config(address.path) and "listen" not in address.name:
            if address not in in_containers:
                on_the_host.setdefault((address.path, address.port), address)
                yield from _proxy_links(facts, address)
        elif address.is_url and not is_aside(address.path):
            yield from _address_links(facts, address)
    for address in on_the_host.values():
        yield from _published_links(facts, address)


def _proxys_claim(address: Endpoint) -> Claim:
    return Claim((address.path,), address.port, [address], f"{posixpath.basename(address.path)} sends traffic to")


def _folder_around(address: Endpoint) -> str:
    """The one above its config's own."""
    return posixpath.dirname(posixpath.dirname(address.path))


def _proxy_links(facts: Facts, address: Endpoint) -> Iterator[Link]:
    """A proxy that is installed on a server goes with the scripts and units that lie nearest to its config."""
    claim, around = _proxys_claim(address), _folder_around(address)
    near = [each for each in facts.derived(_settings) if is_within(each.place.path, around)]
    started = [each for each in near if isinstance(each.place, Step)]
    yield from (
        link._replace(if_broken="warn") for link in setting_links(claim, "the server", started if around else [])
    )


def _published_links(facts: Facts, address: Endpoint) -> Iterator[Link]:
    """Or it stands in front of a container, whose mapping is all that serves the port."""
    claim, around = _proxys_claim(address), _folder_around(address)
    for stack, service in each_service(facts):
        if not is_within(stack.path, around) or is_aside(stack.path) or profiles_in(stack.path) & {"dev", "test"}:
            continue
        published = {service.filled(each.label): each for each in service.container.published}
        is_served = address.port in facts.derived(_served) or address.port in service.numbered(published.values())
        if published and all(map(str.isdigit, published)) and (address.port in published or not is_served):
            link = claim.link(service.name, published, stack.path, service.name)
            message = f"{claim.user} port {claim.port}, but `{service.name}` is published on {some(sorted(published))}."
            yield link._replace(message=message, if_replaced="warn")


def _address_links(facts: Facts, address: Endpoint) -> Iterator[Link]:
    """Of one in an env file, in a dev server's proxy, or under a name that says that it is an API's."""
    is_proxied = bool(is_dev_server_config(address.path) or _DEV_PROXY.search(address.path))
    is_proxied |= address.path.endswith("package.json") and address.name == "proxy"
    is_named, is_in_env = names_a_server(f"{address.name} {address.variable}"), is_env_file(address.path)
    if not (is_proxied or is_named or is_in_env):
        return
    source = address.variable or address.name or posixpath.basename(address.path)
    claim = Claim((address.path, source), address.port, [address], f"{source} points at localhost")
    is_relied_on = is_proxied or (is_named and is_in_env)
    if not (is_proxied or is_named) and is_listener(replace(address, host="")):
        # A program's own public address may be a proxy's or a mapping's, unless the same file gives it that port.
        own = [each for each in facts.derived(_settings) if each.place.path == address.path and each.name in _OWN_PORT]
        links = setting_links(claim, "the server", own if "FRONT" not in source else [])
        yield from (link._replace(if_broken="warn") for link in links)
        return
    if is_relied_on:
        others = [each for each in facts.derived(_settings) if is_in_env or each.place.path != address.path]
        yield from (
            link for link in setting_links(claim, "the server", others) if link.holds or link.if_broken == "fail"
        )
    server = facts.derived(_served).get(address.port)
    yield Link(
        claim.slot,
        address.port,
        server is not None,
        address,
        [server] if server else [],
        f"{source} points at localhost:{address.port}, where nothing in the project listens.",
        "Use the same port on both sides.",
        if_broken="fail" if is_relied_on else "warn",
    )


def _served(facts: Facts) -> dict[str, Located]:
    services = [service for _, service in each_service(facts)]
    served: dict[str, Located] = {s.filled(port.label): port for s in services for port in s.container.published}
    served |= {port: place for service in services if service.folders for port, place in service.listens.items()}
    return served | {setting.port: setting.place for setting in reversed(facts.derived(_settings))}


def _settings(facts: Facts) -> list[PortSetting]:
    """Where nothing says how a program is started, a script outranks an env file, and that a config file."""
    scripts: list[tuple[Text | Step, str]] = [(each, each.label) for each in facts.of(Text)]
    scripts += [(each, "") for each in facts.of(Step)]
    found = [
        PortSetting((script.path, label), "", port, script, _unless_for_a_container(script.path, Standing.COMMAND))
        for script, label in scripts
        for port in flagged_ports(interpolate(script.text, {}))
    ]
    found += [
        PortSetting((each.path, ""), "", each.port, each, Standing.CODE) for each in facts.of(Listener) if each.port
    ]
    for each in facts.of(Endpoint):
        is_in_env = is_env_file(each.path)
        if is_listener(each, is_store=is_in_env):
            standing = Standing.VARIABLE if is_in_env else Standing.CODE if is_source(each.path) else Standing.CONFIG
            standing = Standing.EXAMPLE if is_aside(each.path) else _unless_for_a_container(each.path, standing)
            found.append(PortSetting((each.path, each.name), each.name, each.port, each, standing))
    return sorted(found, key=lambda setting: -setting.standing)


def _unless_for_a_container(path: str, standing: Standing) -> Standing:
    return Standing.EXAMPLE if _FOR_A_CONTAINER.search(path) else standing


def _socket_links(facts: Facts) -> Iterator[Link]:
    for socket in (each for each in facts.of(Socket) if each.is_proxied):
        alike = [each for each in facts.of(Socket) if posixpath.basename(each.name) == posixpath.basename(socket.name)]
        bound = [each for each in alike if not each.is_proxied]
        link = Link(
            (socket.path, "socket"),
            socket.name,
            any(each.name == socket.name for each in bound),
            socket,
            bound,
            f"{socket.path} sends traffic to the socket `{socket.name}`, which nothing in the project binds.",
            "Use the same socket on both sides.",
        )
        yield link
        yield link._replace(slot=("by name", *link.slot), holds=bool(bound))  # its folder may be a variable or a mount
