"""The working tree as one immutable git tree. The user's index, objects and files are never written."""

import contextlib
import hashlib
import os
import shutil
import stat
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from pice_core.errors import PiceError
from pice_core.git.repo import STAGE_LISTED, THIS_REPOSITORY, Entry, Repo, join_z, run_git, split_z
from pice_core.stamps import digest
from pice_core.text import some

MAX_FILE_BYTES = 5 * 2**20
TOO_LARGE = f"larger than {MAX_FILE_BYTES // 2**20} MB"
_NOTE = "\0pice did not read this: "


class Snapshot(NamedTuple):
    tree: str
    untracked: dict[str, str]  # path to signature, for those that are in the tree
    stand_ins: dict[str, str]  # path to the reason why the tree holds a note in place of its content
    ignored: Sequence[str] = ()  # a folder that is ignored whole is listed alone, with a final slash


def is_stand_in(content: bytes) -> bool:
    return content.startswith(_NOTE.encode())


def _signature(status: os.stat_result) -> str:
    return f"{status.st_size}:{status.st_mtime_ns}"


async def take_snapshot(repo: Repo, by_products: Mapping[str, str]) -> Snapshot:
    """Untracked files are included, but for `by_products` that still have the signature given."""
    with repo.scratch_file() as index:
        dirty = await _dirty_paths(repo, index)
        root, state_dir = repo.project.repository(), repo.project.state_dir.parent
        own = f"{state_dir.relative_to(root).as_posix()}/" if state_dir.is_relative_to(root) else "\0"
        untracked, stand_ins, notes, plain = {}, {}, [], []
        if deleted := join_z(path for path, kind in dirty if kind == "deleted"):
            await repo.run("update-index", "--force-remove", "-z", "--stdin", stdin=deleted, index=index)
        for path, kind in dirty:
            if path.startswith(own) or kind in ("ignored", "deleted"):
                continue
            try:
                status = (root / path).lstat()
            except FileNotFoundError, NotADirectoryError:
                plain.append(path)
                continue
            if kind == "untracked":
                if by_products.get(path) == _signature(status):
                    continue
                untracked[path] = _signature(status)
            if reason := _why_unread(root / path, kind, status):
                stand_ins[path] = reason
                # The note changes when the file does, so the change shows and a verdict goes stale.
                version = await _version(repo, path, kind, status)
                note = f"{_NOTE}{reason} {'' if reason == 'nested repository' else version}".encode()
                notes.append(Entry("100644", await repo.text("hash-object", "-w", "--stdin", stdin=note), path))
            else:
                plain.append(path)
        if plain:
            await repo.run(*STAGE_LISTED, stdin=join_z(plain), index=index)
        await repo.set_entries(index, notes)
        ignored = [path for path, kind in dirty if kind == "ignored"]
        return Snapshot(await repo.text("write-tree", index=index), untracked, stand_ins, ignored)


async def _version(repo: Repo, path: str, kind: str, status: os.stat_result) -> str:
    if kind == "submodule":
        edits = await run_git(repo.project, "-C", path, "diff-index", "--patch", "HEAD", env=THIS_REPOSITORY)
        return hashlib.sha256(edits).hexdigest()
    if kind == "stray":
        files = (repo.project.repository() / path).rglob("*")
        own = (file for file in files if "__pycache__" not in file.parts and not file.is_dir())
        return digest(*sorted(f"{file} {_signature(file.lstat())}" for file in own))
    return _signature(status)


def _why_unread(path: Path, kind: str, status: os.stat_result) -> str | None:
    if kind in ("submodule", "stray"):
        return "submodule with uncommitted changes"
    if stat.S_ISDIR(status.st_mode):
        return "nested repository" if kind == "untracked" else None
    if status.st_size > MAX_FILE_BYTES:
        return TOO_LARGE
    return None if stat.S_ISLNK(status.st_mode) or os.access(path, os.R_OK) else "unreadable"


