"""What the five panes have in common."""

from rich.text import Text

from pice_tui.panes.row_list import RowList
from pice_tui.steering.board import Board
from pice_tui.steering.keys import Keymap
from pice_tui.views.rows import Row, joined, line, note, plain


class Pane(RowList):
    NAME = ""
    EMPTY = ""  # what it says while it has nothing to show

    def __init__(self, board: Board, keymap: Keymap):
        super().__init__(id=self.NAME)
        self.board = board
        self.keymap = keymap
        self.is_blank = True

    def content_rows(self, width: int) -> list[Row]:
        raise NotImplementedError

    def make_rows(self, width: int) -> list[Row]:
        rows = self.content_rows(width)
        self.is_blank = not rows
        return rows or note(self.EMPTY, width)

    @property
    def wanted_height(self) -> int:
        return len(self.rows) + 2

    def gist(self) -> Text:
        """For the title, which is all that shows of a folded pane."""
        return Text()

    def footnote(self) -> Text:
        return Text()

    def heading(self) -> Text:
        return joined([plain(f"{self.keymap.first(self.NAME)} {self.NAME.title()}".strip(), "bold"), self.gist()])

    def retitle(self) -> None:
        self.set_titles(self.heading(), line(f"/{self.sought}") if self.sought else self.footnote())
