"""Something that the test guard wants a person to see."""

from typing import NamedTuple

from pice_core.git.diff import FileDiff
from pice_core.results import Finding, finding_id
from pice_core.secrets.masking import Masker
from pice_core.text import one_line

_MAX_LINES = 30
_MAX_LINE_CHARS = 300


class Alarm(NamedTuple):
    rule: str
    message: str
    path: str
    line: int
    before: str = ""
    after: str = ""

    def as_finding(self) -> Finding:
        mask = Masker().text  # before anything is cut short, or half of a secret could stay
        return Finding(
            id=finding_id(self.rule, self.path, f"{self.message} {self.before} -> {self.after}"),
            source="guard",
            rule=self.rule,
            severity="review",
            message=one_line(mask(self.message), 300),
            path=self.path,
            line=self.line,
            detail="\n".join([*_signed("-", mask(self.before)), *_signed("+", mask(self.after))]),
        )


def _signed(sign: str, text: str) -> list[str]:
    lines = text.splitlines()
    shown = [f"{sign} {line[:_MAX_LINE_CHARS]}" for line in lines[:_MAX_LINES]]
    return shown + ([f"{sign} … and {len(lines) - _MAX_LINES:,} more lines"] if lines[_MAX_LINES:] else [])


def line_now(diff: FileDiff, old_line: int) -> int:
    """Where a line of the old file is, or was, in the new one."""
    shift = 0
    for hunk in diff.hunks():
        if hunk.old_start > old_line:
            break
        old, new = hunk.old_start, hunk.new_start
        for text in hunk.text.split("\n")[1:]:
            if old == old_line and not text.startswith("+"):
                return max(min(new, hunk.new_start + hunk.new_count - 1), 1)
            old += text.startswith((" ", "-"))
            new += text.startswith((" ", "+"))
        shift = new - old
    return max(old_line + shift, 1)
