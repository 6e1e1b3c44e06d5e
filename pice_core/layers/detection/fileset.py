"""Sets of a repository's files, as integers.

Files are numbered in the order of their paths, so a folder is a range of bits, and sets combine at the speed of C.
"""

import bisect
import itertools
import operator
import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from typing import NamedTuple

from pice_core.layers.globs import matcher

_DEEPEST = 60  # below this, folders are not told apart
_WILD = re.compile(r"[*?\[]")
_DIGITS = bytes.maketrans(b"\0\1", b"01")


class Span(NamedTuple):
    """A folder, or a single file. In a set of its files, bit 0 is the file numbered `start`."""

    path: str
    start: int
    size: int

    @property
    def is_folder(self) -> bool:
        return self.path.endswith("/")


def _bits(flags: Iterable[bool]) -> int:
    return int(b"0" + bytes(flags)[::-1].translate(_DIGITS), 2)


class Tree:
    def __init__(self, paths: Sequence[str]):
        """`paths` are sorted."""
        self.root = Span("", 0, len(paths))
        self._paths = paths
        self._rooted = [f"/{path}" for path in paths]
        self.ending_in = cache(self._ending_in)

    def as_set(self, paths: Iterable[str]) -> int:
        return _bits(map(set(paths).__contains__, self._paths))

    def matched_by(self, glob: str) -> int:
        start = _WILD.split(glob)[0]
        first, end = (bisect.bisect_left(self._paths, start + after) for after in ("", "\U0010ffff"))
        return _bits(map(bool, map(matcher([glob]), self._paths[first:end]))) << first

    def _ending_in(self, ending: str) -> int:
        """The files that `**/ending` matches."""
        text = ending[1:] if ending.startswith("*") else f"/{ending}"
        fixed = text.rstrip("*")
        if _WILD.search(fixed):
            likely = max(_WILD.split(re.sub(r"\[.\]", "?", fixed)), key=len)
            is_matched = matcher([f"*{text}"])
            return _bits(likely in path and bool(is_matched(path)) for path in self._rooted)
        return _bits(map(str.endswith if fixed == text else operator.contains, self._rooted, itertools.repeat(fixed)))

    def parts(self, span: Span, files: int) -> Iterator[tuple[Span, int, int]]:
        """The subfolders and files that hold any of these, each with the shift and mask that cut a set down to it."""
        digits, paths = f"{files:b}"[::-1], self._paths
        has_folders = span.path.count("/") < _DEEPEST
        end = 0
        while (shift := digits.find("1", end)) >= 0:
            path, end = paths[span.start + shift], shift + 1
            if cut := path.find("/", len(span.path)) + 1 if has_folders else 0:
                path, within = path[:cut], (span.start, span.start + span.size)
                shift = bisect.bisect_left(paths, path, *within) - span.start
                end = bisect.bisect_left(paths, f"{path[:-1]}0", *within) - span.start  # "0" sorts just after "/"
            yield Span(path, span.start + shift, end - shift), shift, (1 << end - shift) - 1

    def is_spread(self, span: Span, files: int) -> bool:
        """Whether these files are in more than one entry of the folder."""
        if files.bit_count() < 2:
            return False
        ends = (self._paths[span.start + bit.bit_length() - 1] for bit in (files & -files, files))
        return len({path[len(span.path) :].partition("/")[0] for path in ends}) > 1
