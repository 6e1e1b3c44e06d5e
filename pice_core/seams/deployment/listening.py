"""The ports that a service listens on: those that are known, and every setting that may decide one."""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

from pice_core.seams.deployment.images import SERVER_PORTS
from pice_core.seams.deployment.overrides import overriding
from pice_core.seams.deployment.standing import Standing, is_proxy_config
from pice_core.seams.problems import Located
from pice_core.seams.readers.endpoints import Endpoint
from pice_core.seams.readers.facts import Declared, Read
from pice_core.seams.readers.outline import words
from pice_core.seams.readers.servers import Listener

if TYPE_CHECKING:
    from pice_core.seams.deployment.services import Service

_PORT_FLAG = re.compile(
    r"(?:--(?:http[-.]|listen-)?port|(?<!\S)-p|server\.port|(?<![\w-])(?:PORT|port))[= ]+[\"']?(\d{2,5})\b"
    r"|(?:(?<!\S)-[bSl]|--bind|--listen(?:-addr)?|--http(?:-socket)?|--socket|runserver|--addr(?:ess)?)"
    r"[= ]+[\"']?(?:\S*:)?(\d{2,5})\b(?!\.)"
)
_NAMED_FLAG = re.compile(
    r"(-[\w.-]*(?:port|addr|address|listen)|[A-Z_]+_PORT)[= ]+[\"']?(?:[\w.-]*:)?(\d{2,5})\b(?!\.)"
)
_NOT_SERVING = re.compile(
    r"(?:\b(?:until|while|nc|pg_isready|mysqladmin|mysql|psql|redis-cli)\s|wait)[^;&]*?(?:;|&&| -- |$)|debugpy --listen \S+"
)
_PORT_VARIABLE = re.compile(r"(?:(?:SERVER|APP|HTTP|UVICORN|FLASK_RUN|LISTEN)_)?PORT")
_STORE_PORT_VARIABLE = re.compile(r"PGPORT|MYSQL_TCP_PORT|\w+_(?:PORT_NUMBER|NODE_PORT|CLIENT_PORT)|http\.port")
_OWN_ADDRESS = re.compile(r"(?:0\.0\.0\.0|\[::\]|http://(?:[+*]|0\.0\.0\.0))?:(\d{2,5})")
_GIVEN_PORT = re.compile(r"(?:^|:)(\d{2,5})$")
_NAMES_LISTENER = {"port", "listen", "bind", "addr", "address", "listener"}
_SPRING_PORT = ("server.port", "quarkus.http.port", "SERVER_PORT")
_SPRING_PORT_ELSEWHERE = ("SERVER_PORT", "QUARKUS_HTTP_PORT", "SPRING_CLOUD_CONFIG", "SPRING_CONFIG_IMPORT")
_ANOTHERS = frozenset(
    """db database datasource sql pg pgsql postgres postgresql mysql mariadb mongo mongodb redis valkey cache memcached
    rabbit rabbitmq amqp kafka smtp mail email mailer imap ldap elastic elasticsearch minio storage statsd
    virtual external public published forward exposed target upstream remote hmr debug xdebug""".split()  # noqa: SIM905
)


class PortSetting(NamedTuple):
    source: tuple[str, str]  # a file and a name, which stay the same when a variable comes to override it
    name: str
    port: str
    place: Located
    standing: Standing


def flagged_ports(command: str) -> list[str]:
    return ["".join(groups) for groups in _PORT_FLAG.findall(_NOT_SERVING.sub("", command))]


def known_ports(service: "Service") -> dict[str, Located]:
    """Its program's main one, any that a flag of its own names, and those of a proxy in the same container."""
    if not (ports := _programs_ports(service)):
        return {}
    beside = [
        s for s in service.port_settings if is_proxy_config(s.source[0]) or (s.standing == Standing.COMMAND and s.name)
    ]
    return {each.port: each.place for each in beside} | ports


def _programs_ports(service: "Service") -> dict[str, Located]:
    """By the most direct evidence that there is."""
    for commands in ([c for c in service.commands if not c.label], service.commands):
        if flags := {port: command for command in commands for port in flagged_ports(command.text)}:
            return dict(flags)
    told = _told_ports(service)
    coded = [listener for listener in service.own(Listener) if service.standings.of(listener.path)]
    ports = dict(_coded_port(service, listener) for listener in coded)
    has_unread = bool(ports.pop("", None))
    ports |= _spring_port(service)
    for command in service.commands:
        is_configured = "gunicorn" in command.text and any("gunicorn" in listener.path for listener in coded)
        for pattern, port in SERVER_PORTS:
            if pattern.search(command.text) and not is_configured:
                is_set_elsewhere = any(
                    setting.standing >= Standing.CONFIG and "config" in setting.source[0]
                    for setting in service.port_settings
                )
                is_unread = re.search(r"\$| -c |--config", command.text) or (
                    port != 8000 and (ports or is_set_elsewhere)
                )
                return told or ({} if is_unread else {str(port): command})
    if has_unread:
        return told | ports if told else {}
    if ports or told:
        return ports or told
    known = service.known
    is_stock = known and (known.is_store or not (service.container.mounts or service.stage or service.commands))
    return service.image_ports if is_stock and not service.port_settings else {}


