"""Which test after a change is which from before it, though it was moved or renamed."""

from collections import Counter, defaultdict, deque
from collections.abc import Callable, Hashable, Mapping
from functools import cache

from pice_core.evaluation.guards.tests.renames import Renames
from pice_core.evaluation.guards.tests.units import Unit
from pice_core.evaluation.guards.tests.words import is_literal, is_name

_ALIKE = 0.55
_MAX_RIVALS = 50  # a word that more tests than this share tells none of them apart


def pair_up(old: list[Unit], new: list[Unit], moves: Mapping[str, str], renames: Renames) -> dict[Unit, Unit]:
    """`moves` gives the new path of each file that was renamed."""
    pairs: dict[Unit, Unit] = {}
    free = dict.fromkeys(new)
    old_units = set(old)

    def path(unit: Unit) -> str:
        return moves.get(unit.file.path, unit.file.path) if unit in old_units else unit.file.path

    def pair_by(key: Callable[[Unit], Hashable]) -> None:
        waiting: dict[Hashable, deque[Unit]] = defaultdict(deque)
        if left := [unit for unit in old if unit not in pairs]:
            for unit in free:
                waiting[unit.is_test, key(unit)].append(unit)
        for unit in left:
            if same := waiting[unit.is_test, key(unit)]:
                pairs[unit] = same.popleft()
                del free[pairs[unit]]

    @cache
    def vocabulary(unit: Unit) -> frozenset[str]:
        return frozenset(word for word in renames.apply(unit.words) if is_name(word) or is_literal(word))

    pair_by(lambda unit: (path(unit), unit.suites, unit.name, unit.text))
    pair_by(lambda unit: (unit.name, renames.apply(unit.words)))
    namesakes = Counter((path(unit), unit.suites, unit.name) for unit in free)
    pair_by(lambda unit: place if unit.name and namesakes[place := (path(unit), unit.suites, unit.name)] == 1 else unit)
    pair_by(lambda unit: renames.apply(unit.words))

    users: dict[str, list[Unit]] = defaultdict(list)
    left = [unit for unit in old if unit not in pairs]
    for unit in free if left else ():
        for word in (*vocabulary(unit), f" {unit.name}"):
            users[word].append(unit)
    scored = []
    for unit in left:
        rare = (users[word] for word in (*sorted(vocabulary(unit)), f" {unit.name}") if len(users[word]) <= _MAX_RIVALS)
        for rival in dict.fromkeys(rival for rivals in rare for rival in rivals):
            score = _likeness(vocabulary(unit), vocabulary(rival)) + 0.35 * (unit.name == rival.name != "")
            if score >= _ALIKE and unit.is_test == rival.is_test:
                scored.append((score + 0.01 * (path(unit) == rival.file.path), unit, rival))
    for _, unit, rival in sorted(scored, key=lambda each: -each[0]):
        if unit not in pairs and rival in free:
            pairs[unit] = rival
            del free[rival]
    pair_by(lambda unit: (path(unit), unit.suites, unit.name) if unit.name else unit)
    return pairs


def _likeness(old: frozenset[str], new: frozenset[str]) -> float:
    """Growing counts for less than losing."""
    shared = len(old & new)
    return shared / max(len(old) + (len(new) - shared) / 3, 1)
