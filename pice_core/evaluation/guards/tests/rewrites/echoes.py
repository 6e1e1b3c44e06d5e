"""An expected value that repeats a name or id from the test's set-up, and changed only as that did."""

import re

from pice_core.evaluation.guards.tests.checks import Checks
from pice_core.evaluation.guards.tests.claims import EXPECTED_NAME
from pice_core.evaluation.guards.tests.words import Words, is_literal, is_string, names, words_of

_TERM = re.compile(r"([A-Za-z0-9]+)")
_ID_KEY = re.compile(r'"?(?:id|\w+(?:_id|Id|ID))')


def set_up_terms(checks: Checks) -> set[str]:
    """The words within the values that a test passes to other code than its assertions."""
    unit, bindings = checks.unit, checks.bindings
    expectations = (span for span in unit.spans if span in bindings.resolved or EXPECTED_NAME.search(span.name))
    left_out = [*checks.assertions, *expectations]
    pieces, done = [], max((body.start for body in unit.span.lambdas), default=unit.span.head[1])  # past the title
    for span in sorted(left_out, key=lambda span: span.start):
        pieces.append(unit.file.code[done : span.start])
        done = max(done, span.end)
    words = words_of(" ".join([*pieces, unit.file.code[done : unit.span.end]]))
    for name in set(names(words)):
        binding = bindings.local.get(name, [None])[0] or bindings.constant(name, unit.span)
        if binding and not EXPECTED_NAME.search(name):
            words += bindings.value(binding)
    return {term for word in words if is_literal(word) for term in _TERM.findall(word)}


def is_echo(old: Words, new: Words, old_terms: set[str], new_terms: set[str]) -> bool:
    """Punctuation, letters beyond ASCII and amounts may be what makes an input hard, so they have to stay."""
    if len(old) != len(new):
        return False
    swaps: list[tuple[str, str]] = []
    for index, (was, now) in enumerate(zip(old, new, strict=True)):
        if was == now:
            continue
        before, after = _TERM.split(was), _TERM.split(now)
        is_id = was.isdigit() and now.isdigit() and "0" not in (was, now) and _ID_KEY.fullmatch(old[max(index - 2, 0)])
        if before[::2] != after[::2] or not (is_id or is_string(was)):
            return False
        changed = [(a, b) for a, b in zip(before[1::2], after[1::2], strict=True) if a != b]
        if not is_id and not all(_are_alike(a, b) for a, b in changed):
            return False
        swaps += changed
    return all(a in old_terms - new_terms and b in new_terms - old_terms for a, b in swaps)


def _are_alike(old: str, new: str) -> bool:
    is_same_case = (old.islower(), old.isupper()) == (new.islower(), new.isupper())
    return is_same_case and not old.isdigit() and 2 * len(new) > len(old)
