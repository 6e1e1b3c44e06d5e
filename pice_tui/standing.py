"""What has become of a feature since its last run, which its own record cannot tell."""

import asyncio
from collections.abc import Sequence

from pice_core.engine import Engine
from pice_core.errors import PiceError
from pice_core.state import FeatureState, Summary

_MOST_CHECKED = 3  # each costs a snapshot of the working tree


async def is_stale(engine: Engine, state: FeatureState) -> bool:
    evaluation = state.evaluation
    return bool(evaluation and evaluation.finished_at and await engine.is_stale(evaluation))


async def stale_passes(engine: Engine, summaries: Sequence[Summary]) -> set[str]:
    """Among the newest features that passed on this very commit. The passes before it are history."""
    if not (passed := [summary for summary in summaries if summary.status == "passed"]):
        return set()
    from pice_core.git.repo import Repo

    head = await (await Repo.open(engine.project)).resolve("HEAD")
    states = [await engine.state(s.feature) for s in [s for s in passed if s.head == head][:_MOST_CHECKED]]
    answers = await asyncio.gather(*(is_stale(engine, state) for state in states))
    return {state.feature for state, stale in zip(states, answers, strict=True) if stale}


async def is_committed(engine: Engine, state: FeatureState, *, stale: bool) -> bool:
    """HEAD has a passed feature's files as they were judged, or later commits have gone on from them."""
    if state.status != "passed" or (evaluation := state.evaluation) is None:
        return False
    from pice_core.evaluation.file_kinds import bears_secrets
    from pice_core.git.diff import changed_entries
    from pice_core.git.history import head_tree
    from pice_core.git.repo import GitError, Repo

    repo = await Repo.open(engine.project)
    head = await head_tree(repo)
    left = {engine.project.prefix + file.path for file in evaluation.files if not bears_secrets(file.path)}
    try:
        left &= {entry.path for entry in await changed_entries(repo, evaluation.tree, head)}
        if left and stale and state.head and not state.worktree:
            left -= {entry.path for entry in await changed_entries(repo, state.head, head)}
    except GitError:  # what it was judged on is gone
        return False
    return not left


async def is_going_on(engine: Engine, state: FeatureState) -> bool:
    """Whether the daemon is about to take the run past its gates, or has done so since `state` was read."""
    from pice_core.daemon.waiting import is_at_rest

    try:
        return not await is_at_rest(engine, state)
    except PiceError:  # the daemon is gone
        return False
