"""Reads that the change brought, or made strict, of variables that are not declared for them."""

from collections import defaultdict
from collections.abc import Iterator

from pice_core.seams.deployment.services import Service
from pice_core.seams.deployment.stacks import each_service
from pice_core.seams.facts import Facts, is_within
from pice_core.seams.places import is_side_program, one_a_file
from pice_core.seams.problems import Problem
from pice_core.seams.readers.facts import Declared, Read
from pice_core.seams.variables.change import Change
from pice_core.seams.variables.homes import Homes
from pice_core.seams.variables.indirect import is_entry_script
from pice_core.seams.variables.known import Variables, is_needed, spelled, suppliers, variables
from pice_core.seams.variables.lookups import is_looked_up
from pice_core.seams.variables.vocabulary import is_ambient, is_for_tests, is_vital, trial_folder

_HAS_NO_STRICT_READ = (".js", ".mjs", ".cjs", ".ts", ".tsx", ".jsx", ".go")
_FILES_OF_AN_UPGRADE = 3
_NAMES_OF_A_HABIT = 2


def additions(change: Change) -> Iterator[Problem]:
    yield from _undeclared(change)
    before = _required(change.then)
    places = {(change.base.package_of(read.path), read.name) for read in before}
    if come := [
        read for read in _required(change.now) if (change.facts.package_of(read.path), read.name) not in places
    ]:
        yield from _unsupplied(change, before, come)
        yield from _declared_for_others(change, come)
        yield from _set_only_in_ci(change, before, come)


def _undeclared(change: Change) -> Iterator[Problem]:
    old_gaps = _gaps(change.base)
    old_gaps |= {
        s.new.name: s.old for s in change.swapped_reads if s.old.name in old_gaps and (s.is_akin or s.is_in_place)
    }
    for name, read in _gaps(change.facts).items():
        is_old = name in old_gaps and (read.need != "required" or old_gaps[name].need == "required")
        is_excused = is_old or is_ambient(name) or _is_given_by_its_runner(change, read)
        if not is_excused and (read.need == "required" or _is_likely_needed(change, read)):
            yield _never_declared(change, read)


def _is_given_by_its_runner(change: Change, read: Read) -> bool:
    """In a smoke test or an example that has no env file or deployment of its own."""
    folder = trial_folder(read.path)
    return bool(folder) and not any(is_within(home.path, folder) for home in change.facts.derived(Homes).of(read))


def _is_likely_needed(change: Change, read: Read) -> bool:
    """Of a read that does not fail by itself."""
    if not is_needed(read) or read.name in change.now.commented:
        return False
    if read.need == "sometimes" or read.by_compose or read.path.endswith(_HAS_NO_STRICT_READ):
        return True
    if read.path.endswith(".php") and "config/" in read.path and not is_looked_up(change.facts, read):
        # Laravel's own config files read much that no project sets, and an upgrade brings more.
        is_upgrade = sum("config/" in path for path in change.touched) >= _FILES_OF_AN_UPGRADE
        return read.path.endswith("services.php") and is_vital(read.name) and not is_upgrade
    return is_vital(read.name) or _is_in_a_thorough_package(change, read)


def _gaps(facts: Facts) -> dict[str, Read]:
    """The neediest read of each variable that nothing declares."""
    known = facts.derived(variables)
    reads = (read for same in known.reads.values() for read in reversed(same))
    return {read.name: read for read in reads if read.need != "defaulted" and not suppliers(read, known)}


def _never_declared(change: Change, read: Read) -> Problem:
    now, homes = change.now, change.facts.derived(Homes).of(read)
    has_config_server = any(variable.value == "remote" for variable in now.declared.get("SPRING_CONFIG_IMPORT", []))
    is_aside = is_side_program(read.path) and not is_entry_script(change.facts, read.path)
    is_doubtful = is_aside or read.name in now.commented or (read.spelled and has_config_server)
    is_out_of_character = _is_in_a_thorough_package(change, read) and read.path.endswith(_HAS_NO_STRICT_READ)
    how = {"required": "required", "sometimes": "required on some paths"}.get(read.need, "read with no default")
    return Problem(
        ("undeclared", read.name),
        f"`{spelled(read)}` is {how}, and nothing declares it.",
        read,
        homes,
        f"Declare it in {homes[0].path if homes else 'an env file'}, or give it a default.",
        bool(homes) and not is_doubtful and (read.need == "required" or is_out_of_character),
    )


