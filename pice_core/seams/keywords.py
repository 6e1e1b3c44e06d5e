"""Which of many keywords a text holds, in one pass over it, so that a new rule costs other files nothing."""

import threading
from collections.abc import Iterable
from functools import cached_property

from ahocorasick_rs import AhoCorasick, Implementation

_WORTH_SHARING = 300  # texts that one set has been searched in
_SHORTEST_SHARED = 500  # characters; shorter texts are lines and names, which no other set is asked about


def _automaton(words: frozenset[str]) -> AhoCorasick:
    return AhoCorasick(sorted(words - {""}), implementation=Implementation.DFA)


class _SharedPass(threading.local):
    """A dozen sets are looked for in each source file in turn. Those in heavy use are all found in one pass."""

    def __init__(self) -> None:
        self.sets: set[Keywords] = set()
        self._automaton: AhoCorasick | None = None
        self._text = ""
        self._found: set[str] = set()

    def add(self, keywords: Keywords) -> None:
        self.sets.add(keywords)
        self._automaton, self._text = None, ""

    def found_in(self, text: str) -> set[str]:
        if text is not self._text:
            self._automaton = self._automaton or _automaton(frozenset().union(*(each.words for each in self.sets)))
            self._text, self._found = text, set(self._automaton.find_matches_as_strings(text, overlapping=True))
        return self._found


_shared = _SharedPass()


class Keywords:
    def __init__(self, words: Iterable[str]):
        self.words = frozenset(words)
        self._uses = 0

    @cached_property
    def _own(self) -> AhoCorasick:
        return _automaton(self.words)

    def found_in(self, text: str) -> set[str]:
        """With the empty keyword, which every text holds."""
        if len(text) >= _SHORTEST_SHARED:
            if self in _shared.sets:
                return {"", *(_shared.found_in(text) & self.words)}
            self._uses += 1
            if self._uses > _WORTH_SHARING:
                _shared.add(self)
        return {"", *self._own.find_matches_as_strings(text, overlapping=True)}

    def offsets_in(self, text: str) -> list[int]:
        if len(text) >= _SHORTEST_SHARED and self.found_in(text) == {""}:
            return []
        return [start for _, start, _ in self._own.find_matches_as_indexes(text)]
