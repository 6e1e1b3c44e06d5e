"""pydantic's settings classes, each of whose fields is a variable."""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from pice_core.seams.facts import Fact
from pice_core.seams.files import File
from pice_core.seams.identifiers import last_name
from pice_core.seams.patterns import Match, line_of
from pice_core.seams.readers.facts import Need, Read
from pice_core.seams.regexes import regex
from pice_core.seams.syntax import name_of, positional
from pice_core.seams.variables.facts import Field, SettingsClass

if TYPE_CHECKING:
    from ast_grep_py import SgNode

_OWN_OPTIONS = r"(?:\s*_\w+=(?:[^,()]|\([^()]*\))*,?)*\s*\)"  # such as `_env_file`, up to the end of a call
_NO_DEFAULT = regex(r"(?:pydantic\.)?Field\(\s*(?:\.\.\.|\)|\w+=)|\.\.\.$")


def settings_classes(file: File, match: Match) -> Iterator[Fact]:
    """`match` is the module, as one class may extend another."""
    classes = {name_of(definition): definition for definition in file.nodes("class_definition")}
    parents = {name: [last_name(b.text()) for b in positional(c.field("superclasses"))] for name, c in classes.items()}
    mixed_in = {base for bases in parents.values() if "BaseSettings" in bases for base in bases}
    for name in reversed(parents):
        mixed_in.update(parents[name] if name in mixed_in else ())
    prefixes, outside = {"BaseSettings": ""}, dict[str, str]()  # `outside` is for a base in another file
    for name, definition in classes.items():
        base = next((base for base in parents[name] if base in prefixes), "BaseSettings" if name in mixed_in else "")
        if not base and (base := next((b for b in parents[name] if b not in classes and b.endswith("Settings")), "")):
            prefixes[base], outside[base] = "", base
        if not base:
            continue
        own = _option(definition.text(), "env_prefix")
        prefixes[name] = prefixes[base] if own is None else own
        yield SettingsClass(file.path, line_of(definition), name, prefixes[name])
        reads = _fields(file, classes, name, prefixes[name])
        if base in outside:
            outside[name] = outside[base]
            yield from (Field(read.path, read.line, read.name, read.need, base=outside[base]) for read in reads)
        else:
            yield from reads


def _option(text: str, name: str) -> str | None:
    found = re.search(rf"""{name}["']?\s*[=:]\s*["'](\w*)""", text)
    return found[1] if found else None


def _fields(file: File, classes: dict[str, SgNode], name: str, prefix: str) -> Iterator[Read]:
    # Values may come from a call's arguments or from other sources, and then no variable is needed.
    is_fed = bool(re.search(rf"(?<!class ){name}\((?!{_OWN_OPTIONS})|customise_sources", file.text))
    body, delimiter = classes[name].field("body"), _option(file.text, "env_nested_delimiter")
    others = {other: definition for other, definition in classes.items() if other != name}
    for statement in body.named_children() if body else ():
        field = statement.named_children()[0] if statement.kind() == "expression_statement" else None
        if not (field and (annotation := field.field("type"))):
            continue
        if annotation.text() not in classes:
            yield from _field(file, field, prefix, is_fed=is_fed)
        elif delimiter and annotation.text() in others and "BaseSettings" not in others[annotation.text()].text():
            yield from _fields(file, others, annotation.text(), prefix + field.named_children()[0].text() + delimiter)


def _field(file: File, field: SgNode, prefix: str, *, is_fed: bool) -> Iterator[Read]:
    name, text, value = field.named_children()[0].text(), field.text(), field.field("right")
    if name.startswith(("_", "model_config")) or "ClassVar" in text:
        return
    alias = re.search(r"""\b(?:(?:validation_)?alias|env)=(?:AliasChoices\()?["'](\w+)""", text)
    is_field_call = value is not None and _NO_DEFAULT.match(value.text())
    has_default = (value and not is_field_call) or re.search(r"\bdefault(?:_factory)?=(?!\.\.\.)", text)
    is_uncertain = is_fed or "AliasChoices" in text or re.search(r"Optional\[|\| None|(?:Settings|Config)$", text)
    is_given = is_fed and re.search(rf"[(,]\s*{name}=|[\"']{name}[\"']:", file.text)
    need: Need = "defaulted" if has_default or is_given else "plain" if is_uncertain else "required"
    yield Read(file.path, line_of(field), (alias[1] if alias else prefix + name).upper(), need)
