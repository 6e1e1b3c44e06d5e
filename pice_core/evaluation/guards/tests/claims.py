"""What an assertion claims, whichever framework's spelling it is in."""

import re
from collections.abc import Callable, Iterator
from itertools import takewhile
from typing import NamedTuple

from pice_core.evaluation.guards.tests.chains import Link, is_asserting, links
from pice_core.evaluation.guards.tests.matchers import OF_A_PART, POLLING, STATUS_CODES, Matcher, matcher_named
from pice_core.evaluation.guards.tests.words import (
    FUNCTION,
    Words,
    is_literal,
    is_name,
    is_string,
    names,
    outermost,
    split,
    unwrapped,
)

CASE, HELPER, UNREACHED = "a case", "a helper", "a failure"  # relations that no matcher is named after
NAMED = "a named value"  # a spelling
EXPECTED_NAME = re.compile(r"(?i)expect|^want|^exp$|golden")

_OPENS_CHAIN = re.compile(r"[eE]xpect|expectTypeOf|assertThat\w*|verify|then|is_expected|assertWithMessage")
_RECEIVERS = frozenset(("assert", "require", "Require", "Assert", "t", "s", "suite", "is"))
_GLUE = frozenset(("to", "To", "Should", "be", "been", "have", "that", "and", "deep", "soft", "resolves", "should"))
_NEGATIONS = frozenset(("!", "not_to", "to_not", "ToNot", "NotTo", "ShouldNot", "should_not"))
_DESCRIPTIONS = frozenset(("as", "describedAs", "withFailMessage", "overridingErrorMessage", "asList"))
_COMPARISONS = frozenset(("==", "===", "!=", "!==", "is", "in", "<", "<=", ">", ">="))
_OPPOSITE = {"<": ">=", "<=": ">", ">": "<=", ">=": "<"}
_MIRRORED = {"<": ">", "<=": ">=", ">": "<", ">=": "<="}
_EQUALITY_CALL = re.compile(r"(?:Deep)?Equal|equals|isEqual")
_MEMBERSHIP_CALLS = frozenset(("contains", "includes"))
_ACTUAL_NAME = re.compile(r"(?i)actual|^got|^result")
_CONSTRUCTOR = re.compile(r"new|vec|json|map|Some|Ok|Err|List|Set|Map|Arrays|\w+Of|dict")
_STATUS_NAME = re.compile(r"(?:status\.)?HTTP_(\d+)_\w+|(?i:http\.?status\.?|Response\.HTTP_|StatusCode\.)(\w+)")
_COUNTS = re.compile(r"once|twice|times|never|atLeast|atMost|between|with\w*")
_SIZE = frozenset(("length", "size", "len", "count"))
_PAIRS = frozenset(("==", "in", "length", "instance", "erroris", "erroras", *_OPPOSITE))


class Claim(NamedTuple):
    relation: str
    negated: bool
    subject: Words  # what the code under test gave
    expected: Words
    spelling: str = ""

    @property
    def predicate(self) -> tuple[str, bool]:
        return self.relation, self.negated

    @property
    def question(self) -> tuple[str, bool, Words]:
        """What is asked of what, whichever answer is expected."""
        return self.relation, self.negated, self.subject

    @property
    def meaning(self) -> tuple[str, bool, Words, Words]:
        """All but its spelling."""
        return self.relation, self.negated, self.subject, self.expected

    def swaps_sides_of(self, other: Claim) -> bool:
        return (self.subject, self.expected) == (other.expected, other.subject)

    @property
    def is_trivial(self) -> bool:
        if self.relation == "||":
            return any(len(part) == 1 and is_literal(part[0]) for part in split(self.subject, ["||"]))
        is_written_out = not any(is_name(word) or re.search(r"[$#]?\{.|\$\w", word) for word in self.subject)
        is_fixed = is_written_out and bool(self.subject) and not names(self.expected)
        return self.relation in (*_PAIRS, "true") and (is_fixed or self.subject == self.expected)


