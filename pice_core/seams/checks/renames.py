"""Variables that one side renamed while the other kept the name. Even a read with a default then misses its value."""

from collections import defaultdict
from collections.abc import Iterator
from difflib import SequenceMatcher
from typing import NamedTuple, TypeVar

from pice_core.seams.checks.stacks import each_service
from pice_core.seams.checks.variables import is_ambient, is_credential, spelled, suppliers, variables
from pice_core.seams.facts import Facts
from pice_core.seams.problems import Problem
from pice_core.seams.readers.facts import Declared, Read

T = TypeVar("T", Read, Declared)
_MEND = "Rename it on both sides."
_NEAREST = 12  # names that are compared with each new one


class Rename(NamedTuple):
    old: str
    new: str
    problem: Problem


def renames(facts: Facts, base: Facts) -> list[Rename]:
    return [*_in_code(facts, base), *_in_declarations(facts, base)]


def _in_code(facts: Facts, base: Facts) -> Iterator[Rename]:
    now = facts.derived(variables)
    for old, new in swapped_reads(facts, base):
        if not (kept := suppliers(old, now)) or suppliers(new, now) or is_ambient(new.name):
            continue
        is_in_place = (new.need, new.line) == (old.need, old.line)
        is_akin = resembles(old.name, new.name) or (is_in_place and old.name.split("_")[0] == new.name.split("_")[0])
        is_respelled = new.need in ("required", old.need) and is_akin
        takes_its_place = new.need == "required" or (is_in_place and new.need == "plain")
        is_sure = is_respelled or (takes_its_place and old.name not in now.reads)
        if is_sure or (is_in_place and is_credential(old.name) and old.name not in now.reads):
            message = f"`{spelled(new)}` is read in place of `{spelled(old)}`, which is the one that is declared."
            yield Rename(old.name, new.name, Problem((old.name, new.name), message, new, kept, _MEND, is_sure))


def _in_declarations(facts: Facts, base: Facts) -> Iterator[Rename]:
    now, then = facts.derived(variables), base.derived(variables)
    for old, new in _swaps(then.declared, now.declared, _edited(facts, base)):
        if old.origin in ("ci", "script") or new.name in now.reads or _is_for_a_stock_image(facts, new):
            continue
        readers = [read for read in now.reads.get(old.name, []) if old in suppliers(read, then)]
        if readers and (resembles(old.name, new.name) or (old.line, old.value) == (new.line, new.value)):
            message = f"`{spelled(new)}` is declared in place of `{spelled(old)}`, which is the one that is read."
            yield Rename(old.name, new.name, Problem((old.name, new.name), message, new, readers, _MEND))


def _is_for_a_stock_image(facts: Facts, variable: Declared) -> bool:
    return any(service.known and service.name == variable.owner for _, service in each_service(facts))


def swapped_reads(facts: Facts, base: Facts) -> Iterator[tuple[Read, Read]]:
    return _swaps(base.derived(variables).reads, facts.derived(variables).reads, _edited(facts, base))


def _edited(facts: Facts, base: Facts) -> set[str]:
    return {path for path in facts.files.keys() & base.files.keys() if facts.files[path] != base.files[path]}


def _swaps(old: dict[str, list[T]], new: dict[str, list[T]], paths: set[str]) -> Iterator[tuple[T, T]]:
    """Each name that a file or container gained, after the most similar one that it lost."""
    sides: list[dict[tuple[str, str], dict[str, T]]] = [defaultdict(dict), defaultdict(dict)]
    for side, by_name in zip(sides, (old, new), strict=True):
        for fact in (fact for same in by_name.values() for fact in same if fact.path in paths):
            side[fact.path, getattr(fact, "owner", "")].setdefault(fact.name, fact)
    for site, after in sides[1].items():
        before = sides[0][site]
        lost = [fact for name, fact in before.items() if name not in after]
        for gained in (fact for name, fact in after.items() if name not in before and lost):
            near = sorted(lost, key=lambda fact: abs(fact.line - gained.line))[:_NEAREST]
            yield max(near, key=lambda fact: SequenceMatcher(None, fact.name, gained.name).ratio()), gained


def resembles(one: str, other: str) -> bool:
    return one in other or other in one or SequenceMatcher(None, one, other).ratio() >= 0.6
