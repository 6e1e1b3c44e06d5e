"""Callers that a change left behind, or sent astray, where one of the two sides is not fully understood.

The change is the evidence: a path matched a route on the base, and one of the two was edited so that it no longer does.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace
from difflib import SequenceMatcher
from functools import cached_property
from typing import NamedTuple

from pice_core.seams.facts import Facts
from pice_core.seams.problems import Problem
from pice_core.seams.routes.change import Change, broken_call
from pice_core.seams.routes.clients import Reach, Request, clients_of
from pice_core.seams.routes.contracts import Contracts
from pice_core.seams.routes.facts import Calling, Mention, Mentions, Names, Role, Serving
from pice_core.seams.routes.paths import REST, PathIndex, Segments, Url, is_literal, parse_url, route_segments, shape
from pice_core.seams.routes.served import Route, Routes, served_routes
from pice_core.seams.routes.tails import Fit, Match, Tails, known_end, telling_words

_OURS = 0.5  # the share of a file's paths that match a route
_ALIKE = 0.5  # how much of a path an edit leaves
_SCRIPT = re.compile(r"\.(?:[cm]?[jt]sx?|vue|svelte|astro|dart|swift)$")
_SERVER = re.compile(r"\.(?:py|go|rb|(?<!blade\.)php|java|kt|rs|cs|exs?|scala)$")


class Asker(NamedTuple):
    role: Role
    request: Request


class Side:
    """One tree's paths, and what they may match. Ask for it through `facts.derived`."""

    def __init__(self, facts: Facts) -> None:
        self.facts = facts
        self.mentions = {file.path: file for file in facts.of(Mentions)}
        self.servers = {file.path: file for file in facts.of(Serving) if file.served or file.mounts}
        self._askers: dict[str, list[Asker]] = {}

    @cached_property
    def declared(self) -> Routes:
        """What looks like a route in code that no rule reads."""
        return Routes(
            [
                Route(path, each.line, each.methods, (REST, *segments), "")
                for path, file in self.mentions.items()
                for each in file.found
                if each.role in ("route", "spec") and not self._is_parsed(path, each)
                for segments in route_segments(each.url)
            ]
        )

    def _is_parsed(self, path: str, mention: Mention) -> bool:
        if not (server := self.servers.get(path)):
            return False
        return (
            any(each.line == mention.line or mention.url in each.paths for each in server.served)
            or any(each.line == mention.line or mention.url in each.prefixes for each in server.mounts)
            or any(mention.url in each.prefixes for each in server.routers)
        )

    @cached_property
    def prefix_words(self) -> set[str]:
        """Any word that may come before a route whose prefix is not known."""
        texts = [
            text for file in self.facts.of(Serving) for one in (*file.mounts, *file.routers) for text in one.prefixes
        ]
        texts += [
            text for names in self.facts.of(Names) if names.path in self.servers for text in names.constants.values()
        ]
        routes = (*self.declared.all, *(route for route in self.facts.derived(served_routes).all if route.is_unread))
        return {*re.findall(r"[\w.-]+", " ".join(texts)), *(word for route in routes for word in route.segments)}

    @cached_property
    def pages(self) -> PathIndex[bool]:
        index: PathIndex[bool] = PathIndex()
        for file in self.mentions.values():
            for each in file.found:
                for segments in route_segments(each.url) if each.role == "page" else ():
                    if telling_words(segments) and "api" not in segments:
                        index.add(segments, True)
        return index

    @cached_property
    def calls(self) -> dict[str, list[tuple[Request, bool]]]:
        """By file, those that were parsed, and whether each goes to somebody else's host."""
        by_file = defaultdict(list)
        for client in self.facts.derived(clients_of).values():
            for request in client.requests:
                by_file[request.path].append((request, client.is_foreign))
        for each in self.facts.derived(Contracts).promised:  # by code that no rule reads, perhaps
            request = Request(each.path, each.line, each.methods, Url("", each.segments))
            by_file[each.path].append((request, each.path in self.facts.external_specs))
        return by_file

    def askers(self, path: str) -> list[Asker]:
        if path not in self._askers:
            self._askers[path] = list(self._find_askers(path))
        return self._askers[path]

    def _find_askers(self, path: str) -> Iterator[Asker]:
        calls = [(request, is_foreign) for request, is_foreign in self.calls.get(path, ()) if request.sure]
        yield from (Asker("call", request) for request, is_foreign in calls if not is_foreign)
        parsed = {request.line for request, _ in calls}
        server = self.servers.get(path)
        for each in self.mentions[path].found if path in self.mentions else ():
            url = parse_url(each.url)
            role = "" if each.role == "page" and "api" in url.segments else each.role
            if role == "spec" and not self.facts.derived(Contracts).implemented:
                yield Asker(role, Request(path, each.line, each.methods, url, sure=False))
            if role in ("route", "page", "spec") or each.line in parsed or self._is_parsed(path, each):
                continue
            if not any(map(is_literal, url.segments)):
                continue
            # A server also names its own paths to guard, log or document them.
            if role == "link" or (role == "call" and url.origin) or not (server or (_SERVER.search(path) and not role)):
                is_open = url.open or each.url.endswith("/")
                yield Asker(role, Request(path, each.line, each.methods, Url(url.origin, url.segments, is_open), False))

    def surroundings(self, path: str) -> str:
        urls = (each.url for each in self.mentions[path].found) if path in self.mentions else ()
        return re.sub("[-_]", "", " ".join((path, *urls)).lower())


