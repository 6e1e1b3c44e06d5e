"""The one door through which front ends reach the engine.

Reading state must start fast, so what it does not need is imported where it is used.
"""

import asyncio
from collections.abc import AsyncIterator, Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, Self

from msgspec.structs import replace

from pice_core import events
from pice_core.errors import PiceError
from pice_core.evaluation.options import Options
from pice_core.gates import audit, decisions
from pice_core.git.overview import Overview, overview
from pice_core.metrics.refresh import refresh_metrics
from pice_core.plans.cards import PlanCard, plan_cards
from pice_core.project import Project
from pice_core.results import Decision, Evaluation, Gate
from pice_core.state import ERRAND, INTERRUPTED, FeatureState, Observer, Summary, apply, is_resumable
from pice_core.store.journal import Journal
from pice_core.store.locks import is_locked
from pice_core.store.logs import log_path
from pice_core.store.manifests import write_manifest

if TYPE_CHECKING:
    from pice_core.evaluation.commands.preview import Step
    from pice_core.evaluation.seams_alone import Checked
    from pice_core.git.diff import FileDiff
    from pice_core.phases.errands.desk import Errands
    from pice_core.phases.launcher import Launcher
    from pice_core.plans.plan import Plan
    from pice_core.secrets.masking import Masker

_DEFAULTS = Options()
_CANCEL_WAIT_SECS = 15


class WaitingGate(NamedTuple):
    feature: str
    gate: Gate  # without its detail, which the feature's state holds


