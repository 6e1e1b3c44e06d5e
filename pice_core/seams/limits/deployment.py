"""Limits outside source code: in config files, in proxies' configs and among the flags of commands."""

import re
from collections.abc import Iterator

from pice_core.seams.facts import Fact
from pice_core.seams.files import File
from pice_core.seams.limits.commands import NUMBER, read_flags, read_queue_retries
from pice_core.seams.limits.configured_retries import retries_among
from pice_core.seams.limits.expressions import names_in, parse
from pice_core.seams.limits.facts import Limit, Meaning, Value
from pice_core.seams.limits.proxies import read_proxy, read_shell_loops
from pice_core.seams.limits.roles import limit_named
from pice_core.seams.limits.settings import read_settings
from pice_core.seams.regexes import regex

_COMMENT = regex(r"(?:^|(?<=\s))#.*|^[ \t]*(?:;|echo (?!.*>)).*", re.M)
_MAX_CONNECTIONS = regex(
    rf"""(?:(?:-c|--|SET|GLOBAL)["',\s-]*|["'])(?P<label>max[_-]connections)"""
    rf"""(?:\s*=\s*|["']\s*value\s*[=:]\s*| TO | )["']?{NUMBER}"""
)
_POOL_IN_URL = regex(rf"[?&](?P<label>connection_limit|pool_max_conns|pool|pool_size)={NUMBER}")
_STATEMENT_TIMEOUT = regex(rf"""(?:-c["',\s-]*|[?&])(?P<label>statement_timeout)={NUMBER}""")
_DATASOURCE = regex(r"^(?:spring\.datasource\.url|spring:\n(?:.*\n)*? +datasource:)", re.M)
_SCALE_TARGET = regex(r"scaleTargetRef:.*?\bname: *([\w.-]+)", re.S)
_MOST_REPLICAS = regex(r"maxReplicas: *(\d+)")
_NEEDS_NO_SUFFIX = regex(r"file$|nginx|sites-")
_LARGEST = 100_000  # characters; a larger file holds data


def read_deployment(file: File) -> Iterator[Fact]:
    if len(file.text) > _LARGEST or not (
        "." in file.name or _NEEDS_NO_SUFFIX.search(file.path) or file.text.startswith("#!")
    ):
        return
    text = _COMMENT.sub(lambda comment: " " * len(comment[0]), file.text) if "#" in file.text else file.text
    facts = [*read_flags(file, text), *_options(file, text), *read_proxy(file, text), *read_shell_loops(file, text)]
    facts += read_queue_retries(file, text)
    wanted = [name for fact in facts for name in names_in(fact.value if isinstance(fact, Limit) else fact.pause)]
    settings = read_settings(file, wanted)
    if file.name.endswith((".yml", ".yaml")) or file.name.startswith(".env") or file.name.endswith(".env"):
        settings = [setting for setting in settings if not setting.name.isupper()]  # variables are `Declared`
    yield from facts
    yield from settings
    yield from filter(None, map(limit_named, settings))
    yield from retries_among(settings)


def _options(file: File, text: str) -> Iterator[Limit]:
    """A database's own, and those in its URL."""
    table: list[tuple[str, re.Pattern[str], Meaning, float]] = [
        ("connections", _MAX_CONNECTIONS, "max_connections", 1),
        ("://", _POOL_IN_URL, "pool", 1),
        ("statement_timeout", _STATEMENT_TIMEOUT, "call", 0.001),
    ]
    for keyword, pattern, meaning, unit in table:
        for found in pattern.finditer(text) if keyword in text else ():
            if not re.search(r"(?:file|redis|sqlite\d?):\S*$", text[max(found.start() - 200, 0) : found.start()]):
                line = file.line_at(found.start("value"))
                yield Limit(file.path, line, meaning, found["label"], parse(found["value"]), unit)
    for scaler in text.split("\n---") if "HorizontalPodAutoscaler" in text else ():
        target, most = _SCALE_TARGET.search(scaler), _MOST_REPLICAS.search(scaler)
        if target and most:
            line = file.line_at(text.find(scaler) + most.start())
            yield Limit(file.path, line, "replicas", "maxReplicas", parse(most[1]), scope=target[1])
    if file.name.startswith("application") and "datasource" in text and (source := _DATASOURCE.search(text)):
        value, line = Value(10), file.line_at(source.end())
        yield Limit(
            file.path, line, "pool", "Hikari's default pool", value, language="java", is_default=True, is_guess=True
        )
