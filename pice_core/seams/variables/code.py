"""The environment variables that code reads or sets."""

import re
from collections.abc import Iterator
from itertools import takewhile
from typing import TYPE_CHECKING

from msgspec.structs import replace

from pice_core.seams.code.syntax import (
    assigned,
    constant_in,
    function_around,
    name_of,
    option,
    pairs,
    positional,
    subject,
)
from pice_core.seams.facts import Fact
from pice_core.seams.files import File
from pice_core.seams.patterns import Match, line_of, string_of
from pice_core.seams.readers.config_files import placeholders
from pice_core.seams.readers.facts import Declared, Need, Read
from pice_core.seams.readers.values import VARIABLE_NAME
from pice_core.seams.variables.facts import ConstantRead, Helper, HelperCall
from pice_core.seams.variables.usage import is_assigned_to, is_kept, usage_of

if TYPE_CHECKING:
    from ast_grep_py import SgNode

_NAME = re.compile(r"[A-Za-z_]\w*")
_DEFAULT_OPTIONS = "default|fallback|defaultValue"
_OPTIONAL = re.compile(r"\b(?:optional|nullish|default|prefault|catch|devDefault|requiredIf|when)\b", re.I)
# `name`, `name.upper()`, `"APP_" + name` and `f"APP_{name}"`
_BUILT_NAME = re.compile(
    r"""[&$]?(?P<alone>\w+)(?:\.\w+(?:\(\))?|\ as\ .+)?
    |(?:&?format!\(|f)?["'`](?P<prefix>[A-Z_]+)(?:[$#]?\{(?P<inside>\w+)\}["'`]|(?:\{\})?["']\ ?[+.,]\ ?\$?(?P<added>\w+))\)?""",
    re.X,
)
_PARAMETER = re.compile(r"(?i)key|name|var|env|^&?k$")
_STOPS_IF_MISSING = re.compile(
    r"(?:throw|raise|panic|Fatal|bail|abort|Errorf|anyhow!|context)[^;]{0,200}?"
    r"(?i:required|missing|not (?:set|defined|found|configured|present)|must be (?:set|def|prov)|undefined|unset|set the)"
)
_IS_OPT_IN = re.compile(r"(?i)(?:required|throw\w*|strict|raise\w*)\b[^,]*= ?false")
_DEFAULTS_TO_NOTHING = re.compile(r"= ?(?:None|nil|null)\b|\w\?:")
_TAG = re.compile(r'(\w+):"([^"]*)"')


def _need(match: Match, given: int = 1) -> Need:
    """`given` is how many arguments the call has when it has no default."""
    data = match.rule.data
    has_default = len(positional(match.arguments)) > given or (match.arguments and option(match, _DEFAULT_OPTIONS))
    if block := match.arguments and match.node.field("block"):
        return "required" if "raise" in block.text() or "abort" in block.text() else "defaulted"
    if has_default:
        # A default of nothing, which the code then refuses, is none.
        is_nothing = any(default.text() in ("None", "nil", "null") for default in positional(match.arguments)[given:])
        is_refused = is_nothing and is_kept(match.node) and usage_of(match.node) == "required"
        return "required" if is_refused else "defaulted"
    return data.get("need") or usage_of(match.node, raises=data.get("raises", False))


def read(file: File, match: Match) -> Iterator[Fact]:
    if (key := subject(match)) is None:
        return
    name = key.text() if key.kind() == "property_identifier" else string_of(key)
    if name is None and (helper := _helper(file, match, key)):
        yield helper
        return
    if name is None and key.kind() in ("identifier", "variable_name", "constant", "name"):
        value = assigned(file, key.text()) or ""
        name = value[1:-1] if value[:1] in ("'", '"') else None
    if name and _NAME.fullmatch(name):
        if is_assigned_to(match.node):
            yield Declared(file.path, match.line, name, "script")
        else:
            yield Read(file.path, line_of(key), name, _need(match))
    elif (constant := constant_in(key.text())) and not is_assigned_to(match.node):
        yield ConstantRead(file.path, line_of(key), constant, _need(match))


