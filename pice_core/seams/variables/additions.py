"""Reads that the change brought, or made strict, of variables that nothing declares."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from pice_core.seams.deployment.services import Service
from pice_core.seams.deployment.stacks import each_service
from pice_core.seams.facts import Facts, is_within
from pice_core.seams.problems import Located, Problem
from pice_core.seams.readers.facts import Declared, Origin, Read
from pice_core.seams.text import is_side_program, one_a_file, resembles
from pice_core.seams.variables.change import Change
from pice_core.seams.variables.indirect import is_entry_script
from pice_core.seams.variables.known import (
    Variables,
    is_ambient,
    is_for_tests,
    is_needed,
    is_vital,
    spelled,
    suppliers,
    variables,
)
from pice_core.seams.variables.renames import swaps

_HOMES: tuple[Origin, ...] = ("env file", "container", "config map", "platform", "image")
_HAS_NO_STRICT_READ = (".js", ".mjs", ".cjs", ".ts", ".tsx", ".jsx", ".go")


def additions(change: Change) -> Iterator[Problem]:
    yield from _undeclared(change)
    yield from _unsupplied(change)
    yield from _declared_for_others(change)


def _unsupplied(change: Change) -> Iterator[Problem]:
    """Declared, but not to a service that has been given all else that it requires."""
    before, come = _required(change.then), _newly_required(change)
    for stack, service in each_service(change.facts) if come else ():
        if service.has_unseen_variables or stack.is_open or stack.platform == "image":
            continue
        own = [read for read in before if service.runs(read.path) and not is_side_program(read.path)]
        given = [read for read in own if read.name in service.own_env]
        for read in come:
            is_expected = any(other.path == read.path for other in given) or len(given) == len(own) > 0
            if is_expected and _lacks(change, service, read):
                message = f"`{read.name}` is read by `{service.name}`, and {service.container.path} does not set it."
                there = [service.container, *one_a_file(suppliers(read, change.now))]
                mend = "Add it to the service's environment, or give it a default."
                yield Problem((stack.path, service.name, read.name), message, read, there, mend, understood=False)


def _declared_for_others(change: Change) -> Iterator[Problem]:
    """Only in the env file of the tests or of another program, though this one has its own."""
    facts = change.facts
    for read in _newly_required(change):
        package, given = facts.package_of(read.path), suppliers(read, change.now)
        homes = [home for home in facts.derived(_Homes).of(read) if facts.package_of(home.path) == package]
        is_elsewhere = all(
            variable.origin == "env file"
            and (is_for_tests(variable.path) or not is_within(package, facts.package_of(variable.path)))
            for variable in given
        )
        if given and homes and is_elsewhere and not is_side_program(read.path):
            message = f"`{read.name}` is required, and is declared only in {given[0].path}."
            yield Problem(
                (package, read.name), message, read, [*homes, *given], f"Declare it in {homes[0].path}.", False
            )


def _required(known: Variables) -> list[Read]:
    reads = (read for name, same in known.reads.items() if not is_ambient(name) for read in same)
    return [read for read in reads if read.need == "required" and not (read.by_compose or read.spelled)]


def _newly_required(change: Change) -> list[Read]:
    """By its package."""
    before = {(change.base.package_of(read.path), read.name) for read in _required(change.then)}
    return [read for read in _required(change.now) if (change.facts.package_of(read.path), read.name) not in before]


def _lacks(change: Change, service: Service, read: Read) -> bool:
    if read.name in service.env or not service.runs(read.path) or is_side_program(read.path):
        return False
    # An env file among its code may be loaded by dotenv or its like.
    inside = [variable for variable in change.now.declared.get(read.name, []) if service.runs(variable.path)]
    is_mounted = service.container.mounts and any(variable.origin == "env file" for variable in inside)
    return not (is_mounted or any(v.origin == "script" or v.path.endswith(".env") for v in inside))


def _undeclared(change: Change) -> Iterator[Problem]:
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
        reads = self._facts.derived(variables).reads
        neighbours = {name for name, same in reads.items() if any(is_within(read.path, package) for read in same)}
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
