"""Ports, time-outs, pools and retries in code."""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from pice_core.seams.code.syntax import assigned, constant_in, function_around, name_of, number, option, subject
from pice_core.seams.files import File
from pice_core.seams.patterns import Match, line_of
from pice_core.seams.readers.facts import Quantity, Retry

if TYPE_CHECKING:
    from ast_grep_py import SgNode

_WAITS = re.compile(r"sleep|delay|(?<!a)wait|backoff|back_off|setTimeout|time\.After|timer|pause|ticker", re.I)
_CATCHES = re.compile(r"\b(?:except|catch|rescue|err [!=]= nil|Err\(|is_ok|status_code|\.ok\b)")
_REMOTE = re.compile(
    r"fetch|request|http|client|connect|axios|\b(?:get|post|send|call|query|execute|dial|ping)\w*\(", re.I
)
_COUNTS_ATTEMPTS = re.compile(r"attempt|retr(?:y|ies)|tries", re.I)
_BOUND = re.compile(r"(?:range\((?:\d, *)?|<=?\s*|\.\.[=.]?|range |^)([\w.]+?)(?:\.times|[^\w.]|$)")
_ENDLESS = re.compile(r"(?:while\s*\(?\s*[tT]rue\s*\)?|loop|for\s*(?:\(;;\))?)\W*")


def _port_in(file: File, text: str) -> str:
    """The part that gives the port in `":8080"`, `":" + port`, `("0.0.0.0", 80)` or a formatted string."""
    if re.fullmatch(r"&?\w+", text):
        text = assigned(file, text.lstrip("&")) or text
    found = re.fullmatch(r"""(?:.*["'`][\w.\[\]:]*:\$?\{?|.*["'\]]\s*[,+]\s*)([\w.]+)[}"'`)]*""", text)
    return found[1] if found and "env" not in text.lower() else text


def quantity(file: File, match: Match) -> Iterator[Quantity]:
    data, node = match.rule.data, subject(match)
    unit = data.get("unit", 1)
    if node is None and ("default" not in data or re.search(r"\*\*|\.\.\.|poolclass|sqlite", match.node.text())):
        return
    text = node.text() if node else str(data["default"])
    if data["meaning"] == "listens":
        text = _port_in(file, text)
    value, variable = number(file, text, unit)
    if "plus" in data and value:
        extra = option(match, data["plus"])
        value += number(file, extra[1].text()).value if extra else data["plus_default"]
    named = option(match, data["option"]) if "option" in data else None
    label = data.get("label") or (named[0] if named else re.split(r"\W+", match.callee)[-1])
    if value or variable or data["meaning"] == "listens":
        constant = "" if value or variable else constant_in(text)
        yield Quantity(file.path, line_of(node or match.node), data["meaning"], value, label, variable, unit, constant)


def _retry(file: File, label: str, line: int, attempts: int, backs_off: bool, retried: "SgNode | None") -> Retry:
    if retried is None:
        return Retry(file.path, line, label, attempts, backs_off)
    function = retried if retried.field("name") else function_around(retried)
    calls = tuple(sorted(set(re.findall(r"(\w+)\(", retried.text())) - {name_of(function)}))
    return Retry(
        file.path, line, label, attempts, backs_off, name_of(function) or "?", calls, retried.range().end.line + 1
    )


def retry(file: File, match: Match) -> Iterator[Retry]:
    """A library's. The rule's data says which option counts, and which would show a backoff."""
    data, node, text = match.rule.data, subject(match), match.node.text()
    counted = re.search(data["count"], text) if "count" in data else None
    if node is None and counted is None and ("default" not in data or re.search(r"\bstop\b", text)):
        return
    written = counted[1] if counted else node.text() if node else None
    attempts = int(number(file, written).value) if written else data["default"]
    if written and not attempts:
        return
    backs_off = "backoff" not in data or bool(re.search(data["backoff"], text))
    is_turned_off = re.search(r"(?:backoff\w*|[dD]elay|minTimeout)\s*[:=]\s*(?:0(?![.\d])|0\.0\b|False|false)", text)
    retried = match.node if data.get("wraps") else None
    for ancestor in match.node.ancestors()[:2]:
        if ancestor.kind() in ("decorated_definition", "method_declaration"):
            retried = ancestor.field("definition") or ancestor
    attempts += bool(attempts and data.get("after_the_first"))
    yield _retry(file, data["label"], line_of(node or match.node), attempts, backs_off and not is_turned_off, retried)


def retry_loop(file: File, match: Match) -> Iterator[Retry]:
    """One written by hand: it counts attempts, or never ends, around a remote call whose failure it swallows."""
    body = match.node.field("body") or match.node.field("block")
    if body is None:
        return
    head, text = match.node.text().removesuffix(body.text()).strip(), body.text()
    leaves = re.search(r"\b(?:return|break)\b", text)
    if not (leaves and _CATCHES.search(text) and _REMOTE.search(text)):
        return
    if _ENDLESS.fullmatch(head):
        swallows = re.search(
            r"(?:except[^\n]*:|catch[^\n]*\{)\s*(?:(?:log|console|print)[^\n]*\s*)?(?:pass|continue|\})", text
        )
        attempts = 0 if swallows and not re.search(r"\b(?:if|raise|throw)\b", text) else None
    else:
        is_counted = _COUNTS_ATTEMPTS.search(head) or (
            re.match(r"\s*\{?\s*try\b", text) and re.match(r"for (?:_|i|\(\w+ i)\b", head)
        )
        bounds = [number(file, bound).value for bound in _BOUND.findall(head)] if is_counted else []
        attempts = int(max(bounds, default=0)) or None
    if attempts is not None:
        yield _retry(file, "a retry loop", match.line, attempts, bool(_WAITS.search(text)), match.node)
