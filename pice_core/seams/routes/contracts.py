"""Specs against the code: each operation must be served, each route specified, and their fields the same."""

import posixpath
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from pice_core.results import Place
from pice_core.seams.facts import Facts
from pice_core.seams.files import is_test
from pice_core.seams.problems import Problem
from pice_core.seams.routes.change import Change, missing, named
from pice_core.seams.routes.clients import Aligner, Offset, Reach, Request, reach
from pice_core.seams.routes.facts import Methods, Operation, Spec
from pice_core.seams.routes.paths import Segments, Url, is_literal, parse_url, route_segments, shape, show
from pice_core.seams.routes.served import Route, served_routes
from pice_core.seams.routes.specs import operations_of

_IMPLEMENTED, _UNDERSTOOD = 0.5, 0.75  # the share of a spec's operations that are served
_LARGE = 20  # operations
_MOSTLY_COMPLETE, _COMPLETE = 0.85, 1.0  # the share of the routes that are specified


@dataclass
class _Contract:
    spec: Spec
    operations: dict[Request, Operation]
    offsets: list[Offset]
    share: float


class Contracts:
    """One tree's specs, lined up with its routes."""

    def __init__(self, facts: Facts) -> None:
        self.facts, self.routes = facts, facts.derived(served_routes)
        specs = facts.of(Spec)
        aligner = Aligner(self.routes) if specs else None
        self.by_path = {spec.path: _align(spec, aligner, facts) for spec in specs if aligner}
        self.hosts = {parse_url(server).origin for spec in specs for server in spec.servers} - {""}

    def follow(self, old: "Contracts") -> None:
        """A spec that the base implemented is still held to it, however much the change broke."""
        for path, contract in self.by_path.items():
            if (earlier := old.by_path.get(path)) and earlier.share >= _IMPLEMENTED:
                contract.share = earlier.share
                if earlier.spec.servers == contract.spec.servers and _first_segments(earlier) & _first_segments(
                    contract
                ):
                    contract.offsets = earlier.offsets
                elif earlier.offsets == [_declared(earlier.spec)]:
                    contract.offsets = [_declared(contract.spec)]

    @cached_property
    def promised(self) -> list[Route]:
        """The operations of specs that no readable code implements, which calls are held to instead."""
        return [
            Route(path, request.line, request.methods, _declared(contract.spec).apply(request.url.segments), "spec")
            for path, contract in self.by_path.items()
            if contract.share < _IMPLEMENTED and (not is_test(path) or path in self.facts.external_specs)
            for request in contract.operations
        ]

    @cached_property
    def implemented(self) -> list[tuple[_Contract, Request, Reach]]:
        return [
            (contract, request, reach(self.routes, request, contract.offsets))
            for contract in self.by_path.values()
            if contract.share >= _IMPLEMENTED
            for request in contract.operations
        ]

    @cached_property
    def unspecified(self) -> tuple[list[Route], float]:
        """The routes beside the specified ones that no spec has, and the share that some spec has."""
        reached = [end.route for _, _, end in self.implemented if end.route and end.is_solid]
        specified = {(route.path, route.line, route.methods) for route in reached}
        identities = {route.identity for route in reached}
        common = tuple(posixpath.commonprefix([shape(route.segments[:-1]) for route in reached]))
        packages = {self.facts.package_of(route.path) for route in reached}
        beside = [
            route
            for route in self.routes.all
            if shape(route.segments[: len(common)]) == common and self.facts.package_of(route.path) in packages
            if not (route.is_unread or route.is_catch_all or route.is_unmounted or route.is_private)
            and any(map(is_literal, route.segments))
        ]
        left = [r for r in beside if (r.path, r.line, r.methods) not in specified and r.identity not in identities]
        return left, 1 - len(left) / len(beside) if beside else 0.0


def _first_segments(contract: _Contract) -> set[Segments]:
    return {request.url.segments[:1] for request in contract.operations}


def _declared(spec: Spec) -> Offset:
    return Offset((), parse_url(spec.servers[0]).segments)


def _align(spec: Spec, aligner: Aligner, facts: Facts) -> _Contract:
    operations = {
        Request(
            spec.path, each.line, (each.method,) if each.method else (), Url("", route_segments(each.path)[0])
        ): each
        for each in operations_of(spec, facts)
    }
    requests = [request for request in operations if any(map(is_literal, request.url.segments))]
    offsets = [_declared(spec)]
    hits = aligner.explained(requests, offsets)
    if len(hits) < _UNDERSTOOD * len(requests):
        others = aligner.offsets(requests, least=2)
        if len(more := aligner.explained(requests, others)) > len(hits):
            offsets, hits = others, more
    hits += [each for each in requests if not (end := reach(aligner.routes, each, offsets)).route and end.other_methods]
    return _Contract(spec, operations, offsets, len(hits) / len(requests) if requests else 0.0)