class Stranded:
    def __init__(self, base: Facts, facts: Facts) -> None:
        change = Change(base.derived(served_routes), facts.derived(served_routes))
        self._old, self._new = base.derived(Side), facts.derived(Side)
        self._read = _Comparison(change, self._old, self._new)
        self._unread = _Comparison(Change(self._old.declared, self._new.declared), self._old, self._new)

    def is_newly_declared(self, request: Request) -> bool:
        """The change brought what looks like its route, in a form that no rule reads."""
        change = self._unread.change
        now = self._unread.now(request) if change.added else None
        routes = [each for each in now.routes if each.path != request.path] if now and not now.is_loose else []
        return any(change.is_added(route) and route.takes(request.methods) for route in routes)

    def problems(self) -> Iterator[Problem]:
        old, new = self._old, self._new
        touched = self._read.change.touched | self._unread.change.touched | (old.prefix_words - new.prefix_words)
        for path in sorted(new.mentions.keys() | new.calls.keys()):
            is_edited = old.facts.files.get(path) != new.facts.files.get(path)
            if not is_edited and not touched:
                continue
            before = {asker.request.identity for asker in old.askers(path)}
            for asker in new.askers(path):
                segments = asker.request.url.segments
                if asker.request.identity not in before:
                    found = self._astray(asker)
                elif not touched.isdisjoint((*segments, *telling_words(segments))):
                    found = self._left_behind(asker)
                else:
                    continue
                yield from (one._replace(key=("base", *one.key[1:])) if asker.role == "base" else one for one in found)

    def _matched(self, asker: Asker) -> tuple["_Comparison", Match] | None:
        """What it matched on the base, if that was no chance."""
        for comparison in (self._read, self._unread):
            was = comparison.was_base(asker.request) if asker.role == "base" else comparison.was(asker.request)
            if was and (was.fit.words > 1 or any(route.takes(asker.request.methods) for route in was.routes)):
                return (comparison, was) if self._is_meant(asker, was) else None
        return None

    def _is_meant(self, asker: Asker, was: Match) -> bool:
        request = asker.request
        is_api = "api" in request.url.segments
        if (was.is_loose and was.fit.words < 2) or (
            was.routes[0].path == request.path and asker.role not in ("link", "spec")
        ):
            return False
        if asker.role == "spec":
            return was.routes[0].language != ""
        if asker.role in ("link", "") and not is_api and _SCRIPT.search(request.path):
            if any(self._old.pages.find(request.url.segments)) or any(self._new.pages.find(request.url.segments)):
                return False
        if asker.role == "link":
            return was.is_whole or (is_api and was.fit.words > 1)
        if asker.role == "base":
            return not _SERVER.search(request.path) or request.url.origin.startswith("//")
        if was.is_whole and was.fit.words > 2:
            return True
        hits, total = self._share(asker)
        is_telling = was.fit.words > 1 or hits > 2 or (asker.role == "call" and not _SERVER.search(request.path))
        return is_telling and hits >= _OURS * total

    def _share(self, asker: Asker) -> tuple[int, int]:
        """How many of the paths like it in its file matched a route on the base, and how many there were."""
        alike = (each.request for each in self._old.askers(asker.request.path) if each.role == asker.role)
        peers = list({each.url.segments: each for each in alike}.values())[:40]
        return sum(bool(self._read.was(each) or self._unread.was(each)) for each in peers), len(peers)

    def _is_sure(self, asker: Asker, was: Match) -> bool:
        if asker.role == "call" and not _SERVER.search(asker.request.path):
            return was.fit.words > 1 or was.is_whole or self._share(asker)[0] > 2
        return was.fit.words > 1 and (was.is_whole or self._share(asker)[0] > 2)

    def _left_behind(self, asker: Asker) -> Iterator[Problem]:
        if not (matched := self._matched(asker)):
            return
        (comparison, was), request = matched, asker.request
        if comparison is self._read and self.is_newly_declared(request):
            return
        if not any(route.takes(request.methods) for route in was.routes):
            request = replace(request, methods=(), sure=False)  # its method was misread
        change = comparison.change
        now = comparison.now_base(request) if asker.role == "base" else comparison.now(request)
        if comparison is self._unread and self._read.now(request):
            return
        route = next(route for route in was.routes if route.takes(request.methods))
        if (
            not now
            or now.fit.words < was.fit.words
            or (now.fit < was.fit and not any(map(change.is_added, now.routes)))
        ):
            # Where the callers were updated too, a path whose use is not known is more likely something else.
            if not change.has_new_loose_ends and (asker.role not in ("", "spec") or not self._are_callers_edited):
                yield comparison.problem(request, route, [], self._is_sure(asker, was))
        elif asker.role != "base" and any(map(change.is_added, now.routes)):
            lost = [one for one in was.routes if not any(other.takes(one.methods) for other in now.routes)]
            if request.methods and not any(other.takes(request.methods) for other in now.routes):
                yield comparison.problem(request, route, now.routes, request.sure and self._is_sure(asker, was))
            elif lost and not request.methods and not self._are_methods_edited:
                asked = Request(request.path, request.line, lost[0].methods, request.url, sure=False)
                if asker.role != "link" or "GET" in lost[0].methods or len(was.routes) == 1:
                    yield comparison.problem(asked, lost[0], now.routes, False)

    def _astray(self, asker: Asker) -> Iterator[Problem]:
        request = asker.request
        if not (earlier := self._edited_from(asker)) or not (matched := self._matched(earlier)):
            return
        comparison, was = matched
        find = comparison.now_base if asker.role == "base" else comparison.now
        still, now = find(earlier.request), find(request)
        if not still or self.is_newly_declared(request) or comparison.change.has_new_loose_ends:
            return
        if asker.role in ("link", "") and any(self._new.pages.find(request.url.segments)):
            return
        spelled = sum(map(is_literal, request.url.segments)) - sum(map(is_literal, earlier.request.url.segments))
        is_sure = self._is_sure(earlier, was)
        if not now or (
            now.fit.words < was.fit.words + min(spelled, 0) and not any(map(comparison.change.is_added, now.routes))
        ):
            if not comparison.is_taken(request) and (comparison is self._read or not self._read.now(request)):
                yield comparison.problem(request, None, [], is_sure and not now, meant=still.routes[0])
        elif not any(route.takes(request.methods) for route in now.routes):
            if any(route.takes(earlier.request.methods) for route in was.routes):
                yield comparison.problem(request, None, now.routes, is_sure and request.sure)

    def _edited_from(self, asker: Asker) -> Asker | None:
        """The path most like it among those that its file lost."""
        path = asker.request.path
        old, new = ([each for each in side.askers(path) if each.role == asker.role] for side in (self._old, self._new))
        fewer = Counter(each.request.identity for each in old) - Counter(each.request.identity for each in new)
        gone = [each for each in old if each.request.identity in fewer]
        matcher = SequenceMatcher(b="/".join(shape(asker.request.url.segments)))

        def likeness(other: Asker) -> float:
            matcher.set_seq1("/".join(shape(other.request.url.segments)))
            return matcher.ratio() + _ALIKE * (other.request.line == asker.request.line)

        best = max(
            (each for each in gone[:40] if each.request.url.origin == asker.request.url.origin),
            key=likeness,
            default=None,
        )
        return best if best and likeness(best) > _ALIKE else None

    @cached_property
    def _edited_callers(self) -> list[str]:
        old, new = self._old, self._new
        paths = (new.mentions.keys() | new.calls.keys()) - new.servers.keys() - {each.path for each in new.declared.all}
        return [path for path in paths if old.facts.files.get(path) != new.facts.files.get(path)]

    @cached_property
    def _are_callers_edited(self) -> bool:
        def paths(side: Side) -> set[Segments]:
            return {each.request.url.segments for path in self._edited_callers for each in side.askers(path)}

        return paths(self._old) != paths(self._new)

    @cached_property
    def _are_methods_edited(self) -> bool:
        def methods(side: Side, path: str) -> object:
            calls = [call.methods for file in side.facts.under(Calling, path) for call in file.calls]
            return calls, path in side.mentions and side.mentions[path].verbs

        return any(methods(self._old, path) != methods(self._new, path) for path in self._edited_callers)


