"""One source file with its rules applied: which rule claims which call."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cached_property
from typing import TYPE_CHECKING, Any

from pice_core.seams.files import File
from pice_core.seams.routes import syntax
from pice_core.seams.routes.facts import Methods, Templates
from pice_core.seams.routes.paths import verb_of, verbs_in
from pice_core.seams.routes.rulebook import Rule, book_of, rules_named
from pice_core.seams.routes.syntax import Call
from pice_core.seams.routes.values import Values

if TYPE_CHECKING:
    from ast_grep_py import SgNode


class Source:
    def __init__(self, file: File) -> None:
        self.file, self.language = file, file.language
        self.values = Values(file, self._base_of)
        self._applies: dict[int, bool] = {}

    @cached_property
    def calls(self) -> list[tuple[SgNode, list[Rule]]]:
        """Each with the rules that fit it."""
        return [(node, self.rules_for(node)) for node in self.file.nodes(*syntax.CALLS[self.language])]

    def candidates(self) -> Iterator[tuple[Call, list[Rule]]]:
        """Each node that some rules fit, with those rules in order."""
        claimed = set()
        for node, rules in self.calls:
            if rules:
                claimed.add(syntax.span(node))
                yield syntax.read_call(node), rules
        for rule in book_of(self.language).rules:
            if not rule.call and self._is_for_this_file(rule):
                config: Any = {"rule": rule.rule}
                nodes = (node for node in self.file.tree.find_all(config) if syntax.span(node) not in claimed)
                yield from ((syntax.read_call(node), [rule]) for node in nodes)

    def rules_for(self, node: SgNode) -> list[Rule]:
        name, receiver = syntax.callee(node)
        return [rule for rule in rules_named(self.language, name) if self._fits(rule, node, receiver)]

    def _is_for_this_file(self, rule: Rule) -> bool:
        if id(rule) not in self._applies:
            has_keyword = not rule.keywords or any(map(self.file.holds, rule.keywords))
            self._applies[id(rule)] = (
                has_keyword
                and not any(map(self.file.holds, rule.unless))
                and bool(re.search(rule.file, self.file.path))
            )
        return self._applies[id(rule)]

    def _fits(self, rule: Rule, node: SgNode, receiver: SgNode | None) -> bool:
        if not self._is_for_this_file(rule) or (rule.receiver and not re.search(rule.receiver, last_part(receiver))):
            return False
        if rule.target:
            target = syntax.annotated(node)
            if not target or (target.kind() in syntax.CLASSES) != (rule.target == "class"):
                return False
        return not rule.rule or node.matches(**rule.rule)

    def _base_of(self, node: SgNode) -> Templates | None:
        rule = next((rule for rule in self.rules_for(node) if rule.fact == "client"), None)
        if not rule:
            return None
        given = syntax.read_call(node).pick(rule.path)
        return self.values.strings(given) if given else None

    def methods(self, call: Call, rule: Rule) -> Methods:
        if rule.methods_near and (around := syntax.enclosing(call.node, syntax.FUNCTIONS)):
            return verbs_in(" ".join(re.findall(rule.methods_near, around.text())))
        if given := call.pick(rule.methods_at):
            if given.kind() in syntax.CALLS[self.language]:  # axum's get(list).post(create)
                return verbs_in(" ".join(re.findall(r"(\w+)\(", given.text())))
            return verbs_in(self.values.resolve(given).text())
        return verb_of(call.name) if rule.methods == "name" else tuple(rule.methods)


def last_part(receiver: SgNode | None) -> str:
    """`c` for `a.b.c`, `c()` for `a.b().c(d)`, and "" for nothing."""
    if not receiver:
        return ""
    if receiver.kind() in syntax.MEMBERS and len(both := syntax.parts(receiver)) > 1:
        return both[-1].text()
    if receiver.kind() in syntax.ANY_CALL:
        name = syntax.callee(receiver)[0]
        return name if receiver.kind() == "call" and not receiver.field("arguments") else f"{name}()"
    return receiver.text()[-60:]


def chained(node: SgNode) -> Iterator[Call]:
    """The calls made on a call's result, as in `route(...).only(...)`."""
    while parent := node.parent():
        parent = (parent.parent() or parent) if parent.kind() in syntax.MEMBERS else parent
        if parent.kind() not in syntax.ANY_CALL or syntax.span(parent)[0] != syntax.span(node)[0]:
            return
        yield syntax.read_call(node := parent)
