"""Retries that a library makes.

The `data` of a `retry` rule gives the `option`, `argument` or `count` (a regex that ends where the number starts) with
the attempts, or their `default`. They may be those `after_the_first`, or be left to a `helper`.
`waits` is `steady` or `growing` for a library that pauses unasked, and `pause` is the position of a pause with no name.
The node `wraps` what it repeats, or `covers` a job's file, or decorates a function; else it sets up a client.
`within` widens the text that is searched, in which the regex that it `needs` must be found.
"""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from pice_core.seams.files import File
from pice_core.seams.limits.expressions import expression_at, parse
from pice_core.seams.limits.facts import UNKNOWN, ZERO, Retry, Value
from pice_core.seams.limits.repeated import around, line_in, of_a_client, widened
from pice_core.seams.patterns import Match, line_of
from pice_core.seams.regexes import regex
from pice_core.seams.syntax import positional, subject

if TYPE_CHECKING:
    from ast_grep_py import SgNode

_PAUSE_OPTION = regex(
    r"\b(?!\w*(?:max|jitter))\w*(?:(?<!a)wait|delay|back_?off|interval|countdown|minTimeout|sleep)\w*"
    r"""["']?\s*(?:=>|[=:(])""",
    re.I,
)
_NOTHING = regex(r"\s*(?:[fF]alse|None|nil|null|(?:Duration(?:\.|::))?ZERO)\s*")
_SAYS_NO_PAUSE = regex(
    r"\b(?:wait_none|[nN]oDelay|[nN]oBack[oO]ff\w*|ZeroBackOff|no_backoff)\b"
    r"|_retry_in (?:\{|do)(?: \|.*?\|)?\s*0\b(?!\.)"
)
_NO_END = regex(r"None|:unlimited|Infinity|Float::INFINITY|-1")
_CONFIGURED_AS = regex(r'name *= *"([^"]+)"')
_DECORATED = ("decorated_definition", "method_declaration")


def read_retry(file: File, match: Match) -> Iterator[Retry]:
    data = match.rule.data
    searched = widened(match.node, data.get("within", ""))
    counted = _attempts(match, searched)
    if counted is None or not re.search(data.get("needs", ""), searched.text()):
        return
    pause, pause_line = _pause(match, searched)
    callee = "".join(re.findall(r"\w+", match.callee)[-1:])
    configured = _CONFIGURED_AS.search(searched.text())
    retry = Retry(
        file.path,
        counted[1],
        data.get("label", callee),
        counted[0],
        pause or (UNKNOWN if "waits" in data else ZERO),
        counts_first=not data.get("after_the_first"),
        other_line=pause_line,
        helper="" if "helper" not in data else configured[1] if configured else callee,
        is_steady=not pause and data.get("waits") == "steady",
    )
    repeated = _repeated(match)
    yield around(file, retry, repeated) if repeated else of_a_client(file, retry, match.node)


def _attempts(match: Match, searched: SgNode) -> tuple[Value, int] | None:
    """With their line. None where it does not retry."""
    data, node, text = match.rule.data, subject(match), searched.text()
    if "count" in data and (counted := re.search(data["count"], text)):
        written, line = expression_at(text, counted.end()), line_in(searched, counted.end())
    elif node and node.kind() != "object":
        written, line = node.text(), line_of(node)
    elif "default" in data and not re.search(r"\bstop\b", text):
        return Value(data["default"]), match.line
    else:
        return (UNKNOWN, match.line) if "default" in data or "helper" in data else None
    if _NO_END.fullmatch(written):
        return ZERO, line
    return None if _NOTHING.fullmatch(written) or parse(written) == ZERO else (parse(written), line)


def _pause(match: Match, searched: SgNode) -> tuple[Value | None, int]:
    """With its line. It is a product of all that is said of the pause, since a zero anywhere ends it."""
    given, position, text = positional(match.arguments), match.rule.data.get("pause"), searched.text()
    if position is not None and position < len(given):
        return parse(given[position].text()), line_of(given[position])
    if none := _SAYS_NO_PAUSE.search(text):
        return ZERO, line_in(searched, none.start())
    keys = list(_PAUSE_OPTION.finditer(text))
    written = (expression_at(text, key.end()) for key in keys)
    parts = tuple(ZERO if _NOTHING.fullmatch(value) else parse(value) for value in written)
    return (Value(operator="*", parts=parts), line_in(searched, keys[0].start())) if keys else (None, 0)


def _repeated(match: Match) -> SgNode | None:
    if "wraps" in match.rule.data or "covers" in match.rule.data:
        return widened(match.node, match.rule.data.get("covers", ""))
    holder = next((up for up in match.node.ancestors()[:2] if up.kind() in _DECORATED), None)
    return holder and (holder.field("definition") or holder)
