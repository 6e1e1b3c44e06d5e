"""A name that stood on both sides, and that the change replaced or dropped on one."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from pice_core.seams.facts import Facts
from pice_core.seams.handoffs.ends import End, ends, is_spec
from pice_core.seams.handoffs.facts import Channel, Example, Handoff
from pice_core.seams.handoffs.vocabulary import comparable, is_credential_like, is_distinctive
from pice_core.seams.problems import Problem
from pice_core.seams.text import one_a_file, resembles
from pice_core.seams.variables.known import is_credential, variables
from pice_core.seams.variables.renames import renames

_STORES = ("storage key", "session key")


class _Swap(NamedTuple):
    was: End
    now: End | None  # what took its place


def has_handoffs(facts: Facts) -> bool:
    return bool(facts.of(Handoff)) or any(map(is_credential, facts.derived(variables).reads))


def find_handoffs(facts: Facts, base: Facts) -> Iterator[Problem]:
    if facts is base:  # a name with no counterpart is usual, as the other side is often someone else's
        return
    yield from (rename.problem for rename in renames(facts, base) if is_credential(rename.old))
    swaps = list(_swaps(base.derived(ends), facts.derived(ends)))
    for was, now in sorted(swaps, key=lambda swap: (swap.was.role == "named", swap.was.is_implied)):
        if channel := was.channel or _channel_of(was, base):
            was = was._replace(channel=channel)
            if now is None:
                yield from _dropped(was, facts, base)
            elif now.channel in (channel, None) or was.role == "named":
                yield from _renamed(was, now._replace(channel=channel), facts)


def _swaps(before: list[End], after: list[End]) -> Iterator[_Swap]:
    """Each use that a file has lost, with the one that it has gained for the same purpose."""
    old, new = set(before), set(after)
    files: dict[str, tuple[list[End], list[End]]] = defaultdict(lambda: ([], []))
    for side, only in enumerate((old - new, new - old)):
        for end in sorted(only, key=lambda end: (end.path, end.line, end.role, end.name)):
            files[end.path][side].append(end)
    for left, come in files.values():
        gained = _surplus(come, left)
        for was in _surplus(left, come):
            likely = [end for end in gained if _takes_the_place(was, end, is_only=len(gained) == 1)]
            yield _Swap(was, min(likely, key=lambda end: abs(end.line - was.line), default=None))


def _surplus(these: list[End], those: list[End]) -> list[End]:
    """The uses that `these` have more of. A name that has only moved, as into a constant, is none."""
    by_role = Counter((end.key, end.role) for end in these) - Counter((end.key, end.role) for end in those)
    return [end for end in these if by_role[end.key, end.role]]


def _takes_the_place(was: End, end: End, *, is_only: bool) -> bool:
    if end.key == was.key or (end.role != was.role and end.line != was.line):
        return False
    if was.role == "named" or was.channel == "scheme":
        return end.label == was.label and (end.line == was.line or (bool(end.label) and resembles(was.name, end.name)))
    is_akin = resembles(was.key, end.key) or (is_credential_like(was.name) and is_credential_like(end.name) and is_only)
    return end.channel == was.channel and (end.line == was.line or is_akin)


def _uses(name: End, facts: Facts) -> list[End]:
    """Of this name in its channel. A bare string counts if the name or its constant's label is telling."""
    return [
        end
        for end in facts.derived(_by_spelling).get(comparable("header", name.name), [])
        if comparable(name.channel, end.name) == name.key
        and (end.channel == name.channel or (end.channel is None and _is_telling(end)))
    ]


def _shown(header: End, facts: Facts) -> list[End]:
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
    return is_distinctive(end.name) or (is_credential_like(end.label) and end.label.lower().endswith(("key", "name")))


def _channel_of(was: End, base: Facts) -> Channel | None:
    same = base.derived(_by_spelling)[comparable("header", was.name)] if _is_telling(was) else []
    return next((end.channel for end in same if end.channel and end.channel != "scheme"), None)


