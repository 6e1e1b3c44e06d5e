"""Retries written by hand: loops, Ruby's `retry`, and functions that call themselves."""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from msgspec.structs import replace

from pice_core.seams.files import File
from pice_core.seams.limits.expressions import expression_at, parse, split
from pice_core.seams.limits.facts import UNKNOWN, ZERO, Retry, Value
from pice_core.seams.limits.repeated import around, code_of, line_in
from pice_core.seams.patterns import Match, line_of
from pice_core.seams.regexes import regex
from pice_core.seams.syntax import name_of

if TYPE_CHECKING:
    from ast_grep_py import SgNode

# What the body does
_COUNTER = r"(?<![\w.$])[\w.$]*(?:(?i:attempt|retr(?:y|ies)|(?<![a-z])tries)\w*|Tries)"
_SPEAKS_OF_RETRIES = regex(r"(?i)attempt|retr(?:y|ie[sd])|\btries|reconnect")
_FAILS = regex(
    r"\b(?:except|catch|rescue|err [!=]= nil|Err\(|Ok\(|suppress|is_ok|is_err|[sS]tatus|\w*[sS]uccess)|\.ok\b"
)
_LEAVES = regex(r"\b(?:return|break)\b")
_RAISES = regex(r"\b(?:raise|throw|panic|return Err)\b")
_LEAVES_ON_SUCCESS = regex(
    r"\b(?:try|begin)\b(?:(?!except|catch|rescue).)*\b(?:return|break)\b|else:\s*(?:break|return)"
    r"|\b(?:continue|suppress)\b.*\b(?:return|break)\b|\b(?:return|break)\b[^\n]* if [^\n]*(?:success|ok\b)"
    r"|(?:err == nil|Ok\(|is_ok|\.ok\b|[sS]uccess|== 200|< [45]00|StatusOK)(?:[^\n]*\n){0,2}[^\n]*\b(?:return|break)\b",
    re.S,
)
_IS_A_REQUEST = regex(
    r"(?i)fetch|request|http|connect|axios|faraday|urlopen|client|\b(?:post|send|dial|ping|sql\.Open)\w*\(|(?<![.\w])get\("
)
_IS_REMOTE = regex(
    rf"{_IS_A_REQUEST.pattern}|conn|redis|session|api\b|smtp|\bdb\b"
    r"|\b(?:put|publish|call|query|exec|open|download|upload|deliver|do)\w*\("
)
_STEPS_ON = regex(r"(?i)page|batch|redirect|\bhops?\b|depth|chunk|cursor\b(?!\()|offset")
_WAITS_FOR_SOMETHING_ELSE = regex(r"\bfor\b|input\(|prompt|read_|\.read\(|stdin|\bselect|\.recv|\.accept")
_IS_NO_NETWORK_ERROR = regex(
    r"IntegrityError|Unique|Duplicate|RecordInvalid|StaleObject|Optimistic|Deadlock|Errno::E(?:EXIST|INTR|AGAIN)|IO::"
)
_PAUSES = regex(
    r"(?i:sleep\w*)\(|\bsleep (?!=)|\bsetTimeout\((?![^\n]*abort)|\btime\.(?:After|NewTimer|NewTicker|Tick)\("
    r"|<-\s*\w+\.C\b|\.tick\(|(?:^[ \t]*|await |[{;] *|<-)[\w.$>:-]*?(?i:delay|(?<!a)wait|back_?off|pause)\w*\(",
    re.M,
)

