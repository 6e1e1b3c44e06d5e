"""Callers that a change left behind, or sent astray, where one of the two sides is not fully understood.

The change is the evidence: a path matched a route on the base, and one of the two was edited so that it no longer does.
"""

import posixpath
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from difflib import SequenceMatcher
from functools import cached_property

from pice_core.seams.facts import Facts
from pice_core.seams.problems import Problem
from pice_core.seams.regexes import regex
from pice_core.seams.routes.alignment import Reach
from pice_core.seams.routes.askers import Asker, Side
from pice_core.seams.routes.change import Change
from pice_core.seams.routes.clients import Request
from pice_core.seams.routes.facts import SERVER_LANGUAGE, Calling
from pice_core.seams.routes.faults import broken_call
from pice_core.seams.routes.paths import count_words, is_literal, shape, telling_words
from pice_core.seams.routes.served import Route, served_routes
from pice_core.seams.routes.tails import Match, Tails, known_end

_OURS = 0.5  # the share of a file's paths that match a route
_ALIKE = 0.5  # how much of a path an edit leaves
_SEVERAL = 3  # paths or words, too many to match by chance
_MOST_COMPARED = 40
_HAS_PAGES = regex(r"\.(?:[cm]?[jt]sx?|vue|svelte|astro|dart|swift)$")


class _Comparison:
    """One kind of routes, before and after."""

    def __init__(self, change: Change, old: Side, new: Side) -> None:
        self.change, self._old = change, old
        self._before, self._after = Tails(change.old, old), Tails(change.new, new)

    def was(self, asker: Asker) -> Match | None:
        return self._before.match(asker, self._old.surroundings(asker.request.path))

    def now(self, asker: Asker) -> Match | None:
        return self._after.match(asker, self._old.surroundings(asker.request.path))

    def has_added(self, match: Match) -> bool:
        return any(map(self.change.is_added, match.routes))

    def problem(
        self,
        asker: Asker,
        is_sure: bool,
        *,
        was: Route | None = None,
        meant: Route | None = None,
        now: Match | None = None,
    ) -> Problem:
        """`was` is the route that went, `meant` the one that an edit left, and `now` takes other methods."""
        request = asker.request
        whole = known_end(was) if was and asker.role != "base" else ()
        end = Reach(max(request.url.segments, whole, key=len), None, 0, now.routes if now else [])
        problem = broken_call(self.change, request, end, was, is_sure, now.routes[0] if now else meant)
        return problem._replace(key=("base", *problem.key[1:])) if asker.role == "base" else problem


