"""What git on the host obeys must not be written from inside, even where it lies in the working tree."""

import os
import shutil
from pathlib import Path

from pice_core.git.repo import run_git
from pice_core.host.sandboxes.sandbox import Mount
from pice_core.project import Project


async def hook_mounts(project: Project) -> list[Mount]:
    """For hooks that `core.hooksPath` puts in the tree, as husky does. Parents come first."""
    top = project.repository()
    answer = os.fsdecode(await run_git(project, "rev-parse", "--git-path", "hooks", as_user=True)).rstrip("\n")
    hooks = (top / answer).resolve()
    if top not in hooks.parents or hooks.is_relative_to(top / ".git"):
        return []
    if not hooks.exists():
        hooks.mkdir(parents=True)  # or it could be made inside
    # A mount point cannot be renamed, so no parent can be swapped for a copy with other hooks.
    parents = [Mount(folder, is_writable=True) for folder in reversed(hooks.parents) if top in folder.parents]
    return [*parents, Mount(hooks, is_writable=False)]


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
