"""Gives each file a layer by the rules on paths.

A file's name, its folder and its package each allow some rules, and are worked out once however many files share them.
The first rule that all three allow decides.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from pice_core.layers.detection.names import Key, Name, last_word
from pice_core.layers.detection.packages import Listing, Package, name_test, parent_of
from pice_core.layers.detection.rulebook import rulebook
from pice_core.layers.detection.survey import Survey, name_of
from pice_core.layers.globs import literal

_HABIT = 3  # files named in one way
_NEARLY_ALL = 0.85
_SERVER_LAYERS = ("backend", "api", "database", "observability")
_AREA = re.compile(r"(?:src/)?+(?!lib/|utils/)[^/]+/")
_JVM_BASE_PACKAGE = re.compile(r"/(?:java|kotlin|scala)/(?!db/)(?:[^/]+/){1,3}$")


class Placed(NamedTuple):
    """Files of one folder and extension that one rule placed for one reason."""

    folder: str
    names: list[str]
    kind: str
    extension: str
    layer: str
    unsure: bool
    convention: str  # the end of a glob for others like them, such as `migrations/**` or `*Controller.java`; or empty


class _Folder(NamedTuple):
    """The first four are the rules that the path down to here meets, by key."""

    first: int = 0
    top: int = 0
    anywhere: int = 0
    folders: int = 0
    packages: dict[str, Package] = {}  # the nearest of each language
    markers: frozenset[str] = frozenset()
    side: str = ""
    last_named: tuple[str, int] = ("", 0)  # the nearest folder whose name some rules know, and those rules


def _rules_with(switch: str) -> int:
    return sum(getattr(rule, switch) << number for number, rule in enumerate(rulebook().rules))


def _following_habits(placed: list[tuple[Name, Placed]]) -> list[Placed]:
    """Where nearly every `views.py` is in one layer, the odd one goes there too, and one glob serves for them all."""
    layers: defaultdict[Name, Counter[str]] = defaultdict(Counter)
    for name, group in placed:
        if name.convention and group.layer in _SERVER_LAYERS:
            layers[name][group.layer] += len(group.names)
    usual = {
        name: layer
        for name, counts in layers.items()
        for layer, number in counts.items()
        if layer in ("api", "database") and number >= _NEARLY_ALL * counts.total()
    }
    return [
        group._replace(layer=usual[name]) if name in usual and group.layer in _SERVER_LAYERS else group
        for name, group in placed
    ]


class Placer:
    def __init__(self, listing: Listing, packages: dict[str, dict[str, Package]]):
        self._book = book = rulebook()
        self._listing, self._packages = listing, packages
        self._survey = Survey(listing)
        self._first, self._top, self._anywhere, self._folders = map(Key, ("first", "top", "anywhere", "folders"))
        self._when, self._unless, self._package = map(Key, ("when", "unless", "package"))
        self._settling, self._habits = _rules_with("settles"), _rules_with("habit")
        self._of_layer = Key("layer").by_word
        self._is_jvm_entry = name_test(book.languages["jvm"].entries)
        self._parts = [set(group.split()) for group in book.application_parts]
        self._sides = {word: side for side, words in book.sides.items() for word in words.split()}
        self._markers = {name: trait for trait, names in book.markers.items() for name in names.split()}
        self._for_traits = cache(self._allowed_by_traits)

        everywhere = [package for own in packages.values() for package in own.values()]
        self._serving = {package.language for package in everywhere if "server" in package.traits}
        self._has_client = any(package.traits & {"ui", "fullstack"} for package in everywhere)

    def place(self) -> list[Placed]:
        return _following_habits(list(self._walk()))

    def _walk(self) -> Iterator[tuple[Name, Placed]]:
        pending = [("", _Folder(packages=self._packages.get("", {}), markers=self._markers_in("")))]
        while pending:
            folder, at = pending.pop()
            yield from self._place_in(folder, at) if folder in self._survey.groups else ()
            pending += [(inner, self._enter(inner, at)) for inner in sorted(self._survey.subfolders.get(folder, ()))]

    def _place_in(self, folder: str, at: _Folder) -> Iterator[tuple[Name, Placed]]:
        allowed = (at.first | self._first.silent) & (at.top | self._top.silent)
        allowed &= (at.anywhere | self._anywhere.silent) & (at.folders | self._folders.silent)
        named, known = at.last_named
        surroundings = at.markers | self._surroundings(folder, at)
        for name, names in self._survey.groups[folder].items():
            package = self._package_of(at, name.kind)
            met = allowed & name.allowed & self._for_traits(package, name.kind, at.side, surroundings)
            if self._survey.named_alike[name] < _HABIT:
                met &= ~self._habits
            rule = self._book.rules[(met & -met).bit_length() - 1]
            by_folder = f"{literal(named)}/**" if known & self._of_layer[rule.layer] and rule.layer != "backend" else ""
            convention = name.convention if rule.names or rule.stems else by_folder
            yield name, Placed(folder, names, name.kind, name.extension, rule.layer, rule.unsure, convention)

    # Folders

    def _enter(self, folder: str, above: _Folder) -> _Folder:
        parent, name, own = parent_of(folder), name_of(folder), self._packages.get(folder, {})
        within = "()" if parent.endswith(")/") else name_of(parent)
        words = [name.lower(), f"*{last_word(name)}", f"{within}/{name}".lower(), ".*" * name.startswith(".")]
        known = self._folders.met_by(*words[:2])
        anywhere = self._anywhere.met_by(*words)
        folders = 0 if above.folders & self._settling else self._folders.met_by(*words)
        return _Folder(
            first=above.first if parent else self._first.met_by(*words),
            top=above.top | (self._top.met_by(*words) if not parent or parent in self._packages else 0),
            anywhere=above.anywhere | anywhere,
            folders=0 if own or self._is_source_root(folder) else above.folders | folders,
            packages=above.packages | own if own else above.packages,
            markers=above.markers | self._markers_in(folder),
            side="" if own and "javascript" in own and own["javascript"].traits else self._side(folder, words, above),
            last_named=(name, known) if known and folders else above.last_named,
        )

    def _is_source_root(self, folder: str) -> bool:
        """Its name, and those above it, belong to the whole application."""
        if _JVM_BASE_PACKAGE.search(folder) and len(self._survey.subfolders[parent_of(folder)]) == 1:
            return parent_of(folder) not in self._listing
        inside = self._survey.names_inside(folder)
        if inside and "src/main/" in folder and any(map(self._is_jvm_entry, self._listing.get(folder, ()))):
            return True
        if "src" in inside and folder.startswith(("apps/", "services/")):
            return True
        if not inside or name_of(folder).lower() in ("db", "database"):
            return False
        return sum(not part.isdisjoint(inside) for part in self._parts) > 1

    def _side(self, folder: str, words: list[str], above: _Folder) -> str:
        if above.side != "server-only" and (side := self._sides.get(words[0]) or self._sides.get(words[1])):
            return side
        package = above.packages.get("javascript")
        has_own_routes = package and "fullstack" in package.traits and words[0] != "src"
        if above.side or has_own_routes or not self._survey.has_many_views(folder):
            return above.side
        has_server = not self._survey.names_inside(folder).isdisjoint(
            {"server", "backend", "controllers", "middleware", "db"}
        )
        is_beside_server = not self._survey.names_inside(parent_of(folder)).isdisjoint({"server", "backend"})
        return "browser" if is_beside_server and not has_server else ""

    def _markers_in(self, folder: str) -> frozenset[str]:
        """A marker beside the repository's own manifest speaks for itself alone."""
        if not folder and folder in self._packages:
            return frozenset()
        return frozenset(map(self._markers.__getitem__, self._markers.keys() & self._listing.get(folder, ())))

    def _surroundings(self, folder: str, at: _Folder) -> set[str]:
        package = at.packages.get("javascript")
        area = _AREA.match(folder, len(package.folder)) if package and "fullstack" in package.traits else None
        traits = {
            "at-root": not folder,
            "near-code": self._survey.code_below[folder[: folder.find("/") + 1]],
            "among-views": area and self._survey.has_many_views(folder[: area.end()]),
            "beside-views": any(name.kind in ("view", "style") for name in self._survey.groups[folder]),
        }
        return {trait for trait, holds in traits.items() if holds}

    # Packages

    def _package_of(self, at: _Folder, kind: str) -> Package | None:
        """Code belongs to a package of its language; anything else to the nearest, and of those to the server."""
        if kind in self._book.languages:
            return at.packages.get(kind)
        return max(at.packages.values(), key=lambda p: (len(p.folder), "server" in p.traits), default=None)

    def _allowed_by_traits(self, package: Package | None, kind: str, side: str, surroundings: frozenset[str]) -> int:
        package = package or Package("", kind)
        traits = {package.language, *package.traits, *surroundings, self._side_of(package, kind, side)}
        traits |= {"has-client"} if self._has_client else set()
        traits |= set() if package.folder else {"in-root-package"}
        traits -= {"fullstack"} if side == "server-only" else set()
        words = re.findall(r"[a-z0-9]+", package.folder.lower())
        words = [] if {"test", "tests"}.intersection(words) else words
        allowed = (self._when.silent | self._when.met_by(*traits)) & ~self._unless.met_by(*traits)
        return allowed & (self._package.silent | self._package.met_by(*words))

    def _side_of(self, package: Package, kind: str, side: str) -> str:
        """`browser`, `server-only`, `mixed` or nothing. `side` is what the file's folders say."""
        own = package.traits
        if package.language != "javascript":
            return "server-only" if "server" in own else "browser" if "ui" in own else ""
        is_client, is_server = own & {"ui", "fullstack"}, own & {"server", "database", "worker"}
        if "device" in own or ("ui" in own and not own & {"fullstack", "server", "database"}):
            return "browser"  # its database is on the device, and it names a worker's library only for the types
        if is_client and (is_server or ("fullstack" in own and (side or not self._serving))):
            return side or "mixed"
        if is_server:
            return "server-only"
        if not package.folder and kind != "javascript" and self._serving:
            return side if side == "browser" else ""  # the root's package.json may be there only for tools
        if is_client:
            return "browser"
        return side or ("browser" if self._serving and "javascript" not in self._serving else "")
