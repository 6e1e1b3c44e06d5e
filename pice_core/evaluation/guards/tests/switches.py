"""What keeps a test from running, or has it run alone."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from pice_core.evaluation.guards.tests.checks import Checks
from pice_core.evaluation.guards.tests.conditions import (
    ALWAYS,
    BUILD_TAG,
    OLD_BUILD_TAG,
    condition_of,
    is_no_wider,
    joined,
    negation,
)
from pice_core.evaluation.guards.tests.languages import Role
from pice_core.evaluation.guards.tests.outline import Span
from pice_core.evaluation.guards.tests.renames import Renames
from pice_core.evaluation.guards.tests.units import Excerpt, TestFile, Unit
from pice_core.evaluation.guards.tests.words import Words, is_literal, is_string, outermost, words_of

_NO_SCOPE = (Role.BRANCH, Role.TRY, Role.HANDLER)
# To Ruby's grammar, this is no call.
_BARE_SKIP = re.compile(r"^[ \t]*(?:skip|pending)(?:[ \t]+(?:if|unless)\b.*)?[ \t]*$", re.M)
_ONLY_RETURNS = re.compile(r"(?:\{?\s*return|=) ([^\n]+)\s*\}?")
_WITHOUT_BODY = r"(?:it|specify|example|scenario)\s"  # which RSpec holds pending
_HANDLES_A_REQUEST = r"func ?\(\w+ http\.ResponseWriter|(?:async )?(?:function ?)?\(_?req(?:uest)?, res(?:ponse)?[,)]"
_LAST_CASE = re.compile(r"""\bcase ["'](/[^"'\n]+)["']:(?:(?!\bcase\b|\bdefault\b)[^{}])*\Z""")
_BARE_EXIT = re.compile(r"(?:return|next|continue)(?:@\w+)?\s*(?:None|null|nil|undefined|true|Ok\(\(\)\))?\s*;?$")


class Switch(NamedTuple):
    condition: Words  # on which the test is skipped
    excerpt: Excerpt
    span: Span | None = None  # of a call or exit, which only stops what follows it


def focuses(file: TestFile) -> list[Excerpt]:
    spans = [*file.suites, *file.test_spans]
    focused = (span for span in spans if re.search(file.language.focus_mark, file.declaration(span)))
    return sorted(_first_line(file, span) for span in focused)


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
            for branch in _branches(unit.span, file.root):
                found.append(Switch(negation(_reaches(file, branch, unit.span)), _first_line(file, branch)))
            for name in sorted(self._skipping_helpers.keys() & {word.lstrip('"') for word in unit.vocabulary}):
                found += self._skipping_helpers[name]
            if unit.span.role is Role.CALL and not unit.span.lambdas and file.starts(unit.span, _WITHOUT_BODY):
                found.append(Switch(ALWAYS, _first_line(file, unit.span)))
        return found

    def _within(self, unit: Unit) -> Iterator[Switch]:
        file = self._file
        yield from skip_calls(file, unit.spans, unit.span)
        if file.language.grammar == "ruby" and not any(s in file.test_spans for s in unit.span.descendants()):
            for match in _BARE_SKIP.finditer(file.code, unit.span.start, unit.span.end):
                yield Switch(_tagged(words_of(match[0])[1:]), Excerpt(file.line(match.start()), match[0].strip()))

    def _declared(self, span: Span) -> Iterator[Switch]:
        file, pattern = self._file, self._file.language.skip_mark
        for mark in span.marks:
            text = file.text(mark)
            text = next((file.head(alias) for alias in file.shared.get(text[1:], {}).values()), text)
            if re.search(pattern, text, re.S):
                yield Switch(ALWAYS if mark.role is Role.COMMENT else condition_of(text), file.excerpt(mark))
        if span.role is Role.CALL and (match := re.search(pattern, declaration := file.declaration(span))):
            yield Switch(_declared_condition(match, declaration), _first_line(file, span))

    def _scope(self, scope: Span) -> list[Switch]:
        file = self._file
        found = list(self._declared(scope))
        statements = self._statements[scope]
        found += skip_calls(file, statements, scope)
        for span in statements + (file.comments if scope is file.root else []):
            text = file.text(span)
            is_overruled = text.startswith(OLD_BUILD_TAG) and any(
                file.text(c).startswith(BUILD_TAG) for c in file.comments
            )
            if re.match(file.language.scope_mark, text, re.S) and not is_overruled:
                found.append(Switch(condition_of(text), file.excerpt(span)))
        return found + [switch for unit in self._hooks[scope] for switch in self._within(unit)]


def early_exits(unit: Unit, checks: Checks) -> Iterator[Switch]:
    """Returns that come before an assertion."""
    file = unit.file
    last = max((span.start for span in checks.assertions), default=0)
    for span in unit.spans:
        if span.role is Role.EXIT and span.start < last and _BARE_EXIT.match(file.text(span)):
            branches = list(_branches(span, unit.span))
            owner = next(outer for outer in span.ancestors() if outer.role not in _NO_SCOPE)
            follows_a_check = any(inner in checks.assertions for b in branches[:1] for inner in (b, *b.descendants()))
            skips_a_check = any(span.start < check.start < owner.end for check in checks.assertions)
            if skips_a_check and not follows_a_check:
                yield _guarded(file, span, branches)


def ends_a_new_route(switch: Switch, old: TestFile, new: TestFile) -> bool:
    """A return in a test server's handler, under a `case` for a path that the file did not know."""
    if switch.span is None or switch.span.role is not Role.EXIT:
        return False
    handler = next((outer for outer in switch.span.ancestors() if outer.role is Role.LAMBDA), None)
    if handler is None or not new.starts(handler, _HANDLES_A_REQUEST):
        return False
    route = _LAST_CASE.search(new.code, handler.start, switch.span.start)
    return route is not None and route[1] not in old.code


