"""Which name a file or a container gained in place of which."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from difflib import SequenceMatcher

from pice_core.seams.identifiers import resembles
from pice_core.seams.readers.facts import Declared, Read
from pice_core.seams.variables.bindings import Bound
from pice_core.seams.variables.known import Guess

_NEAREST = 12  # names that are compared with each new one
_MOST_SHIFT = 5  # lines by which a name may have moved and still be in its place


@dataclass(frozen=True)
class Swap[T: (Read, Declared)]:
    old: T
    new: T
    is_in_place: bool  # and nothing else came or went around it, so that this is no accident of line numbers

    @property
    def is_akin(self) -> bool:
        return resembles(self.old.name, self.new.name)


def swaps[T: (Read, Declared)](old: dict[str, list[T]], new: dict[str, list[T]], edited: set[str]) -> Iterator[Swap[T]]:
    earlier = _by_site(old, edited)
    for site, after in _by_site(new, edited).items():
        before = earlier[site]
        had = {fact.name for fact in before}
        gained = list({fact.name: fact for fact in reversed(after) if fact.name not in had}.values())
        if in_place := _in_place(before, after, had):
            yield from (Swap(*pair, is_in_place=True) for pair in in_place)
        elif gained:
            yield from (Swap(*pair, is_in_place=False) for pair in _most_alike(_lost(before, after), gained))


def _by_site[T: (Read, Declared)](by_name: dict[str, list[T]], edited: set[str]) -> dict[tuple[str, str], list[T]]:
    """By file, and by container or config map, in the order of their lines."""
    found: dict[tuple[str, str], list[T]] = defaultdict(list)
    facts = (fact for same in by_name.values() for fact in same if fact.path in edited and not isinstance(fact, Bound))
    for fact in sorted(facts, key=lambda fact: fact.line):
        found[fact.path, getattr(fact, "owner", "")].append(fact)
    return found


def _in_place[T: (Read, Declared)](before: list[T], after: list[T], had: set[str]) -> list[tuple[T, T]]:
    """If the only difference is that new names stand where old ones stood."""
    pairs: dict[tuple[str, str], tuple[T, T]] = {}
    for old, new in zip(*_without_unmoved(before, after), strict=True) if len(before) == len(after) else ():
        if old.name != new.name:
            if new.name in had or abs(old.line - new.line) > _MOST_SHIFT:
                return []
            pairs.setdefault((old.name, new.name), (old, new))
    return list(pairs.values())


def _without_unmoved[T: (Read, Declared)](before: list[T], after: list[T]) -> tuple[list[T], list[T]]:
    """Names on one line come in no order, so those that have kept their line are set aside."""
    same = {(fact.line, fact.name) for fact in before} & {(fact.line, fact.name) for fact in after}
    old, new = ([fact for fact in side if (fact.line, fact.name) not in same] for side in (before, after))
    return (old, new) if len(old) == len(new) else (before, after)


def _lost[T: (Read, Declared)](before: list[T], after: list[T]) -> list[T]:
    """A read is lost if only mentions of its name are left."""
    left = {fact.name for fact in after}
    certain = {fact.name for fact in after if not isinstance(fact, Guess)}
    lost = (fact for fact in reversed(before) if fact.name not in (left if isinstance(fact, Guess) else certain))
    return list({fact.name: fact for fact in lost}.values())


def _most_alike[T: (Read, Declared)](lost: list[T], gained: list[T]) -> Iterator[tuple[T, T]]:
    """Each name is in one pair at most."""
    pairs = [(old, new) for new in gained for old in sorted(lost, key=lambda old: abs(old.line - new.line))[:_NEAREST]]
    taken: set[str] = set()
    for old, new in sorted(pairs, key=lambda pair: -SequenceMatcher(None, pair[0].name, pair[1].name).ratio()):
        if taken.isdisjoint((old.name, new.name)):
            taken |= {old.name, new.name}
            yield old, new
