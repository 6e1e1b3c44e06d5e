"""The keys of a file of settings, and the places that look one up by its path."""

import re
from collections.abc import Iterator

from pice_core.seams.readers.facts import Need
from pice_core.seams.regexes import regex
from pice_core.seams.text import Text
from pice_core.seams.variables.facts import Lookup, SettingKeys

KEYWORDS = {"config(", "onfig.get", "onfig::get", "onfig()->", "ervice.get", "viper.Get"}
_MODIFIERS = r"(?:(?:pub|private|protected|public|final|readonly|static|val|var|string|integer|boolean)\ +)*"
_TAG = r'(?:mapstructure|koanf|yaml|toml|envconfig):"'
_KEY = regex(
    rf"""^(?P<indent>[ \t]*){_MODIFIERS}(?:
        (?:type|struct|class|record)\ (?P<holder>\w+)
        |\w+\ +[\w.*\[\]]+\ +`[^`\n]*?{_TAG}(?P<tag>\w+)
        |(?:[A-Za-z][\w<>,]*\ (?=\w+(?:;|\ =)))?[:"']?(?P<name>[A-Za-z][\w.-]{{0,63}})["']?
            (?:\??\ *[:=;]|\ +[*\[\]]*\w[\w.\[\]]*(?:\ +[`{{]|$)))  # with its value or its type
    |^\[(?P<table>[\w.-]+)\]
    |["'](?P<quoted>[a-z][a-zA-Z0-9]*[._-][\w.-]+)(?=["'])""",
    re.M | re.X,
)
_IS_WHOLE = regex(r"[,;]\s*(?://.*|#.*)?$")  # so that what follows is not inside it, however it is indented
_RECORD = regex(r"record \w+\(([^{]*)")
_COMPONENT = regex(r"[\w>] (\w+)\s*[,)]")
_LOOKUPS = (
    regex(
        r"""onfig(?<=[cC]onfig)\w*(?:(?:\(\)->|::|\.)\w+(?:<[^()]*>)?)?\(\s*["']([\w-]+(?:\.[\w-]+)+)["'](, ?[^{\s])?"""
    ),
    regex(r"""viper\.Get\w*\("([\w.-]+)"()"""),
    regex(r"\.Values\.([\w.]+)()"),
)
_IS_OPTIONAL = regex(r"\b(?:if|with|default|range|or|toYaml)\b|\?\?|\|\|")


def read_keys(text: Text) -> Iterator[SettingKeys]:
    """A key's path is made of those above it that are indented less."""
    names, lines = [], []
    above: list[tuple[int, str]] = []
    for found in text.find(_KEY):
        if found["quoted"]:
            names.append(found["quoted"])
        else:
            depth = -1 if found["table"] else len(found["indent"])
            name = found["holder"] or found["tag"] or found["name"] or found["table"]
            above = [each for each in above if each[0] < depth]
            names.append(".".join([*(name for _, name in above), name]))
            above += [] if _IS_WHOLE.search(text.after(found.start())) and text.file.language else [(depth, name)]
        lines.append(text.file.line_at(found.end() - 1))
    for record in text.find(_RECORD) if text.file.language == "java" else ():
        for found in _COMPONENT.finditer(text.whole, *record.span(1)):
            names.append(found[1])
            lines.append(text.file.line_at(found.start(1)))
    if names:
        yield SettingKeys(text.file.path, 1, names, lines)


def read_lookups(text: Text) -> Iterator[Lookup]:
    for found in (found for pattern in _LOOKUPS for found in text.find(pattern)):
        line = text.before(found.start()) + text.after(found.end())
        is_optional = found[2] or _IS_OPTIONAL.search(line)
        need: Need = "required" if 'required "' in line else "defaulted" if is_optional else "plain"
        yield Lookup(*text.place(found.start(1)), found[1], need)
