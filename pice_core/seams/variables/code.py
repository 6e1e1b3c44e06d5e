"""The calls and subscripts by which code reads or sets variables. See rules/."""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from msgspec.structs import replace

from pice_core.seams.facts import Fact
from pice_core.seams.files import File
from pice_core.seams.patterns import Match, line_of, string_of
from pice_core.seams.readers.facts import Declared, Need, Read
from pice_core.seams.readers.values import VARIABLE_NAME
from pice_core.seams.regexes import regex
from pice_core.seams.syntax import assigned, function_around, name_of, option, pairs, positional, subject
from pice_core.seams.variables.facts import ConstantRead, Helper, HelperCall
from pice_core.seams.variables.mentions import LONG_NAME, SAYS_IT_IS_MISSING
from pice_core.seams.variables.spring import as_variable, placeholders
from pice_core.seams.variables.usage import NOTHING, STOPS, is_assigned_to, refuses_nothing, usage_of

if TYPE_CHECKING:
    from ast_grep_py import SgNode

_NAME = regex(r"[A-Za-z_]\w*")
_CONSTANT = regex(r"(?:\w+(?:\.|::))*([A-Z]\w+)(?:\.value|\.\w+\(\))?")
_BUILT_NAME = regex(
    r"""[&$]?(?P<alone>\w+)(?:\.\w+(?:\(\))?|\ as\ .+)?  # name, name.upper()
    |(?:&?format!\(|f)?["'`](?P<prefix>[A-Z_]+)
    (?:[$#]?\{(?P<inside>\w+)\}["'`]  # f"APP_{name}"
    |(?:\{\})?["']\ ?[+.,]\ ?\$?(?P<added>\w+))\)?  # "APP_" + name""",
    re.X,
)
_HOLDS_A_NAME = regex(r"(?i)key|name|var|env|^&?k$")
_ABOUT_VARIABLES = regex(r"(?i)env|requir|must|^get_?(?:str|int|bool|num)")
_DEMANDS_VARIABLES = regex(r"(?i)(?:requir|must|ensure|assert)\w*env|env\w*(?:requir|or_?(?:throw|fail|die|panic))")
_IS_OPT_IN = regex(r"(?i)(?:required|throw\w*|strict|raise\w*)\b[^,]*= ?false")
_DEFAULTS_TO_NOTHING = regex(r"= ?(?:None|nil|null)\b|\w\?:")
_GIVES_A_DEFAULT_FIRST = regex(r"(?i)\bif\b.*(?:default|fallback).*\s*return \$?(?:default|fallback)\w*[\s;}]*$")
_LOOP_CHARS = 600


def _need(match: Match, given: int = 1) -> Need:
    """`given` is how many arguments the call has when it has no default."""
    data, defaults = match.rule.data, positional(match.arguments)[given:]
    if block := match.arguments and match.node.field("block"):
        return "required" if STOPS.search(block.text()) else "defaulted"
    if flag := match.arguments and option(match, "required|optional"):
        return "required" if (flag[0] == "required") == (flag[1].text().lower() == "true") else "defaulted"
    if defaults or (match.arguments and option(match, "default|fallback|defaultValue")):
        is_nothing = any(NOTHING.fullmatch(default.text()) for default in defaults)
        return "required" if is_nothing and refuses_nothing(match.node) else "defaulted"
    return data.get("need") or usage_of(match.node, raises=data.get("raises", False), asks=data.get("asks", False))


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
    if is_assigned_to(match.node):
        yield from [Declared(file.path, match.line, name, "script")] if name else []
    elif name and _NAME.fullmatch(name):
        yield Read(file.path, line_of(key), name, _need(match))
    elif constant := _CONSTANT.fullmatch(key.text()):
        yield ConstantRead(file.path, line_of(key), constant[1], _need(match))
    elif name is None:
        yield from _looped_over(file, match, key)


def _looped_over(file: File, match: Match, key: "SgNode") -> Iterator[Read]:
    """The names in a list whose items are read in turn."""
    start, item = match.node.range().start.index, re.escape(key.text())
    binds = re.compile(rf"(?:\bfor(?:each)?\b[^\n]*?|\| ?)(?<!\w){item}\b|\({item}(?:: \w+)?\)? =>")
    loop = next((node for node in match.node.ancestors()[:9] if binds.search(node.text()[:_LOOP_CHARS])), None)
    if loop is None or not _NAME.fullmatch(key.text().lstrip("$")):
        return
    if "for" not in loop.kind():  # a block or a function, which is handed to the list
        loop = next((node for node in loop.ancestors()[:2] if "call" in node.kind()), loop)
    span = loop.range()
    is_comprehension = "comprehension" in loop.kind() or "generator" in loop.kind()
    spans = [(span.start.index, span.end.index if is_comprehension else start)]
    for word in set(_NAME.findall(file.code[slice(*spans[0])])):
        listing = rf"\b{word}\b(?::[^=\n]+)? *:?= *(?:\[\]string|%w|&|array|\w+\.of)?[(\[{{]([^)\]}}]*)"
        spans += [found.span(1)] if len(word) > 3 and (found := re.search(listing, file.code)) else []
    around = file.code[file.code.rfind("\n", 0, span.start.index) + 1 : span.end.index].lower()
    is_gathered = "required" in around or ("missing" in around and STOPS.search(file.code, start, start + _LOOP_CHARS))
    need = "required" if is_gathered else _need(match)
    for begin, end in spans:
        for found in LONG_NAME.finditer(file.code, begin, end):
            is_item = file.code[found.start() - 1] in "\"'" or "%w" in file.code[max(begin - 3, 0) : end]
            if is_item and not re.search("//|#", file.code[begin : found.start()].rpartition("\n")[2]):
                yield Read(file.path, file.code.count("\n", 0, found.start()) + 1, found[0], need)


