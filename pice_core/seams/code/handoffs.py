"""The names under which code sends and reads credentials."""

import re
from collections.abc import Iterator

from pice_core.seams.code.syntax import assigned, pairs, subject
from pice_core.seams.code.usage import is_assigned_to
from pice_core.seams.files import File
from pice_core.seams.patterns import Match, line_of, string_of
from pice_core.seams.readers.facts import Constant, Handoff

_CREDENTIAL = re.compile(
    r"^x[-_]|auth|token|key|session|secret|sign|csrf|xsrf|jwt|tenant|company|workspace|organi[sz]ation|[-_]id$", re.I
)
_CONSTANT = re.compile(r"\[?(?:\w+(?:\.|::))*([A-Za-z_]\w*)\]?")
_CONSTANT_NAME = re.compile(r"[A-Z][A-Z0-9_]+|\w*(?:Header|Cookie)\w*")


def _handoff(file: File, match: Match, line: int, literal: str | None, text: str, sends: bool) -> Iterator[Handoff]:
    kind = match.rule.data["kind"]
    if literal is None and (constant := _CONSTANT.fullmatch(text)):
        value = assigned(file, constant[1]) or ""
        if re.fullmatch(r"""["'][\w.-]+["'],?""", value):
            literal, line = value.strip("\"',"), file.line_at(file.text.find(value))
        elif constant[1] == "AUTHORIZATION":
            literal = "Authorization"
        elif _CONSTANT_NAME.fullmatch(constant[1]):
            yield Handoff(file.path, line, kind, sends, constant[1], is_constant=True)
    if literal and re.fullmatch(r"[\w.-]+", literal):
        if match.rule.data.get("cgi"):
            if not literal.startswith("HTTP_"):
                return
            literal = literal.removeprefix("HTTP_")
        if kind != "header" or _CREDENTIAL.search(literal):
            yield Handoff(file.path, line, kind, sends, literal)


def handoff(file: File, match: Match) -> Iterator[Handoff]:
    if key := subject(match):
        sends = match.rule.data.get("sends", is_assigned_to(match.node))
        literal = key.text() if key.kind() == "property_identifier" else string_of(key)
        yield from _handoff(file, match, line_of(key), literal, key.text(), sends)


def sent_headers(file: File, match: Match) -> Iterator[Handoff]:
    """The keys of a literal that is called `headers`."""
    for key, value in pairs(match.get("VALUE") or match.node, 5):
        is_computed = key.startswith("[") or key.isupper()
        yield from _handoff(file, match, line_of(value), None if is_computed else key, key, sends=True)


def header_parameter(file: File, match: Match) -> Iterator[Handoff]:
    """FastAPI's `x_token: str = Header()`, where the parameter's name is the header's."""
    parameter = next(
        (a for a in match.node.ancestors() if a.kind().endswith("parameter") and a.kind() != "type_parameter"), None
    )
    key = subject(match)
    name = string_of(key) if key else parameter.named_children()[0].text() if parameter else None
    if name:
        yield from _handoff(file, match, match.line, name, name, sends=False)


def constant(file: File, match: Match) -> Iterator[Constant]:
    if value := match.string("VALUE"):
        yield Constant(file.path, match.line, match.text("NAME"), value)
