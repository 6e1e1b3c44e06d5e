"""Lines without a frame: the headline, and the keys at the foot of each screen."""

from collections.abc import Callable

from rich.text import Text
from textual import events
from textual.geometry import Size
from textual.strip import Strip
from textual.widget import Widget

from pice_tui.panes.row_list import as_strip
from pice_tui.steering.keys import ACTIONS, Keymap, Offers
from pice_tui.views.rows import BLANK, Row, line

_MOST_USEFUL_FIRST = """confirm hand_over approve reject skip find_next find_previous run commit diff open stop evaluate
    edit next_finding follow next_view comment dismiss overrule new features find copy zoom history palette quit"""
_RANKS = {name: rank for rank, name in enumerate(_MOST_USEFUL_FIRST.split())}
_ALWAYS_SHOWN = ("back", "help")


class Bar(Widget):
    ALLOW_SELECT = False

    def __init__(self, make_rows: Callable[[int], list[Row]]):
        super().__init__()
        self.rows: list[Row] = []
        self._make_rows = make_rows

    def rebuild(self, width: int) -> None:
        rows = self._make_rows(width)
        if rows != self.rows:
            is_resized, self.rows = len(rows) != len(self.rows), rows
            self.refresh(layout=is_resized)

    def on_resize(self) -> None:
        self.rebuild(self.size.width)

    def get_content_height(self, container: Size, viewport: Size, width: int) -> int:
        self.rows = self._make_rows(width)
        return len(self.rows)

    def render_line(self, y: int) -> Strip:
        row = self.rows[y] if y < len(self.rows) else BLANK
        return as_strip(row.text, self.size.width, self.app.console, self.rich_style, row.style)


class KeyBar(Bar):
    """As many of the offers as fit, the likeliest first. A passing message takes their place."""

    def __init__(self, keymap: Keymap, offers: Callable[[], Offers], take: Callable[[str], None]):
        super().__init__(self._key_rows)
        self.message = ""
        self._keymap = keymap
        self._offers = offers
        self._take = take
        self._columns: dict[str, range] = {}

    def _key_rows(self, width: int) -> list[Row]:
        self._columns = {}
        if self.message:
            return [Row(Text.assemble(" ", line(self.message, "attention")))]
        offers = self._offers()
        hints: dict[str, Text] = {}
        owners = {self._keymap.first(name): name for name in reversed(offers)}  # a key goes to its first offer
        for key, name in sorted(owners.items(), key=lambda item: (not offers[item[1]].is_next, _rank(item[1]))):
            offer = offers[name]
            if key and (label := ACTIONS[name].label if offer.label is None else offer.label):
                hint = Text.assemble(" ", (key, "accent.strong"), f" {label} ")
                hints[name] = Text.assemble((hint.plain, "accent.badge")) if offer.is_next and not hints else hint
        last = {name: hints.pop(name) for name in _ALWAYS_SHOWN if name in hints}
        room, text = width - sum(hint.cell_len for hint in last.values()), Text()
        for name, hint in (hints | last).items():
            if name in last or text.cell_len + hint.cell_len <= room:
                self._columns[name] = range(text.cell_len, text.cell_len + hint.cell_len)
                text.append_text(hint)
        return [Row(text)]

    def on_click(self, event: events.Click) -> None:
        for name, columns in self._columns.items():
            if event.x in columns:
                self._take(name)


def _rank(name: str) -> int:
    return _RANKS.get(name, len(_RANKS))
