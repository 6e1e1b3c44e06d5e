"""Declarations that the change took away while the code still needs them."""

import posixpath
import re
from collections.abc import Iterator

from pice_core.seams.deployment.services import Service
from pice_core.seams.deployment.stacks import Stack, each_service, is_base_file
from pice_core.seams.facts import is_within
from pice_core.seams.files import SOURCE
from pice_core.seams.places import is_side_program, one_a_file
from pice_core.seams.problems import Problem
from pice_core.seams.readers.facts import Declared, Read
from pice_core.seams.variables.change import Change, is_mounted
from pice_core.seams.variables.indirect import is_entry_script
from pice_core.seams.variables.known import (
    Guess,
    is_build_argument,
    is_needed,
    is_passed_to_a_build,
    spelled,
    suppliers,
)
from pice_core.seams.variables.lookups import is_looked_up
from pice_core.seams.variables.vocabulary import is_ambient, is_essential, is_for_tests

_RESTORE = "Declare it again, or stop reading it."
_READ_WHEN_BUILT = (".js", ".mjs", ".ts", ".tsx", ".jsx", ".vue", ".svelte", ".rs")
_MOST_LOST_BY_A_PIPELINE = 2  # one that loses more was reworked, and may no longer run that code


def removals(change: Change) -> Iterator[Problem]:
    for name, earlier in change.then.declared.items():
        if any(variable.path in change.touched for variable in earlier) and (reads := _readers(change, name)):
            yield from _from_everywhere(change, reads)
            yield from _from_one_file(change, earlier, reads)
            yield from _from_a_build(change, earlier, reads)
    earlier_services = {(stack.path, service.name): service for stack, service in each_service(change.base)}
    for stack, service in each_service(change.facts):
        if was := earlier_services.get((stack.path, service.name)):
            for name in sorted(was.env.keys() - service.env.keys()):
                yield from _from_a_service(change, stack, was, service, name)


def _readers(change: Change, name: str) -> list[Read]:
    """A mere mention counts only if the change did not remove a read too, or declare what may take its place."""
    now, then = change.now.reads.get(name, []), change.then.reads.get(name, [])
    is_only_a_loss = len(now) >= len(then) and change.now.declared.keys() <= change.then.declared.keys()
    own_defaults = {change.now.package_of(v.path) for v in change.now.declared.get(name, []) if _is_a_default(v)}
    reads = (read for read in now if read.by_compose or change.now.package_of(read.path) not in own_defaults)
    return [read for read in reads if is_only_a_loss or not isinstance(read, Guess)] if then else []


def _is_a_default(variable: Declared) -> bool:
    """One that a program gives itself: `environ.setdefault`, or Symfony's `env(NAME)` parameter."""
    is_in_the_program = re.search(rf"{SOURCE}|config/[^/]*(?<!compose)\.ya?ml$", variable.path)
    return variable.origin == "script" and bool(is_in_the_program) and not is_side_program(variable.path)


def _misses_it(read: Read) -> bool:
    return is_needed(read) or (read.need == "tested" and is_essential(read.name))


def _is_understood(change: Change, read: Read) -> bool:
    """Laravel's list of services reads the keys of many that the project never uses."""
    is_idle = read.path.endswith("config/services.php") and not is_looked_up(change.facts, read)
    return is_needed(read) and not (isinstance(read, Guess) or is_idle)


def _from_everywhere(change: Change, reads: list[Read]) -> Iterator[Problem]:
    for read in reads:
        was = [variable for variable in suppliers(read, change.then) if variable.origin != "script"]
        is_missed = (is_needed(read) and not isinstance(read, Guess)) or (
            _misses_it(read) and read.name not in change.now.commented
        )
        if not (was and is_missed) or suppliers(read, change.now):
            continue
        is_understood = _is_understood(change, read)
        if is_understood or any(map(change.is_for_us, was)):
            message = f"`{spelled(read)}` is still read, and is no longer declared anywhere."
            is_sure = is_understood and (read.need == "required" or any(v.origin != "ci" for v in was))
            key, there = ("undeclared", read.name), [*one_a_file(was), *one_a_file(reads)]
            yield Problem(key, message, read, there, _RESTORE, is_sure and not is_ambient(read.name))
            return