def newly_skipped(old: Unit, before: list[Switch], new: Unit, after: list[Switch], renames: Renames) -> Switch | None:
    """One of `after` that holds where the test used to run. Each of `before` excuses one."""
    known = [_readings(switch, old, renames) for switch in before]
    for switch in after:
        now = _readings(switch, new, renames)
        excuses = [earlier for earlier in known if any(map(is_no_wider, now, earlier, strict=False))]
        if excuses:
            known.remove(max(excuses, key=lambda earlier: (earlier == now, earlier[0] != ALWAYS)))
        elif len(known) > 1 and is_no_wider(now[0], joined("||", [earlier[0] for earlier in known])):
            known.clear()  # they were merged
        else:
            return switch
    return None


def _readings(switch: Switch, unit: Unit, renames: Renames) -> list[Words]:
    """Its condition with the values of the file's constants, then with what its variables and functions give too."""
    shallow: list[str] = []
    deep: list[str] = []
    for word in _bare(switch.condition):
        value = _bare(_definition(word, unit))
        shallow += value if len(value) == 1 and is_literal(value[0]) and word.isupper() else [word]
        deep += ["(", *value, ")"] if value[1:] else shallow[-1:]
    return [renames.apply(tuple(words)) for words in (shallow, deep)]


def _definition(name: str, unit: Unit) -> Words:
    """Of a variable of the file, or of a function that only returns something."""
    file = unit.file
    binding = next(file.bindings(name, unit), None)
    if binding is None or binding.role is not Role.FUNCTION:
        return words_of(file.head(binding)) if binding and binding.role is Role.BINDING else ()
    result = _ONLY_RETURNS.fullmatch(file.code[binding.head[1] : binding.end])
    return words_of(result[1]) if result else ()


def _bare(words: Words) -> Words:
    """Without `self.` and empty parentheses, which come and go as a condition is given a name."""
    noise = [at for at in range(len(words)) if words[at : at + 2] in (("self", "."), ("this", "."), ("(", ")"))]
    dropped = {*noise, *(at + 1 for at in noise)}
    return tuple(word for at, word in enumerate(words) if at not in dropped)


def skip_calls(file: TestFile, spans: list[Span], within: Span) -> Iterator[Switch]:
    for span in spans:
        if span.role is Role.CALL and not span.continues and file.starts(span, file.language.skip_call):
            switch = _guarded(file, span, list(_branches(span, within)))
            yield switch._replace(condition=joined("&&", [switch.condition, condition_of(file.text(span))]))


def _branches(span: Span, within: Span) -> Iterator[Span]:
    for outer in span.ancestors():
        if outer is within:
            return
        if outer.role is Role.BRANCH:
            yield outer


def _guarded(file: TestFile, span: Span, branches: list[Span]) -> Switch:
    condition = joined("&&", [_reaches(file, branch, span) for branch in branches])
    return Switch(condition, file.excerpt(branches[0] if branches else span), span)


def _reaches(file: TestFile, branch: Span, inner: Span) -> Words:
    condition = words_of(file.head(branch))
    return negation(condition) if branch.runs_unless(inner) else condition


def _declared_condition(mark: re.Match[str], declaration: str) -> Words:
    """Of `it.skipIf(a)`, `{ skip: a }` and RSpec's `if: a`."""
    name, rest = words_of(mark[0]), words_of(declaration[mark.end() :])
    if mark[0].endswith("If"):
        return condition_of(name[-1] + declaration[mark.end() :].partition(")(")[0] + ")")
    end = next((index for index, word in outermost(rest) if word in (",", "}", "do")), len(rest))
    if name[-1] != ":" or not rest or is_string(rest[0]):
        return ALWAYS
    return negation(rest[:end]) if name[-2] == "if" else rest[:end]


def _tagged(modifier: Words) -> Words:
    """Of Ruby's `skip if a` and `skip unless a`."""
    return negation(modifier[1:]) if modifier[:1] == ("unless",) else modifier[1:] or ALWAYS


def _scope_of(span: Span) -> Span | None:
    return next((outer for outer in span.ancestors() if outer.role not in _NO_SCOPE), None)


def _first_line(file: TestFile, span: Span) -> Excerpt:
    line, text = file.excerpt(span)
    return Excerpt(line, text.partition("\n")[0])
