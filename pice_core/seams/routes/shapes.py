"""The types that are sent as JSON, each as its name and its fields' names on the wire."""

import re
from collections.abc import Iterator
from functools import cache

import msgspec

from pice_core.seams.files import File
from pice_core.seams.patterns import load_data
from pice_core.seams.regexes import regex
from pice_core.seams.routes import comments
from pice_core.seams.routes.facts import Shape
from pice_core.seams.routes.rulebook import RULES

_COMMENT = regex(f"^{comments.LINE}.*", re.M)


class Spelling(msgspec.Struct, forbid_unknown_fields=True):
    """How one language declares such a type, in rules/shapes.yaml."""

    keywords: list[str]  # the file must hold one
    type: str  # a regular expression with the groups `name` and `body`
    fields: list[str]  # regular expressions, whose group is a field's name; one with no group hides a field
    files: str = ""  # searched for in the file's path
    unless: list[str] = []  # the file must hold none


@cache
def _spellings() -> dict[str, Spelling]:
    return load_data(RULES / "shapes.yaml", dict[str, Spelling])


def read_shapes(file: File) -> Iterator[Shape]:
    spelling = _spellings().get(file.language)
    if not spelling or not any(map(file.holds, spelling.keywords)) or any(map(file.holds, spelling.unless)):
        return
    for declared in re.finditer(spelling.type, file.text) if re.search(spelling.files, file.path) else ():
        body, first = _COMMENT.sub("", declared["body"]), file.line_at(declared.start("body"))
        fields = {
            found[found.lastindex]: first + body.count("\n", 0, found.start(found.lastindex))
            for found in re.finditer("|".join(spelling.fields), body, re.M)
            if found.lastindex
        }
        if fields:
            yield Shape(file.path, first, file.language, declared["name"], fields)
