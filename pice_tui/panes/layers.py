"""The Layers pane. The layer that is chosen here is the one that Scores and Logs show."""

from collections import Counter

from rich.text import Text

from pice_core.results import WHOLE_CHANGE
from pice_core.text import count
from pice_tui import wording
from pice_tui.panes.pane import Pane
from pice_tui.views.layers import Drawing, draw_layers, layer_marks
from pice_tui.views.rows import Row, joined, line, plain


class LayersPane(Pane):
    NAME = "layers"
    EMPTY = "None is defined, so a change is judged whole. `pice layers detect` proposes some."
    _drawing = Drawing([], {}, [])

    def content_rows(self, width: int) -> list[Row]:
        self._drawing = draw_layers(self.board, width)
        return self._drawing.rows

    @property
    def has_layers(self) -> bool:
        return bool(self._drawing.row_of)

    def gist(self) -> Text:
        evaluation = self.board.evaluation
        if not self.has_layers:
            return line(f"none, {count(len(evaluation.files), 'file')} changed" if evaluation else "none", "quiet")
        tally = Counter(mark for name, mark in layer_marks(self.board).items() if name != WHOLE_CHANGE)
        marks = (mark for mark in wording.STATUS_MARKS.values() if mark in tally)
        return joined([*(plain(f"{mark.glyph} {tally[mark]}", mark.tone) for mark in marks), self.round_note()])

    def footnote(self) -> Text:
        judgement = self.board.judgement
        if judgement is None or judgement.name == WHOLE_CHANGE:
            return Text()
        return line(f"{judgement.name}: {layer_marks(self.board)[judgement.name].word}, {judgement.reason}")

    def step(self, by: int) -> None:
        names = list(self._drawing.row_of)
        index = (names.index(self.board.layer) if self.board.layer in names else 0) + by
        if not names:
            super().step(by)
        elif 0 <= index < len(names):
            self._choose(names[index])
        else:
            self.scroll_to(y=self.scroll_offset.y + by, animate=False)

    def leap(self, by: int) -> None:
        super().leap(by)
        if row_of := self._drawing.row_of:
            wanted = row_of.get(self.board.layer, 0) + by
            names = list(row_of)[:: -1 if by > 0 else 1]
            self._choose(min(names, key=lambda name: abs(row_of[name] - wanted)))

    def clicked(self, index: int, column: int) -> None:
        super().clicked(index, column)
        if nodes := [(columns, name) for row, columns, name in self._drawing.nodes if row == index]:
            self._choose(next((name for columns, name in nodes if column in columns), nodes[-1][1]))

    def _choose(self, name: str) -> None:
        self.reveal(self._drawing.row_of[name], self._drawing.row_of[name])
        self.board.select_layer(name)
