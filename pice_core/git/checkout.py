"""What a copy of the working tree needs to know of it."""

from pice_core.git.repo import Repo, split_z


async def ignored_paths(repo: Repo) -> set[str]:
    """From the top of the repository. A folder that is ignored whole is listed alone."""
    listing = ("ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")
    return {path.rstrip("/") for path in split_z(await repo.run(*listing))}
