"""The uses that only a syntax tree shows, or that a framework words in its own way. See rules/."""

import re
from collections.abc import Iterator
from pathlib import Path

from pice_core.seams.handoffs.accesses import NAME, handoff
from pice_core.seams.handoffs.facts import Handoff
from pice_core.seams.handoffs.vocabulary import is_standard_header
from pice_core.seams.patterns import Match, Rules, string_of
from pice_core.seams.syntax import pairs, subject
from pice_core.seams.text import Text

_RULES = Rules(Path(__file__).with_name("rules"))
_NAME = re.compile(NAME)


def read_by_rules(text: Text) -> Iterator[Handoff]:
    for match in _RULES.matches(text.file):
        channel, role = match.rule.data["channel"], match.rule.data["role"]
        for offset, name, constant in _KEYS[match.rule.fact](match):
            if constant or (_NAME.fullmatch(name) and not is_standard_header(name)):
                yield handoff(text, offset, channel, role, name, constant)


def _argument(match: Match) -> Iterator[tuple[int, str, str]]:
    if key := subject(match):
        name = string_of(key)
        yield key.range().start.index, name or "", key.text() if name is None else ""


def _parameter(match: Match) -> Iterator[tuple[int, str, str]]:
    """FastAPI's `x_token: str = Header()`, where the parameter's name is the header's."""
    around = (node for node in match.node.ancestors() if node.kind().endswith("parameter"))
    if subject(match):
        yield from _argument(match)
    elif parameter := next((node for node in around if node.kind() != "type_parameter"), None):
        yield parameter.range().start.index, parameter.named_children()[0].text(), ""


def _entries(match: Match) -> Iterator[tuple[int, str, str]]:
    """The keys of a literal that is called `headers`."""
    for key, value in pairs(match.arguments or match.node, 3 if match.arguments else 1):
        is_computed = key.startswith("[") or bool(re.fullmatch(r"(?:\w+(?:\.|::))+\w+|[A-Z_]+", key))
        yield value.range().start.index, "" if is_computed else key, key if is_computed else ""
    for child in match.node.children():
        if child.kind() == "shorthand_property_identifier":
            yield child.range().start.index, child.text(), ""


_KEYS = {"argument": _argument, "parameter": _parameter, "entries": _entries}
