"""Each thing that a user can start, from its arguments to its last event."""

import contextlib
from collections.abc import AsyncIterator
from pathlib import Path

from pice_core import events
from pice_core.errors import PiceError
from pice_core.evaluation.options import Options
from pice_core.evaluation.pipeline import Subject, evaluate
from pice_core.git.repo import current_branch
from pice_core.phases.cycle import cycle, heed_plan_gate
from pice_core.phases.implementing import implement
from pice_core.phases.naming import feature_for, plan_here, restart
from pice_core.phases.placement import Placement
from pice_core.phases.planning import write_plan
from pice_core.phases.running import open_run
from pice_core.phases.worktrees import commit_progress, set_up_once
from pice_core.plans.contract import general_contract, intent_contract
from pice_core.plans.plan import Plan, load_plan, require_contract
from pice_core.plans.spec import read_spec
from pice_core.project import Project
from pice_core.results import Base
from pice_core.run import Run
from pice_core.secrets.masking import Masker
from pice_core.state import AUTO_FEATURE, ERRAND, FeatureState, Observer
from pice_core.store.journal import Journal
from pice_core.text import printable, slug

_DEFAULTS = Options()


class Launcher:
    """Starts one run, in the project or in its feature's worktree."""

    def __init__(self, project: Project, journal: Journal, observer: Observer | None):
        self._project = project
        self._journal = journal
        self._observer = observer
        self._placement = Placement(project, journal)

    @contextlib.asynccontextmanager
    async def _open(
        self, feature: str, command: str, options: Options = _DEFAULTS
    ) -> AsyncIterator[tuple[Run, Base | None]]:
        """In a worktree, a run that builds starts with the set-up and ends with a commit."""
        async with open_run(self._project, self._journal, feature, command, options, self._observer) as (run, base):
            builds_apart = run.project.is_worktree and command in ("run", "auto") and not feature.startswith(ERRAND)
            if builds_apart:
                await set_up_once(run)
            yield run, base
            if builds_apart:
                await commit_progress(run)

    async def plan(self, request: str, spec: Path | None) -> FeatureState:
        requested = self._requested(request, spec)
        feature = await feature_for(self._project, self._journal, requested, resume=False)
        async with self._open(feature, "plan") as (run, _):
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
            await run.emit(*restart(run.state, plan), events.PlanRead(plan.name, plan.title))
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
            feature = await feature_for(self._project, self._journal, opening, resume=True)
        files = [path for path in (what, spec) if isinstance(path, Path)]
        self._project = await self._placement.of(feature, in_worktree=options.worktree, files=files)
        async with self._open(feature, "run", options) as (run, base):
            await run.emit(*restart(run.state, plan), opening)
            await cycle(run, options, base, yes=yes)
        return run.state

    async def auto(self, sketch: Path | None, options: Options, *, yes: bool, with_critic: bool) -> FeatureState:
        from pice_core.phases.auto.loop import work_unattended
        from pice_core.phases.auto.preparation import SKETCH_FILE
        from pice_core.phases.auto.todo import TODO_FILE

        sketch = sketch or self._project.root / SKETCH_FILE
        self._project = await self._placement.of_unattended(
            AUTO_FEATURE, sketch, TODO_FILE, in_worktree=options.worktree
        )
        async with self._open(AUTO_FEATURE, "auto", options) as (run, _):
            await work_unattended(run, sketch, options, yes=yes, with_critic=with_critic)
        return run.state

    async def check_readiness(self, options: Options, *, with_critic: bool) -> None:
        from pice_core.phases.auto.preparation import check_readiness

        async with self._open(f"{ERRAND}readiness", "auto", options) as (run, _):
            await check_readiness(run, with_critic=with_critic)

    async def roll_back(self, number: int) -> FeatureState:
        from pice_core.phases.auto.checkpoints import roll_back

        self._project = await self._placement.of(AUTO_FEATURE)
        async with self._open(AUTO_FEATURE, "rollback") as (run, _):
            await roll_back(run, number)
        return run.state

    async def evaluate(self, path: Path | None, options: Options) -> FeatureState:
        if path is None:
            branch = await current_branch(self._project)
            if (path := await plan_here(self._project, self._journal)) is None:
                return await self._evaluate_without_plan(branch, options)
        plan = await self._load(path)
        contract = require_contract(plan, "no-contract-section", exit_code=2)
        async with self._open(plan.feature, "evaluate", options) as (run, base):
            await run.emit(events.PlanRead(plan.name, plan.title))
            await evaluate(run, Subject.of(plan, contract), options, base)
        return run.state

    async def evaluate_intent(self, intent: str, command: str | None, options: Options) -> FeatureState:
        intent = self._requested(intent, None).request
        async with self._open(f"intent-{slug(intent)}", "evaluate", options) as (run, base):
            await evaluate(run, Subject(intent, intent_contract(intent, command)), options, base)
        return run.state

    async def _evaluate_without_plan(self, branch: str | None, options: Options) -> FeatureState:
        title = f"Changes on {branch or 'a detached HEAD'}"
        feature = f"changes-on-{slug(branch or 'head', words=12)}"
        async with self._open(feature, "evaluate", options) as (run, base):
            contract = general_contract("A change with no plan", run.policy.workflow.defaults.tier)
            await evaluate(run, Subject(title, contract), options, base)
        return run.state

    def _requested(self, request: str, spec: Path | None) -> events.Requested:
        if not (request := printable(request).strip()):
            raise PiceError("empty-request", "The request is empty.", "Say what should change.", exit_code=2)
        if spec:
            read_spec(spec)
        masker = Masker.of(self._project)
        return events.Requested(masker.text(request), self._project.name_of(spec) if spec else None)

    async def _load(self, path: Path) -> Plan:
        """The plan as it stands where its feature lives, which may be a worktree."""
        state = await self._journal.state(path.stem)
        if state and state.plan_path and self._project.at(state.worktree) is not self._project:
            self._project = await self._placement.of(path.stem)
            path = self._project.root / state.plan_path
        plan = load_plan(self._project, path)
        other = state.plan_path if state and state.pin else None
        if other and other != plan.name and (self._project.root / other).is_file():
            message = f"{plan.name} has the same name as {other}, which has been executed."
            raise PiceError("feature-id-taken", message, "A plan's file name is its feature's id: rename one.")
        return plan
