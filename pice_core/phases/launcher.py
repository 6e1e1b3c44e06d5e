"""Each thing that a user can start, from its arguments to its last event."""

import contextlib
from collections.abc import AsyncIterator, Sequence
from contextlib import AbstractAsyncContextManager
from itertools import chain, count
from pathlib import Path

from pice_core import events
from pice_core.config.policy import PolicyFiles, load_policy
from pice_core.errors import PiceError
from pice_core.evaluation.options import Options
from pice_core.evaluation.pipeline import Subject, evaluate
from pice_core.git.repo import Repo, current_branch
from pice_core.phases.cycle import cycle, heed_plan_gate
from pice_core.phases.features import features_here
from pice_core.phases.implementing import implement
from pice_core.phases.planning import write_plan
from pice_core.phases.running import open_run
from pice_core.phases.worktrees import commit_progress, features_worktree, set_up
from pice_core.plans.contract import Contract, general_contract, intent_contract
from pice_core.plans.plan import Plan, load_plan, require_contract
from pice_core.plans.spec import read_spec
from pice_core.project import Project
from pice_core.results import Base
from pice_core.run import Run
from pice_core.secrets.masking import Masker, known_secrets
from pice_core.state import AUTO_FEATURE, ERRAND, FeatureState, Observer
from pice_core.store.journal import Journal
from pice_core.text import printable, slug, some

_DEFAULTS = Options()


