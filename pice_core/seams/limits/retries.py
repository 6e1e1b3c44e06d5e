"""Retries in source code: a library's, and those written by hand.

The `data` of a `retry` rule gives the `option`, `argument` or `count` (a regex that ends where the number starts) with
the attempts, or their `default`. `waits` is `steady` or `growing` for a library that pauses unasked, and `pause` is the
position of a pause that has no name. The rule's node `wraps` what it repeats; else it decorates it, or sets up a client.
`covers: file` is for a job's class. `within` widens the text that is searched to the `statement`, `function` or `file`.
"""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from msgspec.structs import replace

from pice_core.seams.files import File
from pice_core.seams.limits.expressions import expression_at, parse, split
from pice_core.seams.limits.facts import UNKNOWN, ZERO, Retry, Value
from pice_core.seams.patterns import Match, line_of
from pice_core.seams.regexes import regex
from pice_core.seams.syntax import function_around, name_of, positional, subject

if TYPE_CHECKING:
    from ast_grep_py import SgNode

_FUNCTIONS = {
    "python": ("function_definition",),
    "javascript": ("function_declaration", "method_definition", "arrow_function"),
    "go": ("function_declaration", "method_declaration"),
    "ruby": ("method", "singleton_method"),
    "php": ("function_definition", "method_declaration"),
    "java": ("method_declaration",),
    "rust": ("function_item",),
}
_PROSE = regex(r""""(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'|`[^`]*`|(?://|#(?!\[))[^\n]*|/\*.*?\*/""", re.S)
_IMPORT = regex(r"^\s*(?:import|from|use|require\w*|\} from)\b.*|require\(.*|^\t\"[\w./-]+\"$", re.M)
_PAUSE_OPTION = regex(
    r"(?<![a-zA-Z_])(?!\w*(?:max|jitter))(\w*(?:(?<!a)wait|delay|back_?off|interval|countdown|minTimeout|sleep)\w*)[\"']?\s*(?:=>|[=:(])",
    re.I,
)
_NO_PAUSE = regex(
    r"\s*(?:[fF]alse|None|nil|null|\w*\.?(?:wait_none|[nN]oDelay|NoBackOff\w*)\(\)|(?:Duration(?:\.|::))?ZERO)\s*"
)
_PAUSES = regex(
    r"(?i:\w*sleep\w*)\(|\bsleep (?!=)|\bsetTimeout\((?![^\n]*abort)|\btime\.(?:After|NewTimer|NewTicker|Tick)\(|<-\s*\w+\.C\b|\.tick\("
    r"|(?:^[ \t]*|await |[{;] *|<-)[\w.$>:-]*?(?i:delay|(?<!a)wait|back_?off|pause)\w*\(",
    re.M,
)
_FAILS = regex(
    r"\b(?:except|catch|rescue|err [!=]= nil|Err\(|is_ok|is_err|[sS]tatus_?[cC]ode|status\b|successful|\w*[sS]uccess)|\.ok\b"
)
_LEAVES = regex(r"\b(?:return|break)\b")
_LEAVES_ON_SUCCESS = regex(
    r"\b(?:try|begin)\b(?:(?!except|catch|rescue).)*\b(?:return|break)\b|else:\s*(?:break|return)"
    r"|(?:err == nil|Ok\(|is_ok|\.ok\b|[sS]uccess|== 200|< [45]00|StatusOK)[^\n]*\s*(?:[^\n]*\s*)?\b(?:return|break)\b",
    re.S,
)
_REMOTE = regex(
    r"fetch|request|http|client|conn|axios|redis|session|api\b|smtp|urlopen|\bdb\b"
    r"|\b(?:post|put|send|call|query|exec|dial|ping|open|publish|download|upload|deliver|do)\w*\(|(?<![.\w])get\(",
    re.I,
)
_ATTEMPT = regex(r"[\w.$]*(?i:attempt|retr(?:y|ies)|(?<![a-z])tries)\w*|[\w.$]*Tries")
_NO_NETWORK_ERROR = regex(r"RecordNotUnique|RecordInvalid|StaleObject|Deadlocked|Errno::E(?:EXIST|INTR|AGAIN)|IO::")
_RAISES = regex(r"\b(?:raise|throw|panic|return Err)\b")
_OVER_ITEMS = regex(r"\blen\(|\.length|\.size\(|count\(|\.len\(|^for \w+ in (?!range|\(?\d)|, \w+ := range")
_UPPER_BOUND = regex(r"range\((?:\d, *)?|(?<!-)<=?\s*|\.\.[=.]?|\brange (?=[\w.]+ *$)|upto\(")
_COUNTS_DOWN = regex(
    r"(?::?= *(?P<start>[\w.$]+);.*)?(?<![\w.$])(?P<counter>[\w.$]+)(?:--)? *>=? *[01]\b|(?P<times>[\w:.]+)\.times"
)
_GIVES_UP = regex(
    rf"(?:{_ATTEMPT.pattern})(?: \+= 1\))?(?:\+\+| \+ 1)? *(?:[<>]=?|===?) *(?!0\b)|[<>]=? *(?=(?:{_ATTEMPT.pattern}))"
)
_ENDLESS = regex(r"(?:while\s*\(?\s*(?:[tT]rue|1)\s*\)?|loop|for\s*(?:\(;;\))?)\W*")
_WHILE_FAILING = regex(r"(?:while|for|until)\b[ (]*(?:(?:not |!)\$?\w*(?:onnected|ucce|ready|done|sent)|err != nil)")


