"""Every setting that may decide a port that a service listens on, with the value that it has in that service."""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

from pice_core.seams.deployment.images import image_name
from pice_core.seams.deployment.overrides import overriding
from pice_core.seams.deployment.standing import Standing, is_proxy_config
from pice_core.seams.problems import Located
from pice_core.seams.readers.endpoints import Endpoint
from pice_core.seams.readers.facts import Declared, Read
from pice_core.seams.readers.outline import words
from pice_core.seams.regexes import regex

if TYPE_CHECKING:
    from pice_core.seams.deployment.services import Service

_PORT = r"(\d{2,5})\b(?!\.)"
_MAIN_PORT_FLAG = regex(
    rf"(?:--(?:http[-.]|listen-)?port|(?<!\S)-p|server\.port|(?<![\w-])(?:PORT|port))[= ]+[\"']?{_PORT}"
    r"|(?:(?<!\S)-[bSl]|--bind|--listen(?:-addr)?|--http(?:-socket)?|--socket|runserver|--addr(?:ess)?)"
    rf"[= ]+[\"']?(?:\S*:)?{_PORT}"
    rf"|(?<!\S)(?:--|[^-\s]\S*) (?:0\.0\.0\.0|\[::\]):{_PORT}"
)
_NAMED_FLAG = regex(rf"(-[\w.-]*(?:port|addr|address|listen)|[A-Z_]+_PORT|-\w(?= 0\.))[= ]+[\"']?(?:[\w.-]*:)?{_PORT}")
_NOT_SERVING = regex(
    r"(?:\b(?:until|while|nc|pg_isready|mysqladmin|mysql|psql|redis-cli)\s|wait)[^;&]*?(?:;|&&| -- |$)"
    r"|debugpy --listen \S+|\bdlv .*?--listen\S+"
)
_STORES_PORT_VARIABLE = regex(r"PGPORT|MYSQL_TCP_PORT|\w+_(?:PORT_NUMBER|NODE_PORT|CLIENT_PORT)|http\.port")
OWN_ADDRESS = regex(r"(?:0\.0\.0\.0|\[::\]|http://(?:[+*]|0\.0\.0\.0))?:(\d{2,5})")
_ENDS_IN_A_PORT = regex(r"(?:^|:)(\d{2,5})$")
_NAMES_A_LISTENER = {"port", "listen", "bind", "addr", "address", "listener"}
_NAMES_ANOTHERS = {
    *("db", "database", "datasource", "sql", "pg", "pgsql", "postgres", "postgresql", "mysql", "mariadb", "mongo"),
    *("mongodb", "redis", "valkey", "cache", "memcached", "rabbit", "rabbitmq", "amqp", "kafka", "smtp", "mail"),
    *("email", "mailer", "imap", "ldap", "elastic", "elasticsearch", "minio", "storage", "statsd", "virtual"),
    *("external", "public", "published", "forward", "exposed", "target", "upstream", "remote", "hmr", "debug"),
}
_SPRING_PORT_GIVEN = ("SERVER_PORT", "QUARKUS_HTTP_PORT", "SPRING_CLOUD_CONFIG", "SPRING_CONFIG_IMPORT")


class PortSetting(NamedTuple):
    source: tuple[str, str]  # a file and a name, which stay the same when a variable comes to override it
    name: str
    port: str
    place: Located
    standing: Standing


def port_settings(service: Service) -> list[PortSetting]:
    found = [*_in_commands(service), *_in_files(service), *_in_variables(service), *_springs_default(service)]
    return sorted(found, key=lambda setting: -setting.standing)


def flagged_ports(command: str) -> list[str]:
    return ["".join(groups) for groups in _MAIN_PORT_FLAG.findall(_NOT_SERVING.sub("", command))]


def port_of(value: str) -> str:
    """Of `8080` or `0.0.0.0:8080`. Empty for anything else."""
    return found[1] if (found := _ENDS_IN_A_PORT.search(value)) else ""


def is_listener(setting: Endpoint, *, is_store: bool = False) -> bool:
    """Whether its name and its host allow that it is a program's own port."""
    named = {*words(setting.name), *words(setting.variable)}
    if setting.host and (setting.host != "localhost" or setting.is_url or named.isdisjoint(_NAMES_A_LISTENER)):
        return False
    is_routed = setting.host and is_proxy_config(setting.path)
    return bool(setting.port) and not is_routed and (is_store or named.isdisjoint(_NAMES_ANOTHERS))


def spring_config(service: Service) -> list[Declared]:
    """Empty unless it is a Spring Boot or Quarkus application."""
    if image_name(service.image) == "node":  # the front end of one, with the whole project mounted
        return []
    properties = [each for each in service.own(Declared) if each.origin == "properties"]
    return properties if any(each.name.startswith(("SPRING_", "QUARKUS_")) for each in properties) else []


def _in_commands(service: Service) -> Iterator[PortSetting]:
    for command in service.commands:
        named = {port: name for name, port in _NAMED_FLAG.findall(_NOT_SERVING.sub("", command.text))}
        for port, name in (named | dict.fromkeys(flagged_ports(command.text), "")).items():
            if _NAMES_ANOTHERS.isdisjoint(words(name)):
                yield PortSetting((command.path, name), name, port, command, Standing.COMMAND)


def _in_variables(service: Service) -> Iterator[PortSetting]:
    for name, variable in service.env.items():
        for port in _ports_in(service, name, service.value(name)):
            yield PortSetting(("", name), name, port, variable, Standing.VARIABLE)


def _ports_in(service: Service, name: str, value: str) -> list[str]:
    if own := OWN_ADDRESS.fullmatch(value):
        return [own[1]]
    if name.endswith("LISTENERS") and "ADVERTISED" not in name:
        return re.findall(r":(\d+)", value)
    if name.endswith(("OPTS", "OPTIONS", "ARGS")):
        return flagged_ports(value)
    return [value] if value.isdigit() and _is_its_port(service, name) else []


def _is_its_port(service: Service, name: str) -> bool:
    if service.is_known_store:
        return bool(_STORES_PORT_VARIABLE.fullmatch(name))
    if "port" not in words(name) or not _NAMES_ANOTHERS.isdisjoint(words(name)):
        return False
    if any(reach.port_place is service.env[name] for reach in service.reaches):
        return False
    if service.env[name].origin == "env file" and service.stage and not service.own(Read):  # others' file too
        return False
    on_the_host = " ".join(port.label for port in service.container.published if port.label != port.text)
    is_the_hosts = name in re.findall(r"\w+", on_the_host)
    return not is_the_hosts or any(read.name == name and not read.by_compose for read in service.own(Read))


def _in_files(service: Service) -> Iterator[PortSetting]:
    peers_ports = {reach.port_place for reach in service.reaches}
    for setting in service.in_force(Endpoint):
        if is_listener(setting, is_store=service.is_known_store) and setting not in peers_ports:
            source = (setting.path, setting.name)
            if not (variable := overriding(service, setting)):
                yield PortSetting(source, setting.name, setting.port, setting, service.standings.of(setting.path))
            elif port := port_of(service.value(variable)):
                yield PortSetting(source, variable, port, service.env[variable], Standing.VARIABLE)


def _springs_default(service: Service) -> Iterator[PortSetting]:
    """It stands in the file where the port would be given."""
    properties = spring_config(service)
    if properties and not any(each.name.startswith(_SPRING_PORT_GIVEN) for each in properties):
        place = min(properties, key=lambda each: len(each.path))
        yield PortSetting((place.path, "server.port"), "server.port", "8080", place, Standing.EXAMPLE)
