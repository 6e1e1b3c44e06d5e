"""Whether a verdict still speaks of the working tree."""

import hashlib

from pice_core.errors import PiceError
from pice_core.evaluation import file_kinds
from pice_core.git.diff import changed_entries
from pice_core.git.repo import GitError, Repo
from pice_core.git.snapshot import Snapshot
from pice_core.results import Evaluation


async def is_stale(repo: Repo, evaluation: Evaluation, now: Snapshot) -> bool:
    """Ticking boxes, writing another plan or dismissing a finding changes nothing that was judged."""
    try:
        entries = await changed_entries(repo, evaluation.tree, now.tree)
    except GitError:  # the judged tree has lost objects to `git gc`, so it is not the one here
        return True
    plan = evaluation.plan_trace.plan_path if evaluation.plan_trace else None
    # Running the tests by hand rewrites what they left behind.
    work = (
        e for e in entries if not (file_kinds.is_tool_output(e.path) and (e.path in now.untracked or e.mode == "0"))
    )
    paths = (entry.path.removeprefix(repo.project.prefix) for entry in work)
    if any(path != plan and not file_kinds.is_plan(path) and not file_kinds.is_pices_own(path) for path in paths):
        return True
    return _contract_changed(repo, evaluation)


def _contract_changed(repo: Repo, evaluation: Evaluation) -> bool:
    if evaluation.plan_trace is None:
        return False
    path = repo.project.root / evaluation.plan_trace.plan_path
    if not path.is_file() or hashlib.sha256(path.read_bytes()).hexdigest() == evaluation.plan_trace.plan_sha256:
        return False
    from pice_core.plans.plan import load_plan

    try:
        contract = load_plan(repo.project, path).contract
    except PiceError:
        return True
    return contract is None or contract.digest != evaluation.contract_digest
