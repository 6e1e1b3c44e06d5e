"""Tells a value that someone was issued from one that someone made up."""

import base64
import json
import re
import string
import time

_PLACEHOLDER = re.compile(
    r"example|sample|placeholder|your|dummy|fake|redacted|change_?-?(?:me|this)|replace|insert|invalid|notreal|foobar"
    r"|(?<![a-z])(?:test|mock|demo|here|todo)|secret|passw|x{5}|\*{3}|\.{3}|([^a])\1{7}"
)
_SEQUENCES = {row[i : i + 6] for row in (string.ascii_lowercase, "01234567890") for i in range(len(row) - 5)}
_TEMPLATE = re.compile(r"[$%#]?[{(<\[]|\$[A-Za-z_]+$|\$[A-Z_\d]+$|%\w$|.*(?:\$\{|#\{|\{\{)")
_WORDS = re.compile(r"[A-Z]?[a-z]{3,}|(?<![A-Za-z\d])[A-Z]{3,}(?![a-z\d])")
_LOCAL_HOST = re.compile(
    r"[^.]*|(?:127|10|0|192\.168|192\.0\.2|172\.(?:1[6-9]|2\d|3[01]))\.[\d.]+|.*[${<].*"
    r"|.*\.(?:local|localhost|test|invalid|docker\.internal)|.*(?:example|your|\bmy|\bhost\b|\bdomain\b).*"
)
_TOY_VALUES = frozenset(("payload", "test", "data", "value", "foo", "bar", "world"))
# Printed in their vendors' manuals, and the same for everyone. Each is the start of the key.
_PUBLISHED = ("Eby8vdM02xNOcqFl", "C2y6yDjf5/R+ob0N", "16C7e42F292c6912", "4eC39HqLyjWDarjt", "AAHdqTcvCH1vGWJx")


def is_template(value: str) -> bool:
    """A variable or a slot, to be filled in elsewhere."""
    return bool(_TEMPLATE.match(value))


def is_made_up(value: str) -> bool:
    lower = value[:200].lower()
    is_counted = any(lower[i : i + 6] in _SEQUENCES for i in range(len(lower)))
    is_monotonous = len(set(lower[-16:])) <= 2
    return is_counted or is_monotonous or bool(_PLACEHOLDER.search(lower)) or any(key in value for key in _PUBLISHED)


def looks_random(value: str) -> bool:
    """Not a name, a path or a phrase."""
    value = value[:200]
    kinds = sum(any(map(test, value)) for test in (str.islower, str.isupper, str.isdigit))
    in_words = sum(map(len, _WORDS.findall(value)))
    return len(value) >= 12 and kinds >= 2 and in_words < 0.6 * sum(map(str.isalnum, value))


def is_more_than_a_word(value: str) -> bool:
    return not re.fullmatch(r"[A-Za-z_./:-]*|[\d.]*", value) or looks_random(value)


def is_local(host: str) -> bool:
    return bool(_LOCAL_HOST.fullmatch(host.lower()))


def is_live_jwt(token: str) -> bool:
    """Not expired, not a tutorial's, and not one of the anonymous keys that are meant for browsers."""
    try:
        claims = json.loads(base64.urlsafe_b64decode(token.split(".")[1][:8000] + "=="))
        is_expired = float(claims.get("exp", "inf")) < time.time()
    except ValueError, TypeError, RecursionError:
        return False
    if all(str(value).lower() in _TOY_VALUES for value in claims.values()):
        return False
    said = " ".join(str(claims.get(name, "")) for name in ("sub", "iss", "name", "email")).lower()
    return not (is_expired or claims.get("role") == "anon" or re.search(r"1234567|example|test|demo|john", said))
