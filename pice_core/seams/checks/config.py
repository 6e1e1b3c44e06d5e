"""config_mismatch: variables that code needs, against those that are declared."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from pice_core.seams.checks.links import broken
from pice_core.seams.checks.renames import renames, resembles, swapped_reads
from pice_core.seams.checks.stacks import each_service, is_base_file
from pice_core.seams.checks.supplies import supply_links
from pice_core.seams.checks.variables import (
    is_ambient,
    is_credential,
    is_needed,
    is_side_program,
    spelled,
    suppliers,
    variables,
)
from pice_core.seams.facts import Facts, is_within
from pice_core.seams.problems import Located, Problem
from pice_core.seams.readers.facts import Declared, Origin, Read

_RESTORE = "Declare it again, or stop reading it."
_HOMES: tuple[Origin, ...] = ("env file", "container", "config map", "platform", "image")
_FOR_TESTS = re.compile(r"[._-](?:test(?:ing)?|ci|e2e)\b[^/]*$")
_HAS_NO_STRICT_READ = (".js", ".mjs", ".cjs", ".ts", ".tsx", ".jsx", ".go")


def has_variables(facts: Facts) -> bool:
    return bool(facts.derived(variables).reads)


def find_mismatches(facts: Facts, base: Facts) -> Iterator[Problem]:
    """One problem for each name, which ends its key: the weightiest."""
    if facts is base:  # each step below sets the change against the base itself
        return
    renamed = renames(facts, base)
    yield from (rename.problem for rename in renamed if not is_credential(rename.old))
    settled = {name for rename in renamed for name in (rename.old, rename.new)}
    problems = (
        *_undeclared(facts, base),
        *_dropped_from_one_file(facts, base),
        *broken(list(supply_links(facts)), list(supply_links(base))),
    )
    for problem in sorted(problems, key=lambda problem: not problem.understood):
        if problem.key[-1] not in settled:
            settled.add(problem.key[-1])
            yield problem


def _gaps(facts: Facts) -> dict[str, Read]:
    """The neediest read of each variable that nothing declares."""
    known = facts.derived(variables)
    reads = (read for same in known.reads.values() for read in reversed(same))
    return {read.name: read for read in reads if read.need != "defaulted" and not suppliers(read, known)}


def _undeclared(facts: Facts, base: Facts) -> Iterator[Problem]:
    now, then, old_gaps = facts.derived(variables), base.derived(variables), _gaps(base)
    for old, new in swapped_reads(facts, base):
        if old.name in old_gaps and resembles(old.name, new.name):
            old_gaps[new.name] = old
    for name, read in _gaps(facts).items():
        if name in old_gaps and (read.need != "required" or old_gaps[name].need == "required"):
            continue
        was = [variable for variable in suppliers(read, then) if variable.origin != "script"]
        if was and name in then.reads:
            if is_needed(read) or name not in now.commented:
                message = f"`{spelled(read)}` is still read, and is no longer declared anywhere."
                is_sure = read.need == "required" or (is_needed(read) and any(v.origin != "ci" for v in was))
                yield Problem(("undeclared", name), message, read, was, _RESTORE, is_sure and not is_ambient(name))
        elif is_needed(read) and not is_ambient(name) and (read.need == "required" or name not in now.commented):
            yield _never_declared(facts, base, read)


def _never_declared(facts: Facts, base: Facts, read: Read) -> Problem:
    now, homes = facts.derived(variables), facts.derived(_Homes).of(read)
    has_config_server = any(variable.value == "remote" for variable in now.declared.get("SPRING_CONFIG_IMPORT", []))
    is_doubtful = is_side_program(read) or read.name in now.commented or (read.spelled and has_config_server)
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


def _dropped_from_one_file(facts: Facts, base: Facts) -> Iterator[Problem]:
    """Declared elsewhere still, but whoever starts from this file no longer gets it."""
    now, then = facts.derived(variables), base.derived(variables)
    for name, earlier in then.declared.items():
        before, after = ({variable.path for variable in same} for same in (earlier, now.declared.get(name, [])))
        if not after or not after < before or is_ambient(name):  # gone altogether, kept, or moved
            continue
        reads = now.reads.get(name, [])
        fed_compose = any(read.by_compose for read in then.reads.get(name, []))
        if fed_compose and any(variable.origin == "container" for variable in now.declared[name]):
            reads = [read for read in reads if read.by_compose]  # the code gets it from its container, as before
        for was in earlier:
            is_dropped = was.path not in after and facts.under(Declared, was.path)
            is_inherited = any(was.path.startswith(f"{path}.") and "ample" not in was.path for path in after)
            if is_dropped and not is_inherited and was.origin in ("env file", "platform"):
                yield from _still_read(facts, was, reads)


def _still_read(facts: Facts, was: Declared, reads: list[Read]) -> Iterator[Problem]:
    def is_in_a_variant(read: Read) -> bool:
        """Of a Compose file, which is often given its variables by whoever runs it."""
        return read.by_compose and not is_base_file(read.path)

    folder = posixpath.dirname(was.path) if was.origin == "platform" else facts.package_of(was.path)
    served = [read for read in reads if is_needed(read) and is_within(read.path, folder) and not is_side_program(read)]
    if read := min(served, key=is_in_a_variant, default=None):
        is_for_use = was.origin == "env file" and not _FOR_TESTS.search(was.path)
        is_sure = not is_in_a_variant(read) and (read.need == "required" or is_for_use)
        message = f"`{was.name}` is still read, and {was.path} no longer declares it."
        yield Problem((was.path, was.name), message, read, [was], _RESTORE, is_sure)
