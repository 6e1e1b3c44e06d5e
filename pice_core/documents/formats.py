"""TOML, YAML and JSON as documents."""

import json
import re
import unicodedata
from collections import Counter
from typing import Any

from pice_core.documents.document import Document, KeyPath
from pice_core.documents.problems import InvalidFile, Problem

_TOO_DEEP = "the file is nested too deeply"
_KEY = r"""(?:[\w-]+|"[^"\n]*"|'[^'\n]*')"""
_TOML_LINE = re.compile(rf"\s*(\[{{0,2}})\s*({_KEY}(?:\s*\.\s*{_KEY})*)\s*[\]=]")
_JSON_TOKEN = re.compile(r'"(?:[^"\\]|\\.)*"|[{}\[\],\n]')
_MAX_YAML_NODES = 100_000


def _lookalike(text: str, line: int) -> str:
    """Names a character that pasting brings in, and that nobody can see is wrong."""
    nearby = "".join(text.split("\n")[max(line - 2, 0) : line + 1])
    found = re.search("[\u00a0\u200b\u202f\u3000\u2018\u2019\u201c\u201d]", nearby)
    return f" (there is a {unicodedata.name(found[0]).lower()} near here; retype it)" if found else ""


def parse_toml(name: str, text: str) -> Document:
    import tomli

    try:
        return Document(name, tomli.loads(text), lambda: _toml_lines(text))
    except tomli.TOMLDecodeError as error:
        raise InvalidFile(
            [Problem(name, error.lineno, "", f"not valid TOML: {error.msg}{_lookalike(text, error.lineno)}")]
        ) from error
    except RecursionError as error:
        raise InvalidFile([Problem(name, None, "", _TOO_DEEP)]) from error


def _toml_lines(text: str) -> dict[KeyPath, int]:
    lines: dict[KeyPath, int] = {}
    table: KeyPath = ()
    repeats: Counter[KeyPath] = Counter()
    for number, line in enumerate(text.split("\n"), 1):
        if not (match := _TOML_LINE.match(line)):
            continue
        path: KeyPath = tuple(key.strip("\"'") for key in re.findall(_KEY, match[2]))
        if match[1] == "[[":
            repeats[path] += 1
            path = (*path, repeats[path] - 1)
        if match[1]:
            table = path
        else:
            path = table + path
        for depth in range(1, len(path) + 1):
            lines.setdefault(path[:depth], number)
    return lines


def parse_yaml(name: str, text: str) -> Document:
    """Keys stay text and may not repeat: PyYAML alone reads `on` as true and keeps the last of two.

    A key with no value counts as absent, as when everything under it is commented out.
    """
    import yaml

    lines: dict[KeyPath, int] = {}

    def build(node: yaml.Node, path: KeyPath) -> Any:
        lines.setdefault(path, node.start_mark.line + 1)
        if len(lines) > _MAX_YAML_NODES:
            raise InvalidFile([Problem(name, None, "", f"the file expands to over {_MAX_YAML_NODES:,} values")])
        if isinstance(node, yaml.SequenceNode):
            return [build(item, (*path, index)) for index, item in enumerate(node.value)]
        if not isinstance(node, yaml.MappingNode):
            return loader.construct_object(node)
        for key, times in Counter(str(key.value) for key, _ in node.value).items():
            if times > 1:
                line = max(other.start_mark.line for other, _ in node.value if str(other.value) == key) + 1
                raise InvalidFile([Problem(name, line, key, "this key is given twice")])
        loader.flatten_mapping(node)
        lines.update({(*path, str(key.value)): key.start_mark.line + 1 for key, _ in node.value})
        table = {str(key.value): build(value, (*path, str(key.value))) for key, value in node.value}
        return {key: value for key, value in table.items() if value is not None}

    try:
        loader = yaml.SafeLoader(text)
        root = loader.get_single_node()
        data = build(root, ()) if root else None
        return Document(name, {} if data is None else data, lambda: lines)
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else None
        raise InvalidFile(
            [Problem(name, line, "", f"not valid YAML: {error.problem}{_lookalike(text, line or 1)}")]
        ) from error
    except (yaml.YAMLError, ValueError) as error:
        raise InvalidFile([Problem(name, None, "", f"not valid YAML: {error}")]) from error
    except RecursionError as error:
        raise InvalidFile([Problem(name, None, "", _TOO_DEEP)]) from error


def parse_json(name: str, text: str, first_line: int = 1) -> Document:
    try:
        data = json.loads(text)
        json.dumps(data, ensure_ascii=False).encode()  # half of a surrogate pair could not be stored
    except json.JSONDecodeError as error:
        line = first_line + error.lineno - 1
        reason = f"not valid JSON: {error.msg}{_lookalike(text, error.lineno)}"
        raise InvalidFile([Problem(name, line, "", reason)]) from error
    except (RecursionError, ValueError) as error:
        reason = _TOO_DEEP if isinstance(error, RecursionError) else f"not valid JSON: {error}"
        raise InvalidFile([Problem(name, first_line, "", reason)]) from error
    return Document(name, data, lambda: _json_lines(text, first_line))


def _json_lines(text: str, line: int) -> dict[KeyPath, int]:
    lines: dict[KeyPath, int] = {}
    path: list[str | int] = []
    expects_key = False
    for token in _JSON_TOKEN.findall(text):
        if token == "\n":
            line += 1
        elif token in "]}":
            path.pop()
            expects_key = False
        elif token == ",":
            if isinstance(path[-1], int):
                path[-1] += 1
            expects_key = isinstance(path[-1], str)
        else:
            if expects_key:
                path[-1] = json.loads(token)
            lines.setdefault(tuple(path), line)
            expects_key = token == "{"
            if token in "[{":
                path.append("" if expects_key else 0)
    return lines
