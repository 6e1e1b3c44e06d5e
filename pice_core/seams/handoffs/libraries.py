"""The side of a handoff that a library plays. Which library does what is in libraries.yaml."""

from collections.abc import Iterator
from functools import cache
from pathlib import Path

import msgspec

from pice_core.seams.handoffs.facts import Channel, Implied, Role
from pice_core.seams.patterns import load_data
from pice_core.seams.text import Text


class _End(msgspec.Struct, forbid_unknown_fields=True):
    channel: Channel
    role: Role
    name: str
    setting: str = ""


class Library(msgspec.Struct, forbid_unknown_fields=True):
    holds: list[str]
    ends: list[_End]


@cache
def libraries() -> list[Library]:
    return load_data(Path(__file__).with_name("libraries.yaml"), list[Library])


def read_implied(text: Text, held: set[str]) -> Iterator[Implied]:
    for library in libraries():
        if not held.isdisjoint(library.holds) and (place := text.last_of(held.intersection(library.holds))):
            yield from (Implied(*place, end.channel, end.role, end.name, end.setting) for end in library.ends)
