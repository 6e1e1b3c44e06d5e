"""Variables' names wherever they are spelled, for the readers that no rule knows."""

import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path

import msgspec

from pice_core.seams.facts import Fact
from pice_core.seams.keywords import Keywords
from pice_core.seams.patterns import load_data
from pice_core.seams.readers.facts import Declared, Need, Read
from pice_core.seams.text import Text
from pice_core.seams.variables.facts import Demand, Mention, Prefix

_VARIABLE = r"(?P<name>[A-Z][A-Z0-9_]{2,63})"
REFERENCE = re.compile(rf"\$(?<![$\\]\$)(?:\{{\??|\(|ENV\{{)?{_VARIABLE}\b(?P<operator>:?[-=?+]|:)?")
_EMBEDDED: list[tuple[re.Pattern[str], Need]] = [
    (re.compile(r"%env\((?!default:)(?:\w+:)*(\w+)\)%"), "required"),
    (re.compile(r"%env\(default:(?:[\w.]*:)*(\w+)\)%"), "defaulted"),
    (re.compile(r"""ENV\.fetch\(\s*["'](\w+)["']\s*\)(?!\s*(?:\{|do\b))|=\s*env\("(\w+)"\)"""), "required"),
    (re.compile(r"""ENV\.fetch\(\s*["'](\w+)["']\s*(?:,|\)\s*(?:\{|do\b))"""), "defaulted"),
    (re.compile(r"""ENV\[["'](\w+)["']\](?!\s*%>)"""), "defaulted"),
    (re.compile(r"""<%=\s*ENV\[["'](\w+)["']\]\s*%>|\$\{([A-Z][A-Z0-9_]+)\}"""), "plain"),
    (re.compile(r"\$\{([A-Z][A-Z0-9_]+):"), "defaulted"),
]
_ENV_BLOCK = re.compile(r"(?m)^(?P<indent> *)\w*[eE]nv\w*:\n(?P<body>(?:(?:(?P=indent)[ -].*)?\n)+)")
_GIVEN = re.compile(r"(?m)^[ -]*(?:name: ([A-Z][A-Z0-9_]+)$|([A-Z][A-Z0-9_]+)[:=])")
_SYMFONY_DEFAULT = re.compile(r"env\((\w+)\)(?::|', )")
_QUOTED = [re.compile(rf"{quote}{_VARIABLE}(?:,\w[\w,=]*)?{quote}") for quote in "\"'"]  # one each is the faster
_OF_AN_OBJECT = re.compile(rf"nv(?<=[eE]nv)(?:[vV]ars|ironment)?[?!]?(?:\.|::|:){_VARIABLE}\b")
_OF_A_CONFIG = re.compile(rf"onfig\??\.{_VARIABLE}\b")
_TYPE = r"(?:::)?<[^()]*>|\s*:\s*[\w&' ]+?(?=\s*=)| string"
_ACCESSOR = re.compile(rf"""(?<!\w)(\w+)!?["']?(?:{_TYPE})?\s*([(\[]|:?=>?|:)\s*$""")
# Reads that no rule sees: in a macro, a template, an attribute or a language that has no rules.
_READS_STRICTLY = re.compile(
    r"(?:ENV\.fetch\(|fetch_env!\(|Autowire\(env: ?|dotenv->required\(|getOrThrow(?:<.*>)?\()$"
)
_READS = re.compile(r"(?:\bvar|GetEnvironmentVariable|[dD]otenv\.get|System\.get_env)\($|ENV\[$")
_IS_INSISTED_ON = re.compile(r"""["']\)\s*(?:\.(?:expect|unwrap|(?:with_)?context)\(|\?;|\?\? throw)""")
SAYS_IT_IS_MISSING = re.compile(
    r"(?i)required|missing|not (?:set|defined|found|configured|present)|must be (?:set|def|prov)|undefined|unset|please set"
)
_RAISES = re.compile(
    r"(?:throw|raise|abort|die|bail!|[pP]anic|Fatal|errors\.New|Errorf|exit)\b[^\"'`;]{0,60}[\"'`]([^\n]{8,200})"
)
_IS_CONDITIONAL = re.compile(r"(?i)\b(?:when|if|or|either|unless|for|to use|to enable)\b")
_PREFIX = re.compile(
    r"""(?:SetEnvPrefix\(|with_prefix\(|prefixed\(|env\.Provider(?:WithValue)?\(|envconfig\.(?:Must)?Process\(|env_prefix[ (:]\ ?
    |envvar_prefix=|from_prefixed_env\(|ConfigurationProperties\((?:prefix\ ?=\ ?)?)["':]([\w.-]+)""",
    re.X,
)
_ABOUT_SETTINGS = re.compile(r"env|config|setting", re.I)
_HAS_DEFAULT = re.compile(
    r"""["']?(?:, *[^\s)]|[)\]]* *(?:\|\||\?[?: ]|or\b|\{|do\b|[!=]=))|.*(?i:default|optional|unwrap_or)"""
)
_LOCAL_HOST = re.compile(r"localhost|127\.0\.0\.1")


