"""The ports that a service is known to listen on, by the most direct evidence that there is."""

from typing import TYPE_CHECKING

from pice_core.seams.deployment.images import SERVER_PORTS
from pice_core.seams.deployment.port_settings import OWN_ADDRESS, PortSetting, flagged_ports, port_of, spring_config
from pice_core.seams.deployment.standing import Standing, is_proxy_config, is_source
from pice_core.seams.deployment.start_up import Command
from pice_core.seams.problems import Located
from pice_core.seams.readers.facts import Read
from pice_core.seams.readers.outline import words
from pice_core.seams.readers.servers import Listener
from pice_core.seams.regexes import regex

if TYPE_CHECKING:
    from pice_core.seams.deployment.services import Service

type Ports = dict[str, Located]

_MAIN_PORT_VARIABLE = regex(r"(?:(?:SERVER|APP|HTTP|UVICORN|FLASK_RUN|LISTEN)_)?PORT")
_SAYS_NO_MORE = {"listen", "bind", "addr", "address", "http", "server", "web", "host", "name", "urls", "app", "api"}
_SPRINGS_PORT = ("server.port", "quarkus.http.port", "SERVER_PORT")
_MAY_BE_TOLD_MORE = regex(r"\$| -c |--config")
_PYTHONS_USUAL = 8000


def known_ports(service: Service) -> Ports:
    """Its program's main one, and beside that a proxy's, a background job's or one that a setting names."""
    ports = _flagged(service) or _unflagged(service)
    beside: Ports = {
        setting.port: setting.place
        for setting in service.port_settings
        if is_proxy_config(setting.source[0])
        or (setting.standing == Standing.COMMAND and setting.name)
        or (isinstance(setting.place, Command) and setting.place.text.endswith(" &"))
        or "management" in setting.name.lower()
    }
    return beside | ports if ports else {}


def deaf_listeners(service: Service, port: str) -> list[Listener]:
    """The `listen` calls with a fixed number, where only a PORT that their package never reads gives that port."""
    giving = [each for each in service.port_settings if each.port == port and each.standing > Standing.CODE]
    if not giving or not all(map(_is_the_variable, giving)):
        return []
    package_of = service.facts.package_of
    reading = {package_of(read.path) for read in service.own(Read) if read.name == "PORT" and not read.by_compose}
    return [
        each
        for each in service.in_force(Listener)
        if each.port and not each.variable and is_source(each.path) and package_of(each.path) not in reading
        if not each.path.endswith(".py")  # whose servers read PORT themselves, and never run the call
    ]


def _is_the_variable(setting: PortSetting) -> bool:
    if isinstance(setting.place, Command):
        return f"PORT={setting.port}" in setting.place.text
    return setting.name.rpartition(".")[2] == "PORT"


def _flagged(service: Service) -> Ports:
    """A flag on the command itself wins over those in its scripts, whose background jobs are not the server."""
    ports: Ports = {port: each for each in service.commands if not each.label for port in flagged_ports(each.text)}
    in_front = (each for each in service.commands if not each.text.endswith(" &"))
    return ports or {port: each for each in in_front for port in flagged_ports(each.text)}


def _unflagged(service: Service) -> Ports:
    told, coded = _in_variables(service), _in_code(service)
    has_unread = bool(coded.pop("", None))
    if (usual := _servers_usual(service, is_coded=bool(coded))) is not None:
        return told or usual
    if has_unread:
        return told | coded if told else {}
    is_as_shipped = not (service.container.mounts or service.stage or service.commands)
    is_stock = service.known and (service.known.is_store or is_as_shipped) and not service.port_settings
    return coded or told or (service.image_ports if is_stock else {})


def _in_variables(service: Service) -> Ports:
    def is_main(name: str) -> bool:
        is_usual = service.known.is_store if service.known else _MAIN_PORT_VARIABLE.fullmatch(name)
        is_an_address = OWN_ADDRESS.fullmatch(service.value(name)) and _SAYS_NO_MORE.issuperset(words(name)[1:])
        return bool(is_usual or is_an_address)

    return {each.port: each.place for each in service.port_settings if not each.source[0] and is_main(each.name)}


def _in_code(service: Service) -> Ports:
    """A listener whose port could not be read is under the empty string."""
    ports: Ports = {}
    for listener in service.in_force(Listener):
        if listener.variable in service.env:
            ports[port_of(service.value(listener.variable))] = service.env[listener.variable]
        else:
            ports[listener.port] = listener
    given = [each for each in service.port_settings if each.source[1] in _SPRINGS_PORT]
    if given and spring_config(service):
        ports |= {each.port: each.place for each in given if each.standing == given[0].standing}
    return ports


def _servers_usual(service: Service, *, is_coded: bool) -> Ports | None:
    """None if no known server is started. Empty if one is, and may be given a port in a way that was not read."""
    has_gunicorn_config = any("gunicorn" in listener.path for listener in service.in_force(Listener))
    for command in service.commands:
        port = next((port for pattern, port in SERVER_PORTS if pattern.search(command.text)), None)
        if port and not (has_gunicorn_config and "gunicorn" in command.text):
            is_configured = any(
                s.standing >= Standing.CONFIG and "config" in s.source[0] for s in service.port_settings
            )
            reads_the_projects = port != _PYTHONS_USUAL and (is_coded or is_configured)
            return {} if reads_the_projects or _MAY_BE_TOLD_MORE.search(command.text) else {str(port): command}
    return None
