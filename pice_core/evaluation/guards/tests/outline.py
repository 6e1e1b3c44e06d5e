"""A file's syntax tree, cut down to the nodes that matter and named alike in every language."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property

from ast_grep_py import SgNode, SgRoot

from pice_core.evaluation.guards.tests.languages import Language, Role
from pice_core.evaluation.guards.tests.words import Words, words_of

_BOUND_NAME = re.compile(
    r"(?:(?:pub|private|static|let|mut|const|va[lr]|self\.|this\.|\$|@)\s*\b)*(?!_\b)(\w++)(?![.\[-])[^=,]*?:?=(?!=)"
)
_BODIES = ("function_body", "class_body", "control_structure_body", "statements")
_ELSE = ("else", "else_clause", "elif_clause", "elsif", "else_if_clause")
_NOT_A_LINE_BREAK = re.compile(r"[^\n]")
_MAX_DEPTH = 100


@dataclass(eq=False, slots=True)
class Span:
    role: Role
    start: int
    end: int
    parent: Span | None = None
    name: str = ""
    # What precedes the body; of a branch, its condition; of a binding, its value.
    head: tuple[int, int] = (0, 0)
    unless: tuple[int, int] = (0, 0)  # of a branch, the part that runs when its condition is false
    children: list[Span] = field(default_factory=list)
    marks: list[Span] = field(default_factory=list)

    def ancestors(self) -> Iterator[Span]:
        span = self.parent
        while span:
            yield span
            span = span.parent

    def descendants(self) -> Iterator[Span]:
        pending = self.children[::-1]
        while pending:
            yield (span := pending.pop())
            pending += span.children[::-1]

    def runs_unless(self, inner: Span) -> bool:
        return self.unless[0] <= inner.start < self.unless[1]

    @property
    def continues(self) -> bool:
        """Whether this is the `a.b()` of `a.b().c()`."""
        return self.parent is not None and self.parent.role is Role.CALL and self.parent.start == self.start

    @property
    def lambdas(self) -> list[Span]:
        """The functions that are passed to a call, or to those before it in its chain."""
        found = []
        for child in self.children:
            if child.role is Role.LAMBDA:
                found.append(child)
            elif child.continues or child.role is Role.TABLE:
                found += child.lambdas
        return found


class Outline:
    def __init__(self, source: str, language: Language):
        self.source = source
        self.language = language
        self.root = Span(Role.FILE, 0, len(source))
        self.comments: list[Span] = []
        tree = SgRoot(source, language.grammar).root()
        self.is_broken = tree.find(kind="ERROR") is not None
        self._grow(tree)
        self.code = self._without_comments()

    def text(self, span: Span) -> str:
        return (self.source if span.role is Role.COMMENT else self.code)[span.start : span.end]

    def head(self, span: Span) -> str:
        return self.code[slice(*span.head)]

    def words(self, span: Span) -> Words:
        return words_of(self.text(span))

    def starts(self, span: Span, pattern: str) -> bool:
        return bool(re.match(pattern, self.code[span.start : min(span.end, span.start + 200)]))

    def line(self, offset: int) -> int:
        return bisect_right(self._line_starts, offset)

    @cached_property
    def _line_starts(self) -> list[int]:
        return [0, *(match.end() for match in re.finditer("\n", self.source))]

    def _grow(self, tree: SgNode) -> None:
        roles = {kind: role for role, kinds in self.language.kinds.items() for kind in kinds.split()}
        stack = [self.root]
        waiting: list[Span] = []  # marks that stand before what they mark
        for node in tree.find_all(any=[{"kind": kind} for kind in roles]):
            place = node.range()
            span = Span(roles[node.kind()], place.start.index, place.end.index)
            while len(stack) > 1 and span.start >= stack[-1].end:
                stack.pop()
            span.parent = parent = stack[-1]
            if span.role is Role.COMMENT:
                self.comments.append(span)
                if self.source.startswith("/**", span.start) and self.language.grammar == "php":
                    waiting.append(span)
                continue
            if len(stack) > _MAX_DEPTH:
                continue
            self._describe(span, node)
            if span.role is Role.MARK:
                is_inside = parent.role in (Role.FUNCTION, Role.SUITE) and span.start < parent.head[1]
                (parent.marks if is_inside else waiting).append(span)
            elif waiting and span.start >= waiting[-1].end:
                # Only blanks may lie between: a mark on something that has no role marks nothing here.
                while waiting and self._adjoins(waiting[-1], span.marks[0] if span.marks else span):
                    span.marks.insert(0, waiting.pop())
                waiting.clear()
            parent.children.append(span)
            stack.append(span)

    def _adjoins(self, first: Span, second: Span) -> bool:
        position = first.end
        for comment in self.comments[bisect_right(self.comments, first.end - 1, key=lambda span: span.start) :]:
            if comment.start >= second.start or self.source[position : comment.start].strip():
                break
            position = comment.end
        return not self.source[position : second.start].strip()

    def _describe(self, span: Span, node: SgNode) -> None:
        if span.role is Role.BINDING:
            if match := _BOUND_NAME.match(self.source, span.start, min(span.end, span.start + 200)):
                span.name, span.head = match[1], (match.end(), span.end)
        elif span.role is Role.BRANCH:
            condition = node.field("condition") or next(iter(node.named_children()), node)
            span.head = (condition.range().start.index, condition.range().end.index)
            otherwise = _child(node, _ELSE)
            middle = otherwise.range().start.index if otherwise else span.end
            span.unless = (span.start, middle) if node.kind().startswith("unless") else (middle, span.end)
        elif span.role in (Role.FUNCTION, Role.SUITE, Role.LOOP, Role.TRY):
            body = node.field("body") or _child(node, _BODIES)
            span.head = (span.start, body.range().start.index if body else span.end)
            if name := node.field("name") or _child(node, ("simple_identifier", "type_identifier")):
                span.name = name.text().strip("`")

    def _without_comments(self) -> str:
        pieces, done = [], 0
        for comment in self.comments:
            if comment.start >= done:
                pieces += [self.source[done : comment.start], _NOT_A_LINE_BREAK.sub(" ", self.text(comment))]
                done = comment.end
        return "".join([*pieces, self.source[done:]])


def _child(node: SgNode, kinds: tuple[str, ...]) -> SgNode | None:
    return next((child for child in node.children() if child.kind() in kinds), None)
