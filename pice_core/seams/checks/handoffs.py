"""auth_handoff: a secret's, header's or cookie's name that changed on one side only."""

from collections import defaultdict
from collections.abc import Iterator

from msgspec.structs import replace

from pice_core.seams.checks.renames import renames
from pice_core.seams.checks.variables import is_credential, variables
from pice_core.seams.facts import Facts
from pice_core.seams.problems import Problem
from pice_core.seams.readers.facts import Constant, Handoff

Ends = dict[tuple[str, bool, str], list[Handoff]]  # by kind, whether they send, and the name as it is compared
_VERBS = {True: "sent", False: "read"}


def _ends(facts: Facts) -> Ends:
    constants = defaultdict(list)
    for constant in facts.of(Constant):
        constants[constant.name].append(constant)
    ends: Ends = defaultdict(list)
    for end in facts.of(Handoff):
        if end.is_constant:
            defined = constants[end.name]
            defined = [c for c in defined if facts.package_of(c.path) == facts.package_of(end.path)] or defined
            if len(defined) != 1:
                continue
            end = replace(end, name=defined[0].value)
        name = end.name.lower().replace("_", "-") if end.kind == "header" else end.name
        ends[end.kind, end.sends, name].append(end)
    return dict(ends)


def has_handoffs(facts: Facts) -> bool:
    return bool(facts.derived(_ends)) or any(map(is_credential, facts.derived(variables).reads))


def find_handoffs(facts: Facts, base: Facts) -> Iterator[Problem]:
    if facts is base:  # a name with no counterpart is usual, as the other side is often someone else's
        return
    yield from (rename.problem for rename in renames(facts, base) if is_credential(rename.old))
    now, then = facts.derived(_ends), base.derived(_ends)
    for (kind, sends, name), earlier in then.items():
        others = now.get((kind, not sends, name), [])
        if not others or (kind, not sends, name) not in then:
            continue
        left = now.get((kind, sends, name), [])
        for path in sorted({end.path for end in earlier}):
            if sum(end.path == path for end in left) >= sum(end.path == path for end in earlier):
                continue
            was = next(end for end in earlier if end.path == path)
            if successor := _successor(was, now, then):
                has_counterpart = (kind, not sends, successor[0]) in now
                if has_counterpart and left:  # one pair moved to a new name, and the rest still agree
                    continue
                # Many parties speak `Authorization`, so this one may be addressing another.
                is_sure = not (
                    left and name == "authorization" and facts.package_of(path) == facts.package_of(others[0].path)
                )
                message = (
                    f"The {kind} `{was.name}` is now {_VERBS[sends]} as `{successor[1].name}`, "
                    f"but still {_VERBS[not sends]} as `{others[0].name}`."
                )
                defined = [each for each in facts.of(Constant) if each.value in (was.name, successor[1].name)]
                key, there = (kind, name, successor[0]), [others[0], *defined, *others[1:]]
                yield Problem(key, message, successor[1], there, "Rename it on both sides.", is_sure)
            elif sends and not left and kind != "storage key":
                message = f"The {kind} `{was.name}` is still read, and nothing is seen to send it any more."
                yield Problem(
                    (kind, name), message, others[0], [was], "Send it again, or stop reading it.", understood=False
                )


def _successor(was: Handoff, now: Ends, then: Ends) -> tuple[str, Handoff] | None:
    """The name that this file has gained for the same purpose, the nearest to where the old one stood."""
    gained = [
        (key[2], end)
        for key, ends in now.items()
        if key[:2] == (was.kind, was.sends) and all(end.path != was.path for end in then.get(key, []))
        for end in ends
        if end.path == was.path
    ]
    return min(gained, key=lambda named: abs(named[1].line - was.line), default=None)
