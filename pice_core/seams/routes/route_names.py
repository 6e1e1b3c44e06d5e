"""Links by a route's name, as in `{% url %}`, `url_for`, `route()` and Rails's helpers, against the names declared."""

import re
from collections import Counter
from collections.abc import Iterator
from difflib import get_close_matches
from functools import cache

import msgspec

from pice_core.seams.facts import Facts
from pice_core.seams.files import File
from pice_core.seams.patterns import load_data
from pice_core.seams.problems import Problem
from pice_core.seams.routes.comments import Comments, line_start
from pice_core.seams.routes.facts import Methods, RouteName, Serving
from pice_core.seams.routes.paths import stem
from pice_core.seams.routes.roles import methods_around
from pice_core.seams.routes.rulebook import RULES

_UNDERSTOOD = 0.95  # the share of links whose names are declared
_compiled = cache(re.compile)


class Spelling(msgspec.Struct, forbid_unknown_fields=True):
    files: str  # searched for in the file's path
    keywords: list[str]  # the file must hold one
    name: str  # a regular expression, whose last group that matches is the name


class Naming(msgspec.Struct, forbid_unknown_fields=True):
    """How one framework names routes, in rules/names.yaml."""

    declares: Spelling
    links: Spelling
    joiner: str = ""  # between the parts of a name that groups add to
    implied: list[str] = []  # parts that need no declaration
    is_derived: bool = False  # from the words of a route's path, each in the singular or the plural


@cache
def _namings() -> dict[str, Naming]:
    return load_data(RULES / "names.yaml", dict[str, Naming])


def read_route_names(file: File) -> Iterator[RouteName]:
    comments = Comments(file.text)
    for framework, naming in _namings().items():
        for spelling, is_declared in ((naming.declares, True), (naming.links, False)):
            if not _compiled(spelling.files).search(file.path) or not any(map(file.holds, spelling.keywords)):
                continue
            for found in re.finditer(spelling.name, file.text, re.M):
                if not comments.hold(found.start()) and not comments.hold(found.end() - 1):
                    methods = () if is_declared else _asked_methods(file.text, found)
                    name, line = found[found.lastindex or 0], file.line_at(found.start())
                    yield RouteName(file.path, line, framework, name, is_declared, methods)


def _asked_methods(text: str, link: re.Match[str]) -> Methods:
    """Those of the form or htmx attribute that holds the link."""
    line = text[line_start(text, link.start()) : link.start()]
    attribute = re.match(r"""(.*(?:action|hx-\w+)=)["'][{\s]*$""", line)
    return methods_around(text, attribute[1], text[link.end() : link.end() + 200]) if attribute else ()


class _Names:
    def __init__(self, facts: Facts, framework: str) -> None:
        self._facts, self._naming = facts, _namings()[framework]
        own = [each for each in facts.of(RouteName) if each.framework == framework]
        self.links = [each for each in own if not each.is_declared]
        self.declared: dict[tuple[str, ...], list[RouteName]] = {}
        for each in own:
            pieces = re.findall(r"(?<![:\w-])[\w-]+", each.name) if self._naming.is_derived else [each.name]
            for piece in pieces if each.is_declared else ():
                self.declared.setdefault(self._parts(piece), []).append(each)

    def _parts(self, name: str) -> tuple[str, ...]:
        joiner = self._naming.joiner
        if self._naming.is_derived:
            return tuple(map(stem, re.split("[_-]", name)))
        return tuple(filter(None, name.split(joiner))) if joiner else (name,)

    def explain(self, name: str) -> list[tuple[str, ...]] | None:
        """The declared names that make this one up."""
        parts, implied = self._parts(name), {self._parts(word) for word in self._naming.implied}
        ways: dict[int, list[tuple[str, ...]]] = {0: []}
        for end in range(1, len(parts) + 1):
            for start in sorted(ways):
                if (piece := parts[start:end]) in self.declared or piece in implied:
                    ways[end] = ways[start] + [piece] * (piece in self.declared)
                    break
        return ways.get(len(parts))

    def methods(self, name: str) -> Methods:
        """Those of the one route of this name, if they are known."""
        declared = self.declared.get(self._parts(name), [])
        files = self._facts.under(Serving, declared[0].path) if len(declared) == 1 else []
        routes = [each for file in files for each in file.served if each.line == declared[0].line]
        return routes[0].methods if len(routes) == 1 else ()


def name_problems(base: Facts, facts: Facts) -> Iterator[Problem]:
    for framework in sorted({each.framework for each in base.of(RouteName) if each.is_declared}):
        old, new = _Names(base, framework), _Names(facts, framework)
        added = [each for parts, same in new.declared.items() if parts not in old.declared for each in same]
        before = {each.name: old.explain(each.name) for each in old.links}
        after = {each.name: new.explain(each.name) for each in new.links}
        for link in new.links if new.declared else ():
            if after[link.name] is not None:
                yield from _wrong_method(link, old, new)
            elif was := old.explain(link.name):
                gone = next(old.declared[parts][0] for parts in was if parts not in new.declared)
                there = [each for each in added if each.path == gone.path][:1] or [gone]
                fate = f"`{gone.name}` is now `{there[0].name}`" if there != [gone] else f"`{gone.name}` is gone"
                message = f"A link names the route `{link.name}`, but {fate}."
                yield Problem(("name", link.name), message, link, there, "Restore the name, or update the link.")
            elif link.name not in before:
                yield from _unknown_name(link, old, new, sum(map(bool, before.values())) / max(len(before), 1))


def _wrong_method(link: RouteName, old: _Names, new: _Names) -> Iterator[Problem]:
    served = new.methods(link.name) if link.methods else ()
    if served and link.methods[0] not in served and link.methods[0] in old.methods(link.name):
        message = f"`{link.methods[0]}` is sent to the route `{link.name}`, which takes {', '.join(served)} only."
        there = new.declared[(new.explain(link.name) or [()])[0]]
        yield Problem(("name", link.name), message, link, there, "Use the same method on both sides.")


def _unknown_name(link: RouteName, old: _Names, new: _Names, share: float) -> Iterator[Problem]:
    """A library may declare it, so it takes a link that was edited, or a project whose names are all its own."""
    had, has = (Counter(each.name for each in side.links if each.path == link.path) for side in (old, new))
    meant = get_close_matches(
        link.name, [name for name in had - has if new.explain(name)], 1, 0 if len(has - had) == 1 else 0.5
    )
    if meant or share >= _UNDERSTOOD:
        declared = {each.name: each for same in new.declared.values() for each in same}
        if meant:
            nearest = new.declared[(new.explain(meant[0]) or [()])[-1]][0]
        else:
            nearest = declared[get_close_matches(link.name, declared, 1, 0)[0]]
        name = meant[0] if meant else nearest.name
        message = f"A link names the route `{link.name}`, and none has that name; the nearest is `{name}`."
        is_sure = bool(meant) and share >= _UNDERSTOOD
        yield Problem(("name", link.name), message, link, [nearest], "Add the route, or correct the link.", is_sure)
