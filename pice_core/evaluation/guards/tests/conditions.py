"""When a test is skipped, as a formula that can be held against another."""

import re
from collections.abc import Iterator, Mapping
from functools import lru_cache
from itertools import pairwise, product
from typing import NamedTuple

from pice_core.evaluation.guards.tests.words import Words, is_string, outermost, split, unwrapped, words_of

ALWAYS: Words = ("true",)

_SWITCH = re.compile(
    r"(?i:skip\w*)|xfail|runIf|fixme|assume\w+|cfg|cfg_attr|importorskip|should_panic|(?:En|Dis)abled\w*"
)
_SKIPS_IF = frozenset(("skipif", "skipIf", "assumeFalse", "cfg_attr", "xfail", "skip", "fixme"))
_RUNS_IF = frozenset(("skipUnless", "runIf", "assumeTrue", "cfg"))
_GIVES_A_REASON = re.compile(r"Skip(?:f|Now|Test)?|skipTest|Disabled|Ignore|ignore|markTest\w+|abort|pending|exit|todo")
BUILD_TAG, OLD_BUILD_TAG = "//go:build", "// +build"
_MAX_FACTS = 10


class _Formula(NamedTuple):
    sign: str  # "&&", "||" or "!", or empty for a fact
    parts: tuple[_Formula, ...] = ()
    fact: Words = ()

    def facts(self) -> Iterator[Words]:
        yield from [self.fact] * (not self.sign)
        for part in self.parts:
            yield from part.facts()

    def holds(self, world: Mapping[Words, bool]) -> bool:
        if not self.sign:
            return world[self.fact]
        results = (part.holds(world) for part in self.parts)
        return all(results) if self.sign == "&&" else any(results) != (self.sign == "!")


def negation(condition: Words) -> Words:
    return ("!", "(", *condition, ")")


def joined(sign: str, conditions: list[Words]) -> Words:
    return tuple(word for each in conditions for word in (sign, "(", *each, ")"))[1:] or ALWAYS


def condition_of(skip: str) -> Words:
    """On which a mark or call skips a test. Its reason is no part of that."""
    if skip.startswith(BUILD_TAG):
        return negation(words_of(skip.removeprefix(BUILD_TAG)))
    if skip.startswith(OLD_BUILD_TAG):
        return negation(words_of("||".join(skip.removeprefix(OLD_BUILD_TAG).split()).replace(",", "&&")))
    words, found, end = words_of(skip), [], 0
    for index, word in enumerate(words):
        if index >= end and (_SWITCH.fullmatch(word) or _GIVES_A_REASON.fullmatch(word) or word.startswith("Requires")):
            is_called = words[index + 1 : index + 2] == ("(",)
            brackets = [at for at, _ in outermost(words[index + 1 :])] if is_called else []
            end = index + 1 + (brackets[1] if brackets[1:] else 0)
            found.append(_condition(word, split(words[index + 2 : end])))
    return joined("||", found)


def _condition(name: str, arguments: list[Words]) -> Words:
    arguments = [each[2:] if each[:2] == ("condition", "=") else each for each in arguments]
    arguments = [each for each in arguments if each[:1] not in ((), ("reason",), ("disabledReason",))]
    options = [each for each in arguments if each[1:2] == ("=",) and name in ("xfail", "should_panic")]
    given = [each for each in arguments if each not in options]
    if name in ("skip", "fixme", "assumeTrue", "assumeFalse"):  # which may be given a reason first, or only
        given = [each for each in given if not is_string(each[0])]
    if _GIVES_A_REASON.fullmatch(name) or not given:
        return joined("&&", options)
    if name in _RUNS_IF:
        return negation(given[0])
    if name in _SKIPS_IF:
        return joined("&&", [given[0], *options])
    return (name, "[", *given[0], *(word for each in given[1:] if not is_string(each[0]) for word in each), "]")


@lru_cache(maxsize=1000)
def is_no_wider(now: Words, earlier: Words) -> bool:
    """Whether a test that is skipped on `now` was skipped on `earlier` too."""
    if now == earlier:
        return True
    new, old = _parsed(now), _parsed(earlier)
    fixed = {ALWAYS: True, ("false",): False, ("test",): True}  # the last is Rust's cfg(test)
    facts = list({*new.facts(), *old.facts()} - fixed.keys())
    if len(facts) > _MAX_FACTS:
        return False
    entailed = list(_entailments(facts))
    worlds = (fixed | dict(zip(facts, each, strict=True)) for each in product((False, True), repeat=len(facts)))
    possible = (world for world in worlds if all(world[b] for a, b in entailed if world[a]))
    return all(old.holds(world) for world in possible if new.holds(world))


def _parsed(words: Words) -> _Formula:
    words = unwrapped(words)
    for sign in ("||", "&&"):
        if len(parts := split(words, [sign])) > 1:
            return _Formula(sign, tuple(map(_parsed, parts)))
    if words[:1] == ("!",):
        return _Formula("!", (_parsed(words[1:]),))
    if words[:2] in (("any", "("), ("all", "(")) and unwrapped(words[1:]) != words[1:]:
        return _Formula("||" if words[0] == "any" else "&&", tuple(map(_parsed, split(words[2:-1]))))
    for index, word in outermost(words):
        left, right = words[:index], words[index + 1 :]
        if word in ("==", "===", "!=", "!=="):
            fact = _Formula("", fact=(*min(left, right), "==", *max(left, right)))
            return _Formula("!", (fact,)) if word[0] == "!" else fact
        if word in ("<", ">=", ">", "<="):
            fact = _Formula("", fact=(*left, "<" if word in ("<", ">=") else "<=", *right))
            return _Formula("!", (fact,)) if word[0] == ">" else fact
    return _Formula("", fact=words)


def _entailments(facts: list[Words]) -> Iterator[tuple[Words, Words]]:
    """A version below 3.9 is below 3.10 too."""
    bounds = []
    for fact in facts:
        sides = split(fact, ("<", "<="))
        if len(sides) == 2 and all(word.isdecimal() or word in "(,)" for word in sides[1]):
            bounds.append((sides[0], [int(word) for word in sides[1] if word.isdecimal()], "<=" in fact, fact))
    return ((low[-1], high[-1]) for low, high in pairwise(sorted(bounds)) if low[0] == high[0])
