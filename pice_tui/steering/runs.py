"""The runs that this app started: several at once, each going on by itself once its gates are decided."""

import asyncio
from collections.abc import Awaitable, Callable
from contextvars import ContextVar
from dataclasses import dataclass
from functools import partial

from pice_core import events
from pice_core.errors import PiceError
from pice_core.jobs import Job
from pice_core.state import ERRAND, FeatureState, can_go_on
from pice_tui.steering.background import imported
from pice_tui.steering.board import Board

type Work = Callable[[], Awaitable[object]]


@dataclass
class _Run:
    job: Job | None  # None for work that stops at no gate, and that the daemon cannot take over
    is_shown: bool  # whether its feature comes on screen when it starts
    feature: str = ""  # for a new request, unknown until then
    run_id: str = ""


_CURRENT: ContextVar[_Run] = ContextVar("run")


class Runs:
    def __init__(self, board: Board, report: Callable[[Exception], None]):
        self._board = board
        self._engine = board.engine
        self._report = report
        self._active: dict[asyncio.Task[None], _Run] = {}
        self._held: dict[str, _Run] = {}  # at a gate
        self._engine.observer = self._observe
        board.plan_edited = self._ask_again

    @property
    def count(self) -> int:
        return len(self._active)

    @property
    def can_be_handed_over(self) -> bool:
        return all(run.job for run in self._active.values())

    def is_active(self, feature: str) -> bool:
        return any(run.feature == feature for run in self._active.values())

    def start(self, work: Work, job: Job | None, feature: str = "", *, is_shown: bool = True) -> None:
        self._held.pop(feature, None)
        run = _Run(job, is_shown, feature)
        self._active[task := asyncio.create_task(self._carry_out(run, work))] = run
        task.add_done_callback(self._ended)

    async def _carry_out(self, run: _Run, work: Work) -> None:
        _CURRENT.set(run)
        try:
            await imported("pice_core.phases.launcher")
            state = await work()
            if run.job and isinstance(state, FeatureState) and state.pending_gates:
                self._held[state.feature] = run
        except Exception as error:
            # Once a run has started, the feature's own record tells what stopped it.
            if not (run.run_id and isinstance(error, PiceError)):
                self._report(error)

    def _ended(self, task: asyncio.Task[None]) -> None:
        del self._active[task]
        self._board.wake()

    def _observe(self, event: events.Event, state: FeatureState) -> None:
        run = _CURRENT.get(None)
        if run and isinstance(event, events.RunStarted) and not state.feature.startswith(ERRAND):
            run.feature, run.run_id = state.feature, state.run_id
            if run.is_shown:
                self._board.show(state)
        self._board.wake()

    def go_on(self) -> None:
        """Resume each run whose gates have all been decided, by anyone in any process."""
        for summary in self._board.summaries if self._held else ():
            run = self._held.get(summary.feature)
            if run is None or self.is_active(run.feature):
                continue
            if summary.run_id > run.run_id:  # ids sort by time, so another process has taken it over
                del self._held[run.feature]
            elif summary.run_id == run.run_id and summary.status != "in-progress" and not summary.pending_gates:
                self.start(partial(self._resume, run, can_go_on), run.job, run.feature, is_shown=False)

    def _ask_again(self) -> None:
        """A plan that is edited at its gate needs a new gate: approving the old one would approve the old text."""
        hold, run = self._board.state.hold, self._held.get(self._board.state.feature)
        if run and hold and hold.kind == "plan" and hold.status == "pending":
            self.start(partial(self._resume, run, lambda _: True), run.job, run.feature, is_shown=False)

    async def _resume(self, run: _Run, is_due: Callable[[FeatureState], bool]) -> FeatureState | None:
        from pice_core.daemon import tickets
        from pice_core.daemon.home import DaemonHome

        project, state = self._engine.project, await self._engine.state(run.feature)
        home = DaemonHome(project.env)
        is_daemons = tickets.find(home, project, run.feature) and home.running()
        if run.job is None or state.run_id != run.run_id or is_daemons or not is_due(state):
            return None
        return await run.job.resumed(project.root, state).perform(self._engine)

    async def stop_all(self) -> None:
        self._held.clear()
        for task in self._active:
            task.cancel()
        await asyncio.gather(*self._active, return_exceptions=True)

    async def hand_over(self) -> None:
        """Stop each run, and have the daemon resume it."""
        from pice_core.daemon.client import submit

        project, runs = self._engine.project, [*self._active.values(), *self._held.values()]
        await self.stop_all()
        for run in runs:
            if job := run.job:
                state = await self._engine.state(run.feature) if run.feature else None
                await submit(project, job.resumed(project.root, state) if state else job)
