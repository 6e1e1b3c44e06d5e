"""The config files of servers, proxies and frameworks. What to look for in them is in settings.yaml."""

import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path

import msgspec

from pice_core.seams.facts import Fact
from pice_core.seams.files import File
from pice_core.seams.patterns import load_data
from pice_core.seams.readers.facts import Address, Declared, Meaning, Need, Probe, Quantity, Read, Retry
from pice_core.seams.readers.values import REFERENCE, VARIABLE_NAME, addresses_of, amount, interpolate, service_name

_COMMENT = re.compile(r"<%#.*?%>|(?:^|(?<=\s))(?:#|//|;(?= )|^;).*", re.M)
_PROPERTY = re.compile(r"^[ \t]*([\w.\[\]-]+)[ \t]*[=:][ \t]*(.*)", re.M)
_UPSTREAM = re.compile(r"\bupstream\s+([\w.-]+)")
_FROM_VARIABLE = re.compile(r"\b(?!ENV\b)([A-Z][A-Z0-9_]{2,})\b(?:\D+(\d+\w*))?")
_EMBEDDED_READS: list[tuple[re.Pattern[str], Need]] = [
    (re.compile(r"""ENV\.fetch\(\s*["'](\w+)["']\s*\)(?!\s*(?:\{|do\b))"""), "required"),
    (
        re.compile(r"""ENV\.fetch\(\s*["'](\w+)["']\s*(?:,|\)\s*(?:\{|do\b))|ENV\[["'](\w+)["']\]\S*\s*\|\|"""),
        "defaulted",
    ),
    (re.compile(r"""<%=\s*ENV\[["'](\w+)["']\]\s*%>"""), "plain"),
    (re.compile(r"""%env\((?!default:)(?:\w+:)*(\w+)\)%|=\s*env\("(\w+)"\)"""), "required"),
    (re.compile(r"\$\{([A-Z][A-Z0-9_]+)\}"), "plain"),
    (re.compile(r"\$\{([A-Z][A-Z0-9_]+):"), "defaulted"),
    (re.compile(r"^\s*env\((\w+)\):", re.M), "defaulted"),
]


class _Setting(msgspec.Struct, forbid_unknown_fields=True):
    paths: str
    pattern: str
    meaning: Meaning | None = None
    fact: str = "quantity"
    unit: float = 1


@cache
def _settings() -> list[_Setting]:
    return load_data(Path(__file__).with_name("settings.yaml"), list[_Setting])


def _uncommented(file: File) -> str:
    return _COMMENT.sub(lambda comment: " " * len(comment[0]), file.text)


def read_settings(file: File) -> Iterator[Fact]:
    text = _uncommented(file)
    upstreams = _UPSTREAM.findall(text)
    for setting in _settings():
        if re.search(setting.paths, file.path):
            for found in re.finditer(setting.pattern, text, re.M):
                if found["value"] not in upstreams:
                    yield from _facts(setting, found, file.path, file.line_at(found.start("value")))


def _facts(setting: _Setting, found: re.Match[str], path: str, line: int) -> Iterator[Fact]:
    groups, value = found.groupdict(), found["value"].strip()
    label = groups.get("label") or ""
    if setting.meaning:
        named = _FROM_VARIABLE.search(value)
        number = amount((named[2] or "") if named else value, setting.unit)
        if number or named:
            yield Quantity(path, line, setting.meaning, number, label, named[1] if named else "", setting.unit)
    elif setting.fact == "probe":
        yield Probe(path, line, url_path=value)
    elif setting.fact == "retry":
        yield Retry(path, line, label, int(value), backs_off=True)
    elif host := service_name(value):
        yield Address(path, line, host, groups.get("port") or "", is_routed=setting.fact == "routed")


def read_embedded_variables(file: File) -> Iterator[Read]:
    """ERB in Rails's YAML, Symfony's `%env()%` Prisma's `env()`, and `${NAME}` in any of them."""
    text = _uncommented(file)
    for pattern, need in _EMBEDDED_READS:
        for found in pattern.finditer(text):
            group = found.lastindex or 1
            yield Read(file.path, file.line_at(found.start(group)), found[group], need)


def as_variable(spring_property: str) -> str:
    return re.sub(r"[.-]", "_", re.sub(r"(?<=[a-z0-9])(?=[A-Z])", "_", spring_property)).upper()


def placeholders(path: str, line: int, text: str) -> Iterator[Read]:
    """Spring's `${name}` and `${name:default}`."""
    for name, colon in re.findall(r"(?<![:\\])\$\{([\w.-]+)(:?)", text):
        spelled = "" if VARIABLE_NAME.fullmatch(name) else name
        yield Read(path, line, as_variable(name), "defaulted" if colon else "required", spelled=spelled)


def read_spring_config(file: File) -> Iterator[Fact]:
    if file.name.endswith(".properties"):
        entries = [(found[1], found[2].strip(), file.line_at(found.start())) for found in _PROPERTY.finditer(file.text)]
    else:
        # Maven fills in @name@ before Spring sees it, and YAML allows no value to start with @.
        filtered = File(file.path, re.sub(r"(?<=\s)@([\w.-]+)@", r"_\1_", file.text).encode())
        entries = [(key, node.text, node.line) for document in filtered.documents for key, node in document.flattened()]
    settings = [setting for setting in _settings() if re.search(setting.paths, "application.properties")]
    for key, value, line in entries:
        if value != f"${{{as_variable(key)}}}":  # which only passes the variable on
            yield Declared(
                file.path,
                line,
                as_variable(key),
                "properties",
                value="remote" * ("configserver:" in value),
                spelled=key,
            )
        yield from placeholders(file.path, line, value)
        reference = REFERENCE.search(value)
        variable = (reference and reference[1]) or as_variable(key)
        for host, port in addresses_of(as_variable(key), interpolate(value, {})):
            yield Address(file.path, line, host, port, variable)
        for setting in settings:
            if found := re.search(setting.pattern, f"{key}={value}"):
                for fact in _facts(setting, found, file.path, line):
                    yield msgspec.structs.replace(fact, variable=variable) if isinstance(fact, Quantity) else fact
