"""The five panes, under the headline and over the keys."""

from functools import partial

from textual import events
from textual.app import ComposeResult
from textual.containers import Container
from textual.geometry import Region

from pice_core.results import WHOLE_CHANGE, Base, Evaluation, Gate, Place, Round
from pice_tui import wording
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
from pice_tui.screens.reader import Reader
from pice_tui.steering.keys import PANES, Offer, Offers
from pice_tui.views import headline
from pice_tui.views.evidence import evidence_rows
from pice_tui.views.findings import current_findings, finding_target
from pice_tui.views.rows import Row, Target, note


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

    def _zoom(self) -> None:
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
            self._looks(),
            self.pane.offers(),
            deeds.on_target(self._target()),
            self.pice.work.offers(),
            self.pice.errands.offers(),
            self.find_offer(self.pane),
            {"zoom": Offer(self._zoom, "unzoom" if self._is_zoomed else None)},
            self._way_back(),
            moves,
            self.pice.general_offers(),
            {"quit": Offer(self.pice.work.quit)},
        )

    def _shows(self, gate: Gate) -> bool:
        """Nothing is decided unseen: the gate is in the headline or in its pane, and a plan has been read."""
        is_in_headline = self.board.state.outcome == "pending-review"
        return (is_in_headline or not self.gates.is_folded) and (gate.kind != "plan" or self.board.sheet is not None)

    def _way_back(self) -> Offers:
        if self.board.trouble:
            return {"back": Offer(partial(self.board.report, None), "clear")}
        if self._is_zoomed:
            return {"back": Offer(self._zoom, "")}
        if self.board.layer != WHOLE_CHANGE:
            return {"back": Offer(partial(self.board.select_layer, WHOLE_CHANGE), "all layers")}
        return {}

    def _target(self) -> Target | None:
        """Where the cursor names no place, the editor goes to the worst finding, or else to the plan."""
        target, board = self.pane.target or Target(""), self.board
        if target.place or target.output:
            return target
        findings = current_findings(board.state, board.evaluation) if board.evaluation else []
        if self.pane is self.gates and board.gate:
            findings = [finding for finding in findings if finding.id in board.gate.finding_ids]
            if board.gate.files and not findings:
                return target._replace(place=Place(board.gate.files[0]))
        else:
            findings = [f for f in findings if f.severity == "fail" and not f.dismissed]
            findings = [f for f in findings if board.layer in (WHOLE_CHANGE, *f.layers)]
        if findings and self.pane is not self.plan:
            worst = finding_target(findings[0])
            return target._replace(place=worst.place, output=worst.output)
        return target._replace(place=Place(board.state.plan_path)) if board.state.plan_path else self.pane.target

    def _looks(self) -> Offers:
        board, pane, offers = self.board, self.pane, {}
        if done := pane.target.round if pane.target else None:
            show = partial(self._review_round, done)
            back = {} if board.state.running else {"roll_back": Offer(partial(self.pice.work.ask_to_roll_back, done))}
            return {"diff": Offer(show, "this round's diff"), "open": Offer(show, "")} | back
        if board.gate:
            offers["diff"] = Offer(self._review, "read it all" if board.gate.kind in ("plan", "blocked") else None)
        elif board.evaluation and board.evaluation.files:
            offers["diff"] = Offer(self._review)
        if pane is self.scores and pane.target:
            offers["open"] = Offer(self._show_evidence, "evidence")
        elif pane is self.plan and board.sheet and board.sheet.plan:
            offers["open"] = Offer(self._read_plan, "" if board.gate and board.gate.kind == "plan" else "read")
        elif pane is self.layers_pane and self.layers_pane.has_layers:
            offers["open"] = Offer(partial(self.go_to, "scores"), "scores")
        elif pane is self.logs:
            offers["open"] = Offer(self._zoom, "")
        elif "diff" in offers:
            offers["open"] = Offer(self._review, "")
        return offers

    async def _read_plan(self) -> None:
        from pice_tui.screens.review import PlanReview

        gate = self.board.gate
        await self.app.push_screen(PlanReview(self.board, gate if gate and gate.kind == "plan" else None))

    async def _review_round(self, done: Round) -> None:
        from pice_tui.screens.review import DiffReview

        span = Evaluation(done.text, Base(done.tree_before, None, f"round {done.number - 1}"), done.tree, "")
        await self.app.push_screen(DiffReview(self.board, span, None, [], None))

    async def _review(self) -> None:
        from pice_tui.screens.review import DiffReview, Review

        board, gate, target = self.board, self.board.gate, self.pane.target
        if gate and gate.kind == "plan":
            await self._read_plan()
        elif gate and gate.kind == "blocked":
            await self.app.push_screen(Review(board, gate, ""))
        elif evaluation := board.evaluation:
            is_elsewhere = (target and target.finding) or board.state.standing == "failed"
            if gate and self.pane is not self.gates and (is_elsewhere or board.layer not in (WHOLE_CHANGE, gate.layer)):
                gate = None
            if gate and (earlier := board.state.previous) and gate.id not in evaluation.gate_ids:
                evaluation = earlier if gate.id in earlier.gate_ids else evaluation  # the round that raised it
            layer = board.judgement.files if board.judgement and board.layer != WHOLE_CHANGE else []
            start = self.pice.deeds.located(target) if target and self.pane in (self.scores, self.layers_pane) else None
            await self.app.push_screen(DiffReview(board, evaluation, gate, gate.files if gate else layer, start))

    async def _show_evidence(self) -> None:
        target, judgement, evaluation = self.scores.target, self.board.judgement, self.board.evaluation
        if target and judgement and evaluation:
            rows = partial(evidence_rows, target, judgement, evaluation)
            title = f"Evidence: {wording.contract_title(judgement.name)}"
            await self.app.push_screen(Reader(title, rows, lambda: {"diff": Offer(self._review)}))
