"""Strings that may name a header, a cookie or a stored key, with the constant or setting that holds each."""

import re
from bisect import bisect
from collections.abc import Iterable, Iterator

from pice_core.seams.handoffs.facts import Channel, Constant
from pice_core.seams.handoffs.vocabulary import NAME, is_credential_like, is_header_like, is_standard_header
from pice_core.seams.identifiers import words_of
from pice_core.seams.regexes import regex
from pice_core.seams.text import Text

_QUOTED = regex(rf"""["'`](?P<value>{NAME})["'`]""")
_UNQUOTED = regex(rf"""[:=][ \t]*(?:\$\{{\w+:-?)?(?P<value>{NAME})\}}?[ \t]*$""", re.M)
_JOINED = regex(
    r"""(?P<sign>=)\ (?:(?P<added_to>[A-Za-z_]\w+)\ [+.]\ ["'](?P<end>[\w.:-]+)["']
    |f?["'`][$\#]?\{(?P<inside>\w+)\}(?P<rest>[\w.:-]+)["'`]);?$""",
    re.X | re.M,
)
# One of a list, or with its value: "Accept, X-Token" and "X-Token: 1". A sentence that names one is left out.
_LISTED_HEADER = regex(r"""-(?<=\b[xX]-)[A-Za-z][\w-]+(?=["',;\]]|: |$)""", re.M)
_STARTS_ITEM = regex(r"""(?:["'=,\[]|[,:-] )$""")
_TYPE = r"(?:\s*:\s*[\w&' .|\[\]]+?| string)?"
_OVERRIDE = (
    r"(?:[^=]*(?i:env|config)[^=]*(?:,|\|\||\?\?|\?:| or|\{|default=|\.unwrap_or\w*\((?:\|_\|)?)|Field\((?:default=)?)"
)
_LABELLED = regex(
    rf"""(?<![\w.-])(?P<label>[\w.-]+)["']?\]?{_TYPE}\s*(?::?=>?|:|\(|(?<=['"]),)\s*(?:{_OVERRIDE}\s*|\$\{{\w+:-?|[(\[])?["'`]?$"""
)
_NAMING_WORDS = frozenset(("name", "names", "key", "header", "cookie", "string", "id", "token", "auth", "session"))
_HOLDS_A_SECRET = regex(r"secret|passw|salt|private|encrypt|signing|\d.*\d.*\d", re.I)
_NAMES_AN_ENTRY = regex(r"(?i)(?:token|auth|session|user)\w*(?:key|name)$|^_?(?:(?:access|refresh|auth)_?)?token$")
_LABEL_HINT = regex(r"header|cookie|storage|token\W+$|(?:name|key)s?\b")
_GROUP = regex(
    r"(?P<word>cookie(?=s|_?name|_?key)|storage(?=_?key))\w*(?:: [^=\n]+)?(?: =| ?:)? ?(?:object.freeze)?\(?\{[^{}]*"
)
_GROUPED: dict[str, Channel] = {"cookie": "cookie", "storage": "storage key"}
_COOKIE_OPTIONS = frozenset(("path", "domain", "samesite", "secure", "prefix", "priority", "value"))
_CONTEXT_CHARS = 240


def read_constants(text: Text, *, is_config: bool) -> Iterator[Constant]:
    if is_config:  # it may hold the secrets themselves, so a string has to be known for a name
        strings = (*_QUOTED.finditer(text.whole), *_UNQUOTED.finditer(text.whole))
        yield from (constant for constant in _labelled(text, strings, []) if _is_known_for_a_name(constant))
    else:
        has_groups = "cookie" in text.lowered or "storage" in text.lowered
        yield from _labelled(text, _QUOTED.finditer(text.whole), [*_GROUP.finditer(text.lowered)] if has_groups else [])
        yield from _joined(text)
    yield from _listed_headers(text) if "x-" in text.lowered else ()


def _is_known_for_a_name(constant: Constant) -> bool:
    """`COOKIE_KEY` and `SESSION_COOKIE` may hold a name or a secret."""
    is_a_name = constant.label.lower().endswith("name") or is_credential_like(constant.value)
    return bool(constant.channel) and is_a_name


def _labelled(text: Text, strings: Iterable[re.Match[str]], groups: list[re.Match[str]]) -> Iterator[Constant]:
    starts = [group.start() for group in groups]
    for found in strings:
        value, start = found["value"], found.start("value")
        above = groups[bisect(starts, start) - 1] if groups else None
        group = _GROUPED[above["word"]] if above and above.start() < start < above.end() else None
        is_wanted = group or _LABEL_HINT.search(text.before(start)[-70:].lower()) or is_credential_like(value)
        if is_wanted and value.count("/") < 2:
            yield from filter(None, [_constant(text, start, value, group)])


def _joined(text: Text) -> Iterator[Constant]:
    """`PREFIX + "_refresh"` and `${PREFIX}_refresh`, where this file has the prefix."""
    for found in _JOINED.finditer(text.whole):
        if prefix := _QUOTED.fullmatch(text.assigned(found["added_to"] or found["inside"])):
            value = prefix["value"] + (found["end"] or found["rest"])
            yield from filter(None, [_constant(text, found.end("sign") + 1, value, None)])


def _listed_headers(text: Text) -> Iterator[Constant]:
    for found in text.find(_LISTED_HEADER):
        start, name = found.start() - 1, text.whole[found.start() - 1 : found.end()]
        is_a_whole_string = _QUOTED.match(text.whole, start - 1)
        if _STARTS_ITEM.search(text.before(start)) and not (is_a_whole_string or is_standard_header(name)):
            yield Constant(*text.place(start), "", name, "header")


def _constant(text: Text, start: int, value: str, group: Channel | None) -> Constant | None:
    """`group` is what the object or enum around it is called after."""
    labelled = _LABELLED.search(text.before(start)[-110:])
    label = labelled["label"] if labelled else ""
    channel = "header" if is_header_like(value) else _channel_of(text, start, words_of(label), value)
    channel = channel or (group if label and label.lower() not in _COOKIE_OPTIONS else None)
    is_name = is_credential_like(value) or _NAMES_AN_ENTRY.search(label)
    # Facts are stored, so a string that may be the secret itself is left out.
    is_secret = _HOLDS_A_SECRET.search(f"{label} {value}") and not (
        is_header_like(value) or label.lower().endswith("name")
    )
    if not (channel or is_name) or is_secret or is_standard_header(value) or not text.is_code(start):
        return None
    return Constant(*text.place(start), label, value, channel)


def _channel_of(text: Text, start: int, label: list[str], value: str) -> Channel | None:
    """By a label such as `SESSION_COOKIE_NAME`, or by what stands above one that is only `name`."""
    if not label or not (label[-1] in _NAMING_WORDS or label[0] in ("header", "cookie")) or value in ("true", "false"):
        return None
    if label in (["name"], ["key"]):
        above = text.lowered[max(start - _CONTEXT_CHARS, 0) : start]
        return "cookie" if re.search(r"cookies?\W{0,3}[:{(=]|cookie_store|session\(\{", above) else None
    if "cookie" in label and (label[-1] in _NAMING_WORDS or is_credential_like(value)):
        return "cookie"
    if "header" in label and (is_credential_like(value) or is_credential_like("".join(label))):
        return "header"
    return "storage key" if "storage" in label and label[-1] == "key" else None
