"""Each format that settings come in, read as a flat list of entries."""

import re
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple
from xml.parsers import expat

from pice_core.documents.document import KeyPath
from pice_core.documents.formats import parse_toml, parse_yaml

CODE_FILE = re.compile(r"build\.gradle(?:\.kts)?|\.simplecov|(?:spec|rails|test)_helper\.rb")
_INI_LINE = re.compile(r"\[(?P<section>.*)\]|(?P<key>[\w.-]+)\s*[=:](?P<value>.*)|\s+(?P<more>\S.*)")
_CODE_LINE = re.compile(r"\s*(?:\w+\.)*(?P<key>\w+)\s*(?:=|\.set\(|\(|\s)\s*(?P<value>[^{}\s].*?)\)?\s*$")
COMMENT = re.compile(r"(?:^|\s)(?:#|//|;\s).*")


class Entry(NamedTuple):
    path: tuple[str, ...]
    value: str
    line: int


def reader_for(name: str) -> Callable[[str, str], Iterator[Entry]]:
    suffix = name.removesuffix(".dist").rpartition(".")[2]
    if CODE_FILE.fullmatch(name):
        return _code
    if suffix in ("toml", "yml", "yaml", "neon"):
        return _document
    if suffix.endswith(("js", "ts", "json", "jsonc")) or name in (".eslintrc", ".nycrc", ".c8rc"):
        return _object
    return _xml if suffix == "xml" else _ini


def _document(name: str, text: str) -> Iterator[Entry]:
    document = parse_toml(name, text) if name.endswith(".toml") else parse_yaml(name, text.replace("\t", "    "))
    lines = document.key_lines()

    def walk(value: Any, path: KeyPath) -> Iterator[Entry]:
        if isinstance(value, dict | list):
            for key, item in value.items() if isinstance(value, dict) else enumerate(value):
                yield from walk(item, (*path, key))
        elif path:
            line = next((lines[path[:n]] for n in range(len(path), 0, -1) if path[:n] in lines), 1)
            shown = str(value).lower() if isinstance(value, bool) else str(value)
            yield Entry(tuple(key for key in path if isinstance(key, str)) or ("",), shown, line)

    return walk(document.data, ())


def _object(name: str, text: str) -> Iterator[Entry]:
    """JavaScript, and JSON with or without comments."""
    from ast_grep_py import SgRoot

    is_json = not name.endswith(("js", "ts"))
    for pair in SgRoot(text, "json" if is_json else "typescript").root().find_all(kind="pair"):
        keys = (each.field("key") for each in (pair, *pair.ancestors()) if each.kind() == "pair")
        path = tuple(key.text().strip("\"'") for key in keys if key)[::-1]
        if "eslint" in name and "rules" in path[:-2]:
            continue  # an option of a rule
        if value := pair.field("value"):
            items = value.named_children() if value.kind() == "array" else [value]
            for item in items[:1] if "rules" in path else items:  # a rule's options follow its level
                if item.kind() not in ("object", "comment", "spread_element"):
                    shown = item.text()[1:-1] if item.kind() == "string" else item.text()
                    yield Entry(path, shown, item.range().start.line + 1)


def _ini(name: str, text: str) -> Iterator[Entry]:
    section, key = "", "ignore"
    for number, line in enumerate(text.split("\n"), 1):
        line = COMMENT.sub("", line).rstrip()
        if name.endswith("ignore") and line and not line.startswith("!"):
            yield Entry((key,), line, number)
        elif match := _INI_LINE.fullmatch(line):
            section, key = match["section"] or section, match["key"] or key
            value = match["value"] or match["more"] or ""
            for item in [value] if key in ("addopts", "commands") else value.split(","):
                if item.strip():
                    yield Entry((section, key), item.strip(), number)


def _xml(_: str, text: str) -> Iterator[Entry]:
    parser = expat.ParserCreate()
    parser.buffer_text = True
    path: list[str] = []
    entries: list[Entry] = []

    def start(tag: str, attributes: dict[str, str]) -> None:
        path.append(tag)
        entries.extend(Entry((*path, key), value, parser.CurrentLineNumber) for key, value in attributes.items())

    def content(value: str) -> None:
        if path[-2:] == ["plugin", "artifactId"]:
            path[-2] = value.strip()
        elif value.strip():
            entries.append(Entry(tuple(path), value.strip(), parser.CurrentLineNumber))

    parser.StartElementHandler, parser.CharacterDataHandler = start, content
    parser.EndElementHandler = lambda _: path.pop()
    parser.Parse(text, True)
    return iter(entries)


def _code(_: str, text: str) -> Iterator[Entry]:
    """Gradle and Ruby: a setting a line, within blocks that are told by their indentation."""
    blocks: list[tuple[int, str]] = []
    for number, line in enumerate(text.split("\n"), 1):
        if line := COMMENT.sub("", line[:500]).rstrip():
            indent = len(line) - len(line.lstrip())
            blocks = [block for block in blocks if block[0] < indent]
            if line.endswith("{"):
                blocks.append((indent, line.strip(" {")))
            elif match := _CODE_LINE.match(line):
                owner = [line.strip().partition(".")[0]] if re.match(r"\s*test\.", line) else []
                yield Entry((*(name for _, name in blocks), *owner, match["key"]), match["value"], number)
