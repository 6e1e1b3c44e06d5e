"""What git on the host obeys must not be written from inside, even where it lies in the working tree."""

import os
import shutil
from pathlib import Path

from pice_core.git.repo import THIS_REPOSITORY, run_git, split_z
from pice_core.host.sandboxes.sandbox import Mount
from pice_core.project import Project


async def guard_mounts(project: Project) -> list[Mount]:
    """For hooks in the tree, and for each submodule's way to its settings. Parents come first."""
    top = project.repository()
    guarded = [*await _hooks_in_tree(project), *await _submodule_links(project, top)]
    # A mount point cannot be renamed, so no parent can be swapped for a copy.
    parents = sorted({folder for path in guarded for folder in path.parents if top in folder.parents})
    return [*(Mount(path, is_writable=True) for path in parents), *(Mount(path, is_writable=False) for path in guarded)]


async def has_submodules(project: Project) -> bool:
    return bool(await _submodule_links(project, project.repository()))


def guarded_paths(mounts: list[Mount]) -> list[str]:
    return [str(mount.path) for mount in mounts if not mount.is_writable]


async def _hooks_in_tree(project: Project) -> list[Path]:
    """Where `core.hooksPath` puts them there, as husky does."""
    top = project.repository()
    answer = os.fsdecode(await run_git(project, "rev-parse", "--git-path", "hooks", as_user=True)).rstrip("\n")
    hooks = (top / answer).resolve()
    if top not in hooks.parents or hooks.is_relative_to(top / ".git"):
        return []
    if not hooks.exists():
        hooks.mkdir(parents=True)  # or it could be made inside
    return [hooks]


async def _submodule_links(project: Project, top: Path) -> list[Path]:
    """Each one's `.git`; or its empty folder, in which one could be made."""
    links, env = [], {} if top == project.repository() else THIS_REPOSITORY
    for row in split_z(await run_git(project, "-C", str(top), "ls-files", "--stage", "-z", env=env)):
        if row.startswith("160000 ") and (folder := top / row.split("\t", 1)[1]).is_dir():
            is_checked_out = (folder / ".git").exists()
            links += [folder / ".git", *await _submodule_links(project, folder)] if is_checked_out else [folder]
    return links


def restore_worktree_links(project: Project, git_folder: Path) -> None:
    """A worktree may be younger than the box, so no mount guards its `.git` file. The repository's record is safe."""
    for record in git_folder.glob("worktrees/*/gitdir"):
        link = Path(os.path.normpath(record.parent / os.fsdecode(record.read_bytes()).rstrip("\n")))
        if not (
            link.is_relative_to(project.worktrees) and link.parent.is_dir() and link.parent.resolve() == link.parent
        ):
            continue
        wanted = os.fsencode(f"gitdir: {record.parent}\n")
        if link.is_symlink() or not link.is_file() or link.read_bytes() != wanted:
            shutil.rmtree(link, ignore_errors=True)
            link.unlink(missing_ok=True)
            with link.open("xb") as file:
                file.write(wanted)
