"""Finds a few globs that match the files of one layer and no file of another.

Files are numbered in the order of their paths, so that a folder is a range of numbers and a set of files is an integer.
"""

import bisect
import itertools
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from typing import NamedTuple

from pice_core.layers.globs import literal, matcher

_MOST_ENDINGS_TRIED = 150
_ONE = ord("1")
_JVM_PACKAGES = re.compile(
    r"(?:(?<=src/main/)|(?<=src/test/))(?:java|kotlin|scala)/(?:\w+/){2,}(?=[^/]+/\*\*$|\*[^*]|\*\*/|\w+\.)"
)
_DEEPEST = 40  # below this, folders are not told apart


class Globs(NamedTuple):
    paths: list[str]
    exclude: list[str]

    @property
    def size(self) -> int:
        return len(self.paths) + len(self.exclude)


class _Span(NamedTuple):
    """A folder, or a single file. In a set of its files, bit 0 is the file numbered `start`."""

    folder: str
    start: int
    size: int

    @property
    def is_folder(self) -> bool:
        return self.folder.endswith("/")


_Endings = list[tuple[str, int]]  # each with the files that it matches


class _Task(NamedTuple):
    wanted: int  # the layer's files that no glob holds yet
    own: int  # all of the layer's files, which no exception may touch
    unwanted: int
    endings: _Endings
    their_endings: _Endings
    greedy: bool


