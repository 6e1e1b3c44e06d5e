"""The change under evaluation: every file that differs is either graded, or listed with the reason why not."""

import os
import posixpath
import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import batched

from pice_core.concurrency import together
from pice_core.errors import PiceError
from pice_core.evaluation import file_kinds
from pice_core.git.diff import FileDiff, changed_entries, diff_trees
from pice_core.git.repo import Repo
from pice_core.git.snapshot import MAX_FILE_BYTES, TOO_LARGE, Snapshot
from pice_core.results import Base, FileStat, NotGraded
from pice_core.secrets.masking import Masker

MAX_CHANGE_CHARS = 8_000_000
_CONTEXT_CHARS = 8_000  # the most that whole functions may add to one file's hunks
_PLAN, _PICES_OWN = "plan", "pice's own file"
IN_LFS = "stored in Git LFS"
_LFS_POINTER = re.compile(r"^[+ ]version https://git-lfs\.github\.com/spec/v1$", re.M)


@dataclass(frozen=True)
class Change:
    base: Base
    snapshot: Snapshot
    files: list[FileDiff]  # all that differ in the project but plans and pice's own files, with plain hunks
    graded: list[FileDiff]  # what graders are shown, with each hunk's function around it
    not_graded: list[NotGraded]
    own: list[FileDiff] = field(default_factory=list)  # the plans and pice's own files that differ

    @property
    def stats(self) -> list[FileStat]:
        return [FileStat(path=shown(file.path), added=file.added, removed=file.removed) for file in self.files]


def shown(path: str) -> str:
    """A path as text that can be stored, even if its bytes are not UTF-8."""
    return os.fsencode(path).decode(errors="backslashreplace")


def from_root(repo: Repo, path: str) -> str:
    """A path from the top of the repository, as seen from the project's root."""
    return posixpath.relpath(f"/{path}", f"/{repo.project.prefix}")


async def measure(repo: Repo, base: Base, snapshot: Snapshot, plan_name: str | None) -> Change:
    prefix = repo.project.prefix
    plain, wide = await together(
        diff_trees(repo, base.tree, snapshot.tree, *options) for options in ((), ("--function-context",))
    )
    leavings = {
        file.path for file in plain if prefix + file.path in snapshot.untracked and file_kinds.is_tool_output(file.path)
    }
    plain, wide = ([file for file in files if file.path not in leavings] for files in (plain, wide))
    reasons = {
        file.path: _why_not_graded(file, snapshot.stand_ins.get(prefix + file.path), plan_name) for file in plain
    }
    doubted = [file for file in plain if file.is_binary and not reasons[file.path]]
    reasons |= await _really_unreadable(repo, doubted)
    if hidden := [path for file in doubted if not reasons[file.path] for path in {file.old_path, file.path}]:
        forced = {file.path: file for file in await diff_trees(repo, base.tree, snapshot.tree, "--text", only=hidden)}
        plain, wide = ([forced.get(file.path, file) for file in files] for files in (plain, wide))

    graded = [
        replace(file, path=shown(file.path), patch=_widened(file, wider))
        for file, wider in zip(plain, wide, strict=True)
        if not reasons[file.path]
    ]
    not_graded = [NotGraded(path=shown(path), reason=reason) for path, reason in reasons.items() if reason]
    not_graded += [
        NotGraded(shown(path), "a tool's output") for path in sorted(set(map(file_kinds.output_root, leavings)))
    ]
    if prefix:
        elsewhere = [e for e in await changed_entries(repo, base.tree, snapshot.tree) if not e.path.startswith(prefix)]
        not_graded += [NotGraded(path=shown(from_root(repo, e.path)), reason="outside this project") for e in elsewhere]
    files = [replace(f, path=shown(f.path)) for f in plain if reasons[f.path] not in (_PLAN, _PICES_OWN)]
    own = [replace(f, path=shown(f.path)) for f in plain if reasons[f.path] in (_PLAN, _PICES_OWN)]
    return Change(base, snapshot, files, graded, not_graded, own)


def masked(files: Sequence[FileDiff], masker: Masker) -> list[FileDiff]:
    """For diffs that are about to be split or shortened, which could cut a secret in two."""
    return [replace(file, patch=masker.text(file.patch)) for file in files]


def refuse_if_too_large(change: Change) -> None:
    size = sum(len(file.patch) for file in change.graded)
    if size > MAX_CHANGE_CHARS:
        largest = max(change.graded, key=lambda file: len(file.patch))
        raise PiceError(
            "change-too-large",
            f"The change is {size:,} characters of diff from {change.base.label}; the limit is {MAX_CHANGE_CHARS:,}.",
            f"Ignore generated files (the largest is {largest.path}), choose a nearer --base, or use --checks-only.",
        )


def _widened(file: FileDiff, wider: FileDiff) -> str:
    return wider.patch if len(wider.patch) <= len(file.patch) + _CONTEXT_CHARS else file.patch


def _why_not_graded(file: FileDiff, stand_in: str | None, plan_name: str | None) -> str | None:
    if file.path == plan_name or (file_kinds.is_plan(file.path) and file_kinds.is_plan(file.old_path)):
        return _PLAN
    if file_kinds.is_pices_own(file.path) and file_kinds.is_pices_own(file.old_path):
        return _PICES_OWN
    if stand_in:
        return stand_in
    if file.mode == "160000":
        return "submodule"
    if file_kinds.bears_secrets(file.path) or file_kinds.bears_secrets(file.old_path):
        return "secret-bearing file"
    if len(file.patch) < 2000 and _LFS_POINTER.search(file.patch) and "oid sha256:" in file.patch:
        return IN_LFS
    return "lock file" if file_kinds.is_lock_file(file.path) else None


async def _really_unreadable(repo: Repo, files: list[FileDiff]) -> dict[str, str]:
    """git calls a file binary for a `-diff` attribute or one NUL byte. Neither may keep code from graders."""
    blobs = {file.path: file.new_blob or file.old_blob or "" for file in files}
    sizes = await repo.blob_sizes([blob for file in files for blob in (file.old_blob, file.new_blob) if blob])
    reasons = {
        file.path: TOO_LARGE
        for file in files
        if max(sizes.get(file.old_blob or "", 0), sizes.get(file.new_blob or "", 0)) > MAX_FILE_BYTES
    }
    paths = [path for path in blobs if path not in reasons]
    for batch in batched(paths, 20, strict=False):  # a few at a time, as each may be megabytes
        for path, content in zip(batch, await repo.read_blobs([blobs[path] for path in batch]), strict=True):
            if b"\0" in (content or b"") and not file_kinds.is_source(path):
                reasons[path] = "binary"
    return reasons
