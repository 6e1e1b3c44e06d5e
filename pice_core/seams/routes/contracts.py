"""Which of a tree's specs its code implements, and the route that each operation reaches."""

import posixpath
from dataclasses import dataclass
from functools import cached_property

from pice_core.seams.facts import Facts
from pice_core.seams.files import is_test
from pice_core.seams.routes.alignment import Aligner, Offset, Reach, reach
from pice_core.seams.routes.clients import Request
from pice_core.seams.routes.facts import Operation, Spec
from pice_core.seams.routes.paths import Segments, Url, has_words, parse_url, route_segments, shape
from pice_core.seams.routes.served import Route, served_routes
from pice_core.seams.routes.specs import operations_of

_IMPLEMENTED, UNDERSTOOD = 0.5, 0.75  # the share of a spec's operations that are served


@dataclass
class Contract:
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

    def follow(self, old: Contracts) -> None:
        """A spec that the base implemented is still held to it, however much the change broke."""
        for path, contract in self.by_path.items():
            if (earlier := old.by_path.get(path)) and earlier.share >= _IMPLEMENTED:
                contract.share = earlier.share
                starts_alike = _first_segments(earlier) & _first_segments(contract)
                if earlier.spec.servers == contract.spec.servers and starts_alike:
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
    def implemented(self) -> list[tuple[Contract, Request, Reach]]:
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
            and has_words(route.segments)
        ]
        left = [r for r in beside if (r.path, r.line, r.methods) not in specified and r.identity not in identities]
        return left, 1 - len(left) / len(beside) if beside else 0.0


def _first_segments(contract: Contract) -> set[Segments]:
    return {request.url.segments[:1] for request in contract.operations}


def _declared(spec: Spec) -> Offset:
    return Offset((), parse_url(spec.servers[0]).segments)


def _align(spec: Spec, aligner: Aligner, facts: Facts) -> Contract:
    operations = {
        Request(
            spec.path, each.line, (each.method,) if each.method else (), Url("", route_segments(each.path)[0])
        ): each
        for each in operations_of(spec, facts)
    }
    requests = [request for request in operations if has_words(request.url.segments)]
    offsets = [_declared(spec)]
    hits = aligner.explained(requests, offsets)
    if len(hits) < UNDERSTOOD * len(requests):
        others = aligner.offsets(requests, least=2)
        if len(more := aligner.explained(requests, others)) > len(hits):
            offsets, hits = others, more
    hits += [each for each in requests if not (end := reach(aligner.routes, each, offsets)).route and end.other_methods]
    return Contract(spec, operations, offsets, len(hits) / len(requests) if requests else 0.0)
