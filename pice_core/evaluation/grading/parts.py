"""Splits a diff that is too large for one call. Nothing is ever cut."""

from collections.abc import Iterator, Sequence

from pice_core.git.diff import FileDiff, Hunk
from pice_core.protocol.wire import Grade


def split(files: Sequence[FileDiff], most: int) -> list[str]:
    """Parts of about `most` characters at the most, each a diff that can be read alone."""
    parts: list[list[str]] = [[]]
    size = 0
    for piece in (piece for file in files for piece in _pieces(file, most)):
        if size and size + len(piece) > most:
            parts.append([])
            size = 0
        parts[-1].append(piece)
        size += len(piece)
    return ["".join(part) for part in parts]


def _pieces(file: FileDiff, most: int) -> Iterator[str]:
    if len(file.patch) <= most or not (hunks := file.hunks()):
        yield file.patch
        return
    header = file.header
    for hunk in hunks:
        yield from (header + text for text in _slices(hunk, max(most - len(header) - 60, 200)))


def _slices(hunk: Hunk, most: int) -> Iterator[str]:
    """Each slice has an @@ line of its own, so that line numbers can still be cited."""
    if len(hunk.text) <= most:
        yield hunk.text
        return
    old, new = hunk.old_start, hunk.new_start
    lines: list[str] = []
    head, size = "", most
    for line in hunk.text.split("\n")[1:-1]:
        for start in range(1, max(len(line), 2), most - 2):  # more than once only for a minified line
            piece = f"{line[:1]}{line[start : start + most - 2]}\n"
            if size + len(piece) > most:
                if lines:
                    yield head + "".join(lines)
                head, lines, size = f"@@ -{old} +{new} @@\n", [], 0
            lines.append(piece)
            size += len(piece)
        old += line.startswith(("-", " "))
        new += line.startswith(("+", " "))
    yield head + "".join(lines)


def notes_on(grades: Sequence[Grade]) -> str:
    """What a grader found in each part, to be scored as a whole."""
    lines = []
    for number, grade in enumerate(grades, 1):
        lines.append(f"Part {number} of {len(grades)}: {grade.summary}")
        lines += [f"- {s.name} ({'n/a' if s.score is None else f'{s.score:g}'}): {s.findings}" for s in grade.scores]
        lines += [f"- {c.severity} at {c.path}:{c.line}: {c.message}" for c in grade.challenges]
    return "\n".join(lines)
