"""Which of many keywords a text holds, in one pass over it, so that a new rule costs other files nothing."""

import threading
from collections.abc import Iterable
from functools import cached_property
from operator import itemgetter

import ahocorasick

_WORTH_SHARING = 300  # texts that one set has been searched in
_SHORTEST_SHARED = 500  # characters; shorter texts are lines and names, which no other set is asked about


class _Automaton:
    def __init__(self, words: frozenset[str]):
        self._machine = ahocorasick.Automaton()
        for word in words - {""}:
            self._machine.add_word(word, word)
        self._machine.make_automaton()

    def matches(self, text: str) -> Iterable[tuple[int, str]]:
        """Each word, after the offset of its last character."""
        return self._machine.iter(text) if len(self._machine) else ()

    def words_in(self, text: str) -> set[str]:
        return set(map(itemgetter(1), self.matches(text)))


class _SharedPass(threading.local):
    """A dozen sets are looked for in each source file in turn. Those in heavy use are all found in one pass."""

    def __init__(self) -> None:
        self.sets: set[Keywords] = set()
        self._automaton: _Automaton | None = None
        self._text = ""
        self._found: set[str] = set()

    def add(self, keywords: "Keywords") -> None:
        self.sets.add(keywords)
        self._automaton, self._text = None, ""

    def found_in(self, text: str) -> set[str]:
        if text is not self._text:
            self._automaton = self._automaton or _Automaton(frozenset().union(*(each.words for each in self.sets)))
            self._text, self._found = text, self._automaton.words_in(text)
        return self._found


_shared = _SharedPass()


class Keywords:
    def __init__(self, words: Iterable[str]):
        self.words = frozenset(words)
        self._uses = 0

    @cached_property
    def _own(self) -> _Automaton:
        return _Automaton(self.words)

    def found_in(self, text: str) -> set[str]:
        """With the empty keyword, which every text holds."""
        if len(text) >= _SHORTEST_SHARED:
            if self in _shared.sets:
                return {"", *(_shared.found_in(text) & self.words)}
            self._uses += 1
            if self._uses > _WORTH_SHARING:
                _shared.add(self)
        return {"", *self._own.words_in(text)}

    def offsets_in(self, text: str) -> list[int]:
        if len(text) >= _SHORTEST_SHARED and self.found_in(text) == {""}:
            return []
        return sorted({last + 1 - len(word) for last, word in self._own.matches(text)})
