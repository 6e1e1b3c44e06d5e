"""A change with line numbers and syntax colour, and findings at their lines. Only what is in view is coloured."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import cache, lru_cache, partial
from itertools import accumulate
from pathlib import PurePosixPath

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
from pice_tui.views.rows import BLANK, Row, Target, joined, line, note, plain, spread

_CHUNK = 120  # lines that are coloured together
_MOST_COLOURED = 1000  # characters in a line
_SIGNS = {"+": ("good", "added"), "-": ("bad", "removed")}

Painter = Callable[[str, tuple[str, ...]], list[Text]]


def painter(syntax: str | None) -> Painter:
    """With no style, as under NO_COLOR, lines stay plain."""
    theme = PygmentsSyntaxTheme(syntax) if syntax else None

    @lru_cache(64)
    def paint(path: str, lines: tuple[str, ...]) -> list[Text]:
        lexer = _lexer(f"file{name.suffix}" if (name := PurePosixPath(path)).suffix else name.name)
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


@cache
def _lexer(name: str) -> Lexer | None:
    """Each look-up searches the installed packages for plug-ins, so files that share a suffix share one."""
    found = find_lexer_class_for_filename(name)
    return found() if found else None


def diff_rows(files: Sequence[FileDiff], findings: Sequence[Finding], paint: Painter, width: int) -> list[Row]:
    cited: dict[str, dict[int | None, list[Finding]]] = defaultdict(lambda: defaultdict(list))
    for finding in findings:
        for place in finding.places:
            cited[place.path][place.line].append(finding)
    rows = []
    for file in files:
        at_lines = cited.pop(file.path, {})
        body = [row for hunk in file.hunks() for row in _hunk(file.path, hunk, at_lines, paint, width)]
        # What is left cites the file, or a line that the diff does not show.
        loose = [row for number, own in at_lines.items() for row in _findings(own, Place(file.path, number), width)]
        empty = "A binary file." if file.is_binary else "No line changed."
        rows += [_heading(file, width), *loose, *(body or note(empty, width)), BLANK]
    return rows


def _heading(file: FileDiff, width: int) -> Row:
    moved = f"from {file.old_path}" if file.old_path != file.path else ""
    about = "new" if file.old_blob is None else "deleted" if file.new_blob is None else moved
    modes = ", ".join(each for each in file.header.splitlines() if each.startswith(("old mode", "new mode")))
    name = joined([line(file.path, "accent.strong"), line(about, "quiet"), line(modes, "attention")])
    size = joined([plain(f"+{file.added}", "good"), plain(f"−{file.removed}", "bad")], " ")
    return Row(spread(name, size, width), Target(f"file {file.path}", file.patch, Place(file.path)), "surface")


def _findings(findings: list[Finding], place: Place, width: int) -> Iterator[Row]:
    for finding in findings:
        target = finding_target(finding)._replace(key=f"finding {finding.id} {place}", place=place)
        for row in finding_rows([finding], width, most=None, indent="     "):
            yield Row(row.content, target, "surface")


def _hunk(path: str, hunk: Hunk, cited: dict[int | None, list[Finding]], paint: Painter, width: int) -> Iterator[Row]:
    head, *lines = printable(hunk.text).removesuffix("\n").split("\n")
    digits = max(len(str(max(hunk.old_start + hunk.old_count, hunk.new_start + hunk.new_count))), 3)
    room, old, new = max(width - digits - 3, 8), hunk.old_start, hunk.new_start
    yield Row(line(head, "quiet"))
    for first in range(0, len(lines), _CHUNK):
        codes = tuple(each[1:].expandtabs(4) for each in lines[first : first + _CHUNK])
        for index, code in enumerate(codes):
            sign = lines[first + index][:1]
            if sign == "\\":
                yield Row(plain(" " * (digits + 2) + code, "quiet"))
                continue
            tone, ground = _SIGNS.get(sign, ("quiet", ""))
            number, place = old if sign == "-" else new, Place(path, max(new, 1))
            target = Target(f"{sign}{number} {path}", lines[first + index][1:], place)
            pieces = [code] if len(code) <= room and code.isascii() else chop_cells(code, room) or [""]
            for piece, end in zip(pieces, accumulate(map(len, pieces)), strict=True):
                start = end - len(piece)
                gutter = (f"{'↳' if start else number:>{digits}} {sign} ", tone)
                yield Row(partial(_piece, paint, path, codes, index, gutter, start, end), target, ground, piece)
            if sign != "-" and new in cited:
                yield from _findings(cited.pop(new), place, width)
            old, new = old + (sign != "+"), new + (sign != "-")


def _piece(
    paint: Painter, path: str, codes: tuple[str, ...], index: int, gutter: tuple[str, str], start: int, end: int
) -> Text:
    text = paint(path, codes)[index]
    return Text.assemble(gutter, text[start:end] if text.spans else text.plain[start:end])