def _from_one_file(change: Change, earlier: list[Declared], reads: list[Read]) -> Iterator[Problem]:
    """Declared elsewhere still, but whoever starts from this file no longer gets it."""
    name = earlier[0].name
    before, after = ({variable.path for variable in same} for same in (earlier, change.now.declared.get(name, [])))
    if not after or not after < before or is_ambient(name):  # gone altogether, kept, or moved
        return
    for was in earlier:
        is_dropped = was.path not in after and change.facts.under(Declared, was.path)
        is_inherited = any(was.path.startswith(f"{path}.") and "ample" not in was.path for path in after)
        if not is_dropped or is_inherited or was.origin not in ("env file", "platform", "config map", "ci"):
            continue
        if served := sorted(_served(change, was, reads), key=_may_be_run_by_hand):
            read = served[0]
            is_for_use = was.origin == "env file" and not (is_for_tests(was.path) or name in change.now.commented)
            is_needed_there = was.origin != "ci" and (read.need == "required" or is_for_use)
            is_sure = is_needed_there and _is_understood(change, read) and not _may_be_run_by_hand(read)
            message = f"`{name}` is still read, and {was.path} no longer declares it."
            yield Problem((was.path, name), message, read, [was, *one_a_file(served)], _RESTORE, is_sure)


def _may_be_run_by_hand(read: Read) -> bool:
    """A script, or a variant of a Compose file, is often given its variables by whoever runs it."""
    return is_side_program(read.path) or (read.by_compose and not is_base_file(read.path))


def _served(change: Change, was: Declared, reads: list[Read]) -> list[Read]:
    """The reads that relied on this file."""
    is_own_folder = was.origin == "platform" and not was.path.endswith((".tf", "values.yaml"))
    folder = posixpath.dirname(was.path) if is_own_folder else change.facts.package_of(was.path)
    near = [
        read
        for read in change.served_by(was, reads)
        if is_within(read.path, folder)
        if not is_side_program(read.path) or (was.origin == "env file" and read.need == "required")
    ]
    left = change.facts.under(Declared, was.path)
    if was.origin == "ci":
        is_reworked = len(change.base.under(Declared, was.path)) - len(left) > _MOST_LOST_BY_A_PIPELINE
        return [read for read in near if read.need == "required" and not (read.by_compose or is_reworked)]
    is_commented = any(variable.name == was.name for variable in left)
    return list(filter(is_needed if is_commented else _misses_it, near))


def _from_a_build(change: Change, earlier: list[Declared], reads: list[Read]) -> Iterator[Problem]:
    """A build argument gets through only if Compose passes it and the Dockerfile takes it."""
    name, sides = earlier[0].name, (is_build_argument, is_passed_to_a_build)
    left = change.now.declared.get(name, [])
    built = [read for read in reads if is_needed(read) and read.path.endswith(_READ_WHEN_BUILT)]
    if built and 0 < len(left) < len(earlier) and all(any(map(is_side, earlier)) for is_side in sides):
        for was in (next(filter(is_side, earlier)) for is_side in sides if not any(map(is_side, left))):
            message = f"`{name}` is still read, and {was.path} no longer hands it to the build."
            yield Problem((was.path, name), message, built[0], [was, *one_a_file(left)], _RESTORE, understood=False)


def _from_a_service(change: Change, stack: Stack, was: Service, service: Service, name: str) -> Iterator[Problem]:
    reads = [read for read in _readers(change, name) if _is_missed_in(change, was, service, read)]
    may_be_given = service.has_unseen_variables or stack.platform == "image"
    is_moved = len(change.now.declared.get(name, [])) >= len(change.then.declared.get(name, []))
    if not reads or _is_set_inside(change, name) or (is_moved and (may_be_given or not service.folders)):
        return
    message = f"`{name}` is read by `{service.name}`, and {was.env[name].path} no longer sets it."
    there, mend = [was.env[name], *one_a_file(reads), service.container], "Set it again, or give it a default."
    is_its_code = service.runs(reads[0].path) or len(change.facts.packages) < 2 or is_mounted(service, reads[0].path)
    is_sure = _is_understood(change, reads[0]) and is_its_code and not may_be_given
    yield Problem((stack.path, service.name, name), message, reads[0], there, mend, is_sure)


def _is_missed_in(change: Change, was: Service, service: Service, read: Read) -> bool:
    is_code = not is_side_program(read.path) and (
        service.runs(read.path) or not (service.folders or is_ambient(read.name))
    )
    is_own = change.is_ours(was) and (is_code or is_entry_script(change.facts, read.path))
    if read.by_compose or not (is_own or is_mounted(service, read.path)):
        return False
    if read.spelled and any(variable.origin == "properties" for variable in suppliers(read, change.now)):
        return False
    named_a_peer = any(reach.source == read.name for reach in was.reaches)
    return _misses_it(read) or (named_a_peer and (read.path, read.name) in change.local_defaults)


def _is_set_inside(change: Change, name: str) -> bool:
    """By an entry script."""
    declared = change.now.declared.get(name, [])
    return any(variable.origin == "script" and is_entry_script(change.facts, variable.path) for variable in declared)
