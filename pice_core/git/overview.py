"""The state of the working tree, in counts."""

from typing import NamedTuple

from pice_core.git.repo import run_git, split_z
from pice_core.project import Project


class Overview(NamedTuple):
    branch: str | None
    staged: int
    unstaged: int
    untracked: int


async def overview(project: Project) -> Overview:
    rows = split_z(
        await run_git(project, "status", "--porcelain=v2", "--branch", "--no-ahead-behind", "--no-renames", "-z")
    )
    branch = next(row.split(" ", 2)[2] for row in rows if row.startswith("# branch.head "))
    tracked = [row[2:4] for row in rows if row[0] in "1u"]
    return Overview(
        branch=None if branch == "(detached)" else branch,
        staged=sum(state[0] != "." for state in tracked),
        unstaged=sum(state[1] != "." for state in tracked),
        untracked=sum(row[0] == "?" for row in rows),
    )
