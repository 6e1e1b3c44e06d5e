"""What a name is bound to in one file, and which strings an expression can come to."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import islice, product
from typing import TYPE_CHECKING

from pice_core.seams.files import File
from pice_core.seams.regexes import regex
from pice_core.seams.routes import syntax
from pice_core.seams.routes.facts import ARGUMENT, HOLE, UNKNOWN, Templates, hole
from pice_core.seams.routes.syntax import Call, dotted, parts, span, unwrap

if TYPE_CHECKING:
    from ast_grep_py import SgNode

_MOST_ALTERNATIVES = 8
_DEEPEST = 14
_SELF = ("this", "self", "cls", "$this", "static")
PATH_PARAMETER = regex(r"(?i)(api|rel|relative|request)?_?(path|url|uri|endpoint|route|input|resource)(name)?")
_KEEPS_ITS_RECEIVER = regex(r"to_?[sS]tring|to_owned|into|as_str|freeze|[rl]?strip|trim\w*|replace|format|clone")
_KEEPS_ITS_ARGUMENT = regex(
    r"String|str|URI|Request|encodeURI|encodeURIComponent|freeze|useMemo|computed|ref|useCallback|base_path"
)
_MAY_BE_EMPTY = regex(r"(?i)url|path|prefix|base|api|root|host|origin|suffix|query|qs|params")
_NAMELESS = regex("\x02(local\\.[^\x03]*)?\x03")
_IS_PATH = regex(f"^(?!https?:).*[/{ARGUMENT}]")
_PLACEHOLDER = regex(r"%(?:\(\w+\))?[sdv]|\{\w*\}")
_NAMED_DECLARATIONS = {
    "javascript": (
        "function_declaration",
        "method_definition",
        "class_declaration",
        "public_field_definition",
        "enum_assignment",
    ),
    "python": ("function_definition", "class_definition"),
    "go": ("function_declaration", "method_declaration"),
    "rust": ("function_item",),
}


@dataclass(frozen=True, slots=True)
class Parameter:
    function: SgNode
    position: int
    node: SgNode


class Values:
    def __init__(self, file: File, base_of: Callable[[SgNode], Templates | None]) -> None:
        """`base_of` gives the base URL of a call that makes an HTTP client."""
        self._file, self._language, self._base_of = file, file.language, base_of
        self._known: dict[tuple[int, int], Templates] = {}
        self._held: dict[tuple[int, int], list[SgNode]] = {}
        self._scoped: dict[str, dict[tuple[int, int] | None, list[tuple[SgNode, SgNode]]]] = {}
        self._depth = 0

    @cached_property
    def bindings(self) -> dict[str, list[tuple[SgNode, SgNode]]]:
        """Each name, with the statements that bind it and their values. A field is filed as `.name`."""
        kinds = [*syntax.BINDINGS[self._language], *_NAMED_DECLARATIONS.get(self._language, ())]
        found = defaultdict(list)
        for node in self._file.nodes(*kinds):
            kind = node.kind()
            target = node.field("name") or node.field("left") or node.field("pattern") or node.child(0)
            if kind in syntax.FUNCTIONS or kind in syntax.CLASSES:
                value: SgNode | None = node
            else:
                value = node.field("value") or node.field("right") or (parts(node)[-1] if "element" in kind else None)
            if target and value:
                name = target.text()
                if "." in name or "->" in name or "field_def" in kind or kind.startswith(("method_", "enum_")):
                    name = "." + re.split(r"\.|->", name)[-1]
                found[name].append((node, unwrap(value)))
        return dict(found)

    def lookup(self, node: SgNode) -> list[SgNode] | Parameter:
        """The values that a name or member may hold where it is used."""
        if node.kind() in syntax.NAMES:
            return self._variable(node.text(), node)
        if node.kind() in syntax.MEMBERS and len(both := parts(node)) > 1:
            return self.member(unwrap(both[0]), both[-1].text())
        return []

    def member(self, owner: SgNode, name: str) -> list[SgNode]:
        held = self.resolve(owner)
        if held.kind() in syntax.MAPS:
            return [value] if (value := syntax.entries(held).get(name)) else []
        bound = self.bindings.get("." + name, [])
        if owner.text() in _SELF or held.kind() in syntax.CLASSES:
            bound = bound or [each for each in self.bindings.get(name, []) if _is_in_class(each[0])]
        else:
            written = f"{owner.text()}.{name}"
            bound = [each for each in bound if each[0].text().startswith(written) or each[0].kind()[:4] == "enum"]
        home = syntax.enclosing(owner, syntax.CLASSES)
        return [value for _, value in [each for each in bound if home and _holds(home, each[0])] or bound][-1:]

    def _variable(self, name: str, use: SgNode) -> list[SgNode] | Parameter:
        if name not in self._scoped:
            self._scoped[name] = defaultdict(list)
            for binding in self.bindings.get(name, []):
                home = syntax.enclosing(binding[0], syntax.FUNCTIONS)
                self._scoped[name][span(home) if home else None].append(binding)
        start = span(use)[0]
        scope: SgNode | None = use
        while scope:
            scope = syntax.enclosing(scope, syntax.FUNCTIONS)
            here = self._scoped[name][span(scope) if scope else None]
            earlier = [each for each in here if span(each[0])[1] <= start]
            given = [
                Parameter(scope, position, node)
                for position, (each, node) in enumerate(syntax.parameters(scope))
                if each == name or (each[:1] == "{" and name in re.findall(r"[\w$]+", each))
            ] if scope else []  # fmt: skip
            values: list[SgNode] = []
            for statement, value in reversed(earlier or [each for each in here if not _holds(each[0], use)]):
                if "augmented" in statement.kind():
                    if not re.match(r"f?.[?&]|\[", value.text()):
                        return []
                    continue
                block = next((up for up in statement.ancestors() if _is_block(up)), self._file.tree)
                if _holds(block, use):
                    return [value, *values]
                if not re.search("declarat|let_", statement.kind()):
                    values.append(value)
            if given or values:
                return given[0] if given else values
        return []

    def resolve(self, node: SgNode) -> SgNode:
        """The expression behind a name, if there is just one."""
        self._depth += 1
        for _ in range(4 if self._depth < _DEEPEST else 0):
            if (where := span(node)) not in self._held:
                self._held[where] = []  # as in `a = a.b`
                self._held[where] = found if isinstance(found := self.lookup(node), list) else []
            if len(self._held[where]) != 1:
                break
            node = self._held[where][0]
        self._depth -= 1
        return node

    def strings(self, node: SgNode) -> Templates:
        node = unwrap(node)
        if (known := self._known.get(where := span(node))) is not None:
            return known
        if self._depth > _DEEPEST:
            return (UNKNOWN,)
        self._known[where] = (UNKNOWN,)  # what a value that refers to itself comes to
        self._depth += 1
        self._known[where] = tuple(dict.fromkeys(self._strings(node)))[:_MOST_ALTERNATIVES] or (UNKNOWN,)
        self._depth -= 1
        return self._known[where]

    def _strings(self, node: SgNode) -> Iterable[str]:
        kind = node.kind()
        if kind in syntax.STRINGS or kind == "concatenated_string":
            return _joined(self._piece(piece) for piece in node.named_children())
        if kind in ("simple_symbol", "hash_key_symbol"):
            return (node.text().strip(":"),)
        if kind in syntax.LISTS or kind == "array_creation_expression":
            return [text for item in syntax.items(node) for text in self.strings(item)]
        if kind in syntax.FUNCTIONS:
            return [text for value in syntax.returned(node) for text in self.strings(value)]
        if kind in ("binary_expression", "binary_operator", "binary", "boolean_operator"):
            return self._binary(node)
        if kind in ("ternary_expression", "conditional_expression", "conditional") and len(three := parts(node)) == 3:
            first = three[0 if self._language == "python" else 1]
            return (*self.strings(first), *self.strings(three[2]))
        if kind in syntax.CALLS[self._language]:
            return self._base_of(node) or self._result(syntax.read_call(node))
        name = dotted(node)
        found = self.lookup(node)
        if isinstance(found, Parameter):
            return (ARGUMENT if PATH_PARAMETER.fullmatch(name.lstrip("$")) else hole(f"local.{name}"),)
        texts = [text for value in found for text in self.strings(value)]
        if "" in texts and "/" not in "".join(texts) and not _MAY_BE_EMPTY.search(name):
            texts = [UNKNOWN]  # an id that is blank until it is set
        return [hole(f"local.{name}") if _NAMELESS.fullmatch(text) else text for text in texts] or (hole(name),)

    def _piece(self, node: SgNode) -> Templates:
        kind = node.kind()
        if kind in ("template_substitution", "interpolation"):
            return self.strings(inner[0]) if (inner := parts(node)) else ("",)
        if kind.endswith(("_content", "_fragment")) or kind == "escape_sequence":
            return (node.text(),)
        return ("",) if kind in ("string_start", "string_end", "comment") else self.strings(node)

    def _binary(self, node: SgNode) -> Iterable[str]:
        left, operator, right = node.field("left"), node.field("operator"), node.field("right")
        if not (left and operator and right):
            return ()
        if operator.text() in ("+", "."):
            return _joined([self.strings(left), self.strings(right)])
        if operator.text() == "%":
            return self._formatted(left, syntax.items(unwrap(right)))
        if operator.text() in ("||", "??", "or"):
            return [text for text in self.strings(right) if "/" in text] or self.strings(left)
        return ()

    def _formatted(self, template: SgNode, arguments: list[SgNode]) -> Iterable[str]:
        first, *rest = _PLACEHOLDER.split(self.strings(template)[0])
        pieces: list[Templates] = [(first,)]
        for position, text in enumerate(rest):
            pieces += [self.strings(arguments[position]) if position < len(arguments) else (UNKNOWN,), (text,)]
        return _joined(pieces)

    def _result(self, call: Call) -> Iterable[str]:
        name, receiver, arguments = call.name, call.receiver, call.arguments
        first = self.strings(arguments[0]) if arguments else ()
        if name in ("Sprintf", "sprintf", "format") and first and "/" in first[0]:
            return self._formatted(arguments[0], arguments[1:])
        if receiver and _KEEPS_ITS_RECEIVER.fullmatch(name):
            return self._formatted(receiver, arguments) if name == "format" else self.strings(receiver)
        if name == "concat" and receiver:
            return _joined(map(self.strings, [*syntax.items(receiver), *arguments]))
        if name == "join" and receiver and receiver.kind() == "array" and first == ("/",):
            arguments = syntax.items(receiver)
        if re.fullmatch("(?i)(url_?)?join(_?(path|url)s?)?", name) and len(arguments) > 1:
            return _joined(each for argument in arguments for each in (self.strings(argument), ("/",)))
        if name == "URL" and first:
            base = self.strings(arguments[1])[0] if len(arguments) > 1 else ""
            return [re.sub(r"(?<=[^/:])/(?!/).*", "", base) + text if text[:1] == "/" else text for text in first]
        if _KEEPS_ITS_ARGUMENT.fullmatch(name):
            return first
        if re.fullmatch("(?i)(get_?)?env|get|fetch", name) and len(arguments) == 2 and first[0].isupper():
            return [text for text in self.strings(arguments[1]) if "/" in text]
        path = next((text for text in first if _IS_PATH.search(text)), None)
        if path is None:
            return [text.replace(ARGUMENT, UNKNOWN) for text in self.function(call)]
        base = most_literal(self.function(call))
        return (base.replace(ARGUMENT, path) if ARGUMENT in base else hole(self.callee_name(call)) + path,)

    def definitions(self, call: Call) -> list[SgNode]:
        """The function being called, if this file has it."""
        found = self.member(call.receiver, call.name) if call.receiver else self._variable(call.name, call.node)
        return found if isinstance(found, list) else []

    def function(self, call: Call) -> Templates:
        """What the function being called returns."""
        return self.strings(found[0]) if (found := self.definitions(call)) else (hole(self.callee_name(call)),)

    def callee_name(self, call: Call) -> str:
        if call.receiver:
            return f"{dotted(call.receiver) or 'local'}.{call.name}"
        return self._unpacked.get(call.name, call.name)

    @cached_property
    def _unpacked(self) -> dict[str, str]:
        """`useApi.get` for the `get` of `const { get } = useApi()`."""
        return {
            name: f"{syntax.callee(value)[0]}.{name}"
            for pattern, bound in self.bindings.items()
            if pattern.startswith("{")
            for _, value in bound
            if value.kind() == "call_expression" and syntax.callee(value)[0] not in ("", "require", "import")
            for name in re.findall(r"\w+", pattern)
        }


def most_literal(templates: Iterable[str]) -> str:
    """Of the values that a base may have, the one that says the most."""
    return max(templates, key=lambda text: (len(HOLE.sub("", text)), len(text)), default=UNKNOWN)


def _joined(pieces: Iterable[Templates]) -> list[str]:
    return ["".join(each) for each in islice(product(*pieces), _MOST_ALTERNATIVES)]


def _is_block(node: SgNode) -> bool:
    return node.kind() in ("statement_block", "block", "compound_statement", "class_body", "switch_case", "then")


def _is_in_class(node: SgNode) -> bool:
    around = syntax.enclosing(node, syntax.FUNCTIONS | syntax.CLASSES)
    return around is not None and around.kind() in syntax.CLASSES


def _holds(outer: SgNode, inner: SgNode) -> bool:
    (start, end), (inner_start, inner_end) = span(outer), span(inner)
    return start <= inner_start and inner_end <= end
