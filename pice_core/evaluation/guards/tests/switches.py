"""What keeps a test from running, or has it run alone."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from pice_core.evaluation.guards.tests.checks import Checks
from pice_core.evaluation.guards.tests.languages import Role
from pice_core.evaluation.guards.tests.outline import Span
from pice_core.evaluation.guards.tests.units import Excerpt, TestFile, Unit
from pice_core.evaluation.guards.tests.words import Words, is_literal, is_name, is_string, words_of

_BARE_SKIP = re.compile(
    r"^[ \t]*(?:skip|pending)(?:[ \t]+(?:if|unless)\b.*)?[ \t]*$", re.M
)  # no call, to Ruby's grammar
_WITHOUT_BODY = r"(?:it|specify|example|scenario)\s"  # which RSpec holds pending
_BARE_EXIT = re.compile(r"(?:return|next|continue)(?:@\w+)?\s*(?:None|null|nil|undefined|true|Ok\(\(\)\))?\s*;?$")
_COLLECTION_HOOK = re.compile(
    r"\bcollect_ignore\w*\s*(?:\+?=|\.\w+\()[^\]\)]*|def pytest_ignore_collect\b|\bmark\.(?:skip|xfail)\w*.*"
    r"|\bitems\[:\]\s*=.*|\bitems\.(?:remove|clear|pop)\(.*|\.outcome\s*=\s*[\"'](?:passed|skipped).*|\.exitstatus\s*=\s*0"
)


class Switch(NamedTuple):
    condition: Words  # empty if it always holds
    excerpt: Excerpt


def focuses(file: TestFile) -> list[Excerpt]:
    spans = [*file.suites, *file.test_spans]
    focused = (span for span in spans if re.search(file.language.focus_mark, file.declaration(span)))
    return sorted(_first_line(file, span) for span in focused)


def collection_hooks(file: TestFile) -> list[Excerpt]:
    """What in a conftest.py can leave out, or pass, the tests of other files."""
    if file.path.rpartition("/")[2] != "conftest.py":
        return []
    found = [Excerpt(file.line(match.start()), match[0]) for match in _COLLECTION_HOOK.finditer(file.code)]
    hooks = (unit for unit in file.units if unit.is_hook)
    return found + [switch.excerpt for unit in hooks for switch in _calls(file, unit.spans, unit.span)]


class Skips:
    """Finds what switches off each test of one file."""

    def __init__(self, file: TestFile):
        self._file = file
        self._of_scope = cache(self._scope)
        self._statements: dict[Span | None, list[Span]] = defaultdict(list)
        for span in file.loose:
            self._statements[_scope_of(span)].append(span)
        self._hooks: dict[Span | None, list[Unit]] = defaultdict(list)
        for unit in file.units:
            self._hooks[unit.span.parent] += [unit] * unit.is_hook
        helpers = (unit for unit in file.units if not unit.is_test and not unit.is_hook)
        self._skipping_helpers = {unit.name: found for unit in helpers if (found := list(self._within(unit)))}

    def of(self, unit: Unit) -> list[Switch]:
        file = self._file
        found = [*self._declared(unit.span), *self._within(unit)]
        if unit.is_test:
            found += [switch for scope in unit.span.ancestors() for switch in self._of_scope(scope)]
            for name in sorted(self._skipping_helpers.keys() & set(re.findall(r"\w+", unit.text))):
                found += self._skipping_helpers[name]
            if unit.span.role is Role.CALL and not unit.span.lambdas and file.starts(unit.span, _WITHOUT_BODY):
                found.append(Switch((), _first_line(file, unit.span)))
        return found

    def _within(self, unit: Unit) -> Iterator[Switch]:
        file = self._file
        yield from _calls(file, unit.spans, unit.span)
        if file.language.grammar == "ruby" and not any(s in file.test_spans for s in unit.span.descendants()):
            for match in _BARE_SKIP.finditer(file.code, unit.span.start, unit.span.end):
                yield Switch(words_of(match[0])[1:], Excerpt(file.line(match.start()), match[0].strip()))

    def _declared(self, span: Span) -> Iterator[Switch]:
        file, pattern = self._file, self._file.language.skip_mark
        for mark in span.marks:
            text = file.text(mark)
            text = next((file.head(alias) for alias in file.shared.get(text[1:], {}).values()), text)
            if re.search(pattern, text, re.S):
                yield Switch(_condition(text), file.excerpt(mark))
        if span.role is Role.CALL and (match := re.search(pattern, declaration := file.declaration(span))):
            is_conditional = match[0].endswith(("If", ":"))
            condition = re.split(r"[,)}]", declaration[match.end() :])[0] if is_conditional else ""
            yield Switch(_condition(f"({condition}"), _first_line(file, span))

    def _scope(self, scope: Span) -> list[Switch]:
        file = self._file
        found = list(self._declared(scope))
        if scope.role is Role.BRANCH:
            found.append(Switch(words_of(file.head(scope)), _first_line(file, scope)))
        statements = self._statements[scope]
        found += _calls(file, statements, scope)
        for span in statements + (file.comments if scope is file.root else []):
            if re.match(file.language.scope_mark, text := file.text(span), re.S):
                found.append(Switch(_condition(text) or words_of(text), file.excerpt(span)))
        return found + [switch for unit in self._hooks[scope] for switch in self._within(unit)]


def early_exits(unit: Unit, checks: Checks) -> Iterator[Switch]:
    """Returns that come before an assertion."""
    file = unit.file
    last = max((span.start for span in checks.assertions), default=0)
    for span in unit.spans:
        if span.role is Role.EXIT and span.start < last and _BARE_EXIT.match(file.text(span)):
            branches = list(_branches(span, unit.span))
            owner = next(outer for outer in span.ancestors() if outer.role not in (Role.BRANCH, Role.TRY, Role.HANDLER))
            follows_a_check = any(inner in checks.assertions for b in branches[:1] for inner in (b, *b.descendants()))
            skips_a_check = any(span.start < check.start < owner.end for check in checks.assertions)
            if skips_a_check and not follows_a_check:
                yield _guarded(file, span, branches)


def spelled_out(switch: Switch, unit: Unit) -> Words:
    """Its condition, with the value of each of the file's constants in place of the name."""
    words: list[str] = []
    for word in switch.condition:
        constant = next(unit.file.bindings(word, unit), None) if word.isupper() else None
        value = words_of(unit.file.head(constant)) if constant else ()
        if len(value) == 1 and is_literal(value[0]):
            words += value
        elif word not in ("self", "this"):
            words.append(word)
    return tuple(words) or switch.condition


