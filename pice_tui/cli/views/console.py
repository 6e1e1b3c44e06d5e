"""The two consoles: results on stdout, progress on stderr. Neither reads markup in what it is given."""

import sys

from rich.console import Console
from rich.table import Table
from rich.text import Text

from pice_core.text import printable
from pice_tui.cli.output import wrapped
from pice_tui.wording import Mark

out = Console(markup=False, emoji=False, highlight=False)
err = Console(markup=False, emoji=False, highlight=False, stderr=True)

TONES = {"good": "green", "bad": "red", "attention": "yellow", "busy": "cyan", "quiet": "dim"}


def plain(text: str, style: str = "") -> Text:
    """Text from a user, a model or a file."""
    return Text(printable(text), style)


def glyph(mark: Mark) -> Text:
    return Text(mark.glyph, TONES[mark.tone])


def labelled(mark: Mark) -> Text:
    return Text(f"{mark.glyph} {mark.word}", TONES[mark.tone])


def table(*headings: str) -> Table:
    result = Table(box=None, pad_edge=False, header_style="dim", show_header=any(headings))
    for heading in headings:
        result.add_column(heading, overflow="fold")
    return result


def say(text: str, style: str = "") -> None:
    """Prose, which a terminal gets wrapped and a pipe gets on one line."""
    out.print(Text(wrapped(printable(text), sys.stdout), style), soft_wrap=True)


def print_command(command: str, remark: str = "") -> None:
    """On one line however long it is, so that it can be copied. A remark that does not fit goes above."""
    line, note = plain(f"  {command}", "bold"), plain(f"  # {remark}" if remark else "", "dim")
    is_too_long = remark and out.is_terminal and line.cell_len + note.cell_len > out.width
    out.print(Text.assemble(note, "\n", line) if is_too_long else Text.assemble(line, note), soft_wrap=True)
