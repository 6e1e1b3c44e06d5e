"""A file of any language as plain text, with its comments told apart."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from functools import cached_property

from pice_core.seams.files import File
from pice_core.seams.regexes import regex
from pice_core.seams.syntax import assigned

_TRANSLATION = regex(r"(?:^|/)(?:locales?|i18n|lang|translations)/|messages[_.][\w-]+\.(?:properties|ya?ml)$")
_LONGEST_CHARS = 400_000
_COMMENT = regex(
    r'''/(?<!\S/)(?:/.*|\*(?s:.*?)(?:\*/|\Z))
    |\#(?<!\S\#)(?:\[cfg\(test\)\]\s*mod\ \w+\ \{(?s:.*)|(?![\[{]).*)  # Rust's tests end its files
    |<!--(?s:.*?)(?:-->|\Z)
    |"""(?s:.*?)(?:"""|\Z)''',
    re.X,
)
_REACH = 160  # characters of a line, on either side of a name


class Text:
    def __init__(self, file: File):
        self.file = file
        self.whole = file.text
        self._assigned: dict[str, str] = {}

    @property
    def is_written(self) -> bool:
        """By a programmer: neither a translation nor too long for that."""
        return len(self.whole) < _LONGEST_CHARS and not _TRANSLATION.search(self.file.path)

    @cached_property
    def lowered(self) -> str:
        return self.whole.replace("İ", "I").lower()  # the one letter that grows longer, and would shift offsets

    @cached_property
    def _comment_edges(self) -> list[int]:
        return [edge for comment in _COMMENT.finditer(self.whole) for edge in comment.span()]

    def is_code(self, offset: int) -> bool:
        return bisect_right(self._comment_edges, offset) % 2 == 0

    def find(self, pattern: re.Pattern[str]) -> Iterator[re.Match[str]]:
        """Outside comments."""
        return (found for found in pattern.finditer(self.whole) if self.is_code(found.start()))

    def offsets_of(self, word: str) -> Iterator[int]:
        """In any case."""
        offset = -1
        while (offset := self.lowered.find(word, offset + 1)) >= 0:
            yield offset

    def assigned(self, name: str) -> str:
        """The expression that a constant is given, if it is given just one."""
        if name not in self._assigned:
            is_given = re.search(rf"{re.escape(name)}[^\n=(),.]{{0,40}}=", self.whole)  # which is the quicker to tell
            self._assigned[name] = (is_given and assigned(self.file, name)) or ""
        return self._assigned[name]

    def last_of(self, words: Iterable[str]) -> tuple[str, int] | None:
        """The last place that holds one, if that is in code. The first is usually an import."""
        offset = max(map(self.whole.rfind, words), default=-1)
        return self.place(offset) if offset >= 0 and self.is_code(offset) else None

    def before(self, offset: int) -> str:
        """On its line."""
        return self.whole[max(offset - _REACH, 0) : offset].rpartition("\n")[2]

    def after(self, offset: int) -> str:
        """On its line."""
        return self.whole[offset : offset + _REACH].partition("\n")[0]

    def place(self, offset: int) -> tuple[str, int]:
        return self.file.path, self.file.line_at(offset)
