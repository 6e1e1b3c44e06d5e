"""Which features are in hand on the branch that is checked out."""

from collections.abc import Sequence

from pice_core.git.base import parent_branches
from pice_core.git.repo import Repo, current_branch
from pice_core.state import Summary


async def features_here(repo: Repo, summaries: Sequence[Summary]) -> list[Summary]:
    """Those that ran on this branch, and those that it took along when it was cut from theirs.

    On a trunk, a feature is over once it has passed and HEAD has moved on.
    """
    if not summaries:
        return []
    branch, head = await current_branch(repo.project), await repo.resolve("HEAD")
    parents = await parent_branches(repo, branch)
    forks = {
        name: await repo.ask("merge-base", "HEAD", name) for name in {s.branch for s in summaries} if name in parents
    }

    def is_here(summary: Summary) -> bool:
        if summary.branch != branch:
            return summary.head is not None and summary.head == forks.get(summary.branch or "")
        return bool(parents) or summary.status != "passed" or summary.head == head

    return list(filter(is_here, summaries))
