"""retry_storm: retries around retries, and those with no pause."""

import math
import posixpath
from collections.abc import Iterator
from typing import NamedTuple

from pice_core.seams.facts import Facts
from pice_core.seams.files import language_of
from pice_core.seams.limits.attempts import MANY, Attempts, all_attempts, earlier
from pice_core.seams.limits.expressions import run_together, words_of
from pice_core.seams.limits.facts import Retry
from pice_core.seams.limits.pauses import without_pause
from pice_core.seams.limits.programs import Programs, peers
from pice_core.seams.problems import Problem

# The most attempts in all that pass unremarked: the less sure it is that two retries nest, the more.
_IN_ONE_PROGRAM, _BEHIND_A_PROXY, _ACROSS_PROGRAMS = 5, 8, 15
_NAMED_BY_ITS_FOLDER = ("index", "init", "mod")


class _Nest(NamedTuple):
    outer: Attempts
    inner: Attempts
    is_sure: bool

    @property
    def total(self) -> float:
        return self.outer.times * self.inner.times


def find_storms(facts: Facts, base: Facts) -> list[Problem]:
    return [] if facts is base else [*without_pause(facts, base), *_multiplied(facts, base)]


def has_retries(facts: Facts) -> bool:
    return bool(facts.of(Retry))


def _multiplied(facts: Facts, base: Facts) -> Iterator[Problem]:
    blamed = set()
    for nest in sorted(facts.derived(_too_many), key=lambda nest: not nest.is_sure):
        outers, inners = (earlier(each, facts, base) for each in (nest.outer, nest.inner))
        if any(
            old.outer in outers and old.inner in inners and old.total >= nest.total for old in base.derived(_too_many)
        ):
            continue
        is_outer_new, is_inner_new = (
            all(old.times != each.times for old in before)
            for each, before in ((nest.outer, outers), (nest.inner, inners))
        )
        first, second = (nest.inner, nest.outer) if is_inner_new and not is_outer_new else (nest.outer, nest.inner)
        if first not in blamed and (is_outer_new or is_inner_new or nest.is_sure):
            blamed.add(first)
            yield Problem(
                (*nest.outer.identity, *nest.inner.identity),
                f"{nest.outer.said}, and each time {nest.inner.said}: {nest.total:g} attempts for one request.",
                first.retry,
                [second.retry, *first.count_trail, *second.count_trail],
                "Retry in one layer only.",
                nest.is_sure and nest.total > MANY,
            )


def _too_many(facts: Facts) -> list[_Nest]:
    counted = [each for each in facts.derived(all_attempts) if 1 < each.times < math.inf]
    nests = []
    for outer in counted:
        for inner in counted:
            if inner is outer or inner.retry in outer.count_trail or outer.retry in inner.count_trail:
                continue
            if outer.retry.layer == "code":
                most = _IN_ONE_PROGRAM if _repeats(facts, outer.retry, inner.retry) else math.inf
            else:
                most = _most_across(facts.derived(Programs), outer.retry, inner.retry)
            if outer.times * inner.times > most:
                nests.append(_Nest(outer, inner, outer.retry.layer == "code"))
    return nests


def _repeats(facts: Facts, outer: Retry, inner: Retry) -> bool:
    """Whether the code that one repeats sets the other going."""
    if language_of(outer.path) != language_of(inner.path) or outer.helper in inner.known_as:
        return False
    names = set(outer.uses).intersection(inner.known_as)
    if outer.path == inner.path:
        if outer.span == inner.span:
            return set(outer.uses) > set(inner.uses) or (outer.line < inner.line and outer.label != inner.label)
        return _covers(outer, inner) or (bool(names) and outer.function != inner.function and not _covers(inner, outer))
    if outer.function == inner.function != "" or (not names and inner.layer != "client"):
        return False
    module = _module_of(inner.path)
    spelled = (word for word in outer.uses if names or len(words_of(word)) > 1)  # as a class or its instance is
    if any(run_together(word) == module for word in spelled):
        return True
    is_beside = posixpath.dirname(outer.path) == posixpath.dirname(inner.path) and inner.path.endswith(".go")
    is_distinctive = any(len(words_of(name)) > 1 for name in names)
    is_near = facts.package_of(outer.path) == facts.package_of(inner.path)
    return bool(names) and (module in outer.modules or is_beside or (is_near and is_distinctive))


def _covers(outer: Retry, inner: Retry) -> bool:
    return outer.span[0] <= inner.line <= outer.span[1]


def _module_of(path: str) -> str:
    folder, name = posixpath.split(path)
    stem = run_together(name.partition(".")[0])
    return run_together(posixpath.basename(folder)) if stem in _NAMED_BY_ITS_FOLDER or name.endswith(".go") else stem


def _most_across(programs: Programs, outer: Retry, inner: Retry) -> float:
    """For a client or a proxy. There is no most if its requests do not reach the other's program."""
    is_unused = not (language_of(inner.path) or inner.known_as or inner.layer == "proxy")
    if outer.is_guess or inner.is_guess or is_unused or outer.layer == inner.layer == "proxy":
        return math.inf
    if programs.in_browser(inner.path):  # a query library, around the page's own client
        is_layered = outer.label == "retry" != inner.label and inner.layer == "client"
        return _ACROSS_PROGRAMS if is_layered and programs.in_browser(outer.path) else math.inf
    if outer.layer == "proxy":
        return _BEHIND_A_PROXY if outer.path != inner.path else math.inf
    called = (
        peer
        for stack, caller in programs.services
        if caller.runs(outer.path) and not caller.runs(inner.path)
        for peer in peers(stack, caller)
    )
    return (
        _ACROSS_PROGRAMS
        if programs.in_browser(outer.path) or any(peer.runs(inner.path) for peer in called)
        else math.inf
    )