def span_of(node: "SgNode") -> tuple[int, int]:
    return line_of(node), node.range().end.line + 1


def _code(text: str) -> str:
    """With comments and strings blanked."""
    return _PROSE.sub(lambda prose: re.sub(r"[^\n]", " ", prose[0]), text)


def _line_in(node: "SgNode", offset: int) -> int:
    return line_of(node) + node.text().count("\n", 0, offset)


def of_a_library(file: File, match: Match) -> Iterator[Retry]:
    data, node = match.rule.data, subject(match)
    around = _within(match.node, data.get("within", ""))
    text = around.text()
    if counted := re.search(data["count"], text) if "count" in data else None:
        attempts, line = parse(expression_at(text, counted.end())), _line_in(around, counted.end())
    elif node and node.kind() != "object":
        if _NO_PAUSE.fullmatch(node.text()) and data.get("label") != "max_retries":
            return
        attempts, line = parse(node.text()), line_of(node)
    elif "default" in data or data.get("helper"):
        attempts = Value(data["default"]) if "default" in data and not re.search(r"\bstop\b", text) else UNKNOWN
        line = match.line
    else:
        return
    if node and re.fullmatch(r"None|:unlimited|Infinity|Float::INFINITY|-1", node.text()):
        attempts = ZERO
    elif ((counted or node) and attempts == ZERO) or not re.search(data.get("needs", ""), text):
        return
    pause, pause_line = _pause_given(match, around)
    callee = re.findall(r"\w+", match.callee)[-1:]
    named = re.search(r'name *= *"([^"]+)"', text) if data.get("helper") == "by name" else None
    retry = Retry(
        file.path,
        line,
        data.get("label") or callee[0],
        attempts,
        pause or (UNKNOWN if "waits" in data else ZERO),
        counts_first=not data.get("after_the_first"),
        other_line=pause_line,
        helper=named[1] if named else callee[0] if data.get("helper") else "",
        is_steady=not pause and data.get("waits") == "steady",
    )
    repeated = (
        match.node
        if data.get("wraps")
        else _decorated(match.node) or (_within(match.node, "file") if "covers" in data else None)
    )
    yield _around(file, retry, repeated) if repeated else _of_a_client(file, retry, match.node)


def _within(node: "SgNode", width: str) -> "SgNode":
    if width == "statement":
        return next((up for up in node.ancestors() if up.kind().endswith(("statement", "declaration"))), node)
    whole = node.get_root().root()
    return {"function": function_around(node) or whole, "file": whole}.get(width, node)


def _decorated(node: "SgNode") -> "SgNode | None":
    holder = next(
        (up for up in node.ancestors()[:2] if up.kind() in ("decorated_definition", "method_declaration")), None
    )
    return holder and (holder.field("definition") or holder)


