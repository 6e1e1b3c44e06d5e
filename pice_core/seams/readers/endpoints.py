"""Hosts and ports under their names, in code, config files and scripts of any framework.

Most of what is found here means little by itself. It counts once it agrees with a deployment on the base.
"""

import re
from collections.abc import Iterator

from pice_core.seams.facts import Fact
from pice_core.seams.files import File
from pice_core.seams.readers.outline import Cues, Outline, Statement, key_of, words
from pice_core.seams.readers.values import LOCAL_HOSTS, REFERENCE, addresses_in, is_secret, service_name


class Endpoint(Fact, frozen=True):
    """A host, a port or both. With no host the port may be the program's own."""

    name: str  # as it is written, after the keys that it is nested under
    host: str  # `localhost` for any name of the program's own machine
    port: str
    variable: str = ""  # one that overrides it
    is_url: bool = False


_CUES = Cues(
    {
        r"port(?<![a-z]port)(?![a-z])": [f"{before}port" for before in " \t\n\"'(<{:._-$"],
        r"host(?<![a-z]host)": [f"{before}host" for before in " \t\n\"'(<{:._-$"],
        r"://(?:[^\s/]*@)?(?:[a-zA-Z][\w-]*|[\d.]+|\$\{[^}]*\})(?![\w.-])": ["://"],
        r":(?<![\s\[]:)\d{2,5}\b": [f":{number}" for number in range(10, 100)],
        **{re.escape(word): [word] for word in ("Port", "PORT", "Host", "HOST", "ADDR", "ddr", "SERVER", "listen")},
        **{re.escape(word): [word] for word in ("Redis(", "Jedis", "server:", "server =")},
    }
)
_PORT_WORDS = {"port", "pgport", "listen", "bind", "addr", "address"}
_HOST_WORDS = {"host", "hosts", "hostname", "pghost", "dbhost", "addr", "address", "server", "servers", "brokers"}
_NO_PEER = {"advertised", "allowed", "origin", "origins", "cors", "trusted", "public", "external", "header", "image"}
_NAME = re.compile(r"[A-Za-z_][\w.-]*")
_TAKES_A_HOST = re.compile(r"(?:Redis|[cC]onnect|createClient|Dial\w*|Jedis\w*)\($")
_VARIABLE = re.compile(r"\b(?!ENV\b)[A-Z][A-Z0-9_]{2,}\b")
_READS_VARIABLE = re.compile(r"(?i:env)|[\"'][A-Z][A-Z0-9_]+[\"']\s*,|default")
_VALUE = re.compile(
    r"""(?P<url>(?<![\w+.-])[a-z][\w+:]*://[^\s"'`]+|\S*@tcp\(\S+|\b(?i:host|server)=[a-z][\w.-]*(?:[ ;]port=\d+)?[ ;])
    |(?<![\w.:/$-])(?P<host>[A-Za-z][\w.-]*|[\d.]{7,}|\[::1?\]|\*|):(?P<port>\d{2,5})(?![\w.:-])
    |(?<![\w.-])(?<![=!<>]=[ ])(?<![<>][ ])(?<!min\()(?<!max\()(?P<number>[1-9]\d{1,4})(?:u16)?(?![\w.%])
    |["'](?P<quoted>[a-z][\w.-]*)["'](?!\s*(?::|=>|\]))
    |(?<=[=:>\s])(?P<bare>[a-z][\w.-]*)(?=$|</)""",
    re.X | re.M,
)
_AFTER_HOST = re.compile(r"(?:://|@)(?:(?P<local>localhost|127\.0\.0\.1|0\.0\.0\.0)|\$(?P<variable>\w+)):(?P<port>\d+)")
_LOWEST_PORT, _HIGHEST_PORT = 80, 65534


def read_endpoints(file: File) -> Iterator[Endpoint]:
    outline = Outline(file)
    found: dict[tuple[int, str, str], Endpoint] = {}
    for statement in outline.statements(_CUES):
        for line, name, host, port, variable, is_url in _endpoints(file, statement):
            if _LOWEST_PORT <= int(port) <= _HIGHEST_PORT if port else host and f"upstream {host}" not in file.text:
                whole = ".".join([*outline.parents(statement.line), name])
                found.setdefault((line, host, port), Endpoint(file.path, line, whole, host, port, variable, is_url))
    return iter(found.values())


