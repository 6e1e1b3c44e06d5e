"""From the text of an expression, in any language or config file, to the number or names in it."""

import re
from collections.abc import Iterator
from functools import lru_cache

from msgspec.structs import replace

from pice_core.seams.limits.facts import UNKNOWN, Setting, Value
from pice_core.seams.regexes import regex

# What a name must speak of to be followed into another file.
TOPIC = regex(
    r"(?i)time_?out|pool|conn|overflow|max.?(?:open|size|active)|workers|concurrency|threads|processes|children|replica"
    r"|retr[yi]|attempt|tries|back_?off|delay|wait|interval|sleep|duration|time.?limit|(?:^|\.)max$"
)
_WORD = regex(r"[A-Z]+(?![a-z])|[A-Za-z][a-z]*")
_TOKEN = regex(
    r""""(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'|`[^`]*`|[()\[\]{}]|\*\*|\|\||\?[?:.]|::|[-=]>|\d+\.\d+|\w+|\s+|."""
)
_LITERAL = regex(r"(\d[\d_]{0,11}(?:\.\d+)?)(?:[LlfFdD]|_?[uif](?:size|\d+))?")
_DURATION = regex(r"(?:PT)?(\d+(?:\.\d+)?) ?([a-z]+)", re.I)
_UNIT = regex(
    r"(?:of|from_|one_)?(?:(ms|milli(?:s|seconds?))|(sec(?:ond)?s?)|(mins|minutes?)|(hours?))(?:_f\d\d)?", re.I
)
_SECONDS = {"ms": 0.001, "mil": 0.001, "s": 1, "sec": 1, "m": 60, "min": 60, "h": 3600, "hou": 3600}
_REFERENCE = regex(r"\$\$?\{([\w.-]+)(?::?[-=]|:)?(.*)\}|\$\(([A-Z_]+)\)", re.S)
_TEMPLATE = regex(r"(?:<%=|\{\{-?)(.*?)(?:-?%>|-?\}\})", re.S)
_NAME = regex(r"[A-Za-z_][\w.-]*")
_CONSTANT = regex(r"[A-Z][A-Z0-9]*(?:_[A-Z0-9]+)+")
_CORES = regex(r"cpu_count|cpus\b|NumCPU|GOMAXPROCS|processor_count|nproc|availableProcessors")
_KEYWORD_ARGUMENT = regex(r"(\w+)\s*(?:=(?![=>])|:(?!:))\s*(.+)", re.S)
_GIVES_THE_VALUE = regex(
    r"default\w*|fallback|value|total|request|response|read|sock_read|timeout|env|(?:validation_)?alias"
)
_TAKES_A_RADIX = regex(r"(?i)parse_?u?int|intval")
_ONLY_CONSTRAINS = regex(r"min|max|[gl]te?|describe|expect|clamp|round|toFixed|context")
_CLOSURE = regex(r"^(?:\|[^|]*\||\(\w*\)\s*(?:=>|->)|lambda:)\s*")
_LONGEST = 400


@lru_cache(maxsize=2**14)
def words_of(name: str) -> tuple[str, ...]:
    return tuple(word.lower() for word in _WORD.findall(name.replace("imeOut", "imeout")))


def run_together(name: str) -> str:
    return "".join(words_of(name))


def phrase_of(setting: Setting) -> str:
    """The words of the keys around it, then its own: `spring datasource max pool size`."""
    return " ".join((setting.context, *words_of(setting.name))).strip()


def _outermost(text: str) -> Iterator[tuple[int, str]]:
    """The tokens outside brackets, with those brackets, and where each starts."""
    depth = 0
    for token in _TOKEN.finditer(text):
        depth -= token[0] in ")]}"
        if depth <= 0:
            yield token.start(), token[0]
        depth += token[0] in "([{"


def split(text: str, *separators: str) -> list[str]:
    pieces, start = [], 0
    for at, token in _outermost(text) if any(separator in text for separator in separators) else ():
        if token in separators:
            pieces.append(text[start:at])
            start = at + len(token)
    return [*pieces, text[start:]]


def expression_at(text: str, start: int) -> str:
    """Up to the comma, bracket, comment or line break that ends it."""
    rest, depth = text[start : start + _LONGEST], 0
    for token in _TOKEN.finditer(rest):
        mark, after = token[0], rest[token.end() : token.end() + 2]
        depth += (mark in "([{") - (mark in ")]}")
        ends_line = "\n" in mark and mark.isspace() and not re.match(r"[?:.]|\|\|", after)
        is_comment = (mark == "#" and after[:1] != "{") or (mark == "/" and after[:1] in "/*")
        if depth < 0 or (depth == 0 and (mark in ",;" or ends_line or is_comment)):
            return rest[: token.start()]
    return rest


def either(*values: Value) -> Value:
    known = tuple(dict.fromkeys(value for value in values if value != UNKNOWN))
    return Value(operator="or", parts=known) if len(known) > 1 else known[0] if known else UNKNOWN


def names_in(value: Value) -> Iterator[str]:
    if value.name:
        yield value.name
    for part in value.parts:
        yield from names_in(part)


def holds_a_number(value: Value) -> bool:
    """Or a variable's name, where other names may as well be of types and objects."""
    return value.number is not None or value.name.isupper() or any(map(holds_a_number, value.parts))


