"""Hosts and ports under their names, in code, config files and scripts of any framework.

Much of what is found here means little by itself. It counts once it has agreed with a deployment on the base.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from pice_core.seams.facts import Fact
from pice_core.seams.files import File
from pice_core.seams.readers.outline import Cues, Outline, key_of, words
from pice_core.seams.readers.values import (
    GIVES_A_DEFAULT,
    LOCAL_HOSTS,
    REFERENCE,
    addresses_in,
    interpolate,
    is_secret,
    service_name,
)
from pice_core.seams.regexes import regex


class Endpoint(Fact, frozen=True):
    """A host, a port or both. With no host the port may be the program's own."""

    name: str  # as it is written, after the keys that it is nested under
    host: str  # `localhost` for any name of the program's own machine
    port: str
    variable: str = ""  # one that overrides it
    is_url: bool = False


class _Value(NamedTuple):
    name: str
    host: str
    port: str
    is_url: bool = False


_WORD_STARTS = " \t\n\"'(<{:._-$"
_CUES = Cues(
    {
        r"port(?<![a-z]port)(?![a-z])": [f"{before}port" for before in _WORD_STARTS],
        r"host(?<![a-z]host)": [f"{before}host" for before in _WORD_STARTS],
        r"://(?:[^\s/]*@)?(?:[a-zA-Z][\w-]*|[\d.]+|\$\{[^}]*\})(?![\w.-])": ["://"],
        r":(?<!\[:)(?:\d{4,5}|80)\b": [f":{number}" for number in range(10, 100)],
        **{
            re.escape(word): [word]
            for word in ("Port", "PORT", "Host", "HOST", "ADDR", "_SERVER", "_ENDPOINT", "listen ")
        },
        **{re.escape(word): [word] for word in ("Redis(", "Jedis", "server:", "server =", "addr", "Addr", "isten(")},
    }
)
_VALUE = regex(
    r"""(?P<url>(?<![\w+.-])[a-z][\w+:]*://[^\s"'`]+ | @tcp\(\S+ | \b(?i:host|server)=[a-z][\w.-]*(?:[ ;]port=\d+)?[ ;])
    |(?<![\w.:/$-])(?P<host>[A-Za-z][\w.-]*|[\d.]{7,}|\[::1?\]|\*|):(?P<port>\d{4,5}|8\d|443)(?![\w.:-])
    |(?<![\w.-])(?<![=!<>]=[ ])(?<![<>][ ])(?<!min\()(?<!max\()(?P<number>[1-9]\d{3,4}|[89]\d|443)(?:u16)?(?![\w.%])
    |["'](?P<quoted>[a-z][\w.-]*)["'](?!\s*(?::|=>))
    |(?<=[=:>\s])(?P<bare>[a-z][\w.-]*)(?=$|</)""",
    re.X | re.M,
)
_PORT_WORDS = {"port", "listen"}
_ADDRESS_WORDS = {"bind", "addr", "address"}
_HOST_WORDS = {"host", "hostname"}
_HOST_WORDS_IN_CONFIG = {*_HOST_WORDS, "hosts", "addr", "address", "server", "servers", "brokers", "endpoint"}
_NO_PEER = {"advertised", "allowed", "origin", "origins", "cors", "trusted", "public", "external", "header", "image"}
_NOT_PORTS = ("1000", "1024", "65535", "65536")
_NAME = regex(r"[A-Za-z_][\w.-]*")
# All that may stand between a host's name and its value: a type, and the ways of giving a default.
_GIVES_A_VALUE = {
    *("default", "defaults", "fallback", "or", "else", "unwrap", "env", "environ", "getenv", "process", "os", "get"),
    *("fetch", "var", "str", "string", "z", "joi", "field", "optional", "required", "cast", "value", "long", "arg"),
    *_HOST_WORDS,
}
_TAKES_A_HOST = regex(r"(?:Redis|[cC]onnect|createClient|Dial\w*|Jedis\w*)\($")
_VARIABLE = regex(r"\b(?!ENV\b)[A-Z][A-Z0-9_]{2,}\b")
_READS_VARIABLE = regex(r"(?i:env)|[\"'][A-Z][A-Z0-9_]+[\"']\s*,|default")
_PORT_IN_URL = regex(
    r"(?:://|@|\()(?:(?P<local>localhost|127\.0\.0\.1)|(?P<any>0\.0\.0\.0)|\$(?P<variable>\w*HOST\w*)):(?P<port>\d+)"
)
_ENDS_IN_A_URL = regex(r"[a-z]+://\S*$")
_ENDS_IN_A_HOST = regex(r"//[\w.-]+:$")
_CADDYS_REFERENCE = regex(r"\{\$(\w+:[^}]*)\}")
_CONDITION = regex(r"(?:\} )?(?:if|elif|else if|while|case|when)\b(?!.*(?:isten|Run|Start)\w*\()")


def read_endpoints(file: File) -> Iterator[Endpoint]:
    outline = Outline(file)
    found: dict[tuple[int, str, str], Endpoint] = {}
    for first_line, text in outline.statements(_CUES):
        for offset, variable, (name, host, port, is_url) in _settings(text, is_code=bool(file.language)):
            is_upstream = host and not port and file.holds(f"upstream {host}")
            is_private = is_secret(name) and not name.endswith("_pass")  # nginx's `proxy_pass` is no password
            if (host or port) and not (is_upstream or is_private) and _NO_PEER.isdisjoint(words(name)):
                line = first_line + text.count("\n", 0, offset)
                whole = ".".join(filter(None, [*outline.parents(first_line), name]))
                found.setdefault((line, host, port), Endpoint(file.path, line, whole, host, port, variable, is_url))
    return iter(found.values())


