"""What the main screen opens for the selection: a diff, the plan, the evidence, or a line in the editor."""

from functools import partial
from typing import TYPE_CHECKING

from pice_core.results import WHOLE_CHANGE, Base, Evaluation, Gate, Place, Round
from pice_tui import wording
from pice_tui.screens.reader import Reader
from pice_tui.steering.keys import Offer, Offers
from pice_tui.views.evidence import evidence_rows
from pice_tui.views.findings import current_findings, finding_target
from pice_tui.views.rows import Target

if TYPE_CHECKING:
    from pice_tui.screens.main import MainScreen


class Looks:
    def __init__(self, main: MainScreen):
        self._main = main
        self._app = main.pice
        self._board = main.board

    def target(self) -> Target | None:
        """Where the cursor names no place, the editor goes to the worst finding, or else to the plan."""
        main, board = self._main, self._board
        target = main.pane.target or Target("")
        if target.place or target.output:
            return target
        findings = current_findings(board.state, board.evaluation) if board.evaluation else []
        if main.pane is main.gates and board.gate:
            findings = [finding for finding in findings if finding.id in board.gate.finding_ids]
            if board.gate.files and not findings:
                return target._replace(place=Place(board.gate.files[0]))
        else:
            findings = [f for f in findings if f.severity == "fail" and not f.dismissed]
            findings = [f for f in findings if board.layer in (WHOLE_CHANGE, *f.layers)]
        if findings and main.pane is not main.plan:
            worst = finding_target(findings[0])
            return target._replace(place=worst.place, output=worst.output)
        return target._replace(place=Place(board.state.plan_path)) if board.state.plan_path else main.pane.target

    def offers(self) -> Offers:
        main, board, pane, offers = self._main, self._board, self._main.pane, {}
        if pane.target and pane.target.round:
            return self._on_round(pane.target.round)
        if board.gate:
            offers["diff"] = Offer(self._review, "read it all" if board.gate.kind in ("plan", "blocked") else None)
        elif board.evaluation and board.evaluation.files:
            offers["diff"] = Offer(self._review)
        if pane is main.scores and pane.target:
            offers["open"] = Offer(self._show_evidence, "evidence")
        elif pane is main.plan and board.sheet and board.sheet.plan:
            offers["open"] = Offer(self._read_plan, "" if board.gate and board.gate.kind == "plan" else "read")
        elif pane is main.layers_pane and main.layers_pane.has_layers:
            offers["open"] = Offer(partial(main.go_to, "scores"), "scores")
        elif pane is main.logs:
            offers["open"] = Offer(main.zoom, "")
        elif "diff" in offers:
            offers["open"] = Offer(self._review, "")
        return offers

    def _on_round(self, done: Round) -> Offers:
        show = partial(self._review_round, done)
        offers = {"diff": Offer(show, "this round's diff"), "open": Offer(show, "")}
        if not self._board.state.running:
            offers["roll_back"] = Offer(partial(self._app.launching.ask_to_roll_back, done))
        return offers

    # `review` needs Pygments and a Markdown parser, so it is imported after the first paint.

    async def _read_plan(self) -> None:
        from pice_tui.screens.review import PlanReview

        gate = self._board.gate
        await self._app.push_screen(PlanReview(self._board, gate if gate and gate.kind == "plan" else None))

    async def _review_round(self, done: Round) -> None:
        from pice_tui.screens.review import DiffReview

        span = Evaluation(done.text, Base(done.tree_before, None, f"round {done.number - 1}"), done.tree, "")
        await self._app.push_screen(DiffReview(self._board, span, None, [], None))

    async def _review(self) -> None:
        from pice_tui.screens.review import DiffReview, Review

        main, board = self._main, self._board
        if board.gate and board.gate.kind == "plan":
            await self._read_plan()
        elif board.gate and board.gate.kind == "blocked":
            await self._app.push_screen(Review(board, board.gate, ""))
        elif evaluation := board.evaluation:
            gate, earlier, target = self._gate_in_view(), board.state.previous, main.pane.target
            if gate and earlier and gate.id in earlier.gate_ids and gate.id not in evaluation.gate_ids:
                evaluation = earlier  # the round that raised it
            layer = board.judgement.files if board.judgement and board.layer != WHOLE_CHANGE else []
            start = self._app.deeds.located(target) if target and main.pane in (main.scores, main.layers_pane) else None
            await self._app.push_screen(DiffReview(board, evaluation, gate, gate.files if gate else layer, start))

    def _gate_in_view(self) -> Gate | None:
        """None where the user is looking at something else: a failure, a finding or another layer."""
        board, pane = self._board, self._main.pane
        if board.gate is None or pane is self._main.gates:
            return board.gate
        is_at_a_failure = (pane.target and pane.target.finding) or board.state.standing == "failed"
        return None if is_at_a_failure or board.layer not in (WHOLE_CHANGE, board.gate.layer) else board.gate

    async def _show_evidence(self) -> None:
        target, judgement, evaluation = self._main.scores.target, self._board.judgement, self._board.evaluation
        if target and judgement and evaluation:
            rows = partial(evidence_rows, target, judgement, evaluation)
            title = f"Evidence: {wording.contract_title(judgement.name)}"
            await self._app.push_screen(Reader(title, rows, lambda: {"diff": Offer(self._review)}))
