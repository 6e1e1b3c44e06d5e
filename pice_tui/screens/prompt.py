"""Asking for text, which may be long and may be pasted."""

import asyncio
from collections.abc import Awaitable, Callable

from textual import events
from textual.app import ComposeResult
from textual.widgets import TextArea

from pice_core.text import printable
from pice_tui.panes.bars import Bar
from pice_tui.screens.base import Dialog
from pice_tui.screens.dialogs import box
from pice_tui.steering.keys import Offer, Offers
from pice_tui.views.rows import note

type Answer = Callable[[str], Awaitable[object] | None]


class _Field(TextArea):
    def on_paste(self, event: events.Paste) -> None:
        event.text = printable(event.text.replace("\r\n", "\n").replace("\r", "\n"))


class Prompt(Dialog):
    """What was typed and not sent is still there the next time."""

    takes_text = True

    def __init__(self, title: str, hint: str, answer: Answer, drafts: dict[str, str], *, may_be_empty: bool):
        super().__init__()
        self._title, self._hint, self._answer, self._drafts = title, hint, answer, drafts
        self._may_be_empty = may_be_empty
        self._field = _Field(drafts.pop(title, ""), highlight_cursor_line=False)
        self._field.cursor_blink = False

    def compose(self) -> ComposeResult:
        with box(self._title):
            yield Bar(lambda width: note(self._hint, width))
            yield self._field
        yield self.key_bar

    def on_mount(self) -> None:
        self.set_focus(self._field)
        self._field.move_cursor(self._field.document.end)

    def offers(self) -> Offers:
        send = Offer(self._send, "send", is_next=True)
        return {"open": send, "back": Offer(self._put_aside, "cancel"), "quit": Offer(self._put_aside, "")}

    def typed(self, key: str, character: str | None) -> bool:
        # Through the field's own queue, so that these keep their place among the characters.
        if key in ("ctrl+j", "shift+enter"):
            return self._field.call_later(self._field.insert, "\n")
        return key == "backspace" and self._field.call_later(self._field.action_delete_left)

    async def _typed_text(self) -> str:
        """The text, once the field has taken in all that was typed."""
        caught_up = asyncio.Event()
        if self._field.call_later(caught_up.set):
            await caught_up.wait()
        return self._field.text.strip()

    async def _put_aside(self) -> None:
        self._drafts[self._title] = await self._typed_text()
        self.close()

    async def _send(self) -> None:
        if (text := await self._typed_text()) or self._may_be_empty:
            self.close()
            await self.pice.attempt(lambda: self._answer(text))
