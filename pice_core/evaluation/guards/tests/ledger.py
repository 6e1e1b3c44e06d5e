"""Accounts for each check that a test used to make: kept, moved somewhere that still runs, or lost."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cache, cached_property
from itertools import islice

from pice_core.evaluation.guards.tests.checks import Check, Checks
from pice_core.evaluation.guards.tests.claims import CASE, HELPER, NAMED, Claim
from pice_core.evaluation.guards.tests.renames import Renames
from pice_core.evaluation.guards.tests.strength import expects_the_same_error, upholds, values
from pice_core.evaluation.guards.tests.switches import Skips
from pice_core.evaluation.guards.tests.units import Unit
from pice_core.evaluation.guards.tests.words import Words, is_within, literals, names, split

_MAX_CANDIDATES = 30  # so that time follows the size of a change, and not its square


class Candidates:
    """New checks that no old one has been matched with yet."""

    def __init__(self, checks: list[Check]):
        self.left = dict(enumerate(checks))
        self._by_word: dict[str, dict[int, None]] = defaultdict(dict)
        for number, check in self.left.items():
            for word in _gist(check):
                self._by_word[word][number] = None

    def take_heir(self, old: Check) -> Check | None:
        """One that holds the code to as much."""
        return next((self._take(number) for number in self._near(old) if _stands_for(old, self.left[number])), None)

    def take_nearest(self, old: Check) -> Check | None:
        """The one that it was most likely edited into."""
        kinship = {number: _kinship(old, self.left[number]) for number in self._near(old)}
        return self._take(max(kinship, key=kinship.__getitem__)) if any(kinship.values()) else None

    def _near(self, old: Check) -> list[int]:
        rarest = sorted(filter(None, (self._by_word[word] for word in sorted(_gist(old)))), key=len)[:3]
        groups = (*map(iter, rarest), iter(self.left))
        return sorted({number for group in groups for number in islice(group, _MAX_CANDIDATES // 3)})

    def _take(self, number: int) -> Check:
        for word in _gist(check := self.left.pop(number)):
            del self._by_word[word][number]
        return check


class Ledger:
    def __init__(self, new_units: list[Unit], pairs: dict[Unit, Unit], renames: Renames):
        self._new_units, self._pairs, self._renames = new_units, pairs, renames
        self.reading = cache(Checks)
        self.skips = cache(Skips)
        self.checks = cache(self._read_checks)
        self.unmatched = cache(self._match_checks)

    def _read_checks(self, unit: Unit) -> list[Check]:
        apply = self._renames.apply

        def renamed(check: Check) -> Check:
            claim = check.claim._replace(subject=apply(check.claim.subject), expected=apply(check.claim.expected))
            return check._replace(claim=claim, inlined=apply(check.inlined), attempt=apply(check.attempt))

        return list(map(renamed, self.reading(unit).all()))

    def _match_checks(self, old: Unit, new: Unit) -> tuple[list[Check], list[Check]]:
        """The checks that the test lost, and those that it gained."""
        waiting: dict[Claim, list[Check]] = defaultdict(list)
        for check in self.checks(new):
            waiting[check.claim].append(check)
        unsure = []
        for check in sorted(self.checks(old), key=lambda check: (bool(check.idle), check.conditions)):
            if same := next((each for each in waiting[check.claim] if _runs_as_surely(check, each)), None):
                waiting[check.claim].remove(same)
            elif not check.idle:
                unsure.append(check)
        gained = Candidates(sorted((c for checks in waiting.values() for c in checks), key=lambda c: c.excerpt))
        return [check for check in unsure if not gained.take_heir(check)], list(gained.left.values())

    @cached_property
    def _gains(self) -> dict[Unit, list[Check]]:
        """Checks that are new where they stand, and that run."""
        origins = {new: old for old, new in self._pairs.items()}
        gains = {}
        for unit in self._new_units:
            old = origins.get(unit)
            is_changed = old.context != unit.context if old else not self.skips(unit.file).of(unit)
            if is_changed and unit.is_collected:
                checks = self.unmatched(old, unit)[1] if old else self.checks(unit)
                gains[unit] = [check for check in checks if not check.idle]
        return gains

    @cached_property
    def _gainers(self) -> dict[str, list[tuple[Unit, Claim]]]:
        """What tests gained, by each of a claim's values and by its relation."""
        index = defaultdict(list)
        for unit, checks in self._gains.items():
            for claim in (check.claim for check in checks if unit.is_test):
                for key in {*_stated(claim), claim.relation}:
                    index[key].append((unit, claim))
        return index

    def has_moved(self, check: Check, old: Unit, new: Unit | None) -> bool:
        """Into a helper or hook that the test uses, into a table of cases, or into a test that was split from it."""
        claim, stated = check.claim, Counter(_stated(check.claim))
        if new and any(self._is_done_by(helper, claim, new) for helper in self._helpers_of(new, old)):
            return True
        rewrites = self._gains.get(new, [])[:_MAX_CANDIDATES] if new and check.attempt else []
        if any(_rewrites_a_try(check, each) for each in rewrites):
            return True
        rarest = sorted((self._gainers[key] for key in stated or [claim.relation]), key=len)[:3]
        for unit, gained in (each for group in rarest for each in group[:_MAX_CANDIDATES]):
            if gained.relation in (CASE, HELPER) and gained.relation != claim.relation:
                missing = stated - Counter(_stated(gained))
                alike = (
                    c.claim for c in self.checks(unit)[:_MAX_CANDIDATES] if c.claim[:2] == claim[:2] and not c.idle
                )
                is_held = not missing or any(missing == Counter(_stated(each)) for each in alike)
                is_held = is_held and (gained.relation == HELPER or self._still_asserts(unit, claim))
            else:
                is_held = unit is not new and claim.subject == gained.subject and upholds(claim, gained)
            if is_held and (unit is new or _is_made_from(unit, old)):
                return True
        return False

    def _still_asserts(self, unit: Unit, claim: Claim) -> bool:
        """Values in a table prove nothing unless the test relates them as it did."""
        return bool(self.reading(unit).helper_calls) or any(
            not check.idle and check.claim[:2] in (claim[:2], ("==", False)) and check.claim.spelling != NAMED
            for check in self.checks(unit)
        )

    def _helpers_of(self, new: Unit, old: Unit) -> Iterator[Unit]:
        """Those that newly do something for the test."""
        for unit in self._new_helpers:
            is_called = unit.name in new.vocabulary or (unit.is_hook and unit.file is new.file)
            if is_called and (self._gains.get(unit) or unit.name not in old.vocabulary):
                yield unit

    @cached_property
    def _new_helpers(self) -> list[Unit]:
        return [unit for unit in self._new_units if not unit.is_test]

    def _is_done_by(self, helper: Unit, claim: Claim, caller: Unit) -> bool:
        passed = set(values(self._renames.apply(caller.words)))
        for check in self.checks(helper):
            is_alike = (check.claim.relation, check.claim.negated) == (claim.relation, claim.negated)
            if is_alike and not check.idle and not helper.is_hook:
                own = set(values(check.claim.expected))
                if set(values(claim.expected)) <= (own or passed) or upholds(claim, check.claim):
                    return True
            elif is_alike and check in self._gains.get(helper, ()) and upholds(claim, check.claim):
                return True
        return False


