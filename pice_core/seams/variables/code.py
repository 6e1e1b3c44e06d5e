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
from pice_core.seams.syntax import assigned, pairs, subject
from pice_core.seams.variables.facts import ConstantRead
from pice_core.seams.variables.helpers import CONSTANT, IDENTIFIER, helper_around
from pice_core.seams.variables.mentions import LONG_NAME
from pice_core.seams.variables.spring import as_variable, placeholders
from pice_core.seams.variables.usage import STOPS, is_assigned_to, need_of

if TYPE_CHECKING:
    from ast_grep_py import SgNode

_LOOP_CHARS = 600


def read(file: File, match: Match) -> Iterator[Fact]:
    if (key := subject(match)) is None:
        return
    name = key.text() if key.kind() == "property_identifier" else string_of(key)
    if name is None and (helper := helper_around(file, match, key)):
        yield helper
        return
    if name is None and key.kind() in ("identifier", "variable_name", "constant", "name"):
        value = assigned(file, key.text()) or ""
        name = value[1:-1] if value[:1] in ("'", '"') else None
    if is_assigned_to(match.node):
        yield from [Declared(file.path, match.line, name, "script")] if name else []
    elif name and IDENTIFIER.fullmatch(name):
        yield Read(file.path, line_of(key), name, need_of(match))
    elif constant := CONSTANT.fullmatch(key.text()):
        yield ConstantRead(file.path, line_of(key), constant[1], need_of(match))
    elif name is None:
        yield from _looped_over(file, match, key)


def _looped_over(file: File, match: Match, key: SgNode) -> Iterator[Read]:
    """The names in a list whose items are read in turn."""
    start, item = match.node.range().start.index, re.escape(key.text())
    binds = re.compile(rf"(?:\bfor(?:each)?\b[^\n]*?|\| ?)(?<!\w){item}\b|\({item}(?:: \w+)?\)? =>")
    loop = next((node for node in match.node.ancestors()[:9] if binds.search(node.text()[:_LOOP_CHARS])), None)
    if loop is None or not IDENTIFIER.fullmatch(key.text().lstrip("$")):
        return
    if "for" not in loop.kind():  # a block or a function, which is handed to the list
        loop = next((node for node in loop.ancestors()[:2] if "call" in node.kind()), loop)
    span = loop.range()
    is_comprehension = "comprehension" in loop.kind() or "generator" in loop.kind()
    spans = [(span.start.index, span.end.index if is_comprehension else start)]
    for word in set(IDENTIFIER.findall(file.code[slice(*spans[0])])):
        listing = rf"\b{word}\b(?::[^=\n]+)? *:?= *(?:\[\]string|%w|&|array|\w+\.of)?[(\[{{]([^)\]}}]*)"
        spans += [found.span(1)] if len(word) > 3 and (found := re.search(listing, file.code)) else []
    around = file.code[file.code.rfind("\n", 0, span.start.index) + 1 : span.end.index].lower()
    is_gathered = "required" in around or ("missing" in around and STOPS.search(file.code, start, start + _LOOP_CHARS))
    need = "required" if is_gathered else need_of(match)
    for begin, end in spans:
        for found in LONG_NAME.finditer(file.code, begin, end):
            is_item = file.code[found.start() - 1] in "\"'" or "%w" in file.code[max(begin - 3, 0) : end]
            if is_item and not re.search("//|#", file.code[begin : found.start()].rpartition("\n")[2]):
                yield Read(file.path, file.code.count("\n", 0, found.start()) + 1, found[0], need)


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
        if "comment" not in item.kind() and (name := IDENTIFIER.match(item.text())):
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
        need = "defaulted" if is_optional else need_of(match)
        yield Read(file.path, match.line, as_variable(name), need, spelled="" if name.isupper() else name)
