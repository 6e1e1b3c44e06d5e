"""What a test checks, and whether each check can still fail it."""

import re
from collections import Counter, defaultdict
from collections.abc import Container, Iterator
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import takewhile

from pice_core.evaluation.guards.tests.bindings import Bindings
from pice_core.evaluation.guards.tests.cases import Cases
from pice_core.evaluation.guards.tests.chains import ASSERTING, links
from pice_core.evaluation.guards.tests.claims import (
    CASE,
    EXPECTED_NAME,
    NAMED,
    UNREACHED,
    Claim,
    ClaimReader,
)
from pice_core.evaluation.guards.tests.languages import Role
from pice_core.evaluation.guards.tests.matchers import STRICT_IN_NODE
from pice_core.evaluation.guards.tests.outline import Span
from pice_core.evaluation.guards.tests.units import Excerpt, Unit
from pice_core.evaluation.guards.tests.words import (
    FUNCTION,
    NAME,
    Words,
    literals,
    names,
    split,
    unwrapped,
    words_of,
)

_MAY_ASSERT = re.compile(r"(?i)assert|expect|should|refute|verify")
_CHECKING_NAME = re.compile(r"(?i)_?(?:assert|expect|verify|check|test|should|validate|ensure|compare)")
_NEVER_TRUE = (("false",), ("0",), ("!", "true"), ("null",))
_WRAPS_FAILURE = (Role.BRANCH, Role.HANDLER)  # the one is the assertion, and the other adds nothing
_RETHROWS = re.compile(r"\b(?:raise|throw|reject|fail|done\(\w)")
_RAISED_FLAG = re.compile(r"\b(\w++) = [tT]rue\b")
_EXAMPLE_OUTPUT = re.compile(r"//\s*(?:Unordered o|O)utput:(.*)", re.S)


@dataclass(eq=False, frozen=True)
class Check:
    claim: Claim
    span: Span
    excerpt: Excerpt
    idle: str = ""  # why it can no longer fail the test
    conditions: int = 0  # how many branches it lies in
    inlined: Words = ()  # the subject, with what its variables were bound to in their place
    attempt: Words = ()  # the calls of the try that it belongs to
    defaults: frozenset[Words] = frozenset()  # fields of a case that say what Go would fill in anyway