def _coded_port(service: "Service", listener: Listener) -> tuple[str, Located]:
    if listener.variable in service.env:
        given = _GIVEN_PORT.search(service.value(listener.variable))
        return given[1] if given else "", service.env[listener.variable]
    return listener.port, listener


def _spring_port(service: "Service") -> dict[str, Located]:
    given = [each for each in service.port_settings if each.source[1] in _SPRING_PORT]
    return (
        {each.port: each.place for each in given if each.standing == given[0].standing}
        if _spring_config(service)
        else {}
    )


def _spring_config(service: "Service") -> list[Declared]:
    properties = [each for each in service.own(Declared) if each.origin == "properties"]
    return properties if any(each.name.startswith(("SPRING_", "QUARKUS_")) for each in properties) else []


def _spring_default(service: "Service") -> Iterator[PortSetting]:
    """It stands in the file where the port would be given."""
    properties = _spring_config(service)
    if properties and not any(each.name.startswith(_SPRING_PORT_ELSEWHERE) for each in properties):
        place = min(properties, key=lambda each: len(each.path))
        yield PortSetting((place.path, "server.port"), "server.port", "8080", place, Standing.EXAMPLE)


def _told_ports(service: "Service") -> dict[str, Located]:
    names = _STORE_PORT_VARIABLE if service.known else _PORT_VARIABLE
    return {
        setting.port: setting.place
        for setting in _in_variables(service)
        if names.fullmatch(setting.name) or _OWN_ADDRESS.fullmatch(service.value(setting.name))
    }


def port_settings(service: "Service") -> list[PortSetting]:
    found = [*_in_commands(service), *_in_files(service), *_in_variables(service), *_spring_default(service)]
    return sorted(found, key=lambda setting: -setting.standing)


def _in_commands(service: "Service") -> Iterator[PortSetting]:
    for command in service.commands:
        flags = dict.fromkeys(flagged_ports(command.text), "")
        named = {port: name for name, port in _NAMED_FLAG.findall(_NOT_SERVING.sub("", command.text))}
        for port, name in (named | flags).items():
            if _ANOTHERS.isdisjoint(words(name)):
                yield PortSetting((command.path, name), name, port, command, Standing.COMMAND)


def _in_variables(service: "Service") -> Iterator[PortSetting]:
    on_the_host = " ".join(port.label for port in service.container.published if port.label != port.text)
    for name, variable in service.env.items():
        value = service.value(name)
        if own := _OWN_ADDRESS.fullmatch(value):
            port = own[1]
        elif name.endswith("LISTENERS") and "ADVERTISED" not in name:
            ports = re.findall(r":(\d+)", value)
            yield from (PortSetting(("", name), name, each, variable, Standing.VARIABLE) for each in ports)
            continue
        elif name.endswith(("OPTS", "OPTIONS", "ARGS")):
            port = next(iter(flagged_ports(value)), "")
        elif service.known and service.known.is_store:
            port = value if _STORE_PORT_VARIABLE.fullmatch(name) else ""
        elif "port" in words(name) and _ANOTHERS.isdisjoint(words(name)):
            is_a_peers = any(reach.port_place is variable for reach in service.reaches)
            is_the_hosts = re.search(rf"\b{re.escape(name)}\b", on_the_host) and not _is_read(service, name)
            port = "" if is_a_peers or is_the_hosts else value
        else:
            continue
        if port.isdigit():
            yield PortSetting(("", name), name, port, variable, Standing.VARIABLE)


def _is_read(service: "Service", name: str) -> bool:
    return any(read.name == name and not read.by_compose for read in service.own(Read))


def _in_files(service: "Service") -> Iterator[PortSetting]:
    peers_ports = [reach.port_place for reach in service.reaches]
    is_store = service.known and service.known.is_store
    for setting in service.own(Endpoint):
        if setting.port and is_listener(setting, is_store=bool(is_store)) and setting not in peers_ports:
            if not (standing := service.standings.of(setting.path)):
                continue
            source = (setting.path, setting.name)
            if not (variable := overriding(service, setting)):
                yield PortSetting(source, setting.name, setting.port, setting, standing)
            elif port := _GIVEN_PORT.search(service.value(variable)):
                yield PortSetting(source, variable, port[1], service.env[variable], Standing.VARIABLE)


def is_listener(setting: Endpoint, *, is_store: bool = False) -> bool:
    """Whether its name and its host allow that it is a program's own port."""
    named = {*words(setting.name), *words(setting.variable)}
    if setting.host and (setting.host != "localhost" or setting.is_url or is_proxy_config(setting.path)):
        return False
    return (is_store or _ANOTHERS.isdisjoint(named)) and not (setting.host and _NAMES_LISTENER.isdisjoint(named))
