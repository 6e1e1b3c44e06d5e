"""What every screen shares: it says what can be done now, and keys, clicks and the palette all go by that."""

from functools import partial
from typing import TYPE_CHECKING, cast

from textual import events, on
from textual.screen import ModalScreen, Screen

from pice_tui.panes.bars import KeyBar
from pice_tui.panes.row_list import RowList
from pice_tui.steering.keys import Offer, Offers

if TYPE_CHECKING:
    from pice_tui.app import PiceApp


class Steered(Screen[None], inherit_bindings=False):
    AUTO_FOCUS = ""
    takes_text = False  # if so, a character is never a command

    def __init__(self) -> None:
        super().__init__()
        self.pice = cast("PiceApp", self.app)
        self.key_bar = KeyBar(self.pice.keymap, self.offers, self.pice.take_later)

    def offers(self) -> Offers:
        return {"back": Offer(self.close), "quit": Offer(self.close, "")}

    def typed(self, key: str, character: str | None) -> bool:
        """For a screen that reads text itself. True if it took the key."""
        return False

    def redraw(self) -> None:
        """The board has changed."""
        self.redraw_keys()

    def redraw_keys(self) -> None:
        self.key_bar.rebuild(self.app.size.width)

    def tick(self) -> None:
        """Time has passed."""

    def close(self) -> None:
        if self.app.screen is self:
            self.app.pop_screen()

    def on_screen_resume(self) -> None:
        self.redraw()

    @on(events.Click)
    def _open_on_double_click(self, event: events.Click) -> None:
        if event.chain == 2 and isinstance(self.get_widget_at(*event.screen_offset)[0], RowList):
            self.pice.take_later("open")

    def search_offers(self, rows: RowList) -> Offers:
        """While something is sought, these come before any other use of their keys."""
        if not rows.sought:
            return {}
        return {
            "find_next": Offer(partial(self._find, rows, 1)),
            "find_previous": Offer(partial(self._find, rows, -1)),
            "back": Offer(partial(self._seek, rows, ""), "clear"),
        }

    def find_offer(self, rows: RowList) -> Offers:
        return {"find": Offer(lambda: self.pice.ask("Find", "", partial(self._seek, rows), may_be_empty=True))}

    async def _seek(self, rows: RowList, text: str) -> None:
        rows.sought = text
        rows.refresh()
        self.redraw()
        if text:
            await self._find(rows, 1, is_new=True)

    async def _find(self, rows: RowList, step: int, *, is_new: bool = False) -> None:
        if not await rows.find(step, is_new=is_new):
            self.pice.say(f"There is no “{rows.sought}” here.")


class Dialog(Steered, ModalScreen[None], inherit_bindings=False):
    """A box over the screen that opened it."""


def first_come(*groups: Offers) -> Offers:
    """Where two groups offer the same action, the earlier has it."""
    merged: Offers = {}
    for group in groups:
        merged |= {name: offer for name, offer in group.items() if name not in merged}
    return merged