class Summariser:
    def __init__(self, paths: Sequence[str]):
        """`paths` are sorted."""
        self._paths = paths
        self._numbers = {path: number for number, path in enumerate(paths)}
        self._text = "".join(f"/{path}\0" for path in paths)
        self._offsets = list(itertools.accumulate((len(path) + 2 for path in paths), initial=0))
        self._matching = cache(self._files_ending)
        self._inside = cache(self._entries)
        self._root = _Span("", 0, len(paths))

    def as_set(self, paths: Iterable[str]) -> int:
        return self._numbered(map(self._numbers.__getitem__, paths))

    def paths_in(self, files: int) -> list[str]:
        return [path for path, digit in zip(self._paths, f"{files:b}"[::-1], strict=False) if digit == "1"]

    def matched_by(self, globs: Iterable[str]) -> int:
        """Each glob is tried only on the paths that start as it does."""
        files = 0
        for glob in globs:
            start = re.split(r"[*?\[]", glob)[0]
            first, end = (bisect.bisect_left(self._paths, start + after) for after in ("", "\U0010ffff"))
            if glob == f"{start}**":
                files |= (1 << end) - (1 << first)
            else:
                is_matched = matcher([glob])
                files |= self._numbered(n for n, path in enumerate(self._paths[first:end]) if is_matched(path)) << first
        return files

    def globs(self, wanted: int, unwanted: int, own: Counter[str], others: Counter[str], *, greedy: bool) -> Globs:
        """`own` and `others` count the endings, such as `migrations/**`, that placed the two sets of files.

        A `greedy` layer takes whole folders and lists its exceptions, even where that is somewhat longer.
        """
        found = self._widely(self._root, _Task(wanted, wanted, unwanted, self._tried(own), self._tried(others), greedy))
        paths, exclude = (sorted(set(map(self._shortened, globs))) for globs in found)
        return Globs(paths, exclude)

    def _shortened(self, glob: str) -> str:
        """`src/main/java/com/example/shop/domain/**` as `src/main/**/domain/**`, where that means the same."""
        short = _JVM_PACKAGES.sub("**/", glob).replace("**/*", "*")
        return short if short != glob and self.matched_by([short]) == self.matched_by([glob]) else glob

    def _numbered(self, numbers: Iterable[int]) -> int:
        numbers = list(numbers)
        digits = bytearray(b"0" * (max(numbers, default=0) + 1))
        for number in numbers:
            digits[~number] = _ONE
        return int(digits, 2)

    def exact_globs(self, wanted: int, unwanted: int, endings: Counter[str]) -> list[str]:
        return sorted(self._exactly(self._root, wanted, unwanted, self._tried(endings)))

    def _tried(self, endings: Counter[str]) -> _Endings:
        return [(ending, self._matching(ending)) for ending, _ in endings.most_common(_MOST_ENDINGS_TRIED)]

    def _files_ending(self, ending: str) -> int:
        """Those that `**/ending` matches. One search of all the paths at once is far quicker than one of each."""
        tokens = re.findall(r"\[.\]|\*+|.", ending if ending.startswith("*") else f"/{ending}")
        wild = {"*": "[^\0]*", "**": "[^\0]*", "?": "[^\0]"}
        pattern = "".join(wild.get(token) or re.escape(token[len(token) // 2]) for token in tokens)
        hits = re.finditer(pattern.removeprefix(wild["*"]) + "\0", self._text)
        return self._numbered(bisect.bisect(self._offsets, hit.start()) - 1 for hit in hits)

    def _entries(self, span: _Span) -> list[_Span]:
        """A folder's subfolders and files. A file is a span of one, with its path as the folder."""
        entries, number, end = [], span.start, span.start + span.size
        while number < end:
            path = self._paths[number]
            cut = path.find("/", len(span.folder)) + 1 if span.folder.count("/") < _DEEPEST else 0
            after = bisect.bisect_left(self._paths, path[: cut - 1] + "0", number, end) if cut else number + 1
            entries.append(_Span(path[:cut] or path, number, after - number))
            number = after
        return entries

    def _parts(self, span: _Span, wanted: int) -> Iterator[tuple[_Span, int, int]]:
        """The entries that hold wanted files, each with the shift and the mask that cut a set down to it."""
        digits = f"{wanted:0{span.size}b}"[::-1] if wanted else ""
        for entry in self._inside(span) if wanted else ():
            shift = entry.start - span.start
            if digits.find("1", shift, shift + entry.size) >= 0:
                yield entry, shift, (1 << entry.size) - 1

    def _is_spread(self, span: _Span, files: int) -> bool:
        """Whether these files are in more than one entry of the folder."""
        if files.bit_count() < 2:
            return False
        ends = (self._paths[span.start + bit.bit_length() - 1] for bit in (files & -files, files))
        return len({path[len(span.folder) :].partition("/")[0] for path in ends}) > 1

    def _by_ending(self, span: _Span, wanted: int, unwanted: int, endings: _Endings) -> tuple[list[str], int]:
        """Globs for the endings that are safe here and serve several entries, and the files that they leave."""
        globs = []
        safe = [(ending, files) for ending, files in endings if not files & unwanted and _fits(span, ending)]
        for ending, files in sorted(safe, key=lambda each: (_is_extension(each[0]), -(each[1] & wanted).bit_count())):
            if self._is_spread(span, files & wanted) and self._saves_globs(span, ending, files, wanted, unwanted):
                globs.append(_under(span, ending))
                wanted &= ~files
        return globs, wanted

    def _saves_globs(self, span: _Span, ending: str, files: int, wanted: int, unwanted: int) -> bool:
        """A few whole folders say more than an ending does, and will hold files of other kinds too."""
        saved = 0.0
        for part, shift, mask in self._parts(span, files & wanted):
            is_settled = not (wanted & ~files) >> shift & mask
            if part.is_folder and unwanted >> shift & mask:
                saved += 1 if is_settled or not _is_extension(ending) else 0.3
            elif is_settled:
                saved += 0.5 if part.is_folder and _is_extension(ending) else 1
            if saved >= 2:
                return True
        return False

    def _is_all(self, span: _Span, wanted: int, unwanted: int) -> bool:
        """One stray file does not claim a folder of files that could go anywhere."""
        return bool(span.folder) and not unwanted and (not span.is_folder or 4 * wanted.bit_count() >= span.size)

    def _exactly(self, span: _Span, wanted: int, unwanted: int, endings: _Endings) -> list[str]:
        if span.folder and not unwanted:
            return [_whole(span)]
        globs, wanted = self._by_ending(span, wanted, unwanted, endings)
        for part, shift, mask in self._parts(span, wanted):
            inner, avoided = wanted >> shift & mask, unwanted >> shift & mask
            globs += self._exactly(part, inner, avoided, _cut(endings, shift, mask, inner) if avoided else [])
        return globs

    def _widely(self, span: _Span, task: _Task) -> Globs:
        """The cheapest of: the parts one by one; all of the folder, with exceptions; one ending, with exceptions."""
        best = self._part_by_part(span, task)
        if span.folder and (len(best.paths) > 1 or len(self._inside(span)) == 1):
            exceptions = self._exactly(span, task.unwanted, task.own, task.their_endings) if task.unwanted else []
            weight = 0.4 if task.greedy else 1 if task.own.bit_count() >= task.unwanted.bit_count() else 1.5
            if 1 + weight * len(exceptions) <= len(best.paths) + weight * len(best.exclude):
                best = Globs([_whole(span)], exceptions)
        if best.size > 6 and task.endings:
            ending, files = max(task.endings, key=lambda each: (each[1] & task.wanted).bit_count())
            if files & task.unwanted and _fits(span, ending) and self._is_spread(span, files & task.wanted):
                rest = self._exactly(span, task.wanted & ~files, task.unwanted, task.endings)
                exceptions = self._exactly(span, task.unwanted & files, task.own, task.their_endings)
                wide = Globs([_under(span, ending), *rest], exceptions)
                best = wide if 1.3 * wide.size < best.size else best
        return best

    def _part_by_part(self, span: _Span, task: _Task) -> Globs:
        paths, left = self._by_ending(span, task.wanted, task.unwanted, task.endings)
        exclude = []
        for part, shift, mask in self._parts(span, left):
            wanted, own, unwanted = (files >> shift & mask for files in (left, task.own, task.unwanted))
            if self._is_all(part, own, unwanted):
                paths.append(_whole(part))
                continue
            endings = _cut(task.endings, shift, mask, wanted), _cut(task.their_endings, shift, mask, unwanted)
            found = self._widely(part, _Task(wanted, own, unwanted, *endings, task.greedy))
            paths += found.paths
            exclude += found.exclude
        return Globs(paths, exclude)


def _cut(endings: _Endings, shift: int, mask: int, useful_for: int) -> _Endings:
    return [(ending, inner) for ending, files in endings if (inner := files >> shift & mask) & useful_for]


def _fits(span: _Span, ending: str) -> bool:
    """Inside `db/`, every path matches `**/db/**`, though none need match `db/**/db/**`."""
    return ending.startswith("*") or f"/{ending.partition('*')[0]}" not in f"/{span.folder}"


def _under(span: _Span, ending: str) -> str:
    return literal(span.folder) + (ending if ending.startswith("*") else f"**/{ending}")


def _whole(span: _Span) -> str:
    return literal(span.folder) + "**" * span.is_folder


def _is_extension(ending: str) -> bool:
    return ending.startswith("*.") and ending.count(".") == 1
