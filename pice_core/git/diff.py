"""What differs between two trees."""

import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import batched, groupby
from pathlib import Path
from typing import NamedTuple

from pice_core.git.repo import Entry, Repo, split_z
from pice_core.git.snapshot import MAX_FILE_BYTES

_ATTRIBUTES = Path(__file__).with_name("attributes.txt")
_SECTION = re.compile(r"^(?=diff --git )", re.M)
_HUNK = re.compile(r"^@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@.*\n", re.M)
_PATHS_PER_CALL = 500


class Hunk(NamedTuple):
    old_start: int
    old_count: int
    new_start: int
    new_count: int
    text: str  # with its @@ line

    def added_lines(self) -> Iterator[tuple[int, str]]:
        kept = (line for line in self.text.split("\n")[1:] if line.startswith(("+", " ")))
        return ((number, line[1:]) for number, line in enumerate(kept, self.new_start) if line[0] == "+")


@dataclass(frozen=True)
class FileDiff:
    """Paths are relative to the project's root. A blob is None on the side where the file does not exist."""

    path: str
    old_path: str
    old_blob: str | None
    new_blob: str | None
    mode: str  # the newer one, where there is one
    patch: str

    @property
    def header(self) -> str:
        return self.patch[: match.start()] if (match := _HUNK.search(self.patch)) else self.patch

    @property
    def is_binary(self) -> bool:
        """As far as git could tell, which an attribute can sway."""
        return "\nBinary files " in self.header

    @property
    def added(self) -> int:
        return self.patch.count("\n+", max(len(self.header) - 1, 0))

    @property
    def removed(self) -> int:
        return self.patch.count("\n-", max(len(self.header) - 1, 0))

    def hunks(self) -> list[Hunk]:
        heads = list(_HUNK.finditer(self.patch))
        ends = [*(head.start() for head in heads[1:]), len(self.patch)]
        return [
            Hunk(
                int(head[1]),
                int(head[2] or 1),
                int(head[3]),
                int(head[4] or 1),
                self.patch[head.start() : end],
            )
            for head, end in zip(heads, ends, strict=False)
        ]


async def changed_entries(repo: Repo, old: str, new: str) -> list[Entry]:
    """What would turn `old` into `new`, with paths from the top of the repository."""
    if old == new:
        return []
    fields = split_z(await repo.run("diff-tree", "-r", "-z", "--raw", "--no-renames", old, new))
    rows = zip(map(str.split, fields[::2]), fields[1::2], strict=True)
    return [Entry("0" if about[4] == "D" else about[1], about[3], path) for about, path in rows]


async def diff_trees(repo: Repo, old: str, new: str, *options: str, only: Sequence[str] = ()) -> list[FileDiff]:
    """The files under the project's root that differ, or just those in `only`. `options` go to git."""
    prefix = repo.project.prefix
    command = (
        *("-c", f"core.bigFileThreshold={MAX_FILE_BYTES}", "-c", f"core.attributesFile={_ATTRIBUTES}"),
        *("diff-tree", "-r", "-z", "--raw", "--patch", "--find-renames", "--ignore-submodules=none"),
        *([f"--relative={prefix}"] if prefix else []),
        *(*options, old, new, "--"),
    )
    diffs: list[FileDiff] = []
    for batch in batched(only, _PATHS_PER_CALL, strict=False) if only else [()]:
        paths = [f":(literal){prefix}{path}" for path in batch]
        diffs += _parse(await repo.run(*command, *paths))
    return diffs


def _parse(output: bytes) -> Iterator[FileDiff]:
    listing, _, patches = output.partition(b"\0\0")
    fields = iter(os.fsdecode(listing).split("\0") if listing else [])
    sections = _SECTION.split(patches.decode(errors="replace"))[1:]
    # A file that changes type, as to a link, has two sections under one heading.
    for about, (_, same) in zip(fields, groupby(sections, key=lambda text: text[: text.index("\n")]), strict=True):
        old_mode, new_mode, old_blob, new_blob, status = about[1:].split()
        old_path = next(fields)
        yield FileDiff(
            path=next(fields) if status[0] == "R" else old_path,
            old_path=old_path,
            old_blob=None if status == "A" else old_blob,
            new_blob=None if status == "D" else new_blob,
            mode=old_mode if status == "D" else new_mode,
            patch="".join(re.sub(r"^index .*\n", "", text, count=1, flags=re.M) for text in same),
        )
