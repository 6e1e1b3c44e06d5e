"""Helm charts: templates, read as manifests without being rendered, and their values."""

import re
from collections.abc import Iterator

from pice_core.seams.facts import Fact
from pice_core.seams.files import File
from pice_core.seams.nodes import Node, parse_documents
from pice_core.seams.readers.facts import ChartValue, Declared
from pice_core.seams.readers.kubernetes import read_manifest
from pice_core.seams.readers.values import VARIABLE_NAME, declared, shareable
from pice_core.seams.regexes import regex

_ACTION = regex(r"\{\{-?\s*(.*?)\s*-?\}\}", re.S)
_VALUE = regex(r"(?:quote |toString |int )?\$?\.(Values(?:\.\w+)+)(?:\s*\|\s*(?:quote|int|toString|default \S+))*")
_BLOCK = regex(r"if\b|else\b|end\b|range\b|with\b|define\b|/\*|\$\w+\s*:?=|.*\bn?indent\b", re.S)
_WITH = regex(r"with \$?\.(Values[\w.]+)")
_WHOLE_BLOCK = regex(r"toYaml (?:\$?\.(Values[\w.]+)|\.) ")
_A_NAME = regex(r'(?:include|template) "([\w.-]*[nN]ame)" [$.]|\$?\.Release\.Name')
_NAME_KEPT = regex(r"(\$\w+) := (.*)")
_OPTIONAL_PARENT = regex(r"\((\$?\.Values[\w.]*)(?: \| default dict)?\)(?=\.)")
_OR_ANOTHER = regex(r"\$?\.(Values[\w.]+) \| default \$?\.(Values[\w.]+)")
_GIVEN_TO_A_HELPER = regex(r'include "[^"]+" .*?\.(Values[\w.]*[pP]robe[\w.]*)')
_DEFAULT = regex(r'default "?(\d+)')
_ALONE = regex(r"^[ \t]*(?:\$\{[\w.]+\}[ \t]*)+$", re.M)
_NAMED_VARIABLE = regex(r"""^[ \t-]*(?:name:[ \t]*["']?([A-Z][A-Z0-9_]+)|([A-Z][A-Z0-9_]+):)""", re.M)


def read_template(file: File) -> Iterator[Fact]:
    """Every branch is kept, and a value becomes `${Values.name}`, which is filled in from the chart's own."""

    subject = ""  # of the latest `with`
    names: dict[str, str] = {}  # the variables that stand for a name

    def stand_in(action: re.Match[str]) -> str:
        nonlocal subject
        if opened := _WITH.fullmatch(action[1]):
            subject = opened[1]
        if (kept := _NAME_KEPT.fullmatch(action[1])) and _A_NAME.fullmatch(kept[2]):
            names[kept[1]] = kept[2]
        if block := _block_of_values(action, subject):
            return block
        if either := _OR_ANOTHER.fullmatch(_OPTIONAL_PARENT.sub(r"\1", action[1])):
            return f"${{{either[1]}:-${{{either[2]}}}}}"
        if named := _A_NAME.fullmatch(names.get(action[1], action[1])):  # a word that is the same wherever it is used
            return re.sub(r"\W+", "-", re.sub(r"\.(?:full)?name$", "", named[1] or "release")).lower()
        if (value := _VALUE.fullmatch(action[1])) and (default := _DEFAULT.search(action[1])):
            return f"${{{value[1]}:-{default[1]}}}"
        text = "" if _BLOCK.match(action[1]) else f"${{{value[1] if value else re.sub(r'[^A-Za-z]+', '_', action[1])}}}"
        return text + "\n" * action[0].count("\n")

    try:
        documents = parse_documents(_ALONE.sub("", _ACTION.sub(stand_in, file.text)))
    except ValueError:  # only Helm can tell whether such a template is sound
        for found in _NAMED_VARIABLE.finditer(file.text):
            yield Declared(file.path, file.line_at(found.start()), found[1] or found[2], "platform")
        return
    for document in documents:
        yield from read_manifest(file.path, document)


def _block_of_values(action: re.Match[str], subject: str) -> str:
    """What stands for a probe or a list of ports that is taken whole from the values. Empty for anything else."""
    before = action.string[max(action.start() - 80, 0) : action.start()]
    key = before.rstrip() if before.rstrip(" ").endswith("\n") else ""
    block, given = _WHOLE_BLOCK.match(action[1]), _GIVEN_TO_A_HELPER.match(action[1])
    name = (block[1] or subject) if block else ""
    if key.endswith(" ports:") and name.lower().endswith("ports"):
        depth = len(key.rpartition("\n")[2]) - len("ports:") - len(before.rpartition("\n")[2])  # at least its key's
        return f'{" " * depth}- {{valuesAt: "{name}"}}'
    if given and key.endswith("Probe:"):
        name = given[1]
    elif not name.endswith(("Probe", "probe")):
        return ""
    return f'{" " * 40}{{valuesAt: "{name}"}}'  # deeper than any key


def read_chart_values(file: File) -> Iterator[Fact]:
    for document in file.documents:
        for name, node in _values(document):
            if value := shareable(name, node.text):
                yield ChartValue(file.path, node.line, name, value)
        for key, node in document.walk():
            name = node.text if key == "name" else key
            if VARIABLE_NAME.fullmatch(name) and not node.is_mapping:
                yield declared(file.path, node.line, name, "platform", value="" if key == "name" else node.text)


def _values(document: Node) -> Iterator[tuple[str, Node]]:
    """The items of a list of ports go by their numbers."""
    for name, node in document.flattened("Values"):
        yield name, node
        for index, item in enumerate(node if name.lower().endswith("ports") else ()):
            yield from item.flattened(f"{name}.{index}")