class Launcher:
    """Starts one run, in the project or in its feature's worktree."""

    def __init__(self, project: Project, journal: Journal, observer: Observer | None):
        self._project = project
        self._journal = journal
        self._observer = observer

    def _open(
        self, feature: str, command: str, options: Options = _DEFAULTS
    ) -> AbstractAsyncContextManager[tuple[Run, Base | None]]:
        return open_run(self._project, self._journal, feature, command, options, self._observer)

    async def _move_to_worktree(self, feature: str, options: Options, files: Sequence[Path]) -> None:
        """Go on in the feature's worktree: the one that it has, or a new one if that is asked for."""
        state = await self._journal.state(feature)
        self._project = self._project.at(state.worktree if state else None)
        if options.worktree and not self._project.is_worktree:
            if state and state.pin and state.status != "passed":
                raise PiceError(
                    "already-executed", f"{feature} was begun in this working tree.", "Leave out --worktree."
                )
            names = [self._project.name_of(path) for path in files if path.exists()]
            self._project = await features_worktree(load_policy(PolicyFiles(self._project)), feature, names)

    @contextlib.asynccontextmanager
    async def _building(self, feature: str, command: str, options: Options) -> AsyncIterator[tuple[Run, Base | None]]:
        """A run that changes files. In a worktree it starts with the set-up, and ends with a commit."""
        async with self._open(feature, command, options) as (run, base):
            if self._project.is_worktree and run.state.pin is None:
                await set_up(run, self._project.root)
            yield run, base
            if self._project.is_worktree:
                await commit_progress(run)

    async def plan(self, request: str, spec: Path | None) -> FeatureState:
        requested = self._requested(request, spec)
        async with self._open(await self._feature_for(requested, resume=False), "plan") as (run, _):
            await run.emit(requested)
            await write_plan(run)
        return run.state

    async def revise(self, path: Path, comment: str) -> FeatureState:
        plan = await self._load(path)
        async with self._open(plan.feature, "plan") as (run, _):
            await run.emit(events.PlanRead(plan.name, plan.title))
            await write_plan(run, comment)
        return run.state

    async def execute(self, path: Path, options: Options) -> FeatureState:
        plan = await self._load(path)
        contract = require_contract(plan)
        async with self._open(plan.feature, "execute", options) as (run, _):
            await run.emit(*_restart(run.state, plan), events.PlanRead(plan.name, plan.title))
            await heed_plan_gate(run)
            await implement(run, plan, contract, by_layer=options.by_layer)
        return run.state

    async def run(self, what: str | Path, spec: Path | None, options: Options, *, yes: bool) -> FeatureState:
        opening: events.Event
        plan = None
        if isinstance(what, Path):
            plan = await self._load(what)
            require_contract(plan)
            feature, opening = plan.feature, events.PlanRead(plan.name, plan.title)
        else:
            opening = self._requested(what, spec)
            feature = await self._feature_for(opening, resume=True)
        await self._move_to_worktree(feature, options, [path for path in (what, spec) if isinstance(path, Path)])
        async with self._building(feature, "run", options) as (run, base):
            await run.emit(*_restart(run.state, plan), opening)
            await cycle(run, options, base, yes=yes)
        return run.state

    async def auto(self, sketch: Path | None, options: Options, *, yes: bool, with_critic: bool) -> FeatureState:
        from pice_core.phases.auto.loop import work_unattended
        from pice_core.phases.auto.preparation import SKETCH_FILE
        from pice_core.phases.auto.todo import TODO_FILE

        sketch = sketch or self._project.root / SKETCH_FILE
        await self._move_to_worktree(AUTO_FEATURE, options, [self._project.root / TODO_FILE])
        async with self._building(AUTO_FEATURE, "auto", options) as (run, _):
            await work_unattended(run, sketch, options, yes=yes, with_critic=with_critic)
        return run.state

    async def check_readiness(self, options: Options, *, with_critic: bool) -> None:
        from pice_core.phases.auto.preparation import check_readiness

        async with self._open(f"{ERRAND}readiness", "auto", options) as (run, _):
            await check_readiness(run, with_critic=with_critic)

    async def roll_back(self, number: int) -> FeatureState:
        from pice_core.phases.auto.checkpoints import roll_back

        await self._move_to_worktree(AUTO_FEATURE, _DEFAULTS, [])
        async with self._open(AUTO_FEATURE, "rollback") as (run, _):
            await roll_back(run, number)
        return run.state

    async def evaluate(self, path: Path | None, options: Options) -> FeatureState:
        if path is None:
            branch = await current_branch(self._project)
            if (path := await self._plan_here()) is None:
                return await self._evaluate_without_plan(branch, options)
        plan = await self._load(path)
        contract = require_contract(plan, "no-contract-section", exit_code=2)
        async with self._open(plan.feature, "evaluate", options) as (run, base):
            await run.emit(events.PlanRead(plan.name, plan.title))
            await evaluate(run, Subject(contract.feature or plan.title, contract, plan), options, base)
        return run.state

    async def evaluate_intent(self, intent: str, command: str | None, options: Options) -> FeatureState:
        intent = self._requested(intent, None).request
        async with self._open(f"intent-{slug(intent)}", "evaluate", options) as (run, base):
            await evaluate(run, Subject(intent, intent_contract(intent, command)), options, base)
        return run.state

    async def _evaluate_without_plan(self, branch: str | None, options: Options) -> FeatureState:
        title = f"Changes on {branch or 'a detached HEAD'}"
        async with self._open(f"changes-on-{slug(branch or 'head', words=12)}", "evaluate", options) as (
            run,
            base,
        ):
            contract = general_contract("A change with no plan", run.policy.workflow.defaults.tier)
            await evaluate(run, Subject(title, contract), options, base)
        return run.state

    def _requested(self, request: str, spec: Path | None) -> events.Requested:
        if not (request := printable(request).strip()):
            raise PiceError("empty-request", "The request is empty.", "Say what should change.", exit_code=2)
        if spec:
            read_spec(spec)
        masker = Masker(known_secrets(self._project.root, self._project.env))
        return events.Requested(masker.text(request), self._project.name_of(spec) if spec else None)

    async def _feature_for(self, requested: events.Requested, *, resume: bool) -> str:
        """The feature that this same request began, if it is to be resumed; else a name that is free."""
        summaries = await self._journal.summaries()
        for same in (s for s in summaries if (s.request, s.spec) == (requested.request, requested.spec)):
            if same.plan_path is None:
                return same.feature
            home = self._project.at(same.worktree)
            # Once it has passed and been committed, the same words ask for new work.
            is_over = same.status == "passed" and same.head != await (await Repo.open(home)).resolve("HEAD")
            if resume and not is_over and (home.root / same.plan_path).is_file():
                return same.feature
        taken = {summary.feature for summary in summaries} | {path.stem for path in self._project.plan_files()}
        name = slug(requested.request)
        return next(free for free in chain([name], (f"{name}-{n}" for n in count(2))) if free not in taken)

    async def _load(self, path: Path) -> Plan:
        """The plan as it stands where its feature lives, which may be a worktree."""
        state = await self._journal.state(path.stem)
        if state and state.plan_path and (home := self._project.at(state.worktree)) is not self._project:
            self._project, path = home, home.root / state.plan_path
        plan = load_plan(self._project, path)
        other = state.plan_path if state and state.pin else None
        if other and other != plan.name and (self._project.root / other).is_file():
            message = f"{plan.name} has the same name as {other}, which has been executed."
            raise PiceError("feature-id-taken", message, "A plan's file name is its feature's id: rename one.")
        return plan

    async def _plan_here(self) -> Path | None:
        """The plan executed on this branch. Passed ones count only while no other is open."""
        root = self._project.root
        executed = [s for s in await self._journal.summaries() if s.executed and (root / (s.plan_path or "")).is_file()]
        own = await features_here(await Repo.open(self._project), executed)
        plans = [s.plan_path or "" for s in [s for s in own if s.status != "passed"] or own]
        if len(plans) > 1:
            message = f"This branch has more than one feature: {some(plans)}."
            raise PiceError("ambiguous-feature", message, "Name the plan to evaluate, or give --intent.", plans=plans)
        return root / plans[0] if plans else None


def _restart(state: FeatureState, plan: Plan | None) -> list[events.Event]:
    """A plan that has passed, and now has another contract, may be new work under an old name."""
    if not (state.has_passed and state.pin and plan and plan.contract) or plan.contract.as_json == state.pin.contract:
        return []
    before = {criterion.name for criterion in Contract.model_validate_json(state.pin.contract).criteria}
    is_unrelated = plan.title != state.title or before.isdisjoint(each.name for each in plan.contract.criteria)
    return [events.Restarted()] if is_unrelated or state.head != state.pin.head else []
