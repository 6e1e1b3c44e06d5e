"""What the five panes have in common."""

from collections.abc import Sequence

from rich.text import Text

from pice_tui.panes.row_list import RowList
from pice_tui.steering.board import Board
from pice_tui.steering.keys import Keymap
from pice_tui.views.rows import AnyRow, Row, advice, joined, line, plain


class Pane(RowList):
    NAME = ""
    EMPTY = ""  # what it says while it has nothing to show

    def __init__(self, board: Board, keymap: Keymap):
        super().__init__(id=self.NAME)
        self.board = board
        self.keymap = keymap
        self.is_blank = True
        self._made_from: object = None

    def content_rows(self, width: int) -> list[Row]:
        raise NotImplementedError

    def sources(self) -> object:
        """All that the rows are made from. While it stays the same, so do they."""
        return self.board.state, self.board.sheet, self.board.layer

    def make_rows(self, width: int) -> Sequence[AnyRow]:
        if (made_from := (width, self.sources())) == self._made_from:
            return self.rows
        self._made_from = made_from
        rows = self.content_rows(width)
        self.is_blank = not rows
        return rows or advice(self.EMPTY, width)

    @property
    def wanted_height(self) -> int:
        return len(self.rows) + 2

    @property
    def is_folded(self) -> bool:
        return self.has_class("-folded")

    def gist(self) -> Text:
        """For the title, which is all that shows of a folded pane."""
        return Text()

    def round_note(self) -> Text:
        """While an agent repairs, or a new evaluation has yet to report, the marks are not of the tree as it is."""
        return line("last round" if self.board.evaluation and not self.board.state.evaluation else "", "attention")

    def footnote(self) -> Text:
        return Text()

    def heading(self) -> Text:
        bound = self.keymap.first(self.NAME)
        key = plain(f"[{bound}]" if bound else "", "quiet")
        heading = joined([joined([key, plain(self.NAME.title(), "bold")], " "), self.gist()])
        return Text.assemble(("─ ", "frame"), heading, " ") if self.is_folded else heading

    def retitle(self) -> None:
        self.set_titles(self.heading(), line(f"/{self.sought}") if self.sought else self.footnote())
