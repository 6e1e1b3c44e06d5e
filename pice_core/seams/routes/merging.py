"""From many problems, which say much the same, to the few that are shown."""

from collections import Counter
from collections.abc import Iterable

from pice_core.seams.problems import Problem

_MOST_AT_ONCE = 10


def condensed(problems: Iterable[Problem]) -> list[Problem]:
    return _capped(_merged(_with_bases(list(problems))))


def joined(judged: list[Problem], stranded: list[Problem]) -> list[Problem]:
    """Where both speak of a line the first says more, unless only the second knows which route was meant."""
    others = {_line(problem): problem for problem in stranded}
    kept = []
    for problem in judged:
        other = others.get(_line(problem), problem)
        is_same = {place.path for place in other.there[:1]} <= {place.path for place in problem.there}
        kept.append(problem if is_same else other._replace(understood=problem.understood))
    lines = {_line(problem) for problem in judged}
    return kept + [problem for problem in stranded if _line(problem) not in lines]


def _line(problem: Problem) -> tuple[str, int | None]:
    return problem.here.path, problem.here.line


def _with_bases(problems: list[Problem]) -> list[Problem]:
    """A base URL that leads nowhere is one more place of each call that it breaks."""
    bases = [problem.here for problem in problems if problem.key[0] == "base"]
    calls = [problem for problem in problems if problem.key[0] != "base"]
    return [call._replace(there=[*call.there, *bases]) for call in calls] or problems


def _merged(problems: Iterable[Problem]) -> list[Problem]:
    """One for each fault, which cites every file that has it. A URL with no method has the fault of a call with one."""
    alike: dict[tuple[str, ...], list[Problem]] = {}
    with_a_method: dict[tuple[str, ...], tuple[str, ...]] = {}
    for problem in sorted(problems, key=lambda problem: (not problem.key[1], not problem.understood)):
        fullest = with_a_method.setdefault(problem.key[::2], problem.key)
        alike.setdefault(problem.key if problem.key[1] else fullest, []).append(problem)
    merged = []
    for first, *rest in alike.values():
        others = {each.here.path: each.here for each in reversed(rest) if each.here.path != first.here.path}
        there = [*first.there[:2], *reversed(others.values()), *first.there[2:]]
        merged.append(first._replace(there=there, understood=any(each.understood for each in (first, *rest))))
    return merged


def _capped(problems: list[Problem]) -> list[Problem]:
    """A changed prefix breaks every call at once, and the first few say it all. Each file has its turn."""
    turns: Counter[str] = Counter()

    def rank(problem: Problem) -> tuple[bool, int]:
        turns[problem.here.path] += 1
        return not problem.understood, turns[problem.here.path]

    found = sorted(problems, key=rank)
    if more := len(found[_MOST_AT_ONCE:]):
        last = found[_MOST_AT_ONCE - 1]
        found[_MOST_AT_ONCE - 1] = last._replace(message=f"{last.message} So it is with {more} more.")
    return found[:_MOST_AT_ONCE]
