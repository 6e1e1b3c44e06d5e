"""The headers that tests and docs send. They stand for clients that are not in the repository."""

from collections.abc import Iterator
from functools import cache

from pice_core.seams.files import File, is_test
from pice_core.seams.handoffs.facts import Example
from pice_core.seams.keywords import Keywords
from pice_core.seams.regexes import regex

_HEADER = regex(r"""\b(?:[Xx]-[A-Za-z][\w-]+|HTTP_(?:X_\w+|AUTHORIZATION)|[aA]uthorization)(?=["'`:=])""")


@cache
def _starts() -> Keywords:
    return Keywords(("X-", "x-", "HTTP_", "Authorization", "authorization"))


def read_examples(file: File) -> Iterator[Example]:
    first: dict[str, int] = {}
    for offset in _starts().offsets_in(file.text) if not file.language or is_test(file.path) else ():
        if found := _HEADER.match(file.text, offset):
            first.setdefault(found[0], offset)
    return (Example(file.path, file.line_at(offset), name) for name, offset in first.items())
