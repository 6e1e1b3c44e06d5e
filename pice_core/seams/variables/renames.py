"""Variables that one side renamed while the other kept the name. Even a read with a default then misses its value."""

from collections.abc import Iterator, Sequence
from itertools import zip_longest
from typing import NamedTuple

from pice_core.seams.facts import Facts
from pice_core.seams.identifiers import squashed
from pice_core.seams.places import is_side_program, one_a_file
from pice_core.seams.problems import Located, Problem
from pice_core.seams.readers.facts import Declared, Read
from pice_core.seams.variables.bindings import Bound, successor_of
from pice_core.seams.variables.change import Change, change_of
from pice_core.seams.variables.facts import Prefix
from pice_core.seams.variables.known import Guess, is_build_argument, is_passed_to_a_build, spelled, suppliers
from pice_core.seams.variables.spring import as_variable
from pice_core.seams.variables.swaps import Swap
from pice_core.seams.variables.vocabulary import is_ambient, is_credential, is_essential


class Rename(NamedTuple):
    old: str
    new: str
    message: str
    here: Located
    there: Sequence[Located]
    understood: bool = True

    @property
    def problem(self) -> Problem:
        mend = "Rename it on both sides."
        return Problem((self.old, self.new), self.message, self.here, self.there, mend, self.understood)


def renames(facts: Facts, base: Facts) -> list[Rename]:
    change = change_of(facts, base)
    return [
        *(rename for swap in change.swapped_reads for rename in _in_code(change, swap)),
        *(rename for swap in change.swapped_declarations for rename in _in_a_declaration(change, swap)),
        *(rename for swap in change.swapped_declarations for rename in _in_a_build(change, swap)),
        *_in_keys(change),
        *_in_prefixes(change),
    ]


def _in_code(change: Change, swap: Swap[Read]) -> Iterator[Rename]:
    old, new, now = swap.old, swap.new, change.now
    if is_ambient(new.name):
        return
    others = [r for r in now.reads.get(old.name, []) if not isinstance(r, Guess) and r.by_compose == old.by_compose]
    if isinstance(old, Guess) and (others or not swap.is_in_place):
        return
    if not (kept := _left_behind(change, swap, is_still_read=bool(others))):
        yield from _with_no_declaration(change, swap, others)
        return
    is_as_needed = new.need in ("required", old.need) or isinstance(new, Guess)
    is_novel = swap.is_in_place and new.name not in change.then.reads and new.name not in now.commented
    if (is_as_needed and (swap.is_akin or is_novel)) or (new.need == "required" and not others):
        message = f"`{spelled(new)}` is read in place of `{spelled(old)}`, which is the one that is declared."
        is_sure = not (isinstance(new, Guess) and is_side_program(new.path)) and kept[0].origin != "script"
        here, *same = [read for read in now.reads[new.name] if not isinstance(read, Bound)]
        by_turns = (place for pair in zip_longest(one_a_file(kept), one_a_file(same)) for place in pair if place)
        yield Rename(old.name, new.name, message, here, [kept[0], new, *by_turns], is_sure)


def _left_behind(change: Change, swap: Swap[Read], *, is_still_read: bool) -> list[Declared]:
    """The declarations of the old name that the new one has not joined."""
    old, new = swap.old, swap.new
    earlier = {variable.path for variable in suppliers(old, change.then)}
    kept = [variable for variable in suppliers(old, change.now) if variable.path in earlier]
    if not old.spelled:  # a property whose value is `${NAME}` does not declare it
        kept = [variable for variable in kept if variable.origin != "properties" or variable.spelled.isupper()]
    kept.sort(key=lambda variable: (variable.origin in ("script", "ci"), variable.origin != "env file"))
    deployed = [variable for variable in kept if variable.origin != "script"]
    if not (joined := suppliers(new, change.now)):
        return deployed if isinstance(old, Guess) else kept
    if is_still_read:
        return []
    if all(variable.origin == "script" for variable in joined):
        return deployed
    if suppliers(new, change.then) or old.name in change.now.commented:
        return []
    sites = {(variable.path, variable.owner) for variable in joined}
    forgotten = (v for v in deployed if v.origin != "ci" and (v.path, v.owner) not in sites and change.is_for_us(v))
    return [variable for variable in forgotten if not _is_given_too(change, variable, new.name)]


def _is_given_too(change: Change, variable: Declared, name: str) -> bool:
    service = change.service_of(variable)
    feeds_compose = any(read.by_compose for read in change.now.reads.get(variable.name, []))
    return name in service.env if service else feeds_compose and variable.origin == "env file"


def _with_no_declaration(change: Change, swap: Swap[Read], others: list[Read]) -> Iterator[Rename]:
    """The other side is then the secret's other reader, or a comment in an env file."""
    old, new, now = swap.old, swap.new, change.now
    if not swap.is_in_place or old.need != new.need or isinstance(new, Guess) or new.by_compose:
        return
    is_known = new.name in now.declared or new.name in now.commented
    is_another_secret = new.name in change.then.reads and new.name in change.then.declared
    comments = [each for each in change.facts.of(Declared) if each.name == old.name and each.origin == "comment"]
    start = f"`{spelled(new)}` is read in place of `{spelled(old)}`"
    if others and is_credential(old.name) and is_essential(old.name) and (is_another_secret or not is_known):
        yield Rename(old.name, new.name, f"{start}, which {others[0].path} still reads.", new, others, False)
    elif comments and not (others or is_known):
        yield Rename(old.name, new.name, f"{start}, which {comments[0].path} still offers.", new, comments, False)


