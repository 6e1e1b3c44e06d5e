"""Small operations on text that came from a user, a model or a program."""

import json
import re
import unicodedata
from collections.abc import Sequence

_ESCAPES = re.compile(r"\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b\n]*(?:\x07|\x1b\\)?|[ -/]*[0-~])?")
_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    """The text without anything that would steer a terminal. Tabs and newlines stay."""
    return _CONTROLS.sub("", _ESCAPES.sub("", text))


def one_line(text: str, width: int = 200) -> str:
    line = " ".join(printable(text[: width * 20]).split())
    return line if len(line) <= width else line[: width - 1] + "…"


def slug(text: str, words: int = 6) -> str:
    """A kebab-case name fit for a file."""
    unaccented = "".join(c for c in unicodedata.normalize("NFKD", text[:400]) if not unicodedata.combining(c))
    name = "-".join(re.findall(r"[^\W_]+", unaccented.lower())[:words])[:48].strip("-")
    return unicodedata.normalize("NFC", name) or "feature"


def toml_string(text: str) -> str:
    """JSON's escapes are TOML's too, but for one more character."""
    return json.dumps(text, ensure_ascii=False).replace("\x7f", "\\u007f")


def count(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def some(names: Sequence[str], most: int = 5) -> str:
    rest = len(names) - most
    return ", ".join(names[:most]) + (f" and {rest:,} more" if rest > 0 else "")
