"""Which of many keywords a text holds, in one pass over it, so that a new rule costs other files nothing."""

from collections.abc import Iterable

from ahocorasick_rs import AhoCorasick, Implementation


class Keywords:
    def __init__(self, words: Iterable[str]):
        self._automaton = AhoCorasick(sorted(set(words) - {""}), implementation=Implementation.DFA)

    def found_in(self, text: str) -> set[str]:
        """With the empty keyword, which every text holds."""
        return {"", *self._automaton.find_matches_as_strings(text, overlapping=True)}

    def offsets_in(self, text: str) -> list[int]:
        return [start for _, start, _ in self._automaton.find_matches_as_indexes(text)]
