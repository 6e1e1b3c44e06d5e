"""`openapi_compliance`: the routes that are served, called and specified must agree."""

from collections.abc import Iterator

from pice_core.seams.facts import Fact, Facts, kind_of
from pice_core.seams.problems import Problem
from pice_core.seams.routes.alignment import Aligner, Offset, reach
from pice_core.seams.routes.change import Change
from pice_core.seams.routes.clients import Client, Request, clients_of
from pice_core.seams.routes.contracts import Contracts
from pice_core.seams.routes.facts import Calling, Mentions, Names, RouteName, Serving, Shape, Spec, SpecPart
from pice_core.seams.routes.faults import missing, named
from pice_core.seams.routes.judge import Judge
from pice_core.seams.routes.merging import condensed, joined
from pice_core.seams.routes.route_names import name_problems
from pice_core.seams.routes.served import Route, Routes, served_routes
from pice_core.seams.routes.spec_drift import spec_problems
from pice_core.seams.routes.stranded import Stranded
from pice_core.seams.routes.twins import twin_problems


def find_problems(facts: Facts, base: Facts) -> Iterator[Problem]:
    """Each problem is a difference from the base, so that the base has none."""
    if facts is base:
        return
    if _differ(base, facts, Serving, RouteName):
        yield from condensed(name_problems(base, facts))
    is_rerouted = _differ(base, facts, Serving, Calling, Mentions, Names, Spec, SpecPart)
    problems = list(_path_problems(base, facts)) if is_rerouted else []
    yield from problems
    if _differ(base, facts, Shape):
        told = {problem.key[2] for problem in problems if problem.key[0] == "field"}
        yield from condensed(each for each in twin_problems(base, facts) if each.key[2] not in told)


def _path_problems(base: Facts, facts: Facts) -> Iterator[Problem]:
    old, new = base.derived(Contracts), facts.derived(Contracts)
    new.follow(old)
    yield from condensed(spec_problems(old, new))
    own = Change(_with(base.derived(served_routes), old.promised), _with(facts.derived(served_routes), new.promised))
    foreign = Change(Routes(old.promised), Routes(new.promised))
    stranded = Stranded(base, facts)
    calls = [
        problem
        for problem in _call_problems(facts, base, own, foreign, new.hosts)
        if not (isinstance(problem.here, Request) and stranded.is_newly_declared(problem.here))
    ]
    yield from condensed(joined(calls, list(stranded.problems())))


def _call_problems(facts: Facts, base: Facts, own: Change, foreign: Change, hosts: set[str]) -> Iterator[Problem]:
    aligners = {change: (Aligner(change.old), Aligner(change.new)) for change in (own, foreign)}
    before, new_strings = base.derived(clients_of), _strings(facts) - _strings(base)
    known = {request.identity for client in before.values() if not client.is_foreign for request in client.requests}
    after = facts.derived(clients_of)
    for key, client in sorted(after.items(), key=lambda each: not each[0].sure):
        change = foreign if client.is_foreign else own
        if change.old.all or change.new.all:
            gone = (
                each
                for was, each in before.items()
                if was not in after and (was.package, was.sure) == (key.package, key.sure)
            )
            earlier = before.get(key) or next(filter(client.has_calls_of, gone), Client(client.origin))
            if client.is_foreign:
                known |= {request.identity for request in earlier.requests}
            judge = Judge(change, *aligners[change], earlier, client, client.origin in hosts)
            yield from judge.problems(known, new_strings)
            if key.sure and not client.origin:
                yield from _left_to_another_program(facts, own, key.package, client)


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
