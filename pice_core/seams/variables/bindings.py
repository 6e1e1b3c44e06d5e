"""Variables that no code spells, since a library binds them by convention: `APP_DB_HOST` fills the key `db.host`."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from pice_core.seams.facts import Facts
from pice_core.seams.readers.facts import Declared
from pice_core.seams.text import squashed
from pice_core.seams.variables.facts import SettingKeys
from pice_core.seams.variables.known import Guess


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
        self._words: dict[str, str] = {}  # all that a file's path and keys say
        for file in facts.of(SettingKeys):
            names = squashed_all(file.names)
            self._words[file.path] = " ".join([squashed(file.path), *names])
            for name, line, spelled in zip(names, file.lines, file.names, strict=True):
                self.named[name].append(Key(file.path, line, spelled))

    def filled_by(self, variable: str) -> tuple[str, Key] | None:
        """The key that is the longest end of the name, with the prefix that its file does not account for."""
        words = [word for word in variable.lower().split("_") if word]
        for start in range(len(words)):
            for key in self.named.get("".join(words[start:]), []):
                strange = [word for word in words[:start] if word not in self._words[key.path]]
                if len(words) - len(strange) >= 2 and strange in ([], words[:1]):
                    return "".join(strange), key
        return None


def squashed_all(names: list[str]) -> list[str]:
    return "\n".join(names).lower().translate(dict.fromkeys(b"_.-")).split("\n")


def bound_reads(facts: Facts, names: set[str]) -> Iterator[Bound]:
    """A prefix counts only if several variables share it."""
    keys = facts.derived(_Keys)
    filled = {name: found for name in sorted(names) if (found := keys.filled_by(name))}
    prefixes = Counter(prefix for prefix, _ in filled.values())
    for name, (prefix, key) in filled.items():
        if not prefix or prefixes[prefix] > 1:
            yield Bound(key.path, key.line, name, "tested", key=key.name)
    for variable in facts.of(Declared):  # Spring lets a variable override any property
        if variable.origin == "properties" and variable.name in names and variable.name not in filled:
            yield Bound(variable.path, variable.line, variable.name, "defaulted", key=variable.spelled)


def successor_of(was: Bound, facts: Facts, base: Facts) -> Key | None:
    """The key that stands on the line of one that is gone."""
    for before, after in zip(base.under(SettingKeys, was.path), facts.under(SettingKeys, was.path), strict=False):
        come = Counter(after.names) - Counter(before.names)
        if before.names.count(was.key) > after.names.count(was.key):
            for name, line in zip(after.names, after.lines, strict=True):
                if line == was.line and name in come:
                    return Key(was.path, line, name)
    return None