class ClaimReader:
    def __init__(self, expected_first: tuple[str, ...], resolve: Callable[[Words], Words]):
        """`resolve` puts values in place of the names that are bound to them."""
        self._expected_first = expected_first
        self._resolve = resolve

    def condition(self, words: Words, negated: bool = False) -> Iterator[Claim]:
        words = unwrapped(words)
        both, either = ("||", "&&") if negated else ("&&", "||")
        if len(parts := split(words, [both])) > 1 and (negated or len(split(words, [either])) == 1):
            for part in parts:
                yield from self.condition(part, negated)
        elif len(split(words, [either])) > 1:
            yield Claim("||", negated, tuple("||" if word == either else word for word in words), ())
        elif nots := len(list(takewhile("!".__eq__, words))):
            yield from self.condition(words[nots:], negated != bool(nots % 2))
        else:
            yield self._comparison(words, negated)

    def _comparison(self, words: Words, negated: bool) -> Claim:
        found = [(index, word) for index, word in outermost(words) if word in _COMPARISONS and words[index - 1] != "."]
        if not found:
            last = (links(words) or [Link("", None, 0)])[-1]
            arguments = split(last.arguments or ())
            if _EQUALITY_CALL.fullmatch(last.name) and arguments:
                *_, left, right = words[: last.start - 1], *arguments
                return self._pair(Matcher("==", negated), left, right)
            if last.name in _MEMBERSHIP_CALLS and len(arguments) == 1 and last.start:
                return self._claim(Matcher("in", negated), words[: last.start - 1], self._resolve(arguments[0]), "")
            return Claim("true", negated, words, ())
        index, sign = min(found, key=lambda each: each[1] in "<>")  # those two may be a generic's brackets
        left, right = words[:index], words[index + 1 :]
        if sign == "in" and left[-1:] == ("!",):
            left, negated = left[:-1], not negated
        if sign == "is" and right[:1] == ("!",):
            right, negated = right[1:], not negated
        if sign == "in":
            left, right = right, left
        relation = sign if sign in (*_OPPOSITE, "in") else "=="
        return self._pair(Matcher(relation, negated != sign.startswith("!")), left, right)

    def call(self, words: Words, is_assertion: bool) -> Iterator[Claim]:
        """`is_assertion` says that the chain asserts though none of its names may show it."""
        chain = links(words)
        for index, link in enumerate(chain):
            if _OPENS_CHAIN.fullmatch(link.name) and (index == 0 or link.name.startswith("assert") or is_assertion):
                yield from self._fluent(link, chain[index + 1 :])
                return
        for index, link in enumerate(chain):
            if link.name in ("should", "should_not") and is_name((link.arguments or ("be",))[0]):
                yield from self._fluent(Link("subject", words[: max(link.start - 1, 0)], 0), chain[index:])
                return
        if any(link.name == "shouldReceive" for link in chain) and not any(_COUNTS.fullmatch(a.name) for a in chain):
            return  # Mockery's stub, which need not be called
        asserting = [link for link in chain if link.arguments is not None and is_asserting(link.name)]
        for link in asserting or (chain[-1:] if is_assertion else []):
            receiver = names(words[: (asserting or [link])[0].start])
            is_plain = not receiver or receiver[-1] in (*_RECEIVERS, "self", "this", "static", "Assertions", "pytest")
            yield from self._function(link, () if is_plain or not asserting else receiver)

    def helper(self, words: Words) -> Claim:
        last = links(words)[-1]
        return self._spread(Matcher(HELPER), (last.name,), split(last.arguments or ()), last.name)

    def _function(self, link: Link, receiver: Words) -> Iterator[Claim]:
        matcher = matcher_named(link.name)
        arguments = [each for each in split(link.arguments or ()) if not _is_context(each)]
        if receiver and (code := STATUS_CODES.get(link.name.removeprefix("assert").lower())) and not arguments:
            matcher, arguments = Matcher("status"), [(code,)]
        wanted = 1 if matcher.implied or matcher.relation == "true" else 2
        if receiver or matcher.relation not in (*_PAIRS, "true") or len(arguments) < wanted:
            yield self._spread(matcher, receiver, arguments, link.name)
            return
        if len(arguments) > wanted and _is_text(arguments[0]) and (wanted == 1 or not is_string(arguments[2][0])):
            arguments.pop(0)  # JUnit 4 puts the message first
        if matcher.relation == "true":
            yield from self.condition(arguments[0], matcher.negated)
        elif wanted == 1:
            yield self._claim(matcher, arguments[0], matcher.implied, link.name)
        else:
            first, second, *rest = arguments
            if link.name.endswith("In") or matcher.relation in self._expected_first:
                first, second = second, first
            claim = self._pair(matcher, first, second, link.name)
            if claim.relation == "true" and FUNCTION not in claim.subject:  # as in `assertEqual(true, a == b)`
                yield from self.condition(claim.subject, claim.negated)
                return
            tolerance = rest[0] if rest and any(word[0].isdigit() for word in rest[0][:3]) else ()
            yield claim._replace(expected=claim.expected + tolerance)

    def _fluent(self, opener: Link, rest: list[Link]) -> Iterator[Claim]:
        if opener.name == "assertWithMessage" and rest:  # Truth gives the subject to the `that` which follows
            opener, *rest = rest
        given = split(opener.arguments or ())
        subject, negated = given[0] if given else (opener.name.replace("is_expected", "subject"),), False
        if not rest and len(given) > 1:  # Hamcrest
            subject, rest = given[-2], links(given[-1])
        elif opener.name == "verify" and rest:  # Mockito
            times = given[1] if given[1:] else ("times", "(", "1", ")")
            times = ("times", "(", "0", ")") if "never" in times else times
            yield Claim("times", False, (*subject, rest[-1].name), times)
            negated = times[-4:] == ("times", "(", "0", ")") or any(word.startswith("atMost") for word in times)
        rest = rest[::-1]
        while rest:
            link = rest.pop()
            if link.name == "be" and link.arguments and link.arguments[0] in _COMPARISONS:  # RSpec's `be > 0`
                yield self._comparison((*subject, *link.arguments), negated)
            elif link.name == "and" and link.arguments and rest and re.match("to[A-Z]|!", rest[-1].name):  # Pest
                subject = link.arguments
            elif link.name in _NEGATIONS or link.name in _GLUE:
                negated ^= link.name in _NEGATIONS
                inner = split(link.arguments or ())
                if inner and link.name in ("be", "that") and not links(inner[0])[1:]:
                    yield self._claim(Matcher("==", negated), subject, inner[0], link.name)
                elif inner:
                    rest += links(inner[0])[::-1]
            elif link.name == "singleElement":
                yield Claim("length", False, subject, ("1",), link.name)
                subject = (*subject, "[", "0", "]")
            elif link.name in OF_A_PART:
                getter, name = OF_A_PART[link.name]
                part = (*subject, ".", getter, "(", ")")
                if name:
                    matcher = matcher_named(name)._replace(negated=negated)
                    yield self._claim(matcher, part, self._resolve(link.arguments or ()), name)
                else:
                    subject = part
            elif link.name not in _DESCRIPTIONS and not (link.arguments is None and re.match("to[A-Z]", link.name)):
                matcher = matcher_named(link.name)
                matcher = matcher._replace(negated=matcher.negated != negated)
                if opener.name == "assertThatThrownBy" and matcher == Matcher("instance") and subject == given[0]:
                    matcher = Matcher("raises")
                expected = matcher.implied or self._resolve(_without_timeout(link))
                claim = self._claim(matcher, subject, expected, link.name)
                is_condition = claim.relation == "true" and FUNCTION not in subject
                yield from self.condition(subject, claim.negated) if is_condition else _one_an_item(claim)
                negated &= not re.match("to[A-Z]", link.name)  # Pest's `not` is for one matcher

    def _pair(self, matcher: Matcher, actual: Words, expected: Words, spelling: str = "") -> Claim:
        """People write the two either way round, so the more value-like is taken as expected."""
        if _likeness(actual, self._resolve(actual)) > _likeness(expected, self._resolve(expected)):
            actual, expected = expected, actual
            matcher = matcher._replace(relation=_MIRRORED.get(matcher.relation, matcher.relation))
        return self._claim(matcher, actual, self._resolve(expected), spelling)

    def _spread(self, matcher: Matcher, subject: Words, arguments: list[Words], spelling: str) -> Claim:
        """For a call whose parameters are not known."""
        expected: Words = ()
        if arguments and FUNCTION in arguments[-1][2:] and arguments[-1][-1] == "}":  # a Ruby block after the last
            arguments[-1] = arguments[-1][: arguments[-1].index(FUNCTION) - 1]
        for argument in arguments:
            value = self._resolve(argument)
            is_error = matcher.relation == "raises" and argument is arguments[0]
            is_value = is_error or _likeness(argument, value) > 0 or spelling.startswith("assert_")
            if is_value and FUNCTION not in value:
                expected += (*value, ",")
            else:
                subject += (*argument, ",")
        return Claim(matcher.relation, matcher.negated, subject, expected[:-1], spelling)

    @staticmethod
    def _claim(matcher: Matcher, subject: Words, expected: Words, spelling: str) -> Claim:
        relation, negated, _ = matcher
        subject, expected = unwrapped(subject), unwrapped(expected)
        if code := _status_code(expected[:5]):
            expected = (code,)
        elif relation == "status" and _is_text(expected):  # Rails' `:not_found`
            expected = (STATUS_CODES.get(expected[0][1:].replace("_", ""), expected[0]),)
        if relation == "==" and expected in (("true",), ("false",)):
            return Claim("true", negated != (expected == ("false",)), subject, (), spelling)
        if negated and relation in _OPPOSITE:
            relation, negated = _OPPOSITE[relation], False
        if relation == "==" and (whole := measured(subject)):
            relation, subject = "length", whole
        return Claim(relation, negated, subject, expected, spelling)


