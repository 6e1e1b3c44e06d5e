"""Declarations that the change took away while the code still needs them."""

import posixpath
from collections.abc import Iterator

from pice_core.seams.deployment.services import Service
from pice_core.seams.deployment.stacks import each_service, is_base_file
from pice_core.seams.facts import is_within
from pice_core.seams.problems import Problem
from pice_core.seams.readers.facts import Declared, Read
from pice_core.seams.text import is_side_program, one_a_file
from pice_core.seams.variables.change import Change
from pice_core.seams.variables.indirect import is_entry_script
from pice_core.seams.variables.known import (
    Guess,
    is_ambient,
    is_build_argument,
    is_essential,
    is_for_tests,
    is_needed,
    is_passed_to_a_build,
    is_vital,
    spelled,
    suppliers,
)
from pice_core.seams.variables.lookups import is_in_use

_RESTORE = "Declare it again, or stop reading it."
_BUILT_IN = (".js", ".mjs", ".ts", ".tsx", ".jsx", ".vue", ".svelte", ".rs")  # such code may read it while it is built


def removals(change: Change) -> Iterator[Problem]:
    yield from _from_everywhere(change)
    yield from _from_a_service(change)
    yield from _from_one_file(change)
    yield from _from_a_build(change)


def _readers(change: Change, name: str) -> list[Read]:
    """Where the change has removed a read too, a mere mention is taken for a leftover."""
    now, then = change.now.reads.get(name, []), change.then.reads.get(name, [])
    # A library may take another name as well, which has come in this one's place.
    come = change.now.declared.keys() - change.then.declared.keys() if any(isinstance(r, Guess) for r in now) else ()
    served = {(read.path, read.line) for other in come for read in change.now.reads.get(other, [])}
    is_untouched = len(now) >= len(then)
    kept = (r for r in now if not isinstance(r, Guess) or (is_untouched and (r.path, r.line) not in served))
    return list(kept) if then else []


def _misses_it(read: Read) -> bool:
    return is_needed(read) or (read.need == "tested" and is_essential(read.name))


def _is_understood(read: Read) -> bool:
    return is_needed(read) and not isinstance(read, Guess)


def _from_everywhere(change: Change) -> Iterator[Problem]:
    for name in change.then.declared:
        for read in _readers(change, name):
            was = [v for v in suppliers(read, change.then) if v.origin != "script"]
            if not was or suppliers(read, change.now) or not (_is_understood(read) or any(map(change.is_for_us, was))):
                continue
            is_missed = read.need == "tested" and is_vital(name) and not isinstance(read, Guess)
            if is_needed(read) or ((is_missed or _misses_it(read)) and name not in change.now.commented):
                message = f"`{spelled(read)}` is still read, and is no longer declared anywhere."
                is_sure = read.need == "required" or (
                    _is_understood(read) and any(v.origin != "ci" for v in was) and is_in_use(change.facts, read)
                )
                there = [*one_a_file(was), *one_a_file(_readers(change, name))]
                yield Problem(("undeclared", name), message, read, there, _RESTORE, is_sure and not is_ambient(name))
                break


def _from_a_service(change: Change) -> Iterator[Problem]:
    earlier = {(stack.path, service.name): service for stack, service in each_service(change.base)}
    for stack, service in each_service(change.facts):
        was = earlier.get((stack.path, service.name))
        for name in sorted(was.env.keys() - service.env.keys()) if was and change.is_ours(was) else ():
            assert was is not None
            reads = [read for read in _readers(change, name) if _is_missed_in(change, was, service, read)]
            if reads and not _is_set_inside(change, service, name):
                read, place = reads[0], was.env[name]
                is_hidden = service.has_unseen_variables or not service.folders or stack.platform == "image"
                is_moved = len(change.now.declared.get(name, [])) >= len(change.then.declared[name])
                if not (is_hidden and is_moved):
                    message = f"`{name}` is read by `{service.name}`, and {place.path} no longer sets it."
                    is_sure = _is_understood(read) and not service.has_unseen_variables and stack.platform != "image"
                    key, there = (stack.path, service.name, name), [place, *one_a_file(reads), service.container]
                    yield Problem(key, message, read, there, "Set it again, or give it a default.", is_sure)


