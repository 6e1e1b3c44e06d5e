"""What a retry repeats, and the names by which other code sets it going: enough to tell retries around retries."""

import re
from collections.abc import Iterable
from typing import TYPE_CHECKING

from msgspec.structs import replace

from pice_core.seams.files import File
from pice_core.seams.limits.facts import Retry
from pice_core.seams.patterns import line_of
from pice_core.seams.regexes import regex
from pice_core.seams.syntax import function_around, name_of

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
# A task that is only queued runs outside the retry.
_USED_NAME = regex(
    r"\b[A-Za-z_]\w*\b(?!\.(?:delay|apply_async|si?|perform_later)\()(?=[ \t]*(?:[(.,)?!<]|->|::|$))", re.M
)
_IMPORT = regex(r"^[ \t]*(?:import|from|use|require\w*|\} from)\b.*|require\(.*|^\t\"[\w./-]+\"$", re.M)
_CLIENTS_NAME = regex(r"\b(\w+)(?: :?= |\.(?:mount|RetryMax|Set)\w*\b)|axiosRetry\((?:this\.)?(\w+)")
_CALLS_FOLLOWED = 2  # within one file


def code_of(node: SgNode) -> str:
    """Its text, with comments and strings blanked."""
    return _PROSE.sub(lambda prose: re.sub(r"[^\n]", " ", prose[0]), node.text())


def span_of(node: SgNode) -> tuple[int, int]:
    return line_of(node), node.range().end.line + 1


def line_in(node: SgNode, offset: int) -> int:
    return line_of(node) + node.text().count("\n", 0, offset)


def widened(node: SgNode, to: str) -> SgNode:
    """To its `statement`, `function` or `file`. Anything else leaves it as it is."""
    if to == "statement":
        return next((up for up in node.ancestors() if up.kind().endswith(("statement", "declaration"))), node)
    whole = node.get_root().root()
    return (function_around(node) or whole) if to == "function" else whole if to == "file" else node


def around(file: File, retry: Retry, repeated: SgNode) -> Retry:
    """The retry as one that repeats this code."""
    holders = [node for node in (repeated, *repeated.ancestors()) if node.kind() in _FUNCTIONS[file.language]]
    function, functions = next(filter(None, map(name_of, holders)), ""), _functions(file)
    uses = _names_in(repeated) - {function}
    for _ in range(_CALLS_FOLLOWED):
        uses |= {word for name in uses for word in functions.get(name, ())}
    imports = re.sub("[_-]", "", " ".join(_IMPORT.findall(file.text)).lower())
    head = repeated.field("name") if repeated in holders else None
    return replace(
        retry,
        function=function,
        span=span_of(repeated),
        other_line=_other_line(retry, (line_of(head or repeated), *map(line_of, holders), span_of(repeated)[1])),
        uses=tuple(sorted(uses - {function})),
        known_as=_with_callers({function}, functions),
        modules=tuple(sorted(set(re.findall(r"[a-z0-9]+", imports)))),
    )


def of_a_client(file: File, retry: Retry, node: SgNode) -> Retry:
    """The retry as one that repeats each request of a client, which this statement or the next few name."""
    lines = file.text.split("\n")
    first, last = span_of(widened(node, "statement"))
    nearby = "\n".join(lines[first - 1 : last + 3])
    names = {"".join(groups) for groups in _CLIENTS_NAME.findall(nearby)[:1]}
    names.update(re.findall(r"\b(\w+)\.mount\(", nearby))
    mentions = [number for number, line in enumerate(lines, 1) if not names.isdisjoint(re.split(r"\W", line))]
    used = sorted(mentions, key=lambda number: number <= last)  # its first use, else where it was made
    function = name_of(function_around(node))
    return replace(
        retry,
        layer="client",
        function=function,
        other_line=_other_line(retry, (*used, first, last, *map(line_of, node.ancestors()[:-1]))),
        known_as=_with_callers(names | {function}, _functions(file)),
    )


def _other_line(retry: Retry, choices: Iterable[int]) -> int:
    return next((line for line in (retry.other_line, *choices) if line not in (0, retry.line)), 0)


def _names_in(node: SgNode) -> set[str]:
    return set(_USED_NAME.findall(code_of(node)))


def _functions(file: File) -> dict[str, set[str]]:
    """The names that each of the file's functions uses."""

    def survey() -> dict[str, set[str]]:
        named = ((name_of(function), function) for function in file.nodes(*_FUNCTIONS[file.language]))
        return {name: _names_in(function) - {name} for name, function in named if name}

    return file.derived(_functions, survey)


def _with_callers(names: set[str], functions: dict[str, set[str]]) -> tuple[str, ...]:
    for _ in range(_CALLS_FOLLOWED):
        names = names | {name for name, used in functions.items() if used & names}
    return tuple(sorted(names - {""}))