def _pause_given(match: Match, around: "SgNode") -> tuple[Value | None, int]:
    """A product of all that it says of the pause, since a zero anywhere ends it."""
    given, position = positional(match.arguments), match.rule.data.get("pause", 99)
    if position < len(given):
        return parse(given[position].text()), line_of(given[position])
    text = around.text()
    keys = list(_PAUSE_OPTION.finditer(text))
    written = [expression_at(text, key.end()) for key in keys]
    parts = tuple(ZERO if _NO_PAUSE.fullmatch(value) else parse(value) for value in written)
    return (Value(operator="*", parts=parts), _line_in(around, keys[0].start())) if keys else (None, 0)


def of_a_loop(file: File, match: Match) -> Iterator[Retry]:
    """It counts attempts, or never ends, around a call whose failure it swallows."""
    loop = match.node
    body = loop.field("body") or loop.field("block")
    if body is None or not _calls_for_its_rule(match):
        return
    head, text = " ".join(loop.text().replace(body.text(), " ").split()), _code(body.text())
    is_named, is_waiting = _ATTEMPT.search(head), _WHILE_FAILING.search(head)
    speaks_of_retries = is_named or _ATTEMPT.search(body.text())
    ends_on_success = is_waiting or _LEAVES_ON_SUCCESS.search(text)
    fails = _FAILS.search(f"{head} {text}")
    if is_waiting or _ENDLESS.fullmatch(head):
        count = _bound(text, _GIVES_UP) or (UNKNOWN if speaks_of_retries and _RAISES.search(text) else ZERO)
        is_sure = count != ZERO or (ends_on_success and not _RAISES.search(text) and not re.search(r"\bfor\b", text))
    elif (bound := _count_in(head)) or is_named:
        count, is_sure = bound or UNKNOWN, is_named or ends_on_success
    else:
        return
    if not _OVER_ITEMS.search(head) and (
        speaks_of_retries or (fails and _LEAVES.search(text) and (is_sure or count == ZERO))
    ):
        is_sure = bool(is_sure and fails and (_LEAVES.search(text) or is_named or is_waiting))
        starts_at_zero = re.search(r"= *0\b.*<=|\b0\.\.=", head)
        yield _by_hand(file, "a retry loop", loop, loop, count, is_sure=is_sure, counts_first=not starts_at_zero)


def _calls_for_its_rule(match: Match) -> bool:
    """Or an old loop would seem new once other code in its file holds a keyword."""
    text = match.node.text()
    has_keyword = any(keyword in text for keyword in match.rule.keywords)
    return has_keyword and any(re.search(match.rule.hint, indent + text) for indent in " \t")


def _bound(text: str, before: re.Pattern[str]) -> Value | None:
    found = before.search(text)
    written = (
        re.split(r"[{:](?!:)(?<!::)|&&|\|\|| and | or | do\b| then\b|\?", expression_at(text, found.end()))[0]
        if found
        else ""
    )
    return parse(written) if written else None


def _count_in(head: str) -> Value | None:
    if bound := _bound(head.replace(" + 1)", ")") if "range(1," in head else head, _UPPER_BOUND):
        return bound
    down = _COUNTS_DOWN.search(head)
    return parse(down["start"] or down["counter"] or down["times"]) if down else None


def of_a_rescue(file: File, match: Match) -> Iterator[Retry]:
    """Ruby's `retry`, which runs the block again."""
    text, repeated = _code(match.node.text()), match.node.parent()
    if repeated and re.search(r"(?<![:.\w])retry\b(?!:)", text):
        attempts = _bound(text, re.compile(r"[<>]=? *(?!0\b)")) or (
            UNKNOWN if re.search(r"\b(?:if|unless)\b", text) else ZERO
        )
        yield _by_hand(file, "`retry`", match.node, repeated, attempts, is_sure=not _NO_NETWORK_ERROR.search(text))


def of_a_recursion(file: File, match: Match) -> Iterator[Retry]:
    """A function that calls itself with one attempt more, or one fewer."""
    name, text = name_of(match.node), _code(match.node.text())
    again = re.search(rf"\b{re.escape(name)}\([^\n]*?({_ATTEMPT.pattern}) *([+-]) *1\b", text) if name else None
    if again and _FAILS.search(text):
        attempts = parse(again[1]) if again[2] == "-" else _bound(text, _GIVES_UP) or UNKNOWN
        yield _by_hand(file, "it calls itself", match.node, match.node, attempts, is_sure=True, counts_first=False)


