"""OpenAPI and Swagger files."""

import posixpath
from collections.abc import Iterable, Iterator

from msgspec.structs import replace

from pice_core.seams.facts import Fact, Facts
from pice_core.seams.files import File, ParseError, is_test
from pice_core.seams.nodes import Node
from pice_core.seams.regexes import regex
from pice_core.seams.routes.facts import VERBS, Body, Operation, Shape, Spec, SpecPart

_DECLARATION = regex(r"""(?m)(?:^[ \t]{0,4}|[{,]\s*)["']?(?:openapi|swagger)["']?\s*:\s*["']?[23]""")
_SURROGATE = regex(r"(?<!\\)\\u[dD][89a-fA-F]\w\w")
_MAY_BE_A_PART = regex(
    r"(?i)openapi|swagger|api[-_]?(?:spec|doc)|(?:^|/)(?:paths|(?:docs?|api|specs?)/(?:.*/)?schemas)/"
)
_FUZZ_INPUT = regex(r"(?:^|/)(?:_*fuzz_*|corpus)/")
_DEEPEST = 8


def read_spec(file: File) -> Iterator[Fact]:
    is_whole = "paths" in file.text and _DECLARATION.search(file.text)
    if (not is_whole and not _MAY_BE_A_PART.search(file.path)) or _FUZZ_INPUT.search(file.path):
        return
    if file.name.endswith(".json") and _SURROGATE.search(file.text):  # JSON's way to escape an emoji is not YAML's
        file = File(file.path, _SURROGATE.sub("", file.text).encode())
    try:
        documents = file.documents
    except ParseError:
        if is_whole and not is_test(file.path):
            raise
        return  # a template, a test's bad input, or no part of a spec at all
    for root in documents:
        schemas = (root["definitions"] or root["components"]["schemas"]).entries
        if (root["openapi"] or root["swagger"]) and root["paths"].is_mapping:
            items = {path: item for path, item in root["paths"].entries.items() if path.startswith("/")}
            operations = _operations(file, root, items or {"": root["paths"]})
            yield Spec(file.path, root["paths"].line, _servers(root), tuple(operations))
            yield from _shapes(file, [*schemas.items(), *_inline_answers(root, items)])
        else:
            items = {"": root, **(root["paths"] or root).entries}
            if found := tuple(each for each in _operations(file, root, items) if each.method):
                yield SpecPart(file.path, 1, found)
            yield from _shapes(file, (schemas or {file.name.partition(".")[0]: root, **root.entries}).items())


def operations_of(spec: Spec, facts: Facts) -> Iterator[Operation]:
    """With those that it keeps in other files."""
    for operation in spec.operations:
        path, _, key = operation.kept_in.partition("#")
        kept = [each for part in (facts.under(SpecPart, path) if path else ()) for each in part.operations]
        if not operation.path:  # all of its paths
            yield from (replace(each, line=operation.line, kept_in=path) for each in kept if each.path.startswith("/"))
        elif same := [each for each in kept if each.path == key]:
            yield from (replace(each, path=operation.path, line=operation.line, kept_in=path) for each in same)
        else:
            yield operation


def _servers(root: Node) -> tuple[str, ...]:
    urls = []
    for server in root["servers"]:
        url = server["url"].text
        for name, variable in server["variables"].entries.items():
            url = url.replace(f"{{{name}}}", variable["default"].text)
        urls.append(url)
    host = root["host"].text
    return tuple(urls) or ((f"//{host}" if host else "") + root["basePath"].text,)


def _operations(file: File, root: Node, items: dict[str, Node]) -> Iterator[Operation]:
    for path, written in items.items():
        item = _followed(root, written)
        if "$ref" in written and not item:
            target, _, pointer = written["$ref"].text.partition("#")
            key = _unescaped(pointer.rpartition("/")[2])
            yield Operation(
                "", path, written.line, kept_in=f"{posixpath.normpath(posixpath.join(file.folder, target))}#{key}"
            )
        for method, operation in item.entries.items():
            if method.upper() in VERBS and operation.is_mapping:
                fields, required = _fields(root, _success(root, operation))
                body = Body(tuple(fields.items())) if fields else None
                yield Operation(method.upper(), path, written.line, body, tuple(required))


def _inline_answers(root: Node, items: dict[str, Node]) -> Iterator[tuple[str, Node]]:
    for path, item in items.items():
        for method in VERBS[:4]:
            if schema := _success(root, item[method.lower()]):
                yield f"{method} {path}", schema["items"] or schema


def _shapes(file: File, schemas: Iterable[tuple[str, Node]]) -> Iterator[Shape]:
    for name, schema in schemas:
        parts = (schema, *schema["allOf"])
        if fields := {key: each.line for part in parts for key, each in part["properties"].entries.items()}:
            yield Shape(file.path, schema.line, "spec", name, fields)


def _unescaped(key: str) -> str:
    return key.replace("~1", "/").replace("~0", "~")


def _followed(root: Node, node: Node) -> Node:
    for _ in range(_DEEPEST):
        if not (target := node["$ref"].text):
            return node
        node = root if target.startswith("#/") else Node()
        for key in target.split("/")[1:]:
            node = node[_unescaped(key)]
    return Node()


def _success(root: Node, operation: Node) -> Node:
    answers = [answer for status, answer in operation["responses"].entries.items() if status.startswith("2")]
    answer = _followed(root, answers[0]) if answers else Node()
    return answer["schema"] or answer["content"]["application/json"]["schema"]


def _fields(root: Node, schema: Node, depth: int = 0) -> tuple[dict[str, str], list[str]]:
    """Nothing, unless all of them can be read."""
    schema = _followed(root, schema)
    fields = {
        name: _followed(root, each)["type"].text.replace("integer", "number")
        for name, each in schema["properties"].entries.items()
        if each["writeOnly"].text != "true"
    }
    required = [name.text for name in schema["required"]]
    for part in schema["allOf"]:
        more, more_required = _fields(root, part, depth + 1) if depth < 3 else ({}, [])
        if not more:
            return {}, []
        fields, required = fields | more, required + more_required
    return ({}, []) if schema["oneOf"] or schema["anyOf"] else (fields, required)