def _is_in_a_thorough_package(change: Change, read: Read) -> bool:
    return change.base.package_of(read.path) in change.base.derived(_thorough)


def _thorough(facts: Facts) -> set[str]:
    """The packages that declare every variable which they read with no check and no default."""
    known, tally = facts.derived(variables), defaultdict(list)
    for name, reads in known.reads.items():
        if not is_ambient(name):
            for package in {facts.package_of(read.path) for read in reads if is_needed(read) and not read.by_compose}:
                tally[package].append(name in known.declared)
    return {package for package, declared in tally.items() if len(declared) >= 2 and all(declared)}


def _required(known: Variables) -> list[Read]:
    reads = (read for name, same in known.reads.items() if not is_ambient(name) for read in same)
    in_code = (read for read in reads if not (read.by_compose or read.spelled))
    return [read for read in in_code if read.need == "required" and not is_side_program(read.path)]


def _unsupplied(change: Change, before: list[Read], come: list[Read]) -> Iterator[Problem]:
    """Declared, but not to a service that has been given all else that it requires."""
    for stack, service in each_service(change.facts):
        if service.has_unseen_variables or stack.is_open or stack.platform == "image":
            continue
        own = [read for read in before if service.runs(read.path)]
        given = [read.path for read in own if read.name in service.own_env]
        for read in come:
            is_one_of_several = "cmd/" in read.path or "/bin/" in read.path  # programs in one package
            is_expected = read.path in given or (len(given) == len(own) > 0 and not is_one_of_several)
            is_passed = any(variable.origin == "container" for variable in suppliers(read, change.now))
            if is_expected and not (is_passed and is_for_tests(stack.path)) and _lacks(change, service, read):
                message = f"`{read.name}` is read by `{service.name}`, and {service.container.path} does not set it."
                there = [service.container, *one_a_file(suppliers(read, change.now))]
                mend = "Add it to the service's environment, or give it a default."
                yield Problem((stack.path, service.name, read.name), message, read, there, mend, understood=False)


def _lacks(change: Change, service: Service, read: Read) -> bool:
    """An env file among its code may be loaded by dotenv or its like."""
    inside = [variable for variable in change.now.declared.get(read.name, []) if service.runs(variable.path)]
    is_mounted = service.container.mounts and any(variable.origin == "env file" for variable in inside)
    is_loaded = is_mounted or any(variable.origin == "script" or variable.path.endswith(".env") for variable in inside)
    return service.runs(read.path) and read.name not in service.env and not is_loaded


def _declared_for_others(change: Change, come: list[Read]) -> Iterator[Problem]:
    """Only in the env file of the tests or of another program, though this one has its own."""
    package_of = change.facts.package_of
    for read in come:
        package, given = package_of(read.path), suppliers(read, change.now)
        homes = [home for home in change.facts.derived(Homes).of(read) if package_of(home.path) == package]
        elsewhere = [v for v in given if is_for_tests(v.path) or not is_within(package, package_of(v.path))]
        if homes and given and given == elsewhere and all(variable.origin == "env file" for variable in given):
            message = f"`{read.name}` is required, and is declared only in {given[0].path}."
            mend = f"Declare it in {homes[0].path}."
            yield Problem((package, read.name), message, read, [*homes, *given], mend, understood=False)


def _set_only_in_ci(change: Change, before: list[Read], come: list[Read]) -> Iterator[Problem]:
    """Though an env file gives all else that its file requires, so that a start from that file worked until now."""
    for read in come:
        given = suppliers(read, change.now)
        if read.name in change.now.commented or {variable.origin for variable in given} != {"ci"}:
            continue
        others = {other.name for other in before if other.path == read.path}
        for home in change.facts.derived(Homes).of(read) if len(others) >= _NAMES_OF_A_HABIT else ():
            declared = {v.name for v in change.base.under(Declared, home.path) if v.origin == "env file"}
            if others <= declared and not is_for_tests(home.path):
                message = f"`{read.name}` is required, and only {given[0].path} sets it."
                mend = f"Declare it in {home.path}, or give it a default."
                yield Problem(("only in ci", read.name), message, read, [home, *one_a_file(given)], mend, True)
                break
