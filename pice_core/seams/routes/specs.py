"""OpenAPI and Swagger files."""

import re
from collections.abc import Iterator

from pice_core.seams.files import File
from pice_core.seams.nodes import Node
from pice_core.seams.routes.facts import VERBS, Body, Operation, Shape, Spec

_DECLARATION = re.compile(r"""(?m)(?:^[ \t]{0,4}|[{,]\s*)["']?(?:openapi|swagger)["']?\s*:\s*["']?[23]""")
_SURROGATE = re.compile(r"(?<!\\)\\u[dD][89a-fA-F]\w\w")
_DEEPEST = 8


def read_spec(file: File) -> Iterator[Spec | Shape]:
    if "paths" not in file.text or not _DECLARATION.search(file.text):
        return
    if file.name.endswith(".json") and _SURROGATE.search(file.text):  # JSON's way to escape an emoji is not YAML's
        file = File(file.path, _SURROGATE.sub("", file.text).encode())
    for root in file.documents:
        if (root["openapi"] or root["swagger"]) and root["paths"].is_mapping:
            yield Spec(file.path, root["paths"].line, _servers(root), tuple(_operations(root)))
            for name, schema in (root["definitions"] or root["components"]["schemas"]).entries.items():
                parts = (schema, *schema["allOf"])
                if fields := {key: each.line for part in parts for key, each in part["properties"].entries.items()}:
                    yield Shape(file.path, schema.line, "spec", name, fields)


def _servers(root: Node) -> tuple[str, ...]:
    urls = []
    for server in root["servers"]:
        url = server["url"].text
        for name, variable in server["variables"].entries.items():
            url = url.replace(f"{{{name}}}", variable["default"].text)
        urls.append(url)
    host = root["host"].text
    return tuple(urls) or ((f"//{host}" if host else "") + root["basePath"].text,)


def _operations(root: Node) -> Iterator[Operation]:
    for path, written in root["paths"].entries.items():
        if not path.startswith("/"):
            continue
        item = _followed(root, written)
        if "$ref" in written and not item:  # in another file, so that its methods are not known
            yield Operation("", path, written.line)
        for method, operation in item.entries.items():
            if method.upper() in VERBS:
                fields, required = _fields(root, _success(root, operation))
                body = Body(tuple(fields.items())) if fields else None
                yield Operation(method.upper(), path, written.line, body, tuple(required))


def _followed(root: Node, node: Node) -> Node:
    for _ in range(_DEEPEST):
        if not (target := node["$ref"].text):
            return node
        node = root if target.startswith("#/") else Node()
        for key in target.split("/")[1:]:
            node = node[key.replace("~1", "/").replace("~0", "~")]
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
