"""Which rules a file's name allows. A set of rules is an integer, with the first rule as its lowest bit."""

import re
from collections.abc import Callable
from functools import cache
from typing import NamedTuple

from pice_core.layers.detection.packages import name_test
from pice_core.layers.detection.rulebook import rulebook
from pice_core.layers.globs import literal

OTHER_KIND = "other"

# Both are read from the end of the name, reversed, which is quicker than searching for where they start.
_TEST_MARK = r"(?:(?:s?tset|ceps|ceps-e2e)[._-]|s?tseT|TI|cepS)?"
_LAST_WORD = r"[a-z0-9]*[A-Z]?"
_MARK_AND_WORD = re.compile(f"({_TEST_MARK})({_LAST_WORD})")


class Key:
    """One key of the rules, with those that each word satisfies."""

    def __init__(self, key: str):
        self.silent = 0  # the rules without this key
        self.by_word: dict[str, int] = {}
        for number, rule in enumerate(rulebook().rules):
            words = getattr(rule, key).split()
            self.silent |= (not words) << number
            for word in words:
                self.by_word[word] = self.by_word.get(word, 0) | 1 << number

    def met_by(self, *words: str) -> int:
        met = 0
        for word in words:
            met |= self.by_word.get(word, 0)
        return met


class Name(NamedTuple):
    allowed: int
    kind: str
    extension: str
    convention: str  # a glob for names like it, such as `*Controller.java`, if a rule knows the name


class _Extension(NamedTuple):
    ordinary: Name  # for a name that no rule knows
    allowed: int
    globs: list[str]  # those in the rules that such a name could match
    is_named: Callable[[str], object]


def last_word(name: str) -> str:
    found = re.match(_LAST_WORD, name[::-1])
    return found[0][::-1].lower() if found else ""


class Names:
    def __init__(self) -> None:
        book = rulebook()
        self._kinds, self._names, self._stems = Key("kinds"), Key("names"), Key("stems")
        extensions = book.kinds | {name: language.extensions for name, language in book.languages.items()}
        self._kind_of = {extension: kind for kind, own in extensions.items() for extension in own.split()}
        self._by_extension = cache(self._read_extension)
        self._by_last_word = cache(lambda backwards: self._stems.met_by(f"*{backwards[::-1].lower()}"))

    def _read_extension(self, extension: str, has_more_dots: bool) -> _Extension:
        kind = self._kind_of.get(extension, OTHER_KIND)
        allowed = self._kinds.silent | self._kinds.met_by(kind, "code" if kind in rulebook().languages else "")
        globs = [
            glob
            for glob in self._names.by_word
            if (has_more_dots or glob.count(".") < 2)
            and (glob.endswith("*") or not extension or name_test(glob.rpartition(".")[2])(extension))
        ]
        ordinary = Name(allowed & self._names.silent & self._stems.silent, kind, extension, "")
        return _Extension(ordinary, allowed, globs, name_test(" ".join(globs)))

    def read(self, name: str) -> Name:
        stem, _, extension = name.rpartition(".")
        ordinary, allowed, globs, is_named = self._by_extension(extension if stem else "", "." in stem)
        found = _MARK_AND_WORD.match(stem[::-1])
        assert found  # every part of the pattern is optional
        by_word = self._by_last_word(found[2])
        subject = stem[: -found.end(1)] if found[1] else stem
        by_stem = by_word | self._stems.by_word.get(subject.lower().removeprefix("test_"), 0)
        if is_named(name):
            matching = [glob for glob in globs if name_test(glob)(name)]
            by_name, convention = self._names.met_by(*matching), _plainest(matching[0], extension)
        elif by_stem:
            start = len(stem) - found.end()
            start -= name[start - 1 : start] in (".", "_", "-")
            by_name, convention = 0, f"*{literal(name[start:])}" if by_word and start > 0 else literal(name)
        else:
            return ordinary
        allowed &= (by_name | self._names.silent) & (by_stem | self._stems.silent)
        return Name(allowed, ordinary.kind, ordinary.extension, convention)


def _plainest(glob: str, extension: str) -> str:
    """The rule's glob with this name's own extension: `openapi*.y*ml` is written `openapi*.yaml`."""
    start, _, end = glob.rpartition(".")
    return f"{start}.{literal(extension)}" if start and ("?" in end or "*" in end[:-1]) else glob
