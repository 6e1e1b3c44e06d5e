"""Which files the working tree has."""

from collections.abc import Sequence

from pice_core.git.repo import Repo, run_git, split_z
from pice_core.project import Project


async def ignored_paths(repo: Repo) -> set[str]:
    """From the top of the repository. A folder that is ignored whole is listed alone."""
    listing = ("ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")
    return {path.rstrip("/") for path in split_z(await repo.run(*listing))}


async def project_files(project: Project) -> list[str]:
    """Tracked and unignored files under the project's root, relative to it."""
    listing = ("ls-files", "-z", "--cached", "--others", "--exclude-standard")
    return list(dict.fromkeys(split_z(await run_git(project, "-C", str(project.root), *listing))))


async def untracked_among(project: Project, paths: Sequence[str]) -> list[str]:
    """Git refuses to merge a branch that would write over one of these."""
    listed = await run_git(project, "ls-files", "--others", "--exclude-standard", "-z")
    return sorted(set(split_z(listed)) & set(paths))