def _runs_as_surely(old: Check, new: Check) -> bool:
    return (bool(old.idle) or not new.idle) and new.conditions <= old.conditions


def _stands_for(old: Check, new: Check) -> bool:
    """Also where a variable was extracted or inlined."""
    if new.claim.spelling == NAMED != old.claim.spelling:
        return False
    if old.defaults and new.claim.relation == CASE and _only_drops_defaults(old, new):
        return True
    is_same_subject = old.inlined == new.claim.subject != ()
    return _runs_as_surely(old, new) and (
        upholds(old.claim, new.claim._replace(subject=old.claim.subject) if is_same_subject else new.claim)
        or (new.inlined != new.claim.subject and upholds(old.claim, new.claim._replace(subject=new.inlined)))
    )


def _only_drops_defaults(old: Check, new: Check) -> bool:
    was, now = (set(split(check.claim.expected[1:-1])) for check in (old, new))
    return now <= was and was - now <= old.defaults


def _rewrites_a_try(old: Check, new: Check) -> bool:
    """As `toThrow` does, around the same calls."""
    steps, thrower = (
        tuple(w for w in words if w not in ("as", "any", "await")) for words in (old.attempt, new.claim.subject)
    )
    is_same_act = is_within(steps, thrower) and literals(steps) == literals(thrower)
    return _runs_as_surely(old, new) and is_same_act and expects_the_same_error(old.claim, new.claim)


def _stated(claim: Claim) -> Words:
    return literals(claim.subject) + literals(claim.expected)


def _is_made_from(new: Unit, old: Unit) -> bool:
    ours, theirs = (set(literals(unit.words)) for unit in (old, new))
    shared = len(old.vocabulary & new.vocabulary) / min(len(old.vocabulary), len(new.vocabulary))
    return shared >= 0.6 and (
        ours <= theirs or theirs <= ours or len(ours & theirs) >= 0.6 * min(len(ours), len(theirs))
    )


def _gist(check: Check) -> set[str]:
    return {*names(check.claim.subject + check.claim.expected), *_stated(check.claim)}


def _kinship(old: Check, new: Check) -> float:
    if (old.claim.relation == CASE) != (
        new.claim.relation == CASE
    ) or new.claim.spelling == NAMED != old.claim.spelling:
        return 0
    ours, theirs = _gist(old), _gist(new)
    is_same_subject = old.claim.subject == new.claim.subject
    return len(ours & theirs) / max(len(ours | theirs), 1) + is_same_subject + 0.1 * bool(new.idle)
