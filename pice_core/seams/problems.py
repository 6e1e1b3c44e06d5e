"""What a check is, and which of the problems that it finds a change is to blame for."""

import posixpath
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import NamedTuple, Protocol

from pice_core.seams.facts import Facts


class Located(Protocol):
    """Any fact, or a `Place`."""

    @property
    def path(self) -> str: ...
    @property
    def line(self) -> int | None: ...


class Problem(NamedTuple):
    # What is wrong, with no line in it. A part that is a file's or folder's path follows that through a rename.
    key: tuple[str, ...]
    message: str  # names the identifier
    here: Located
    there: Sequence[Located]  # the other side
    mend: str  # a sentence that says what would mend it
    understood: bool = True  # both sides were, so it fails the change; else it warns


class Check(NamedTuple):
    id: str
    # Given a tree's facts and the base's. On the base itself, both are the same object.
    find: Callable[[Facts, Facts], Iterable[Problem]]
    applies: Callable[[Facts], object]  # false if there is nothing to read, which makes the check `skipped`


def introduced(check: Check, old: Facts, new: Facts, renames: Mapping[str, str]) -> list[Problem]:
    """The problems that `new` has and `old` had not, one for each key."""
    found: dict[tuple[str, ...], Problem] = {}
    for problem in check.find(new, old):
        if problem.key not in found or problem.understood > found[problem.key].understood:
            found[problem.key] = problem
    if found:
        moved = _with_folders(renames)
        for problem in check.find(old, old):
            found.pop(problem.key, None)
            found.pop(tuple(moved.get(part, part) for part in problem.key), None)
    return list(found.values())


def _with_folders(renames: Mapping[str, str]) -> dict[str, str]:
    moved = dict(renames)
    for old, new in renames.items():
        while old and new and posixpath.basename(old) == posixpath.basename(new):
            old, new = posixpath.dirname(old), posixpath.dirname(new)
            moved.setdefault(old, new)
    return moved
