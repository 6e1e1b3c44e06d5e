"""`openapi_compliance`: the routes that are served, called and specified must agree."""

from collections import Counter
from collections.abc import Iterable, Iterator

from pice_core.seams.facts import Fact, Facts, kind_of
from pice_core.seams.problems import Problem
from pice_core.seams.routes.change import Change, missing, named
from pice_core.seams.routes.clients import Aligner, Client, Offset, Request, clients_of, reach
from pice_core.seams.routes.contracts import Contracts, spec_problems
from pice_core.seams.routes.facts import Calling, Mentions, Names, RouteName, Serving, Shape, Spec, SpecPart
from pice_core.seams.routes.judge import Judge
from pice_core.seams.routes.route_names import name_problems
from pice_core.seams.routes.served import Route, Routes, served_routes
from pice_core.seams.routes.stranded import Stranded
from pice_core.seams.routes.twins import twin_problems

_MOST_AT_ONCE = 10


def find_problems(facts: Facts, base: Facts) -> Iterator[Problem]:
    """Each problem is a difference from the base, so that the base has none."""
    if facts is base:
        return
    if _differ(base, facts, Serving, RouteName):
        yield from _capped(_merged(name_problems(base, facts)))
    is_rerouted = _differ(base, facts, Serving, Calling, Mentions, Names, Spec, SpecPart)
    problems = list(_path_problems(base, facts)) if is_rerouted else []
    yield from problems
    if _differ(base, facts, Shape):
        told = {problem.key[2] for problem in problems if problem.key[0] == "field"}
        yield from _capped(_merged(each for each in twin_problems(base, facts) if each.key[2] not in told))


def _path_problems(base: Facts, facts: Facts) -> Iterator[Problem]:
    old, new = base.derived(Contracts), facts.derived(Contracts)
    new.follow(old)
    yield from _capped(_merged(spec_problems(old, new)))
    own = Change(_with(base.derived(served_routes), old.promised), _with(facts.derived(served_routes), new.promised))
    foreign = Change(Routes(old.promised), Routes(new.promised))
    stranded = Stranded(base, facts)
    calls = [
        problem
        for problem in _call_problems(facts, base, own, foreign, new.hosts)
        if not (isinstance(problem.here, Request) and stranded.is_newly_declared(problem.here))
    ]
    yield from _capped(_merged(_with_bases(_joined(calls, list(stranded.problems())))))


def _joined(judged: list[Problem], stranded: list[Problem]) -> list[Problem]:
    """Where both speak of a line the first says more, unless only the second knows which route was meant."""
    others = {(problem.here.path, problem.here.line): problem for problem in stranded}
    joined = []
    for problem in judged:
        other = others.get((problem.here.path, problem.here.line), problem)
        is_same = {place.path for place in other.there[:1]} <= {place.path for place in problem.there}
        joined.append(problem if is_same else other._replace(understood=problem.understood))
    lines = {(problem.here.path, problem.here.line) for problem in judged}
    return joined + [problem for problem in stranded if (problem.here.path, problem.here.line) not in lines]


def _call_problems(facts: Facts, base: Facts, own: Change, foreign: Change, hosts: set[str]) -> Iterator[Problem]:
    aligners = {change: (Aligner(change.old), Aligner(change.new)) for change in (own, foreign)}
    before, new_strings = base.derived(clients_of), _strings(facts) - _strings(base)
    known = {request.identity for client in before.values() if not client.is_foreign for request in client.requests}
    after = facts.derived(clients_of)
    for key, client in sorted(after.items(), key=lambda each: not each[0][2]):
        change = foreign if client.is_foreign else own
        if change.old.all or change.new.all:
            gone = (each for was, each in before.items() if was not in after and was[::2] == key[::2])
            earlier = before.get(key) or next(filter(client.has_calls_of, gone), Client(client.origin))
            if client.is_foreign:
                known |= {request.identity for request in earlier.requests}
            yield from Judge(change, *aligners[change], earlier, client, client.origin in hosts).problems(
                known, new_strings
            )
            if key[2] and not client.origin:
                yield from _left_to_another_program(facts, own, key[0], client)