def spec_problems(old: Contracts, new: Contracts) -> Iterator[Problem]:
    change = Change(old.routes, new.routes)
    before = {request.identity: (each.operations[request], end) for each, request, end in old.implemented}
    # Two specs may have the same operation, and each be lined up with the routes in its own way.
    own = {
        (each.spec.path, request.identity): (each.operations[request], end) for each, request, end in old.implemented
    }
    old_faults = {fault for each, end in before.values() if end.route for fault in _field_faults(each, end.route)}
    cited: set[tuple[str, int | None]] = set()
    for contract, request, now in new.implemented:
        if not any(map(is_literal, now.segments)):
            continue
        what = named(request.methods, now.segments)
        earlier = own.get((contract.spec.path, request.identity)) or before.get(request.identity)
        was = earlier[1] if earlier else reach(old.routes, request, contract.offsets)
        if earlier and not was.route and not now.other_methods:  # its method was wrong already, and now its path is
            was = was._replace(route=next(iter(was.other_methods), None))
        is_lost = change.has_lost(was, now)
        is_unbuilt = not earlier and (not now.route or (not now.is_solid and not was.is_solid and contract.share == 1))
        if is_lost or is_unbuilt:
            fault, there, mend = missing(change, request.methods, now, was.route if is_lost else None)
            cited |= {(place.path, place.line) for place in there[:1]}
            if part := contract.operations[request].kept_in.partition("#")[0]:
                there.append(Place(part, None))
            is_sure = is_lost or (not now.route and _is_understood(contract, old))
            message = f"The spec has `{what}`, but {fault}."
            yield Problem(("operation", what), message, request, there, mend.replace("{it}", "the spec"), is_sure)
        elif now.route:
            known = set(_field_faults(earlier[0], earlier[1].route)) if earlier and earlier[1].route else set()
            known |= set() if earlier else old_faults  # a route that was renamed keeps its faults
            is_regression = bool(earlier and earlier[0].body and earlier[1].route and earlier[1].route.body)
            for name, fault, is_sure in _field_faults(contract.operations[request], now.route):
                if (name, fault, is_sure) not in known and (is_regression or not earlier or is_sure):
                    mend = "Change the handler or the spec, so that they agree."
                    message = f"The response of `{what}` {fault}."
                    yield Problem(("field", what, name), message, now.route, [request], mend, is_sure or is_regression)
    yield from _unspecified(old, new, cited)


def _is_understood(contract: _Contract, old: Contracts) -> bool:
    """A large spec that arrives whole has never been seen to agree with the routes, some of which may be unread."""
    size = len(contract.operations)
    is_untried = size > _LARGE and not old.implemented
    return size < 4 or (contract.share >= _UNDERSTOOD and not is_untried)


def _field_faults(operation: Operation, route: Route) -> Iterator[tuple[str, str, bool]]:
    """Each field that differs, how, and whether that alone breaks the spec."""
    if not operation.body or not route.body:
        return
    promised, sent = dict(operation.body.fields), dict(route.body.fields)
    for name, kind in promised.items():
        if name not in sent:
            yield name, f"lacks `{name}`, which the spec has", name in operation.required
        elif kind and sent[name] and kind != sent[name]:
            yield name, f"has `{name}` of type {sent[name]}, where the spec has {kind}", True
    for name in sent:
        if name not in promised:
            yield name, f"has `{name}`, which the spec lacks", False


def _is_all_specified(path: str, contracts: Contracts) -> bool:
    """A spec that leaves out much may still have had every one of a file's several routes."""
    specified = sum(bool(end.route and end.route.path == path) for _, _, end in contracts.implemented)
    return specified > 2 and all(route.path != path for route in contracts.unspecified[0])


def _unspecified(old: Contracts, new: Contracts, cited: set[tuple[str, int | None]]) -> Iterator[Problem]:
    if not old.implemented or not new.implemented:
        return
    left_before, coverage = old.unspecified
    known: set[tuple[Methods, Segments]] = {route.identity for route in left_before}
    specs = {end.route.identity: request.path for _, request, end in old.implemented if end.route}
    still = {route.identity for route in new.routes.all}
    renamed_in = {route.path for route in left_before if route.identity not in still}
    by_file = {end.route.path: request for _, request, end in new.implemented if end.route}
    for route in new.unspecified[0]:
        was_specified = route.identity in specs
        if route.path in renamed_in and not was_specified:
            continue
        if route.identity in known or (route.path, route.line) in cited:
            continue
        if was_specified or coverage >= _MOSTLY_COMPLETE or _is_all_specified(route.path, old):
            beside = by_file.get(route.path, new.implemented[0][1])
            what = named(route.methods, route.segments)
            message = (
                f"`{what}` is served, but {beside.path} {'no longer has' if was_specified else 'does not have'} it."
            )
            key = ("route", "|".join(route.methods), show(shape(route.segments)))
            is_sure = was_specified or coverage >= _COMPLETE
            yield Problem(key, message, route, [beside], "Add it to the spec.", is_sure)
