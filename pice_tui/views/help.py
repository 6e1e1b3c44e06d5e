"""The keys as they are bound now, and what the marks mean."""

from rich.text import Text

from pice_tui import wording
from pice_tui.steering.keys import GROUPS, Keymap
from pice_tui.views.rows import Row, fit, glyph, plain, section, wrap

_LEGEND = {
    "✗→✓": "a command, before the agent started and now",
    "4✗": "a score under its threshold",
    "9*": "a score from the cache",
    "▲2 ▼2": "the change since the last round",
    "━": "a broken seam",
}


def help_rows(keymap: Keymap, width: int) -> list[Row]:
    def entry(keys: Text, words: str) -> list[Row]:
        return wrap(plain(words), width, Text.assemble(fit(keys, max(13, keys.cell_len)), " "))

    rows = []
    for group, actions in GROUPS.items():
        entries = (entry(plain(" ".join(keymap.shown(each.name)), "bold"), each.description) for each in actions)
        rows += section(group, [row for own in entries for row in own])
    marks = [row for mark in wording.STATUS_MARKS.values() for row in entry(glyph(mark), mark.word)]
    rows += section("Marks", marks + [row for sign, words in _LEGEND.items() for row in entry(plain(sign), words)])
    return rows[1:]
