"""Reads that the change brought, or made strict, of variables that nothing declares."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from pice_core.seams.deployment.stacks import each_service
from pice_core.seams.facts import Facts, is_within
from pice_core.seams.problems import Located, Problem
from pice_core.seams.readers.facts import Declared, Origin, Read
from pice_core.seams.text import is_side_program, resembles
from pice_core.seams.variables.change import Change
from pice_core.seams.variables.indirect import is_entry_script
from pice_core.seams.variables.known import is_ambient, is_needed, is_vital, spelled, suppliers, variables
from pice_core.seams.variables.renames import swaps

_HOMES: tuple[Origin, ...] = ("env file", "container", "config map", "platform", "image")
_HAS_NO_STRICT_READ = (".js", ".mjs", ".cjs", ".ts", ".tsx", ".jsx", ".go")


def additions(change: Change) -> Iterator[Problem]:
    facts, base = change.facts, change.base
    old_gaps = _gaps(base)
    for old, new in swaps(change, change.then.reads, change.now.reads):
        if old.name in old_gaps and resembles(old.name, new.name):
            old_gaps[new.name] = old
    for name, read in _gaps(facts).items():
        is_old = name in old_gaps and (read.need != "required" or old_gaps[name].need == "required")
        if is_old or is_ambient(name) or not is_needed(read):
            continue
        is_telling = is_vital(name) or read.by_compose or base.package_of(read.path) in base.derived(_thorough)
        if read.need == "required" or (is_telling and name not in change.now.commented):
            yield _never_declared(facts, base, read)


def _gaps(facts: Facts) -> dict[str, Read]:
    """The neediest read of each variable that nothing declares."""
    known = facts.derived(variables)
    reads = (read for same in known.reads.values() for read in reversed(same))
    return {read.name: read for read in reads if read.need != "defaulted" and not suppliers(read, known)}


def _never_declared(facts: Facts, base: Facts, read: Read) -> Problem:
    now, homes = facts.derived(variables), facts.derived(_Homes).of(read)
    has_config_server = any(variable.value == "remote" for variable in now.declared.get("SPRING_CONFIG_IMPORT", []))
    is_aside = is_side_program(read.path) and not is_entry_script(facts, read.path)
    is_doubtful = is_aside or read.name in now.commented or (read.spelled and has_config_server)
    is_out_of_character = read.path.endswith(_HAS_NO_STRICT_READ) and base.package_of(read.path) in base.derived(
        _thorough
    )
    how = "required" if read.need == "required" else "read with no default"
    return Problem(
        ("undeclared", read.name),
        f"`{spelled(read)}` is {how}, and nothing declares it.",
        read,
        homes,
        f"Declare it in {homes[0].path if homes else 'an env file'}, or give it a default.",
        bool(homes) and not is_doubtful and (read.need == "required" or is_out_of_character),
    )


class _Homes:
    """Where the variables near a read are declared, the likeliest place first."""

    def __init__(self, facts: Facts):
        self._facts = facts
        self._found: dict[tuple[str, tuple[Origin, ...]], list[Declared]] = {}

    def of(self, read: Read) -> Sequence[Located]:
        origins: tuple[Origin, ...] = ("properties",) if read.spelled else _HOMES[:1] if read.by_compose else _HOMES
        key = (self._facts.package_of(read.path), origins)
        if key not in self._found:
            self._found[key] = self._rank(*key)
        if self._found[key] or origins != _HOMES:
            return self._found[key]
        return [service.container for _, service in each_service(self._facts) if service.runs(read.path)][:1]

    def _rank(self, package: str, origins: tuple[Origin, ...]) -> list[Declared]:
        neighbours = {read.name for read in self._facts.under(Read, package)}
        by_file = defaultdict(list)
        for variable in (variable for variable in self._facts.of(Declared) if variable.origin in origins):
            is_above = variable.origin == origins[0] and is_within(package, self._facts.package_of(variable.path))
            if is_above or variable.name in neighbours:
                by_file[variable.path].append(variable)

        def unlikeliness(same: list[Declared]) -> tuple[bool, int, int]:
            shared = {variable.name for variable in same} & neighbours
            return (
                same[0].origin not in origins[:2] or "test" in same[0].path,
                same[0].path.count("/") > package.count("/") + 1,
                -len(shared),
            )

        return [same[-1] for same in sorted(by_file.values(), key=unlikeliness)[:3]]


def _thorough(facts: Facts) -> set[str]:
    """The packages that declare every variable which they read with no check and no default."""
    known, tally = facts.derived(variables), defaultdict(list)
    for name, reads in known.reads.items():
        if not is_ambient(name):
            for package in {facts.package_of(read.path) for read in reads if is_needed(read) and not read.by_compose}:
                tally[package].append(name in known.declared)
    return {package for package, declared in tally.items() if len(declared) >= 2 and all(declared)}
