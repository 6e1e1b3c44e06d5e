"""The language of review triggers, such as `cost > 0.4 and not layer == "web-ui"`."""

import operator
import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from itertools import islice, pairwise, product
from typing import Any

from pice_core.documents.document import nearest

MAX_DEPTH = 128
SCOPES = ("small", "medium", "large")
_MAX_CASES = 5_000
VARIABLES = {
    "tier": int,
    "passes": int,
    "confidence": float,
    "cost": float,
    "layer": str,
    "change_scope": str,
}
_OPERATORS: dict[str, Callable[[Any, Any], bool]] = {
    "==": operator.eq,
    "!=": operator.ne,
    ">=": operator.ge,
    "<=": operator.le,
    ">": operator.gt,
    "<": operator.lt,
}
_TOKEN = re.compile(r"""[0-9]+(?:\.[0-9]*)?(?!\w)|\w+|"[^"]*"|'[^']*'|[=!<>]=|\S""")
_NUMBER = re.compile(r"[0-9]+(\.[0-9]*)?")

type Values = Mapping[str, float | str | None]


@dataclass(frozen=True)
class Comparison:
    variable: str
    operator: str
    value: float | str


@dataclass(frozen=True)
class Combination:
    word: str  # "and", "or" or "not"
    parts: tuple[Trigger, ...]


type Trigger = bool | Comparison | Combination


class TriggerError(ValueError):
    def __init__(self, text: str, offset: int, reason: str):
        self.line = text.count("\n", 0, offset) + 1
        self.column = offset - text.rfind("\n", 0, offset)
        super().__init__(f"{reason} (line {self.line}, column {self.column} of the trigger)")


def fires(trigger: Trigger, values: Values) -> bool:
    """A value of None is unknown, and a trigger that hangs on one fires: unknown cost is never zero."""
    return _truth(trigger, values) is not False


def _truth(trigger: Trigger, values: Values) -> bool | None:
    if isinstance(trigger, bool):
        return trigger
    if isinstance(trigger, Comparison):
        actual, wanted = values[trigger.variable], trigger.value
        return None if actual is None else _OPERATORS[trigger.operator](actual, wanted)
    truths = [_truth(part, values) for part in trigger.parts]
    if trigger.word == "not":
        return None if truths[0] is None else not truths[0]
    deciding = trigger.word == "or"
    return deciding if deciding in truths else None if None in truths else not deciding


def comparisons(trigger: Trigger) -> Iterator[Comparison]:
    if isinstance(trigger, Comparison):
        yield trigger
    elif isinstance(trigger, Combination):
        for part in trigger.parts:
            yield from comparisons(part)


def missed_case(wider: Trigger, narrower: Trigger, layer: str | None = None) -> Values | None:
    """Values on which `narrower` fires and `wider` does not, for one layer or for any. None if there are none.

    Where there are too many cases to try, the answer is an empty case.
    """
    if _alternatives(narrower) <= _alternatives(wider):
        return None
    compared = [*comparisons(narrower), *comparisons(wider)]
    samples = {name: _samples(name, compared) for name in dict.fromkeys(each.variable for each in compared)}
    if layer is not None and "layer" in samples:
        samples["layer"] = [layer]
    cases = (dict(zip(samples, values, strict=True)) for values in product(*samples.values()))
    for case in islice(cases, _MAX_CASES):
        if fires(narrower, case) and not fires(wider, case):
            return case
    return None if next(cases, None) is None else {}


def _alternatives(trigger: Trigger) -> set[Trigger]:
    return set(trigger.parts) if isinstance(trigger, Combination) and trigger.word == "or" else {trigger}


def _samples(variable: str, compared: list[Comparison]) -> list[float | str | None]:
    """One value from each range that the comparisons can tell apart."""
    named = [each.value for each in compared if each.variable == variable]
    if variable == "tier":
        return [1, 2, 3]
    if variable == "change_scope":
        return [*SCOPES]
    if variable == "layer":
        return [*dict.fromkeys(named), "any other"]
    marks = sorted({0.0, *map(float, named)})
    if variable == "passes":
        return [*marks, *(mark + 1 for mark in marks)]
    if variable == "confidence":
        marks = [*(mark for mark in marks if mark < 1), 1.0]
    between = [(low + high) / 2 for low, high in pairwise(marks)]
    return [*marks, *between, *([marks[-1] + 1, None] if variable == "cost" else [])]


def parse(text: str) -> Trigger:
    parser = _Parser(text)
    trigger = parser.chain("or", 0)
    if parser.token:
        raise parser.error("expected `and`, `or` or the end")
    return trigger


class _Parser:
    def __init__(self, text: str):
        self._text = text
        self._tokens = _TOKEN.finditer(text)
        self.token, self._offset = "", 0
        self._advance()

    def _advance(self) -> str:
        taken, match = self.token, next(self._tokens, None)
        self.token, self._offset = (match[0], match.start()) if match else ("", len(self._text))
        return taken

    def _take(self, *words: str) -> bool:
        return self.token in words and bool(self._advance())

    def error(self, reason: str) -> TriggerError:
        return TriggerError(self._text, self._offset, reason)

    def chain(self, word: str, depth: int) -> Trigger:
        parts: list[Trigger] = []
        while not parts or self._take(word, word.upper()):
            parts.append(self.chain("and", depth) if word == "or" else self._operand(depth))
        return parts[0] if len(parts) == 1 else Combination(word, tuple(parts))

    def _operand(self, depth: int) -> Trigger:
        if depth > MAX_DEPTH:
            raise self.error(f"nested more than {MAX_DEPTH} deep")
        if self._take("not", "NOT"):
            return Combination("not", (self._operand(depth + 1),))
        if self._take("("):
            inner = self.chain("or", depth + 1)
            if not self._take(")"):
                raise self.error("expected `)`")
            return inner
        if self.token in ("true", "always", "false"):
            return self._advance() != "false"
        return self._comparison()

    def _comparison(self) -> Trigger:
        if self.token not in VARIABLES:
            found = f"`{self.token}` is no variable" if self.token else "expected a variable"
            raise self.error(f"{found}. {nearest(self.token, list(VARIABLES))}")
        variable = self._advance()
        is_text = VARIABLES[variable] is str
        if self.token not in (("==", "!=") if is_text else _OPERATORS):
            raise self.error(f"expected {'== or !=' if is_text else 'one of ' + ' '.join(_OPERATORS)}")
        comparison = self._advance()
        if not re.fullmatch(r"""[\w.]*\w\.?|".*"|'.*'""", self.token, re.S):
            raise self.error("expected a number, a word or quoted text")
        # A comparison that could never hold would silently switch a review off.
        if is_text == bool(_NUMBER.fullmatch(self.token)):
            raise self.error(f"`{variable}` is compared with {'text, in quotes' if is_text else 'a number'}")
        word = self._advance()
        if not is_text:
            whole = word.partition(".")[0]
            return Comparison(variable, comparison, float(whole if VARIABLES[variable] is int else word))
        if self.token in ("-", ".", "/"):
            raise self.error(f"text with `{self.token}` in it needs quotes")
        return Comparison(variable, comparison, word[1:-1] if word[0] in "\"'" else word)
