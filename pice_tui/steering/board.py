"""What the screen shows: one selection, kept current with every process's work and with the files."""

import asyncio
import contextlib
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

from pice_core.engine import Engine, WaitingGate
from pice_core.errors import PiceError
from pice_core.project import Project
from pice_core.results import WHOLE_CHANGE, Evaluation, Gate, Judgement, Obstacle
from pice_core.stamps import timestamp
from pice_core.state import FeatureState, Summary
from pice_tui import standing, wording
from pice_tui.steering.background import off_loop, wait_up_to
from pice_tui.steering.sheet import Sheet, read_sheet, signature
from pice_tui.steering.tree import tree_changes

SETTLE_SECS = 0.7
_LOOK_SECS = 0.5
_REST_PER_LAYER_SECS, _MOST_REST_SECS = 0.005, 0.2
_OCCASIONS = {"passed": "on_complete", "failed": "on_failure", "inconclusive": "on_failure"}
_NO_FEATURE = FeatureState(feature="")


class _Judged(NamedTuple):
    feature: str
    finished_at: str


class Board:
    def __init__(self, engine: Engine, changed: Callable[[], None], announce: Callable[[str], None]):
        self.engine = engine
        self.summaries: list[Summary] = []
        self.queue: list[WaitingGate] = []
        self.state = _NO_FEATURE
        self.sheet: Sheet | None = None  # None until the files are read
        self.layer = WHOLE_CHANGE
        self.trouble: Obstacle | None = None  # what went wrong last, outside any feature's record
        self.changed = changed
        self.may_switch: Callable[[], bool] = lambda: False  # to another feature, without being asked
        self.plan_edited: Callable[[], None] = lambda: None
        self.errands: list[str] = []  # that are under way
        self._announce = announce
        self._muted: set[str] = set()
        self._gate_id = ""
        self._known_gates: set[str] | None = None
        self._settles_at = 0.0
        self._stale: _Judged | None = None
        self._committed: _Judged | None = None
        self._reading = asyncio.Lock()
        self._journal_moved = asyncio.Event()
        self._selection_moved = asyncio.Event()
        self._verdict_moved = asyncio.Event()

    # The selection

    @property
    def evaluation(self) -> Evaluation | None:
        """While an agent repairs, the round that it repairs."""
        return self.state.evaluation or self.state.previous

    @property
    def judgement(self) -> Judgement | None:
        evaluation = self.evaluation
        return (evaluation.judgement(self.layer) or evaluation.judgement(WHOLE_CHANGE)) if evaluation else None

    @property
    def gate(self) -> Gate | None:
        """The one that a decision would go to: always of the feature on screen."""
        waiting = self.state.pending_gates
        return next((gate for gate in waiting if gate.id == self._gate_id), waiting[0] if waiting else None)

    @property
    def project(self) -> Project:
        """Where the feature's files are, which may be a worktree."""
        return self.engine.project.at(self.state.worktree)

    @property
    def _judged(self) -> _Judged | None:
        finished_at = self.state.evaluation and not self.state.running and self.state.evaluation.finished_at
        return _Judged(self.state.feature, finished_at) if finished_at else None

    @property
    def is_stale(self) -> bool:
        return self._stale is not None and self._stale == self._judged

    @property
    def is_committed(self) -> bool:
        return self._committed is not None and self._committed == self._judged

    def show(self, state: FeatureState, *, is_chosen: bool = False) -> None:
        """`is_chosen` where the user asked for it, and so is looking."""
        gate = self.gate
        if state.feature != self.state.feature:
            self.layer = WHOLE_CHANGE
        if (state.plan_path, state.worktree) != (self.state.plan_path, self.state.worktree):
            self.sheet = None
            self._selection_moved.set()
        judged, self.state = self._judged, state
        if judged != self._judged:
            self._verdict_moved.set()
        if self.gate and self.gate != gate and not is_chosen:
            self._unsettle()
        self.changed()

    async def select(self, feature: str, gate_id: str = "") -> None:
        async with self._reading:
            state = await self.engine.state(feature)
            self._gate_id = gate_id
            self.show(state, is_chosen=True)

    def select_plan(self, path: str, title: str) -> None:
        """One that has never been run."""
        self.show(FeatureState(feature=Path(path).stem, title=title, plan_path=path))

    def select_layer(self, layer: str) -> None:
        self.layer = layer
        self.changed()

    def report(self, trouble: Obstacle | None) -> None:
        if trouble != self.trouble:
            self.trouble = trouble
            self.changed()

    @contextlib.contextmanager
    def errand(self, name: str) -> Iterator[None]:
        self.errands.append(name)
        self.changed()
        try:
            yield
        finally:
            self.errands.remove(name)
            self.changed()

    @property
    def has_stood_still(self) -> bool:
        """Whether the gate that a decision would go to has been there for long enough to be seen."""
        return time.monotonic() >= self._settles_at

    def note_key(self) -> None:
        """Someone who was typing when a gate arrived has not seen it until they pause."""
        if not self.has_stood_still:
            self._unsettle()

    def _unsettle(self) -> None:
        self._settles_at = time.monotonic() + SETTLE_SECS

    # Keeping current

    def wake(self) -> None:
        self._journal_moved.set()

    async def refresh(self) -> None:
        async with self._reading:
            summaries, shown = await self.engine.summaries(), self.state
            names = [summary.feature for summary in summaries]
            feature = self._newcomer(summaries) or shown.feature or next(iter(names), "")
            state = await self.engine.state(feature) if feature in names else shown
            if self.state.feature != shown.feature:  # the selection moved meanwhile
                state = self.state
            self._notify_of_ends(summaries)
            self.summaries = summaries
            self._queue_up()
            self.show(state)

    def _newcomer(self, summaries: list[Summary]) -> str | None:
        """A run that has just started takes the screen, unless something here needs it."""
        if self._known_gates is None or self.state.running or self.gate or not self.may_switch():
            return None
        known = {summary.run_id for summary in self.summaries}
        return next((summary.feature for summary in summaries if summary.run_id not in known), None)

    def _queue_up(self) -> None:
        gates = (WaitingGate(summary.feature, gate) for summary in self.summaries for gate in summary.pending_gates)
        self.queue = sorted(gates, key=lambda waiting: waiting.gate.requested_at)
        known, self._known_gates = self._known_gates, {gate.id for _, gate in self.queue}
        if arrivals := [waiting for waiting in self.queue if known is not None and waiting.gate.id not in known]:
            self._unsettle()
            feature, gate = arrivals[0]
            self._notify("on_gate", f"{feature} waits for you on {wording.gate_title(gate)}")

    def _notify_of_ends(self, summaries: list[Summary]) -> None:
        running = {summary.feature for summary in self.summaries if summary.status == "in-progress"}
        for summary in summaries:
            if summary.feature in running and (occasion := _OCCASIONS.get(summary.status)):
                self._notify(occasion, f"{summary.feature}: {wording.STATUS_MARKS[summary.status].word}")

    def _notify(self, occasion: str, text: str) -> None:
        if occasion not in self._muted:
            self._announce(text)

    async def hear_other_processes(self) -> None:
        async for _ in self.engine.changes():
            self.wake()

    async def follow_journal(self) -> None:
        while True:
            await wait_up_to(2, self._journal_moved)
            # A process that is killed and a gate that runs out of time both write nothing.
            now = timestamp()
            is_due = any(gate.timeout_at and gate.timeout_at <= now for _, gate in self.queue)
            if self._journal_moved.is_set() or is_due or any(s.status == "in-progress" for s in self.summaries):
                self._journal_moved.clear()
                await self.refresh()
                if self.state.running and self.state.evaluation:  # each layer adds both news and the cost of showing it
                    layers = len(self.state.evaluation.judgements)
                    await asyncio.sleep(min(layers * _REST_PER_LAYER_SECS, _MOST_REST_SECS))

    async def follow_files(self) -> None:
        seen = None
        while True:
            self._selection_moved.clear()
            project, plan = self.project, self.engine.plan_file(self.state)
            if (now := signature(project, plan)) != seen or self.sheet is None:
                sheet = await off_loop(read_sheet, project, plan)
                self._muted = sheet.muted
                if not self.state.feature and await self._select_newest_plan():
                    continue
                if plan == self.engine.plan_file(self.state):
                    earlier, self.sheet, seen = self.sheet, sheet, now
                    if earlier and not sheet.problems and earlier.to_approve != sheet.to_approve:
                        self.plan_edited()
                    self.changed()
            await wait_up_to(_LOOK_SECS, self._selection_moved)

    async def _select_newest_plan(self) -> bool:
        root = self.engine.project.root
        with contextlib.suppress(PiceError, OSError):  # a journal that cannot be used is reported by `refresh`
            if (cards := await self.engine.plan_cards([])) and not self.state.feature:
                newest = max(cards, key=lambda card: (root / card.path).stat().st_mtime)
                self.select_plan(newest.path, newest.title)
        return bool(self.state.feature)

    async def follow_tree(self) -> None:
        """The working tree is watched only while a verdict is on screen."""
        while True:
            self._verdict_moved.clear()
            if self._judged:
                async with contextlib.aclosing(tree_changes(self.project, self._verdict_moved)) as changes:
                    async for _ in changes:
                        await self.compare_with_tree()
            await self._verdict_moved.wait()

    async def compare_with_tree(self) -> None:
        judged, state = self._judged, self.state
        with contextlib.suppress(PiceError):  # as in the middle of a checkout; another change follows
            stale = await standing.is_stale(self.engine, state)
            committed = await standing.is_committed(self.engine, state, stale=stale)
            if judged == self._judged:
                self._stale, self._committed = judged if stale else None, judged if committed else None
                self.changed()
