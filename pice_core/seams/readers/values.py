"""Values as deployment files write them: variables and addresses."""

import posixpath
import re
from collections.abc import Iterator, Mapping

from pice_core.seams.nodes import Node
from pice_core.seams.readers.facts import Declared, Origin
from pice_core.seams.regexes import regex

VARIABLE_NAME = regex(r"[A-Z][A-Z0-9_]+")
REFERENCE = regex(
    r"""\$\$  # an escaped dollar sign
    |\$(?:\{(?P<braced>[\w.]+)(?:(?P<operator>:?[-?+]|:)(?P<default>(?:[^{}]|\{[^{}]*\})*))?\}
        |\((?P<parenthesised>\w+)\)
        |(?P<bare>[A-Za-z_]\w*))""",
    re.X,
)
GIVES_A_DEFAULT = ("-", ":-", ":")  # of a reference's operators
LOCAL_HOSTS = ("localhost", "127.0.0.1", "[::1]")
_NAME = regex(r"[A-Za-z_][\w.-]*")
_SECRET = regex(r"(?:KEY|TOKEN|SECRET|PASS(?:WORD|WD)?|PWD|CREDENTIALS?|SALT)S?(?:_BASE)?$", re.I)
_NUMBER = regex(r"[\d.]{1,7}(?:ms|[smh])?|(?:0\.0\.0\.0|127\.0\.0\.1|\[::\])?(?::\d{2,5}){0,2}|\d+:\d+")
_PEERS = regex(r"(?:(?:[A-Za-z][\w.-]*|\$\{[^}]*\}):(?:\d{2,5}|\$\{[^}]*\})(?:, ?|$))+")
_ORIGIN = regex(r"([a-z][\w+:]*://)(?:(?:\$\{[^}]*\}|\$(?!\{)|[^\s$])*@)?((?:\$\{[^}]*\}|[\w.$+*:-])+)")
_PASSWORD = regex(r"(?<=://)[^/\s]*@|\S*(?:pass(?:word)?|secret|token)(?:=| (?!-))\S+", re.I)
_OVERLONG_WORD = regex(r"(?<!\S)\S{300,}")
_LONGEST_COMMAND = 4000
_POOL_OPTION = regex(r"(?<=[?&])(?:connection_limit|pool_max_conns|pool|maxPoolSize)=\d+")
_NUMERIC_FLAG = regex(r"-[-D][\w.-]+[= ](?:[\d.]*:)?\d{1,5}\b")
_PUBLIC_VARIABLE = regex(
    r"(?:IMAGE|VERSION|DOCKERFILE|(?:HEALTH\w*|CONTEXT_?|BASE_?|HTTPGET\.|PROBES?\.\w+\.|PROBE\w*\.)PATH"
    r"|REPOSITORY|(?-i:\.name)"
    r"|_ENV|ENVIRONMENT|PROFILES?(?:_ACTIVE)?|SETTINGS_MODULE)$",
    re.I,
)
_HOST = r"(?P<host>[A-Za-z][\w.-]*)"
_URL = regex(rf"(?<![\w+.-])(?P<scheme>[a-z][\w+:]*)://(?:[^/\s]*@)?{_HOST}(?::(?P<port>\d+))?(?![\w.${{%#@-]|:\w)")
_IN_DSN = regex(
    rf"(?:(?<![\w-])(?:host|server|data source)=|@tcp\(|/dev/tcp/){_HOST}"
    r"(?:(?:[:/,]|[ ;]port=)(?P<port>\d+))?(?![\w$])",
    re.I,
)
_HOST_AND_PORT = regex(rf"{_HOST}(?::(?P<port>\d{{2,5}}))?")
_NOT_NETWORK = regex(r"file|unix|sqlite|s3|gs|memory|jar|classpath|content|app|ssm|vault|op|jdbc:h2|lb|chrome|git")
_NETWORK = regex(r"http|ws|postgres|mysql|maria|redis|amqp|mongo|jdbc|grpc|tcp|nats|smtp|memcache|kafka|uwsgi|bolt")
_HOST_VARIABLE = regex(
    r"(?:^|[_.]|PG|DB)(?:HOST(?:_?NAME)?|SERVER|ADDR|ADDRESS|BROKERS?|SERVERS|ENDPOINT|UPSTREAM)$", re.I
)
_LOGIN_VARIABLE = regex(r"AUTH$|LOGIN|USERS?$|IMAGE|TAG$", re.I)
_NO_PEER = regex(r"ADVERTISED|LISTEN|BIND|ALLOWED|ORIGIN|CORS|NO_PROXY|VIRTUAL|IMAGE|^HOST(?:NAME)?$", re.I)
_NO_HOST = regex(r"localhost|true|false|null|none|host|hostname|example|your.*|.*[_-]here|changeme|nil|.*-|x-.*", re.I)
_LOCAL_ADDRESS = regex(r"(?:^|(://|=|\())(?:localhost|127\.0\.0\.1)(?::(\d+))?(?![\w.])")