def _settings(text: str, *, is_code: bool) -> Iterator[tuple[int, str, _Value]]:
    """With offsets and variables. A reference with a default, as `${DB_HOST:db}`, is a setting of its own."""
    text = _CADDYS_REFERENCE.sub(r"${\1}", text) if "{$" in text else text
    for reference in REFERENCE.finditer(text) if "${" in text else ():
        variable = reference["braced"]
        if reference["default"] and reference["operator"] in GIVES_A_DEFAULT:
            default, in_url = interpolate(reference["default"], {}), _ENDS_IN_A_URL.search(text, 0, reference.start())
            name = "" if in_url else _naming(key_of(text), _PORT_WORDS | _HOST_WORDS)
            if in_url and _ENDS_IN_A_HOST.search(in_url[0]):
                name, default = key_of(text), in_url[0] + default
            for _, _, value in _named_values(f'{name or variable} = "{default}"', is_code=False):
                yield reference.start(), variable, value
    bare = REFERENCE.sub(lambda reference: f"${reference['braced']}" if reference["braced"] else reference[0], text)
    yield from _named_values(bare, is_code=is_code)


def _named_values(text: str, *, is_code: bool) -> Iterator[tuple[int, str, _Value]]:
    """Each value takes its name from the words between it and the value before."""
    done = 0
    for match in _VALUE.finditer(text):
        lead = text[done : match.start()]
        values = _in_url(match["url"], lead) if match["url"] else _alone(match, lead, is_code=is_code)
        for value in values:
            done = match.end()
            yield match.start(), _variable(lead, text[done:], is_code=is_code), value


def _variable(lead: str, rest: str, *, is_code: bool) -> str:
    """The last before the value; else one after it, as in a struct's tag or a schema's options."""
    rest = rest if rest.endswith(("`", "}", "]", ",")) and "env" in rest else ""
    names = _VARIABLE.findall(lead)[::-1] or _VARIABLE.findall(rest)
    return names[0] if names and (not is_code or _READS_VARIABLE.search(lead + rest)) else ""


def _naming(text: str, wanted: set[str], depth: int = 2) -> str:
    """The first name in the text that has one of these among its last words."""
    return next((name for name in _NAME.findall(text) if not wanted.isdisjoint(words(name)[-depth:])), "")


def _in_url(url: str, lead: str) -> Iterator[_Value]:
    yield from (_Value(key_of(lead), host, port, is_url=True) for host, port in addresses_in(url))
    if found := _PORT_IN_URL.search(url):
        if found["variable"]:
            yield _Value(found["variable"].replace("HOST", "PORT"), "", found["port"])
        elif found["any"] and (not url.startswith("http") or _naming(lead, _PORT_WORDS | _ADDRESS_WORDS)):
            yield _Value(key_of(lead), "", found["port"])  # what a server binds
        else:
            yield _Value(key_of(lead), "localhost", found["port"], is_url=True)


def _alone(match: re.Match[str], lead: str, *, is_code: bool) -> Iterator[_Value]:
    if match["port"]:
        yield from _host_and_port(match["host"], match["port"], lead, is_code=is_code)
    elif number := match["number"]:
        name = _naming(lead, _PORT_WORDS) or (_naming(lead, _ADDRESS_WORDS, depth=1) if len(number) > 3 else "")
        if name and number not in _NOT_PORTS and not (is_code and _CONDITION.match(lead)):
            yield _Value(name, "", number)
    elif word := match["quoted"] or (None if is_code else match["bare"]):
        yield from _host_alone(word, lead, is_code=is_code)


def _host_alone(word: str, lead: str, *, is_code: bool) -> Iterator[_Value]:
    if _naming(word, _HOST_WORDS | _PORT_WORDS):  # a setting's name, and so no value
        return
    variables = (each for each in _VARIABLE.findall(lead) if each.endswith(("_SERVER", "_ADDR", "_ENDPOINT")))
    name = _naming(lead, _HOST_WORDS if is_code else _HOST_WORDS_IN_CONFIG) or next(variables, "")
    between = _VARIABLE.sub("", lead.rpartition(name)[2]) if name else ""
    is_given = name and not re.search("[=!]=", lead) and _GIVES_A_VALUE.issuperset(words(between))
    if is_given or _TAKES_A_HOST.search(lead):
        yield _Value(name or "host", "localhost" if word in LOCAL_HOSTS else service_name(word) or "", "")


def _host_and_port(host: str, port: str, lead: str, *, is_code: bool) -> Iterator[_Value]:
    name = _naming(lead, _PORT_WORDS | _ADDRESS_WORDS | _HOST_WORDS_IN_CONFIG)
    if _naming(host, {"port"}) or (name and host.lower() == "default"):  # a key with no space after it
        yield _Value(name or host, "", port)
    elif host in ("0.0.0.0", "[::]", "*") or (not host and lead[-1:] in " ='\"`"):
        yield _Value(name or key_of(lead), "", port)
    elif host in LOCAL_HOSTS:
        yield _Value(name or key_of(lead), "localhost", port)
    elif (service := service_name(host)) and (not is_code or lead.endswith(("'", '"', "`"))):
        yield _Value(name or key_of(lead), service, port)
