"""From one source file or page to its facts about routes."""

import re
from collections.abc import Iterator

from msgspec.structs import replace

from pice_core.seams.facts import Fact
from pice_core.seams.files import File
from pice_core.seams.regexes import regex
from pice_core.seams.routes import syntax
from pice_core.seams.routes.bodies import body_of
from pice_core.seams.routes.calling import CallingReader
from pice_core.seams.routes.exports import constants_of, imports_of
from pice_core.seams.routes.facts import HOLE, ROOT, Calling, Names, Served, Serving
from pice_core.seams.routes.filesystem import routes_by_place
from pice_core.seams.routes.markup import markup_calls
from pice_core.seams.routes.rulebook import is_triggered
from pice_core.seams.routes.serving import ServingReader
from pice_core.seams.routes.source import Source

_SMALL, _LARGE = 2_000, 200_000
_NOT_SOURCE = regex(r"(?:^|/)(?:mocks?|mirage|public/build)/|[.-][0-9a-f]{8,}\.js$")
_INDEX = regex(r"(?:route|api|controller|endpoint|view|blueprint)\w*/(?:\w+/)?(?:index\.[jt]s|__init__\.py)$")


def read_source(file: File) -> Iterator[Fact]:
    placed = list(routes_by_place(file)) if file.language == "javascript" else []
    if not placed and (not is_triggered(file) or is_built(file)):
        if _INDEX.search(file.path) and (imports := imports_of(file)):
            yield Names(file.path, 1, file.language, imports=imports)
        return
    source = Source(file)
    server, client = ServingReader(source), CallingReader(source)
    for call, rules in source.candidates():
        for rule in rules:
            is_claimed = rule.fact == "nothing" or (client if rule.fact == "call" else server).read(call, rule)
            if is_claimed and not rule.goes_on:
                break
    server.finish()
    serving = server.facts
    if not (serving.served or serving.mounts):
        client.finish()
    for methods, path, line in placed:
        bound = source.values.bindings.get(methods[0]) if len(methods) == 1 else None
        body = body_of(source, bound[0][1]) if bound and bound[0][1].kind() in syntax.FUNCTIONS else None
        serving.served.append(Served(ROOT, methods, (path,), line, body=body))
    if serving.served or serving.routers or serving.mounts or serving.handlers:
        yield serving
    if client.facts.calls:
        yield client.facts
    constants = constants_of(source) | client.bases
    imports = _used_imports(source, serving, client.facts, [*constants.values(), *server.aliases.values()])
    if constants or server.aliases or imports:
        yield Names(file.path, 1, file.language, server.aliases, constants, client.wrappers, imports)


def is_built(file: File) -> bool:
    """A bundle repeats what its sources say, at great length, and a mock only pretends to serve."""
    size = len(file.text)
    if _NOT_SOURCE.search(file.path):
        return True
    if file.language != "javascript" or size < _SMALL:
        return False
    is_served_as_is = re.search(r"(^|/)(static|public|assets|build)/", file.path)
    return size > 200 * file.text.count("\n") or bool(is_served_as_is and size > _LARGE) or "__webpack_" in file.text


def _used_imports(
    source: Source, serving: Serving, calling: Calling, exported: list[str]
) -> dict[str, tuple[str, str]]:
    templates = [text for call in calling.calls for text in (call.base, *call.urls)]
    templates += [text for route in serving.served for text in route.paths]
    templates += [text for mount in serving.mounts for text in mount.prefixes]
    templates += [text for router in serving.routers for text in router.prefixes]
    names = [*HOLE.findall("".join(templates + exported)), *exported]
    names += [name for mount in serving.mounts for name in (mount.parent, mount.child)]
    names += [name for route in serving.served for name in (route.router, route.handler)]
    bodies = [route.body for route in serving.served] + [handler.body for handler in serving.handlers.values()]
    names += [body.model for body in bodies if body]
    heads = {re.split("[.:]", name)[0] for name in names}
    return {name: origin for name, origin in imports_of(source.file).items() if name.partition(".")[0] in heads}


def read_page(file: File) -> Iterator[Fact]:
    """The forms and scripts of HTML and of templates. A script with template tags need not parse to the end."""
    if calls := markup_calls(file.text):
        yield Calling(file.path, 1, "javascript", calls)
    if "<script" in file.text and file.language != "javascript":
        scripts = File(f"{file.path}.vue", file.text.encode())
        scripts.path = file.path
        yield from (fact for fact in read_source(scripts) if not isinstance(fact, Serving))


def read_inline_page(file: File) -> Iterator[Fact]:
    """Forms in a server's strings. They may be a comment's examples, so they count as URLs that are written down."""
    if calls := [replace(call, sure=False) for call in markup_calls(file.text)]:
        yield Calling(file.path, 1, file.language, calls)
