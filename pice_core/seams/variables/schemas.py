"""Classes, structs and validation schemas that a library fills from the environment. See rules/."""

import re
from collections.abc import Iterator
from itertools import takewhile
from typing import TYPE_CHECKING

from pice_core.seams.files import File
from pice_core.seams.identifiers import words_of
from pice_core.seams.patterns import Match, line_of
from pice_core.seams.readers.facts import Need, Read
from pice_core.seams.readers.values import VARIABLE_NAME
from pice_core.seams.regexes import regex
from pice_core.seams.syntax import name_of
from pice_core.seams.variables.facts import Field
from pice_core.seams.variables.spring import as_variable

if TYPE_CHECKING:
    from ast_grep_py import SgNode

_STRING = regex(r"""'[^'\n]*'|"[^"\n]*"|`[^`]*`|//.*""")
_SCHEMA = regex(
    r"(?:z|zod|[jJ]oi|[yY]up|v|t|Type|Env\.schema)\s*\.|(?:str|num|bool|port|url|host|email|json)\(|required|nonEmpty"
)
_OPTIONAL = regex(
    r"(?i)optional|nullish|\b(?:default\w*|prefault|catch|devDefault|requiredIf|when|fallback|undefined)\b|coerce.boolean"
)
_TAG = regex(r'([\w-]+):"([^"]*)"')
_GO_PREFIX = regex(r'(?:envconfig\.\w*Process\(|(?:Options\{\s*Prefix: *|PrefixLookuper\()(?="\w+_"))"(\w+?)_?"')


def validated(file: File, match: Match) -> Iterator[Read]:
    """An entry of a zod, Joi, yup, valibot, TypeBox, AdonisJS or envalid schema, or of a part that it names."""
    name, schema = match.text("NAME").strip("\"'"), match.text("VALUE")
    if not _SCHEMA.match(schema) and (part := re.match(r"[a-z]\w+(?=$|\.)", schema)):
        definition = re.search(rf"const {part[0]} = (.*(?:\n .*)*)", file.code)
        schema = definition[1] + schema[part.end() :] if definition else ""
    if _SCHEMA.match(schema := _STRING.sub("", schema)):
        is_opt_in = re.match(r"(?i)(?:joi|yup)\b", schema) and "required" not in schema
        is_partial = file.code.startswith(").partial(", match.node.ancestors()[0].range().end.index)
        is_optional = is_opt_in or is_partial or _OPTIONAL.search(schema)
        yield Read(file.path, match.line, name, "defaulted" if is_optional else "required")


def decorated(file: File, match: Match) -> Iterator[Read]:
    """A property of a class-validator class."""
    name, text, value = match.text("NAME"), match.node.text(), match.node.field("value")
    has_default = value and not re.fullmatch(rf"[\w.]+\.{name}(?: \?\? ['\"]{{2}}|!)?", value.text())
    is_optional = has_default or re.search(r"@IsOptional|@ValidateIf", text) or f"{name}?" in text
    yield Read(file.path, line_of(match.get("NAME") or match.node), name, "defaulted" if is_optional else "required")


def tagged(file: File, match: Match) -> Iterator[Read | Field]:
    """A field of a Go struct."""
    tags, (field, _, struct, *_) = dict(_TAG.findall(match.node.text())), match.node.ancestors()
    name, *flags = (tags.get("env") or tags.get("envconfig") or tags.get("mapstructure") or "").split(",")
    if not name and file.holds("envconfig.") and tags.keys() & {"required", "split_words"}:
        name = ("_" if "split_words" in tags else "").join(words_of(name_of(field))).upper()
    if not VARIABLE_NAME.fullmatch(name):
        return
    switches = [key for key, value in tags.items() if value != "false"]
    words = " ".join([*flags, *switches, *tags.get("validate", "").split(",")]).lower()
    is_required = re.search(r"required(?!_)|notempty", words)
    need: Need = "defaulted" if "default" in words else "required" if is_required else "plain"
    if need == "plain" and "mapstructure" not in tags:  # its library has a way to say `required`
        need = "tested"
    key = (tags.get("yaml") or tags.get("toml") or tags.get("json") or "").partition(",")[0]
    if (prefix := _go_prefix(file, struct)) or key or file.mentions("nv-?[pP]refix|prefix="):
        yield Field(file.path, match.line, name, need, prefix, key)
    else:
        yield Read(file.path, match.line, name, need)


def _go_prefix(file: File, struct: SgNode) -> str:
    """That of the whole, and that of the field which holds this struct."""
    owner = struct.parent() or struct
    holder = re.search(rf"\w+ +\*?{name_of(owner)} +(`.*)", file.code) if owner.kind() == "type_spec" else None
    tag = holder[1] if holder else owner.text().rpartition("}")[2]
    own, whole = re.search(r'(?i:env-?prefix:"|prefix=|envconfig:")(\w+?)_?\b', tag), _GO_PREFIX.search(file.code)
    return "".join(f"{found[1].upper()}_" for found in (whole, own) if found)


def derived(file: File, match: Match) -> Iterator[Read]:
    """A field of a Rust struct that clap, envconfig or envy fills. `$NAME` is the field's."""
    above = takewhile(lambda node: node.kind() != "field_declaration", match.node.prev_all())
    attributes = " ".join(node.text() for node in above if node.kind() == "attribute_item")
    envy, struct = re.search(r'envy::(?:from_env|prefixed\("(\w+)")', file.text), name_of(match.node.ancestors()[1])
    is_envy = (
        envy and struct and re.search(rf"from_env::<{struct}>|\b{struct}\b[^;\n]*(?:\n.*){{0,3}}envy::", file.text)
    )
    if is_envy or re.search(r"#\[(?:(?:clap|arg|structopt)\(.*?\benv\b|envconfig\(from)", attributes, re.S):
        named = re.search(r'\b(?:env|from|rename) = "(\w+)"', attributes)
        is_optional = "default" in attributes or re.search(r"Option<|Vec<|: bool", match.node.text())
        name = ((envy and is_envy and envy[1]) or "") + (named[1] if named else match.text("NAME"))
        yield Read(file.path, match.line, name.upper(), "defaulted" if is_optional else "required")


def constrained(file: File, match: Match) -> Iterator[Read]:
    """A field or component that Spring's `@ConfigurationProperties` fills, and that must not be empty."""
    owners = [node for node in match.node.ancestors() if node.kind() in ("class_declaration", "record_declaration")]
    prefix = len(owners) == 1 and re.search(r'@ConfigurationProperties\([^")]*"([\w.-]+)"', owners[0].text())
    field = re.search(r"(\w+);?$", match.node.text())
    if prefix and field and not re.search(r"=[^)]*$|@DefaultValue", match.node.text()):
        spelled = f"{prefix[1]}.{'-'.join(words_of(field[1]))}"
        yield Read(
            file.path, file.line_at(match.node.range().end.index), as_variable(spelled), "required", spelled=spelled
        )


def configured(file: File, match: Match) -> Iterator[Read]:
    """django-configurations: `NAME = values.SecretValue()`."""
    value = match.text("VALUE")
    is_required = "SecretValue" in value or "environ_required=True" in value
    named, prefix = re.search(r"environ_name=.(\w+)", value), re.search(r"environ_prefix=(?:None|.(\w*))", value)
    start = "DJANGO_" if not prefix else f"{prefix[1]}_" if prefix[1] else ""
    name = start + (named[1] if named else match.text("NAME"))
    yield Read(file.path, match.line, name, "required" if is_required else "defaulted")
