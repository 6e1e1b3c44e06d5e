"""Declarations that the change took away while the code still needs them."""

import posixpath
import re
from collections.abc import Iterator

from pice_core.seams.deployment.services import Service
from pice_core.seams.deployment.stacks import each_service, is_base_file
from pice_core.seams.facts import is_within
from pice_core.seams.problems import Problem
from pice_core.seams.readers.facts import Declared, Read
from pice_core.seams.text import is_side_program, one_a_file
from pice_core.seams.variables.change import Change
from pice_core.seams.variables.indirect import is_entry_script
from pice_core.seams.variables.known import Guess, is_ambient, is_essential, is_needed, is_vital, spelled, suppliers
from pice_core.seams.variables.lookups import is_in_use

_RESTORE = "Declare it again, or stop reading it."
_FOR_TESTS = re.compile(r"[._-](?:test(?:ing)?|ci|e2e)\b[^/]*$")


def removals(change: Change) -> Iterator[Problem]:
    yield from _from_everywhere(change)
    yield from _from_a_service(change)
    yield from _from_one_file(change)


def _readers(change: Change, name: str) -> list[Read]:
    """Where the change has removed a read too, a mere mention is taken for a leftover."""
    now, then = change.now.reads.get(name, []), change.then.reads.get(name, [])
    return [read for read in now if len(now) >= len(then) or not isinstance(read, Guess)] if then else []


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
        reads = _readers(change, name)
        fed_compose = any(read.by_compose for read in then.reads.get(name, []))
        if fed_compose and any(variable.origin == "container" for variable in now.declared[name]):
            reads = [read for read in reads if read.by_compose]  # the code gets it from its container, as before
        for was in earlier:
            is_dropped = was.path not in after and change.facts.under(Declared, was.path)
            is_inherited = any(was.path.startswith(f"{path}.") and "ample" not in was.path for path in after)
            if is_dropped and not is_inherited and was.origin in ("env file", "platform", "ci"):
                yield from _still_read(change, was, reads)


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
            and not _FOR_TESTS.search(was.path)
            and _is_understood(read)
            and is_in_use(change.facts, read)
        )
        is_sure = not is_in_a_variant(read) and was.origin != "ci" and (read.need == "required" or is_for_use)
        message = f"`{was.name}` is still read, and {was.path} no longer declares it."
        yield Problem((was.path, was.name), message, read, [was, *one_a_file(served)], _RESTORE, is_sure)
