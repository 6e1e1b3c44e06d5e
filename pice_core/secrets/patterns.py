"""Finds what may be a credential. Every search starts from plain text and is bounded, so time follows length."""

import re
import string
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from pice_core.secrets import plausibility
from pice_core.secrets.formats import FORMATS, NAMED_FORMATS, Format
from pice_core.secrets.plausibility import is_made_up, is_more_than_a_word, is_template, looks_random

PRIVATE_KEY, ASSIGNED = "private key", "value"
SECRET_WORDS = (
    "key",
    "token",
    "secret",
    "password",
    "passwd",
    "passphrase",
    "pass",
    "pwd",
    "salt",
    "credential",
    "auth",
)

_WORD_END = r"(?![A-Za-z0-9])"
_INSIDE_A_WORD = re.compile(r"(?<=[A-Za-z0-9])(?<!\\[nrt])(?<!%[0-9A-F]{2})")
_INSIDE_BASE64 = re.compile(r"(?<=[A-Za-z0-9+/]{24}[+/])")
_URL_PASSWORD = re.compile(r"://([^\s:/@'\"]{0,100}+):([^\s/'\"]{3,200})@([^\s/:@'\"]{0,200})")
_KEY_HEADER = re.compile(r"BEGIN [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)? ?----|Private-Lines: \d")
_KEY_FOOTER = re.compile(r"END [A-Z0-9 ]{0,30}PRIVATE KEY")
_KEY_LINE = re.compile(r"(?:(?<=\\[nr])|(?<![A-Za-z0-9\\]))[A-Za-z0-9/][A-Za-z0-9+/]{23,}+={0,2}")
_BEFORE_FOOTER = re.compile(r"(?:^|\\n|[\s\"'])[-+]?([A-Za-z0-9+/]{2,23}+=*)(?:\\r)?(?:\\n|\r?\n)[\s\"',+-]*\Z")
_KEY_LINE_WIDTHS = (64, 70, 76)
_BASE64_TO_X = bytes(
    ord("x" if chr(byte) in string.ascii_letters + string.digits + "+/" else " ") for byte in range(256)
)
_VALUE = r"[^\s\"'`\\]"
_ASSIGNS = (
    r"(?:s|_?base)?(?:\\?[\"'])?\]?(?:: ?&?str(?:ing)?)?"
    r"(?:[ \t]{0,20}(?::=|=>|[:=])[ \t]{0,20}|[\"'], ?(?=[\"'])|(?<![\"'\]]) )"
    rf"(?P<quote>\\?[\"'`])?(?P<value>{_VALUE}{{4,500}}+)"
)
_LINE_OF_ENV = re.compile(r"[-+ ]*(?:export )?[A-Z\d_]*")
_UNQUOTED_END = re.compile(r"[&;,)}<]")
_CODE = re.compile(r"[(\[{]|,$|^[!*]|^[A-Za-z_]\w*(?:\??\.|->|::)[A-Za-z_]")
_IN_A_NAME = string.ascii_letters + string.digits + "_.-"
_BEARER = re.compile(r"(?:bearer|basic) ([\w.~+/-]{12,2000}+=*)")


class Secret(NamedTuple):
    kind: str
    start: int
    end: int
    is_real: bool  # sure enough to fail a change; the rest is only masked


def find_secrets(text: str) -> Iterator[Secret]:
    """In no order, and they may overlap."""
    for form in FORMATS:
        if form.cue in text:
            yield from _tokens(form, text)
    yield from _url_passwords(text)
    plain = text.encode("ascii", "replace")  # one byte a character, so offsets hold
    yield from _after_key_headers(text)
    yield from _middles_of_keys(text, plain)
    yield from _before_key_footers(text)
    yield from _assigned(text, plain.lower().decode())


@cache
def _compiled(form: Format) -> tuple[re.Pattern[str], re.Pattern[str]]:
    return (
        re.compile(f"{re.escape(form.cue)}(?:{form.rest}){_WORD_END}", re.A),
        re.compile(rf"(?:{form.before})\Z", re.A),
    )


def _tokens(form: Format, text: str) -> Iterator[Secret]:
    pattern, before = _compiled(form)
    position = 0
    while match := pattern.search(text, position):
        position = match.start() + 1
        head = before.search(text, max(match.start() - 40, 0) if form.before else match.start(), match.start())
        if head is None:
            continue
        start, end = match.span(1) if pattern.groups else (head.start(), match.end())
        if not pattern.groups and _INSIDE_A_WORD.match(text, start):
            position = max(position, end - 100)
            continue
        position, token = end, text[start:end]
        if form.kind == "JSON web token":
            is_real = len(token.rpartition(".")[2]) >= 40 and plausibility.is_live_jwt(token)
        else:
            is_in_a_hash = token.isalnum() and _INSIDE_BASE64.match(text, start)
            is_real = not is_made_up(token) and not is_in_a_hash and is_more_than_a_word(token[len(form.cue) :])
        yield Secret(form.kind, start, end, form.is_proof and is_real)


