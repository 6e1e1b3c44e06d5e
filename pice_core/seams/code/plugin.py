"""Runs the rules on a source file, and hands each match to the reader of its kind of fact."""

from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from pice_core.seams.code import addresses, limits
from pice_core.seams.extraction import Extractor
from pice_core.seams.facts import Fact
from pice_core.seams.files import SOURCE, File
from pice_core.seams.patterns import Match, Rules

_TOPICS = ("addresses", "limits")
RULES = Rules(*(Path(__file__).with_name("rules") / topic for topic in _TOPICS))
READERS: dict[str, Callable[[File, Match], Iterable[Fact]]] = {
    reader.__name__: reader
    for reader in (
        *(addresses.address, addresses.probe),
        *(limits.quantity, limits.retry, limits.retry_loop),
    )
}


def _read_source(file: File) -> Iterator[Fact]:
    """Of the rules for one kind of fact, the first that finds something in a node has it."""
    taken = set()
    for match in RULES.matches(file):
        key = (match.rule.fact, match.rule.data.get("meaning"), match.rule.data.get("kind"), match.node)
        if key not in taken and (facts := list(READERS[match.rule.fact](file, match))):
            taken.add(key)
            yield from facts


EXTRACTORS = [Extractor(rf"{SOURCE}|\.tf$", _read_source)]