def declared(path: str, line: int, name: str, origin: Origin, owner: str = "", value: str = "") -> Declared:
    return Declared(path, line, name, origin, owner, shareable(name, value[:1000]))


def is_secret(name: str) -> bool:
    return bool(_SECRET.search(name))


def shareable(name: str, value: str) -> str:
    """The part of a value that checks compare: a number, a host, a port or an image. Facts are stored, so no more."""
    if is_secret(name):
        return ""
    if (reference := REFERENCE.fullmatch(value)) and reference["default"]:
        return f"${{{reference['braced']}:-{shareable(name, reference['default'])}}}"
    if reference or _NUMBER.fullmatch(value):
        return value
    if _PEERS.fullmatch(value) and not _LOGIN_VARIABLE.search(name):
        return value
    if name.endswith("LISTENERS"):
        return ",".join(re.findall(r"://[\w.-]*:\d+", value))
    if origins := _ORIGIN.findall(value):
        pool_sizes = "".join(f"/?{option}" for option in _POOL_OPTION.findall(value))
        return ",".join(scheme + host for scheme, host in origins) + pool_sizes
    if in_dsn := _IN_DSN.search(value):
        return in_dsn[0]
    if name.endswith(("ARGS", "OPTS", "OPTIONS")):
        return " ".join(_NUMERIC_FLAG.findall(value))
    if name.lower().endswith("port") and re.fullmatch("[a-z][a-z-]{1,14}", value):  # by its name
        return value
    is_named = _HOST_VARIABLE.search(name) or _PUBLIC_VARIABLE.search(name)
    return value if is_named and re.fullmatch(r"[\w.,:/${}-]+", value) else ""


def masked(text: str) -> str:
    """A command, fit to be stored."""
    from pice_core.secrets.masking import Masker

    return Masker().text(_PASSWORD.sub("", _OVERLONG_WORD.sub("", text)[:_LONGEST_COMMAND]))


def variables(path: str, node: Node, origin: Origin, owner: str = "") -> Iterator[Declared]:
    """From a mapping, a list of `NAME=value`, or a list of `{name, value}`."""
    is_one_item = "name" in node or "key" in node  # of such a list, which is read with the whole
    entries = [] if is_one_item else [(name, value.line, value.text) for name, value in node.entries.items()]
    for item in node:
        name, _, value = item.text.partition("=")
        entries.append((name or item["name"].text or item["key"].text, item.line, value or item["value"].text))
    return (declared(path, line, name, origin, owner, value) for name, line, value in entries if _NAME.fullmatch(name))


def referred_name(reference: re.Match[str]) -> str:
    """Of a match of `REFERENCE`. Empty for `$$`."""
    return reference["braced"] or reference["parenthesised"] or reference["bare"] or ""


def interpolate(text: str, values: Mapping[str, str], depth: int = 4) -> str:
    """A reference with no value and no default stays as it is."""

    def value(reference: re.Match[str]) -> str:
        known = values.get(referred_name(reference))
        if not known and reference["operator"] in GIVES_A_DEFAULT:
            known = reference["default"]
        elif not known:
            return reference[0]
        return interpolate(known, values, depth - 1)[:2000]

    return REFERENCE.sub(value, text) if depth and "$" in text else text


def addresses_in(text: str) -> Iterator[tuple[str, str]]:
    """Each host that could be a service's name, with its port or an empty string."""
    urls = [m for m in _URL.finditer(text) if _NETWORK.search(m["scheme"]) and not _NOT_NETWORK.match(m["scheme"])]
    for found in (*urls, *_IN_DSN.finditer(text)):
        if host := service_name(found["host"]):
            yield host, found["port"] or ""


def addresses_of(name: str, value: str) -> Iterator[tuple[str, str]]:
    """In a setting, whose name may tell that a bare word is a host."""
    if _NO_PEER.search(name):
        return
    yield from addresses_in(value)
    for part in value.split(","):
        found = _HOST_AND_PORT.fullmatch(part.strip())
        is_address = found and (_HOST_VARIABLE.search(name) or found["port"])
        if found and is_address and (host := service_name(found["host"])):
            yield host, found["port"] or ""


def local_address(name: str, value: str) -> str | None:
    """The port, or an empty string, if the setting names the machine that it is read on."""
    found = _LOCAL_ADDRESS.search(value)
    is_address = found and (found[1] or found[2] or _HOST_VARIABLE.search(name)) and not _NO_PEER.search(name)
    return (found[2] or "") if found and is_address else None


def service_name(host: str) -> str | None:
    """None for a name in public DNS, or a placeholder."""
    name, dot, domain = host.partition(".")
    is_internal = not dot or domain.endswith((".svc", ".svc.cluster.local"))
    return name if is_internal and "$" not in name and not _NO_HOST.fullmatch(name) else None


def joined(folder: str, path: str) -> str:
    """The project's root is the empty string."""
    whole = posixpath.normpath(posixpath.join(folder, path))
    return "" if whole == "." else whole.lstrip("/")
