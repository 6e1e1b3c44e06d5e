"""Arguments, options and functions, read the same way in every language."""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from pice_core.seams.files import File
from pice_core.seams.patterns import Match
from pice_core.seams.regexes import regex

if TYPE_CHECKING:
    from ast_grep_py import SgNode

_PAIRS = ("keyword_argument", "pair", "keyed_element", "element_value_pair", "array_element_initializer")
_WRAPPERS = ("argument", "value_argument", "literal_element")
_FUNCTIONS = (
    *("function_definition", "function_declaration", "function_item", "function_expression", "arrow_function"),
    *("method", "singleton_method", "method_definition", "method_declaration", "func_literal", "lambda"),
)
_VARIABLE = regex(r"(?:env|ENV|Env)\w*(?:\.|::|[(\[])(?:\w+\()?\s*[\"']?([A-Z][A-Z0-9_]+)\b[\"']?(?:[^\d\n]*(\d+))?")


def _unwrapped(node: SgNode) -> SgNode:
    return node.named_children()[-1] if node.kind() in _WRAPPERS and node.named_children() else node


def _is_pair(node: SgNode) -> bool:
    return node.kind() in (*_PAIRS, *_WRAPPERS) and len(node.named_children()) == 2


def positional(arguments: SgNode | None) -> list[SgNode]:
    children = arguments.named_children() if arguments else []
    return [_unwrapped(child) for child in children if "comment" not in child.kind() and not _is_pair(child)]


def pairs(node: SgNode, depth: int = 4) -> Iterator[tuple[str, SgNode]]:
    """Named arguments and the entries of literals among them, by their keys without quotes."""
    for child in node.named_children() if depth else ():
        if _is_pair(child):
            key, value = child.named_children()
            yield key.text().strip("\"'`:"), _unwrapped(value)
        if child.kind() not in _FUNCTIONS:
            yield from pairs(child, depth - 1)


def option(match: Match, names: str) -> tuple[str, SgNode] | None:
    """The first named argument or entry with one of these names, which are joined by `|`."""
    wanted = names.split("|")
    return next((pair for pair in pairs(match.arguments or match.node) if pair[0] in wanted), None)


def subject(match: Match) -> SgNode | None:
    """What a rule is about: its `$VALUE`, the `option` that its data names, or the `argument` at that position."""
    data = match.rule.data
    if "option" in data and (named := option(match, data["option"])):
        return named[1]
    if match.arguments is None:
        return node and _unwrapped(node) if (node := match.get("VALUE")) else None
    given, position = positional(match.arguments), data.get("argument", None if "option" in data else 0)
    return given[position] if position is not None and position < len(given) else None


def function_around(node: SgNode) -> SgNode | None:
    return next((ancestor for ancestor in node.ancestors() if ancestor.kind() in _FUNCTIONS), None)


def name_of(function: SgNode | None) -> str:
    """Its own, or that of the variable which it is assigned to."""
    parent = function.parent() if function else None
    name = function and (function.field("name") or (parent and parent.field("name")))
    return name.text() if name else ""


def assigned(file: File, name: str) -> str | None:
    """The expression that a constant is given in this file, if it is given just one."""
    last = re.escape(re.split(r"\.|::", name)[-1])
    found = re.findall(rf"(?<![\w.]){last}(?:[ \t]*:[ \t]*[\w&' ]+?)?[ \t]*:?=(?![=>])[ \t]*([^\n;#]+)", file.code)
    values = [value.partition(" //")[0].strip() for value in found if not re.match(rf"(?:\w+\.)?{last}\b", value)]
    values = [value for value in values if _VARIABLE.search(value)] or values
    return values[0] if len(values) == 1 else None