def _by_hand(
    file: File,
    label: str,
    node: "SgNode",
    repeated: "SgNode",
    attempts: Value,
    *,
    is_sure: bool,
    counts_first: bool = True,
) -> Retry:
    text = _code(node.text())
    pause, waits = ZERO, _PAUSES.search(text)
    if waits:
        arguments = split(expression_at(f"({text[waits.end() :]}", 0).removeprefix("(").rpartition(")")[0], ",")
        written = arguments[-1] if "setTimeout" in waits[0] else expression_at(text, waits.end())
        pause = parse(written)
        if pause.name and re.search(rf"{re.escape(pause.name)} *(?:[+:]?=)(?!=)", text):
            pause = UNKNOWN
    failures = [*_FAILS.finditer(text)]
    at = waits.end() - 1 if waits else failures[-1].start() if failures else len(text)
    is_guess = not (is_sure and _REMOTE.search(_code(repeated.text())))
    retry = Retry(
        file.path,
        line_of(node),
        label,
        attempts,
        pause,
        "code",
        counts_first,
        other_line=_line_in(node, at),
        is_guess=is_guess,
    )
    return _around(file, retry, repeated)


def _words(text: str) -> set[str]:
    return set(re.findall(r"[A-Za-z_]\w*(?=\s*(?:[(.,)?!<]|->|::|$))", _code(text), re.M))


def _functions(file: File) -> dict[str, set[str]]:
    """The names that each of the file's functions uses."""
    named = ((name_of(function), function) for function in file.nodes(*_FUNCTIONS[file.language]))
    return {name: _words(function.text()) - {name} for name, function in named if name}


def _with_callers(names: set[str], functions: dict[str, set[str]]) -> tuple[str, ...]:
    for _ in range(2):
        names = names | {name for name, used in functions.items() if used & names}
    return tuple(sorted(names - {""}))


def _around(file: File, retry: Retry, repeated: "SgNode") -> Retry:
    """One that repeats this code."""
    is_function = repeated.kind() in _FUNCTIONS[file.language]
    holders = [repeated] * is_function + [up for up in repeated.ancestors() if up.kind() in _FUNCTIONS[file.language]]
    function, functions = next(filter(None, map(name_of, holders)), ""), _functions(file)
    uses = _words(repeated.text()) - {function}
    for _ in range(2):
        uses |= {word for name in uses for word in functions.get(name, ())}
    head = repeated.field("name") if is_function else None
    others = (retry.other_line, line_of(head or repeated), *map(line_of, holders), span_of(repeated)[1])
    return replace(
        retry,
        function=function,
        span=span_of(repeated),
        other_line=next((line for line in others if line not in (0, retry.line)), 0),
        uses=tuple(sorted(uses - {function})),
        known_as=_with_callers({function}, functions),
        modules=tuple(
            sorted(set(re.findall(r"[a-z0-9]+", re.sub("[_-]", "", " ".join(_IMPORT.findall(file.text)).lower()))))
        ),
    )


def _of_a_client(file: File, retry: Retry, node: "SgNode") -> Retry:
    """One that repeats each request of a client, which goes by the names that this statement and the next give it."""
    lines = file.text.split("\n")
    first, last = span_of(_within(node, "statement"))
    nearby = _code("\n".join(lines[first - 1 : last + 3]))
    names = (
        set(re.findall(r"(\w+)(?: :?= |\.(?:mount|RetryMax|Set)\w*\b)|axiosRetry\((?:this\.)?(\w+)", nearby)[0])
        if re.search(r"\w :?= |axiosRetry\(\w|\w\.(?:mount|RetryMax|Set)", nearby)
        else set()
    )
    names |= set(re.findall(r"(\w+)\.mount\(", nearby))
    function = name_of(function_around(node))
    used = (
        n
        for n, line in enumerate(lines[last:], last + 1)
        if any(name and re.search(rf"\b{name}\b", line) for name in names)
    )
    others = (retry.other_line, next(used, 0), first, last, *map(line_of, node.ancestors()[:-1]))
    return replace(
        retry,
        layer="client",
        function=function,
        other_line=next((line for line in others if line not in (0, retry.line)), 0),
        known_as=_with_callers(names | {function}, _functions(file)),
    )
