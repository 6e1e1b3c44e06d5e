"""Where a server listens, and where a proxy sends requests. What to look for is in servers.yaml and rules/."""

import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Literal

import msgspec

from pice_core.seams.facts import Fact
from pice_core.seams.files import File
from pice_core.seams.patterns import Rules, line_of, load_data
from pice_core.seams.readers.facts import Probe
from pice_core.seams.readers.outline import Cues, Outline
from pice_core.seams.readers.values import service_name
from pice_core.seams.regexes import regex
from pice_core.seams.syntax import assigned, subject


class Listener(Fact, frozen=True):
    port: str  # empty if it could not be read
    variable: str = ""  # one that overrides it


class Backend(Fact, frozen=True):
    """Where a proxy or an ingress sends requests."""

    host: str
    port: str


class Socket(Fact, frozen=True):
    """A Unix socket."""

    name: str  # its path, or as much of the end of that as is written out
    is_proxied: bool  # a proxy sends requests there


class _Setting(msgspec.Struct, forbid_unknown_fields=True):
    paths: str
    fact: Literal["listener", "backend", "probe"]
    pattern: str


_RULES = Rules(Path(__file__).with_name("rules"))
_COMMENT = regex(r"(?:^|(?<=\s))#(?!\{).*|^;.*", re.M)
_UPSTREAM = regex(r"\bupstream\s+([\w.-]+)")
_SOCKET_CUES = Cues({r"\.sock": [".sock"]})
_SOCKET = regex(r"(?<=[/:'\"])[\w./-]+\.sock(?:et)?\b")
_PROXIES = regex(r"\w+_pass |server |reverse_proxy |php_fastcgi ")
_A_FALLBACK = regex("default", re.I)
_NAME = regex(r"&?([A-Za-z_]\w*)")
_FROM_VARIABLE = regex(r"(?:(?i:env)\w*\W+(?:\w+\W+)??|^\$\{)([A-Z][A-Z0-9_]+)\b(?:.*?\b(\d{2,5})\b(?![.)]\d))?")
_LAST_PART = regex(r"""(?:.*["'`][\w.\[\]:]*:(?:\$?\{)?|.*["'\]]\s*[,+]\s*|["']?)([\w.]+)[}"'`)]*""")


@cache
def _settings() -> list[_Setting]:
    return load_data(Path(__file__).with_name("servers.yaml"), list[_Setting])


def read_server_config(file: File) -> Iterator[Fact]:
    text = _COMMENT.sub(lambda comment: " " * len(comment[0]), file.text)
    upstreams = _UPSTREAM.findall(text)
    for setting in _settings():
        for found in re.finditer(setting.pattern, text, re.M) if re.search(setting.paths, file.path) else ():
            line, value = file.line_at(found.start("value")), found["value"].strip()
            if setting.fact == "listener":
                yield _listener(file, line, value)
            elif setting.fact == "probe":
                yield Probe(file.path, line, url_path=value)
            elif value not in upstreams and (host := service_name(value)):
                yield Backend(file.path, line, host, found["port"] or "")


def read_server_code(file: File) -> Iterator[Fact]:
    for match in _RULES.matches(file):
        if match.rule.fact == "probe":
            path = match.text("VALUE").strip('"')
            yield from [Probe(file.path, match.line, url_path=path)] if path.startswith("/") else ()
        elif node := subject(match):
            yield _listener(file, line_of(node), node.text())


def read_sockets(file: File) -> Iterator[Socket]:
    for line, text in Outline(file).statements(_SOCKET_CUES):
        for name in _SOCKET.findall(text.partition("\n")[0]):
            yield Socket(file.path, line, name.lstrip("/"), is_proxied=bool(_PROXIES.match(text)))


def _listener(file: File, line: int, text: str, depth: int = 3) -> Listener:
    """Of `8080`, `":8080"`, `":" + port`, `("0.0.0.0", 80)`, a constant, or a variable with a default."""
    if variable := _FROM_VARIABLE.search(text):
        return Listener(file.path, line, variable[2] or "", variable[1])
    last = _LAST_PART.fullmatch(text.lstrip("&"))
    if last and last[1].isdigit():
        return Listener(file.path, line, last[1])
    constant = last[1] if last and _NAME.fullmatch(last[1]) and not _A_FALLBACK.search(last[1]) else ""
    if constant and depth and (value := assigned(file, constant)):
        return _listener(file, line, value, depth - 1)
    return Listener(file.path, line, "")
