"""What became of a route between the base and the change."""

import re
from collections import defaultdict
from difflib import SequenceMatcher
from functools import cached_property

from pice_core.seams.routes.alignment import Reach
from pice_core.seams.routes.facts import Methods
from pice_core.seams.routes.paths import REST, Segments, is_literal, shape, telling_words
from pice_core.seams.routes.served import Route, Routes

_MOST_COMPARED = 60


class Nearest:
    def __init__(self, routes: list[Route]) -> None:
        self._routes = [route for route in routes if not route.is_unread and not route.is_fallback]
        self._with: dict[str, list[Route]] = defaultdict(list)
        for route in self._routes:
            for segment in filter(is_literal, route.segments):
                self._with[segment[:4]].append(route)

    def to(self, methods: Methods, segments: Segments) -> Route | None:
        rarest_first = sorted((self._with.get(segment[:4], []) for segment in segments), key=len)
        candidates = [route for group in (*rarest_first, self._routes) for route in group[:_MOST_COMPARED]]
        matcher = SequenceMatcher(b="/".join(shape(segments)))

        def likeness(route: Route) -> float:
            matcher.set_seq1("/".join(shape(route.segments)))
            return matcher.ratio() + 0.1 * route.takes(methods) + 0.1 * (len(route.segments) == len(segments))

        return max(candidates[: 2 * _MOST_COMPARED], key=likeness, default=None)


class Change:
    def __init__(self, old: Routes, new: Routes) -> None:
        self.old, self.new = old, new

    @cached_property
    def added(self) -> list[Route]:
        return [route for route in self.new.all if self.is_added(route)]

    @cached_property
    def _added_by_file(self) -> dict[str, list[Route]]:
        by_file = defaultdict(list)
        for route in self.added:
            by_file[route.path].append(route)
        return by_file

    def is_added(self, route: Route) -> bool:
        return route.identity not in self.old.identities

    @cached_property
    def gone(self) -> list[Route]:
        """From their files, though perhaps only to another."""
        kept = {(route.path, route.identity) for route in self.new.all}
        return [route for route in self.old.all if (route.path, route.identity) not in kept]

    @cached_property
    def arrived(self) -> set[Route]:
        """In their files, though perhaps only from another."""
        return set(Change(self.new, self.old).gone)

    @cached_property
    def touched(self) -> set[str]:
        """The words in the routes that are gone or are not as they were."""
        kept = {(route.identity, route.body, route.is_unmounted) for route in self.new.all}
        gone = (route for route in self.old.all if (route.identity, route.body, route.is_unmounted) not in kept)
        return {word.lower() for route in gone for word in route.segments if is_literal(word)}

    def may_affect(self, segments: Segments) -> bool:
        """A quick test, which spares most clients the work of being lined up."""
        return any(word.lower().partition(".")[0] in self.touched or word in self.touched for word in segments)

    @cached_property
    def first_segments(self) -> set[str]:
        return {route.segments[0] for route in self.new.all if route.segments}

    @cached_property
    def has_proxy(self) -> bool:
        """Whether `/api` is passed on to a server that has no such prefix."""
        return any(route.is_unread and route.segments == ("api", REST) for route in self.new.all)

    @cached_property
    def had_unmounted(self) -> bool:
        return any(route.is_unmounted for route in self.old.all)

    @cached_property
    def has_loose_ends(self) -> bool:
        return any(route.is_unread and route.is_fallback for route in self.new.all)

    @cached_property
    def has_new_loose_ends(self) -> bool:
        return any(route.is_unread and route.is_fallback for route in self.added)

    @cached_property
    def _nearest(self) -> tuple[Nearest, Nearest]:
        return Nearest(self.added), Nearest(self.new.all)

    def has_lost(self, was: Reach, now: Reach) -> bool:
        """The route is gone, even if the request now falls through to one that was there for something else."""
        if was.route and was.route.is_unread and not now.route:  # a library's routes, now mounted elsewhere
            is_moved = any(route.is_unread and route.path == was.route.path for route in self.added)
            return is_moved and bool(telling_words(was.route.segments)) and not self.has_new_loose_ends
        if not was.is_solid or not was.route or (was.route.is_catch_all and now.route):
            return False
        if not now.route:
            return not self.has_new_loose_ends
        if now.route.is_unmounted:
            return not was.route.is_unmounted and was.route.is_anchored
        return now.fit < was.fit and now.route.identity in self.old.identities

    def is_doubtful(self, now: Reach) -> bool:
        """Only a catch-all takes it, among many real routes; or it has a word where the route has an id."""
        route = now.route
        if not route:
            return False
        if route.is_catch_all:
            return len(route.segments) <= 2 and len(list(self.new.index.find(route.segments[:-1], deeper=True))) > 5
        pairs = zip(now.segments, route.segments, strict=False) if route.is_anchored else ()
        return any(re.fullmatch(r"[a-zA-Z_-]+", word) and re.search(r"(id|Id|pk)\}$", slot) for word, slot in pairs)

    def successor(self, methods: Methods, segments: Segments, was: Route | None) -> Route | None:
        added, every = self._nearest
        if was and (in_place := self._added_by_file.get(was.path)):
            return Nearest(in_place).to(methods, segments) or in_place[0]
        return (added.to(methods, segments) if was else None) or every.to(methods, segments)