def _helper(file: File, match: Match, key: "SgNode", through: str = "") -> Helper | None:
    """The function around a read, if the variable's name is its parameter."""
    built = _BUILT_NAME.fullmatch(key.text())
    function = function_around(match.node) if built else None
    parameters = function and (function.field("parameters") or function.field("parameter"))
    if not (built and function and parameters and name_of(function)):
        return None
    names = re.findall(r"\w+", parameters.text())
    if not (parameter := built["inside"] or built["added"] or built["alone"]) or parameter not in names:
        return None
    need = _need(match)
    passed_on = [argument.text().lstrip("$") for argument in positional(match.arguments)[1:]]
    if _STOPS_IF_MISSING.search(function.text()):
        need = "plain" if _IS_OPT_IN.search(parameters.text()) else "required"
    elif need == "defaulted" and passed_on and passed_on[0] in names and _DEFAULTS_TO_NOTHING.search(parameters.text()):
        need = "plain"  # a caller that gives no default has none
    return Helper(file.path, match.line, name_of(function), need, through, built["prefix"] or "")


def _callee(match: Match) -> str:
    return re.split(r"[^\w!]+", match.callee.partition("<")[0].rstrip(":"))[-1]


def helper_call(file: File, match: Match) -> Iterator[Fact]:
    library = match.rule.data.get("library")
    for position, argument in enumerate(positional(match.arguments)[:2]):
        key = string_of(argument) or ""
        if VARIABLE_NAME.fullmatch(name := key.upper() if match.rule.data.get("any_case") else key):
            # A key in lower case may as well come from a flag or a config file.
            need = _need(match, position + 1) if key == name else "defaulted"
            yield HelperCall(file.path, line_of(argument), _callee(match), name, need, library)
            return
        if position == 0 and not key and (constant := constant_in(argument.text())):
            yield HelperCall(file.path, line_of(argument), _callee(match), f".{constant}", _need(match), library)
        elif position == 0 and not key and _PARAMETER.search(argument.text()):
            if helper := _helper(file, match, argument, "" if library else _callee(match)):
                yield replace(helper, need=library) if library and helper.need == "plain" else helper


def sets(file: File, match: Match) -> Iterator[Declared]:
    key = subject(match)
    if key and VARIABLE_NAME.fullmatch(name := key.text().strip("\"'").partition("=")[0]):
        yield Declared(file.path, line_of(key), name, match.rule.data.get("origin", "script"))


def sets_each(file: File, match: Match) -> Iterator[Declared]:
    """The keys of a literal, such as `env` in next.config.js."""
    keys = [(name, line_of(value)) for name, value in pairs(match.node, 2)]
    keys += (
        [(node.text(), line_of(node)) for node in match.node.find_all(kind="shorthand_property_identifier")]
        if file.language == "javascript"
        else []
    )
    return (Declared(file.path, line, name.rpartition(".")[2], "platform") for name, line in keys)


def listed(file: File, match: Match) -> Iterator[Read]:
    """Each name in a list of those that must be set, or in an import."""
    for item in match.node.named_children():
        words = re.findall(r"\w+", item.text())
        if words and "comment" not in item.kind() and VARIABLE_NAME.fullmatch(words[0]):
            yield Read(file.path, line_of(item), words[0], "required")


def destructured(file: File, match: Match) -> Iterator[Read]:
    for item in match.node.named_children():
        if "comment" not in item.kind() and (name := _NAME.match(item.text())):
            need: Need = "defaulted" if "=" in item.text() else "plain"
            if re.search(rf"if \([^)]*!{name[0]}\b[^{{;]*\{{?\s*throw", file.code):
                need = "required"
            elif re.search(rf"(?:if \(|!){name[0]}\b|\b{name[0]} *(?:\|\||&&|\?|[!=]=)", file.code):
                need = "tested"
            yield Read(file.path, line_of(item), name[0], need)


def validated(file: File, match: Match) -> Iterator[Read]:
    """An entry of a zod, Joi, yup, valibot or envalid schema."""
    name, schema = match.text("NAME").strip("\"'"), match.text("VALUE")
    is_opt_in = re.match(r"(?:joi|yup)\b", schema, re.I) and "required" not in schema
    is_optional = is_opt_in or _OPTIONAL.search(schema) or "coerce.boolean" in schema
    yield Read(file.path, match.line, name, "defaulted" if is_optional else "required")


