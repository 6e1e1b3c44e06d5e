"""Calls, functions, classes and collections, read the same way from each language's syntax tree."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING

from pice_core.seams.regexes import regex

if TYPE_CHECKING:
    from ast_grep_py import SgNode

CALLS = {
    "javascript": ("call_expression", "new_expression"),
    "python": ("call",),
    "go": ("call_expression",),
    "ruby": ("call",),
    "php": ("function_call_expression", "member_call_expression", "scoped_call_expression", "attribute"),
    "java": ("method_invocation", "annotation", "marker_annotation"),
    "rust": ("call_expression", "macro_invocation", "attribute"),
}
BINDINGS = {
    "javascript": ("variable_declarator", "assignment_expression", "augmented_assignment_expression"),
    "python": ("assignment", "augmented_assignment"),
    "go": ("short_var_declaration", "assignment_statement", "const_spec", "var_spec"),
    "ruby": ("assignment",),
    "php": ("assignment_expression", "const_element"),
    "java": ("variable_declarator", "assignment_expression"),
    "rust": ("let_declaration", "const_item", "static_item", "assignment_expression"),
}


def kinds(names: str) -> frozenset[str]:
    return frozenset(names.split())


ANY_CALL = frozenset(kind for each in CALLS.values() for kind in each)
FUNCTIONS = kinds("""function_declaration function_expression arrow_function method_definition function_definition
    lambda func_literal method_declaration constructor_declaration lambda_expression method anonymous_function
    function_item closure_expression""")
CLASSES = kinds("class_declaration abstract_class_declaration class_definition class interface_declaration")
NAMES = kinds("identifier constant name variable_name shorthand_property_identifier instance_variable")
MEMBERS = kinds("""member_expression attribute selector_expression field_access field_expression scoped_identifier
    scope_resolution class_constant_access_expression member_access_expression qualified_name""")
STRINGS = kinds("""string template_string interpreted_string_literal raw_string_literal string_literal encapsed_string
    bare_symbol bare_string""")
LISTS = kinds("array list tuple set symbol_array string_array element_value_array_initializer array_expression")
MAPS = kinds("object dictionary hash array_creation_expression literal_value")
_PAIRS = kinds("pair keyword_argument element_value_pair keyed_element array_element_initializer")
_WRAPPERS = kinds("""parenthesized_expression await_expression await as_expression satisfies_expression literal_element
    non_null_expression expression_list reference_expression try_expression require_expression require_once_expression
    include_expression expression_statement argument""")
_ANNOTATIONS = kinds("decorator annotation marker_annotation attribute_group attribute_item")
_DOTTED = regex(r"[\w$]+(\.[\w$]+)*")


def unwrap(node: SgNode) -> SgNode:
    while (kind := node.kind()) in _WRAPPERS and (inner := parts(node)):
        node = inner[-1 if kind in ("argument", "reference_expression") else 0]
    return (node.field("body") or node) if kind == "composite_literal" else node


def parts(node: SgNode) -> list[SgNode]:
    return [child for child in node.named_children() if "comment" not in child.kind()]


def span(node: SgNode) -> tuple[int, int]:
    extent = node.range()
    return extent.start.index, extent.end.index


def key_of(node: SgNode) -> str:
    return "@{}-{}".format(*span(node))


def dotted(node: SgNode) -> str:
    """`a.b.c` for a name or a chain of members in any spelling, and "" for anything else."""
    text = node.text()
    if len(text) > 120:
        return ""
    text = re.sub(r"::class$|\s+|^\\", "", text)
    text = re.sub(r"::|->|[?!]\.|\\", ".", text)
    return text if _DOTTED.fullmatch(text) else ""


def entry(node: SgNode) -> tuple[str, SgNode] | None:
    """The key and value of a keyword argument, or of one item in a map."""
    kind = node.kind()
    if kind == "shorthand_property_identifier":
        return node.text(), node
    if kind == "method_definition" and (name := node.field("name")):
        return name.text(), node
    if (kind in _PAIRS or kind == "argument") and len(both := parts(node)) == 2:
        return both[0].text().strip("'\":"), unwrap(both[1])
    return None


def entries(node: SgNode) -> dict[str, SgNode]:
    return dict(filter(None, map(entry, node.named_children()))) if node.kind() in MAPS else {}


def items(node: SgNode) -> list[SgNode]:
    """The members of a list, or the node alone."""
    if node.kind() == "array_creation_expression":
        return [parts(item)[-1] for item in parts(node)]
    return [unwrap(item) for item in parts(node)] if node.kind() in LISTS else [node]


@dataclass(slots=True)
class Call:
    """A call, an annotation, or an object literal taken as a call with only options."""

    node: SgNode
    name: str
    receiver: SgNode | None
    arguments: list[SgNode]
    options: dict[str, SgNode]  # keyword arguments, and the entries of any map that is passed

    def pick(self, places: tuple[int | str, ...]) -> SgNode | None:
        """The first of these options or positions that is given."""
        for place in places:
            if isinstance(place, str):
                if place in self.options:
                    return self.options[place]
            elif -len(self.arguments) <= place < len(self.arguments):
                return self.arguments[place]
        return None


def callee(node: SgNode) -> tuple[str, SgNode | None]:
    """What a call is named, and what it is called on."""
    target = node.field("function") or node.field("constructor")
    if not target:
        name = node.field("method") or node.field("name") or node.field("macro") or node.child(0)
        receiver = node.field("receiver") or node.field("object") or node.field("scope")
        return re.split(r"[.\\:]", name.text())[-1] if name else "", receiver
    target = unwrap(target)
    target = target.field("function") or target if target.kind() == "generic_function" else target
    if target.kind() in MEMBERS and len(both := parts(target)) > 1:
        return both[-1].text(), unwrap(both[0])
    return target.text() if target.is_leaf() else "", None


def read_call(node: SgNode) -> Call:
    if node.kind() in MAPS:
        return Call(node, "", None, [], entries(node))
    call = Call(node, *callee(node), [], {})
    given = node.field("arguments") or node.field("parameters")
    if node.kind() == "macro_invocation":
        given = parts(node)[-1]
    for argument in parts(given) if given else ():
        if pair := entry(argument):
            call.options[pair[0]] = pair[1]
        else:
            call.arguments.append(value := unwrap(argument))
            call.options |= entries(value)
    return call


def enclosing(node: SgNode, wanted: frozenset[str]) -> SgNode | None:
    parent = node.parent()
    while parent and parent.kind() not in wanted:
        parent = parent.parent()
    return parent


def parameters(function: SgNode) -> list[tuple[str, SgNode]]:
    if lone := function.field("parameter"):
        return [(lone.text(), lone)]
    found = []
    for each in parts(given) if (given := function.field("parameters")) else ():
        if names := each.field_children("name") or each.field_children("pattern"):
            found += [(name.text(), each) for name in names]
        elif each.kind() != "self_parameter":
            found.append((re.split("[:=]", each.text())[0].strip(), each))
    return [(name, each) for name, each in found if name not in ("self", "cls")]


def name_of(node: SgNode) -> str:
    """What a function, class or value is called: its own name, or that of whatever holds it."""
    if (node.kind() in FUNCTIONS or node.kind() in CLASSES) and (own := node.field("name")):
        return own.text()
    for holder in node.ancestors()[:3]:
        kind = holder.kind()
        if kind == "export_statement":
            return "default"
        if kind not in ANY_CALL and kind != "arguments" and kind not in _WRAPPERS:
            name = holder.field("name") or holder.field("left") or holder.field("key") or holder.field("pattern")
            return "" if not name else "default" if name.text() == "module.exports" else dotted(name).split(".")[-1]
    return ""


def returned(function: SgNode) -> list[SgNode]:
    """The expressions that a function returns, leaving out those of the functions inside it."""
    body = function.field("body")
    if not body:
        return []
    if body.kind() not in ("statement_block", "block", "compound_statement", "body_statement"):
        return [unwrap(body)]
    found = [
        unwrap(values[0]) for node in _statements(body) if node.kind() == "return_statement" and (values := parts(node))
    ]
    if function.kind() in ("function_item", "method"):  # Rust and Ruby return their last expression
        found += map(unwrap, parts(body)[-1:])
    return found


def _statements(node: SgNode) -> Iterator[SgNode]:
    """The statements under a node, at any depth but not those of inner functions."""
    for child in node.named_children():
        if child.kind().endswith(("statement", "block", "clause", "_case", "_body", "_list", "_default")):
            yield child
            yield from _statements(child)


def annotated(node: SgNode) -> SgNode | None:
    """The function or class that a decorator, annotation or attribute stands on."""
    holder: SgNode | None = node if "annotation" in node.kind() else node.parent()
    if not holder or holder.kind() not in _ANNOTATIONS:
        return None
    after = holder.next()
    while after and (after.kind() in _ANNOTATIONS or "comment" in after.kind() or not after.is_named()):
        after = after.next()
    if after and (after.kind() in FUNCTIONS or after.kind() in CLASSES):
        return after
    return enclosing(holder, FUNCTIONS | CLASSES)


def beside(annotation: SgNode, name: str) -> SgNode | None:
    """The value of another annotation on the same declaration."""
    holder = annotation.parent()
    others = (read_call(each) for each in (holder.named_children() if holder else ()) if each.kind() == "annotation")
    return next((each.pick(("value", 0)) for each in others if each.name == name), None)