class _Library(msgspec.Struct, forbid_unknown_fields=True):
    holds: list[str]
    reads: list[str]


@cache
def _libraries() -> tuple[list[_Library], Keywords]:
    libraries = load_data(Path(__file__).with_name("libraries.yaml"), list[_Library])
    return libraries, Keywords(word for library in libraries for word in library.holds)


def read_in_code(text: Text) -> Iterator[Mention]:
    for found in (found for pattern in (*_QUOTED, _OF_AN_OBJECT, _OF_A_CONFIG) for found in text.find(pattern)):
        name, before = found["name"], text.before(found.start())
        if "_" in name or found.re is _OF_AN_OBJECT or _ABOUT_SETTINGS.search(before):
            after = text.after(found.end("name"))
            is_strict, is_read = _READS_STRICTLY.search(before), _READS.search(before)
            need: Need = "required" if is_strict else "plain"
            if _HAS_DEFAULT.match(after) or found.re is _OF_A_CONFIG:
                need = "defaulted"
            if is_read:
                is_insisted_on = _IS_INSISTED_ON.match(text.whole, found.end("name"))
                need = "required" if is_insisted_on else "defaulted" if need == "defaulted" else "tested"
            lead = _ACCESSOR.search(before[-80:])
            accessor = lead[1] + (lead[2] if lead[2] in "([" else "=") if lead else ""
            is_local = bool(_LOCAL_HOST.search(after))
            yield Mention(*text.place(found.start()), name, need, accessor, is_local, bool(is_read or is_strict))


def read_demands(text: Text) -> Iterator[Demand]:
    for found in text.find(_RAISES):
        names = re.findall(r"\b[A-Z][A-Z0-9]*(?:_[A-Z0-9]+)+\b", found[1])
        if names and SAYS_IT_IS_MISSING.search(found[1]) and not _IS_CONDITIONAL.search(found[1]):
            yield from (Demand(*text.place(found.start()), name) for name in names)


def read_prefixes(text: Text) -> Iterator[Prefix]:
    return (Prefix(*text.place(found.start()), found[1]) for found in text.find(_PREFIX))


def read_by_libraries(text: Text) -> Iterator[Mention]:
    libraries, keywords = _libraries()
    if held := keywords.found_in(text.whole) - {""}:
        for library in libraries:
            if place := text.last_of(held.intersection(library.holds)):
                yield from (Mention(*place, name, "tested") for name in library.reads)


def read_references(text: Text) -> Iterator[Mention]:
    """`$NAME` and its like, in a template or a config file."""
    is_filled_in = text.file.name.endswith((".conf.template", "application.conf"))  # by nginx's image, and by HOCON
    for found in text.find(REFERENCE):
        after = text.after(found.end("name"))
        need: Need = "defaulted" if after.startswith((":", "-")) or "{?" in found[0] else "plain"
        is_read = is_filled_in and found[0].startswith("${")
        yield Mention(*text.place(found.start()), found["name"], need, "", bool(_LOCAL_HOST.search(after)), is_read)


def read_given(text: Text) -> Iterator[Declared]:
    """In a YAML file of no known kind, the capitals under a key such as `env`."""
    for block in text.find(_ENV_BLOCK):
        for found in _GIVEN.finditer(text.whole, *block.span("body")):
            yield Declared(*text.place(found.end()), found[1] or found[2], "platform")


def read_embedded(text: Text) -> Iterator[Fact]:
    """ERB in Rails's YAML, Symfony's `%env()%`, Prisma's `env()`, and `${NAME}` in a framework's config."""
    for pattern, need in _EMBEDDED:
        for found in text.find(pattern) if text.file.language != "php" or "%" in pattern.pattern[:1] else ():
            yield Read(*text.place(found.start(found.lastindex or 1)), found[found.lastindex or 1], need)
    yield from (Declared(*text.place(found.start()), found[1], "script") for found in text.find(_SYMFONY_DEFAULT))
