"""Arguments and literal values, read alike in every grammar."""

import re
from collections.abc import Iterator
from functools import cached_property
from typing import TYPE_CHECKING

from pice_core.seams.patterns import string_of
from pice_core.seams.regexes import regex
from pice_core.seams.schema.facts import UNKNOWN
from pice_core.seams.schema.sql_tokens import HOLE

if TYPE_CHECKING:
    from ast_grep_py import SgNode

STRING_JOINS = ("binary_expression", "binary_operator", "binary", "concatenated_string", "chained_string")
_CALLS = {"call", "call_expression", "member_call_expression", "scoped_call_expression", "new_expression"}
_CALLS |= {"method_invocation", "annotation", "marker_annotation", "attribute", "function_call_expression"}
_CALLEES = ("function", "method", "name", "constructor")
_LISTS = {"list", "tuple", "set", "array", "array_creation_expression", "string_array", "symbol_array"}
_LISTS |= {"element_value_array_initializer", "argument_list", "arguments", "annotation_argument_list"}
_MAPPINGS = {"dictionary", "object", "hash"}
_PAIRS = {"pair", "keyword_argument", "element_value_pair", "array_element_initializer", "argument"}
_BODIES = {"class_body", "block", "statement_block", "declaration_list", "lambda", "arrow_function"}
_VARIABLES = {"identifier", "constant", "variable_name", "name", "class_constant_access_expression"}
_WORDS = {"true", "false", "none", "null", "nil", "boolean", "integer", "bare_string", "bare_symbol"}
_HOLES = {"interpolation", "template_substitution", "variable_name", "member_access_expression"}
_HOLES |= {"member_call_expression"}
_ASSIGNMENTS = {
    "python": ["assignment"],
    "ruby": ["assignment"],
    "php": ["assignment_expression", "const_element"],
    "javascript": ["variable_declarator"],
    "java": ["variable_declarator"],
    "go": ["const_spec"],
    "rust": ["const_item", "let_declaration"],
}
_WRAPPERS = {"text", "DDL", "SQL", "sql", "raw", "dedent", "strip", "trim", "squish", "strip_heredoc", "bindparams"}
_WRAPPERS |= {"format", "formatted", "sprintf", "Sprintf"}
_LAST_WORD = regex(r"\w+[?!]?$")
_TABLE_HELPER = regex(r"""\$?this(?:->|\.)(?:get)?[tT]able(?:Name)?\(["'](\w+)["'](?:, \w+)?\)""")
_ESCAPE = regex(r"""\\([`"'nt\n])""")
_OPENING = regex(r"""^[a-zA-Z]{0,2}#*("{3}|'{3}|["'`])|^%[qQ]?[({\[]|^<<<.*""")


def _parts(node: SgNode) -> list[SgNode]:
    return [child for child in node.named_children() if child.kind() != "comment"]


def _is_call(node: SgNode) -> bool:
    return node.kind() in _CALLS and node.field("attribute") is None  # in Python an attribute is `a.b`


def callee(node: SgNode) -> SgNode | None:
    return (next(filter(None, map(node.field, _CALLEES)), None) or node.child(0)) if _is_call(node) else None


def unwrapped(node: SgNode) -> SgNode:
    while node.kind() in ("parenthesized_expression", "expression_list", "as_expression") and (parts := _parts(node)):
        node = parts[0]
    return node


def last_word(node: SgNode) -> str:
    return found[0] if (found := _LAST_WORD.search(node.text()[-80:])) else ""


def calls_in(node: SgNode) -> Iterator[SgNode]:
    """Annotations too, but not what is in a body."""
    if _is_call(node):
        yield node
    for child in node.named_children():
        if child.kind() not in _BODIES:
            yield from calls_in(child)


def first_call(node: SgNode) -> SgNode:
    """`text("a")` in `text("a").notNull()`."""
    while (function := callee(node)) and (inner := function.field("object")) and _is_call(inner):
        node = inner
    return node


def arguments(node: SgNode) -> dict[str, SgNode]:
    """A call's, or the items of a list or mapping: by position, and by keyword or key."""
    holder = (node.field("arguments") or node.field("parameters")) if _is_call(node) else node
    found: dict[str, SgNode] = {}
    position = 0
    for item in _parts(holder) if holder and holder.kind() in _LISTS | _MAPPINGS else ():
        if item.kind() in _PAIRS:
            *key, item = _parts(item)
            if key:
                found[key[0].text().strip("'\":")] = item
                continue
        found[str(position)] = item
        position += 1
        if item.kind() in _MAPPINGS:
            found |= {key: value for key, value in arguments(item).items() if not key.isdigit()}
    return found


