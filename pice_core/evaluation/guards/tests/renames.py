"""The names that a change renamed where they are declared. A test that follows suit expects nothing new."""

import re
from collections.abc import Iterable, Iterator
from difflib import SequenceMatcher
from pathlib import PurePosixPath

from pice_core.evaluation.guards.tests.files import is_test_file
from pice_core.evaluation.guards.tests.words import NAME, Words, is_string
from pice_core.git.diff import FileDiff

_EDIT = re.compile(r"((?:^-.*\n)++)((?:^\+.*\n)*+)", re.M)
_TOKEN = re.compile(r"\w+|\"[^\"\n]*\"|'[^'\n]*'|\S")
_DECLARERS = frozenset(
    "def class func fn fun function const let var val type struct enum interface trait module mod as".split()  # noqa: SIM905
)
_USERS = frozenset(
    ("return", "raise", "throw", "new", "yield", "await", "case", "in", "is", "assert", "if", "else", "not")
)
_NOT_NAMES = frozenset(("true", "false", "null", "nil", "none", "undefined", *_USERS))
_MAX_EDIT_TOKENS = 400
_MAX_EDITS = 5000


class Renames:
    def __init__(self, files: Iterable[FileDiff]):
        self._new_names: dict[str, str] = {}
        edits: dict[tuple[str, str], bool] = {}
        for file in files:
            old, new = (PurePosixPath(path).stem for path in (file.old_path, file.path))
            self._join(old, new)
            edits |= dict.fromkeys(_EDIT.findall(file.patch, len(file.header)), not is_test_file(file.path))
        for (removed, added), is_source in list(edits.items())[:_MAX_EDITS]:
            old_lines, new_lines = removed.splitlines(), added.splitlines()
            pairs = zip(old_lines, new_lines, strict=True) if len(old_lines) == len(new_lines) else [(removed, added)]
            for before, after in pairs:
                for old, new in _renamed(_tokens(before), _tokens(after), is_source):
                    self._join(old, new)

    def _join(self, old: str, new: str) -> None:
        if (old := self._newest(old)) != (new := self._newest(new)):
            self._new_names[old] = new

    def _newest(self, name: str) -> str:
        while name in self._new_names:
            name = self._new_names[name]
        return name

    def apply(self, words: Words) -> Words:
        """Old and new code come out the same where they differ only by these names."""
        return tuple(map(self._word, words)) if self._new_names else words

    def _word(self, word: str) -> str:
        if is_string(word) and (NAME.fullmatch(word, 1) or "{" in word or "$" in word):
            return NAME.sub(lambda name: self._newest(name[0]), word)
        return self._newest(word)


def _tokens(lines: str) -> list[str]:
    return [token for line in lines.splitlines() for token in ("\n", *_TOKEN.findall(line, 1))][:_MAX_EDIT_TOKENS]


def _renamed(before: list[str], after: list[str], is_source: bool) -> Iterator[tuple[str, str]]:
    if len(before) == len(after):
        places = [(index, index) for index in range(len(before)) if before[index] != after[index]]
        places = places if len(places) * 2 < len(before) else []
    else:
        steps = SequenceMatcher(None, before, after, autojunk=False).get_opcodes() if after else []
        places = [(a, c) for step, a, b, c, d in steps if step == "replace" and b - a == d - c == 1]
    for old, new in places:
        if _is_declared(before, old, is_source) and _is_declared(after, new, is_source):
            yield before[old], after[new]


def _is_declared(tokens: list[str], index: int, is_source: bool) -> bool:
    """`return Status.OK` changed to `Status.FAILED` renames nothing."""
    if not NAME.fullmatch(tokens[index]) or tokens[index].lower() in _NOT_NAMES:
        return False
    previous, following = tokens[index - 1], [*tokens[index + 1 : index + 3], "\n", "\n"]
    if previous in _DECLARERS or (following[0] == "=" and following[1] != "=") or following[:2] == [":", "="]:
        return True
    if previous == "\n":  # a field, or a member of an enum; in a test, more likely an item of an expected list
        return is_source and (following[0] in (":", ",", "\n", "?") or bool(NAME.fullmatch(following[0])))
    follows_a_type = previous in (">", "]", ")") or (bool(NAME.fullmatch(previous)) and previous not in _USERS)
    return follows_a_type and following[0] in "(;"
