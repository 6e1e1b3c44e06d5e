"""Limits in source code, as the rules under rules/ describe them.

The `data` of a `limit` rule gives its `meaning`, and the `option` or `argument` that holds the number. `unit` is that
of a bare time, `default` holds where no number is given, and `plus` names a second option that is added to it.
A `framework`'s default holds only where nothing else sizes a pool.
`unlimited` is the text that lifts the limit, and a `guess` only warns.
A deadline `covers` its own `call`, its `function`, or the whole `file`.
"""

import math
import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from pice_core.seams.facts import Fact
from pice_core.seams.files import File
from pice_core.seams.limits import libraries, loops
from pice_core.seams.limits.configured_retries import unpaced_options
from pice_core.seams.limits.expressions import expression_at, holds_a_number, names_in, parse, words_of
from pice_core.seams.limits.facts import UNKNOWN, Limit, Meaning, Retry, Setting, Value
from pice_core.seams.limits.repeated import span_of, widened
from pice_core.seams.limits.roles import limit_named
from pice_core.seams.limits.settings import read_settings
from pice_core.seams.patterns import Match, Rules, line_of
from pice_core.seams.regexes import regex
from pice_core.seams.syntax import function_around, name_of, option, subject

if TYPE_CHECKING:
    from ast_grep_py import SgNode

_RULES = Rules(Path(__file__).with_name("rules"))
_IS_FOR_OTHERS = regex(r"\b(?:sdks?|generated|static/lib)/")  # huge, and not what is deployed
_MAY_SAY_MORE = regex(r"\*\*|\.\.\.|poolclass|sqlite|\bmax\b")
_RUNS_AS_A_JOB = regex(r"@[\w.]*(?:task|actor|job|Scheduled|Async|Cron|Process|Listener)\b")
_IS_A_JOB = ("ShouldQueue", "Sidekiq::", "< ApplicationJob", "BaseCommand", "extends Command", "WorkerHost")
_BARE_TIMEOUTS = (("timeout",), ("default", "timeout"), ("timeout", "ms"), ("timeout", "seconds"), ("read", "timeout"))
_MAKES_REQUESTS = r"Http::|Guzzle|import requests|httpx|aiohttp|axios|Faraday|Net::HTTP|HTTParty"
_RUBY_SERVER = regex(r"(?:puma|unicorn)(?:/\w+)?\.rb$")
_RUBY_SERVERS_LIMIT = regex(r"^[ \t]*(workers|worker_processes|timeout)[ (]+(?!=)", re.M)


def read_source(file: File) -> Iterator[Fact]:
    if _IS_FOR_OTHERS.search(file.path):
        return
    found: dict[object, Limit | Retry] = {}
    for match in _RULES.matches(file):
        for fact in _READERS[match.rule.fact](file, match):
            found.setdefault((fact.line, fact.meaning if isinstance(fact, Limit) else fact.uses), fact)
    facts = [*found.values(), *_server_config(file)]
    values = [v for fact in facts for v in ([fact.value] if isinstance(fact, Limit) else [fact.attempts, fact.pause])]
    settings = read_settings(file, [name for value in values for name in names_in(value)])
    lines = {fact.line for fact in facts}
    yield from facts
    yield from settings
    if not any(isinstance(fact, Retry) for fact in facts):
        yield from unpaced_options(settings)
    for setting in settings:
        is_mongos = setting.name == "maxPoolSize" and file.holds("ongo")
        if setting.line not in lines and holds_a_number(setting.value) and not is_mongos:
            yield from filter(None, [limit_named(setting) or _of_a_request(file, setting)])


def _of_a_request(file: File, setting: Setting) -> Limit | None:
    """A bare time-out in a file that makes requests is theirs, by whatever way it reaches them."""
    if words_of(setting.name) not in _BARE_TIMEOUTS or not file.mentions(_MAKES_REQUESTS):
        return None
    return Limit(file.path, setting.line, "call", setting.name, setting.value, 0, file.language, is_guess=True)


def _server_config(file: File) -> Iterator[Limit]:
    """Puma's and Unicorn's, which are calls that need no brackets."""
    for found in _RUBY_SERVERS_LIMIT.finditer(file.text) if _RUBY_SERVER.search(file.path) else ():
        written = re.split(r" (?:if|unless) ", expression_at(file.text, found.end()))[0]
        meaning: Meaning = "server" if found[1] == "timeout" else "workers"
        yield Limit(file.path, file.line_at(found.start(1)), meaning, found[1], parse(written), language="ruby")


def _limit(file: File, match: Match) -> Iterator[Limit]:
    data, node = match.rule.data, subject(match)
    if node is None and ("default" not in data or _MAY_SAY_MORE.search(match.node.text())):
        return
    written = match.arguments if node and "whole" in data else node  # as `(30, TimeUnit.SECONDS)`
    value = parse(written.text()) if written else Value(data["default"])
    extra = option(match, data["plus"]) if "plus" in data else None
    if "plus" in data:
        value = Value(operator="+", parts=(value, parse(extra[1].text()) if extra else Value(data["plus_default"])))
    if (unlimited := extra[1] if extra else node) and unlimited.text() == data.get("unlimited"):
        value = Value(math.inf)
    function = function_around(match.node)
    if value != UNKNOWN:
        yield Limit(
            file.path,
            line_of(node or (extra[1] if extra else match.node)),
            data["meaning"],
            _label(match),
            value,
            data.get("unit", 1),
            file.language,
            name_of(function),
            span=span_of(widened(match.node, data["covers"])) if "covers" in data else (0, 0),
            is_default=not (node or extra),
            is_guess="guess" in data or ("framework" in data and node is None),
            in_background=_is_in_a_job(file, function),
        )


def _label(match: Match) -> str:
    data = match.rule.data
    if "plus" in data:
        return f"{data['option']} + {data['plus']}"
    if named := option(match, data["option"]) if "option" in data else None:
        return named[0]
    return str(data.get("label") or re.findall(r"\w+", match.callee or match.node.text().partition("=")[0])[-1])


def _is_in_a_job(file: File, function: SgNode | None) -> bool:
    holder = function and (function.parent() if file.language == "python" else function)
    head = holder.text()[:300].partition("def ")[0] if holder and holder.kind() not in ("module", "block") else ""
    return bool(_RUNS_AS_A_JOB.search(head)) or any(map(file.holds, _IS_A_JOB))


_READERS: dict[str, Callable[[File, Match], Iterator[Limit | Retry]]] = {
    "limit": _limit,
    "retry": libraries.read_retry,
    "loop": loops.read_loop,
    "rescue": loops.read_rescue,
    "interceptor": loops.read_interceptor,
    "recursion": loops.read_recursion,
}
