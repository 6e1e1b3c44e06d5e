"""A number that must stay below another, and when a change is to blame for one that does not."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from pice_core.seams.facts import Facts
from pice_core.seams.limits.amounts import Amount
from pice_core.seams.limits.facts import Limit
from pice_core.seams.links import Weight
from pice_core.seams.problems import Check, Located, Problem
from pice_core.seams.regexes import regex

_PRODUCTION = regex(r"prod|release|stack|k8s|kubernetes|helm")
_DEVELOPMENT = regex(r"dev\b|develop|local|test")


class Figure(NamedTuple):
    """A limit, with one of the numbers that it may come to."""

    limit: Limit
    amount: Amount

    @property
    def places(self) -> list[Located]:
        """Where the number is written comes first."""
        return [*reversed(self.amount.trail), self.limit]

    @property
    def name(self) -> str:
        label = self.limit.label
        names = dict.fromkeys(setting.name for setting in self.amount.trail if setting.name != label)
        source = f" (from {', '.join(f'`{name}`' for name in names)})" if names else ""
        return label if self.limit.is_default and " + " not in label else f"`{label}`{source}"

    @property
    def identity(self) -> tuple[str, ...]:
        """What stays the same when its number or its line changes."""
        return self.limit.path, self.limit.meaning, self.limit.scope, self.places[0].path

    @property
    def state(self) -> tuple[object, ...]:
        return *self.identity, self.amount.number


class Bound(NamedTuple):
    user: tuple[str, ...]  # what takes the time or the connections, with no line in it
    factors: Sequence[Figure]
    used: float
    allowed: Figure
    describe: Callable[[Bound], tuple[str, str]]  # what is wrong, and what would mend it
    if_new: Weight  # what it means to be exceeded, having never held
    if_broken: Weight = "fail"
    within: str = ""  # the deployment
    is_remote: bool = False  # a nearer limit is what users go by, so this one counts only where it was lowered

    @property
    def ratio(self) -> float:
        return self.used / self.allowed.amount.number

    @property
    def slot(self) -> tuple[object, ...]:
        limit = self.allowed.limit
        return self.user, self.within, limit.meaning, limit.path, limit.scope


def _exceeded(over: Sequence[Bound], before: _Before) -> Iterator[Problem]:
    """One problem for each number that the change set."""
    blamed: dict[tuple[object, ...], list[tuple[Bound, Figure, Weight]]] = defaultdict(list)
    for bound in over:
        if (culprit := before.culprit(bound)) and (weight := before.weight(bound)) != "ignore":
            overridden = [figure for figure in (*bound.factors, bound.allowed) if figure.amount.is_overridden]
            if overridden and not (overridden == [culprit] and before.held(bound)):
                continue
            place, weight = culprit.places[0], "warn" if overridden else weight
            blamed[place.path, place.line].append((bound, culprit, weight))
    for group in blamed.values():
        group.sort(key=lambda each: (each[2] != "fail", each[0].allowed.limit.is_default, not before.held(each[0])))
        bound, culprit, weight = group[0]
        sides = [[figure.places for figure in (each.allowed, *each.factors)] for each, _, _ in group]
        # Each side's own place comes before the steps on the way to any of them.
        places = [side[0] for side in sides[0]] + [side[-1] for side in sides[0]]
        places += [side[0] for others in sides[1:] for side in others]
        places += [place for side in sides[0] for place in side]
        message, mend = bound.describe(bound)
        yield Problem(_key(bound), message, culprit.places[0], places, mend, weight == "fail")


def _key(bound: Bound) -> tuple[str, ...]:
    return *bound.user, bound.allowed.limit.path, f"{bound.used:g}", f"{bound.allowed.amount.number:g}"


class _Before:
    def __init__(self, new: Sequence[Bound], old: Sequence[Bound], facts: Facts, base: Facts):
        self._facts, self._base = facts, base
        self._states = {figure.state for bound in old for figure in (bound.allowed, *bound.factors)}
        self._ratios: dict[object, Counter[float]] = defaultdict(Counter)
        self._ratios_now: dict[object, Counter[float]] = defaultdict(Counter)
        for ratios, bounds in ((self._ratios, old), (self._ratios_now, new)):
            for bound in bounds:
                ratios[bound.slot][bound.ratio] += 1
                ratios[bound.user, bound.within, bound.allowed.limit.meaning][bound.ratio] += 1
        self._moved = {
            (bound.used, bound.allowed.amount.number)
            for bound in old
            if bound.ratio > 1 and bound.slot not in self._ratios_now
        }
        self._raised = {b.allowed for b in new if not b.allowed.limit.is_default and self._is_changed(b.allowed)}

    def _is_changed(self, figure: Figure) -> bool:
        if figure.state in self._states:
            return False
        # The base may have had it all the same, with nothing to hold it against.
        limit, trail = figure.limit, figure.amount.trail
        earlier = self._base.under(Limit, limit.path)
        if not trail and any(
            (old.label, old.scope, old.value) == (limit.label, limit.scope, limit.value) for old in earlier
        ):
            return False
        return any(self._facts.files.get(place.path) != self._base.files.get(place.path) for place in figure.places)

    def culprit(self, bound: Bound) -> Figure | None:
        changed = filter(self._is_changed, [bound.allowed] if bound.is_remote else [*bound.factors, bound.allowed])
        return min(changed, key=lambda figure: figure.limit.is_default, default=None)

    def held(self, bound: Bound) -> bool:
        return any(ratio <= 1 for ratio in self._replaced(bound.slot))

    def _replaced(self, slot: object) -> Counter[float]:
        return self._ratios[slot] - self._ratios_now[slot]

    def weight(self, bound: Bound) -> Weight:
        if bound.ratio in self._ratios[bound.slot] or self._is_left_behind(bound):
            return "ignore"
        if not self._ratios[bound.slot] and (bound.used, bound.allowed.amount.number) in self._moved:
            return "ignore"
        if self.held(bound):
            return bound.if_broken
        replaced = self._replaced(bound.slot) or self._replaced((bound.user, bound.within, bound.allowed.limit.meaning))
        if not replaced or min(replaced) <= 1 or bound.if_new == "ignore":
            return bound.if_new
        return "warn" if bound.ratio > min(replaced) else "ignore"  # it was too much already

    def _is_left_behind(self, bound: Bound) -> bool:
        """The change made room in one deployment, and this is another: unless it is production that was forgotten."""
        limit = bound.allowed.limit
        alike = (figure for figure in self._raised if figure.limit.meaning == limit.meaning)
        paths = [figure.places[0].path for figure in alike if figure.amount.number >= bound.used]
        is_forgotten = _PRODUCTION.search(limit.path) and all(map(_DEVELOPMENT.search, paths))
        return bool(paths) and bound.allowed not in self._raised and not is_forgotten


def check_of_bounds(check_id: str, find_bounds: Callable[[Facts], Iterable[Bound]]) -> Check:
    """`find_bounds` gives those that hold as well as those that do not."""

    def bounds(facts: Facts) -> list[Bound]:
        return list(find_bounds(facts))

    def find(facts: Facts, base: Facts) -> Iterable[Problem]:
        over = [bound for bound in facts.derived(bounds) if bound.ratio > 1]
        if facts is base:  # so that what was exceeded already can be followed through a rename
            return (Problem(_key(bound), "", bound.allowed.limit, (), "") for bound in over)
        return _exceeded(over, _Before(facts.derived(bounds), base.derived(bounds), facts, base)) if over else ()

    return Check(check_id, find, lambda facts: facts.derived(bounds))