def parse(text: str) -> Value:
    """Of `30`, `"1m"`, `5 * time.Second`, `cfg.Pool`, `int(getenv("POOL", "5"))`, `${POOL:-5}` and their like."""
    text = _CLOSURE.sub("", text.strip())
    if not text or len(text) > _LONGEST:
        return UNKNOWN
    if literal := _literal(text):
        return literal
    if reference := _REFERENCE.fullmatch(text):
        return either(Value(name=reference[1] or reference[3]), parse(reference[2] or ""))
    if template := _TEMPLATE.fullmatch(text):
        return either(*map(parse, re.split(r"(?<!\|)\| *(?:default|\w+$)", template[1])))
    if len(choices := split(text, "?")) == 2 and len(branches := split(choices[1], ":")) == 2:
        return either(*map(parse, branches))
    if len(choices := split(text, "if", "else")) == 3:
        return either(parse(choices[0]), parse(choices[2]))
    if len(choices := split(text, "||", "??", "?:", "or")) > 1:
        return either(*map(parse, choices))
    if len(terms := split(text, "+")) > 1:
        return Value(operator="+", parts=tuple(map(parse, terms)))
    if len(factors := split(text, "*")) > 1:
        return Value(operator="*", parts=tuple(map(parse, factors)))
    if len(halves := split(text, "/")) == 2 and (divisor := parse(halves[1]).number):
        return Value(operator="*", parts=(parse(halves[0]), Value(1 / divisor)))
    if len(split(text, "-", "/", "%", "**", "<", ">", "=", "!", "=>")) > 1 and not re.search(r"\w<\w+>", text):
        return UNKNOWN
    return _string(text[1:-1]) if text[0] in "\"'`" and len(list(_outermost(text))) == 1 else _chain(text)


def _literal(text: str) -> Value | None:
    if plain := _LITERAL.fullmatch(text):
        return Value(float(plain[1].replace("_", "")))
    time = _DURATION.fullmatch(text)
    unit = _SECONDS.get(time[2][:3].lower()) if time else None
    return Value(float(time[1]), unit=unit) if time and unit else None


def _string(text: str) -> Value:
    if _NAME.fullmatch(text) and not _DURATION.fullmatch(text):
        return Value(name=text) if TOPIC.search(text) or _CONSTANT.fullmatch(text) else UNKNOWN
    return parse(text.removeprefix("#")) if re.match(r"\d|PT|[$#<{]", text) else UNKNOWN


def _chain(text: str) -> Value:
    """Names joined by dots, with calls and subscripts among them."""
    if _CORES.search(text):
        return Value(1)  # there is at least one
    if re.match(r"(?:[Mm]ath\.)?[mM]in\(", text):
        return UNKNOWN
    path: list[str] = []
    values: list[Value] = []
    unit, opened, is_called = 0.0, 0, False
    for at, token in _outermost(text):
        if token in "([{":
            opened = at + 1
        elif token in ")]}":
            callee, inside = path[-1] if path else "", text[opened:at]
            if token == "]" and (key := re.fullmatch(r"""[:"']([\w.-]+)["']?""", inside)) and not is_called:
                path.append(key[1])
            elif inside.strip() and not _ONLY_CONSTRAINS.fullmatch(callee if len(path) > 2 or is_called else ""):
                values += _arguments(inside, callee)
                path, is_called = path if is_called or _is_fallback(callee) else [], True
        elif named := _unit_of(token):
            unit = unit or named
        elif token[0].isdigit():
            values.append(_literal(token) or UNKNOWN)
        elif token[0] in "\"'":
            values.append(_string(token[1:-1]))
        elif token.isidentifier() and not is_called:
            path.append(token)
    name = _name_in(path) if len(path) != 1 or values or unit else path[0]
    value = either(Value(name=name), *values)
    if unit and value == UNKNOWN and not is_called:
        return Value(1, unit=unit)  # `time.Second`
    return replace(value, unit=value.unit or unit) if value != UNKNOWN else value


def _is_fallback(callee: str) -> bool:
    return callee.startswith(("unwrap_or", "orElse", "to_", "getOr"))


def _unit_of(word: str) -> float:
    named = _UNIT.fullmatch(word)
    return (0.001, 1, 60, 3600)[(named.lastindex or 2) - 1] if named else 0


def _name_in(path: list[str]) -> str:
    """Without the conversions at its end, as in `TIMEOUT.to_i`."""
    while path and (path[-1] == "Duration" or not (TOPIC.search(path[-1]) or _CONSTANT.fullmatch(path[-1]))):
        path = path[:-1]
    return ".".join(path)


def _arguments(text: str, callee: str) -> list[Value]:
    given = split(text, ",")[: 1 if _TAKES_A_RADIX.fullmatch(callee) else None]
    values = []
    for argument in map(str.strip, given):
        if not (named := _KEYWORD_ARGUMENT.fullmatch(argument)):
            values.append(parse(argument))
        elif unit := _unit_of(named[1]):
            values.append(replace(parse(named[2]), unit=unit))
        elif _GIVES_THE_VALUE.fullmatch(named[1]):
            values.append(parse(named[2]))
    if len(values) > 1 and re.search(r"(?:TimeUnit|ChronoUnit)\.|^[A-Z]*SECONDS$", given[-1].strip()):
        return [replace(values[-2], unit=values[-1].unit)]
    return values