def _prefixed_table(node: SgNode) -> str | None:
    """The name in `$this->getTable("users")`, a helper that adds the prefix which the models are given too."""
    found = _TABLE_HELPER.fullmatch(node.text()) if _is_call(node) else None
    return found[1] if found else None


class Values:
    """Follows a name to the one constant of the file, or the loop, that gives it."""

    def __init__(self, root: SgNode, language: str):
        self._root, self._language = root, language

    @cached_property
    def _constants(self) -> dict[str, list[SgNode]]:
        constants: dict[str, list[SgNode]] = {}
        kinds = _ASSIGNMENTS.get(self._language, [])
        for node in self._root.find_all(any=[{"kind": kind} for kind in kinds]) if kinds else ():
            if len(parts := _parts(node)) > 1:
                constants.setdefault(parts[0].text(), []).append(parts[-1])
        return constants

    def _source(self, variable: SgNode) -> SgNode | None:
        name = variable.text().rpartition("::")[2]
        for outer in variable.ancestors():
            kind = outer.kind()
            if kind in ("for_statement", "for_in_statement") and (left := outer.field("left")):
                if left.text() == name:
                    return outer.field("right")
            elif kind == "foreach_statement" and _parts(outer)[1].text() == name:
                return _parts(outer)[0]
            elif kind in ("block", "do_block") and (own := outer.field("parameters")) and own.text() == f"|{name}|":
                return (loop := outer.parent()) and loop.field("receiver")
        given = self._constants.get(name, [])
        earlier = [node for node in given if node.range().end.index <= variable.range().start.index]
        return earlier[-1] if earlier else given[0] if len(given) == 1 else None

    def followed(self, node: SgNode) -> SgNode:
        node = unwrapped(node)
        for _ in range(4):
            if node.kind() in _VARIABLES and (source := self._source(node)):
                node = unwrapped(source)
        return node

    def literals(self, node: SgNode, depth: int = 3) -> list[str]:
        """Several for a list, or for the variable of a loop over one."""
        if (text := string_of(node)) is None or node.text()[0] in "fF":
            node = self.followed(node)
            text = node.text() if node.kind() in _WORDS else string_of(node) or _prefixed_table(node)
        if node.kind() in _LISTS and depth:
            return [text for item in arguments(node).values() for text in self.literals(item, depth - 1)]
        return [UNKNOWN if text is None else text]

    def sql(self, node: SgNode, depth: int = 40) -> str:
        """Text as far as it can be read, through joins and wrappers such as `text(...)`."""
        node = self.followed(node)
        kind = node.kind()
        if not depth:
            return HOLE
        if kind == "heredoc_beginning":
            start = node.range().end.index
            later = (body for body in self._root.find_all(kind="heredoc_body") if body.range().start.index >= start)
            return self._spliced(next(later, node))
        if kind in STRING_JOINS:
            return "".join(self.sql(part, depth - 1) for part in _parts(node))
        if "string" in kind or kind in ("heredoc", "nowdoc"):
            return _ESCAPE.sub(lambda found: found[1] if found[1] in "`\"'" else " ", self._spliced(node))
        if (function := callee(node)) and last_word(function) in _WRAPPERS:
            inner = node.field("receiver") or function.field("object")
            if inner is None or inner.kind() in _VARIABLES - {"constant"}:
                inner = arguments(node).get("0") or node.field("arguments")
            return re.sub(r"\{\w*\}", HOLE, self.sql(inner, depth - 1)) if inner else HOLE
        return _prefixed_table(node) or HOLE

    def _spliced(self, node: SgNode) -> str:
        text = node.text()
        bodies = [node, *(child for child in node.named_children() if child.kind() == "heredoc_body")]
        for hole in (child for body in bodies for child in body.named_children() if child.kind() in _HOLES):
            values = self.literals(
                next(iter(_parts(hole)), hole) if hole.text()[0] != "$" or "{" in hole.text() else hole
            )
            value = values[0] if len(values) == 1 and values[0] != UNKNOWN else HOLE
            text = text.replace(f"{{{hole.text()}}}", value).replace(hole.text(), value)
        opening = _OPENING.match(text)
        return text.rstrip("#")[opening.end() : -len(opening[1] or " ")] if opening else text
