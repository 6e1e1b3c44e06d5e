"""auth_handoff: a name that stood on both sides, and that the change replaced or dropped on one."""

from collections.abc import Iterator

from pice_core.seams.facts import Facts
from pice_core.seams.handoffs.ends import End, channel_of, ends, examples_of, uses_of
from pice_core.seams.handoffs.facts import Handoff
from pice_core.seams.handoffs.swaps import swaps
from pice_core.seams.handoffs.vocabulary import is_credential_like, is_distinctive
from pice_core.seams.places import one_a_file
from pice_core.seams.problems import Located, Problem
from pice_core.seams.variables.known import variables
from pice_core.seams.variables.renames import renames
from pice_core.seams.variables.vocabulary import is_credential

_VERBS = {"sent": "sent as", "read": "read as", "named": "named"}
_SECRETS = ("secret", "secret file")


def has_handoffs(facts: Facts) -> bool:
    return bool(facts.of(Handoff)) or any(map(is_credential, facts.derived(variables).reads))


def find_handoffs(facts: Facts, base: Facts) -> Iterator[Problem]:
    if facts is base:  # a name with no counterpart is usual, as the other side is often someone else's
        return
    yield from (rename.problem for rename in renames(facts, base) if is_credential(rename.old))
    swapped = swaps(base.derived(ends), facts.derived(ends))
    for was, now in sorted(swapped, key=lambda swap: (swap.was.role == "named", swap.was.is_implied)):
        if not (channel := channel_of(was, base)) or not _is_ours(was):
            continue
        if now is None:
            yield from _dropped(was._replace(channel=channel), facts, base)
        elif now.channel in (channel, None) or was.role == "named":
            yield from _renamed(was._replace(channel=channel), now._replace(channel=channel), facts)


def _is_ours(end: End) -> bool:
    """Not an `Authorization` or its like that goes to someone else's API."""
    return not end.is_outward or is_distinctive(end.name)


def _renamed(was: End, now: End, facts: Facts) -> Iterator[Problem]:
    kept = list(filter(_is_ours, uses_of(was, facts)))
    examples = examples_of(was, facts) if was.role != "sent" else []
    kept += examples if all(end.role == "read" for end in kept) else []
    stranded = _stranded(was, now, kept, facts) if was.key != now.key else []
    if not stranded:
        return
    stranded.sort(key=lambda end: (not end.answers(was), end.is_weak, end.role == "named", end.path == was.path))
    other = stranded[0]
    is_peer = not other.answers(was) and was.channel in ("header", "scheme")  # both face someone else
    if is_peer and not (is_distinctive(was.name) or other.path == was.path or was.role == "read"):
        return
    # Many parties speak `Authorization`, so one of several in a program may be addressing another.
    is_one_of_many = any(not end.answers(was) for end in kept) and not is_distinctive(was.name)
    is_neighbour = facts.package_of(was.path) == facts.package_of(other.path)
    is_doubtful = is_peer or other.is_weak or (was.channel == "header" and is_one_of_many and is_neighbour)
    kept_as = f"{_VERBS[other.role]} `{other.name}`"
    message = f"The {was.channel} `{was.name}` is now {_VERBS[now.role]} `{now.name}`, but still {kept_as}."
    there: list[Located] = [
        other,
        *filter(None, (now.defined, other.defined)),
        *one_a_file([*stranded[:2], *examples[:1], *stranded]),
    ]
    key = (str(was.channel), was.key, now.key)
    yield Problem(key, message, now, there, "Rename it on both sides.", not is_doubtful)


def _stranded(was: End, now: End, kept: list[End], facts: Facts) -> list[End]:
    """Those of the places that keep the old name which are harmed."""
    renamed = [end for end in uses_of(now, facts) if (end.path, end.line) != (now.path, now.line)]
    if was.channel in _SECRETS:  # each Compose file has its own, and code may run under any
        near = [end for end in kept if end.path == was.path or not ("compose" in end.path and "compose" in was.path)]
        is_given = any(end.role == "sent" for end in (near if was.role == "sent" else renamed))
        return [] if is_given else [end for end in near if end.answers(was)]
    if not _has_partner(now, renamed):
        return kept
    # This pair agrees on its new name, so only those who have lost their other side are harmed.
    takes_both = {(end.path, end.role) for end in renamed if end.role != "sent" or end.is_implied}
    left = [end for end in kept if not (end.is_weak or end.is_implied or (end.path, end.role) in takes_both)]
    return [end for end in left if _is_cut_off(end, was, kept, facts)]


def _has_partner(now: End, renamed: list[End]) -> bool:
    partners = [end for end in renamed if end.answers(now) and end.role != "named"]
    if now.channel == "header":  # a file that both reads and sends one is passing it on
        partners = [end for end in partners if end.path != now.path]
    if now.role == "named" and not any(one.answers(other) for one in partners for other in partners):
        partners = [end for end in partners if end.defined is None]  # the others only follow the constant
    return bool(partners)


def _is_cut_off(end: End, was: End, kept: list[End], facts: Facts) -> bool:
    is_neighbour = facts.package_of(end.path) == facts.package_of(was.path)
    if was.channel in ("storage key", "session key"):  # each program has its own
        return is_neighbour
    is_removal = was.channel == "cookie" and not end.label
    if end.role == "named" and not (is_distinctive(end.name) or is_removal):
        return False
    is_answered = any(other.answers(end) and other.role != "named" and not other.is_weak for other in kept)
    return not is_answered or (was.channel == "cookie" and is_neighbour and end.role != "named")


def _dropped(was: End, facts: Facts, base: Facts) -> Iterator[Problem]:
    if was.role != "sent" or was.channel in ("scheme", *_SECRETS) or was.is_implied or was.is_weak:
        return
    kept = [end for end in uses_of(was, facts) if _is_ours(end) and not end.is_weak]
    readers = [end for end in kept if end.role == "read" and not end.is_implied]
    has_new_reader = len(readers) > sum(end.role == "read" for end in uses_of(was, base))
    if readers and is_credential_like(was.name) and not (has_new_reader or any(end.role == "sent" for end in kept)):
        message = f"The {was.channel} `{was.name}` is still read, and nothing is seen to send it any more."
        there, mend = [was, *one_a_file(readers)], "Send it again, or stop reading it."
        yield Problem((str(was.channel), was.key), message, readers[0], there, mend, understood=False)
