"""Variables that no code spells, since a library binds them by convention: `APP_DB_HOST` fills the key `db.host`."""

import re
from collections import Counter, defaultdict
from collections.abc import Container, Iterator
from typing import NamedTuple

from pice_core.seams.facts import Facts
from pice_core.seams.files import SOURCE
from pice_core.seams.identifiers import words_of
from pice_core.seams.readers.facts import Declared
from pice_core.seams.regexes import regex
from pice_core.seams.variables.facts import Prefix, SettingKeys
from pice_core.seams.variables.known import Guess

_IS_NEVER_BOUND = regex(r"values\.yaml$|example\w*/|\.php$")
_FOR_A_BUNDLER = ("vite", "mix", "react", "next", "public")  # code spells such a name in full
_SEPARATORS = dict.fromkeys(b"_-")


class Bound(Guess, frozen=True):
    """`key` is the field or key that the variable fills."""

    key: str = ""


class Key(NamedTuple):
    path: str
    line: int
    name: str


class _Keys:
    def __init__(self, facts: Facts):
        self.named: dict[str, list[Key]] = defaultdict(list)
        self._files = {file.path: file for file in facts.of(SettingKeys)}
        self._words: dict[str, set[str]] = {}
        for file in (file for file in self._files.values() if not _IS_NEVER_BOUND.search(file.path)):
            for name, line in zip(file.names, file.lines, strict=True):
                if name[-2:].isupper() and not re.search(SOURCE, file.path):  # it declares the variable
                    continue
                key, words = Key(file.path, line, name), name.lower().translate(_SEPARATORS).split(".")
                self.named[words[-1]].append(key)
                if len(words) > 1:
                    self.named["".join(words)].append(key)

    def filled_by(self, variable: str) -> tuple[str, Key] | None:
        """The key that is the longest end of the name, with the prefix that its file does not account for."""
        words = [word for word in variable.lower().split("_") if word]
        for start in range(len(words)):
            for key in self.named.get("".join(words[start:]), []):
                strange = [word for word in words[:start] if word not in self._words_in(key.path)]
                if len(words) - len(strange) >= 2 and strange in ([], words[:1]):
                    return "".join(strange), key
        return None

    def _words_in(self, path: str) -> set[str]:
        if path not in self._words:
            self._words[path] = set(words_of(" ".join([path, *self._files[path].names])))
        return self._words[path]


def bound_reads(facts: Facts, names: set[str], established: Container[str]) -> Iterator[Bound]:
    """A prefix counts if the code gives it, or if several of the `established` variables share it."""
    keys = facts.derived(_Keys)
    filled = {name: found for name in sorted(names) if (found := keys.filled_by(name))}
    prefixes = Counter(prefix for name, (prefix, _) in filled.items() if name in established)
    given = {prefix.text.lower().strip("_") for prefix in facts.of(Prefix)}
    for name, (prefix, key) in filled.items():
        if not prefix or prefix in given or (prefixes[prefix] > 1 and prefix not in _FOR_A_BUNDLER):
            yield Bound(key.path, key.line, name, "tested", key=key.name)


def overridden_properties(facts: Facts, names: set[str]) -> Iterator[Bound]:
    """Spring lets a variable override any property."""
    for variable in facts.of(Declared):
        if variable.origin == "properties" and variable.name in names:
            yield Bound(variable.path, variable.line, variable.name, "tested", key=variable.spelled)


def successor_of(was: Bound, facts: Facts, base: Facts) -> Key | None:
    """The key that stands on the line of one that is gone."""
    for before, after in zip(base.under(SettingKeys, was.path), facts.under(SettingKeys, was.path), strict=False):
        come = Counter(after.names) - Counter(before.names)
        if before.names.count(was.key) > after.names.count(was.key):
            for name, line in zip(after.names, after.lines, strict=True):
                if line == was.line and name in come:
                    return Key(was.path, line, name)
    return None
