"""The keys of a file of settings, and the places that look one up by its path."""

import re
from collections.abc import Iterator

from pice_core.seams.text import Text
from pice_core.seams.variables.facts import Lookup, SettingKeys

KEYWORDS = {"config(", "onfig.get", "onfig::get", "onfig()->", "ervice.get", "viper.Get"}
_MODIFIERS = r"(?:(?:pub|private|protected|public|final|readonly|static|val|var|string|integer|boolean)\ +)*"
_KEY = re.compile(
    rf"""^(?P<indent>[ \t]*){_MODIFIERS}(?:[A-Za-z][\w<>,]*\ (?=\w+(?:;|\ =)))?
        [:"']?(?P<name>[A-Za-z][\w.-]{{0,63}})["']?
        (?:\??\ *[:=;]|\ +[\w.*\[\]]+(?:\ +`|$))  # a key or a field, with its value or its type
    |^\[(?P<name_of_table>[\w.-]+)\]
    |(?:["'](?=[a-z][a-zA-Z0-9]*[._-][\w.-]+["'])|(?:mapstructure|koanf|yaml|toml|env|envconfig):")(?P<quoted>[\w.-]+)""",
    re.M | re.X,
)
_LOOKUPS = (
    re.compile(
        r"""onfig(?<=[cC]onfig)\w*(?:(?:\(\)->|::|\.)\w+(?:<[^()]*>)?)?\(\s*["']([\w-]+(?:\.[\w-]+)+)["'](, ?[^{\s])?"""
    ),
    re.compile(r"""viper\.Get\w*\("([\w.-]+)"()"""),
    re.compile(r"\.Values\.([\w.]+)()"),
)
_IS_OPTIONAL = re.compile(r"\b(?:if|with|default|range|or|toYaml)\b|\?\?|\|\|")


def read_keys(text: Text) -> Iterator[SettingKeys]:
    """A key's path is made of those above it that are indented less."""
    names, lines = [], []
    above: list[tuple[int, str]] = []
    for found in text.find(_KEY):
        if found["quoted"]:
            names.append(found["quoted"])
        else:
            depth = len(found["indent"]) if found["name"] else -1
            above = [*(each for each in above if each[0] < depth), (depth, found["name"] or found["name_of_table"])]
            names.append(".".join(name for _, name in above))
        lines.append(text.file.line_at(found.end() - 1))
    if names:
        yield SettingKeys(text.file.path, 1, names, lines)


def read_lookups(text: Text) -> Iterator[Lookup]:
    for found in (found for pattern in _LOOKUPS for found in text.find(pattern)):
        is_optional = found[2] or _IS_OPTIONAL.search(text.before(found.start()) + text.after(found.end()))
        yield Lookup(*text.place(found.start(1)), found[1], bool(is_optional))