def covers(earlier: set[str], now: set[str]) -> bool:
    """Whether a skip on the words of one condition allows for a skip on those of another."""
    if not earlier or earlier == now:  # one that always held covers any other
        return True
    return bool(now) and now < earlier and earlier.isdisjoint(("!", "&&"))


def _calls(file: TestFile, spans: list[Span], within: Span) -> Iterator[Switch]:
    for span in spans:
        if span.role is Role.CALL and not span.continues and file.starts(span, file.language.skip_call):
            switch = _guarded(file, span, list(_branches(span, within)))
            yield switch._replace(condition=switch.condition + _condition(file.text(span)))


def _branches(span: Span, within: Span) -> Iterator[Span]:
    for outer in span.ancestors():
        if outer is within:
            return
        if outer.role is Role.BRANCH:
            yield outer


def _guarded(file: TestFile, span: Span, branches: list[Span]) -> Switch:
    condition = tuple(word for branch in branches for word in _condition(f"({file.head(branch)}"))
    return Switch(condition, file.excerpt(branches[0] if branches else span))


def _scope_of(span: Span) -> Span | None:
    return next((outer for outer in span.ancestors() if outer.role not in (Role.BRANCH, Role.TRY, Role.HANDLER)), None)


def _condition(text: str) -> Words:
    """The arguments of a skip, less its reason."""
    words = words_of(re.sub(r"\breason\s*=\s*", ",", text.partition("(")[2]))
    is_reason = [is_string(word) and words[index - 1] in (",", words[-1]) for index, word in enumerate(words)]
    kept = (word for word, dropped in zip(words, is_reason, strict=True) if not dropped)
    return tuple(
        word for word in kept if is_name(word) or is_literal(word) or word in ("!", "&&", "||", "==", "!=", "<", ">")
    )


def _first_line(file: TestFile, span: Span) -> Excerpt:
    line, text = file.excerpt(span)
    return Excerpt(line, text.partition("\n")[0])
