"""Whether a place in a file is commented out, for readers that work without a parser."""

import re
from bisect import bisect_right
from functools import cached_property

from pice_core.seams.regexes import regex

LINE = r"[ \t]*(?://|#(?!\[)|/?\*|-- |-#|-?/ )"
TRAILING = regex(r"\s(?://|#\s|/\*).*")
_LINE = regex(LINE)
LONGEST_LINE = 400
_CLOSERS = {
    **dict.fromkeys(("/*", "{/*"), "*/"),
    "<!--": "-->",
    "=begin": "=end",
    "<%#": "%>",
    "{#": "#}",
    "{{--": "--}}",
    "{% comment": "endcomment",
    "#[cfg(test)]\nmod tests {": "\n}",  # Rust's tests count as one
}
_OPENER = regex(rf"\n[ \t]*({'|'.join(map(re.escape, _CLOSERS))})(?!if |each |await |key |snippet )|(\"\"\")")


def line_start(text: str, offset: int) -> int:
    """Or some way back, in a very long line."""
    earliest = max(offset - LONGEST_LINE, 0)
    return max(text.rfind("\n", earliest, offset) + 1, earliest)


class Comments:
    def __init__(self, text: str) -> None:
        self._text = text

    @cached_property
    def _edges(self) -> list[int]:
        """Where each block comment or docstring starts and ends, in turn."""
        text, edges, at = f"\n{self._text}", list[int](), 0
        while opener := _OPENER.search(text, at):
            closer = _CLOSERS.get(opener[1], '"""')
            if (at := text.find(closer, opener.end())) < 0:
                break
            at += len(closer)
            if opener[1] or not text[line_start(text, opener.start()) : opener.start()].strip():
                edges += (opener.start(), at - 1)
        return edges

    def hold(self, offset: int) -> bool:
        start = line_start(self._text, offset)
        is_after_one = _LINE.match(self._text, start) or TRAILING.search(self._text, start, offset)
        return bool(is_after_one) or bisect_right(self._edges, offset) % 2 == 1
