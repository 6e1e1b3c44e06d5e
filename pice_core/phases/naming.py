"""Which feature a request or a plan stands for."""

from itertools import chain, count
from pathlib import Path

from pice_core import events
from pice_core.errors import PiceError
from pice_core.git.repo import Repo
from pice_core.phases.features import features_here
from pice_core.plans.contract import Contract
from pice_core.plans.plan import Plan
from pice_core.project import Project
from pice_core.state import FeatureState
from pice_core.store.journal import Journal
from pice_core.text import slug, some


async def feature_for(project: Project, journal: Journal, requested: events.Requested, *, resume: bool) -> str:
    """The feature that this same request began, if it is to be resumed; else a name that is free."""
    summaries = await journal.summaries()
    for same in (s for s in summaries if (s.request, s.spec) == (requested.request, requested.spec)):
        if same.plan_path is None:
            return same.feature
        home = project.at(same.worktree)
        # Once it has passed and been committed, the same words ask for new work.
        is_over = same.status == "passed" and same.head != await (await Repo.open(home)).resolve("HEAD")
        if resume and not is_over and (home.root / same.plan_path).is_file():
            return same.feature
    taken = {summary.feature for summary in summaries} | {path.stem for path in project.plan_files()}
    name = slug(requested.request)
    return next(free for free in chain([name], (f"{name}-{n}" for n in count(2))) if free not in taken)


async def plan_here(project: Project, journal: Journal) -> Path | None:
    """The plan executed on this branch. Passed ones count only while no other is open."""
    root = project.root
    executed = [s for s in await journal.summaries() if s.executed and (root / (s.plan_path or "")).is_file()]
    own = await features_here(await Repo.open(project), executed)
    plans = [s.plan_path or "" for s in [s for s in own if s.status != "passed"] or own]
    if len(plans) > 1:
        message = f"This branch has more than one feature: {some(plans)}."
        raise PiceError("ambiguous-feature", message, "Name the plan to evaluate, or give --intent.", plans=plans)
    return root / plans[0] if plans else None


def restart(state: FeatureState, plan: Plan | None) -> list[events.Event]:
    """A plan that has passed, and now has another contract, may be new work under an old name."""
    if not (state.has_passed and state.pin and plan and plan.contract) or plan.contract.as_json == state.pin.contract:
        return []
    before = {criterion.name for criterion in Contract.model_validate_json(state.pin.contract).criteria}
    is_unrelated = plan.title != state.title or before.isdisjoint(each.name for each in plan.contract.criteria)
    return [events.Restarted()] if is_unrelated or state.head != state.pin.head else []
