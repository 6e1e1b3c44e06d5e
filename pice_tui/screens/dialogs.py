"""Asking for a yes, or for a choice from a list."""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from functools import partial
from typing import NamedTuple

from rich.text import Text
from textual.app import ComposeResult
from textual.containers import Vertical
from textual.content import Content

from pice_tui.panes.bars import Bar
from pice_tui.panes.row_list import RowList
from pice_tui.screens.base import Dialog, first_come
from pice_tui.steering.keys import Deed, Offer, Offers
from pice_tui.views.rows import BLANK, Row, Target, note, plain, spread


def box(title: str) -> Vertical:
    frame = Vertical(id="dialog")
    frame.border_title = Content(plain(title).plain)
    return frame


class Question(Dialog):
    """`others` are further answers, under their actions' names."""

    def __init__(self, title: str, text: str, yes: Deed, others: Mapping[str, Deed] | None = None):
        super().__init__()
        self._title, self._text, self._answers = title, text, {"confirm": yes, **(others or {})}

    def compose(self) -> ComposeResult:
        with box(self._title):
            yield Bar(lambda width: [*note(self._text, width, ""), BLANK])
            yield self.key_bar

    def offers(self) -> Offers:
        answers = {name: Offer(partial(self._answer, deed), is_next=True) for name, deed in self._answers.items()}
        return answers | {"deny": Offer(self.close), "back": Offer(self.close, ""), "quit": Offer(self.close, "")}

    def _answer(self, deed: Deed) -> Awaitable[object] | None:
        self.close()
        return deed()


class Choice(NamedTuple):
    """The texts are made only for the rows in view, as there may be thousands."""

    key: str
    words: str  # what typing narrows by
    texts: Callable[[], tuple[Text, Text]]  # for the left and the right
    deed: Deed

    def fitted(self, width: int) -> Text:
        return spread(*self.texts(), width)


class Picker(Dialog):
    """Typing narrows the list to the choices that hold every word."""

    takes_text = True

    def __init__(self, title: str, choices: Callable[[], Sequence[Choice]], start: str = ""):
        super().__init__()
        self._title, self._list_choices, self._start = title, choices, start
        self._choices = {choice.key: choice for choice in choices()}
        self._query = ""
        self._field = Bar(self._field_rows)
        self._list = RowList(self._choice_rows)
        self._list.add_class("-current")

    def compose(self) -> ComposeResult:
        with box(self._title):
            yield self._field
            yield self._list
        yield self.key_bar

    def on_mount(self) -> None:
        self._list.rebuild(self.app.size.width)
        self._list.select(lambda target: target.key == self._start)
        self.redraw()

    def redraw(self) -> None:
        self._choices = {choice.key: choice for choice in self._list_choices()}
        self._list.styles.height = max(min(len(self._choices), self.app.size.height - 8), 1)
        self._list.rebuild()
        super().redraw()

    def _field_rows(self, width: int) -> list[Row]:
        hint = plain("" if self._query else " type to narrow the list", "quiet")
        return [Row(Text.assemble(("> ", "accent.strong"), plain(self._query), (" ", "reverse"), hint)), Row(Text())]

    def _choice_rows(self, width: int) -> list[Row]:
        words = self._query.lower().split()
        kept = (each for each in self._choices.values() if all(word in each.words.lower() for word in words))
        return [Row(partial(each.fitted, width), Target(each.key)) for each in kept] or note("Nothing matches.", width)

    def typed(self, key: str, character: str | None) -> bool:
        if key == "backspace":
            self._query = self._query[:-1]
        elif character:
            self._query += character
        else:
            return False
        self._field.rebuild(self._field.size.width)
        self._list.rebuild()
        self._list.select(lambda _: True)
        return True

    def offers(self) -> Offers:
        return first_come({"open": Offer(self._choose, "choose")}, self._list.offers(), super().offers())

    def _choose(self) -> Awaitable[object] | None:
        if (target := self._list.target) is None:
            return None
        self.close()
        return self._choices[target.key].deed()