class Stranded:
    def __init__(self, base: Facts, facts: Facts) -> None:
        old, new = self._old, self._new = base.derived(Side), facts.derived(Side)
        self._read = _Comparison(Change(base.derived(served_routes), facts.derived(served_routes)), old, new)
        self._unread = _Comparison(Change(old.declared, new.declared), old, new)

    def is_newly_declared(self, request: Request) -> bool:
        """The change brought what looks like its route, in a form that no rule reads."""
        change = self._unread.change
        now = self._unread.now(Asker("call", request)) if change.arrived else None
        routes = [each for each in now.routes if each.path != request.path] if now and now.fit.is_exact else []
        return any(route in change.arrived and route.takes(request.methods) for route in routes)

    def problems(self) -> Iterator[Problem]:
        old, new = self._old, self._new
        touched = self._read.change.touched | self._unread.change.touched
        touched |= old.prefix_words - new.prefix_words
        touched |= {word for route in self._read.change.gone for word in telling_words(route.segments)}
        are_bare_routes_gone = any(not telling_words(route.segments) for route in self._read.change.gone)
        for path in new.asking_files if touched or are_bare_routes_gone else self._edited:
            before = {asker.request.identity for asker in old.askers(path)}
            for asker in new.askers(path):
                segments = asker.request.url.segments
                if asker.request.identity not in before:
                    yield from self._astray(asker)
                elif are_bare_routes_gone or not touched.isdisjoint((*segments, *telling_words(segments))):
                    yield from self._left_behind(asker)

    def _left_behind(self, asker: Asker) -> Iterator[Problem]:
        if not (matched := self._matched(asker)):
            return
        comparison, was = matched
        if not was.taking(asker.request.methods):  # its method was misread
            asker = asker._replace(request=replace(asker.request, methods=(), sure=False))
        methods, now = asker.request.methods, comparison.now(asker)
        route = was.taking(methods) or was.routes[0]
        if self._has_moved_out_of_sight(asker, route, comparison):
            return
        if not now or now.fit.words < was.fit.words or (now.fit < was.fit and not comparison.has_added(now)):
            # Where the callers were updated too, a path whose use is not known is more likely something else.
            if asker.role not in ("", "spec") or not self._are_paths_edited:
                yield comparison.problem(asker, self._is_sure(asker, was), was=route)
        elif renamed := self._renamed_in_one_program(asker, was, now, comparison):
            yield comparison.problem(asker, False, was=renamed)
        elif asker.role != "base" and not now.taking(methods):
            yield comparison.problem(asker, asker.request.sure and self._is_sure(asker, was), was=route, now=now)
        elif asker.role != "base" and not methods and comparison.has_added(now) and not self._are_methods_edited:
            lost = next((each for each in was.routes if not now.taking(each.methods)), None)
            if lost and (asker.role != "link" or "GET" in lost.methods or len(was.routes) == 1):
                asker = asker._replace(request=replace(asker.request, methods=lost.methods, sure=False))
                yield comparison.problem(asker, False, was=lost, now=now)

    def _renamed_in_one_program(self, asker: Asker, was: Match, now: Match, comparison: _Comparison) -> Route | None:
        """Another program has always served the same path, and which of them is called is not known."""
        package_of, renamed_in = self._old.facts.package_of, {route.path for route in comparison.change.added}
        left = {package_of(route.path) for route in now.routes}
        gone = (route for route in was.routes if route.path in renamed_in and package_of(route.path) not in left)
        is_provided = package_of(asker.request.path) in left or comparison.has_added(now) or self._are_paths_edited
        return None if is_provided else next(gone, None)

    def _astray(self, asker: Asker) -> Iterator[Problem]:
        if not (earlier := self._edited_from(asker)):
            yield from self._unbuilt(asker)
        if not earlier or not (matched := self._matched(earlier)):
            return
        (comparison, was), request = matched, asker.request
        still, now = comparison.now(earlier), comparison.now(asker)
        if not still or self._has_moved_out_of_sight(asker, was.routes[0], comparison):
            return
        if asker.role in ("link", "") and self._new.is_page(request.url.segments):
            return
        words_dropped = max(count_words(earlier.request.url.segments) - count_words(request.url.segments), 0)
        if not now or (now.fit.words < was.fit.words - words_dropped and not comparison.has_added(now)):
            if not self._is_under_a_mount(request) or self._is_under_a_mount(earlier.request):
                yield comparison.problem(asker, self._is_sure(earlier, was) and not now, meant=still.routes[0])
        elif was.taking(earlier.request.methods) and not now.taking(request.methods):
            yield comparison.problem(asker, self._is_sure(earlier, was) and request.sure, now=now)

    def _unbuilt(self, asker: Asker) -> Iterator[Problem]:
        """A new call that matches nothing, in a file whose calls all matched."""
        request = asker.request
        if asker.role != "call" or not request.methods or request.url.open or self._read.change.has_new_loose_ends:
            return
        peers = (each.request.url for each in self._old.askers(request.path) if each.role == "call")
        if request.url.origin not in {url.origin for url in peers} or self._is_under_a_mount(request):
            return
        hits, total = self._share(asker)
        if hits == total >= _SEVERAL and not any(each.now(asker) for each in (self._read, self._unread)):
            own = self._read.change.new
            if not own.find(request.url.segments) and all(map(is_literal, request.url.segments[-1:])):
                yield (self._read if own.all else self._unread).problem(asker, False)

    def _is_under_a_mount(self, request: Request) -> bool:
        """Of something whose routes are not known."""
        found = self._read.change.new.find(request.url.segments)
        return any(route.is_unread and telling_words(route.segments) for _, route in found)

    def _has_moved_out_of_sight(self, asker: Asker, was: Route, comparison: _Comparison) -> bool:
        """Its route may live on in another form, which is read less well or in another way."""
        if comparison is self._unread:
            return bool(self._read.now(asker))
        name = posixpath.basename(was.path)
        added = (route for route in comparison.change.added if posixpath.basename(route.path) == name)
        return (
            comparison.change.has_new_loose_ends
            or (was.is_anchored and not all(route.is_anchored for route in added))
            or len(self._new.declared.all) >= len(self._old.declared.all) + _SEVERAL
            or (self.is_newly_declared(asker.request) and asker.role != "spec")
        )

    def _matched(self, asker: Asker) -> tuple[_Comparison, Match] | None:
        """What it matched on the base, if that was no chance."""
        for comparison in (self._read, self._unread):
            if (was := comparison.was(asker)) and (was.fit.words > 1 or was.taking(asker.request.methods)):
                return (comparison, was) if self._is_meant(asker, was) else None
        return None

    def _is_meant(self, asker: Asker, was: Match) -> bool:
        (role, request), (fit, routes) = asker, was
        segments, path = request.url.segments, request.path
        if role == "spec":
            return bool(routes[0].language) or routes[0].path != path
        if not fit.is_exact and fit.words < 2:
            return False
        may_be_page = role in ("link", "") and _HAS_PAGES.search(path)
        if may_be_page and (self._old.is_page(segments) or self._new.is_page(segments)):
            return False
        if role == "link":
            return fit.is_whole or ("api" in segments and fit.words > 1)
        is_on_a_server = bool(SERVER_LANGUAGE.search(path)) or path in self._old.servers
        is_apart = self._old.facts.package_of(path) != self._old.facts.package_of(routes[0].path)
        if role == "call" and (request.methods or path.endswith("sx")) and fit.is_whole and fit.words > 1:
            return True
        # A server also names its own paths to guard, log or document them.
        if path == routes[0].path or (
            is_on_a_server and not (is_apart or request.url.origin or "client" in path.lower())
        ):
            return False
        if role == "base" or (fit.is_whole and fit.words >= _SEVERAL):
            return True
        hits, total = self._share(asker)
        is_plain_call = role == "call" and (not is_on_a_server or (is_apart and fit.is_whole))
        return hits >= _OURS * total and (fit.words > 1 or hits >= _SEVERAL or is_plain_call)

    def _is_sure(self, asker: Asker, was: Match) -> bool:
        is_long, is_borne_out = was.fit.words > 1, was.fit.is_whole or self._share(asker)[0] >= _SEVERAL
        is_plain_call = asker.role == "call" and not SERVER_LANGUAGE.search(asker.request.path)
        return (is_long or is_borne_out) if is_plain_call else (is_long and is_borne_out)

    def _share(self, asker: Asker) -> tuple[int, int]:
        """How many of the paths like it in its file matched a route on the base, and how many there were."""
        alike = (each for each in self._old.askers(asker.request.path) if each.role == asker.role)
        peers = list({each.request.url.segments: each for each in alike}.values())[:_MOST_COMPARED]
        return sum(bool(self._read.was(each) or self._unread.was(each)) for each in peers), len(peers)

    def _edited_from(self, asker: Asker) -> Asker | None:
        """The path most like it among those that its file lost."""
        request = asker.request
        old, new = ([each for each in side.askers(request.path) if each.role == asker.role] for side in self._sides)
        fewer = Counter(each.request.identity for each in old) - Counter(each.request.identity for each in new)
        gone = [each for each in old if each.request.identity in fewer]
        gone = [each for each in gone if each.request.url.origin == request.url.origin or _is_same_call(each, asker)]
        matcher = SequenceMatcher(b="/".join(shape(request.url.segments)))

        def likeness(other: Asker) -> float:
            matcher.set_seq1("/".join(shape(other.request.url.segments)))
            return matcher.ratio() + _ALIKE * (other.request.line == request.line)

        best = max(gone[:_MOST_COMPARED], key=likeness, default=None)
        return best if best and likeness(best) > _ALIKE else None

    @property
    def _sides(self) -> tuple[Side, Side]:
        return self._old, self._new

    @cached_property
    def _edited(self) -> list[str]:
        old, new = self._old.facts.files, self._new.facts.files
        return [path for path in self._new.asking_files if old.get(path) != new.get(path)]

    @cached_property
    def _edited_callers(self) -> set[str]:
        return {*self._edited} - self._new.servers.keys() - {route.path for route in self._new.declared.all}

    @cached_property
    def _are_paths_edited(self) -> bool:
        old, new = (
            {each.request.url.segments for path in self._edited_callers for each in side.askers(path)}
            for side in self._sides
        )
        return old != new

    @cached_property
    def _are_methods_edited(self) -> bool:
        def methods(side: Side, path: str) -> object:
            calls = [call.methods for file in side.facts.under(Calling, path) for call in file.calls]
            return calls, path in side.mentions and side.mentions[path].verbs

        return any(methods(self._old, path) != methods(self._new, path) for path in self._edited_callers)


def _is_same_call(old: Asker, new: Asker) -> bool:
    """A client's other method may seem to have another base."""
    return old.request.line == new.request.line and old.request.methods != new.request.methods
