"""Matches a path to routes by its end, for callers whose base is not known and routes whose prefix is not."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from itertools import dropwhile
from typing import NamedTuple

from pice_core.seams.routes.askers import Asker, Side
from pice_core.seams.routes.paths import (
    COMMON_PREFIX,
    REST,
    Segments,
    count_words,
    is_literal,
    shape,
    stem,
    telling_words,
    without_format,
)
from pice_core.seams.routes.served import Route, Routes


class Fit(NamedTuple):
    """The better of two is the greater."""

    words: int  # of the path's, those that the route or its prefix has
    is_whole: bool  # the path has all that is known of the route
    hints: int  # less one for each of the route's other words that the caller's file lacks
    is_exact: bool  # it has no word where the route has a parameter


class Match(NamedTuple):
    fit: Fit
    routes: list[Route]  # all that fit so well

    def taking(self, methods: tuple[str, ...]) -> Route | None:
        return next((route for route in self.routes if route.takes(methods)), None)


class Tails:
    """Some routes of one tree."""

    def __init__(self, routes: Routes, side: Side) -> None:
        self._routes = [route for route in routes.all if not route.is_unread and not route.is_unmounted]
        self._side = side

    @cached_property
    def _by_word(self) -> dict[str, list[Route]]:
        by_word = defaultdict(list)
        for route in self._routes:
            for word in set(map(stem, telling_words(route.segments))) or _service_words(route):
                by_word[word].append(route)
        return by_word

    def match(self, asker: Asker, surroundings: str) -> Match | None:
        url = asker.request.url
        sharing = (route for word in telling_words(url.segments) for route in self._by_word.get(stem(word), ()))
        found = [
            (fit, route)
            for route in dict.fromkeys(sharing)
            for segments in ([url.segments, (*url.segments, "{}")] if url.open else [url.segments])
            for fit in self._fits(segments, route, surroundings)
        ]
        if found:
            best = max(fit for fit, _ in found)
            return Match(best, [route for fit, route in found if fit == best])
        return self._under(url.segments) if asker.role == "base" else None

    def _fits(self, segments: Segments, route: Route, surroundings: str) -> Iterator[Fit]:
        known = known_end(route)
        if route.is_anchored and any(stem(word) in _service_words(route) for word in segments[:2] if word not in known):
            known = tuple(dropwhile(COMMON_PREFIX.fullmatch, known))  # a gateway gives its prefix for the service's own
        words, is_exact = [], True
        for asked, served in zip(reversed(segments), reversed(known), strict=False):
            if not is_literal(served):
                is_exact &= not is_literal(asked) or asked.isdigit()
            elif served.lower() in (asked.lower(), without_format(asked)):
                words.append(served)
            else:
                return
        before = [word for word in segments[: max(len(segments) - len(known), 0)] if is_literal(word)]
        if route.is_anchored:
            prefix = telling_words(before)  # a gateway's, which is named for the service
            if len(prefix) > 1 or not _service_words(route).issuperset(map(stem, prefix)):
                return
        else:
            prefix = [word for word in before if word in self._side.prefix_words]
        if telling_words(words) or (prefix and route.is_anchored and known):
            left_out = known[: -len(segments)]
            is_api_client = left_out == ("api",) and "/api." in surroundings  # rather than a page of the same name
            hints = is_api_client - sum(stem(word) not in surroundings for word in telling_words(left_out))
            yield Fit(len(words) + len(prefix), not left_out or is_api_client, hints, is_exact)

    def _under(self, base: Segments) -> Match | None:
        """The routes whose paths go through a base."""
        found = [
            route
            for route in self._routes
            if any(shape(route.segments[at : at + len(base)]) == shape(base) for at in range(len(route.segments)))
        ]
        return Match(Fit(count_words(base), True, 0, True), found) if found else None


def known_end(route: Route) -> Segments:
    """What follows the last prefix that is not known. A catch-all counts as one parameter."""
    head = route.segments[:-1]
    start = len(head) - head[::-1].index(REST) if REST in head else 0
    return tuple("{}" if segment == REST else segment for segment in route.segments[start:])


def _service_words(route: Route) -> set[str]:
    """`order` for a route in services/order-service/."""
    folders = route.path.lower().split("/")[:-1][:2]
    return {stem(word) for folder in folders for word in (folder, *re.split("[-_]", folder))}
