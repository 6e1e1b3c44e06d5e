"""The variables that Spring's config files read and set."""

import re
from collections.abc import Iterator

from pice_core.seams.facts import Fact
from pice_core.seams.files import File
from pice_core.seams.readers.facts import Declared, Read
from pice_core.seams.readers.values import VARIABLE_NAME
from pice_core.seams.regexes import regex

_PROPERTY = regex(r"^[ \t]*([\w.\[\]-]+)[ \t]*[=:][ \t]*(.*)", re.M)


def as_variable(spring_property: str) -> str:
    return re.sub(r"[.-]", "_", re.sub(r"(?<=[a-z0-9])(?=[A-Z])", "_", spring_property)).upper()


def placeholders(path: str, line: int, text: str) -> Iterator[Read]:
    """Spring's `${name}` and `${name:default}`."""
    for name, colon in re.findall(r"(?<![:\\])\$\{([\w.-]+)(:?)", text):
        spelled = "" if VARIABLE_NAME.fullmatch(name) else name
        yield Read(path, line, as_variable(name), "defaulted" if colon else "required", spelled=spelled)


def read_spring_config(file: File) -> Iterator[Fact]:
    if file.name.endswith(".properties"):
        entries = [(found[1], found[2].strip(), file.line_at(found.start())) for found in _PROPERTY.finditer(file.text)]
    else:
        # Maven fills in @name@ before Spring sees it, and YAML allows no value to start with @.
        filtered = File(file.path, re.sub(r"(?<=\s)@([\w.-]+)@", r"_\1_", file.text).encode())
        entries = [(key, node.text, node.line) for document in filtered.documents for key, node in document.flattened()]
    for key, value, line in entries:
        if value != f"${{{as_variable(key)}}}":  # which only passes the variable on
            yield Declared(
                file.path,
                line,
                as_variable(key),
                "properties",
                value="remote" * ("configserver:" in value),
                spelled=key,
            )
        yield from placeholders(file.path, line, value)
