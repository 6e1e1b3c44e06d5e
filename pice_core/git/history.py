"""Reading commits, and making one as the user."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from pice_core.git.repo import STAGE_LISTED, GitError, Repo, join_z, run_git


class Commit(NamedTuple):
    id: str
    time: int
    message: str
    files: list[str]

    @property
    def subject(self) -> str:
        return self.message.partition("\n")[0]


async def recent_commits(repo: Repo, most: int, *, with_files: bool = False) -> list[Commit]:
    """The newest first, without merges."""
    if await repo.resolve("HEAD") is None:
        return []
    files = ("--name-only", "--no-renames") if with_files else ()
    log = await repo.text("log", "--no-merges", f"--max-count={most}", "--format=%x00%H %ct%x00%B%x00", *files)
    fields = log.split("\0")[1:]
    return [
        Commit(head.split()[0], int(head.split()[1]), message.strip(), names.split("\n")[2:-1] if with_files else [])
        for head, message, names in zip(
            fields[::3], fields[1::3], [f"{n.rstrip()}\n" for n in fields[2::3]], strict=True
        )
    ]


async def commit_count(repo: Repo) -> int:
    return int(await repo.ask("rev-list", "--count", "HEAD") or 0)


async def head_tree(repo: Repo) -> str:
    return await repo.resolve("HEAD^{tree}") or await repo.text("mktree")


async def staged_tree(repo: Repo) -> str:
    with repo.scratch_file() as index:
        if repo.user_index.exists():
            index.write_bytes(repo.user_index.read_bytes())
        return await repo.text("write-tree", index=index)


async def short_status(repo: Repo) -> str:
    return await repo.text("status", "--porcelain", "--branch")


async def commit_as_user(repo: Repo, message: str, trailers: Sequence[str], to_stage: Sequence[str]) -> str:
    """With their hooks and their signature. If it fails, what was staged here is unstaged."""
    project, listed = repo.project, ("--pathspec-from-file=-", "--pathspec-file-nul")
    ends_in_trailers = re.search(r"\n\n(?:[\w-]+: .*\n)+\Z", f"{message}\n")
    text = "\n".join([message, *([] if ends_in_trailers else [""]), *trailers]).encode()
    if to_stage:
        await run_git(project, *STAGE_LISTED, stdin=join_z(to_stage), as_user=True)
    try:
        await run_git(project, "commit", "--quiet", "--cleanup=whitespace", "--file=-", stdin=text, as_user=True)
    except GitError:
        if to_stage:
            await run_git(
                project, "--literal-pathspecs", "reset", "--quiet", *listed, stdin=join_z(to_stage), as_user=True
            )
        raise
    return await repo.text("rev-parse", "HEAD")


async def undo_commit(repo: Repo) -> None:
    """The index and the files stay as they are."""
    parent = await repo.resolve("HEAD^")
    await run_git(repo.project, "update-ref", *(["HEAD", parent] if parent else ["-d", "HEAD"]))
