"""A tree's variables by name: who reads each, and who declares it."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from msgspec.structs import replace

from pice_core.seams.facts import Facts
from pice_core.seams.readers.facts import Declared, Read
from pice_core.seams.variables import indirect
from pice_core.seams.variables.facts import Demand, Mention, ScriptRead

_FEEDS_COMPOSE = ("env file", "ci", "script", "comment")


class Guess(Read, frozen=True):
    """A place that spells a declared variable's name, and so is likely to read it."""


class Variables(NamedTuple):
    reads: dict[str, list[Read]]  # the neediest first
    declared: dict[str, list[Declared]]  # comments are left out
    commented: set[str]
    package_of: Callable[[str], str]
    with_properties: set[str]  # the packages that have Spring properties of their own


def variables(facts: Facts) -> Variables:
    found = Variables({}, {}, set(), facts.package_of, set())
    reads = [*facts.of(Read), *indirect.through_helpers(facts), *indirect.through_constants(facts)]
    reads += [*indirect.through_fields(facts), *indirect.in_entry_scripts(facts)]
    reads += indirect.in_text(facts, reads)
    reads += indirect.through_habits(facts, reads)
    demanded = {(demand.path, demand.name) for demand in facts.of(Demand)}
    checked = {(read.path, read.name): read.line for read in reversed(reads) if read.need == "tested"}
    checked_near = {(facts.package_of(path), name) for path, name in checked}

    def softened(read: Read) -> Read:
        """Code that checks for a variable in one place is likely to be behind that check in another."""
        if (read.path, read.name) in demanded:  # whatever it tests, it gives up without one
            return replace(read, need="sometimes") if read.need in ("tested", "plain") else read
        is_loose = read.need in ("sometimes", "plain") and not read.by_compose
        if is_loose and (facts.package_of(read.path), read.name) in checked_near:
            return replace(read, need="tested")
        if read.need == "required" and (read.path, read.name) in checked:
            return replace(read, need="tested" if checked[read.path, read.name] <= read.line else "sometimes")
        return read

    for read in sorted(map(softened, reads), key=lambda read: indirect.NEEDS.index(read.need)):
        found.reads.setdefault(read.name, []).append(read)
    for variable in facts.of(Declared):
        if variable.origin == "comment":
            found.commented.add(variable.name)
        else:
            found.declared.setdefault(variable.name, []).append(variable)
        if variable.origin == "properties":
            found.with_properties.add(facts.package_of(variable.path))
    return found


def guesses(facts: Facts, is_wanted: Callable[[str, str], bool]) -> Iterator[Guess]:
    """Those of the paths and names that are wanted, but for those where a rule has found the read."""
    known = facts.derived(variables)
    spellings = [(each.path, each.line, each.name, each.need) for each in facts.of(Mention)]
    spellings += [(each.path, each.line, each.name, "defaulted") for each in facts.of(ScriptRead)]  # run by hand
    env_files = {variable.path for variable in facts.of(Declared) if variable.origin == "env file"}
    for path, line, name, need in spellings:
        if is_wanted(path, name):
            found = [(read.path, read.line) for read in known.reads.get(name, []) if not read.by_compose]
            if (path, line) not in found:  # what a rule has found tells better how much it is needed
                yield Guess(path, line, name, "defaulted" if found else need, by_compose=path in env_files)


def suppliers(read: Read, known: Variables) -> list[Declared]:
    declared = known.declared.get(read.name, []) or known.declared.get(read.name.upper(), [])
    if read.spelled and (package := known.package_of(read.path)) in known.with_properties:
        return [v for v in declared if v.origin != "properties" or known.package_of(v.path) == package]
    return [variable for variable in declared if variable.origin in _FEEDS_COMPOSE] if read.by_compose else declared


def is_needed(read: Read) -> bool:
    return read.need in ("required", "sometimes", "plain")


def is_build_argument(variable: Declared) -> bool:
    return variable.origin == "image" and not variable.owner


def is_passed_to_a_build(variable: Declared) -> bool:
    return variable.origin == "script" and "compose" in variable.path


def spelled(fact: Read | Declared) -> str:
    return fact.spelled or fact.name
