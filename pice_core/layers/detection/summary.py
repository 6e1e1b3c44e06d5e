"""Finds a few globs that match the files of one layer and keep clear of the others'.

An ending, such as `migrations/**` or `*Controller.java`, is the last part of a glob, and may stand under any folder.
"""

import itertools
import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from pice_core.layers.detection.fileset import Span, Tree
from pice_core.layers.globs import literal

MOST_FILES_EXCLUDED = 10  # from one folder
_MOST_ENDINGS_TRIED = 60
_LONG_LIST = 6
_JVM_PACKAGES = re.compile(
    r"(?<=src/main/|src/test/)(?:java|kotlin|scala)/(?:\w+/){2,}(?=[^/]+/\*\*$|\*[^*]|\*\*/|\w+\.)"
)

type _Endings = list[tuple[str, int]]  # each with the files that it matches


class Globs(NamedTuple):
    paths: list[str]
    exclude: list[str]


class _Task(NamedTuple):
    wanted: int  # the layer's files that no glob holds yet
    own: int  # all of the layer's files, which no exception may touch
    unwanted: int
    endings: _Endings
    their_endings: _Endings


class Summariser:
    """A `greedy` one takes whole folders and lists the exceptions, so that it also gets what is added later."""

    def __init__(self, tree: Tree, *, greedy: bool = False):
        self._tree = tree
        self._greedy = greedy

    def globs(self, wanted: int, unwanted: int, endings: Counter[str], their_endings: Counter[str]) -> Globs:
        task = _Task(wanted, wanted, unwanted, self._tried(endings), self._tried(their_endings))
        paths, exclude = (sorted(set(map(self._shortened, each))) for each in self._cheapest(self._tree.root, task))
        return Globs(paths, _without_long_lists(exclude))

    def exact_globs(self, wanted: int, unwanted: int, endings: Counter[str]) -> list[str]:
        return sorted(self._exactly(self._tree.root, wanted, unwanted, self._tried(endings)))

    def _tried(self, endings: Counter[str]) -> _Endings:
        return [(ending, self._tree.ending_in(ending)) for ending, _ in endings.most_common(_MOST_ENDINGS_TRIED)]

    def _shortened(self, glob: str) -> str:
        """`src/main/java/com/example/shop/domain/**` as `src/main/**/domain/**`, where that means the same."""
        short = _JVM_PACKAGES.sub("**/", glob).replace("**/*", "*")
        return short if short != glob and self._tree.matched_by(short) == self._tree.matched_by(glob) else glob

    def _cost(self, globs: Globs) -> float:
        if self._greedy:
            return len(globs.paths) + 0.4 * len(globs.exclude)
        return len(globs.paths) + sum(4 if "/*." in glob else 1.5 for glob in globs.exclude)

    def _cheapest(self, span: Span, task: _Task) -> Globs:
        """The parts one by one; or all of the folder, with exceptions; or one ending, with exceptions."""
        best = self._part_by_part(span, task)
        if span.path and (len(best.paths) > 1 or not self._tree.is_spread(span, (1 << span.size) - 1)):
            best = self._instead_of(best, [_whole(span)], self._exceptions(span, task.unwanted, task))
        if len(best.paths) + len(best.exclude) > _LONG_LIST and task.endings:
            ending, files = max(task.endings, key=lambda each: (each[1] & task.wanted).bit_count())
            if files & task.unwanted and _fits(span, ending) and self._tree.is_spread(span, files & task.wanted):
                rest = self._exactly(span, task.wanted & ~files, task.unwanted, task.endings)
                paths = [_under(span, ending), *itertools.islice(rest, int(self._cost(best)) + 1)]
                best = self._instead_of(best, paths, self._exceptions(span, task.unwanted & files, task), margin=1.3)
        return best

    def _exceptions(self, span: Span, files: int, task: _Task) -> Iterator[str]:
        return self._exactly(span, files, task.own, task.their_endings)

    def _instead_of(self, best: Globs, paths: list[str], exceptions: Iterator[str], margin: float = 1) -> Globs:
        """Exceptions are worked out only for as long as they could still be the cheaper way."""
        allowance = self._cost(best) / margin - len(paths)
        exclude = []
        for glob in exceptions if allowance >= 0 else ():
            exclude.append(glob)
            if (allowance := allowance - self._cost(Globs([], [glob]))) < 0:
                break
        return Globs(paths, exclude) if allowance >= 0 else best

    def _part_by_part(self, span: Span, task: _Task) -> Globs:
        paths, left = self._by_ending(span, task.wanted, task.unwanted, task.endings)
        exclude = []
        for part, shift, mask in self._tree.parts(span, left):
            if part.size == 1:
                paths.append(_whole(part))
                continue
            wanted, own, unwanted = left >> shift & mask, task.own >> shift & mask, task.unwanted >> shift & mask
            # One stray file does not claim a folder of files that could go anywhere.
            if not unwanted and 4 * own.bit_count() >= part.size:
                paths.append(_whole(part))
                continue
            endings = _cut(task.endings, shift, mask, wanted), _cut(task.their_endings, shift, mask, unwanted)
            found = self._cheapest(part, _Task(wanted, own, unwanted, *endings))
            paths += found.paths
            exclude += found.exclude
        return Globs(paths, exclude)

    def _exactly(self, span: Span, wanted: int, unwanted: int, endings: _Endings) -> Iterator[str]:
        if span.path and wanted and not unwanted:
            yield _whole(span)
            return
        globs, wanted = self._by_ending(span, wanted, unwanted, endings)
        yield from globs
        for part, shift, mask in self._tree.parts(span, wanted):
            inner, avoided = wanted >> shift & mask, unwanted >> shift & mask
            yield from self._exactly(part, inner, avoided, _cut(endings, shift, mask, inner) if avoided else [])

    def _by_ending(self, span: Span, wanted: int, unwanted: int, endings: _Endings) -> tuple[list[str], int]:
        """Globs for the endings that are safe here and serve several entries, and the files that they leave."""
        globs = []
        safe = [(ending, files) for ending, files in endings if not files & unwanted and _fits(span, ending)]
        for ending, files in sorted(safe, key=lambda each: (_is_extension(each[0]), -(each[1] & wanted).bit_count())):
            if self._tree.is_spread(span, files & wanted) and self._saves_globs(span, ending, files, wanted, unwanted):
                globs.append(_under(span, ending))
                wanted &= ~files
        return globs, wanted

    def _saves_globs(self, span: Span, ending: str, files: int, wanted: int, unwanted: int) -> bool:
        """A few whole folders say more than an extension does, and will hold files of other kinds too."""
        saved, rest = 0.0, wanted & ~files
        for part, shift, mask in self._tree.parts(span, files & wanted):
            is_settled = not rest >> shift & mask
            if part.is_folder and unwanted >> shift & mask:
                saved += 1 if is_settled or not _is_extension(ending) else 0.3
            elif is_settled:
                saved += 0.5 if part.is_folder and _is_extension(ending) else 1
            if saved >= 2:
                return True
        return False


def _without_long_lists(exclude: list[str]) -> list[str]:
    """Better that a few files are in two layers than that a whole folder is listed file by file."""
    listed = Counter(glob.rpartition("/")[0] for glob in exclude if "*" not in glob)
    return [glob for glob in exclude if "*" in glob or listed[glob.rpartition("/")[0]] <= MOST_FILES_EXCLUDED]


def _cut(endings: _Endings, shift: int, mask: int, useful_for: int) -> _Endings:
    return [(ending, inner) for ending, files in endings if (inner := files >> shift & mask) & useful_for]


def _fits(span: Span, ending: str) -> bool:
    """Inside `db/`, every path matches `**/db/**`, though none need match `db/**/db/**`."""
    before, star, _ = (ending[1:] if ending.startswith("*") else f"/{ending}").partition("*")
    return not star or before not in f"/{span.path}"


def _under(span: Span, ending: str) -> str:
    return literal(span.path) + (ending if ending.startswith("*") else f"**/{ending}")


def _whole(span: Span) -> str:
    return literal(span.path) + "**" * span.is_folder


def _is_extension(ending: str) -> bool:
    return ending.startswith("*.") and ending.count(".") == 1