class _Comparison:
    """One kind of routes, before and after."""

    def __init__(self, change: Change, old: Side, new: Side) -> None:
        self.change, self._old, self._new = change, old, new

    @cached_property
    def _tails(self) -> tuple[Tails, Tails]:
        return Tails(self.change.old.all, self._old.prefix_words), Tails(self.change.new.all, self._new.prefix_words)

    def was(self, request: Request) -> Match | None:
        return self._tails[0].match(request.url, self._old.surroundings(request.path))

    def now(self, request: Request) -> Match | None:
        return self._tails[1].match(request.url, self._old.surroundings(request.path))

    def was_base(self, request: Request) -> Match | None:
        return self.was(request) or _under(self.change.old, request.url.segments)

    def now_base(self, request: Request) -> Match | None:
        return self.now(request) or _under(self.change.new, request.url.segments)

    def is_taken(self, request: Request) -> bool:
        """By something that is mounted and not read."""
        return any(
            route.is_unread and telling_words(route.segments) for _, route in self.change.new.find(request.url.segments)
        )

    def problem(
        self, request: Request, was: Route | None, others: list[Route], is_sure: bool, meant: Route | None = None
    ) -> Problem:
        segments = request.url.segments
        if (
            (route := was or meant or next(iter(others), None))
            and was
            and len(known := known_end(route)) > len(segments)
        ):
            segments = known if self.was(request) else segments
        return broken_call(self.change, request, Reach(segments, None, 0, others), was, is_sure, meant)


def _under(routes: Routes, base: Segments) -> Match | None:
    """The routes whose paths go through a base."""
    found = [
        route
        for route in routes.all
        if any(
            shape(route.segments[at : at + len(base)]) == shape(base) for at in range(len(route.segments) - len(base))
        )
    ]
    return Match(Fit(sum(map(is_literal, base)), 0), found, True, False) if found else None