def _in_a_declaration(change: Change, swap: Swap[Declared]) -> Iterator[Rename]:
    old, new = swap.old, swap.new
    # What is kept of a value depends on its name, so one of the two may be empty.
    is_same_entry = swap.is_in_place and (old.value == new.value or not (old.value and new.value))
    if old.origin == "script" or not (is_same_entry or swap.is_akin):
        return
    is_ours = change.is_for_us(old)
    readers = [
        read
        for read in _not_following(change, swap)
        if change.may_reach(old, read) and (old.origin != "ci" or read.need == "required")
        if (swap.is_in_place or (is_ours and not isinstance(read, Guess)))
        and (is_ours or not is_side_program(read.path))
    ]
    if readers := sorted(readers, key=lambda read: read.by_compose):
        message = f"`{spelled(new)}` is declared in place of `{spelled(old)}`, which is the one that is read."
        is_doubtful = old.origin == "ci" or isinstance(readers[0], Bound) or not (is_ours or swap.is_in_place)
        is_doubtful |= isinstance(readers[0], Guess) and not (swap.is_akin or is_ours)
        yield Rename(old.name, new.name, message, new, one_a_file(readers), not is_doubtful)


def _not_following(change: Change, swap: Swap[Declared]) -> list[Read]:
    """The reads that the old declaration served, unless the new one serves a purpose of its own."""
    old, new, now = swap.old, swap.new, change.now
    followers = [read for read in now.reads.get(new.name, []) if new in suppliers(read, now)]
    readers = [read for read in now.reads.get(old.name, []) if old in suppliers(read, change.then)]
    if any(read.by_compose for read in followers):
        readers = change.served_by(old, readers)
    # Libraries that bind by convention mark nesting with two underscores.
    if readers and (not isinstance(readers[0], Bound) or old.name.count("__") != new.name.count("__")):
        followers = [read for read in followers if not isinstance(read, Bound)]
    if not followers:
        return readers
    if new.name in change.then.reads:
        return []
    moved = {read.path for read in followers}
    # A Spring property that took the old name by convention now has the new one as its value.
    readers = [read for read in readers if not (read.path in moved or read.spelled or isinstance(read, Guess))]
    programs = set(map(now.package_of, moved))  # of which a container runs no others
    return [read for read in readers if old.origin != "container" or now.package_of(read.path) in programs]


def _in_a_build(change: Change, swap: Swap[Declared]) -> Iterator[Rename]:
    """A Dockerfile's `ARG`, against what Compose passes."""
    old, new, declared = swap.old, swap.new, change.now.declared
    if is_build_argument(old) and not any(map(is_build_argument, declared.get(old.name, []))):
        is_other_side = is_passed_to_a_build
    elif is_passed_to_a_build(old):
        is_other_side = is_build_argument
    else:
        return
    kept, joined = (list(filter(is_other_side, declared.get(each.name, []))) for each in (old, new))
    if kept and not joined and (swap.is_in_place or swap.is_akin):
        message = f"The build argument `{old.name}` is now `{new.name}` here, but not in {kept[0].path}."
        yield Rename(old.name, new.name, message, new, one_a_file(kept))


def _in_keys(change: Change) -> Iterator[Rename]:
    bound = (read for reads in change.then.reads.values() for read in reads if isinstance(read, Bound))
    for was in (read for read in bound if read.path in change.edited):
        key = successor_of(was, change.facts, change.base)
        is_still_bound = any(read.path == was.path for read in change.now.reads.get(was.name, []))
        kept = list(filter(change.is_for_us, change.now.declared.get(was.name, [])))
        if key and kept and not is_still_bound and squashed(key.name) != squashed(was.key):
            message = f"The setting `{was.key}` is now `{key.name}`, but is still declared as `{spelled(kept[0])}`."
            yield Rename(was.name, key.name, message, key, kept, understood=False)


def _in_prefixes(change: Change) -> Iterator[Rename]:
    def declared_under(prefix: Prefix) -> list[Declared]:
        start = f"{as_variable(prefix.text).rstrip('_')}_"
        return [variable for name, same in change.now.declared.items() if name.startswith(start) for variable in same]

    current = {prefix.text for prefix in change.facts.of(Prefix)}
    for path in sorted(change.edited):
        before, after = change.base.under(Prefix, path), change.facts.under(Prefix, path)
        for old, new in zip(before, after, strict=True) if len(before) == len(after) else ():
            if old.text not in current and (kept := declared_under(old)) and not declared_under(new):
                message = f"The prefix `{old.text}` is now `{new.text}`, but `{spelled(kept[0])}` is still declared."
                yield Rename(kept[0].name, new.text, message, new, one_a_file(kept))
