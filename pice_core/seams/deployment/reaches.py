"""The hosts that a service connects to: in its variables, its commands, its config files and its code."""

import posixpath
import re
from collections.abc import Iterator
from typing import TYPE_CHECKING, Literal, NamedTuple

from pice_core.seams.deployment.overrides import overriding
from pice_core.seams.deployment.standing import Standing, is_proxy_config
from pice_core.seams.problems import Located
from pice_core.seams.readers.endpoints import Endpoint
from pice_core.seams.readers.outline import words
from pice_core.seams.readers.scripts import WAITS
from pice_core.seams.readers.servers import Backend
from pice_core.seams.readers.values import addresses_in, addresses_of, interpolate, local_address, service_name
from pice_core.seams.regexes import regex

if TYPE_CHECKING:
    from pice_core.seams.deployment.services import Service

# It is surely an address that the service uses; or is one in its code, which may never run; or only may be one.
type Certainty = Literal["sure", "coded", "guessed"]

_HOST = r"[\"']?(?P<host>[a-z][\w.-]*)[\"']?"
_HOST_FLAG = regex(rf"(?:\s-h |--host(?:name)?[= ]|nslookup ){_HOST}(?:.*? (?:-[pP] ?|--port[= ])(?P<port>\d+))?")
_IN_COMMAND = (
    regex(rf"(?<![\w/@.:${{-]){_HOST}:(?P<port>\d{{2,5}})(?![\w.:-])"),
    regex(rf"\bnc(?: -\w+(?: ?\d+)?)* {_HOST} [\"']?(?P<port>\d+)"),
    _HOST_FLAG,
)
_DOTTED = regex(r"(?:^|//)([a-z][\w-]*(?:\.[a-z][\w-]*)+)(?::(\d+))?")
_ENDS_IN_HOST = regex(r"(?i:host(?:_?name)?|server|addr(?:ess)?)$")
_NAMES_A_HOST = regex(r"(?i:host(?:_?name)?)$|(?:DB|DATABASE|SQL|POSTGRES|REDIS|MONGO)_(?:SERVER|ADDR)$")
_FOR_A_BROWSER = regex(r"PUBLIC|^VITE_|^REACT_APP|^VUE_APP|EXTERNAL|FRONTEND|SITE|REDIRECT|CALLBACK|BROWSER")


class Reach(NamedTuple):
    """A service's use of a host."""

    host: str
    port: str
    place: Located
    source: str  # the variable or the setting, or a word for where else it is written
    certainty: Certainty = "sure"
    port_place: Located | None = None  # where that is a setting of its own
    port_source: str = ""
    is_routed: bool = False  # a proxy sends requests there
    is_awaited: bool = False  # this is no use of it, but a wait for it


def reaches(service: Service) -> Iterator[Reach]:
    yield from _in_variables(service)
    yield from _in_commands(service)
    yield from _in_probes(service)
    proxied = service.in_force(Backend)
    yield from (Reach(each.host, each.port, each, posixpath.basename(each.path), is_routed=True) for each in proxied)
    read = {(address.path, address.line) for address in proxied}
    yield from (reach for reach in _in_files(service) if (reach.place.path, reach.place.line) not in read)


def _in_variables(service: Service) -> Iterator[Reach]:
    is_stock = service.known and (service.known.is_store or not (service.stage or service.container.mounts))
    for name, place in service.env.items():
        if place.origin == "env file" and is_stock:  # the file is for its clients too
            continue
        value = service.value(name)
        if (default := interpolate(place.value, {})) != value:
            yield from (Reach(*address, place, f"the default of {name}") for address in addresses_of(name, default))
        is_named = "://" in value or _NAMES_A_HOST.search(name) or (":" in value and _ENDS_IN_HOST.search(name))
        for host, port in addresses_of(name, value):
            yield _with_port(service, Reach(host, port, place, name, "sure" if is_named else "guessed"))
        for host, port in _DOTTED.findall(value):  # a service may be named so, though few are
            yield from () if service_name(host) else [Reach(host, port, place, name, "guessed")]
        if name.endswith("ADVERTISED_LISTENERS"):  # a broker's own name, which its clients are sent on to
            hosts = filter(None, map(service_name, re.findall(r"://([\w.-]+)", value)))
            yield from (Reach(host, "", place, name, "guessed") for host in hosts)
        if (own_port := local_address(name, value)) is not None and not _FOR_A_BROWSER.search(name):
            yield Reach("localhost", own_port, place, name, "guessed")