_Found = tuple[int, str, str, str, str, bool]


def _endpoints(file: File, statement: Statement) -> Iterator[_Found]:
    """A reference with a default, as in `${DB_HOST:db}`, is a setting of its own."""
    text = statement.text
    for reference in REFERENCE.finditer(text) if "${" in text else ():
        if reference[3] and reference[2] in ("-", ":-", ":", ":="):
            line = statement.line + text.count("\n", 0, reference.start())
            is_whole = not re.search(r"://\S*$", text[: reference.start()])
            name = key_of(text) if is_whole and _naming(key_of(text), _PORT_WORDS | _HOST_WORDS) else reference[1]
            setting = Statement(line, f'{name} = "{reference[3]}"')
            yield from ((*each[:4], reference[1], each[5]) for each in _values(file, setting))
    if "${" in text:
        text = REFERENCE.sub(lambda reference: f"${reference[1]}" if reference[3] else reference[0], text)
    yield from _values(file, Statement(statement.line, re.sub(r"\$\{(\w+)\}", r"$\1", text)))


def _naming(text: str, wanted: set[str]) -> str:
    """The first name in the text that has one of these among its last words."""
    return next((name for name in _NAME.findall(text) if not wanted.isdisjoint(words(name)[-2:])), "")


def _values(file: File, statement: Statement) -> Iterator[_Found]:
    """Each value takes its name from the words between it and the value before."""
    text, done = statement.text, 0
    for value in _VALUE.finditer(text):
        lead = text[done : value.start()]
        if not (found := list(_read(value, lead, is_code=bool(file.language)))):
            continue
        done = value.end()
        around = f"{lead} {text[done:] if text.endswith(('`', '}', ']', ',')) else ''}"
        named = _VARIABLE.search(lead) or _VARIABLE.search(around)
        variables = _VARIABLE.findall(lead.partition("=")[2]) or ([named[0]] if named else [])
        variable = variables[0] if variables and (_READS_VARIABLE.search(around) or not file.language) else ""
        line = statement.line + text.count("\n", 0, value.start())
        for name, host, port in found:
            if not is_secret(name) and _NO_PEER.isdisjoint(words(name)):
                yield line, name, host, port, variable, bool(value["url"])


def _read(value: re.Match[str], lead: str, *, is_code: bool) -> Iterator[tuple[str, str, str]]:
    """A name, a host and a port."""
    if url := value["url"]:
        yield from ((key_of(lead), host, port) for host, port in addresses_in(url))
        if after := _AFTER_HOST.search(url):
            if after["local"]:
                yield key_of(lead), "localhost", after["port"]
            elif "HOST" in after["variable"]:
                yield after["variable"].replace("HOST", "PORT"), "", after["port"]
    elif port := value["port"]:
        name, host = _naming(lead, _PORT_WORDS | _HOST_WORDS), value["host"]
        if _naming(host, {"port"}):  # `port:8080`
            yield host, "", port
        elif host in ("", "0.0.0.0", "[::]", "*"):
            yield name or key_of(lead), "", port
        elif host in LOCAL_HOSTS:
            yield name or key_of(lead), "localhost", port
        elif host in ("default", "Default"):
            yield from [(name, "", port)] if name else ()
        elif (service := service_name(host)) and (not is_code or lead.endswith(("'", '"', "`"))):
            yield name or key_of(lead), service, port
    elif number := value["number"]:
        if name := _naming(lead, {"port", "pgport", "listen"}) or _naming(lead, _PORT_WORDS):
            yield name, "", number
    elif word := value["quoted"] or (None if is_code else value["bare"]):
        name = "host" if _TAKES_A_HOST.search(lead) else _naming(lead, _HOST_WORDS)
        if name and not _naming(word, {"host", "port", "hostname"}):
            yield name, "localhost" if word in LOCAL_HOSTS else service_name(word) or "", ""
