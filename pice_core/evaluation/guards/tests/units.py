"""The tests in a file, and the helpers and hooks beside them."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from pice_core.evaluation.guards.tests.files import is_test_file
from pice_core.evaluation.guards.tests.languages import Language, Role
from pice_core.evaluation.guards.tests.outline import Outline, Span
from pice_core.evaluation.guards.tests.words import NAME, Words, is_string, words_of
from pice_core.text import one_line

_LET = re.compile(r"let!?\(:(\w+)\)")
_SKIPPING_WRAPPER = r"[\w.]*(?:[sS]kip|If|Unless|_if|_unless|[mM]aybe)"
_STRICT_ASSERT = re.compile(r"""assert/strict["']|assert["']\)\.strict\b|\bstrict as assert\b""")
_ASSERTER = re.compile(r"\b(\w+) :?= (?:(?:assert|require)\.New\(|\w+\.(?:Assert|Require)\(\)$)", re.M)
_CALLEE = re.compile(r"[\w.]*")


class Excerpt(NamedTuple):
    line: int
    text: str


@dataclass(eq=False)
class Unit:
    """A test, or other code that may assert."""

    file: TestFile
    span: Span
    name: str
    suites: tuple[str, ...]
    is_test: bool
    is_collected: bool = True

    @property
    def title(self) -> str:
        return self.name or one_line(self.file.text(self.span), 60)

    @property
    def line(self) -> int:
        return self.file.line(self.span.start)

    @cached_property
    def text(self) -> str:
        return self.file.code[min(span.start for span in (self.span, *self.span.marks)) : self.span.end]

    @cached_property
    def is_hook(self) -> bool:
        texts = (self.name, *map(self.file.text, self.span.marks))
        return not self.is_test and any(re.match(self.file.language.hook, text) for text in texts)

    @cached_property
    def words(self) -> Words:
        """Without its name, which may change."""
        return tuple(word for word in words_of(self.text) if word not in (self.name, f'"{self.name}'))

    @cached_property
    def vocabulary(self) -> frozenset[str]:
        return frozenset(self.words)

    @cached_property
    def spans(self) -> list[Span]:
        """All within it, but for the tests that it declares."""
        found, pending = [], self.span.children[::-1]
        while pending:
            if (span := pending.pop()) not in self.file.test_spans:
                found.append(span)
                pending += span.children[::-1]
        return found

    @cached_property
    def context(self) -> tuple[str, ...]:
        """Its text and all in the file that bears on it. While these stay the same, so does what it checks."""
        file = self.file
        around = [file.declaration(span) for span in (self.span, *self.span.ancestors()) if span.parent]
        texts, seen = [self.text, *around], {self.name}
        for text in texts:  # which grows
            for name in sorted({name for name in NAME.findall(text) if name in file.shared} - seen):
                seen.add(name)
                texts += map(file.text, file.bindings(name, self))
        return tuple(texts)


class TestFile(Outline):
    def __init__(self, path: str, source: str, language: Language):
        super().__init__(source, language)
        self.path = path
        self.units: list[Unit] = []
        self.suites: list[Span] = []
        self.loose: list[Span] = []  # statements that are in no unit
        self.test_spans: set[Span] = set()
        self.shared: dict[str, dict[Span | None, Span]] = defaultdict(dict)  # by name, then by the scope they are in
        self.is_collected = bool(re.search(language.collected, path))
        self._gather(self.root, (), in_unit=False, is_test_code=is_test_file(path))
        if language.redefines:
            last = {(unit.span.parent, unit.name): unit for unit in self.units}
            for unit in self.units:
                unit.is_collected &= last[unit.span.parent, unit.name] is unit

    def declaration(self, span: Span) -> str:
        """What stands around the body of a test, suite, loop or branch."""
        marks = [self.text(mark) for mark in span.marks if not span.start <= mark.start < span.end]
        if span.role is not Role.CALL:
            return "\n".join([*marks, self.head(span)])
        body = max(span.lambdas, key=lambda each: each.start, default=None)
        return self.code[span.start : body.start] + self.code[body.end : span.end] if body else self.text(span)

    def excerpt(self, span: Span) -> Excerpt:
        return Excerpt(self.line(span.start), self.source[span.start : span.end])

    @cached_property
    def commented(self) -> str:
        return "\n".join(map(self.text, self.comments))

    @cached_property
    def assertion(self) -> str:
        """The start of a call that asserts, with testify's `r.Equal` after `r := require.New(t)`."""
        asserters = sorted(set(_ASSERTER.findall(self.code))) if self.language.grammar == "go" else []
        return "|".join([self.language.assertion, *(rf"{name}\.(?!New\()[A-Z]" for name in asserters)])

    @cached_property
    def is_strict(self) -> bool:
        return bool(_STRICT_ASSERT.search(self.code))

    @cached_property
    def helpers(self) -> dict[str, Unit]:
        return {unit.name: unit for unit in self.units if not unit.is_test}

    @cached_property
    def skipping_wrappers(self) -> dict[str, Excerpt]:
        """Calls such as `itSkipsOnWindows("title", ...)`, by their title."""
        calls = (span for span in self.loose if self._declares(span, _SKIPPING_WRAPPER))
        return {self._title(span): Excerpt(self.line(span.start), self.declaration(span)) for span in calls}

    def _gather(self, parent: Span, suites: tuple[str, ...], in_unit: bool, is_test_code: bool) -> None:
        for span in parent.children:
            if span.role is Role.MARK:
                self.loose.append(span)
            elif self._is_test(span) or (is_test_code and self.is_macro_test(span)):
                self.test_spans.add(span)
                name = span.name or self._title(span)
                self.units.append(Unit(self, span, name, suites, True, not self._is_hidden(span)))
                if span.role is Role.CALL:
                    self._gather(span, (*suites, name), True, True)
            elif span.role is Role.SUITE or self._declares(span, self.language.suite_call):
                self.suites.append(span)
                is_for_tests = is_test_code or any("test" in self.text(mark) for mark in span.marks)
                self._gather(span, (*suites, span.name or self._title(span)), False, is_for_tests)
            elif in_unit or not is_test_code:
                self._gather(span, suites, in_unit, is_test_code)
            else:
                self._gather(span, suites, self._note(span, suites), True)

    def _note(self, span: Span, suites: tuple[str, ...]) -> bool:
        """Take in something that is no test. Returns whether it is a unit."""
        if span.role is Role.CALL and (let := _LET.match(self.code, span.start)) and span.lambdas:
            span.name, span.head = let[1], (span.lambdas[0].start + 1, span.lambdas[0].end - 1)
        if span.name:
            self.shared[span.name][span.parent] = span
        is_hook = self._declares(span, self.language.hook)
        if span.role is Role.FUNCTION or is_hook or (span.role is Role.BINDING and span.lambdas):
            name = span.name or _CALLEE.findall(self.text(span)[:100])[0]
            self.units.append(Unit(self, span, name, suites, False))
            return True
        self.loose.append(span)
        return False

    def _declares(self, span: Span, pattern: str) -> bool:
        return span.role is Role.CALL and not span.continues and self.starts(span, pattern) and bool(span.lambdas)

    def is_macro_test(self, span: Span) -> bool:
        is_item = span.parent is not None and span.parent.role in (Role.FILE, Role.SUITE)
        return span.role is Role.CALL and is_item and self.starts(span, self.language.test_macro)

    def _is_test(self, span: Span) -> bool:
        language = self.language
        if span.role is Role.SUITE:  # Rust's `#[cfg(test)] mod tests;` is what has that file's tests run
            return self.code[span.end - 1] == ";" and any("test" in self.text(mark) for mark in span.marks)
        if span.role is Role.FUNCTION:
            marks = [self.text(mark) for mark in span.marks]
            if any(re.search(language.test_mark, mark) for mark in marks):
                return True
            is_nested = span.parent is not None and span.parent.role is Role.FUNCTION
            is_fixture = any(re.match(r"@[\w.]*\bfixture\b", mark) for mark in marks)
            return bool(re.match(language.test_name, span.name)) and not is_nested and not is_fixture
        if span.role is not Role.CALL or span.continues or not self.starts(span, language.test_call):
            return False
        return bool(span.lambdas) or self.starts(span, r"(?!skip|pending|test\.(?:skip|fixme))[\w.]+[\s(]+[\"'`]")

    def _is_hidden(self, span: Span) -> bool:
        if span.role is Role.FUNCTION and re.search(self.language.hidden_test, self.head(span)):
            return True
        suite = span.parent
        if suite and suite.role is Role.SUITE and re.search(self.language.hidden_suite, self.head(suite)):
            return self.code.count(suite.name) == 1  # else another class may inherit its tests
        return False

    def _title(self, span: Span) -> str:
        """The first text among a call's own arguments, else its first words."""
        if macro := re.match(self.language.test_macro, self.text(span)):
            return macro[1]
        inner = next((child for child in span.children if child.continues and not child.lambdas), None)
        end = min((body.start for body in span.lambdas if not inner or body.start > inner.end), default=span.end)
        words = words_of(self.code[inner.end if inner else span.start : end])
        return next((word[1:] for word in words if is_string(word)), " ".join(words[1:6]))

    def bindings(self, name: str, unit: Unit) -> Iterator[Span]:
        """Those that the unit can see from outside, the nearest first."""
        by_scope = self.shared.get(name, {})
        return (by_scope[scope] for scope in unit.span.ancestors() if scope in by_scope)
