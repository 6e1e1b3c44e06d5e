"""A change with line numbers and syntax colour, and findings at their lines. Only what is in view is coloured."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import cache, lru_cache, partial
from itertools import accumulate, pairwise
from pathlib import PurePosixPath
from typing import NamedTuple

import msgspec
from pygments.lexer import Lexer
from pygments.lexers import find_lexer_class_for_filename
from rich.cells import chop_cells
from rich.style import Style
from rich.syntax import PygmentsSyntaxTheme
from rich.text import Text

from pice_core.git.diff import FileDiff, Hunk
from pice_core.results import Finding, Place
from pice_core.text import printable
from pice_tui.views.findings import finding_rows, finding_target
from pice_tui.views.rows import BLANK, AnyRow, Row, Target, joined, line, note, plain, size_of_change, spread

_STRETCH = 120  # lines
_MOST_COLOURED = 1000  # characters in a line
_TONES = {"+": "good", "-": "bad"}
_GROUNDS = {"+": "added", "-": "removed"}

type _AtLines = dict[int | None, list[Finding]]
type Painter = Callable[[str, tuple[str, ...]], list[Text]]


def painter(syntax: str | None) -> Painter:
    """With no style, as under NO_COLOR, lines stay plain."""
    theme = PygmentsSyntaxTheme(syntax) if syntax else None

    @lru_cache(64)
    def paint(path: str, signed: tuple[str, ...]) -> list[Text]:
        lines = list(map(_code_of, signed))
        lexer = lexer_for(path)
        if theme is None or lexer is None or max(map(len, lines)) > _MOST_COLOURED:
            return [Text(each) for each in lines]
        source = "\n".join(lines)
        text = Text(source)
        for start, kind, value in lexer.get_tokens_unprocessed(source + "\n"):
            # Rich gives black to what a style leaves plain, which a dark ground would hide.
            if (color := theme.get_style_for_token(kind).color) and color.name != "#000000":
                text.stylize(Style(color=color), start, start + len(value))
        return list(text.split("\n", allow_blank=True))

    return paint


def lexer_for(path: str) -> Lexer | None:
    """Each look-up searches the installed packages for plug-ins, so files that share a suffix share one."""
    file = PurePosixPath(path)
    return _lexer(f"file{file.suffix}" if file.suffix else file.name)


@cache
def _lexer(name: str) -> Lexer | None:
    found = find_lexer_class_for_filename(name)
    return found() if found else None


class _Stretch(NamedTuple):
    """Neighbouring lines of a hunk, with their signs, which are coloured together."""

    path: str
    lines: list[str]
    digits: int
    paint: Painter


class _Code(msgspec.Struct):
    """A line of code, or as much of it as fits a row. There may be 100,000, so it holds only where to find it."""

    stretch: _Stretch
    index: int
    old: int
    new: int
    start: int = 0
    end: int | None = None

    @property
    def _line(self) -> str:
        return self.stretch.lines[self.index]

    @property
    def _number(self) -> int:
        return self.old if self._line.startswith("-") else self.new

    @property
    def target(self) -> Target:
        path, signed = self.stretch.path, self._line
        return Target(f"{signed[:1]}{self._number} {path}", signed[1:], Place(path, self.new or 1))

    @property
    def style(self) -> str:
        return _GROUNDS.get(self._line[:1], "")

    @property
    def searchable(self) -> str:
        return _code_of(self._line)[self.start : self.end]

    @property
    def text(self) -> Text:
        (path, lines, digits, paint), sign = self.stretch, self._line[:1]
        gutter = f"{'↳' if self.start else self._number:>{digits}} {sign} "
        code = paint(path, tuple(lines))[self.index]
        piece = code[self.start : self.end] if code.spans else self.searchable
        return Text.assemble((gutter, _TONES.get(sign, "quiet")), piece)


def _code_of(signed: str) -> str:
    return signed[1:].expandtabs(4)


def diff_rows(files: Sequence[FileDiff], findings: Sequence[Finding], paint: Painter, width: int) -> list[AnyRow]:
    cited: dict[str, _AtLines] = defaultdict(lambda: defaultdict(list))
    for finding in findings:
        for place in finding.places:
            cited[place.path][place.line].append(finding)
    rows: list[AnyRow] = []
    for file in files:
        at_lines = cited.pop(file.path, {})
        body = [row for hunk in file.hunks() for row in _hunk(file.path, hunk, at_lines, paint, width)]
        # What is left cites the file, or a line that the diff does not show.
        loose = [row for number, own in at_lines.items() for row in _findings(own, Place(file.path, number), width)]
        heading = Row(partial(_heading, file, width), Target(f"file {file.path}", file.patch, Place(file.path)))
        rows += [heading._replace(style="surface", words=f"{file.path} {file.old_path}"), *loose]
        rows += [*(body or note("A binary file." if file.is_binary else "No line changed.", width)), BLANK]
    return rows


def _heading(file: FileDiff, width: int) -> Text:
    moved = f"from {file.old_path}" if file.old_path != file.path else ""
    about = "new" if file.old_blob is None else "deleted" if file.new_blob is None else moved
    modes = ", ".join(each for each in file.header.splitlines() if each.startswith(("old mode", "new mode")))
    name = joined([line(file.path, "accent.strong"), line(about, "quiet"), line(modes, "attention")])
    return spread(name, size_of_change(file.added, file.removed), width)


def _findings(findings: list[Finding], place: Place, width: int) -> Iterator[Row]:
    for finding in findings:
        target = finding_target(finding)._replace(key=f"finding {finding.id} {place}", place=place)
        for row in finding_rows([finding], width, most=None, indent="     "):
            yield Row(row.content, target, "surface")


def _hunk(path: str, hunk: Hunk, cited: _AtLines, paint: Painter, width: int) -> Iterator[AnyRow]:
    head, *lines = printable(hunk.text).removesuffix("\n").split("\n")
    digits = max(len(str(max(hunk.old_start + hunk.old_count, hunk.new_start + hunk.new_count))), 3)
    room, old, new = max(width - digits - 3, 8), hunk.old_start, hunk.new_start
    yield Row(partial(line, head, "quiet"), words=head)
    for first in range(0, len(lines), _STRETCH):
        stretch = _Stretch(path, lines[first : first + _STRETCH], digits, paint)
        for index, signed in enumerate(stretch.lines):
            sign, code = signed[:1], _code_of(signed)
            if sign == "\\":  # git's remark on a missing newline
                yield Row(plain(" " * (digits + 2) + code, "quiet"))
                continue
            if len(code) <= room and code.isascii():
                yield _Code(stretch, index, old, new)
            else:
                yield from (_Code(stretch, index, old, new, *ends) for ends in pairwise(_breaks(code, room)))
            if sign != "-" and new in cited:
                yield from _findings(cited.pop(new), Place(path, new), width)
            old, new = old + (sign != "+"), new + (sign != "-")


def _breaks(code: str, room: int) -> list[int]:
    """Where each of its rows starts, and where the last one ends."""
    if code.isascii():
        return [*range(0, len(code), room), len(code)]
    return [0, *accumulate(map(len, chop_cells(code, room) or [""]))]
