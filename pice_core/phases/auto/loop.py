"""Rounds until the list is finished, then an evaluation, whose failures become new steps."""

import contextlib
import time
from collections.abc import AsyncIterator
from pathlib import Path

from pice_core import events, verdict
from pice_core.errors import PiceError
from pice_core.evaluation.commands.rounds import project_checks
from pice_core.evaluation.options import Options
from pice_core.evaluation.pipeline import Subject, evaluate
from pice_core.phases import briefs
from pice_core.phases.auto.limits import reached_limit
from pice_core.phases.auto.preparation import check_readiness, prepare_plan
from pice_core.phases.auto.rounds import criticise, execute_step, state_of
from pice_core.phases.auto.todo import Todo
from pice_core.phases.cycle import can_be_repaired, is_blocked, pass_plan_gate
from pice_core.phases.turn import hold_as_blocked, pinned_steps
from pice_core.plans.editing import add_tasks
from pice_core.plans.plan import require_contract
from pice_core.processes import kept_awake
from pice_core.results import Obstacle
from pice_core.run import Run
from pice_core.state import FeatureState

_MOST_NEW_STEPS = 5


async def work_unattended(run: Run, sketch: Path, options: Options, *, yes: bool, with_critic: bool) -> None:
    agent, critic = await check_readiness(run, with_critic=with_critic)
    async with kept_awake(run.project.env):
        await prepare_plan(run, sketch)
        if (run.state.pin is None and not await pass_plan_gate(run, yes=yes)) or is_blocked(run.state):
            return
        await _Loop(run, agent, critic, options).go()


class _Loop:
    def __init__(self, run: Run, agent: str, critic: str | None, options: Options):
        self._run = run
        self._agent = agent
        self._critic = critic
        self._options = options
        self._todo = Todo(run)
        self._first_round = len(run.state.rounds)  # a step that was parked before this run is tried again

    @property
    def _parked(self) -> dict[str, str]:
        return {each.task: each.blocked for each in self._run.state.rounds[self._first_round :] if each.blocked}

    async def go(self) -> None:
        run, todo = self._run, self._todo
        is_first_run = run.state.pin is None
        steps = await pinned_steps(run, require_contract(todo.read()))
        if is_first_run:
            _require_working_checks(run)
        objections = [gate.comment for gate in run.state.evaluation_gates if gate.status == "rejected" and gate.comment]
        add_tasks(todo.path, [f"Mend what the user rejected: {objection}" for objection in objections])
        while True:
            async with self._timed():
                if self._critic and run.state.rounds and not run.state.rounds[-1].is_criticised:
                    await criticise(run, self._critic)
                task = next((t for t in todo.read().tasks if not t.ticked and t.id not in self._parked), None)
                if task is None:
                    if await self._evaluate() and add_tasks(todo.path, _failures(run.state)):
                        continue
                    return
                state_now = await state_of(run, (await run.snapshot()).tree)
                if limit := reached_limit(run.state, run.policy.settings.auto, state_now):
                    await self._stop(limit)
                    return
                await execute_step(run, self._agent, task, steps, briefs.evidence(run.state, or_previous=True))

    async def _stop(self, limit: Obstacle) -> None:
        # Agents also change nothing when the work is done and they have not said so.
        if limit.status == "stalled":
            await self._evaluate()
        if self._run.state.standing not in ("passed", "pending-review"):
            await self._run.emit(events.Stopped(limit))

    async def _evaluate(self) -> bool:
        """True if it failed in a way that further steps could mend."""
        run, plan = self._run, self._todo.read()
        contract = require_contract(plan)
        await evaluate(run, Subject.of(plan, contract), self._options, None)
        is_repairable = can_be_repaired(run.state)
        if self._parked and (is_repairable or run.state.standing == "inconclusive"):
            # What fails may well be what the parked steps were for, so new steps would only be parked too.
            needs = "\n".join(f"{task}: {why}" for task, why in self._parked.items())
            await hold_as_blocked(run, f"The other steps are done, and these are blocked. {needs}", needs)
            return False
        return is_repairable

    @contextlib.asynccontextmanager
    async def _timed(self) -> AsyncIterator[None]:
        """The monotonic clock stands still while the machine sleeps. Waiting out a usage limit is no work either."""
        providers = self._run.providers
        started = time.monotonic() - providers.seconds_waited
        try:
            yield
        finally:
            await self._run.emit(events.Worked(time.monotonic() - providers.seconds_waited - started))


def _require_working_checks(run: Run) -> None:
    """Said once, while the user may still be watching. The plan may be what installs the missing program."""
    checks = {command.run for command in project_checks(run)}
    for result in run.state.pin.before if run.state.pin else []:
        if result.broken and result.run in checks:
            hint = "Mend that, or run `pice auto` again to go on regardless."
            raise PiceError("broken-environment", f"`{result.run}` cannot run: {result.broken}.", hint)


def _failures(state: FeatureState) -> list[str]:
    findings = state.evaluation.findings if state.evaluation else []
    failures = list(filter(verdict.is_failure, findings)) or [f for f in findings if f.severity == "fail"]
    steps = [f"Mend: {failure.headline}" for failure in failures[:_MOST_NEW_STEPS]]
    return steps or ["Mend what the last evaluation found."]
