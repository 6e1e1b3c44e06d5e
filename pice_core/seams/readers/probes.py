"""Both sides of a health check where no framework's routes show them: paths that are offered, and requests."""

import re
from collections.abc import Iterator
from typing import Literal

from pice_core.seams.facts import Fact
from pice_core.seams.files import File
from pice_core.seams.readers.outline import Cues, Outline
from pice_core.seams.regexes import regex

type ActuatorSetting = Literal["spring", "quarkus", "micronaut", "context", "base", "port", "exposed", "mapped"]


class HealthPath(Fact, frozen=True):
    """The whole or the end of a path that a file seems to serve."""

    url_path: str


class Request(Fact, frozen=True):
    """A small program's request to its own host. It is a probe if a health check runs that program."""

    port: str
    url_path: str


class Actuator(Fact, frozen=True):
    """Something that decides where Spring Boot or Quarkus serves its own health endpoint."""

    setting: ActuatorSetting
    value: str = ""


_HEALTH_WORDS = ("health", "ready", "readiness", "live", "alive", "ping", "heartbeat", "status", "up")
_CUES = Cues(
    {
        **{rf"{word}(?<=[/\"']{word})": [f"{before}{word}" for before in "/\"'"] for word in _HEALTH_WORDS[:-2]},
        r"/(?:status|up)[\"'`]": ["/status", '/up"', "/up'"],  # too common as bare words
        "/_+(?:health|heartbeat|ping)": ["/_"],
    }
)
_PATH = regex(
    rf"""(?:(?<![\w/.])|(?<=["'`}}]))(?:(?<=["'])|/|\^)(?:[\w.-]+/)*_*(?:{"|".join(_HEALTH_WORDS)})[\w.-]*(?:/[\w-]+)*/?"""
    r"""(?=\$?["'`]|\s|$)"""
)
_OFFERS = regex(r"get|rout|path|map|controller|handle|location|respond|url|uri|endpoint|health|case|==|mount", re.I)
_TAKES_A_PATH = regex(r"(?:\b(?:get|route|path)|controller|mapping)\W+$", re.I)
_ONLY_REFERS = regex(
    r"exclu|ignor|skip|silen|public|allow|permit|whitelist|matchers|(?<![a-z])log|fetch|axios|curl|wget|import|require|href"
    r"|client|NewRequest|http\.Get|\bto=|://",
    re.I,
)
_LOCAL_REQUEST = regex(
    r"http://(?:localhost|127\.0\.0\.1|0\.0\.0\.0|\$?\{\w+\}|%s)(?::(?P<port>\d+|\$\w+|\$\{\w+(?::-\d+)?\})|:%[sdv]|:)?"
    r"""(?:[$#]?\{[^}]*\}|["'] ?\+ ?[\w.]+ ?\+ ?["'])*(?P<path>/[\w/.-]*)(?![\w/.$#{-])"""
)
_REQUEST_CUES = Cues(
    {re.escape(word): [word] for word in ("http://", "path:", "equest(", "Get(", "get(", "fetch(", "urlopen(")}
)
_PATH_ALONE = regex(r"""(?:\bpath: *|\+ *)["'](?P<path>/[\w/.-]*)["']""")
_PROBES_NAME = regex(r"health|^ping\.|probe", re.I)
_PORT_OPTION = regex(r"""\bport: *["']?(\d+)""")
_SMALL_PROGRAM = 4000
_ACTUATOR_SETTINGS: dict[str, ActuatorSetting] = {
    "server servlet context path": "context",
    "spring webflux base path": "context",
    "quarkus http root path": "context",
    "management endpoints web base path": "base",
    "quarkus http non application root path": "base",
    "management server port": "port",
    "management endpoints web exposure include": "exposed",
    "management endpoints web path mapping health": "mapped",
    "quarkus smallrye health root path": "mapped",
}
_ACTUATOR_CUES = Cues({word: [word] for word in ("path", "Path", "port", "include", "health")})
_LIBRARIES: dict[str, ActuatorSetting] = {
    "starter-actuator": "spring",
    "smallrye-health": "quarkus",
    "micronaut-management": "micronaut",
}
_LIBRARY_CUES = Cues({library: [library] for library in _LIBRARIES})


def read_health_paths(file: File) -> Iterator[HealthPath]:
    outline = Outline(file)
    for statement in outline.statements(_CUES):
        text = statement.text.partition("\n")[0]
        for path in _PATH.finditer(text):
            around = " ".join([text.replace(path[0], ""), *outline.parents(statement.line)])
            is_offered = _OFFERS.search(around) if "/" in path[0] else _TAKES_A_PATH.search(text, 0, path.start())
            if is_offered and not _ONLY_REFERS.search(around):
                yield HealthPath(file.path, statement.line, "/" + path[0].strip("^/"))


def names_a_probe(name: str) -> bool:
    return bool(_PROBES_NAME.search(name))


def read_requests(file: File) -> Iterator[Request]:
    if len(file.text) > _SMALL_PROGRAM and not names_a_probe(file.name):
        return
    for line, text in Outline(file).statements(_REQUEST_CUES):
        if request := _LOCAL_REQUEST.search(text):
            yield Request(file.path, line, request["port"] or "", request["path"])
        elif (option := _PATH_ALONE.search(text)) and names_a_probe(file.name):
            port = _PORT_OPTION.search(file.text)
            yield Request(file.path, line, port[1] if port else "", option["path"])


def read_actuator_library(file: File) -> Iterator[Actuator]:
    for line, text in Outline(file).statements(_LIBRARY_CUES):
        yield from (Actuator(file.path, line, name) for library, name in _LIBRARIES.items() if library in text)


def read_actuator_settings(file: File) -> Iterator[Actuator]:
    outline = Outline(file)
    for line, text in outline.statements(_ACTUATOR_CUES):
        key, value = outline.setting(line, text)
        if key in _ACTUATOR_SETTINGS:
            yield Actuator(file.path, line, _ACTUATOR_SETTINGS[key], value)
