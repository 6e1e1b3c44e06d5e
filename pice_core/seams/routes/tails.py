"""Matches a path to routes by its end, for callers whose base is not known and routes whose prefix is not."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from typing import NamedTuple

from pice_core.seams.routes.paths import COMMON_PREFIX, REST, Segments, Url, is_literal, without_format
from pice_core.seams.routes.served import Route


class Fit(NamedTuple):
    """The better of two is the greater."""

    words: int  # of the path's, those that the route or some prefix has
    hints: int  # of the route's other words, those that the caller's file has


class Match(NamedTuple):
    fit: Fit
    routes: list[Route]  # all that fit so well
    is_whole: bool  # the path has all that is known of the route
    is_loose: bool  # it has a word where the route has a parameter


class Tails:
    def __init__(self, routes: Iterable[Route], prefix_words: Collection[str]) -> None:
        self._prefix_words = prefix_words
        self._with: dict[str, list[Route]] = defaultdict(list)
        for route in routes:
            if not route.is_unread and not route.is_unmounted:
                for word in set(telling_words(route.segments)):
                    self._with[word].append(route)

    def match(self, url: Url, surroundings: str = "") -> Match | None:
        """`surroundings` is text that may hold the words which the path leaves out."""
        found = [
            Match(fit, [route], is_whole, is_loose)
            for route in self._sharing_a_word(url.segments)
            for segments in ([url.segments, (*url.segments, "{}")] if url.open else [url.segments])
            for fit, is_whole, is_loose in self._compare(segments, route, surroundings)
        ]
        if not found:
            return None
        best = max(found, key=lambda each: (each.fit.words, each.is_whole, each.fit.hints, not each.is_loose))
        alike = [each.routes[0] for each in found if (each.fit, each[2:]) == (best.fit, best[2:])]
        return best._replace(routes=alike)

    def _sharing_a_word(self, segments: Segments) -> Iterable[Route]:
        return dict.fromkeys(route for word in telling_words(segments) for route in self._with.get(word, ()))

    def _compare(self, segments: Segments, route: Route, surroundings: str) -> Iterator[tuple[Fit, bool, bool]]:
        known = known_end(route)
        words, is_loose = [], False
        for asked, served in zip(reversed(segments), reversed(known), strict=False):
            if not is_literal(served):
                is_loose |= is_literal(asked) and not asked.isdigit()
            elif served.lower() in (asked.lower(), without_format(asked)):
                words.append(served)
            else:
                return
        extra = [word for word in segments[: -len(known)] if is_literal(word)]
        if not telling_words(words):
            return
        if route.is_anchored:
            service = "".join(route.path.split("/")[:-1][:2]).lower().replace("-", "").replace("_", "")
            prefixed = len(gateway := telling_words(extra))  # a gateway's prefix is named for the service
            if prefixed > 1 or any(_stem(word) not in service for word in gateway):
                return
        else:
            prefixed = sum(word in self._prefix_words for word in extra)
        left_out = telling_words(known[: -len(segments)])
        hints = sum(_stem(word) in surroundings for word in left_out) - len(left_out)
        yield Fit(len(words) + prefixed, hints), len(segments) >= len(known), is_loose


def known_end(route: Route) -> Segments:
    """What follows the last prefix that is not known. A catch-all counts as one parameter."""
    *head, last = route.segments
    start = len(head) - head[::-1].index(REST) if REST in head else 0
    return (*head[start:], "{}" if last == REST else last)


def telling_words(segments: Iterable[str]) -> list[str]:
    """Those that tell one part of an API from another."""
    words = (without_format(segment).lower() for segment in segments if is_literal(segment))
    return [word for word in words if not COMMON_PREFIX.fullmatch(word) and not word.isdigit()]


def _stem(word: str) -> str:
    return re.sub(r"[-_]|(ie|e)?s$", "", word)
