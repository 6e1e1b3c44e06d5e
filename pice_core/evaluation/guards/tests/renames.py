"""The names that a change renamed where they are declared. A test that follows suit expects nothing new."""

import re
from collections import defaultdict
from collections.abc import Sequence
from difflib import SequenceMatcher
from functools import cached_property
from pathlib import PurePosixPath

from pice_core.evaluation.guards.tests.files import is_test_file
from pice_core.evaluation.guards.tests.languages import language_of
from pice_core.evaluation.guards.tests.moves import Moves
from pice_core.evaluation.guards.tests.words import NAME, Words, is_string, words_of
from pice_core.git.diff import FileDiff

_EDIT = re.compile(r"((?:^-.*\n)++)((?:^\+.*\n)*+)", re.M)
_TOKEN = re.compile(r"\w+|\"[^\"\n]*\"|'[^'\n]*'|\S")
_DECLARATION = re.compile(
    r"""\b(?:def|func|fn|fun|function|class|struct|enum|interface|trait)\ (?:\([^()\n]*\)\ |self\.)?(\w+)
    | ^[\ \t]*(?:public|protected|private|static|async)\ [^=(\n]{0,200}?(\w+)\(""",
    re.M | re.X,
)
_CONSTANT = re.compile(
    r"""\b([A-Z]\w+)(?::\ [&\w]+)?\ +=\s+  # with a type, in Rust
    ("[^"\n]*"|'[^'\n]*'|\d[\d_]*L?)(?:\.freeze)?;?$""",
    re.M | re.X,
)
_DECLARERS = frozenset(
    "def class func fn fun function const let var val type struct enum interface trait module mod as".split()  # noqa: SIM905
)
_USERS = frozenset(
    ("return", "raise", "throw", "new", "yield", "await", "case", "in", "is", "assert", "if", "else", "not")
)
_MODIFIERS = frozenset(("public", "protected", "private", "static", "void"))
_NOT_NAMES = frozenset(("true", "false", "null", "nil", "none", "undefined", *_USERS))
_MAX_EDIT_TOKENS = 400
_MAX_EDITS = 5000


class Renames:
    def __init__(self, files: Sequence[FileDiff]):
        self._code = [file for file in files if language_of(file.path)]
        self._moves = Moves(files)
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
                was, now = _tokens(before), _tokens(after)
                for at, to in _swapped_places(was, now):
                    is_declaration = _is_declared(was, at, is_source) and _is_declared(now, to, is_source)
                    if is_declaration or (not is_source and was[at] in self._retired and now[to] in self._introduced):
                        self._join(was[at], now[to])

    def _lines(self, signs: str, in_tests: bool = True) -> str:
        """The lines of code that the diff shows with one of these signs."""
        patches = (file.patch[len(file.header) :] for file in self._code if in_tests or not is_test_file(file.path))
        return "\n".join(line[1:] for patch in patches for line in patch.split("\n") if line and line[0] in signs)

    @cached_property
    def _retired(self) -> set[str]:
        """Functions and types that the change takes from the source, with every use of them that it shows."""
        return _declared_in(self._lines("-", in_tests=False)) - set(NAME.findall(self._lines("+ ")))

    @cached_property
    def _introduced(self) -> set[str]:
        return _declared_in(self._lines("+", in_tests=False)) - set(NAME.findall(self._lines("- ")))

    @cached_property
    def old_constants(self) -> dict[str, str]:
        return _constants_in(self._lines("- "))

    @cached_property
    def new_constants(self) -> dict[str, str]:
        return _constants_in(self._lines("+ "))

    def _join(self, old: str, new: str) -> None:
        if (old := self._newest(old)) != (new := self._newest(new)):
            self._new_names[old] = new

    def _newest(self, name: str) -> str:
        while name in self._new_names:
            name = self._new_names[name]
        return name

    def apply(self, words: Words) -> Words:
        """Old and new code come out the same where they differ only by these names."""
        return tuple(map(self._word, words)) if self._new_names or self._moves.renames_files else words

    def _word(self, word: str) -> str:
        word = self._moves.follow_names(word) if is_string(word) else word
        if is_string(word) and (NAME.fullmatch(word, 1) or "{" in word or "$" in word):
            return NAME.sub(lambda name: self._newest(name[0]), word)
        return self._newest(word)


def _tokens(lines: str) -> list[str]:
    return [token for line in lines.splitlines() for token in ("\n", *_TOKEN.findall(line, 1))][:_MAX_EDIT_TOKENS]


def _declared_in(code: str) -> set[str]:
    return {by_keyword or by_modifier for by_keyword, by_modifier in _DECLARATION.findall(code)}


def _constants_in(code: str) -> dict[str, str]:
    """Those that are given one text or number."""
    values: dict[str, set[str]] = defaultdict(set)
    for name, value in _CONSTANT.findall(code):
        values[name].update(words_of(value))
    return {name: each.pop() for name, each in values.items() if len(each) == 1}


def _swapped_places(before: list[str], after: list[str]) -> list[tuple[int, int]]:
    if len(before) == len(after):
        places = [(index, index) for index in range(len(before)) if before[index] != after[index]]
        return places if len(places) * 2 < len(before) else []
    steps = SequenceMatcher(None, before, after, autojunk=False).get_opcodes() if after else []
    return [(a, c) for step, a, b, c, d in steps if step == "replace" and b - a == d - c == 1]


def _is_declared(tokens: list[str], index: int, is_source: bool) -> bool:
    """`return Status.OK` changed to `Status.FAILED` renames nothing."""
    if not NAME.fullmatch(tokens[index]) or tokens[index].lower() in _NOT_NAMES:
        return False
    previous, following = tokens[index - 1], [*tokens[index + 1 : index + 3], "\n", "\n"]
    if previous in _DECLARERS or (following[0] == "=" and following[1] != "=") or following[:2] == [":", "="]:
        return True
    if previous == "\n":  # a field, or a member of an enum; in a test, more likely an item of an expected list
        return is_source and (following[0] in (":", ",", "\n", "?") or bool(NAME.fullmatch(following[0])))
    if tokens[index - 2 : index] in (["-", ">"], ["=", ">"]) or not (is_source or _MODIFIERS & set(tokens[:index])):
        return False  # as in `$response->assertOk()` and `to redirect_to(home)`
    follows_a_type = previous in (">", "]", ")") or (bool(NAME.fullmatch(previous)) and previous not in _USERS)
    return follows_a_type and following[0] in "(;"
