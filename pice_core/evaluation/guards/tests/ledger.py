"""Accounts for each check that a test used to make: kept, moved somewhere that still runs, or lost."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterator
from dataclasses import replace
from functools import cache, cached_property, partial

from pice_core.evaluation.guards.tests.candidates import MAX_CANDIDATES, Candidates, literals_of
from pice_core.evaluation.guards.tests.checks import Check, Checks
from pice_core.evaluation.guards.tests.claims import CASE, HELPER, NAMED, Claim
from pice_core.evaluation.guards.tests.matchers import is_known, matcher_named
from pice_core.evaluation.guards.tests.renames import Renames
from pice_core.evaluation.guards.tests.rewrites.heirs import Heirs, runs_as_surely, was_inlined
from pice_core.evaluation.guards.tests.rewrites.shapes import items
from pice_core.evaluation.guards.tests.strength import expects_the_same_error, upholds, values
from pice_core.evaluation.guards.tests.switches import Skips
from pice_core.evaluation.guards.tests.units import Unit
from pice_core.evaluation.guards.tests.words import is_literal, is_within, literals


class Ledger:
    def __init__(self, new_units: list[Unit], pairs: dict[Unit, Unit], renames: Renames):
        self._new_units, self._pairs, self._renames = new_units, pairs, renames
        self.reading = cache(Checks)
        self.skips = cache(Skips)
        self.checks = cache(self._read_checks)
        self._with_cases = cache(self._read_with_cases)
        self.unmatched = cache(self._match_checks)

    def _read_checks(self, unit: Unit) -> list[Check]:
        apply = self._renames.apply
        return [
            replace(c, claim=self._renamed(c.claim), inlined=apply(c.inlined), attempt=apply(c.attempt))
            for c in self.reading(unit).all()
        ]

    def _renamed(self, claim: Claim) -> Claim:
        apply = self._renames.apply
        claim = claim._replace(subject=apply(claim.subject), expected=apply(claim.expected))
        [name] = apply((claim.spelling or NAMED,))
        is_own = name != (claim.spelling or NAMED) and claim.relation != HELPER and not is_known(claim.spelling)
        return claim._replace(relation=matcher_named(name).relation, spelling=name) if is_own else claim

    def _match_checks(self, old: Unit, new: Unit) -> tuple[list[Check], list[Check]]:
        """The checks that the test lost, and those that it gained. The surest matches are made first."""
        lost = sorted(self.checks(old), key=lambda check: (bool(check.idle), check.conditions))
        lost, edited = _unequal(lost, self.checks(new), lambda check: (check.claim, check.inlined))
        lost, edited = _unequal(lost, edited, lambda check: check.claim)
        lost = [check for check in lost if not check.idle and not was_inlined(check, old.words, new.words)]
        if any(check.claim.relation == HELPER for check in lost):
            lost, _ = _unequal(lost, self.reading(new).steps, lambda check: self._renamed(check.claim))
        if not lost:
            return [], edited
        heirs, gained = Heirs(self.reading(old), self.reading(new), self._renames), Candidates(edited)
        for stands_for in (heirs.is_restated, heirs.is_reworked):
            lost = [check for check in lost if not gained.take_heir(check, stands_for)]
        broad = Candidates(edited)
        lost = [check for check in lost if not any(heirs.is_covered(check, each) for each in broad.near(check))]
        rows = (check.claim.expected for check in edited if check.claim.relation == CASE)
        if cells := {cell for row in rows if row[0] in "([{" for cell in items(("[", *row[1:-1], "]")) or ()}:
            lost = [check for check in lost if not gained.take_heir(check, partial(heirs.is_now_a_column, cells))]
        return lost, list(gained.left.values())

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
                for key in {*literals_of(claim), claim.relation}:
                    index[key].append((unit, claim))
        return index

    def has_moved(self, check: Check, old: Unit, new: Unit) -> bool:
        """Into a helper or hook that the test uses, into a table of cases, or into a test that was split from it."""
        if any(self._is_done_by(helper, check.claim, new) for helper in self._helpers_of(new, old)):
            return True
        rewrites = self._gains.get(new, [])[:MAX_CANDIDATES] if check.attempt else []
        return any(_rewrites_a_try(check, each) for each in rewrites) or self._new_home(check, old, new) is not None

    def were_taken_over(self, checks: list[Check], old: Unit) -> bool:
        """Whether other tests now make the checks of one that is gone. A test that it joined may have had some."""
        homes = {check: self._new_home(check, old, None) for check in checks}
        joined = (each for home in {*homes.values()} if home for each in self.checks(home))
        theirs = {each.claim for each in joined if not each.idle and not each.conditions}
        return bool(checks) and all(home or check.claim in theirs for check, home in homes.items())

    def _new_home(self, check: Check, old: Unit, new: Unit | None) -> Unit | None:
        claim, stated = check.claim, Counter(literals_of(check.claim))
        rarest = sorted((self._gainers[key] for key in stated or [claim.relation]), key=len)[:3]
        for unit, gained in (each for group in rarest for each in group[:MAX_CANDIDATES]):
            if gained.relation in (CASE, HELPER) and gained.relation != claim.relation:
                missing = stated - Counter(literals_of(gained))
                alike = (
                    c.claim
                    for c in self.checks(unit)[:MAX_CANDIDATES]
                    if c.claim.predicate == claim.predicate and not c.idle
                )
                is_held = not missing or any(missing == Counter(literals_of(each)) for each in alike)
                is_held = is_held and (gained.relation == HELPER or self._still_asserts(unit, claim))
            else:
                is_held = unit is not new and claim.subject == gained.subject and upholds(claim, gained)
            if is_held and (unit is new or _is_made_from(self._with_cases(unit), old)):
                return unit
        return None

    def _read_with_cases(self, unit: Unit) -> frozenset[str]:
        """Its words and those of its cases, which may be listed elsewhere."""
        return unit.vocabulary.union(
            *(check.claim.expected for check in self.checks(unit) if check.claim.relation == CASE)
        )

    def _still_asserts(self, unit: Unit, claim: Claim) -> bool:
        """Values in a table prove nothing unless the test relates them as it did."""
        return bool(self.reading(unit).helper_calls) or any(
            not check.idle
            and check.claim.predicate in (claim.predicate, ("==", False))
            and check.claim.spelling != NAMED
            for check in self.checks(unit)
        )

    def _helpers_of(self, new: Unit, old: Unit) -> Iterator[Unit]:
        """Those that newly do something for the test."""
        direct = (unit for unit in self._new_helpers if unit.name in new.vocabulary)
        called = new.vocabulary.union(*(unit.vocabulary for unit in direct if unit.name not in old.vocabulary))
        for unit in self._new_helpers:
            is_called = unit.name in called or (unit.is_hook and unit.file is new.file)
            if is_called and (self._gains.get(unit) or unit.name not in old.vocabulary):
                yield unit

    @cached_property
    def _new_helpers(self) -> list[Unit]:
        return [unit for unit in self._new_units if not unit.is_test]

    def _is_done_by(self, helper: Unit, claim: Claim, caller: Unit) -> bool:
        passed = set(values(self._renames.apply(caller.words)))
        for check in self.checks(helper):
            is_alike = check.claim.predicate == claim.predicate
            if is_alike and not check.idle and not helper.is_hook:
                own = set(values(check.claim.expected))
                if set(values(claim.expected)) <= (own or passed) or upholds(claim, check.claim):
                    return True
            elif is_alike and check in self._gains.get(helper, ()) and upholds(claim, check.claim):
                return True
        return False


def _unequal(old: list[Check], new: list[Check], key: Callable[[Check], Hashable]) -> tuple[list[Check], list[Check]]:
    """What is left of each side once equals are paired off."""
    waiting: dict[Hashable, list[Check]] = defaultdict(list)
    for check in new:
        waiting[key(check)].append(check)
    left = []
    for check in old:
        if same := next((each for each in waiting[key(check)] if runs_as_surely(check, each)), None):
            waiting[key(check)].remove(same)
        else:
            left.append(check)
    return left, sorted((check for checks in waiting.values() for check in checks), key=lambda check: check.excerpt)


def _rewrites_a_try(old: Check, new: Check) -> bool:
    """As `toThrow` does, around the same calls."""
    steps, thrower = (
        tuple(w for w in words if w not in ("as", "any", "await")) for words in (old.attempt, new.claim.subject)
    )
    is_same_act = is_within(steps, thrower) and literals(steps) == literals(thrower)
    return runs_as_surely(old, new) and is_same_act and expects_the_same_error(old.claim, new.claim)


def _is_made_from(new: frozenset[str], old: Unit) -> bool:
    ours, theirs = (set(filter(is_literal, words)) for words in (old.vocabulary, new))
    shared = len(old.vocabulary & new) / min(len(old.vocabulary), len(new))
    return shared >= 0.6 and (
        ours <= theirs or theirs <= ours or len(ours & theirs) >= 0.6 * min(len(ours), len(theirs))
    )
