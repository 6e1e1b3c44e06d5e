"""Ports of programs that run side by side on one machine, as an env file or a dev server's proxy has them."""

import posixpath
import re
from collections.abc import Iterator

from pice_core.seams.deployment.listening import PortSetting, flagged_ports, is_listener
from pice_core.seams.deployment.stacks import each_service
from pice_core.seams.deployment.standing import Standing, is_dev_server_config, is_env_file, is_side_program
from pice_core.seams.facts import Facts
from pice_core.seams.files import SOURCE
from pice_core.seams.links import Link
from pice_core.seams.problems import Located
from pice_core.seams.readers.endpoints import Endpoint
from pice_core.seams.readers.facts import Text
from pice_core.seams.readers.outline import words
from pice_core.seams.readers.scripts import Step
from pice_core.seams.readers.servers import Listener
from pice_core.seams.readers.values import interpolate
from pice_core.seams.topology.claims import Claim, setting_links

_DEV_PROXY = re.compile(r"(?:^|/)(?:next\.config\.\w+|setupProxy\.js|proxy\.conf[\w.]*|package\.json)$")
_NAMES_A_SERVER = {"api", "backend", "graphql"}
_IN_A_CONTAINER = re.compile(r"docker|prod|k8s|kubernetes|entry|supervisor", re.I)


def _is_proxied(setting: Endpoint) -> bool:
    is_dev_server = is_dev_server_config(setting.path) or _DEV_PROXY.search(setting.path)
    return bool(is_dev_server) and not (setting.path.endswith("package.json") and setting.name != "proxy")


def names_a_server(name: str) -> bool:
    return not _NAMES_A_SERVER.isdisjoint(words(name))


def local_links(facts: Facts) -> Iterator[Link]:
    wanted = [
        setting
        for setting in facts.of(Endpoint)
        if setting.host == "localhost" and setting.is_url and not is_side_program(setting.path)
        if is_env_file(setting.path) or _is_proxied(setting) or names_a_server(f"{setting.name} {setting.variable}")
    ]
    if not wanted:
        return
    settings = sorted(_settings(facts), key=lambda setting: -setting.standing)
    served: dict[str, Located] = {
        s.filled(port.label): port for _, s in each_service(facts) for port in s.container.published
    }
    served |= {port: place for _, s in each_service(facts) if s.folders for port, place in s.listens.items()}
    served |= {setting.port: setting.place for setting in reversed(settings)}
    for address in wanted:
        source = address.variable or address.name or posixpath.basename(address.path)
        is_routed = _is_proxied(address) or (
            is_env_file(address.path) and names_a_server(f"{address.name} {address.variable}")
        )
        claim = Claim((address.path, source), address.port, [address], f"{source} points at localhost")
        if is_routed:
            links = setting_links(
                claim,
                "the server",
                [each for each in settings if each.place.path != address.path or is_env_file(address.path)],
            )
            yield from (link for link in links if link.holds or link.if_broken == "fail")
        yield Link(
            claim.slot,
            address.port,
            address.port in served,
            address,
            [served[address.port]] if address.port in served else [],
            f"{source} points at localhost:{address.port}, where nothing in the project listens.",
            "Use the same port on both sides.",
            if_broken="fail" if is_routed else "warn",
        )


def _settings(facts: Facts) -> Iterator[PortSetting]:
    """Where nothing says how a program is started, a script outranks an env file, and that a config file."""
    scripts: list[Text | Step] = [*facts.of(Text), *facts.of(Step)]
    for script in scripts:
        for port in flagged_ports(interpolate(script.text, {})):
            standing = Standing.EXAMPLE if _IN_A_CONTAINER.search(script.path) else Standing.COMMAND
            yield PortSetting((script.path, getattr(script, "label", "")), "", port, script, standing)
    for listener in facts.of(Listener):
        if listener.port:
            yield PortSetting((listener.path, ""), "", listener.port, listener, Standing.CODE)
    for setting in facts.of(Endpoint):
        if setting.port and (is_listener(setting) or (is_env_file(setting.path) and not setting.host)):
            is_aside = is_side_program(setting.path) or _IN_A_CONTAINER.search(setting.path)
            in_file = Standing.CODE if re.search(SOURCE, setting.path) else Standing.CONFIG
            standing = Standing.EXAMPLE if is_aside else Standing.VARIABLE if is_env_file(setting.path) else in_file
            yield PortSetting((setting.path, setting.name), setting.name, setting.port, setting, standing)
