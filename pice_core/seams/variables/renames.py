"""Variables that one side renamed while the other kept the name. Even a read with a default then misses its value."""

from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from itertools import zip_longest
from typing import NamedTuple, TypeVar

from pice_core.seams.facts import Fact, Facts
from pice_core.seams.problems import Located, Problem
from pice_core.seams.readers.config_files import as_variable
from pice_core.seams.readers.facts import Declared, Read
from pice_core.seams.text import is_side_program, one_a_file, resembles, squashed
from pice_core.seams.variables.bindings import Bound, successor_of
from pice_core.seams.variables.change import Change, change_of
from pice_core.seams.variables.facts import Prefix
from pice_core.seams.variables.known import (
    Guess,
    is_ambient,
    is_build_argument,
    is_passed_to_a_build,
    spelled,
    suppliers,
)

T = TypeVar("T", Read, Declared)
_MEND = "Rename it on both sides."
_NEAREST = 12  # names that are compared with each new one


class Rename(NamedTuple):
    old: str
    new: str
    problem: Problem


def renames(facts: Facts, base: Facts) -> list[Rename]:
    change = change_of(facts, base)
    return [*_in_code(change), *_in_keys(change), *_in_prefixes(change), *_in_declarations(change)]


def _in_code(change: Change) -> Iterator[Rename]:
    now, then = change.now, change.then
    for old, new in swaps(change, then.reads, now.reads):
        if isinstance(old, Bound) or isinstance(new, Bound) or is_ambient(new.name):
            continue
        is_still_read = any(
            not isinstance(read, Guess) and read.by_compose == old.by_compose for read in now.reads.get(old.name, [])
        )
        if isinstance(old, Guess) and is_still_read:
            continue
        if not (kept := _left_behind(change, old, new, is_still_read=is_still_read)):
            continue
        is_in_place = new.line == old.line and (new.need == old.need or isinstance(new, Guess))
        is_akin = resembles(old.name, new.name) or (is_in_place and old.name.split("_")[0] == new.name.split("_")[0])
        is_respelled = new.need in ("required", old.need) and is_akin
        is_novel = is_in_place and new.name not in then.reads and new.name not in now.commented
        takes_its_place = new.need == "required" and not is_still_read
        if is_respelled or takes_its_place or is_novel:
            message = f"`{spelled(new)}` is read in place of `{spelled(old)}`, which is the one that is declared."
            is_sure = not (isinstance(new, Guess) and is_side_program(new.path)) and kept[0].origin != "script"
            here, *same = [read for read in now.reads[new.name] if not isinstance(read, Bound)]
            there = [kept[0], new, *_by_turns(one_a_file(kept), one_a_file(same))]
            yield Rename(old.name, new.name, Problem((old.name, new.name), message, here, there, _MEND, is_sure))


def _left_behind(change: Change, old: Read, new: Read, *, is_still_read: bool) -> list[Declared]:
    """The declarations of the old name that the new one has not joined."""
    earlier = {variable.path for variable in suppliers(old, change.then)}
    kept = [variable for variable in suppliers(old, change.now) if variable.path in earlier]
    if not old.spelled:  # a property whose value is `${NAME}` does not declare it
        kept = [variable for variable in kept if variable.origin != "properties" or variable.spelled.isupper()]
    kept.sort(key=lambda variable: (variable.origin in ("script", "ci"), variable.origin != "env file"))
    joined = suppliers(new, change.now)
    if not joined:
        return [variable for variable in kept if variable.origin != "script" or not isinstance(old, Guess)]
    if is_still_read or suppliers(new, change.then) or old.name in change.now.commented:
        return []
    sites = {(variable.path, variable.owner) for variable in joined}
    return [
        variable
        for variable in kept
        if variable.origin not in ("script", "ci") and (variable.path, variable.owner) not in sites
        if change.is_for_us(variable) and not _is_given_too(change, variable, new.name)
    ]


def _is_given_too(change: Change, variable: Declared, name: str) -> bool:
    service = change.service_of(variable)
    feeds_compose = any(read.by_compose for read in change.now.reads.get(variable.name, []))
    return name in service.env if service else feeds_compose and variable.origin == "env file"


def _in_keys(change: Change) -> Iterator[Rename]:
    for was in (read for reads in change.then.reads.values() for read in reads if isinstance(read, Bound)):
        if was.path in change.edited and (key := successor_of(was, change.facts, change.base)):
            kept = [v for v in change.now.declared.get(was.name, []) if change.is_for_us(v)]
            now = change.now.reads.get(was.name, [])
            if (
                kept
                and squashed(key.name) != squashed(was.key)
                and all(read.path != was.path or read.line != was.line for read in now)
            ):
                message = f"The setting `{was.key}` is now `{key.name}`, but is still declared as `{spelled(kept[0])}`."
                yield Rename(was.name, key.name, Problem((was.name, key.name), message, key, kept, _MEND, False))


