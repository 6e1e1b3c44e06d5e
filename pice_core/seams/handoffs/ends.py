"""Every place in a tree that uses a name, with constants and settings followed to their values."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from pice_core.seams.facts import Facts
from pice_core.seams.handoffs.facts import Channel, Constant, Example, Handoff, Implied, Role
from pice_core.seams.handoffs.vocabulary import comparable, is_credential_like, is_distinctive, is_standard_header
from pice_core.seams.identifiers import last_name, squashed
from pice_core.seams.places import is_side_program
from pice_core.seams.regexes import regex

_SPEC = regex(r"(?i)(?:openapi|swagger)[^/]*\.(?:json|ya?ml)$")


class End(NamedTuple):
    path: str
    line: int
    channel: Channel | None  # None for a string that only looks like a credential's name
    role: Role
    name: str
    defined: Constant | None = None  # where the name is spelled, if not here
    label: str = ""  # of a constant or setting that is the end itself
    is_weak: bool = False  # it may be left behind with no harm
    is_outward: bool = False
    is_implied: bool = False

    @property
    def key(self) -> str:
        return comparable(self.channel, self.name)

    def answers(self, other: End) -> bool:
        """They could be the two sides of one handoff."""
        return self.role != other.role or self.role == "named"


class _Constants:
    def __init__(self, facts: Facts):
        self._facts = facts
        self._by_label: dict[str, list[Constant]] = defaultdict(list)
        for constant in facts.of(Constant):
            self._by_label[squashed(last_name(constant.label))].append(constant)

    def named(self, label: str, used_in: str, *, may_be_far: bool = True) -> Constant | None:
        """The nearest, unless those that are as near disagree."""
        same = self._by_label.get(squashed(label), []) if label else []
        package = self._facts.package_of(used_in) if same else ""
        in_file = [constant for constant in same if constant.path == used_in]
        in_package = [constant for constant in same if self._facts.package_of(constant.path) == package]
        nearest = in_file or in_package or (same if may_be_far else [])
        return nearest[0] if len({constant.value for constant in nearest}) == 1 else None


def is_spec(path: str) -> bool:
    return bool(_SPEC.search(path))


def ends(facts: Facts) -> list[End]:
    constants = _Constants(facts)
    uses = [*_explicit(facts, constants), *_implied(facts, constants)]
    spelled = {(end.path, end.line, end.name.lower()) for end in uses}
    followed = {end.defined for end in uses if not end.is_implied}
    for constant in facts.of(Constant):
        if (constant.path, constant.line, constant.value.lower()) not in spelled:
            is_weak = constant in followed or not constant.channel or is_spec(constant.path)
            place = constant.path, constant.line
            uses.append(End(*place, constant.channel, "named", constant.value, label=constant.label, is_weak=is_weak))
    return [end._replace(is_weak=True) if is_side_program(end.path) else end for end in dict.fromkeys(uses)]


def _explicit(facts: Facts, constants: _Constants) -> Iterator[End]:
    for use in facts.of(Handoff):
        defined = constants.named(use.constant, use.path)
        name = use.name or (defined.value if defined else "Authorization" if _is_authorization(use.constant) else "")
        if name and not is_standard_header(name):
            defined = defined if defined and defined.value == name else None
            is_weak = is_spec(use.path)
            yield End(use.path, use.line, use.channel, use.role, name, defined, "", is_weak, use.is_outward)


def _is_authorization(constant: str) -> bool:
    """As the HTTP libraries name it."""
    return squashed(constant) in ("authorization", "headerauthorization")


def _implied(facts: Facts, constants: _Constants) -> Iterator[End]:
    for use in facts.of(Implied):
        given = constants.named(use.setting, use.path, may_be_far=False)
        yield End(use.path, use.line, use.channel, use.role, given.value if given else use.name, given, is_implied=True)


def uses_of(name: End, facts: Facts) -> list[End]:
    """Of this name in its channel. A bare string counts if the name or its constant's label is telling."""
    return [
        end
        for end in facts.derived(_by_spelling).get(comparable("header", name.name), [])
        if comparable(name.channel, end.name) == name.key
        and (end.channel == name.channel or (end.channel is None and _is_telling(end)))
    ]


def examples_of(header: End, facts: Facts) -> list[End]:
    """Tests and docs stand for the clients that are not in the repository."""
    shown = facts.of(Example) if header.channel == "header" else []
    uses = (End(each.path, each.line, "header", "sent", each.name, is_weak=True) for each in shown)
    return sorted((end for end in uses if end.key == header.key), key=lambda end: not is_spec(end.path))


def _by_spelling(facts: Facts) -> dict[str, list[End]]:
    found = defaultdict(list)
    for end in facts.derived(ends):
        found[comparable("header", end.name)].append(end)
    return found


def _is_telling(end: End) -> bool:
    return is_distinctive(end.name) or _is_labelled(end)


def _is_labelled(end: End) -> bool:
    """As by `TOKEN_KEY`."""
    return is_credential_like(end.label) and end.label.lower().endswith(("key", "name"))


def channel_of(was: End, base: Facts) -> Channel | None:
    """For a bare string, that of the other places which spell it. If none has one, a label may show a `credential`."""
    if was.channel:
        return was.channel
    same = base.derived(_by_spelling)[comparable("header", was.name)] if _is_telling(was) else []
    unknown: Channel | None = "credential" if is_credential_like(was.name) and any(map(_is_labelled, same)) else None
    return next((end.channel for end in same if end.channel and end.channel != "scheme"), unknown)
