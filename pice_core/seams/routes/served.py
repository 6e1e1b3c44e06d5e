"""The routes that a tree serves, with their prefixes composed across files."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from pice_core.seams.facts import Facts
from pice_core.seams.regexes import regex
from pice_core.seams.routes.facts import ANY_HOLE, ARGUMENT, UNKNOWN, Body, Methods, Mount, Router, Served, Serving
from pice_core.seams.routes.names import Linker
from pice_core.seams.routes.path_index import PathIndex
from pice_core.seams.routes.paths import REST, Identity, Segments, has_words, parse_url, route_segments, shape, show

type Node = tuple[str, str]  # a file, and a router's key in it
_MOST_PREFIXES = 16
_ROOT_NAME = regex(r"(?i)^(\w+\.)?(\*(?!somewhere).*|\$?app(lication)?|server|http|urlpatterns|)$")
_SOMEWHERE = "/**"
_UNREAD_PREFIX = regex(rf"(^|/){ANY_HOLE}+(?=/|$)|^{ANY_HOLE}+")
_MIDDLEWARE = regex(
    r"(?i)limit|cors|static|pars|middleware|log|json|helmet|compress|session|valid|guard|verify|check|require|protect"
    r"|authenticate|error|raw|swagger"
)


class Line(NamedTuple):
    path: str
    line: int
    prefix: str = ""  # that is given there


@dataclass(frozen=True, slots=True)
class Route:
    path: str  # of the file
    line: int
    methods: Methods  # empty for any
    segments: Segments
    language: str
    via: tuple[Line, ...] = ()  # where its prefixes are given
    body: Body | None = None
    is_unread: bool = False  # something is mounted here whose routes are not known
    is_unmounted: bool = False  # no application includes its router
    is_private: bool = False

    @property
    def url(self) -> str:
        return show(self.segments)

    @property
    def is_anchored(self) -> bool:
        """False if part of its prefix is not known."""
        return REST not in self.segments[:-1]

    @property
    def identity(self) -> Identity:
        return self.methods, shape(self.segments)

    @property
    def is_catch_all(self) -> bool:
        return self.segments[-1:] == (REST,)

    @property
    def is_fallback(self) -> bool:
        """It names nothing, as the route that serves a single-page app does."""
        return REST in self.segments and not has_words(self.segments)

    def takes(self, methods: Methods) -> bool:
        wanted = {*methods, *(["GET"] if "HEAD" in methods else [])}
        return not self.methods or not methods or not wanted.isdisjoint(self.methods)


class Routes:
    def __init__(self, routes: list[Route]) -> None:
        self.all = routes
        self.index: PathIndex[Route] = PathIndex()
        for route in routes:
            self.index.add(route.segments, route)
        self._found: dict[tuple[Segments, bool], list[tuple[int, Route]]] = {}

    @cached_property
    def identities(self) -> set[Identity]:
        return {route.identity for route in self.all}

    def find(self, segments: Segments, *, deeper: bool = False) -> list[tuple[int, Route]]:
        """The routes that share some segment with a path, each with its fit."""
        if (segments, deeper) not in self._found:
            found = self.index.find(segments, deeper=deeper)
            self._found[segments, deeper] = [(fit, route) for fit, route in found if fit and not route.is_fallback]
        return self._found[segments, deeper]

    def has_any_under(self, prefix: Segments) -> bool:
        found = self.index.find(prefix, deeper=True)
        return any(shape(route.segments[: len(prefix)]) == shape(prefix) for _, route in found)

    def serving(self, url: str) -> list[Route]:
        """The routes that a concrete path reaches, best first. Fallbacks and unread mounts are among them."""
        found = sorted(self.index.find(parse_url(url).segments), key=lambda each: -each[0])
        return [route for _, route in found]


def served_routes(facts: Facts) -> Routes:
    """Ask for it through `facts.derived`."""
    own = Routes(list(dict.fromkeys(_Composer(facts).routes())))
    elsewhere = [
        Route(file.path, rule.line, (), segments, file.language, is_unread=True)
        for file in facts.of(Serving)
        for rule in file.forwarded
        for segments in route_segments(rule.paths[0])
        if segments != (REST,) and not own.has_any_under(tuple(each for each in segments if each != REST))
    ]
    return Routes(own.all + elsewhere) if elsewhere else own


class _Prefix(NamedTuple):
    text: str
    via: tuple[Line, ...] = ()
    is_unmounted: bool = False
    only: tuple[str, ...] = ()  # as in `Mount`


class _Composer:
    def __init__(self, facts: Facts) -> None:
        self._facts, self._linker = facts, facts.derived(Linker)
        self._files = facts.of(Serving)
        self._routers: dict[Node, Router] = {}
        self._parents: dict[Node, list[tuple[Node, str, Mount]]] = defaultdict(list)
        self._prefixes: dict[Node, list[_Prefix]] = {}
        self._unread: list[tuple[Serving, Node, Mount]] = []
        for file in self._files:
            for router in file.routers:
                if (file.path, router.key) not in self._routers or any(router.prefixes):
                    self._routers[file.path, router.key] = router
        mounts = [
            (file, self._node(file.path, mount.parent), mount, self._node(file.path, mount.child))
            for file in self._files
            for mount in file.mounts
        ]
        known = {self._node(file.path, route.router) for file in self._files for route in file.served}
        known |= {parent for _, parent, _, _ in mounts} | self._routers.keys()
        # A program's global prefix is that of its main entry point or settings, which have the shortest path.
        main = {child: file.path for file, _, _, child in sorted(mounts, key=lambda each: -len(each[0].path))}
        for file, parent, mount, child in mounts:
            if mount.child.startswith("*") and main[child] != file.path:
                continue
            if child in known and child != parent:
                self._parents[child].append((parent, file.path, mount))
            elif not child[1].startswith("@") or not mount.tentative:
                self._unread.append((file, parent, mount))
        self._unread = [each for each in self._unread if _may_serve(each[2])]
        self._unfollowed = {mount.child.rpartition(".")[2] for _, _, mount in self._unread}
        self._trunks = {parent for _, parent, mount, _ in mounts if any(mount.prefixes)}
        self._loose = {file.language for file, _, mount in self._unread if self._may_be_ours(file.path, mount)}

    def _node(self, path: str, key: str, depth: int = 0) -> Node:
        linker = self._linker
        if key.startswith("*"):
            return self._facts.package_of(path), key
        if key.startswith("@") or not key or depth > 4:
            return path, key
        if key.startswith("module:"):
            return self._module_node(path, key, depth)
        name = key.removesuffix(":0")
        for spelling in dict.fromkeys((key, name, name.removesuffix(".urls"), name.removesuffix(".routes"))):
            if found := linker.aliases.find(path, spelling):
                return self._node(found[0], linker.files[found[0]].aliases[found[1]], depth + 1)
        if (origin := linker.origin(path, key)) and (target := linker.module(path, origin[0])):
            return self._node(target, "urlpatterns" if origin[1] == "default" else origin[1], depth + 1)
        return path, key

    def _module_node(self, path: str, key: str, depth: int) -> Node:
        linker = self._linker
        if path in linker.files and (own := linker.files[path].aliases.get(key)):
            return path, own
        module, _, position = key.removeprefix("module:").partition(":")
        language = linker.language(path)
        target = linker.module(path, f"routes/{module}" if language == "ruby" else module)
        if not target:
            return path, key
        name = {"python": "urlpatterns", "javascript": "default" + (f":{position}" if position else "")}
        return self._node(target, name.get(language, ""), depth + 1)

    def _may_be_ours(self, path: str, mount: Mount) -> bool:
        """Whether what could not be followed may be one of the project's own routers."""
        if mount.child.startswith("module:") or self._linker.language(path) in ("ruby", "php"):
            return mount.child.startswith("module:.")
        origin = self._linker.origin(path, mount.child)
        return not origin or origin[0].startswith((".", "@/", "~")) or self._linker.language(path) == "python"

    def routes(self) -> Iterator[Route]:
        for file in self._files:
            for served in file.served:
                yield from self._routes_of(file, served)
        for file, parent, mount in self._unread:
            for prefix in self._prefixes_of(parent):
                for text in mount.prefixes:
                    for segments in route_segments(f"{prefix.text}/{self._text(file.path, text)}/*"):
                        yield Route(file.path, mount.line, (), segments, file.language, is_unread=True)

    def _routes_of(self, file: Serving, served: Served) -> Iterator[Route]:
        methods, body, home = served.methods, served.body, file.path
        more: tuple[Line, ...] = ()
        if served.handler and (found := self._linker.handlers.find(file.path, served.handler)):
            handler, home = self._linker.serving[found[0]].handlers[found[1]], found[0]
            methods, body, more = methods or handler.methods, body or handler.body, (Line(home, handler.line),)
        body = self._whole(home, body)
        for prefix in self._prefixes_of(self._node(file.path, served.router)):
            for path in served.paths:
                own = self._text(file.path, path)
                for segments in route_segments(f"{prefix.text}/{own}"):
                    if prefix.only and segments and segments[0] not in prefix.only:
                        continue
                    if own == f"{_SOMEWHERE}/":
                        yield Route(file.path, served.line, methods, segments, file.language, is_unread=True)
                        continue
                    if segments[:1] == (REST,) and len(segments) > 1 and not has_words(segments):
                        segments = (REST, _subject(file.path), *segments[1:])
                    elif segments == (REST,) and prefix.text and not own.strip("/"):
                        segments = (REST, _subject(file.path))
                    via = (*more, *prefix.via)
                    yield Route(
                        file.path,
                        served.line,
                        methods,
                        segments,
                        file.language,
                        via,
                        body,
                        is_unmounted=prefix.is_unmounted,
                        is_private=served.is_private,
                    )

    def _whole(self, path: str, body: Body | None) -> Body | None:
        """With the fields of the class that it names, and of that class's parents."""
        fields: dict[str, str] = {}
        for _ in range(8):
            if not body:
                return None
            fields = dict(body.fields) | fields
            if not body.model:
                return Body(tuple(fields.items()))
            if not (found := self._linker.handlers.find(path, body.model)):
                return None
            path, body = found[0], self._linker.serving[found[0]].handlers[found[1]].body
        return None

    def _text(self, path: str, template: str) -> str:
        """A prefix that cannot be read may be any number of segments."""
        filled = self._linker.fill(path, template).replace(ARGUMENT, UNKNOWN)
        return _UNREAD_PREFIX.sub(f"{_SOMEWHERE}/", filled)

    def _prefixes_of(self, node: Node) -> list[_Prefix]:
        if node in self._prefixes:
            return self._prefixes[node]
        self._prefixes[node] = []  # a router that holds itself adds nothing
        path = node[0]
        router = self._routers.get(node)
        own = [self._text(path, text) for text in router.prefixes] if router else [""]
        found = []
        for parent, file, mount in self._parents.get(node, ()):
            if mount.tentative and parent[1].endswith(":0") and not mount.line and parent not in self._parents:
                continue  # returned by a function whose result nobody mounts
            for above in self._prefixes_of(parent):
                for text in mount.prefixes:
                    via = (Line(file, mount.line, text), *above.via) if text.strip("/") else above.via
                    base = f"{above.text}/{self._text(file, text)}"
                    found += [
                        _Prefix(f"{base}/{each}", via, above.is_unmounted, mount.only or above.only)
                        for each in ([""] if mount.replaces else own)
                    ]
        if not found:
            root = self._root(node, router)
            found = [root._replace(text=f"{root.text}/{each}") for each in own]
        unique = {re.sub("/+", "/", each.text).rstrip("/"): each for each in reversed(found)}
        found = [each._replace(text=text) for text, each in unique.items()]
        anchored = [each for each in found if _SOMEWHERE not in each.text]
        self._prefixes[node] = (anchored or found)[:_MOST_PREFIXES]
        return self._prefixes[node]

    def _root(self, node: Node, router: Router | None) -> _Prefix:
        path, key = node
        language = self._linker.language(path)
        if not key and path.endswith("routes/api.php"):
            return _Prefix("/api")
        if router and router.standing == "router":
            return _Prefix(_SOMEWHERE, is_unmounted=language not in self._loose)
        if router:
            names = self._linker.files[path].aliases if path in self._linker.files else {}
            is_loose = node not in self._trunks and not self._unfollowed.isdisjoint(names)
            return _Prefix(_SOMEWHERE if router.standing == "either" and is_loose else "")
        return _Prefix("" if _ROOT_NAME.match(key) or (language == "php" and ":" not in key) else _SOMEWHERE)


def _may_serve(mount: Mount) -> bool:
    if not mount.tentative:
        return True
    if mount.child[-2:-1] == ":" or _MIDDLEWARE.search(mount.child):
        return False
    return any(prefix.strip("/") for prefix in mount.prefixes) or bool(re.search(r"(?i)rout|load", mount.child))


def _subject(path: str) -> str:
    """A router whose prefix is not known is taken to be named as its file is."""
    folder, name = posixpath.split(path)
    stem = name.partition(".")[0]
    return posixpath.basename(folder) if stem in ("index", "routes", "router", "views", "mod", "__init__") else stem
