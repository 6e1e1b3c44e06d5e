"""The one list widget: rows made for its width, a cursor over their targets, and search."""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import chain

from rich.console import Console
from rich.style import Style
from rich.text import Text
from textual import events
from textual.content import Content
from textual.geometry import Region, Size
from textual.scroll_view import ScrollView
from textual.strip import Strip

from pice_tui.steering.keys import Offer, Offers
from pice_tui.views.rows import BLANK, AnyRow, Target

type MakeRows = Callable[[int], Sequence[AnyRow]]  # for a width

GUTTER = 1
FRAME = 2 + 2 * GUTTER + 1  # the borders, a column on each side of the text, and the scroll bar


def as_strip(text: Text, width: int, console: Console, base: Style, ground: str) -> Strip:
    style = base + console.get_style(ground) if ground else base
    return Strip(text.render(console)).adjust_cell_length(width).apply_style(style)


class RowList(ScrollView, can_focus=False, inherit_bindings=False):
    """Keys reach it as offers, so it takes no focus of Textual's."""

    ALLOW_SELECT = False

    def __init__(self, make_rows: MakeRows | None = None, *, id: str | None = None):
        super().__init__(id=id)
        self.rows: Sequence[AnyRow] = []
        self.sought = ""
        self._make_rows = make_rows
        self._width = 0
        self._match = 0
        self._cursor: int | None = None  # the first row of the selected target
        self._titles: tuple[Text, Text] | None = None

    def make_rows(self, width: int) -> Sequence[AnyRow]:
        return self._make_rows(width) if self._make_rows else []

    def rebuild(self, width: int | None = None) -> None:
        self._width = width or self._width
        if not self._width:
            return
        key = self.target.key if self.target else None
        rows = self.make_rows(self._width)
        if rows == self.rows:
            return
        self.rows = rows
        self._cursor = self._row_where(lambda target: target.key == key) if key else None
        if self._cursor is None:
            self._cursor = self._row_where(lambda _: True)
        self.virtual_size = Size(self._width, len(rows))
        self.refresh()

    def on_resize(self) -> None:
        if (width := self.scrollable_content_region.width - 2 * GUTTER) != self._width and self.size.height:
            self.rebuild(max(width, 1))
        self.resized()

    def resized(self) -> None:
        if self._cursor:
            self.reveal(self._cursor, self._end_of(self._cursor))

    def set_titles(self, title: Text, subtitle: Text) -> None:
        if (title, subtitle) != self._titles:
            self._titles = title, subtitle
            self.border_title = Content.from_rich_text(title, self.app.console)
            self.border_subtitle = Content.from_rich_text(subtitle, self.app.console) or None

    def restyle(self) -> None:
        self._titles = None
        self.refresh()

    # The cursor

    @property
    def target(self) -> Target | None:
        return None if self._cursor is None else self.rows[self._cursor].target

    @property
    def shows_cursor(self) -> bool:
        return self.has_class("-current")

    def _row_where(self, test: Callable[[Target], bool], among: range | None = None) -> int | None:
        rows = self.rows
        indexes = range(len(rows)) if among is None else among
        return next((index for index in indexes if (target := rows[index].target) and test(target)), None)

    def _end_of(self, index: int) -> int:
        target = self.rows[index].target
        while index + 1 < len(self.rows) and self.rows[index + 1].target == target:
            index += 1
        return index

    def _put_cursor(self, index: int) -> None:
        target = self.rows[index].target
        if target:
            while index and self.rows[index - 1].target == target:
                index -= 1
            self._cursor = index
        self.refresh()

    def select(self, test: Callable[[Target], bool], *, step: int = 0, to_top: bool = False) -> bool:
        """The first target that passes: from the top, or from the cursor in the direction of `step`, going round."""
        total, here = len(self.rows), self._cursor or 0
        after = self._end_of(here) + 1 if total else 0
        if step > 0:
            order = [range(after, total), range(after)]
        else:
            order = [range(here - 1, -1, -1), range(total - 1, here - 1, -1)] if step else [range(total)]
        index = next((found for among in order if (found := self._row_where(test, among)) is not None), None)
        if index is not None:
            self._put_cursor(index)
            self.reveal(index, index + self._height - 1 if to_top else self._end_of(index))
        return index is not None

    def moved(self) -> None:
        """The user has moved the cursor."""

    @property
    def _height(self) -> int:
        return max(self.size.height, 1)

    def _scroll(self, top: int) -> None:
        self.scroll_to(y=max(top, 0), animate=False, force=True)

    def reveal(self, first: int, last: int) -> None:
        if self.size.height:
            self._scroll(min(max(self.scroll_offset.y, last - self._height + 1), first))

    def centre(self) -> None:
        self._scroll((self._cursor or 0) - self._height // 2)

    def step(self, by: int) -> None:
        """To the next target if that is in view or just beyond; otherwise by a line, so that no text is skipped."""
        top, here = self.scroll_offset.y, self._cursor
        if by > 0:
            among = range(max(0 if here is None else self._end_of(here) + 1, top), top + self._height + 1)
            among = range(among.start, min(among.stop, len(self.rows)))
        else:
            among = range(min((here or 0), top + self._height) - 1, max(top - 2, -1), -1)
        if (index := self._row_where(lambda _: True, among)) is None:
            self._scroll(top + by)
            return
        self._put_cursor(index)
        self.reveal(self._cursor or 0, self._end_of(index))
        self.moved()

    def leap(self, by: int) -> None:
        before = self.scroll_offset.y
        self._scroll(before + by)
        top = self.scroll_offset.y
        in_view = range(top, min(top + self._height, len(self.rows)))
        is_at_end = by > 0 and top < before + by
        if (index := self._row_where(lambda _: True, in_view[::-1] if is_at_end else in_view)) is not None:
            self._put_cursor(index)
            self.moved()

    async def find(self, step: int, *, is_new: bool = False) -> bool:
        total, sought = len(self.rows), self.sought.lower()
        here = self.scroll_offset.y - 1 if is_new else self._match
        order = chain(range(here + 1, total), range(min(here + 1, total)))
        if step < 0:
            order = chain(range(min(here, total) - 1, -1, -1), range(total - 1, here - 1, -1))
        index = next((index for index in order if sought in self.rows[index].searchable.lower()), None)
        if index is not None:
            self._match = index
            self._put_cursor(index)
            self.reveal(index - min(2, self._height - 1), index + min(2, self._height // 2))
            self.moved()
        return index is not None

    def offers(self) -> Offers:
        page, whole = max(self._height - 1, 1), len(self.rows) + 1
        leaps = {"page_down": page, "page_up": -page, "bottom": whole, "top": -whole}
        steps = {"down": Offer(partial(self.step, 1)), "up": Offer(partial(self.step, -1))}
        return steps | {name: Offer(partial(self.leap, by)) for name, by in leaps.items()}

    def on_click(self, event: events.Click) -> None:
        offset = event.get_content_offset(self)
        if offset and (index := offset.y + self.scroll_offset.y) < len(self.rows):
            self.clicked(index, offset.x - GUTTER)

    def clicked(self, index: int, column: int) -> None:
        self._put_cursor(index)
        self.moved()

    # Drawing

    def render_lines(self, crop: Region) -> list[Strip]:
        self._canvas = self.size.width, self.app.console, self.rich_style  # slow to work out, so not for each line
        return super().render_lines(crop)

    def render_line(self, y: int) -> Strip:
        index = y + self.scroll_offset.y
        return self.draw(self.rows[index] if index < len(self.rows) else BLANK)

    def draw(self, row: AnyRow) -> Strip:
        is_selected = self.shows_cursor and row.target is not None and row.target == self.target
        text = Text.assemble(("▌", "accent") if is_selected else " ", row.text)
        if self.sought:
            text.highlight_words([self.sought], "match", case_sensitive=False)
        return as_strip(text, *self._canvas, "selection" if is_selected else row.style)
