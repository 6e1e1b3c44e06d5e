"""Variables' names wherever they are spelled, for the readers that no rule knows."""

import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path

import msgspec

from pice_core.seams.keywords import Keywords
from pice_core.seams.patterns import load_data
from pice_core.seams.readers.facts import Need
from pice_core.seams.text import Text
from pice_core.seams.variables.facts import Mention, SettingKeys

_VARIABLE = r"(?P<name>[A-Z][A-Z0-9_]{2,63})"
REFERENCE = re.compile(rf"\$(?<![$\\]\$)(?:\{{|\(|ENV\{{)?{_VARIABLE}\b(?P<operator>:?[-=?+]|:)?")
_PLACEHOLDER = re.compile(rf"%(?:env\((?:\w*:)*|\(ENV_){_VARIABLE}\)")
_QUOTED = [re.compile(rf"{quote}{_VARIABLE}(?:,\w[\w,=]*)?{quote}") for quote in "\"'"]  # one each is the faster
_OF_AN_OBJECT = re.compile(rf"nv(?<=[eE]nv)(?:[vV]ars|ironment)?[?!]?(?:\.|::|:){_VARIABLE}\b")
_ACCESSOR = re.compile(
    r"""(?<!\w)(\w+)!?["']?(?:(?:::)?<[^()]*>|\s*:\s*[\w&' ]+?(?=\s*=)| string)?\s*([(\[]|:?=>?|:)\s*$"""
)
_ABOUT_SETTINGS = re.compile(r"env|config|setting", re.I)
_HAS_DEFAULT = re.compile(
    r"""["']?(?:, *[^\s)]|[)\]]* *(?:\|\||\?[?: ]|or\b|\{|do\b|[!=]=))|.*(?i:default|optional|unwrap_or)"""
)
_LOCAL_HOST = re.compile(r"localhost|127\.0\.0\.1")
_KEY = re.compile(
    r"""^[ \t]*(?:(?:pub|private|protected|public|final|readonly|static|val|var|string|integer|boolean)\ +)*
    (?:[A-Za-z][\w<>,]*\ (?=\w+(?:;|\ =)))?[:"']?(?P<field>[A-Za-z][\w.-]{1,63})["']?(?:\??\ *[:=;]|\ +[\w.*\[\]]+(?:\ +`|$))
    |["'](?P<quoted>[a-z][a-zA-Z0-9]*(?:[._-][a-zA-Z0-9]+)+)["']
    |(?:mapstructure|koanf|yaml|toml|env|envconfig):"(?P<tag>\w+)""",
    re.M | re.X,
)


class _Library(msgspec.Struct, forbid_unknown_fields=True):
    holds: list[str]
    reads: list[str]


@cache
def _libraries() -> tuple[list[_Library], Keywords]:
    libraries = load_data(Path(__file__).with_name("libraries.yaml"), list[_Library])
    return libraries, Keywords(word for library in libraries for word in library.holds)


def read_in_code(text: Text) -> Iterator[Mention]:
    for found in (found for pattern in (*_QUOTED, _OF_AN_OBJECT) for found in text.find(pattern)):
        name, before = found["name"], text.before(found.start())
        if "_" in name or found.re is _OF_AN_OBJECT or _ABOUT_SETTINGS.search(before):
            after = text.after(found.end("name"))
            need: Need = "defaulted" if _HAS_DEFAULT.match(after) else "plain"
            lead = _ACCESSOR.search(before[-80:])
            accessor = lead[1] + (lead[2] if lead[2] in "([" else "=") if lead else ""
            yield Mention(*text.place(found.start()), name, need, accessor, bool(_LOCAL_HOST.search(after)))


def read_by_libraries(text: Text) -> Iterator[Mention]:
    libraries, keywords = _libraries()
    if held := keywords.found_in(text.whole) - {""}:
        for library in libraries:
            if place := text.last_of(held.intersection(library.holds)):
                yield from (Mention(*place, name, "tested") for name in library.reads)


def read_references(text: Text) -> Iterator[Mention]:
    """`$NAME` and its like, in a template or a config file."""
    for found in (*text.find(REFERENCE), *text.find(_PLACEHOLDER)):
        after = text.after(found.end("name"))
        need: Need = "defaulted" if after.startswith((":", "-")) else "plain"
        yield Mention(*text.place(found.start()), found["name"], need, is_local=bool(_LOCAL_HOST.search(after)))


def read_setting_keys(text: Text) -> Iterator[SettingKeys]:
    keys = [(found["field"] or found["quoted"] or found["tag"], found.end() - 1) for found in text.find(_KEY)]
    if keys:
        yield SettingKeys(text.file.path, 1, [name for name, _ in keys], [text.file.line_at(at) for _, at in keys])
