"""Holds one client's calls to the routes, as far as its base URL and the routes around each call are understood."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from pice_core.seams.problems import Problem
from pice_core.seams.regexes import regex
from pice_core.seams.routes.alignment import Aligner, Offset, Reach, reach
from pice_core.seams.routes.change import Change
from pice_core.seams.routes.clients import Client, Request
from pice_core.seams.routes.faults import broken_call, named
from pice_core.seams.routes.paths import COMMON_PREFIX, Identity, Segments, count_words, is_literal, shape, show
from pice_core.seams.routes.served import Route

_OURS, _UNDERSTOOD = 0.5, 0.75  # the share of a client's calls that find a route
_OWN_BASE = regex(r"(?i)\$(\w+\.)*(vite_|next_public_|react_app_|public_)?(api|base|backend|server)_?(base)?_?(url)?")
_OWN_PORT = regex(r"//(localhost|127\.0\.0\.1):([3-5]00[01]|800[01]|8080)")
_IN_A_BROWSER = (".js", ".jsx", ".ts", ".tsx", ".vue", ".svelte", ".html")
_GENERATED = regex(r"/(?:openapi|generated)/|\.gen\.")  # from a server that may have plug-ins, or be newer
_ASSET = regex(r".*\.(?!json$)\w{2,11}")


@dataclass
class Judge:
    """One client's calls, before and after."""

    change: Change
    old: Aligner
    new: Aligner
    earlier: Client
    client: Client
    is_named_in_a_spec: bool

    def problems(self, known: set[Identity], new_strings: set[str]) -> Iterator[Problem]:
        asked_before = {(request.identity, request.reads) for request in self.earlier.requests}
        suspects = [
            request
            for request in self.client.requests
            if (request.identity, request.reads) not in asked_before or self.change.may_affect(request.url.segments)
        ]
        if not suspects:
            return
        offsets, share = self._alignment
        if self.client.origin and not self.is_named_in_a_spec and share < _OURS:
            is_own = _OWN_BASE.fullmatch(self.client.origin) or _OWN_PORT.fullmatch(self.client.origin)
            if is_own and not self.earlier.requests:
                yield from self._under_our_prefixes()
            elif len(self.earlier.distinct) == 1:
                yield from self._lone_call(suspects, offsets)
            return
        moved = self._moved_base(offsets)
        if moved and any(show(moved[0].prefix) in text for text in new_strings):
            return
        for request in suspects:
            now = reach(self.change.new, request, offsets)
            if now.is_solid and now.fit >= len(now.segments) and now.route and not now.route.is_unmounted:
                yield from self._unsent_fields(request, now.route, offsets, request.identity not in known)
                continue
            if request.identity not in known and self._came_with_its_route(request):
                continue
            was = reach(self.change.old, request, offsets)
            if self.change.has_lost(was, now):
                is_plain = share >= _UNDERSTOOD and count_words(now.segments) > 1 and not now.route
                is_sure = not moved and (request.sure or is_plain or "api" in now.segments[:1])
                yield broken_call(self.change, request, now, was.route, is_sure)
            elif request.identity not in known and (meant := self._strayed_from(request, now)):
                yield broken_call(self.change, request, now, None, request.sure and not now.route, meant)
            elif request.identity not in known and (certain := self._is_new_break(request, now)) is not None:
                is_sure = certain and _area(now.segments) not in self._blind_spots
                yield broken_call(self.change, request, now, None, is_sure and not _GENERATED.search(request.path))

    @cached_property
    def _alignment(self) -> tuple[list[Offset], float]:
        """Learnt from the base where it can be, so that a break cannot explain itself away."""
        least = 1 if self.client.origin or self.change.has_proxy else 3
        for aligner, requests in (
            (self.old, self.earlier.distinct),
            (self.old, self.client.distinct),
            (self.new, self.client.distinct),
        ):
            offsets = aligner.offsets(requests, least=least)
            if not self.client.origin and not self.earlier.requests:  # a new page that forgot the prefix is broken
                offsets = [offset for offset in offsets if not offset.prefix] or [Offset()]
            hits = aligner.explained(requests, offsets)
            if hits:
                reached = sum(reach(aligner.routes, request, offsets).route is not None for request in requests)
                if self.client.origin:  # another service's paths may fit our parameters
                    spelled = {request for offset in offsets for request in aligner.spelled_out(requests, offset)}
                    reached -= len(set(hits) - spelled) if 2 * len(spelled) < len(hits) else 0
                is_chance = len(hits) == 1 and self.client.origin and not self._looks_ours(hits[0], offsets)
                return offsets, 0.0 if is_chance else reached / len(requests)
        return [Offset()], 0.0

    def _looks_ours(self, only: Request, offsets: Sequence[Offset]) -> bool:
        if self.client.origin.startswith("//") or _OWN_BASE.fullmatch(self.client.origin):
            return True
        return only.path.endswith(_IN_A_BROWSER) and (
            offsets == [Offset()] or count_words(only.url.segments) > 1 or "api" in self.client.origin.lower()
        )

    def _moved_base(self, offsets: list[Offset]) -> list[Offset]:
        """Where nearly all the calls fit under another prefix, a base that cannot be read may have moved with them."""
        requests = self.client.distinct
        if not self.client.origin.startswith("$") or 2 * len(self.new.explained(requests, offsets)) >= len(requests):
            return []
        others = self.new.offsets(requests, least=2, may_drop=False)
        return others if len(self.new.explained(requests, others)) >= _UNDERSTOOD * len(requests) else []

    def _lone_call(self, requests: list[Request], offsets: list[Offset]) -> Iterator[Problem]:
        """A client's one call may have fitted by chance, but less likely if it spelled out several words of a route."""
        for request in self.old.spelled_out(requests, offsets[0]):
            was, now = (reach(routes, request, offsets) for routes in (self.change.old, self.change.new))
            if request.sure and count_words(request.url.segments) > 1 and self.change.has_lost(was, now):
                yield broken_call(self.change, request, now, was.route, False)

    def _under_our_prefixes(self) -> Iterator[Problem]:
        for request in self.client.requests:
            now = reach(self.change.new, request, [Offset()])
            is_ours = request.path.endswith(_IN_A_BROWSER) and now.segments[0] in self.change.first_segments
            if request.sure and is_ours and not now.route:
                yield broken_call(self.change, request, now, None, False)

    @cached_property
    def _blind_spots(self) -> dict[Segments, float]:
        """The share of each area's calls that found no route at the base: dead, or served by something unread."""
        ends = [reach(self.change.old, request, self._alignment[0]) for request in self.earlier.distinct]
        asked = Counter(_area(end.segments) for end in ends)
        lost = Counter(_area(end.segments) for end in ends if not end.other_methods and not end.is_plainly_served)
        return {area: count / asked[area] for area, count in lost.items()}

    @cached_property
    def _taken_out(self) -> list[Request]:
        kept = {(request.path, request.identity) for request in self.client.requests}
        return [request for request in self.earlier.requests if (request.path, request.identity) not in kept]

    @cached_property
    def _dropped(self) -> dict[str, list[Reach]]:
        """By file, where the calls that the change took out would end up now."""
        dropped = defaultdict(list)
        for request in self._taken_out:
            dropped[request.path].append(reach(self.change.new, request, self._alignment[0]))
        return dropped

    @cached_property
    def _dropped_and_blind(self) -> set[tuple[str, tuple[str, ...], int]]:
        blind = (each for each in self._taken_out if not reach(self.change.old, each, self._alignment[0]).route)
        return {(each.path, each.methods, len(each.url.segments)) for each in blind}

    @cached_property
    def _is_established(self) -> bool:
        """One call that fits a route is too little to hold a client's other calls against it."""
        origin = self.client.origin
        if not origin or self.is_named_in_a_spec or _OWN_BASE.fullmatch(origin) or origin.startswith("//"):
            return True
        asked = self.earlier.distinct + self.client.distinct
        fitting = (self.new.spelled_out(asked, offset) for offset in self._alignment[0])
        return len({request.url.segments for requests in fitting for request in requests}) > 1

    @cached_property
    def _usual_starts(self) -> set[str]:
        return self.change.first_segments | {request.url.segments[0] for request in self.earlier.requests}

    def _strayed_from(self, request: Request, now: Reach) -> Route | None:
        """The route that this call reached until one segment of it was edited."""
        if now.route and (now.route.is_unmounted or self.change.is_added(now.route)):
            return None
        for was in self._dropped.get(request.path, ()):
            if was.is_plainly_served and len(was.segments) == len(now.segments) and was.fit > now.fit:
                edited = [one for one, other in zip(now.segments, was.segments, strict=True) if one != other]
                if len(edited) == 1 and is_literal(edited[0]) and was.route and was.route.takes(request.methods):
                    return was.route
        return None

    def _is_new_break(self, request: Request, now: Reach) -> bool | None:
        """Whether a new call is certainly broken, or only perhaps; None if there is no reason to think so."""
        route, share = now.route, self._alignment[1]
        is_blind = self._blind_spots.get(_area(now.segments), 0) > 1 - _UNDERSTOOD
        if is_blind or _ASSET.fullmatch(now.segments[-1]) or now.segments[0][0] in "_.":
            return None
        if (request.path, request.methods, len(request.url.segments)) in self._dropped_and_blind:
            return None  # it takes the place of a call that found no route either
        if not request.sure:
            is_prefix = any(self.change.new.index.find(now.segments, deeper=True))
            return False if not is_prefix and share >= _UNDERSTOOD else None
        if route and route.is_unmounted:
            return None if self.change.had_unmounted else True
        if route:
            return False if self.change.is_doubtful(now) else None
        if now.segments[0] == "api" and "api" not in self.change.first_segments and self._is_proxied(request):
            return None
        is_near = now.segments[0] in self.change.first_segments or now.segments[0] == "api"
        if now.segments[-1].endswith(".json") and not is_near:
            return None
        if self.client.origin.startswith(("$local.", "$this.")) and request.url.segments[0] not in self._usual_starts:
            return None  # a name that any file may use for any service
        starts = {each.url.segments[0] for each in self.earlier.requests}
        if not is_near and starts and all(map(COMMON_PREFIX.fullmatch, starts)):
            return False  # outside the API, where a page or a file may answer
        if not self.client.origin and not self.earlier.requests:
            return (is_near or share >= _OURS) and not self.change.has_loose_ends
        if not self._is_established:
            return None
        if share >= _UNDERSTOOD or self.is_named_in_a_spec or (share >= _OURS and len(self.earlier.distinct) < 2):
            return True
        return bool(now.other_methods) if share >= _OURS or is_near else None

    def _came_with_its_route(self, request: Request) -> bool:
        """A base that was guessed from a call or two may be wrong, and a new route ends in this very path."""
        if not self.client.origin.startswith("$") or len(self.earlier.distinct) > 2:
            return False
        wanted = shape(request.url.segments)
        return any(
            shape(each.segments[-len(wanted) :]) == wanted and each.takes(request.methods) for each in self.change.added
        )

    def _is_proxied(self, request: Request) -> bool:
        """It finds a route without its `/api`, which a proxy that is not read must take off."""
        return reach(self.change.new, request, [Offset(("api",))]).is_solid

    def _unsent_fields(self, request: Request, route: Route, offsets: list[Offset], is_new: bool) -> Iterator[Problem]:
        if not request.reads or not route.body:
            return
        was = reach(self.change.old, request, offsets).route
        sent, sent_before = dict(route.body.fields), dict(was.body.fields) if was and was.body else {}
        read_before = {name for each in self.earlier.requests if each.path == request.path for name in each.reads}
        for name in request.reads:
            if name in sent or name in ("error", "errors", "message", "detail", "length", "code", "status"):
                continue
            if name in sent_before or (name not in read_before and (is_new or was)):
                what = named(request.methods, route.segments)
                message = f"`{name}` is read from the response of `{what}`, which has only {', '.join(sent)}."
                mend = f"Return `{name}`, or read a field that is sent."
                yield Problem(("field", what, name), message, request, [route], mend, name in sent_before)


def _area(segments: Segments) -> Segments:
    """A path as far as the first segment that tells one part of an API from another."""
    depth = next((at for at, segment in enumerate(segments) if not COMMON_PREFIX.fullmatch(segment)), len(segments))
    return shape(segments[: depth + 1])
