"""The five panes, under the headline and over the keys."""

from functools import partial

from textual import events
from textual.app import ComposeResult
from textual.containers import Container
from textual.geometry import Region

from pice_core.results import WHOLE_CHANGE, Gate
from pice_tui.panes import tiling
from pice_tui.panes.bars import Bar
from pice_tui.panes.gates import GatesPane
from pice_tui.panes.layers import LayersPane
from pice_tui.panes.logs import LogsPane
from pice_tui.panes.pane import Pane
from pice_tui.panes.plan import PlanPane
from pice_tui.panes.row_list import FRAME
from pice_tui.panes.scores import ScoresPane
from pice_tui.screens.base import Steered, first_come
from pice_tui.screens.looks import Looks
from pice_tui.steering.keys import PANES, Offer, Offers
from pice_tui.views import headline
from pice_tui.views.rows import Row, note


class MainScreen(Steered):
    def __init__(self, notice: str | None):
        super().__init__()
        self.board = board = self.pice.board
        keymap = self.pice.keymap
        self.plan = PlanPane(board, keymap)
        self.layers_pane = LayersPane(board, keymap)  # Textual has a `layers` of its own
        self.scores = ScoresPane(board, keymap)
        self.logs = LogsPane(board, keymap)
        self.gates = GatesPane(board, keymap)
        self.panes = {pane.NAME: pane for pane in (self.plan, self.layers_pane, self.scores, self.logs, self.gates)}
        self.pane: Pane = self.plan
        self.follows_run = True  # until the user picks a pane, the one that matters now is picked for them
        self._is_zoomed = False
        self._notice = notice or ""
        self._headline = Bar(self._headline_rows)
        self._looks = Looks(self)
        self._places: dict[str, Region | None] = {}

    def compose(self) -> ComposeResult:
        yield self._headline
        yield Container(*self.panes.values(), id="tiles")
        yield self.key_bar

    def _headline_rows(self, width: int) -> list[Row]:
        rows = [headline.title_row(self.board, width), *note(self._notice, width, "attention", " ")]
        return rows + headline.verdict_rows(self.board, self.pice.keymap, width)

    def on_mount(self) -> None:
        self.redraw()

    def on_resize(self) -> None:
        self.redraw()

    def redraw(self) -> None:
        if self.follows_run:
            self.pane = self._pane_that_matters()
        width, height = self.app.size
        self._headline.rebuild(width)
        self._tile(width, max(height - len(self._headline.rows) - 1, len(PANES)))
        super().redraw()

    def tick(self) -> None:
        self.logs.look()
        if self.board.state.running:
            self._headline.rebuild(self.app.size.width)
        self.gates.rebuild()

    def _pane_that_matters(self) -> Pane:
        state, gate = self.board.state, self.board.gate
        if state.running:
            return self.scores if state.phase == "evaluate" and state.evaluation else self.logs
        if gate and state.outcome != "failed":
            return self.plan if gate.kind == "plan" else self.gates
        if state.evaluation:
            return self.scores
        return self.logs if state.obstacle and not state.plan_path else self.plan

    def _tile(self, width: int, height: int) -> None:
        places: dict[str, Region | None] = dict.fromkeys(PANES)
        for names, left, own in [([self.pane.NAME], 0, width)] if self._is_zoomed else tiling.columns(width):
            column = [self.panes[name] for name in names]
            for pane in column:
                pane.rebuild(max(own - FRAME, 1))
            wanted = {pane.NAME: pane.wanted_height for pane in column}
            empty, top = [pane.NAME for pane in column if pane.is_blank], 0
            for name, rows in tiling.heights(height, wanted, empty, self.pane.NAME).items():
                places[name] = Region(left, top, own, rows)
                top += rows
        for name, place in places.items():
            pane = self.panes[name]
            if place != self._places.get(name, ()):
                pane.display = place is not None
                if place:
                    pane.styles.offset, pane.styles.width, pane.styles.height = place.offset, *place.size
            pane.set_class(pane is self.pane, "-current")
            pane.set_class(place is None or place.height < 3, "-folded")
            pane.retitle()
        self._places = places

    async def go_to(self, name: str) -> None:
        self.pane, self.follows_run = self.panes[name], False
        if self.pane is self.gates and self.board.gate is None:
            await self.gates.follow_cursor()
        self.redraw()

    async def on_click(self, event: events.Click) -> None:
        """After the pane has had the click, as picking it may move every pane."""
        if pane := next((each for each in self.panes.values() if each.region.contains(*event.screen_offset)), None):
            await self.go_to(pane.NAME)

    def zoom(self) -> None:
        self._is_zoomed = not self._is_zoomed
        self.redraw()

    # What can be done

    def offers(self) -> Offers:
        deeds, gate, index = self.pice.deeds, self.board.gate, PANES.index(self.pane.NAME)
        moves = {name: Offer(partial(self.go_to, name)) for name in PANES}
        moves["next_pane"], moves["previous_pane"] = moves[PANES[(index + 1) % len(PANES)]], moves[PANES[index - 1]]
        is_failed = self.board.state.outcome == "failed"
        return first_come(
            self.search_offers(self.pane),
            deeds.on_gate(gate, is_next=self.pane is self.gates or not is_failed) if gate and self._shows(gate) else {},
            self._looks.offers(),
            self.pane.offers(),
            deeds.on_target(self._looks.target()),
            self.pice.launching.offers(),
            self.pice.sketching.offers(),
            self.pice.errands.offers(),
            self.find_offer(self.pane),
            {"zoom": Offer(self.zoom, "unzoom" if self._is_zoomed else None)},
            self._way_back(),
            moves,
            self.pice.general_offers(),
            {"quit": Offer(self.pice.launching.quit)},
        )

    def _shows(self, gate: Gate) -> bool:
        """Nothing is decided unseen: the gate is in the headline or in its pane, and a plan has been read."""
        is_in_headline = self.board.state.outcome == "pending-review"
        return (is_in_headline or not self.gates.is_folded) and (gate.kind != "plan" or self.board.sheet is not None)

    def _way_back(self) -> Offers:
        if self.board.trouble:
            return {"back": Offer(partial(self.board.report, None), "clear")}
        if self._is_zoomed:
            return {"back": Offer(self.zoom, "")}
        if self.board.layer != WHOLE_CHANGE:
            return {"back": Offer(partial(self.board.select_layer, WHOLE_CHANGE), "all layers")}
        return {}