def _helper(file: File, match: Match, key: "SgNode", through: str = "") -> Helper | None:
    """The function around a read, if the variable's name is its parameter."""
    built = _BUILT_NAME.fullmatch(key.text())
    function = function_around(match.node) if built else None
    parameters = function and (function.field("parameters") or function.field("parameter"))
    if not (built and function and parameters and name_of(function)):
        return None
    names = re.findall(r"\w+", parameters.text())
    if (built["inside"] or built["added"] or built["alone"]) not in names:
        return None
    need, body = _need(match), function.text()
    if need != "required" and _IS_OPT_IN.search(parameters.text()):
        need = "tested"
    elif refuses_nothing(match.node) or (need in ("tested", "defaulted") and _stops_if_missing(body)):
        need = "required"  # unless its caller gives the default
    elif need == "defaulted" and _DEFAULTS_TO_NOTHING.search(parameters.text()):
        is_passed_on = any(argument.text().lstrip("$") in names for argument in positional(match.arguments)[1:])
        need = "plain" if is_passed_on else need
    elif need in ("plain", "sometimes"):
        need = "required" if _stops_if_missing(body) else match.rule.data.get("library", need)
    return Helper(file.path, match.line, name_of(function), need, through, built["prefix"] or "")


def _stops_if_missing(body: str) -> bool:
    return any(
        SAYS_IT_IS_MISSING.search(body, stop.end(), stop.end() + 200)
        or _GIVES_A_DEFAULT_FIRST.search(body[: stop.start()])
        for stop in STOPS.finditer(body)
    )


def helper_call(file: File, match: Match) -> Iterator[Fact]:
    library = match.rule.data.get("library")
    callee = re.split(r"[^\w!]+", match.callee.partition("<")[0].rstrip(":"))[-1]
    arguments = positional(match.arguments)
    if _DEMANDS_VARIABLES.search(callee):  # perhaps a library's, and perhaps of several
        library, names = "required", [string_of(argument) or "" for argument in arguments]
        if len(names) > 1 and all(map(LONG_NAME.fullmatch, names)):
            yield from (
                Read(file.path, line_of(at), name, "required") for at, name in zip(arguments, names, strict=True)
            )
            return
    for position, argument in enumerate(arguments[:2]):
        key = string_of(argument) or ""
        name = key.upper() if match.rule.data.get("any_case") else key
        if (_NAME if "Env" in callee and not position else VARIABLE_NAME).fullmatch(name):
            # A key in lower case may as well come from a flag or a config file.
            need = _need(match, position + 1) if key == name else "defaulted"
            yield HelperCall(file.path, line_of(argument), callee, name, need, library)
            return
        if position or key:
            continue
        if constant := _CONSTANT.fullmatch(argument.text()):
            if library or _ABOUT_VARIABLES.search(callee):
                yield HelperCall(file.path, line_of(argument), callee, "", _need(match), library, constant[1])
        elif _HOLDS_A_NAME.search(argument.text()):
            yield from filter(None, [_helper(file, match, argument, "" if library else callee)])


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


def flag(file: File, match: Match) -> Iterator[Read]:
    """One of urfave/cli's, which a variable may set."""
    text = match.node.text()
    if named := re.search(r'EnvVars?\b[^"]*"(\w+)"', text):
        is_required = re.search(r"Required: +true", text)
        yield Read(file.path, match.line, named[1], "required" if is_required else "defaulted")


def spring_value(file: File, match: Match) -> Iterator[Read]:
    """A bean that exists only under some condition may never ask for its values."""
    is_conditional = file.mentions("@(?:ConditionalOn|Requires|Profile)")
    for read in placeholders(file.path, match.line, match.node.text().replace("\\$", "$")):
        yield replace(read, need="sometimes") if is_conditional and read.need == "required" else read


def java_property(file: File, match: Match) -> Iterator[Read]:
    """One that Spring's `Environment` or MicroProfile's `@ConfigProperty` looks up by name."""
    if name := string_of(subject(match)):
        is_optional = "Optional" in file.code[match.node.range().end.index :][:200].partition(";")[0].partition(",")[0]
        need = "defaulted" if is_optional else _need(match)
        yield Read(file.path, match.line, as_variable(name), need, spelled="" if name.isupper() else name)