def _left_to_another_program(facts: Facts, change: Change, package: str, client: Client) -> Iterator[Problem]:
    """A page asks its own server, so it is no help that another program has always served the same path."""
    if not any(facts.package_of(route.path) == package for route in change.gone):
        return
    ours = Change(
        *(Routes([r for r in side.all if facts.package_of(r.path) == package]) for side in (change.old, change.new))
    )
    for request in client.requests:
        was, now, other = (reach(routes, request, [Offset()]) for routes in (ours.old, ours.new, change.new))
        if (
            not now.route
            and ours.has_lost(was, now)
            and other.route
            and other.is_solid
            and other.route in change.old.all
        ):
            what = named(request.methods, now.segments)
            fault, there, mend = missing(ours, request.methods, now, was.route)
            message = f"`{what}` is called, and only another program still serves it: {fault}."
            yield Problem(("own call", what), message, request, there, mend.replace("{it}", "the call"), False)


def _differ(base: Facts, facts: Facts, *fact_types: type[Fact]) -> bool:
    """Without decoding any."""
    kinds = [kind_of(each) for each in fact_types]
    pairs = ((base.files.get(path, {}), facts.files.get(path, {})) for path in base.files.keys() | facts.files.keys())
    return any(old.get(kind) != new.get(kind) for old, new in pairs if old is not new for kind in kinds)


def _with(served: Routes, promised: list[Route]) -> Routes:
    return Routes(served.all + promised) if promised else served


def _strings(facts: Facts) -> set[str]:
    """Those that may be a client's base."""
    bases = {each.url for file in facts.of(Mentions) for each in file.found if each.role == "base"}
    return bases.union(*(names.constants.values() for names in facts.of(Names) if names.language == "javascript"))


def _with_bases(problems: list[Problem]) -> list[Problem]:
    """A base URL that leads nowhere is one more place of each call that it breaks."""
    bases = [problem.here for problem in problems if problem.key[0] == "base"]
    calls = [problem for problem in problems if problem.key[0] != "base"]
    return [call._replace(there=[*call.there, *bases]) for call in calls] or problems


def _merged(problems: Iterable[Problem]) -> list[Problem]:
    """One for each fault, which cites every file that has it. A URL with no method has the fault of a call with one."""
    alike: dict[tuple[str, ...], list[Problem]] = {}
    with_a_method: dict[tuple[str, ...], tuple[str, ...]] = {}
    for problem in sorted(problems, key=lambda problem: (not problem.key[1], not problem.understood)):
        fullest = with_a_method.setdefault(problem.key[::2], problem.key)
        alike.setdefault(problem.key if problem.key[1] else fullest, []).append(problem)
    merged = []
    for first, *rest in alike.values():
        others = {each.here.path: each.here for each in reversed(rest) if each.here.path != first.here.path}
        there = [*first.there[:2], *reversed(others.values()), *first.there[2:]]
        merged.append(first._replace(there=there, understood=any(each.understood for each in (first, *rest))))
    return merged


def _capped(problems: list[Problem]) -> list[Problem]:
    """A changed prefix breaks every call at once, and the first few say it all. Each file has its turn."""
    turns: Counter[str] = Counter()

    def rank(problem: Problem) -> tuple[bool, int]:
        turns[problem.here.path] += 1
        return not problem.understood, turns[problem.here.path]

    found = sorted(problems, key=rank)
    if more := len(found[_MOST_AT_ONCE:]):
        last = found[_MOST_AT_ONCE - 1]
        found[_MOST_AT_ONCE - 1] = last._replace(message=f"{last.message} So it is with {more} more.")
    return found[:_MOST_AT_ONCE]