class Checks:
    def __init__(self, unit: Unit):
        self.unit = unit
        self._file = unit.file
        self._language = unit.file.language
        self.bindings = Bindings(unit)
        self._calls_tried = cache(self._read_calls_tried)

    @cached_property
    def assertions(self) -> dict[Span, list[Claim]]:
        found: dict[Span, list[Claim]] = {}
        holders: set[Span] = set()
        for span in reversed(self.unit.spans):  # inner ones first
            if claims := list(self._claims(span, holders)):
                found[span] = claims
                holders.update(span.ancestors())
        for span, helper in self.helper_calls:
            if span not in found and (_CHECKING_NAME.match(helper.name) or not holders):
                found[span] = [self._reader(span).helper(self._words(span, holders))]
        whole = (span for span in found if not self._is_a_matcher(span, found))
        return {span: found[span] for span in sorted(whole, key=lambda span: span.start)}

    def _is_a_matcher(self, span: Span, assertions: Container[Span]) -> bool:
        """Such as the `expect.any(Date)` among the arguments of an assertion."""
        around = takewhile(lambda outer: outer.role in (Role.CALL, Role.TABLE), span.ancestors())
        return self._file.starts(span, r"expect[.A-Z]") and any(outer in assertions for outer in around)

    @cached_property
    def helper_calls(self) -> list[tuple[Span, Unit]]:
        """Its calls of the file's own functions that assert."""
        file, calls = self._file, []
        for span in self.unit.spans:
            if span.role is Role.CALL and (callee := re.match(r"(?:[\w$]+(?:\.|->|::))?(\w+)", file.text(span))):
                helper = file.helpers.get(callee[1])
                is_whole = not span.continues and not any(child.continues for child in span.children)
                if helper and helper is not self.unit and is_whole and self._asserts(helper):
                    calls.append((span, helper))
        return calls

    def _asserts(self, helper: Unit) -> bool:
        body = helper.file.code[max(helper.span.head[1], helper.span.start) : helper.span.end] or helper.text
        return bool(_MAY_ASSERT.search(body) or re.search(f"{self._language.failure}|require\\.", body))

    @cached_property
    def steps(self) -> list[Check]:
        """Calls of helpers that assert, but that do not count beside the test's own assertions."""
        calls = (span for span, _ in self.helper_calls if span not in self.assertions)
        return [self._check(span, self._reader(span).helper(self._words(span, set()))) for span in calls]

    def _check(self, span: Span, claim: Claim) -> Check:
        claim = self._as_raised(claim, span) or self._as_imported(claim, span)
        return Check(
            claim,
            span,
            self._excerpt(span),
            self._why_idle(span, claim),
            self._conditions(span),
            self.bindings.inline(claim.subject, span),
            self._attempt(span),
        )

    def all(self) -> list[Check]:
        checks = [self._check(span, claim) for span, claims in self.assertions.items() for claim in claims]
        holders = {outer for span in self.assertions for outer in self._around(span)}
        for case in Cases(self.unit, self.bindings, holders):
            checks.append(Check(Claim(CASE, False, (), case.row), case.table, case.excerpt, defaults=case.defaults))
        return [*checks, *self._named_expectations()]

    def _as_raised(self, claim: Claim, span: Span) -> Claim | None:
        """`assert False` in a try, or `assertTrue(threw)` where only a handler raises that flag."""
        if claim.predicate != ("true", False) or len(claim.subject) != 1 or not self._handlers:
            return None
        if claim.subject == ("false",) and span.parent in self._handlers:
            return self._raises(self._handlers[span.parent])
        handler = self._flags.get(claim.subject[0])
        return self._raises([handler]) if handler else None

    @cached_property
    def _flags(self) -> dict[str, Span]:
        """Those that one handler raises, and nothing else does."""
        times = Counter(_RAISED_FLAG.findall(self.unit.text))
        handlers = (each for group in self._handlers.values() for each in group)
        return {flag: h for h in handlers for flag in _RAISED_FLAG.findall(self._file.text(h)) if times[flag] == 1}

    def _raises(self, handlers: list[Span]) -> Claim:
        caught = (name for each in handlers for name in names(self._file.words(each))[:3] if name[0].isupper())
        return Claim("raises", False, (), tuple(caught))

    def _as_imported(self, claim: Claim, span: Span) -> Claim:
        """Node's `assert.equal` is strict where the file imports the strict module."""
        is_strict = claim.spelling in STRICT_IN_NODE and self._file.starts(span, r"assert\.")
        return claim._replace(spelling=STRICT_IN_NODE[claim.spelling]) if is_strict and self._file.is_strict else claim

    def _excerpt(self, span: Span) -> Excerpt:
        """With the values that it names, which may be what changed."""
        line, text = self._file.excerpt(span)
        if span.role is Role.BRANCH:
            text = text[: span.head[1] - span.start] or text
        bound = (self.bindings.constant(name, span) for name in dict.fromkeys(NAME.findall(text)))
        return Excerpt(line, "\n".join([*(self._file.excerpt(each).text for each in bound if each), text]))

    def _reader(self, span: Span) -> ClaimReader:
        return ClaimReader(self._language.expected_first, lambda words: self.bindings.resolve(words, span))

    def _claims(self, span: Span, holders: set[Span]) -> Iterator[Claim]:
        file, language = self._file, self._language
        if span.role is Role.ASSERT:
            words = self._words(span, holders)
            if words[0] == "assert":
                condition = split(words[1:], (",", ":") if language.grammar == "java" else (",",))
                yield from self._reader(span).condition(condition[0] if condition else ())
            elif infix := next((word for word in words if word.startswith("should")), None):
                at = words.index(infix)
                fluent = ("expect", "(", *words[:at], ")", ".", infix, "(", *words[at + 1 :], ")")
                yield from self._reader(span).call(fluent, True)
        elif span.role is Role.BRANCH:
            calls = (child for child in span.children if child.role is Role.CALL)
            if any(file.starts(call, language.failure) for call in calls):
                yield from self._reader(span).condition(words_of(file.head(span)), negated=True)
        elif span.role is Role.CALL and not span.continues:
            is_known = file.starts(span, file.assertion)
            if is_known or _MAY_ASSERT.search(file.declaration(span)):
                words = self._words(span, holders)
                if language.grammar == "rust" and not any(ASSERTING.fullmatch(link.name) for link in links(words)):
                    words = words if is_known else ()  # there, `expect` unwraps
                yield from self._reader(span).call(words, is_known)
            elif file.starts(span, language.failure) and span.parent and span.parent.role is Role.TRY:
                yield self._raises(self._handlers.get(span.parent, []))
            elif file.starts(span, language.failure) and span.parent and span.parent.role not in _WRAPS_FAILURE:
                yield Claim(UNREACHED, False, (), ())

    def _words(self, span: Span, holders: set[Span]) -> Words:
        """Functions that are passed along are bracketed, and emptied if they hold assertions of their own."""
        code, pieces, done = self._file.code, [], span.start
        for body in span.lambdas:
            inside = "" if body in holders else code[body.start : body.end]
            pieces += [code[done : body.start], f"{{{FUNCTION} {inside}}}"]
            done = body.end
        return self.bindings.with_heredocs("".join([*pieces, code[done : span.end]]), span)

    def _attempt(self, span: Span) -> Words:
        owner = span.parent.parent if span.parent and span.parent.role is Role.HANDLER else span.parent
        return self._calls_tried(owner) if owner and owner in self._handlers else ()

    def _read_calls_tried(self, attempt: Span) -> Words:
        steps = (step for step in attempt.children if step.role in (Role.CALL, Role.BINDING))
        return tuple(word for step in steps if step not in self.assertions for word in self._file.words(step))

    def _around(self, span: Span) -> Iterator[Span]:
        for outer in span.ancestors():
            yield outer
            if outer is self.unit.span:
                return

    def _conditions(self, span: Span) -> int:
        return sum(outer.role is Role.BRANCH and outer not in self.assertions for outer in self._around(span))

    def _why_idle(self, span: Span, claim: Claim) -> str:
        file = self._file
        if claim.is_trivial:
            return "can no longer fail"
        for outer in self._around(span):
            if outer.role is Role.BRANCH and unwrapped(words_of(file.head(outer))) in _NEVER_TRUE:
                return "is never reached"
            if outer.role is Role.FUNCTION and outer is not self.unit.span and self._is_unused(outer):
                return "is never reached"
            is_in_its_body = outer.role in (Role.CALL, Role.TRY) and span.start >= outer.head[1]
            if is_in_its_body and file.starts(outer, self._language.swallower):
                return "has its failure swallowed"
            if any(handler.start > span.start and self._swallows(handler) for handler in self._handlers.get(outer, ())):
                return "has its failure swallowed"
        return ""

    def _is_unused(self, function: Span) -> bool:
        is_local = function.parent is self.unit.span and not function.marks and self._language.grammar != "java"
        return is_local and self.unit.words.count(function.name) == 1

    @cached_property
    def _handlers(self) -> dict[Span | None, list[Span]]:
        handlers = defaultdict(list)
        for span in self.unit.spans:
            if span.role is Role.HANDLER:
                handlers[span.parent].append(span)
        return handlers

    def _swallows(self, handler: Span) -> bool:
        text = self._file.text(handler)
        is_passed_on = _RETHROWS.search(text) or any(span in self.assertions for span in handler.descendants())
        return self._file.starts(handler, self._language.catches_failure) and not is_passed_on

    def _named_expectations(self) -> Iterator[Check]:
        """Values that are called expected, and that reach an assertion by a way that was not followed."""
        file = self._file
        for name, bindings in self.bindings.local.items():
            for binding in bindings if EXPECTED_NAME.search(name) else ():
                if binding not in self.bindings.resolved and literals(value := words_of(file.head(binding))):
                    yield Check(Claim("==", False, (name,), value, NAMED), binding, file.excerpt(binding))
        span = self.unit.span
        if self.unit.name.startswith("Example") and (out := _EXAMPLE_OUTPUT.search(file.source, span.start, span.end)):
            printed = '"' + " ".join(out[1].split())
            yield Check(Claim("==", False, ("output",), (printed,)), span, Excerpt(file.line(out.start()), out[0]))
        if self._file.is_macro_test(span) and "|" not in self.unit.words:
            yield Check(Claim(CASE, False, (), self.unit.words), span, file.excerpt(span))
        for mark in span.marks:
            if thrown := re.search(r"\bexpected\s*=(.*)\)", file.text(mark)):
                yield Check(Claim("raises", False, (), words_of(thrown[1])), span, file.excerpt(mark))