def tagged(file: File, match: Match) -> Iterator[Read]:
    """A field of a Go struct that a library fills from the environment."""
    tags = dict(_TAG.findall(match.node.text()))
    name, *flags = (tags.get("env") or tags.get("envconfig") or tags.get("mapstructure") or "").split(",")
    if not VARIABLE_NAME.fullmatch(name):
        return
    words = " ".join([*flags, *(key for key, value in tags.items() if value != "false")]).lower()
    need: Need = "defaulted" if "default" in words else "required" if re.search("required|notempty", words) else "plain"
    if need == "plain" and "mapstructure" not in tags:  # its library has a way to say `required`
        need = "tested"
    # With a prefix, the name in the tag is only the end of the variable's.
    has_prefix = re.search(r'envPrefix|[Pp]refix[:=(]|Process\("\w', file.text)
    yield Read(file.path, match.line, name, "tested" if has_prefix else need)


def decorated(file: File, match: Match) -> Iterator[Read]:
    """A property of a class-validator class."""
    text = match.node.text()
    is_optional = (
        re.search(r"@IsOptional|@ValidateIf", text) or match.node.field("value") or f"{match.text('NAME')}?" in text
    )
    yield Read(
        file.path,
        line_of(match.get("NAME") or match.node),
        match.text("NAME"),
        "defaulted" if is_optional else "required",
    )


def derived(file: File, match: Match) -> Iterator[Read]:
    """A field of a Rust struct that clap, envconfig or envy fills. `$NAME` is the field's."""
    above = takewhile(lambda node: node.kind() != "field_declaration", match.node.prev_all())
    attributes = " ".join(node.text() for node in above if node.kind() == "attribute_item")
    is_envy = (
        "envy::from_env" in file.text
        and (struct := match.node.ancestors()[1].field("name"))
        and re.search(rf"from_env::<{struct.text()}>|\b{struct.text()}\b[^;\n]*(?:\n.*)?envy::from_env", file.text)
    )
    if is_envy or re.search(r"#\[(?:(?:clap|arg|structopt)\(.*?\benv\b|envconfig\(from)", attributes, re.S):
        named = re.search(r'\b(?:env|from|rename) = "(\w+)"', attributes)
        is_optional = "default" in attributes or re.search(r"Option<|Vec<|: bool", match.node.text())
        name = named[1] if named else match.text("NAME")
        yield Read(file.path, match.line, name.upper(), "defaulted" if is_optional else "required")


def spring_value(file: File, match: Match) -> Iterator[Read]:
    return placeholders(file.path, match.line, match.node.text().replace("\\$", "$"))


def settings_classes(file: File, match: Match) -> Iterator[Read]:
    """pydantic's: each field is a variable. `match` is the module, as one class may extend another."""
    classes = match.node.find_all(kind="class_definition")
    names = {name_of(definition) for definition in classes}
    prefixes = {"BaseSettings": ""}
    for definition in classes:
        bases = [base.text().rpartition(".")[2] for base in positional(definition.field("superclasses"))]
        inherited, body = [prefixes[base] for base in bases if base in prefixes], definition.field("body")
        if not (inherited and body):
            continue
        own = re.search(r"""env_prefix["']?\s*[=:]\s*["'](\w*)""", definition.text())
        prefixes[name_of(definition)] = prefix = own[1] if own else inherited[0]
        # Values may come from a call's arguments or from other sources, and then no variable is needed.
        is_fed = re.search(rf"(?<!class ){name_of(definition)}\((?!\s*(?:\)|_env))|customise_sources", file.text)
        for statement in body.named_children():
            field = statement.named_children()[0] if statement.kind() == "expression_statement" else None
            if field and (annotation := field.field("type")) and annotation.text() not in names:
                yield from _field(file, field, prefix, is_fed=bool(is_fed))


def _field(file: File, field: "SgNode", prefix: str, *, is_fed: bool) -> Iterator[Read]:
    name, text, value = field.named_children()[0].text(), field.text(), field.field("right")
    if name.startswith(("_", "model_config")) or "ClassVar" in text:
        return
    alias = re.search(r"""\b(?:(?:validation_)?alias|env)=(?:AliasChoices\()?["'](\w+)""", text)
    is_field_call = value is not None and re.match(r"(?:pydantic\.)?Field\(\s*(?:\.\.\.|\)|\w+=)", value.text())
    has_default = (value and not is_field_call) or re.search(r"\bdefault(?:_factory)?=(?!\.\.\.)", text)
    is_uncertain = is_fed or "AliasChoices" in text or re.search(r"Optional\[|\| None|(?:Settings|Config)$", text)
    need: Need = "defaulted" if has_default else "plain" if is_uncertain else "required"
    yield Read(file.path, line_of(field), (alias[1] if alias else prefix + name).upper(), need)