# How many times it runs
_ENDLESS = regex(
    r"(?:for \w+ in (?:itertools\.)?count\(\d?\)|while\s*\(?\s*(?:[tT]rue|1)\s*\)?|loop|for\s*(?:\(;;\))?)\W*"
)
_WHILE_FAILING = regex(r"(?:while|for|until)\b[ (]*(?:(?:not |!)\$?\w*(?:onnected|ucce|ready|done|sent)|err != nil)")
_OVER_ITEMS = regex(
    r"^for\b.*(?:\blen\(|\.length|\.size\(|count\(\$|\.len\(|, \w+ := range)|^for \w+ in (?!range|\S*count\(|\(?\d)"
)
_UPPER_BOUND = regex(r"range\((?:\d, *)?|(?<!-)<=?\s*|\.\.[=.]?|\brange (?=[\w.]+ *$)|upto\(")
_COUNTS_DOWN = regex(r"(?::?= *([\w.$]+);.*)?(?<![\w.$])([\w.$]+)(?:--)? *>=? *[01]\b|([\w:.]+)\.times")
_GIVES_UP = regex(rf"{_COUNTER}(?: \+= 1\))?(?:\+\+| \+ 1)? *(?:[<>]=?|===?) *(?!0\b)|[<>]=? *(?={_COUNTER})")
_COUNTS_UP = regex(r"\b(\w+)(?: \+= 1|\+\+)\W+if \(?\1 *[>=]=? *")
_COMPARES = regex(r"[<>]=? *(?!0\b)")
_ENDS_A_BOUND = regex(r"[{?]|(?<!:):(?!:)|&&|\|\|| (?:and|or|do|then)\b")
_STARTS_AT_ZERO = regex(r"= *0\b.*<=|\b0\.\.=")
_LONGEST_ENDLESS = 30  # lines; a longer endless loop is a program's main one


def read_loop(file: File, match: Match) -> Iterator[Retry]:
    """It counts attempts, or never ends, around a call whose failure it swallows."""
    loop = match.node
    body = loop.field("body") or loop.field("block")
    if body is None or not _calls_for_its_rule(match):
        return
    head, code = " ".join(loop.text().replace(body.text(), " ").split()), code_of(body)
    is_named, is_waiting = bool(re.search(_COUNTER, head)), bool(_WHILE_FAILING.search(head))
    speaks_of_retries = _SPEAKS_OF_RETRIES.search(loop.text())
    can_recover = bool(_FAILS.search(f"{head} {code}") and (_LEAVES.search(code) or is_named or is_waiting))
    ends_on_success = is_waiting or bool(_LEAVES_ON_SUCCESS.search(code))
    if is_waiting or _ENDLESS.fullmatch(head):
        counted = _bound(code, _GIVES_UP) or (_bound(code, _COUNTS_UP) if ends_on_success else None)
        attempts = counted or (UNKNOWN if speaks_of_retries and _RAISES.search(code) else ZERO)
        only_retries = _IS_A_REQUEST.search(code) and not (
            _RAISES.search(code) or _WAITS_FOR_SOMETHING_ELSE.search(code)
        )
        is_sure = attempts != ZERO or bool(ends_on_success and only_retries and code.count("\n") < _LONGEST_ENDLESS)
    else:
        attempts = _count_in(head)
        is_plain_count = attempts != UNKNOWN and not (head.startswith("while") or _STEPS_ON.search(f"{head} {code}"))
        is_sure = is_named or (ends_on_success and is_plain_count)
    if not _OVER_ITEMS.search(head) and (speaks_of_retries or (can_recover and (is_sure or attempts == ZERO))):
        retry = _by_hand(
            file, "a retry loop", loop, loop, attempts if is_sure else UNKNOWN, is_sure=is_sure and can_recover
        )
        yield replace(retry, counts_first=not _STARTS_AT_ZERO.search(head))


def read_rescue(file: File, match: Match) -> Iterator[Retry]:
    """Ruby's `retry`, which runs the block again."""
    code, repeated = code_of(match.node), match.node.parent()
    if repeated and re.search(r"(?<![:.\w])retry\b(?!:)", code):
        attempts = _bound(code, _COMPARES) or (UNKNOWN if re.search(r"\b(?:if|unless)\b", code) else ZERO)
        yield _by_hand(file, "`retry`", match.node, repeated, attempts, is_sure=True)


