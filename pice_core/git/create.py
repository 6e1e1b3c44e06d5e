"""Makes a folder of pice's own into a repository."""

from collections.abc import Mapping
from pathlib import Path

from pice_core.git.repo import AS_PICE, run_git
from pice_core.project import Project


async def create_repository(folder: Path, env: Mapping[str, str], message: str) -> Project:
    """With one commit of all that is in it."""
    (folder / ".git").mkdir()  # so that a repository around the folder is not taken for this one
    project = Project(folder, env)
    await run_git(project, "init", "--quiet", "--initial-branch=main")
    await run_git(project, "add", "--all", "--force")
    await run_git(project, *AS_PICE, "commit", "--quiet", "--no-gpg-sign", "--message", message)
    return project
