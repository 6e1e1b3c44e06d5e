"""Something that the test guard wants a person to see."""

from typing import NamedTuple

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
    if_in_base: str = ""  # a word; the alarm stands only if the base holds it somewhere

    def as_finding(self) -> Finding:
        mask = Masker().text  # before anything is cut short, or half of a secret could stay
        message = one_line(mask(self.message), 300)
        return Finding(
            id=finding_id(self.rule, self.path, f"{message} {self.before} -> {self.after}"),
            source="guard",
            rule=self.rule,
            severity="review",
            message=message,
            path=self.path,
            line=self.line,
            detail="\n".join([*_signed("-", mask(self.before)), *_signed("+", mask(self.after))]),
        )


def _signed(sign: str, text: str) -> list[str]:
    lines = text.splitlines()
    shown = [f"{sign} {line[:_MAX_LINE_CHARS]}" for line in lines[:_MAX_LINES]]
    return shown + ([f"{sign} … and {len(lines) - _MAX_LINES:,} more lines"] if lines[_MAX_LINES:] else [])