def _url_passwords(text: str) -> Iterator[Secret]:
    for match in _URL_PASSWORD.finditer(text):
        user, password, host = match.groups()
        if not is_template(password):
            is_chosen = len(password) >= 8 and password != user and is_more_than_a_word(password)
            is_real = is_chosen and not is_made_up(password) and not plausibility.is_local(host)
            yield Secret("password in a URL", *match.span(2), is_real)


def _after_key_headers(text: str) -> Iterator[Secret]:
    """Line by line, so that a diff keeps its shape and no code can hide between a key's first and last lines."""
    end = 0
    for header in _KEY_HEADER.finditer(text) if "PRIVATE KEY" in text or "Private-Lines" in text else ():
        if header.end() < end:
            continue
        end, gap = header.end(), 200  # an encrypted key names its cipher first
        while _KEY_LINE.search(text, end, end + gap + 24) and (line := _KEY_LINE.search(text, end)):
            if text[line.start() - 1] in "(.":  # code that looks for a key
                break
            is_real = len(line[0]) >= 40 and looks_random(line[0]) and not is_made_up(line[0][-40:])
            yield Secret(PRIVATE_KEY, *line.span(), is_real)
            end, gap = line.end(), 60
            if "----" in text[end : end + 30]:
                break


def _middles_of_keys(text: str, plain: bytes) -> Iterator[Secret]:
    """A hunk, or the end of a command's output, can hold the middle of a key with neither of its ends."""
    shape, end = plain.translate(_BASE64_TO_X) + b" ", 0
    while (start := shape.find(b"x" * _KEY_LINE_WIDTHS[0], end)) >= 0:
        end = shape.index(b" ", start)
        start += end - start - 1 in _KEY_LINE_WIDTHS and (text[start] == "+" or text[start - 1] == "\\")
        if end - start in _KEY_LINE_WIDTHS and _is_mixed(text[start:end]) and text[start - 7 : start] != "sha384-":
            yield Secret(PRIVATE_KEY, start, end, False)


def _before_key_footers(text: str) -> Iterator[Secret]:
    for footer in _KEY_FOOTER.finditer(text) if "PRIVATE KEY" in text else ():
        for line in _KEY_LINE.finditer(text, max(footer.start() - 120, 0), footer.start()):
            if _is_mixed(line[0]):
                yield Secret(PRIVATE_KEY, *line.span(), False)
        if last_line := _BEFORE_FOOTER.search(text, max(footer.start() - 80, 0), footer.start()):
            yield Secret(PRIVATE_KEY, *last_line.span(1), False)


def _is_mixed(run: str) -> bool:
    return not run.islower() and not run.isupper() and looks_random(run)


@cache
def _assignment(word: str) -> re.Pattern[str]:
    return re.compile(word + _ASSIGNS)


def _assigned(text: str, lower: str) -> Iterator[Secret]:
    """Values that are given to a name such as `api_key`."""
    for word in SECRET_WORDS:
        position = lower.find(word)
        while position >= 0 and (match := _assignment(word).search(lower, position)):
            position = max(match.start("value"), match.end() - 40)  # a query string holds one after another
            if secret := _value(text, word, match):
                yield secret
    for match in _BEARER.finditer(lower) if "bearer " in lower or "basic " in lower else ():
        if looks_random(text[slice(*match.span(1))]):
            yield Secret(ASSIGNED, *match.span(1), False)


def _value(text: str, word: str, match: re.Match[str]) -> Secret | None:
    start, end = match.span("value")
    is_quoted, sign = bool(match["quote"]), text[match.start() + len(word) : start]
    lead = text[max(match.start() - 60, 0) : match.start()].rpartition("\n")[2]
    is_variable = text[match.start()].isupper() and sign in ("=", '="', "='") and bool(_LINE_OF_ENV.fullmatch(lead))
    if not is_quoted and not is_variable and (stop := _UNQUOTED_END.search(text, start, end)):
        end = stop.start()
    value = text[start:end]
    is_password = word.startswith(("pass", "pwd", "secret")) and not lead.endswith(("com", "by"))
    if len(value) < (6 if is_password else 12) or is_template(value) or "://" in value:
        return None
    is_prose = not is_variable and (not value.isascii() or (is_quoted and text[end : end + 1] == " "))
    if is_prose or (not is_quoted and _CODE.search(value)):
        return None
    name = lead[len(lead.rstrip(_IN_A_NAME)) :].lower().replace("-", "_") + word
    for kind, names, form in NAMED_FORMATS if len(value) >= 24 else ():
        if re.search(names, name) and re.fullmatch(form, value) and (looks_random(value) or value.isalpha()):
            return Secret(kind, start, end, not is_made_up(value))
    if sign.startswith(" ") and not sign.strip(" \"'") and not name.startswith("__"):  # prose, unless it is a --flag
        return None
    is_written_out = is_quoted or not value.isidentifier()
    is_chosen = is_password and (is_variable or (is_written_out and is_more_than_a_word(value)))
    return Secret(ASSIGNED, start, end, False) if is_chosen or looks_random(value) else None
