"""Which name a file gained in place of which."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from pice_core.seams.handoffs.ends import End
from pice_core.seams.handoffs.vocabulary import is_credential_like
from pice_core.seams.identifiers import resembles


class Swap(NamedTuple):
    was: End
    now: End | None  # what took its place


def swaps(before: list[End], after: list[End]) -> Iterator[Swap]:
    """Each use that a file has lost, with the one that it has gained for the same purpose."""
    old, new = set(before), set(after)
    files: dict[str, tuple[list[End], list[End]]] = defaultdict(lambda: ([], []))
    for side, only in enumerate((old - new, new - old)):
        for end in sorted(only, key=lambda end: (end.path, end.line, end.role, end.name)):
            files[end.path][side].append(end)
    remaining = {(end.path, end.key, end.role) for end in after}
    for left, come in files.values():
        gained = _surplus(come, left)
        for was in _surplus(left, come):
            likely = [end for end in gained if _takes_the_place(was, end, is_only=len(gained) == 1)]
            if (was.path, was.key, was.role) in remaining:  # then only its own line can show that it was replaced
                likely = [end for end in likely if end.line == was.line]
            yield Swap(was, min(likely, key=lambda end: abs(end.line - was.line), default=None))


def _surplus(these: list[End], those: list[End]) -> list[End]:
    """The uses that `these` have more of. A name that has only moved, as into a constant, is none."""
    by_role = Counter((end.key, end.role) for end in these) - Counter((end.key, end.role) for end in those)
    return [end for end in these if by_role[end.key, end.role]]


def _takes_the_place(was: End, end: End, *, is_only: bool) -> bool:
    if end.key == was.key or (end.role != was.role and end.line != was.line):
        return False
    if was.role == "named" or was.channel == "scheme":
        return end.label == was.label and (end.line == was.line or (bool(end.label) and resembles(was.name, end.name)))
    is_akin = resembles(was.key, end.key) or (is_credential_like(was.name) and is_credential_like(end.name) and is_only)
    return end.channel == was.channel and (end.line == was.line or is_akin)
