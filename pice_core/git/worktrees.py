"""Linked worktrees, and putting a tree's files into a working folder."""

import contextlib
import os
import shutil
from collections.abc import Sequence
from pathlib import Path

from pice_core.git.repo import AS_PICE, STAGE_LISTED, Entry, GitError, Repo, join_z, run_git
from pice_core.project import Project


async def common_git_folder(project: Project) -> Path:
    answer = os.fsdecode(await run_git(project, "rev-parse", "--git-common-dir")).strip()
    return (project.repository() / answer).resolve()


async def add_worktree(project: Project, folder: Path, branch: str | None, *, is_new: bool = True) -> Project:
    """At HEAD, on a new branch or on none; or on an old branch. Returns the project as it stands there."""
    folder.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    place = ["--detach"] if branch is None else ["-b", branch] if is_new else [branch]
    await run_git(project, "worktree", "add", "--quiet", str(folder), *place)
    (folder / project.prefix / ".pice").mkdir(parents=True, exist_ok=True)  # marks the root of a package
    link = project.git_link(folder.name)
    link.parent.mkdir(exist_ok=True)
    link.unlink(missing_ok=True)
    worktree = Project(folder / project.prefix, project.env)
    link.symlink_to(os.fsdecode(await run_git(worktree, "rev-parse", "--absolute-git-dir")).rstrip("\n"))
    return worktree


async def remove_worktree(project: Project, folder: Path) -> None:
    """This one alone: `git worktree prune` would also forget the user's own that are moved or unmounted."""
    for own in (folder, project.overlays / folder.name):
        shutil.rmtree(own, ignore_errors=True)
    project.git_link(folder.name).unlink(missing_ok=True)
    with contextlib.suppress(GitError):  # git has no record of it
        await run_git(project, "worktree", "remove", "--force", "--force", str(folder))


async def commit_paths(project: Project, paths: Sequence[str], message: str, *, new_branch: str | None = None) -> None:
    """In a worktree of pice's own. No hook runs, as an agent may have edited what it would call."""
    if new_branch:
        await run_git(project, "checkout", "--quiet", "-b", new_branch)
    await run_git(project, *STAGE_LISTED, stdin=join_z(paths))
    if await run_git(project, "diff", "--cached", "--name-only"):
        try:
            await run_git(project, "var", "GIT_COMMITTER_IDENT")
            author: tuple[str, ...] = ()
        except GitError:
            author = AS_PICE
        await run_git(project, *author, "commit", "--quiet", "--no-gpg-sign", "--file=-", stdin=message.encode())


async def write_entries(repo: Repo, entries: Sequence[Entry]) -> None:
    """Make these paths of the working tree hold these blobs. No index is touched."""
    root = repo.project.repository()
    for entry in entries:
        if entry.mode == "0" and ((root / entry.path).is_symlink() or (root / entry.path).is_file()):
            (root / entry.path).unlink()
    if files := [entry for entry in entries if entry.mode not in ("0", "160000")]:
        with repo.scratch_file() as index:
            await repo.set_entries(index, files)
            await repo.run("checkout-index", "--all", "--force", index=index)


async def merged_blob(repo: Repo, base: str, ours: str, theirs: str) -> str | None:
    """None if the two sets of edits conflict."""
    with repo.scratch_file() as one, repo.scratch_file() as two, repo.scratch_file() as three:
        for path, content in zip((one, two, three), await repo.read_blobs([ours, base, theirs]), strict=True):
            path.write_bytes(content or b"")
        try:
            merged = await repo.run("merge-file", "--stdout", str(one), str(two), str(three))
        except GitError:
            return None
    return await repo.text("hash-object", "-w", "--stdin", stdin=merged)