def _renamed(was: End, now: End, facts: Facts) -> Iterator[Problem]:
    if was.key == now.key or (was.is_outward and not is_distinctive(was.name)):
        return
    renamed = [end for end in _uses(now, facts) if (end.path, end.line) != (now.path, now.line)]
    partners = [end for end in renamed if end.answers(now) and end.role != "named" and now.defined not in (end,)]
    if was.channel == "header":  # a file that both reads and sends one is passing it on
        partners = [end for end in partners if end.path != now.path]
    if now.role == "named" and not any(one.answers(other) for one in partners for other in partners):
        partners = [end for end in partners if end.defined is None]
    kept = [end for end in _uses(was, facts) if is_distinctive(was.name) or not end.is_outward]
    shown = _shown(was, facts) if was.role != "sent" else []
    kept += shown if all(end.role == "read" for end in kept) else []
    takes_both = {(end.path, end.role) for end in renamed if end.role != "sent" or end.is_implied}
    stranded = [end for end in kept if (end.path, end.role) not in takes_both or not partners]
    if partners:  # this pair agrees on its new name, so only those who have lost their other side are harmed
        stranded = [end for end in stranded if not end.is_weak and _is_cut_off(end, was, kept, facts)]
    if not stranded:
        return
    stranded.sort(key=lambda end: (not end.answers(was), end.is_weak, end.role == "named", end.path == was.path))
    other = stranded[0]
    is_peer = not other.answers(was) and was.channel in ("header", "scheme")  # both face someone else
    if is_peer and not (is_distinctive(was.name) or other.path == was.path or was.role == "read"):
        return
    # Many parties speak `Authorization`, so this one may be addressing another.
    is_one_of_many = any(not end.answers(was) for end in kept) and not is_distinctive(was.name)
    is_neighbour = facts.package_of(was.path) == facts.package_of(other.path)
    is_doubtful = is_peer or other.is_weak or (was.channel == "header" and is_one_of_many and is_neighbour)
    message = (
        f"The {was.channel} `{was.name}` is now {now.role} as `{now.name}`, but still {other.role} as `{other.name}`."
    )
    there = [other, *filter(None, (now.defined, other.defined)), *one_a_file([*stranded[:2], *shown[:1], *stranded])]
    yield Problem(
        (str(was.channel), was.key, now.key), message, now, there, "Rename it on both sides.", not is_doubtful
    )


def _is_cut_off(end: End, was: End, kept: list[End], facts: Facts) -> bool:
    is_neighbour = facts.package_of(end.path) == facts.package_of(was.path)
    if was.channel in _STORES:  # each program has its own
        return is_neighbour
    is_answered = any(other.answers(end) and other.role != "named" and not other.is_weak for other in kept)
    if end.is_implied or (
        end.role == "named" and not is_distinctive(end.name) and (end.label or was.channel != "cookie")
    ):
        return False
    return not is_answered or (was.channel == "cookie" and is_neighbour and end.role != "named")


def _dropped(was: End, facts: Facts, base: Facts) -> Iterator[Problem]:
    kept = _uses(was, facts)
    readers = [end for end in kept if end.role == "read" and not (end.is_weak or end.is_implied)]
    is_still_sent = any(
        end.role != "read" and not end.is_weak and not end.is_outward for end in kept if end.role == "sent"
    )
    if was.role == "sent" and was.channel != "scheme" and not (was.is_outward or was.is_implied or was.is_weak):
        earlier = [end for end in _uses(was, base) if end.role == "read"]
        if readers and len(readers) <= len(earlier) and not is_still_sent and is_credential_like(was.name):
            message = f"The {was.channel} `{was.name}` is still read, and nothing is seen to send it any more."
            there, mend = [was, *one_a_file(readers)], "Send it again, or stop reading it."
            yield Problem((str(was.channel), was.key), message, readers[0], there, mend, understood=False)
