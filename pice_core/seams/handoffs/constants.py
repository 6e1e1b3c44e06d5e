"""Strings that may name a credential or a variable, with the constant or setting that holds each."""

import re
from collections.abc import Iterator

from pice_core.seams.handoffs.facts import Channel, Constant
from pice_core.seams.handoffs.vocabulary import NAME, is_credential_like, is_header_like, is_standard_header
from pice_core.seams.text import Text, words_of

_QUOTED = re.compile(rf"""["'`](?P<value>{NAME})["'`]""")
_UNQUOTED = re.compile(rf"""[:=][ \t]*(?:\$\{{\w+:-?)?(?P<value>{NAME})\}}?[ \t]*$""", re.M)
_JOINED = re.compile(
    r"""(?P<sign>=)\ (?:(?P<added_to>[A-Za-z_]\w+)\ [+.]\ ["'](?P<end>[\w.:-]+)["']
    |f?["'`][$\#]?\{(?P<inside>\w+)\}(?P<rest>[\w.:-]+)["'`]);?$""",
    re.X | re.M,
)
# One of a list, or with its value: "Accept, X-Token" and "X-Token: 1". A sentence that names one is left out.
_LISTED_HEADER = re.compile(r"""-(?<=\b[xX]-)[A-Za-z][\w-]+(?=["',;\]]|: |$)""", re.M)
_STARTS_ITEM = re.compile(r"""(?:["'=,\[]|[,:-] )$""")
_TYPE = r"(?:\s*:\s*[\w&' .|\[\]]+?| string)?"
_OVERRIDE = (
    r"(?:[^=]*(?i:env|config)[^=]*(?:,|\|\||\?\?|\?:| or|\{|default=|\.unwrap_or\w*\((?:\|_\|)?)|Field\((?:default=)?)"
)
_LABELLED = re.compile(
    rf"""(?<![\w.-])(?P<label>[\w.-]+)["']?\]?{_TYPE}\s*(?::?=>?|:|\(|(?<=['"]),)\s*(?:{_OVERRIDE}\s*|\$\{{\w+:-?|[(\[])?["'`]?$"""
)
_NAMING_WORDS = frozenset(("name", "names", "key", "header", "cookie", "string", "id", "token", "auth", "session"))
_HOLDS_A_SECRET = re.compile(r"secret|passw|salt|private|encrypt|signing|\d.*\d.*\d", re.I)
_NAMES_AN_ENTRY = re.compile(r"(?i)(?:token|auth|session|user)\w*(?:key|name)$|^_?(?:(?:access|refresh|auth)_?)?token$")
_LABEL_HINT = re.compile(r"header|cookie|storage|token\W+$|(?:name|key)s?\b")
_GROUP = re.compile(
    r"(?P<word>cookie(?=s|_?name|_?key)|storage(?=_?key))\w*(?:: [^=\n]+)?(?: =| ?:)? ?(?:object.freeze)?\(?\{[^{}]*"
)
_GROUPED: dict[str, Channel] = {"cookie": "cookie", "storage": "storage key"}
_COOKIE_OPTIONS = frozenset(("path", "domain", "samesite", "secure", "prefix", "priority", "value"))
_CONTEXT_CHARS = 240


def read_constants(text: Text, *, is_config: bool) -> Iterator[Constant]:
    groups = (
        list(_GROUP.finditer(text.lowered))
        if not is_config and ("cookie" in text.lowered or "storage" in text.lowered)
        else []
    )
    for found in (*_QUOTED.finditer(text.whole), *(_UNQUOTED.finditer(text.whole) if is_config else ())):
        value, start = found["value"], found.start("value")
        group = next((_GROUPED[group["word"]] for group in groups if group.start() < start < group.end()), None)
        is_wanted = group or _LABEL_HINT.search(text.before(start)[-70:].lower()) or is_credential_like(value)
        constant = _constant(text, start, value, group) if is_wanted and value.count("/") < 2 else None
        if constant and (constant.channel or not is_config):  # a config file may hold the secrets themselves
            yield constant
    yield from () if is_config else _joined(text)
    for found in _LISTED_HEADER.finditer(text.whole) if "x-" in text.lowered else ():
        start, name = found.start() - 1, text.whole[found.start() - 1 : found.end()]
        is_quoted_whole = _QUOTED.match(text.whole, start - 1)
        is_item = _STARTS_ITEM.search(text.before(start)) and not (is_quoted_whole or is_standard_header(name))
        if is_item and text.is_code(start):
            yield Constant(*text.place(start), "", name, "header")


def _joined(text: Text) -> Iterator[Constant]:
    """`PREFIX + "_refresh"` and `${PREFIX}_refresh`, where this file has the prefix."""
    for found in _JOINED.finditer(text.whole):
        start = _QUOTED.fullmatch(text.assigned(found["added_to"] or found["inside"]))
        if start and (
            constant := _constant(text, found.end("sign") + 1, start["value"] + (found["end"] or found["rest"]), None)
        ):
            yield constant


def _constant(text: Text, start: int, value: str, group: Channel | None) -> Constant | None:
    """`group` is what the object or enum around it is called after."""
    labelled = _LABELLED.search(text.before(start)[-110:])
    label = labelled["label"] if labelled else ""
    channel = "header" if is_header_like(value) else _channel_of(text, start, words_of(label), value)
    channel = channel or (group if label and label.lower() not in _COOKIE_OPTIONS else None)
    is_name = is_credential_like(value) or _NAMES_AN_ENTRY.search(label)
    # Facts are stored, so a string that may be the secret itself is left out.
    is_secret = _HOLDS_A_SECRET.search(label if channel else f"{label} {value}") and not is_header_like(value)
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