def _is_missed_in(change: Change, was: Service, service: Service, read: Read) -> bool:
    is_entry = is_entry_script(change.facts, read.path)
    is_own = service.runs(read.path) or is_entry or not service.folders
    if read.by_compose or not is_own or (is_side_program(read.path) and not is_entry):
        return False
    if read.spelled and any(v.origin == "properties" for v in suppliers(read, change.now)):
        return False
    has_peer = any(reach.source == read.name for reach in was.reaches)
    return _misses_it(read) or (has_peer and (read.path, read.name) in change.local_defaults)


def _is_set_inside(change: Change, service: Service, name: str) -> bool:
    """By its code or its entry script."""
    return any(
        variable.origin == "script"
        and service.runs(variable.path)
        and (is_entry_script(change.facts, variable.path) or not variable.path.endswith((".sh", "file", "ml")))
        for variable in change.now.declared.get(name, [])
    )


def _from_one_file(change: Change) -> Iterator[Problem]:
    """Declared elsewhere still, but whoever starts from this file no longer gets it."""
    now, then = change.now, change.then
    for name, earlier in then.declared.items():
        before, after = ({variable.path for variable in same} for same in (earlier, now.declared.get(name, [])))
        if not after or not after < before or is_ambient(name):  # gone altogether, kept, or moved
            continue
        for was in earlier:
            is_dropped = was.path not in after and change.facts.under(Declared, was.path)
            is_inherited = any(was.path.startswith(f"{path}.") and "ample" not in was.path for path in after)
            if is_dropped and not is_inherited and was.origin in ("env file", "platform", "config map", "ci"):
                yield from _still_read(change, was, change.served_by(was, _readers(change, name)))


def _from_a_build(change: Change) -> Iterator[Problem]:
    """A build argument gets through only if Compose passes it and the Dockerfile takes it."""
    for name, earlier in change.then.declared.items():
        same = change.now.declared.get(name, [])
        if (
            len(same) < len(earlier)
            and any(map(is_build_argument, earlier))
            and any(map(is_passed_to_a_build, earlier))
        ):
            for is_side in (is_build_argument, is_passed_to_a_build):
                reads = [read for read in _readers(change, name) if is_needed(read) and not read.by_compose]
                if reads and same and not any(map(is_side, same)) and reads[0].path.endswith(_BUILT_IN):
                    was = next(filter(is_side, earlier))
                    message = f"`{name}` is still read, and {was.path} no longer hands it to the build."
                    yield Problem((was.path, name), message, reads[0], [was, *one_a_file(same)], _RESTORE, False)


def _still_read(change: Change, was: Declared, reads: list[Read]) -> Iterator[Problem]:
    def is_in_a_variant(read: Read) -> bool:
        """Of a Compose file, which is often given its variables by whoever runs it."""
        return read.by_compose and not is_base_file(read.path)

    is_own_folder = was.origin == "platform" and not was.path.endswith((".tf", "values.yaml"))
    folder = posixpath.dirname(was.path) if is_own_folder else change.facts.package_of(was.path)
    served = [read for read in reads if is_within(read.path, folder) and not is_side_program(read.path)]
    is_commented = any(v.name == was.name for v in change.facts.under(Declared, was.path))
    served = [read for read in served if is_needed(read) or (_misses_it(read) and not is_commented)]
    if was.origin == "ci":  # a pipeline that was reworked may no longer run that code
        is_only_loss = len(change.base.under(Declared, was.path)) - len(change.facts.under(Declared, was.path)) <= 2
        served = [read for read in served if read.need == "required" and not read.by_compose and is_only_loss]
    if read := min(served, key=is_in_a_variant, default=None):
        is_for_use = (
            was.origin == "env file"
            and not is_for_tests(was.path)
            and _is_understood(read)
            and is_in_use(change.facts, read)
        )
        is_sure = not is_in_a_variant(read) and was.origin != "ci" and (read.need == "required" or is_for_use)
        message = f"`{was.name}` is still read, and {was.path} no longer declares it."
        yield Problem((was.path, was.name), message, read, [was, *one_a_file(served)], _RESTORE, is_sure)
