"""What the other files of a change add and drop, which a test may be following."""

import re
from collections.abc import Collection, Iterable, Sequence
from functools import cached_property

from pice_core.evaluation.guards.tests.files import is_test_file
from pice_core.evaluation.guards.tests.languages import language_of
from pice_core.evaluation.guards.tests.words import Words, literals, words_of
from pice_core.git.diff import FileDiff

_TERM = re.compile(r"([A-Za-z_][\w-]*)")
_BOUND = re.compile(r"\b(\w++)(?:: [^=\n]{1,200})? :?= ")
_MIXED = (".rs", ".md")  # which may hold tests or examples beside the source


class Elsewhere:
    def __init__(self, files: Sequence[FileDiff]):
        self._files = files

    def respells(self, old: str, new: str) -> bool:
        """Whether two texts differ only by terms that the source has dropped, and ones that are new to it."""
        was, now = _TERM.split(old), _TERM.split(new)
        if was[::2] != now[::2]:
            return False
        before, after = self._terms
        swaps = [(a, b) for a, b in zip(was[1::2], now[1::2], strict=True) if a != b]
        return all(a in before and a not in after and b in after and b not in before for a, b in swaps)

    @cached_property
    def _terms(self) -> list[set[str]]:
        source = [file for file in self._files if not is_test_file(file.path) and not file.path.endswith(_MIXED)]
        return [set(_TERM.findall(lines_of(source, signs))) for signs in ("- ", "+ ")]

    def lists(self, values: Words, under: Collection[str]) -> bool:
        """Whether the change adds these values, in a row, to a file in which it binds one of the names."""
        wanted = _run_of(values)
        return bool(values) and any(not bound.isdisjoint(under) and wanted in run for bound, run in self._additions)

    @cached_property
    def _additions(self) -> list[tuple[set[str], str]]:
        texts = (lines_of([file], "+") for file in self._files if language_of(file.path))
        return [(set(_BOUND.findall(text)), _run_of(literals(words_of(text)))) for text in texts]


def lines_of(files: Iterable[FileDiff], signs: str) -> str:
    """Those that the diff shows with one of these signs."""
    patches = (file.patch[len(file.header) :] for file in files)
    return "\n".join(line[1:] for patch in patches for line in patch.split("\n") if line and line[0] in signs)


def _run_of(values: Words) -> str:
    return "\0".join(("", *values, ""))
