"""Whether a place in a file is commented out, for readers that work without a parser."""

import re
from functools import cached_property

LINE = r"[ \t]*(?://|#(?!\[)|/?\*|-- |-#|-?/ )"
TRAILING = re.compile(r"\s(?://|#\s|/\*).*")
_LINE = re.compile(LINE)
_BLOCK = re.compile(
    r"""\n[ \t]* (?: \{?/\* .*? \*/ | r?\"\"\" .*? \"\"\" | ''' .*? ''' | <!-- .*? --> | =begin .*? =end
    | <%\# .*? %> | \{\# .*? \#\} | \{\{-- .*? --\}\} | \{%\ comment .*? endcomment
    | \#\[cfg\(test\)\]\s+mod\ \w+\ \{ .* )  # Rust's tests count as one
    """,
    re.S | re.X,
)


class Comments:
    def __init__(self, text: str) -> None:
        self._text = text

    @cached_property
    def _blocks(self) -> list[range]:
        return [range(each.start(), each.end() - 1) for each in _BLOCK.finditer(f"\n{self._text}")]

    def hold(self, offset: int) -> bool:
        start = self._text.rfind("\n", 0, offset) + 1
        is_after_one = _LINE.match(self._text, start) or TRAILING.search(self._text, start, offset)
        return bool(is_after_one) or any(offset in block for block in self._blocks)
