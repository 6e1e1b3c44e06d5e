"""The Scores pane."""

from functools import partial

from rich.text import Text

from pice_core import verdict
from pice_tui import wording
from pice_tui.panes.pane import Pane
from pice_tui.steering.keys import Offer, Offers
from pice_tui.views.rows import Row, joined, line, plain
from pice_tui.views.scores import score_rows


class ScoresPane(Pane):
    NAME = "scores"
    EMPTY = "Nothing has been judged yet."
    _shown: tuple[object, ...] = ()

    def content_rows(self, width: int) -> list[Row]:
        return score_rows(self.board, width)

    def rebuild(self, width: int | None = None) -> None:
        """A new verdict opens on its worst failure, or else on its scores."""
        super().rebuild(width)
        evaluation = self.board.evaluation
        shown = (self.board.state.feature, self.board.layer, evaluation and evaluation.finished_at)
        if shown != self._shown:
            self._shown = shown
            self.scroll_to(y=0, animate=False)
            if not self.select(lambda target: bool(target.finding and target.finding.severity == "fail")):
                self.select(lambda _: True)

    def gist(self) -> Text:
        evaluation, judgement = self.board.evaluation, self.board.judgement
        if evaluation is None or judgement is None:
            return line("none yet", "quiet")
        passed = [result.passed for result in verdict.criterion_results(judgement, evaluation)]
        marks = {wording.passed_mark(value): passed.count(value) for value in (True, False, None) if value in passed}
        tally = [plain(f"{mark.glyph} {number}", mark.tone) for mark, number in marks.items()]
        return joined([line(wording.contract_title(judgement.name), "quiet"), *tally, self.round_note()])

    def offers(self) -> Offers:
        if not (self.board.evaluation and self.board.evaluation.judgements[1:]):
            return super().offers()
        turns = {"next_view": Offer(partial(self._turn, 1), "layer"), "previous_view": Offer(partial(self._turn, -1))}
        return turns | super().offers()

    def _turn(self, by: int) -> None:
        if (evaluation := self.board.evaluation) and (judgement := self.board.judgement):
            names = [j.name for j in evaluation.judgements if j.status != "skipped" or j is judgement or j.criteria]
            self.board.select_layer(names[(names.index(judgement.name) + by) % len(names)])
