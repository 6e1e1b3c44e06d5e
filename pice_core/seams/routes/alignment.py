"""Lines a client's calls up with the routes.

A client's base URL is often set where pice cannot read it. Its calls tell: the prefix under which most of them
find a route is its base, and a client whose calls find none talks to somebody else.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import dropwhile
from typing import NamedTuple

from pice_core.seams.routes.clients import Request
from pice_core.seams.routes.paths import REST, Segments, is_literal, shape, without_format
from pice_core.seams.routes.served import Route, Routes

_MOST_CANDIDATES, _SAMPLE = 6, 60


class Offset(NamedTuple):
    """What happens to a path between the call and the router."""

    dropped: Segments = ()
    prefix: Segments = ()

    def apply(self, segments: Segments) -> Segments:
        depth = len(self.dropped)
        is_dropped = depth < len(segments) and shape(segments[:depth]) == self.dropped
        return (*self.prefix, *segments[depth:]) if is_dropped else segments


class Reach(NamedTuple):
    """Where one request ends up."""

    segments: Segments
    route: Route | None  # the best that takes its method
    fit: int
    other_methods: list[Route]  # those at its path that do not

    @property
    def is_solid(self) -> bool:
        return self.route is not None and not self.route.is_unread

    @property
    def is_plainly_served(self) -> bool:
        return self.route is not None and not (self.route.is_unread or self.route.is_catch_all)


def reach(routes: Routes, request: Request, offsets: Sequence[Offset]) -> Reach:
    found = [_reach(routes, request, offset.apply(request.url.segments)) for offset in offsets]
    return max(found, key=lambda each: (each.is_solid, each.route is not None, bool(each.other_methods)))


def _reach(routes: Routes, request: Request, segments: Segments) -> Reach:
    found = list(routes.find(segments, deeper=request.url.open))
    if segments and (plain := without_format(segments[-1])) != segments[-1]:
        found += [each for each in routes.find((*segments[:-1], plain)) if each[1].language in ("ruby", "python")]
    taking = [each for each in found if each[1].takes(request.methods)]
    fit, route = max(taking, key=_merit, default=(0, None))
    most = max((each[0] for each in found), default=0)
    return Reach(segments, route, fit, [each for at, each in found if at == most and not each.takes(request.methods)])


def _merit(match: tuple[int, Route]) -> tuple[int, bool, bool, bool]:
    fit, route = match
    return fit, not route.is_unread, not route.is_unmounted, not route.is_catch_all


class Aligner:
    def __init__(self, routes: Routes) -> None:
        self.routes = routes

    @cached_property
    def _prefixes_before(self) -> dict[str, set[Segments]]:
        prefixes = defaultdict(set)
        for route in self.routes.all:
            known = tuple(dropwhile(lambda segment: segment == REST, route.segments))
            for at, segment in enumerate(known):
                if segment == REST:
                    break
                if is_literal(segment):
                    prefixes[segment].add(known[:at])
        return prefixes

    def explained(self, requests: Iterable[Request], offsets: Sequence[Offset]) -> list[Request]:
        return [request for request in requests if reach(self.routes, request, offsets).is_plainly_served]

    def offsets(self, requests: list[Request], *, least: int, may_drop: bool = True) -> list[Offset]:
        """The few offsets that explain the most requests. One that is not empty must explain `least` more."""
        chosen: list[Offset] = []
        requests = requests[:: 1 + len(requests) // _SAMPLE]
        while requests and len(chosen) < 3:
            best, hits = Offset(), self.explained(requests, [Offset()])
            if len(hits) < 0.9 * len(requests):
                for offset in self._candidates(requests, may_drop):
                    more = self.spelled_out(requests, offset)
                    is_odd = chosen or len(offset.dropped) > 1 or not all(map(is_literal, offset.prefix))
                    if len(more) > len(hits) and len(more) >= max(least, 3 if is_odd else 1):
                        best, hits = offset, more
            if not hits:
                break
            chosen.append(best)
            explained = set(hits)
            requests = [request for request in requests if request not in explained]
        return chosen or [Offset()]

    def spelled_out(self, requests: list[Request], offset: Offset) -> list[Request]:
        """Under some prefix a parameter takes any word, so only routes that have the request's words count."""
        ends = ((request, reach(self.routes, request, [offset]).route) for request in requests)
        return [
            request
            for request, route in ends
            if route and not route.is_catch_all and set(filter(is_literal, offset.prefix)) <= set(route.segments)
            if all(word in route.segments for word in request.url.segments[len(offset.dropped) :] if word[0].isalpha())
        ]

    def _candidates(self, requests: list[Request], may_drop: bool) -> list[Offset]:
        votes: Counter[Offset] = Counter()
        for request in requests:
            if may_drop and request.base_depth > 0:
                votes[Offset(shape(request.url.segments[: request.base_depth]))] += 1
            for depth, segment in enumerate(request.url.segments[: 3 if may_drop else 1]):
                dropped = shape(request.url.segments[:depth])
                votes.update(Offset(dropped, prefix) for prefix in self._prefixes_before.get(segment, ()))
                is_gateways = depth == 0 and request.url.origin and request.url.segments[1:2] == ("api",)
                if not (is_gateways or re.fullmatch(r"api|v\d+|rest|backend|proxy", request.url.segments[0])):
                    break
        ranked = sorted(votes, key=lambda offset: (-votes[offset], len(offset.dropped), len(offset.prefix), offset))
        return ranked[:_MOST_CANDIDATES]
