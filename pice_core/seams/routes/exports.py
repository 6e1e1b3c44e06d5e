"""What a file imports, and the strings that it offers to others."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from pice_core.seams.files import File
from pice_core.seams.regexes import regex
from pice_core.seams.routes import syntax
from pice_core.seams.routes.facts import ARGUMENT, HOLE
from pice_core.seams.routes.source import Source
from pice_core.seams.routes.values import most_literal

if TYPE_CHECKING:
    from ast_grep_py import SgNode

_JS_IMPORT = regex(r"""(?:^|;) *(import|export)\s+(?!type\b)([\w$\s,{}*]+?)\s*from\s*["']([^"']+)""", re.M)
_JS_REQUIRE = regex(r"""(?:const|let|var)\s+([\w$]+|\{[\w$\s,:]*\})\s*=\s*require\(\s*["']([^"']+)""")
_PYTHON_FROM = regex(r"^[ \t]*from ([\w.]+) import (\([^)]*\)|.*)", re.M)
_PYTHON_IMPORT = regex(r"^[ \t]*import ([\w.]+)(?: as (\w+))?", re.M)
_URL_NAME = regex(r"(?i)url|uri|path|prefix|base|api|route|endpoint|version")
_DEFAULT_BASE = regex(r"defaults\.baseURL|OpenAPI\.BASE")


def imports_of(file: File) -> dict[str, tuple[str, str]]:
    text, found = file.text, {}
    if file.language == "python":
        for module, names in _PYTHON_FROM.findall(text):
            for name, alias in re.findall(r"(\w+)(?:\s+as\s+(\w+))?", re.sub("#.*", "", names)):
                found[alias or name] = (module, name)
        found |= {alias or module: (module, "") for module, alias in _PYTHON_IMPORT.findall(text)}
    elif file.language == "javascript":
        clauses = [(clause, module) for _, clause, module in _JS_IMPORT.findall(text)] + _JS_REQUIRE.findall(text)
        for clause, module in clauses:
            whole, _, named = clause.partition("{")
            for star, name in re.findall(r"(\*\s*as\s+)?([\w$]+)", whole):
                found[name] = (module, "" if star else "default")
            for name, alias in re.findall(r"([\w$]+)(?:(?:\s+as\s+|\s*:\s*)([\w$]+))?", named):
                found[alias or name] = (module, name)
    return found


def constants_of(source: Source) -> dict[str, str]:
    found = {}
    for name, bound in source.values.bindings.items():
        statement, value = bound[-1]
        if _DEFAULT_BASE.search(statement.text()[:40]):
            found["*base"] = most_literal(source.values.strings(value))
        elif name.startswith(".") or not syntax.enclosing(statement, syntax.FUNCTIONS):
            found.update(_strings(source, syntax.name_of(value) or name.lstrip("."), value))
    for statement in source.file.tree.named_children():
        if statement.kind() == "export_statement" and (default := statement.field("value")):
            found.update(_strings(source, "default", source.values.resolve(default)))
    return found


def _strings(source: Source, name: str, value: SgNode, depth: int = 0) -> Iterator[tuple[str, str]]:
    kind = value.kind()
    if kind in syntax.MAPS and depth < 3:
        for key, inner in syntax.entries(value).items() if "/" in value.text() else ():
            yield from _strings(source, f"{name}.{key}", inner, depth + 1)
    elif kind not in syntax.CLASSES and kind not in syntax.LISTS and len(value.text()) < 1500:
        if not _URL_NAME.search(name) and (kind in syntax.FUNCTIONS or not re.search("/|baseURL", value.text())):
            return
        text = most_literal(source.values.strings(value))
        literal = HOLE.sub("", text)
        is_word = _URL_NAME.search(name) and kind in syntax.STRINGS
        if ("/" in literal or ARGUMENT in text or is_word) and len(text) < 200 and not re.search(r"\s", literal):
            yield name, text
