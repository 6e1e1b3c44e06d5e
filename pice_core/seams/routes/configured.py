"""Routes, prefixes and proxies that are set in configuration."""

import re
from collections.abc import Iterator

from pice_core.seams.facts import Fact
from pice_core.seams.files import File
from pice_core.seams.regexes import regex
from pice_core.seams.routes.facts import ROOT, Mount, Served, Serving
from pice_core.seams.routes.paths import verbs_in

_FORWARDED = regex(r"""\bsource:\s*["'`](/[^"'`$]*)|["']\^?(/[\w/*-]+)["']\s*:\s*[{"'`\w]""")
_CONTEXT_PATH = regex(
    r"""^[ \t]*(?:(?P<spring>(?:[\w.]+\.)?context-path)|quarkus\.(?:http\.root-path|rest\w*(?:-reactive)?\.path))
    \s*[:=]\s*["']?(?P<path>/[\w/-]*)""",
    re.M | re.X,
)


def read_proxies(file: File) -> Iterator[Fact]:
    """The rewrites of Next.js, and the proxies of Vite, Nuxt and webpack."""
    rules = [
        Served(ROOT, (), (rule[1] or f"{rule[2].rstrip('/*')}/*",), file.line_at(rule.start()))
        for rule in _FORWARDED.finditer(file.text)
    ]
    if rules:
        yield Serving(file.path, 1, file.language, forwarded=rules)


def read_java_prefix(file: File) -> Iterator[Fact]:
    """The path under which Spring or Quarkus serves everything."""
    if found := _CONTEXT_PATH.search(file.text):
        line, shared = file.line_at(found.start()), "*spring" if found["spring"] else "*jaxrs"
        yield Serving(file.path, 1, "java", mounts=[Mount(ROOT, shared, (found["path"],), line)])


def read_symfony_routes(file: File) -> Iterator[Fact]:
    """The routes that are written in YAML. A file that another imports may be given a prefix there."""
    router = ROOT if re.search(r"(?:^|/)config/rout(?:es|ing)(?:/[^/]*)?\.ya?ml$", file.path) else "*somewhere"
    served = [
        Served(router, verbs_in(" ".join(each.text for each in (methods, *methods))), (route["path"].text,), route.line)
        for document in file.documents
        for route in document.entries.values()
        if route["path"].text
        for methods in [route["methods"]]
    ]
    if served:
        yield Serving(file.path, 1, "php", served)