def read_recursion(file: File, match: Match) -> Iterator[Retry]:
    """A function that calls itself after a failure, most surely if with one attempt more or fewer."""
    function, name = match.node, name_of(match.node)
    if not (name and function.text().count(f"{name}(") > (function.field("name") is not None)):
        return
    code = code_of(function)
    if (failure := _FAILS.search(code)) is None:
        return
    after_failure = code[failure.end() :] if failure[0] in ("catch", "except") and _IS_A_REQUEST.search(code) else ""
    again = re.search(rf"\b{re.escape(name)}\([^\n]*?({_COUNTER}) *([+-]) *1\b", code)
    if again := again or re.search(rf"\b{re.escape(name)}\([^\n]*?\b(\w+) (-) 1\)", after_failure):
        is_sure = bool(failure[0] in ("catch", "except") or _IS_A_REQUEST.search(code.replace("requestAnimation", "")))
        attempts = parse(again[1]) if again[2] == "-" else _bound(code, _GIVES_UP) or UNKNOWN
        yield replace(
            _by_hand(file, "it calls itself", function, function, attempts, is_sure=is_sure), counts_first=False
        )
    elif f"{name}(" in code[failure.end() :] and _SPEAKS_OF_RETRIES.search(function.text()):
        yield _by_hand(file, "it calls itself", function, function, UNKNOWN, is_sure=False)


def read_interceptor(file: File, match: Match) -> Iterator[Retry]:
    """A client's hook that counts a request's failures and sends it again."""
    if attempts := _bound(code_of(match.node), _GIVES_UP):
        retry = _by_hand(file, "an interceptor", match.node, match.node, attempts, is_sure=True)
        client = match.callee.partition(".interceptors")[0].rpartition(".")[2]
        yield replace(retry, layer="client", counts_first=False, is_guess=False, known_as=(*retry.known_as, client))


def _calls_for_its_rule(match: Match) -> bool:
    """Or an old loop would seem new once other code in its file holds a keyword."""
    text = match.node.text()
    has_keyword = any(keyword in text for keyword in match.rule.keywords)
    return has_keyword and any(re.search(match.rule.hint, indent + text) for indent in " \t")


def _bound(text: str, before: re.Pattern[str]) -> Value | None:
    found = before.search(text)
    written = _ENDS_A_BOUND.split(expression_at(text, found.end()))[0] if found else ""
    return parse(written) if written else None


def _count_in(head: str) -> Value:
    if bound := _bound(head.replace(" + 1)", ")") if "range(1," in head else head, _UPPER_BOUND):
        return bound
    down = _COUNTS_DOWN.search(head)
    return parse(down[1] or down[2] or down[3]) if down else UNKNOWN


def _by_hand(file: File, label: str, node: SgNode, repeated: SgNode, attempts: Value, *, is_sure: bool) -> Retry:
    code = code_of(node)
    pauses, failures = (list(pattern.finditer(code)) for pattern in (_PAUSES, _FAILS))
    where = pauses[0].end() - 1 if pauses else failures[-1].start() if failures else len(code)
    retry = Retry(
        file.path,
        line_of(node),
        label,
        attempts,
        _length(pauses[0], code) if pauses else ZERO,
        other_line=line_in(node, where),
        pauses=len({code.count("\n", 0, pause.end()) for pause in pauses}),
        is_guess=not (is_sure and _IS_REMOTE.search(code_of(repeated))) or bool(_IS_NO_NETWORK_ERROR.search(code)),
    )
    return around(file, retry, repeated)


def _length(pause: re.Match[str], code: str) -> Value:
    written = expression_at(code, pause.end())
    if "setTimeout" in pause[0]:
        written = split(expression_at(code, pause.end() - 1)[1:].rpartition(")")[0], ",")[-1]
    length = parse(written)
    is_worked_out_here = length.name and re.search(rf"{re.escape(length.name)} *[+:]?=(?!=)", code)
    return UNKNOWN if is_worked_out_here else length
