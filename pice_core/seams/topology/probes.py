"""The port and the path that each of a service's health checks asks for."""

import posixpath
import re
from collections.abc import Iterator
from typing import NamedTuple

from pice_core.seams.deployment.services import Service
from pice_core.seams.deployment.start_up import by_name, files_named, scripts_behind
from pice_core.seams.facts import Facts
from pice_core.seams.readers.facts import Probe
from pice_core.seams.readers.probes import Request
from pice_core.seams.regexes import regex

_OWN_HOST = r"(?:localhost|127\.0\.0\.1|0\.0\.0\.0|\[::1?\]|\$\{?HOST\w*\}?|\$\(hostname[^)]*\)|{name})"
_PORT_EXPRESSION = r"""["'`] ?\+[^/]*\+ ?["'`]|\$\{[^}]*\}|[^/\s"']+"""
_URL = (
    rf"(?:(?P<scheme>https?)://|(?<=\s)){_OWN_HOST}(?::(?P<port>{_PORT_EXPRESSION}))?"
    r"(?: (?=/))?(?P<path>/[^\s\"'`)?|;\\]*)?(?![\w.:-])"
)
_QUOTED_VARIABLE = regex(r'"(\$\{?\w+\}?)"')
_UNSET_PREFIX = regex(r"(?<=\w/)\$\{\w+\}(?=\w)")
_PATH_ALONE = regex(r"""(?:GET |\bpath: ?["'])(/[\w/.-]*)""")
_PORT_ALONE = regex(
    r"(?:\bnc .*? |/dev/tcp/[\w.]+/|\b(?:pg_isready|redis-cli|valkey-cli|mysqladmin|mongosh) .*?(?:-[pP]|--port)[= ]?"
    r"""|-addr[= ]\S*:|\bport: ?|(?:localhost|127\.0\.0\.1)["'], ?)(\d{2,5})\b"""
)
_TOLD_A_PORT = regex(r" (?:-p|--port|-u|-d \w+:)")
_SUBCOMMAND = regex(r"health|\bping\b|probe")


class Asking(NamedTuple):
    place: Probe
    port: str  # a number or a name. Each of these is empty if it is not known
    url_path: str
    is_in_a_program: bool = False


def askings(service: Service) -> Iterator[Asking]:
    """A probe that runs a program of the project's stands for the request in that program."""
    for probe in service.probes:
        port, path = _in_command(service, probe.command) if probe.command else (probe.port, probe.url_path)
        if port or path:
            yield Asking(probe, _known(service, port), _known(service, path))
            continue
        for request in _requests(service, probe.command):
            place = Probe(request.path, request.line, port=request.port, url_path=request.url_path)
            yield Asking(place, _known(service, request.port), request.url_path, is_in_a_program=True)


def _known(service: Service, text: str) -> str:
    return "" if "$" in (filled := service.filled(text)) else filled


def _in_command(service: Service, written: str) -> tuple[str, str]:
    command = _UNSET_PREFIX.sub("", service.filled(_QUOTED_VARIABLE.sub(r"\1", written)))
    for url in re.finditer(_URL.replace("{name}", re.escape(service.name)), command):
        if url["scheme"] or url["port"] or url["path"]:
            number = re.search(r"\d{2,5}", url["port"] or ("443" if url["scheme"] == "https" else "80"))
            return number[0] if number else "", url["path"] or "/"
    port, path = _PORT_ALONE.search(command), _PATH_ALONE.search(command)
    return port[1] if port else _clients_usual(service, command), path[1] if path else ""


def _clients_usual(service: Service, command: str) -> str:
    if _TOLD_A_PORT.search(command):
        return ""
    if "redis-cli" in command:
        return "6379"
    return "5432" if "pg_isready" in command and "PGPORT" not in service.env else ""


def _requests(service: Service, command: str) -> list[Request]:
    command = " ".join([command, *(each.text for each in scripts_behind(service, command))])
    paths = files_named(service, command, service.facts.derived(_programs_by_name))
    requests = [request for path in paths for request in service.facts.under(Request, path)]
    if not requests and (subcommand := _SUBCOMMAND.search(command)):
        return [each for each in service.own(Request) if subcommand[0] in posixpath.basename(each.path).lower()]
    return requests


def _programs_by_name(facts: Facts) -> dict[str, list[str]]:
    """TypeScript is run under the name of the JavaScript that it is compiled to."""
    found = by_name({request.path for request in facts.of(Request)})
    return {re.sub(r"\.ts$", ".js", name): paths for name, paths in found.items()} | found