async def _dirty_paths(repo: Repo, index: Path) -> list[tuple[str, str]]:
    """Fill `index` from the user's, and list each path where the working tree differs from it."""
    kept = await _seed(repo, index)
    listing = (
        "status",
        "--porcelain=v2",
        "-z",
        "--untracked-files=all",
        "--no-renames",
        "--ignore-submodules=none",
    )
    rows = split_z(await repo.run(*listing, "--ignored=matching", index=index))
    if conflicts := [row.split(" ", 10)[10] for row in rows if row.startswith("u ")]:
        raise PiceError(
            "unresolved-conflicts",
            f"These files have unresolved conflicts: {some(conflicts)}.",
            "Resolve them and `git add` them, or abort the merge.",
        )
    if kept:
        _keep(repo, index, kept)
    dirty = []
    for row in rows:
        if row.startswith("? "):
            dirty.append((row[2:].rstrip("/"), "untracked"))
        elif row.startswith("! "):
            dirty.append((row[2:], "ignored"))
        elif row.startswith("1 ") and row[3] != ".":
            fields = row.split(" ", 8)
            dirty.append(
                (fields[8], "deleted" if row[3] == "D" else "submodule" if fields[2][2:] != ".." else "tracked")
            )
    return dirty + [(path, "stray") for path in await _filled_but_not_checked_out(repo)]


async def _filled_but_not_checked_out(repo: Repo) -> list[str]:
    """git does not look into the folder of a submodule that is not checked out, though commands may."""
    root = repo.project.repository()
    if not (root / ".gitmodules").is_file():
        return []
    rows = await repo.ask("config", "-z", "--file", ".gitmodules", "--get-regexp", r"^submodule\..*\.path$") or ""
    paths = [row.partition("\n")[2] for row in rows.split("\0") if row]
    filled = [path for path in paths if not (root / path / ".git").exists() and any((root / path).glob("*"))]
    listed = split_z(await repo.run("ls-files", "--stage", "-z")) if filled else []
    return [path for row in listed if row.startswith("160000 ") and (path := row.split("\t", 1)[1]) in filled]


async def _seed(repo: Repo, index: Path) -> Path | None:
    """Returns where a copy is kept between runs, so that files which were merely touched are hashed once."""
    try:
        status = repo.user_index.stat()
    except FileNotFoundError:
        return None
    kept = repo.store / f"index-{status.st_ino}-{status.st_size}-{status.st_ctime_ns}"
    try:
        # With its mtime: git tells by it which files may have changed in the same second.
        shutil.copy2(kept, index)
    except FileNotFoundError:
        shutil.copy2(repo.user_index, index)
        await _unhide(repo, index)
    return kept


async def _unhide(repo: Repo, index: Path) -> None:
    """Clear the flags that tell git not to look at a file."""
    rows = [row for row in split_z(await repo.run("ls-files", "-v", "-z", index=index)) if row[0] in "hsS"]
    if not rows:
        return
    is_sparse = await repo.ask("config", "--bool", "core.sparseCheckout") == "true"
    root = repo.project.repository()
    paths = join_z(row[2:] for row in rows if not is_sparse or os.path.lexists(root / row[2:]))
    for flag in ("--no-assume-unchanged", "--no-skip-worktree"):
        await repo.run("update-index", flag, "-z", "--stdin", stdin=paths, index=index)


def _keep(repo: Repo, index: Path, kept: Path) -> None:
    for old in repo.store.glob("index-*"):
        if old != kept:
            old.unlink(missing_ok=True)
    with repo.scratch_file() as draft, contextlib.suppress(FileNotFoundError):
        shutil.copy2(index, draft)
        draft.replace(kept)


class IgnoreRule(NamedTuple):
    file: str
    line: int


async def ignore_rules(repo: Repo, paths: Sequence[str]) -> dict[str, IgnoreRule]:
    """The rule by which git ignores each of these."""
    if not paths:
        return {}
    fields = split_z(await repo.run("check-ignore", "--no-index", "-v", "-z", "--stdin", stdin=join_z(paths)))
    rows = zip(fields[::4], fields[1::4], fields[3::4], strict=True)
    return {path: IgnoreRule(file, int(line)) for file, line, path in rows}
