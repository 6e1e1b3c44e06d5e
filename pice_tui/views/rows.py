"""The unit that every list on screen is made of. Text from outside enters through `plain`, and is never markup."""

import re
from collections.abc import Callable, Iterable
from typing import NamedTuple, Protocol

from rich.console import Console, RenderableType
from rich.text import Text

from pice_core.results import CommandResult, Finding, Place, Round
from pice_core.text import printable
from pice_tui.wording import Mark

_CODE_SPAN = re.compile(r"`([^`]+)`")
_WRAPPER = Console(width=80, height=25, color_system=None)


class Target(NamedTuple):
    """What the cursor is on. It keeps to its `key` when the rows are made anew."""

    key: str
    copy: str = ""
    place: Place | None = None
    finding: Finding | None = None
    criterion: int | None = None
    round: Round | None = None
    command: CommandResult | None = None
    output: str = ""  # of a command, which may name a place


class AnyRow(Protocol):
    """One line of the screen. Neighbours with the same target are selected together."""

    @property
    def text(self) -> Text: ...
    @property
    def target(self) -> Target | None: ...
    @property
    def style(self) -> str: ...
    @property
    def searchable(self) -> str: ...


class Row(NamedTuple):
    content: Text | Callable[[], Text]  # a function is called only if the row comes into view
    target: Target | None = None
    style: str = ""
    words: str = ""  # what to search, where `content` is a function

    @property
    def text(self) -> Text:
        return self.content if isinstance(self.content, Text) else self.content()

    @property
    def searchable(self) -> str:
        return self.content.plain if isinstance(self.content, Text) else self.words


BLANK = Row(Text())


def plain(text: str, style: str = "") -> Text:
    return Text.assemble((printable(text).expandtabs(4), style))


def line(text: str, style: str = "") -> Text:
    return plain(" ".join(text.split()), style)


def prose(text: str, style: str = "") -> Text:
    """A sentence on one line, with what it has in backticks set as code."""
    parts = _CODE_SPAN.split(" ".join(text.split()))
    return Text.assemble(*(plain(part, "code" if n % 2 else style) for n, part in enumerate(parts)))


def glyph(mark: Mark) -> Text:
    return plain(mark.glyph, mark.tone)


def joined(parts: Iterable[Text | str], gap: str = "  ") -> Text:
    return Text(gap).join(Text(part) if isinstance(part, str) else part for part in parts if part)


def size_of_change(added: int, removed: int) -> Text:
    return Text.assemble((f"+{added:,}", "good"), " ", (f"−{removed:,}", "bad"))


def fit(text: Text, width: int) -> Text:
    """Padded or shortened to exactly that width."""
    fitted = text.copy()
    fitted.truncate(max(width, 1), overflow="ellipsis", pad=True)
    return fitted


def spread(left: Text, right: Text, width: int) -> Text:
    return Text.assemble(fit(left, width - right.cell_len - 1), " ", right) if right else fit(left, width)


def wrap(
    text: Text, width: int, lead: Text | str = "", target: Target | None = None, most: int | None = None
) -> list[Row]:
    """`lead` opens the first row, and the others are indented to match."""
    lead = Text(lead) if isinstance(lead, str) else lead
    room = max(width - lead.cell_len, 8)
    if most and len(text) > room * (most + 1):
        text = text[: room * (most + 1)]
    fits = text.cell_len <= room and "\n" not in text.plain
    lines = [text] if fits else list(text.wrap(_WRAPPER, room, overflow="fold"))
    if most and len(lines) > most:
        lines[most - 1 :] = [fit(joined([lines[most - 1], "…"], ""), room)]
    indent = " " * lead.cell_len
    return [Row(Text.assemble(indent if index else lead, each), target) for index, each in enumerate(lines)]


def note(text: str, width: int, style: str = "quiet", lead: str = "") -> list[Row]:
    return wrap(plain(text, style), width, lead) if text else []


def advice(text: str, width: int, lead: str = "") -> list[Row]:
    """A note in pice's own words, which may name commands."""
    return wrap(prose(text, "quiet"), width, lead) if text else []


def section(title: str, rows: list[Row], aside: str = "") -> list[Row]:
    return [BLANK, Row(joined([line(title, "accent.strong"), line(aside, "quiet")])), *rows] if rows else []


def rendered(view: RenderableType, console: Console, width: int) -> list[Row]:
    lines = console.render_lines(view, console.options.update(width=width, height=None))
    return [Row(Text.assemble(*((printable(part.text), part.style or "") for part in parts))) for parts in lines]
