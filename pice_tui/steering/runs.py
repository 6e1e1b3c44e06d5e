"""The runs that this app started: several at once, each going on by itself once its gates are decided."""

import asyncio
import importlib
from collections.abc import Awaitable, Callable
from contextvars import ContextVar
from dataclasses import dataclass, field
from functools import partial

from pice_core import events
from pice_core.errors import PiceError
from pice_core.results import Gate
from pice_core.state import FeatureState
from pice_tui.steering.board import Board
from pice_tui.steering.sheet import off_loop

Work = Callable[[], Awaitable[FeatureState]]


@dataclass
class _Job:
    work: Work
    is_shown: bool  # whether its feature comes on screen when it starts
    feature: str = ""  # for a new request, unknown until then
    run_id: str = ""
    gate_ids: list[str] = field(default_factory=list)  # where it stopped


_CURRENT: ContextVar[_Job] = ContextVar("job")


class Runs:
    def __init__(self, board: Board, report: Callable[[Exception], None]):
        self._board = board
        self._engine = board.engine
        self._report = report
        self._active: dict[asyncio.Task[None], _Job] = {}
        self._held: dict[str, _Job] = {}
        self._engine.observer = self._observe
        board.plan_edited = self.ask_again

    @property
    def count(self) -> int:
        return len(self._active)

    def is_active(self, feature: str) -> bool:
        return any(job.feature == feature for job in self._active.values())

    def ask_again(self) -> None:
        """A plan that is edited at its gate needs a new gate: approving the old one would approve the old text."""
        state, plan = self._board.state, self._board.plan_file
        is_at_gate = state.hold and state.hold.kind == "plan" and state.hold.status == "pending"
        if plan and is_at_gate and state.feature in self._held:
            self.start(partial(self._engine.run, plan), state.feature, is_shown=False)

    def start(self, work: Work, feature: str = "", *, is_shown: bool = True) -> None:
        self._held.pop(feature, None)
        job = _Job(work, is_shown, feature)
        self._active[task := asyncio.create_task(self._carry_out(job))] = job
        task.add_done_callback(self._ended)

    async def _carry_out(self, job: _Job) -> None:
        _CURRENT.set(job)
        try:
            await off_loop(importlib.import_module, "pice_core.phases.launcher")
            await job.work()
            if job.gate_ids:
                self._held[job.feature] = job
        except Exception as error:
            # Once a run has started, the feature's own record tells what stopped it.
            if not (job.run_id and isinstance(error, PiceError)):
                self._report(error)

    def _ended(self, task: asyncio.Task[None]) -> None:
        del self._active[task]
        self._board.wake()

    def _observe(self, event: events.Event, state: FeatureState) -> None:
        job = _CURRENT.get(None)
        if job and isinstance(event, events.RunStarted):
            job.feature, job.run_id = state.feature, state.run_id
            if job.is_shown:
                self._board.show(state)
        elif job and isinstance(event, events.PhaseStarted | events.Held | events.EvaluationUpdated):
            job.gate_ids = [gate.id for gate in state.pending_gates]
        self._board.wake()

    def go_on(self) -> None:
        """Resume each run whose gates have all been decided, by anyone in any process."""
        for summary in self._board.summaries if self._held else ():
            if (job := self._held.get(summary.feature)) and not self.is_active(job.feature):
                if summary.run_id > job.run_id:  # ids sort by time
                    del self._held[job.feature]  # another process has taken it over
                elif summary.run_id == job.run_id and summary.status != "in-progress" and not summary.pending_gates:
                    self.start(partial(self._resume, job), job.feature, is_shown=False)

    async def _resume(self, job: _Job) -> FeatureState:
        state = await self._engine.state(job.feature)
        rejected = [gate for gate in state.gates if gate.id in job.gate_ids and gate.status == "rejected"]
        if state.run_id != job.run_id or state.outcome == "passed" or _is_final_no(rejected):
            return state
        if state.plan_path and (state.command == "run" or rejected):
            return await self._engine.run(self._engine.project.root / state.plan_path)
        _CURRENT.get().work = job.work
        return await job.work() if state.outcome == "pending" and not rejected else state

    async def stop_all(self) -> None:
        self._held.clear()
        self._engine.observer = None
        for task in self._active:
            task.cancel()
        await asyncio.gather(*self._active, return_exceptions=True)


def _is_final_no(rejected: list[Gate]) -> bool:
    return any(not gate.comment for gate in rejected)