def _one_an_item(claim: Claim) -> list[Claim]:
    """`contains(a, b)` makes two claims."""
    parts = split(claim.expected) if claim.relation == "in" and not claim.negated else []
    return [claim._replace(expected=part) for part in parts] or [claim]


def with_status_codes(words: Words) -> Words:
    """With 404 in place of `http.StatusNotFound`, as in an assertion."""
    plain: list[str] = []
    for word in words:
        plain.append(word)
        if plain[-2:-1] == ["."] and (code := _status_code(tuple(plain[-3:]))):
            plain[-3:] = [code]
    return tuple(plain)


def _status_code(words: Words) -> str | None:
    status = _STATUS_NAME.fullmatch("".join(words))
    return (status[1] or STATUS_CODES.get(status[2].replace("_", "").lower())) if status else None


def _without_timeout(link: Link) -> Words:
    words = link.arguments or ()
    last = (split(words) or [()])[-1]
    if POLLING.fullmatch(link.name) and last[:3] == ("{", "timeout", ":") and "," not in last:
        return words[: -len(last) - 1]
    return words


def measured(subject: Words) -> Words:
    """The `x` of `len(x)` or `x.size()`."""
    if subject[:2] in (("len", "("), ("count", "(")):
        return unwrapped(subject[1:])
    bare = subject[:-2] if subject[-2:] == ("(", ")") else subject
    return bare[:-2] if bare[-2:-1] == (".",) and bare[-1] in _SIZE else ()


def _is_context(argument: Words) -> bool:
    return argument == ("t",) or argument[-3:] == ("T", "(", ")") or argument[:2] == ("msg", "=")


def _is_text(argument: Words) -> bool:
    return len(argument) == 1 and is_string(argument[0])


def _likeness(written: Words, value: Words) -> int:
    """How much an operand looks like an expected value."""
    used = names(written)
    if not value or FUNCTION in value or any(map(_ACTUAL_NAME.search, used[:1])):
        return -1
    if not names(value):
        return 3 if not used else 2
    if any(map(EXPECTED_NAME.search, used[:3])):
        return 2
    first = value[2] if value[1:2] == ("=",) and value[2:] else value[0]
    is_constant = used[-1].isupper() and len(used[-1]) > 1 and "(" not in value if used else False
    return int(is_literal(first) or first in "[{" or bool(_CONSTRUCTOR.fullmatch(first)) or is_constant)
