"""Liquibase changelogs in XML, YAML and JSON."""

import posixpath
from collections.abc import Iterator
from typing import NamedTuple

from pice_core.seams.files import File, ParseError
from pice_core.seams.nodes import Node
from pice_core.seams.schema.facts import UNKNOWN, Migration, Step
from pice_core.seams.schema.sql import read_sql

# For each change: its action, then the attributes that hold the step's table, column and new name.
_CHANGES = {
    "createTable": ("create", "tableName"),
    "dropTable": ("drop", "tableName"),
    "createView": ("view", "viewName"),
    "renameTable": ("rename", "oldTableName", "", "newTableName"),
    "renameColumn": ("move", "tableName", "oldColumnName", "newColumnName"),
    "dropColumn": ("remove", "tableName", "columnName"),
    "customChange": ("doubt", "tableName"),
}
_COLUMN_ACTIONS = {"createTable": "add", "addColumn": "add", "dropColumn": "remove"}
_INCLUDES = {"include": "file", "includeAll": "path", "sqlFile": "path"}


class Element(NamedTuple):
    tag: str
    line: int
    attributes: dict[str, str]
    children: list[Element]

    def name(self, attribute: str) -> str:
        value = self.attributes.get(attribute, UNKNOWN) if attribute else ""
        return UNKNOWN if "${" in value else value


def _from_xml(text: str) -> Element:
    from xml.parsers import expat

    parser, stack = expat.ParserCreate(), [Element("", 1, {}, [])]

    def start(tag: str, attributes: dict[str, str]) -> None:
        stack[-1].children.append(element := Element(tag.rpartition(":")[2], parser.CurrentLineNumber, attributes, []))
        stack.append(element)

    def characters(data: str) -> None:
        if stack[-1].tag == "sql":
            stack[-1].attributes["sql"] = stack[-1].attributes.get("sql", "") + data

    parser.buffer_text = True
    parser.StartElementHandler, parser.CharacterDataHandler = start, characters
    parser.EndElementHandler = lambda _: stack.pop()
    try:
        parser.Parse(text, True)
    except expat.ExpatError as error:
        raise ParseError(expat.ErrorString(error.code), error.lineno) from error
    return stack[0]


def _from_yaml(tag: str, node: Node) -> Element:
    attributes = {key: value.text for key, value in node.entries.items() if value.text}
    children = [_from_yaml(key, value) for key, value in node.entries.items() if not value.text]
    return Element(tag, node.line, attributes, children + [_from_yaml("", item) for item in node])


def _columns(element: Element) -> Iterator[Element]:
    for child in element.children:
        yield from [child] if child.tag in ("column", "columns") and child.attributes else _columns(child)


def _steps(element: Element, folder: str) -> Iterator[Step]:
    tag, line, attributes, children = element
    if tag in _CHANGES and (tag != "dropColumn" or "columnName" in attributes):
        action, *names = _CHANGES[tag]
        yield Step(action, line, *map(element.name, names))
    if tag in _COLUMN_ACTIONS:
        for column in _columns(element):
            action = "fill" if "defaultValueComputed" in column.attributes else _COLUMN_ACTIONS[tag]
            yield Step(action, column.line, element.name("tableName"), column.name("name"))
    elif tag in _INCLUDES:
        target = element.name(_INCLUDES[tag]).rpartition(":")[2].strip("/")
        is_relative = attributes.get("relativeToChangelogFile") == "true"
        yield Step("include", line, to=posixpath.normpath(posixpath.join(folder if is_relative else "", target)))
    elif "sql" in attributes:
        yield from read_sql(attributes["sql"], line)
    elif tag not in ("rollback", "preConditions"):
        for child in children:
            yield from _steps(child, folder)


def read_changelog(file: File) -> Iterator[Migration]:
    roots = [_from_xml(file.text)] if file.name.endswith(".xml") else [_from_yaml("", one) for one in file.documents]
    changelogs = [child for root in roots for child in root.children if child.tag == "databaseChangeLog"]
    if changelogs:
        yield Migration(file.path, 1, "sql", [step for one in changelogs for step in _steps(one, file.folder)])