def _in_prefixes(change: Change) -> Iterator[Rename]:
    for path in change.edited:
        before, after = change.base.under(Prefix, path), change.facts.under(Prefix, path)
        for old, new in zip(before, after, strict=True) if len(before) == len(after) else ():
            kept, joined = (_starting_with(change, prefix.text) for prefix in (old, new))
            if kept and not joined and old.text not in {prefix.text for prefix in change.facts.of(Prefix)}:
                message = f"The prefix `{old.text}` is now `{new.text}`, but `{spelled(kept[0])}` is still declared."
                yield Rename(kept[0].name, new.text, Problem((old.text, new.text), message, new, kept, _MEND))


def _starting_with(change: Change, prefix: str) -> list[Declared]:
    start = f"{as_variable(prefix).rstrip('_')}_"
    return [variable for name, same in change.now.declared.items() if name.startswith(start) for variable in same]


def _in_declarations(change: Change) -> Iterator[Rename]:
    now, then = change.now, change.then
    for old, new in swaps(change, then.declared, now.declared):
        # What is kept of a value depends on its name, so one of the two may be empty.
        is_in_place = old.line == new.line and (old.value == new.value or not (old.value and new.value))
        if not (is_in_place or resembles(old.name, new.name)):
            continue
        if old.origin in ("script", "image"):
            yield from _in_build_arguments(change, old, new)
        if old.origin == "script":
            continue
        followers = [read for read in now.reads.get(new.name, []) if new in suppliers(read, now)]
        readers = [read for read in now.reads.get(old.name, []) if old in suppliers(read, then)]
        if any(read.by_compose for read in followers):
            readers = change.served_by(old, readers)
        # Libraries that bind by convention mark nesting with two underscores.
        if readers and (not isinstance(readers[0], Bound) or old.name.count("__") != new.name.count("__")):
            followers = [read for read in followers if not isinstance(read, Bound)]
        if followers and (new.name in then.reads or isinstance(followers[0], Bound)):
            continue
        if followers:  # some of the code has followed, and may have left a part behind
            moved = {read.path for read in followers}
            readers = [read for read in readers if read.path not in moved and not isinstance(read, Guess)]
        if not change.is_for_us(old):
            readers = [] if change.is_for_an_image(old) else [r for r in readers if not isinstance(r, Bound)]
        readers = [read for read in readers if old.origin != "ci" or read.need == "required"]
        readers.sort(key=lambda read: read.by_compose)
        if readers:
            message = f"`{spelled(new)}` is declared in place of `{spelled(old)}`, which is the one that is read."
            is_sure = old.origin != "ci" and not isinstance(readers[0], Bound)
            yield Rename(
                old.name, new.name, Problem((old.name, new.name), message, new, one_a_file(readers), _MEND, is_sure)
            )


def _by_turns(ones: Sequence[Located], others: Sequence[Located]) -> list[Located]:
    return [place for pair in zip_longest(ones, others) for place in pair if place]


def _in_build_arguments(change: Change, old: Declared, new: Declared) -> Iterator[Rename]:
    """A Dockerfile's `ARG`, against what Compose or a pipeline passes."""
    is_other_side = (
        is_passed_to_a_build if is_build_argument(old) else is_build_argument if is_passed_to_a_build(old) else None
    )
    kept, joined = ([*filter(is_other_side, change.now.declared.get(each.name, []))] for each in (old, new))
    is_still_taken = is_build_argument(old) and any(map(is_build_argument, change.now.declared.get(old.name, [])))
    if is_other_side and kept and not (joined or is_still_taken):
        message = f"The build argument `{old.name}` is now `{new.name}` here, but not in {kept[0].path}."
        yield Rename(old.name, new.name, Problem((old.name, new.name), message, new, one_a_file(kept), _MEND))


def _is_gone(fact: Fact, left: Sequence[Fact]) -> bool:
    """A read is, if only mentions of its name are left."""
    return all(isinstance(each, Guess) and not isinstance(fact, Guess) for each in left)


def swaps(change: Change, old: dict[str, list[T]], new: dict[str, list[T]]) -> Iterator[tuple[T, T]]:
    """Each name that a file or container gained, after the one whose line it took, else the most similar one lost."""
    earlier = change.by_site(old)
    for site, after in change.by_site(new).items():
        before = earlier[site]
        lost = [same[0] for name, same in before.items() if _is_gone(same[0], after.get(name, []))]
        thinned = {f.line: f for name, same in before.items() if len(after.get(name, [])) < len(same) for f in same}
        kept_lines = {(fact.line, fact.name) for same in after.values() for fact in same}
        for gained in (same[0] for name, same in after.items() if name not in before):
            near = sorted(lost, key=lambda fact: abs(fact.line - gained.line))[:_NEAREST]
            best = max(near, key=lambda fact: SequenceMatcher(None, fact.name, gained.name).ratio(), default=None)
            replaced = thinned.get(gained.line)
            is_replaced = replaced and (replaced.line, replaced.name) not in kept_lines
            if replaced and is_replaced and not (best and resembles(best.name, gained.name)):
                yield replaced, gained
            elif best:
                yield best, gained
