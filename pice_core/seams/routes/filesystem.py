"""Routes that a file serves by where it lies: Next.js, SvelteKit, Nuxt, Remix and Astro."""

import re
from collections.abc import Iterator

from pice_core.seams.files import File
from pice_core.seams.regexes import regex
from pice_core.seams.routes.facts import VERBS, Methods

_EXTENSION = r"\.[cm]?[jt]sx?$"
_BY_EXPORTS = regex(
    rf"(?:^|/)(?:app/(.*?)/?\broute|src/routes/(.*?)/?\+server|src/pages/(?!api/)(.*)(?=\.[jt]s$)){_EXTENSION}"
)
_NEXT_PAGES = regex(rf"(?:^|/)pages/(api/.*){_EXTENSION}")
_NUXT = regex(rf"(?:^|/)server/(?:routes/(.*?)|(api/.*?))(?:\.(get|post|put|patch|delete))?{_EXTENSION}")
_REMIX = regex(rf"(?:^|/)app/routes/(.*?)(?:/route)?{_EXTENSION}")
_PAGE = regex(r"(?:^|/)src/routes/(.*?)/?\+page\.server\.[jt]s$")
_BROWSER_PAGE = regex(
    r"(?:^|/)(?:app/(.*)/page\.[jt]sx?|routes/(.*)/\+page\.svelte|pages/(?!api/)(.*)\.(?:vue|astro|[jt]sx))$"
)
_EXPORTED = regex(
    r"^export\s+(?:(?:async\s+)?function\s+(\w+)|(?:const|let)\s+(\w+)|(?:const\s+)?\{([^}]*)\}|(\*|default))", re.M
)
_ANSWERS_ANYWAY = regex(r"\n {0,2}\} else \{|default:|\n(?:  |\t)(?:return \w|res\.|await |try \{)|OPTIONS")
_TESTED_METHOD = regex(r"""(?:method\s*[!=]==?\s*|case\s+)["'`]([A-Z]+)["'`]""")


def routes_by_place(file: File) -> Iterator[tuple[Methods, str, int]]:
    """Each route's methods, path and line."""
    if place := _BY_EXPORTS.search(file.path):
        for name, line in _exports(file):
            if name in (*VERBS, "*", "fallback", "ALL"):
                yield (name,) if name in VERBS else (), _path(place[1] or place[2] or place[3] or ""), line
    elif place := _NEXT_PAGES.search(file.path):
        for name, line in _exports(file):
            if name in VERBS or name == "default":
                yield (name,) if name in VERBS else _tested_methods(file.text), _path(place[1]), line
    elif (place := _NUXT.search(file.path)) and re.search(r"(?i)define\w*Handler|eventHandler", file.text):
        line = next((line for name, line in _exports(file) if name == "default"), 1)
        yield (place[3].upper(),) if place[3] else (), _path(place[1] or place[2]), line
    elif place := _REMIX.search(file.path):
        for name, line in _exports(file):
            if name in ("loader", "action"):
                yield ("GET",) if name == "loader" else VERBS[1:5], _remix_path(place[1]), line
    elif place := _PAGE.search(file.path):
        yield (), _path(place[1]), 1


def page_by_place(path: str) -> str:
    """The page that a file is, if any. Nuxt 2 writes a parameter as `_id`."""
    place = _BROWSER_PAGE.search(path)
    return _path(place[1] or place[2] or place[3] or "").replace("/_", "/:") if place else ""


def _exports(file: File) -> Iterator[tuple[str, int]]:
    for export in _EXPORTED.finditer(file.text):
        for name in re.findall(r"(\w+)\s*(?:,|$)", export[3]) if export[3] else filter(None, export.groups()):
            yield name, file.line_at(export.start())


def _tested_methods(text: str) -> Methods:
    """A handler takes every method, unless it picks among them and has nothing else to do."""
    tested = tuple(dict.fromkeys(verb for verb in _TESTED_METHOD.findall(text) if verb in VERBS))
    return tested if "405" in text or not _ANSWERS_ANYWAY.search(text) else ()


def _path(place: str) -> str:
    return "/".join(part for part in place.split("/") if not re.fullmatch(r"\(.*\)|@.*|index", part))


def _remix_path(place: str) -> str:
    parts = (part.rstrip("_+") for part in re.split(r"[/.](?![^\[]*\])", place))
    kept = (part for part in parts if not part.startswith("_") and part != "index")
    path = "/".join("*" if part == "$" else re.sub(r"[\[\]]", "", part.replace("$", ":")) for part in kept)
    return re.sub(r"\((:\w+)\)", r"\1?", path)
