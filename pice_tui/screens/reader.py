"""A whole screen for reading one thing: help, evidence, history, a plan, a diff."""

from collections.abc import Callable

from rich.text import Text
from textual.app import ComposeResult

from pice_tui.panes.row_list import FRAME, MakeRows, RowList
from pice_tui.screens.base import Steered, first_come
from pice_tui.steering.keys import Offers
from pice_tui.views.rows import line


class Reader(Steered):
    def __init__(self, title: str, make_rows: MakeRows, own_offers: Callable[[], Offers] = dict):
        super().__init__()
        self._title = title
        self._own_offers = own_offers
        self.list = RowList(make_rows)
        self.list.add_class("-current")

    def compose(self) -> ComposeResult:
        yield self.list
        yield self.key_bar

    def on_mount(self) -> None:
        self.list.rebuild(self.app.size.width - FRAME)

    def footnote(self) -> Text:
        return Text()

    def redraw_keys(self) -> None:
        sought = self.list.sought
        self.list.set_titles(line(self._title, "bold"), line(f"/{sought}") if sought else self.footnote())
        super().redraw_keys()

    def offers(self) -> Offers:
        return first_come(
            self.search_offers(self.list),
            self._own_offers(),
            self.pice.deeds.on_target(self.list.target),
            self.find_offer(self.list),
            self.list.offers(),
            super().offers(),
            self.pice.general_offers(),
        )
