"""A reference from one place to another, and when a change is to blame for one that does not hold."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Literal, NamedTuple

from pice_core.seams.facts import Facts
from pice_core.seams.problems import Check, Located, Problem

type Weight = Literal["fail", "warn", "ignore"]


class Link(NamedTuple):
    """Its holding on the base is the best evidence that both of its sides are understood."""

    slot: tuple[str, ...]  # what refers, with no line in it
    value: str  # what it refers to
    holds: bool
    here: Located
    there: Sequence[Located]
    message: str
    mend: str
    if_new: Weight = "ignore"  # what it means to be broken, having never held
    if_broken: Weight = "fail"
    implied_by: str = ""  # the value of a link in this slot that, when broken too, says it all
    elsewhere: frozenset[str] = frozenset()  # files out of reach that define it; a new one means that it has moved
    if_replaced: Weight | None = None  # where it differs: for a new value in the place of one that held

    @property
    def key(self) -> tuple[str, ...]:
        return (*self.slot, self.value)

    @property
    def likeness(self) -> tuple[str, ...]:
        return self.here.path, self.slot[-1], self.value


def broken(new: Sequence[Link], old: Sequence[Link]) -> Iterator[Problem]:
    was_broken = {link.key for link in old if not link.holds}
    held = defaultdict(list)
    for link in old:
        if link.holds:
            held[link.slot].append(link)
    holds_now = {link.key for link in new if link.holds}
    present, were_present = (Counter(link.key for link in links) for links in (new, old))
    # What was broken stays so when the service that it belongs to is renamed.
    renamed = {link.likeness for link in old if not link.holds and link.key not in present}
    said: dict[object, Problem] = {}
    for link in new:
        if link.holds or link.key in was_broken:
            continue
        implying = (*link.slot, link.implied_by)
        if link.implied_by and implying in present and implying not in holds_now and implying not in was_broken:
            continue
        same = [earlier for earlier in held[link.slot] if earlier.value == link.value]
        replaced = [earlier for earlier in held[link.slot] if present[earlier.key] < were_present[earlier.key]]
        if any(link.elsewhere - earlier.elsewhere for earlier in same or replaced):
            continue
        if same or replaced:
            weight = link.if_broken if same else link.if_replaced or link.if_broken
        else:
            weight = "ignore" if link.likeness in renamed else link.if_new
        # Projects that share a file would each say the same of it.
        summary = (link.here.path, link.here.line, link.slot[-1], link.value)
        if weight == "ignore":
            continue
        message, there = link.message, link.there
        if replaced and not same:
            message += f" It was `{replaced[0].value}`."
            there = [*replaced[0].there, *there]
        elif same:  # what made it hold may be gone, and its file is a side all the same
            cited = {place.path for place in there if place != link.here}
            there = [*there[:1], *(place for place in same[0].there if place.path not in cited), *there[1:]]
        problem = Problem(link.key, message, link.here, there, link.mend, weight == "fail")
        first = said.setdefault(summary, problem)
        if problem.understood > first.understood:  # the surer one speaks for both
            said[summary] = problem._replace(there=[*first.there, *there])
    return iter(said.values())


def check_of_links(check_id: str, find_links: Callable[[Facts], Iterable[Link]]) -> Check:
    """`find_links` gives those that hold as well as those that do not."""

    def links(facts: Facts) -> list[Link]:
        return list(find_links(facts))

    def find(facts: Facts, base: Facts) -> Iterable[Problem]:
        now = facts.derived(links)
        if facts is base:  # so that what was broken already can be followed through a rename
            return (Problem(link.key, link.message, link.here, (), link.mend) for link in now if not link.holds)
        return () if all(link.holds for link in now) else broken(now, base.derived(links))

    return Check(check_id, find, lambda facts: facts.derived(links))