def _in_commands(service: Service) -> Iterator[Reach]:
    for command in (*service.commands, *service.init_commands):
        source = command.label or "its command"
        found = dict.fromkeys(addresses_in(command.text))
        yield from (Reach(*address, command, source, "coded" if command.label else "sure") for address in found)
        for pattern in _IN_COMMAND:
            for match in pattern.finditer(command.text):
                if (host := service_name(match["host"])) and (host, match["port"]) not in found:
                    reach = Reach(host, match["port"] or "", command, source, "guessed")
                    yield reach._replace(certainty="coded", is_awaited=True) if WAITS.search(command.text) else reach


def _in_probes(service: Service) -> Iterator[Reach]:
    for probe in service.container.probes:
        text = service.filled(probe.command)
        flagged = (service_name(match["host"]) for match in _HOST_FLAG.finditer(text))
        hosts = [*(host for host, _ in addresses_in(text)), *filter(None, flagged)]
        yield from (Reach(host, "", probe, "its health check", is_awaited=True) for host in hosts)


def _in_files(service: Service) -> Iterator[Reach]:
    commands = {(command.path, command.line) for command in service.commands}
    named = [each for each in service.in_force(Endpoint) if each.host]
    chosen = {words(each.name) for each in named if service.standings.of(each.path) == Standing.CHOSEN}
    for setting in named:
        standing = service.standings.of(setting.path)
        is_routed = is_proxy_config(setting.path) and "listen" not in setting.name
        is_outranked = standing < Standing.CHOSEN and "." in setting.name and words(setting.name) in chosen
        if is_outranked or (setting.path, setting.line) in commands or overriding(service, setting):
            continue
        source = setting.variable or ("" if is_routed else setting.name) or posixpath.basename(setting.path)
        is_plain = setting.is_url and standing > Standing.EXAMPLE and setting.host != "localhost"
        reach = Reach(
            setting.host, setting.port, setting, source, "coded" if is_plain else "guessed", is_routed=is_routed
        )
        yield _with_port(service, reach, setting.name)


def _with_port(service: Service, reach: Reach, key: str = "") -> Reach:
    """DB_HOST goes with DB_PORT, and `db.host` with `db.port`, in the service's variables or else in its files."""
    names = [name for name in (reach.source, key) if _ENDS_IN_HOST.search(name)]
    wanted = [words(_ENDS_IN_HOST.sub("PORT", name)) for name in names]
    if reach.port or reach.host == "localhost" or not wanted:
        return reach
    for name, variable in service.env.items():
        if words(name) in wanted and len(name) > len("PORT"):
            return _at_port(reach, service.value(name), variable, name)

    def nearness(setting: Endpoint) -> tuple[bool, Standing, int]:
        lines_apart = abs(setting.line - (reach.place.line or 0))
        return setting.path == reach.place.path, service.standings.of(setting.path), -lines_apart

    ports = (each for each in service.in_force(Endpoint) if not each.host)
    setting = max(
        (s for s in ports if words(s.variable) in wanted or words(s.name) in wanted), key=nearness, default=None
    )
    # A bare `port` goes with a bare `host` only when it stands beside it.
    if not setting or (len(wanted[0]) == 1 and not (nearness(setting)[0] and nearness(setting)[2] > -3)):
        return reach
    if override := overriding(service, setting):
        return _at_port(reach, service.value(override), service.env[override], override)
    coded = reach._replace(certainty="coded") if reach.certainty == "sure" else reach
    return _at_port(coded, setting.port, setting, setting.variable or setting.name)


def _at_port(reach: Reach, port: str, place: Located, source: str) -> Reach:
    return reach._replace(port=port, port_place=place, port_source=source)
