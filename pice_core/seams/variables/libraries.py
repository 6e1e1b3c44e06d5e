"""Variables that a library reads with no word from the project. Which library reads what is in libraries.yaml."""

from collections.abc import Iterator
from functools import cache
from pathlib import Path

import msgspec

from pice_core.seams.patterns import load_data
from pice_core.seams.text import Text
from pice_core.seams.variables.facts import Mention


class Library(msgspec.Struct, forbid_unknown_fields=True):
    holds: list[str]
    reads: list[str]


@cache
def libraries() -> list[Library]:
    return load_data(Path(__file__).with_name("libraries.yaml"), list[Library])


def read_implied(text: Text, held: set[str]) -> Iterator[Mention]:
    for library in libraries():
        if not held.isdisjoint(library.holds) and (place := text.last_of(held.intersection(library.holds))):
            yield from (Mention(*place, name, "tested") for name in library.reads)
