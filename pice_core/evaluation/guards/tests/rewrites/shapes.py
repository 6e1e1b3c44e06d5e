"""Expected values that are lists and maps, or that match more than one value."""

import re
from typing import NamedTuple

from pice_core.evaluation.guards.tests.matchers import WILDCARDS
from pice_core.evaluation.guards.tests.words import (
    ABSENT,
    Words,
    is_literal,
    is_name,
    is_one_bracket,
    is_string,
    outermost,
    split,
)

_PARTIAL = re.compile(r"(?:object|array)Containing|(?:a_)?hash_including|array_including")
_QUALIFIERS = frozenset(("expect", "jasmine", "mock", "mocker", "unittest", "Mockito", "ArgumentMatchers"))
_ANYTHING = (("ANY",), ("anything",), ("anything", "(", ")"), ("any", "(", ")"))
_ANY_TEXT = (("any", "(", "String", ")"), ("anyString", "(", ")"))
_ANY_NUMBER = (("any", "(", "Number", ")"), ("anyInt", "(", ")"), ("anyLong", "(", ")"))


class Item(NamedTuple):
    key: str  # empty in a list
    value: Words


def items(value: Words) -> list[Item] | None:
    """Of a list or map that is written out in full."""
    if value[:1] not in (("[",), ("{",)) or not is_one_bracket(value):
        return None
    found = []
    for part in split(value[1:-1]):
        if part[0] in (".", "*") or any(word == "for" for _, word in outermost(part)):  # spread or worked out
            return None
        found.append(Item(part[0].removeprefix('"'), part[2:]) if part[1:2] == (":",) else Item("", part))
    return found


def part_of(value: Words, key: str) -> Words | None:
    found = items(_partial(value) or value) or []
    if key.isdigit() and value[:1] == ("[",) and not any(item.key for item in found):
        return found[int(key)].value if int(key) < len(found) else None
    return dict(found).get(key)


def narrows(old: Words, new: Words) -> bool:
    """Whether all that matches `new` matches `old`."""
    if old == new or _fills(_unqualified(old), new):
        return True
    if wanted := _partial(old):
        return includes(wanted, _partial(new) or new)
    was, now = items(old), items(new)
    if was is None or now is None or old[0] != new[0] or len(was) != len(now):
        return False
    if old[0] == "{":
        was, now = (sorted(side, key=lambda item: item.key) for side in (was, now))
    return all(a.key == b.key and narrows(a.value, b.value) for a, b in zip(was, now, strict=True))


def includes(old: Words, new: Words, at_any_depth: bool = False) -> bool:
    """Whether `new` asks for every item that `old` does, where both allow for others."""
    was, now = items(old), items(new)
    if was is None or now is None or old[0] != new[0]:
        return narrows(old, new)
    by_key, keyless = dict(now), {item.value for item in now if not item.key}

    def is_kept(key: str, value: Words) -> bool:
        if not key or key not in by_key:
            return not key and value in keyless
        return (
            includes(value, by_key[key], True) if at_any_depth and value[:1] == ("{",) else narrows(value, by_key[key])
        )

    return all(is_kept(*item) for item in was)


def _partial(value: Words) -> Words:
    """The items that a matcher such as `objectContaining` looks for."""
    value = _unqualified(value)
    if not value or not _PARTIAL.fullmatch(value[0]) or [i for i, _ in outermost(value)] != [0, 1, len(value) - 1]:
        return ()
    return value[2:-1] if value[2] in ("[", "{") else ("{", *value[2:-1], "}")


def _fills(wildcard: Words, value: Words) -> bool:
    if not value or value in ABSENT or any(is_name(w) and WILDCARDS.fullmatch(w) for w in value):
        return False
    if len(value) == 1 and is_literal(value[0]):
        return wildcard in (*_ANYTHING, *_ANY_TEXT * is_string(value[0]), *_ANY_NUMBER * value[0][0].isdigit())
    return wildcard in _ANYTHING


def _unqualified(value: Words) -> Words:
    while value[1:2] == (".",) and value[0] in _QUALIFIERS:
        value = value[2:]
    return value
