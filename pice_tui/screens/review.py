"""The diff, or the plan, under the gate that it was opened for. That gate alone can be decided here."""

import asyncio
from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING

from rich.text import Text

from pice_core.errors import PiceError
from pice_core.results import Evaluation, Gate, Place
from pice_tui import wording
from pice_tui.screens.reader import Reader
from pice_tui.steering.background import off_loop
from pice_tui.steering.board import Board
from pice_tui.steering.keys import Offer, Offers
from pice_tui.views.diff import diff_rows, lexer_for, painter
from pice_tui.views.findings import current_findings, finding_rows
from pice_tui.views.gates import gate_rows
from pice_tui.views.markdown import markdown_rows
from pice_tui.views.plan import plan_rows
from pice_tui.views.rows import BLANK, AnyRow, Target, line, note, section

if TYPE_CHECKING:
    from pice_core.git.diff import FileDiff


class Review(Reader):
    def __init__(self, board: Board, gate: Gate | None, subject: str):
        about = f"Gate on {wording.gate_title(gate)}" if gate else subject
        super().__init__(f"{about}: {board.state.feature}", self._rows, self._review_offers)
        self._board = board
        self._state = board.state  # it stays with this feature, whatever comes on the board meanwhile
        self._gate_id = gate.id if gate else ""
        self._shown: object = None

    @property
    def gate(self) -> Gate | None:
        return self._state.gate(self._gate_id)

    @property
    def is_ready(self) -> bool:
        return True

    def body(self, width: int) -> Sequence[AnyRow]:
        return []

    def sources(self) -> object:
        """It differs once the body would."""
        return None

    def _rows(self, width: int) -> Sequence[AnyRow]:
        return [*(gate_rows(self._state, self.gate, width) if self.gate else []), *self.body(width)]

    def _review_offers(self) -> Offers:
        gate = self.gate
        is_open = gate and gate.status == "pending" and self.is_ready
        return self.pice.deeds.on_gate(gate, self.close) if gate and is_open else {}

    def redraw(self) -> None:
        if self._board.state.feature == self._state.feature:
            self._state = self._board.state
        shown = (self.gate, self.sources())
        if self._shown not in (None, shown):
            self.list.rebuild()
        self._shown = shown
        super().redraw()


class PlanReview(Review):
    def __init__(self, board: Board, gate: Gate | None):
        super().__init__(board, gate, "Plan")

    @property
    def gate(self) -> Gate | None:
        """An edit brings a new gate, and this screen shows the plan as it is now."""
        hold = self._state.hold
        return hold if self._gate_id and hold and hold.kind == "plan" else super().gate

    @property
    def is_ready(self) -> bool:
        return self._board.sheet is not None and self._board.state.feature == self._state.feature

    def sources(self) -> object:
        return self._board.sheet

    def body(self, width: int) -> Sequence[AnyRow]:
        sheet = self._board.sheet
        document = [BLANK, *markdown_rows(sheet.plan.text, self.app.console, width)] if sheet and sheet.plan else []
        return plan_rows(self._board, self.pice.keymap, width) + section("The whole document", document)


class DiffReview(Review):
    def __init__(self, board: Board, evaluation: Evaluation, gate: Gate | None, only: list[str], start: Target | None):
        super().__init__(board, gate, f"Diff {wording.span(evaluation)}")
        self._evaluation, self._only, self._start = evaluation, only, start
        self._files: list[FileDiff] | None = None
        self._problem = ""
        self._paint = painter(self.pice.syntax)

    def on_mount(self) -> None:
        self._loading = asyncio.create_task(self._load())

    def on_unmount(self) -> None:
        self._loading.cancel()

    async def _load(self) -> None:
        try:
            files = await self._board.engine.diff(self._evaluation)
        except PiceError as error:
            files, self._problem = [], f"{error.message} {error.hint}"
        only = set(self._only)
        ungraded = {file.path for file in self._evaluation.not_graded}
        files.sort(key=lambda file: file.path in ungraded)  # the plan and lock files come last
        files = [file for file in files if file.path in only] or files
        await off_loop(lexer_for, files[0].path if files else "")
        self._files = files
        self.list.rebuild()
        if start := self._start:
            self.call_after_refresh(self._go_to, start)
        self.redraw()

    def _go_to(self, start: Target) -> None:
        place = start.place
        if start.finding and self.list.select(lambda target: (target.finding, target.place) == (start.finding, place)):
            self.list.centre()
        elif place:
            self.list.select(lambda target: target.place in (place, Place(place.path)), to_top=True)
        self.redraw_keys()

    @property
    def is_ready(self) -> bool:
        return self._files is not None

    def sources(self) -> object:
        return self._state.dismissed, self._state.gates

    def body(self, width: int) -> Sequence[AnyRow]:
        if self._files is None:
            return note("Reading the diff…", width)
        findings, shown = current_findings(self._state, self._evaluation), {file.path for file in self._files}
        is_whole = not self.gate and not self._only
        loose = [f for f in findings if is_whole and not any(place.path in shown for place in f.places)]
        hidden = [f for f in self._evaluation.not_graded if f.path not in shown and (is_whole or f.path in self._only)]
        return [
            *note(self._problem, width, "bad"),
            *([*finding_rows(loose, width), BLANK] if loose else []),
            *diff_rows(self._files, findings, self._paint, width),
            *(row for file in hidden for row in note(f"Not shown ({file.reason}): {file.path}", width)),
        ]

    def footnote(self) -> Text:
        paths = [file.path for file in self._files or []]
        place = self.list.target.place if self.list.target else None
        if place is None or place.path not in paths:
            return Text()
        return line(f"{place} · file {paths.index(place.path) + 1:,} of {len(paths):,}")

    def _review_offers(self) -> Offers:
        offers = super()._review_offers()
        shown = {file.path for file in self._files or []}
        if any(not self._only or {p.path for p in f.places} & shown for f in self._evaluation.findings):
            offers["next_finding"] = Offer(self._next_finding)
        if self._files and self._files[1:]:
            offers["next_view"] = Offer(partial(self._next_file, 1), "next file")
            offers["previous_view"] = Offer(partial(self._next_file, -1))
        return offers

    def _next_finding(self) -> None:
        if self.list.select(lambda target: target.finding is not None, step=1):
            self.list.centre()

    def _next_file(self, step: int) -> None:
        self.list.select(lambda target: target.key.startswith("file "), step=step, to_top=True)
