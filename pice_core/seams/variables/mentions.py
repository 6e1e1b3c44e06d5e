"""Variables' names wherever code spells them, for the readers that no rule knows."""

import re
from collections.abc import Iterator
from string import ascii_uppercase

from pice_core.seams.readers.facts import Need
from pice_core.seams.regexes import regex
from pice_core.seams.text import Text
from pice_core.seams.variables.facts import Demand, Mention, Prefix

VARIABLE = r"(?P<name>[A-Z][A-Z0-9_]{2,63})"
LONG_NAME = regex(r"\b[A-Z][A-Z0-9]*(?:_[A-Z0-9]+)+\b")  # of several words, and so seldom anything else
LOCAL_HOST = regex(r"localhost|127\.0\.0\.1")
SAYS_IT_IS_MISSING = regex(
    r"(?i)required|missing|undefined|unset|please set|must be (?:set|def|prov)"
    r"|(?:not|n.t) (?:set|defined|found|configured|present|provided|exist)"
)

_OF_THE_ENVIRONMENT = regex(rf"nv(?<=[eE]nv)(?:[vV]ars|ironment)?[?!]?(?:\.|::|:){VARIABLE}\b")
_OF_A_CONFIG = regex(rf"onfig\??\.{VARIABLE}\b")
# Each pattern is tried on a file that holds one of its keywords.
_SPELLINGS = {
    **{
        regex(rf"{quote}{VARIABLE}(?:,\w[\w,=]*)?{quote}"): {quote + letter for letter in ascii_uppercase}
        for quote in "\"'"
    },
    regex(rf"\[`{VARIABLE}\$"): {"[`"},  # with a suffix that may be empty
    _OF_THE_ENVIRONMENT: {"nv.", "nv:", "nv?.", "nv!.", "nvVars", "nvironment."},
    _OF_A_CONFIG: {"onfig.", "onfig?."},
}
_ABOUT_SETTINGS = regex(r"env|config|setting", re.I)
_TYPE = r"(?:::)?<[^()]*>|\s*:\s*[\w&' ]+?(?=\s*=)| string"
_ACCESSOR = regex(rf"""(?<!\w)(\w+)!?["']?(?:{_TYPE})?\s*([(\[]|:?=>?|:)\s*$""")
_HAS_DEFAULT = regex(
    r"""["']?(?:, *[^\s)]|[)\]]* *(?:\|\||\?[?: ]|or\b|\{|do\b|[!=]=))|.*(?i:default|optional|unwrap_or)"""
)

# Reads that no rule sees: in a macro, a template, an attribute or a language that has no rules.
_READS = regex(r"(?:\bvar|GetEnvironmentVariable|System\.get_env)\($|ENV\[$")
_READS_STRICTLY = regex(r"(?:ENV\.fetch\(|fetch_env!\(|Autowire\(env: ?|env->required\(|OrThrow(?:<.*>)?\()$")
_IS_INSISTED_ON = regex(r"""["']\)\s*(?:\.(?:expect|unwrap|(?:with_)?context)\(|\?;|\?\? throw)""")

_STOPPERS = {"throw", "raise", "abort", "die", "bail!", "panic", "Panic", "Fatal", "errors.New", "Errorf", "exit"}
_STOPS_WITH_A_MESSAGE = regex(rf"""(?:{"|".join(sorted(_STOPPERS))})[^"'`;]{{0,60}}["'`](.{{8,200}})""")
_IS_CONDITIONAL = regex(r"(?i)\b(?:when|if|or|either|unless|for|to use|to enable)\b")

_PREFIXERS = {
    *("SetEnvPrefix(", "env.Provider(", "envconfig.Process(", "envconfig.MustProcess(", "with_prefix(", "prefixed("),
    *("env_prefix ", "envvar_prefix=", "from_prefixed_env(", "ConfigurationProperties("),
}
_PREFIX = regex(rf"""(?:{"|".join(map(re.escape, sorted(_PREFIXERS)))})(?:prefix ?= ?)?["':]([\w.-]+)""")

KEYWORDS = _STOPPERS.union(_PREFIXERS, *_SPELLINGS.values())


def read_mentions(text: Text, held: set[str]) -> Iterator[Mention | Demand | Prefix]:
    """`held` are the `KEYWORDS` that the text holds."""
    patterns = [pattern for pattern, keywords in _SPELLINGS.items() if not held.isdisjoint(keywords)]
    mentions = [mention for pattern in patterns for found in text.find(pattern) if (mention := _mention(text, found))]
    yield from mentions
    if mentions and not held.isdisjoint(_STOPPERS):
        yield from _demands(text)
    if not held.isdisjoint(_PREFIXERS):
        yield from (Prefix(*text.place(found.start()), found[1]) for found in text.find(_PREFIX))


def _mention(text: Text, found: re.Match[str]) -> Mention | None:
    name, before, after = found["name"], text.before(found.start()), text.after(found.end("name"))
    if not ("_" in name or found.re is _OF_THE_ENVIRONMENT or _ABOUT_SETTINGS.search(before)):
        return None
    is_read, is_strict = _READS.search(before), _READS_STRICTLY.search(before)
    need: Need = "required" if is_strict else "tested" if is_read else "plain"
    if is_read and _IS_INSISTED_ON.match(text.whole, found.end("name")):
        need = "required"
    elif _HAS_DEFAULT.match(after) or "default" in before.lower() or found.re is _OF_A_CONFIG:
        need = "defaulted"
    elif after[1:] == ",":  # in a list, or before a default on the next line
        need = "tested"
    lead = _ACCESSOR.search(before[-80:])
    accessor = lead[1] + (lead[2] if lead[2] in "([" else "=") if lead else ""
    is_local = bool(LOCAL_HOST.search(after))
    return Mention(*text.place(found.start()), name, need, accessor, is_local, bool(is_read or is_strict))


def _demands(text: Text) -> Iterator[Demand]:
    for found in text.find(_STOPS_WITH_A_MESSAGE):
        if SAYS_IT_IS_MISSING.search(LONG_NAME.sub("", found[1])) and not _IS_CONDITIONAL.search(found[1]):
            yield from (Demand(*text.place(found.start()), name) for name in LONG_NAME.findall(found[1]))