class Engine:
    """`observer` hears each event of the runs that this engine starts. `changes` tells of all processes' work."""

    def __init__(self, project: Project, observer: Observer | None = None):
        self.project = project
        self.observer = observer
        self.journal = Journal(project.state_dir)

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.journal.close()

    # Starting work. Each returns at a verdict or a gate, and raises PiceError if it cannot get there.

    async def plan(self, request: str, spec: Path | None = None) -> FeatureState:
        return await self._launcher().plan(request, spec)

    async def revise(self, plan: Path, comment: str) -> FeatureState:
        return await self._launcher().revise(plan, comment)

    async def execute(self, plan: Path, options: Options = _DEFAULTS) -> FeatureState:
        return await self._launcher().execute(plan, options)

    async def evaluate(self, plan: Path | None, options: Options = _DEFAULTS) -> FeatureState:
        return await self._launcher().evaluate(plan, options)

    async def evaluate_intent(self, intent: str, command: str | None, options: Options = _DEFAULTS) -> FeatureState:
        return await self._launcher().evaluate_intent(intent, command, options)

    async def run(
        self, what: str | Path, spec: Path | None = None, options: Options = _DEFAULTS, *, yes: bool = False
    ) -> FeatureState:
        """From a request or a plan. Called again, as after a gate is decided, it goes on where it stopped."""
        return await self._launcher().run(what, spec, options, yes=yes)

    async def auto(self, sketch: Path | None, options: Options, *, yes: bool, with_critic: bool) -> FeatureState:
        return await self._launcher().auto(sketch, options, yes=yes, with_critic=with_critic)

    async def check_readiness(self, options: Options, *, with_critic: bool) -> None:
        """What `auto` checks first, for a caller that is about to hand it to the daemon."""
        await self._launcher().check_readiness(options, with_critic=with_critic)

    async def roll_back(self, number: int) -> FeatureState:
        return await self._launcher().roll_back(number)

    async def check_seams(self, base: str | None) -> Checked:
        from pice_core.evaluation.seams_alone import check_working_tree

        return await check_working_tree(self.project, self.journal, base)

    def errands(self) -> Errands:
        from pice_core.phases.errands.desk import Errands

        return Errands(self.project, self.journal, self._observe)

    def _launcher(self) -> Launcher:
        from pice_core.phases.launcher import Launcher

        return Launcher(self.project, self.journal, self._observe)

    def _observe(self, event: events.Event, state: FeatureState) -> None:
        if isinstance(event, events.PhaseStarted | events.RunEnded):
            write_manifest(self.project, state)
        if self.observer:
            self.observer(event, state)

    async def cancel(self, feature: str) -> bool:
        """Stop a run in any process, or keep a stopped one from being resumed. False if there was neither."""
        state = await self.state(feature)
        if not state.running and (state.cancel_requested or not is_resumable(state)):
            return False
        state = await self._append(feature, lambda _: [events.CancelRequested()])
        for _ in range(_CANCEL_WAIT_SECS * 20):
            if not is_locked(self.project.state_dir, feature):
                await self._end_leftovers(state.run_id)
                return True
            await asyncio.sleep(0.05)
        raise PiceError("cancel-timed-out", f"{feature} was asked to stop, and is still running.")

    async def _end_leftovers(self, run_id: str) -> None:
        """A run whose owner was killed may have left an agent or a command at work."""
        from pice_core.host.sandboxes.container import Container, started_box
        from pice_core.processes import end_marked

        await end_marked(run_id)
        if box := started_box(self.project):
            await Container(self.project, box, [], run_id).sweep()

    # People's decisions

    async def decide(self, gate_id: str, decision: Decision, comment: str | None = None) -> FeatureState:
        owners = [s.feature for s in await self.journal.summaries() if gate_id.startswith(f"{s.feature}:")]
        if not owners:
            raise decisions.conflict(f"There is no gate {gate_id}.")
        who, said = decisions.user_name(self.project), self._masker().text(comment) if comment else None
        return await self._append(
            max(owners, key=len), lambda state: decisions.decide(state, gate_id, decision, who, said)
        )

    async def overrule(self, feature: str, layer: str | None, reason: str) -> FeatureState:
        from pice_core.gates.overruling import overrule

        await self.state(feature)
        who, said = decisions.user_name(self.project), self._reason(reason)
        return await self._append(feature, lambda state: overrule(state, layer, who, said))

    async def dismiss(self, feature: str | None, finding_id: str, reason: str, base: str | None = None) -> str | None:
        """It counts from the next evaluation on. Returns the policy file that was written, if any.

        With no feature, the finding is one that `check_seams` gives.
        """
        from pice_core.evaluation.dismissals import write_dismissal

        source = (await self.state(feature)).evaluation if feature else (await self.check_seams(base)).report
        finding = next((each for each in (source.findings if source else []) if each.id == finding_id), None)
        if finding is None:
            hint = "`pice findings list` and `pice seams` show the findings that stand."
            raise PiceError("finding-not-found", f"There is no finding {finding_id}.", hint)
        who, said = decisions.user_name(self.project), self._reason(reason)
        file = write_dismissal(self.project.at(getattr(source, "worktree", None)), finding, said, who)
        await self._append(feature or f"{ERRAND}seams", lambda _: [events.FindingDismissed(finding_id, said, who)])
        return file

    def _reason(self, reason: str) -> str:
        from pice_core.text import printable

        if not (said := printable(reason).strip()):
            raise PiceError("missing-reason", "This needs a reason, which goes on record.", 'Add --reason "…".')
        return self._masker().text(said)

    def _masker(self) -> Masker:
        from pice_core.secrets.masking import Masker

        return Masker.of(self.project)

    async def _append(self, feature: str, make: Callable[[FeatureState], Sequence[events.Event]]) -> FeatureState:
        state = await self.journal.append(feature, make)
        write_manifest(self.project, state)
        await refresh_metrics(self.project, self.journal)
        return state

    async def record(self, errand: str, news: Sequence[events.Event]) -> None:
        """Journal something that was done outside any feature."""
        if news:
            await self._append(ERRAND + errand, lambda _: news)

    # Reading

    async def changes(self) -> AsyncIterator[set[str]]:
        async for changed in self.journal.changes():
            if features := {feature for feature in changed if not feature.startswith(ERRAND)}:
                yield features

    def log_path(self, feature: str) -> Path:
        return log_path(self.project.state_dir, feature)

    async def state(self, feature: str) -> FeatureState:
        state = await self.journal.state(feature)
        if state and state.running and not is_locked(self.project.state_dir, feature):
            # Read again, as it may have ended of itself just now.
            state = await self.journal.state(feature)
            if state and state.running:
                state = apply(state, events.RunEnded(INTERRUPTED, at=state.updated_at))
        if state is None:
            hint = "`pice status` lists the features."
            raise PiceError("feature-not-found", f"There is no feature {feature}.", hint, feature_id=feature)
        return state

    async def summaries(self) -> list[Summary]:
        """The most recently changed first. Gates whose time is up are decided on the way."""
        summaries = await self.journal.summaries()
        if late := [s.feature for s in summaries if any(map(decisions.is_overdue, s.pending_gates))]:
            for feature in late:
                await self._append(feature, decisions.overdue)
            summaries = await self.journal.summaries()
        return [
            replace(s, status=(await self.state(s.feature)).status) if s.status == "in-progress" else s
            for s in summaries
            if not s.is_blank
        ]

    async def waiting_gates(self, feature: str | None = None) -> list[WaitingGate]:
        """Of one feature or of all, the oldest first."""
        summaries = [summary for summary in await self.summaries() if feature in (None, summary.feature)]
        gates = [WaitingGate(summary.feature, gate) for summary in summaries for gate in summary.pending_gates]
        return sorted(gates, key=lambda waiting: waiting.gate.requested_at)

    async def gate_decisions(self, feature: str | None) -> list[audit.DecisionRow]:
        return await audit.gate_decisions(self.journal, feature)

    async def audited_actions(self, feature: str | None) -> list[audit.ActionRow]:
        return await audit.audited_actions(self.journal, feature)

    async def plan_cards(self, summaries: Sequence[Summary]) -> list[PlanCard]:
        return await plan_cards(self.project, self.journal, filter(None, (summary.plan_path for summary in summaries)))

    async def git_overview(self) -> Overview | None:
        return await overview(self.project) if self.project.git_root else None

    async def is_stale(self, evaluation: Evaluation) -> bool:
        from pice_core.evaluation.staleness import is_stale
        from pice_core.git.repo import Repo
        from pice_core.git.snapshot import take_snapshot
        from pice_core.store.by_products import by_products

        repo = await Repo.open(self.project.at(evaluation.worktree))
        try:
            return await is_stale(repo, evaluation, await take_snapshot(repo, await by_products(self.journal)))
        except PiceError as error:
            if error.status == "unresolved-conflicts":
                return True
            raise

    async def diff(self, evaluation: Evaluation) -> list[FileDiff]:
        return await self.diff_between(evaluation.base.tree, evaluation.tree)

    async def diff_between(self, old_tree: str, new_tree: str) -> list[FileDiff]:
        """With secrets masked, and the files that hold them left out."""
        import dataclasses

        from pice_core.evaluation.file_kinds import bears_secrets
        from pice_core.git.diff import diff_trees
        from pice_core.git.repo import Repo

        files = await diff_trees(await Repo.open(self.project), old_tree, new_tree)
        mask = self._masker().text
        shown = (file for file in files if not bears_secrets(file.path) and not bears_secrets(file.old_path))
        return [dataclasses.replace(file, patch=mask(file.patch)) for file in shown]

    def plan_file(self, feature: FeatureState | Summary) -> Path | None:
        return self.project.at(feature.worktree).root / feature.plan_path if feature.plan_path else None

    def read_plan(self, path: Path) -> Plan:
        from pice_core.plans.plan import load_plan

        return load_plan(self.project, path)

    def preview(self, plan: Plan | None) -> list[Step]:
        """Exactly what evaluating this plan would run."""
        from pice_core.config.policy import PolicyFiles, load_policy
        from pice_core.evaluation.commands.preview import preview

        return preview(load_policy(PolicyFiles(self.project)), plan.contract if plan else None)
