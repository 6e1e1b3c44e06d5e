"""Names, compared across the ways that languages spell them."""

import re
from difflib import SequenceMatcher


def words_of(identifier: str) -> list[str]:
    """`getHTTPHeader`, `get_http_header` and `GET-HTTP-HEADER` have the same."""
    return [word.lower() for word in re.findall(r"[A-Z]+\d*(?![a-z])|[A-Z]?[a-z]+\d*|\d+", identifier)]


def squashed(name: str) -> str:
    """`cookie-name`, `COOKIE_NAME` and `cookieName` are one setting to the libraries that bind them."""
    return re.sub(r"[\W_]", "", name).lower()


def last_name(reference: str) -> str:
    """Of `keys::TOKEN`, `self.settings.token`, `$this->token` or `props.getToken()`."""
    names = re.findall(r"[A-Za-z_][\w-]*(?<!-)", reference)
    names = [name for name in names if name not in ("value", "getValue", "as_str", "to_string", "String")] or names
    return re.sub(r"^[gG]et(?=[A-Z])", "", names[-1]) if names else ""


def resembles(one: str, other: str) -> bool:
    return one in other or other in one or SequenceMatcher(None, one, other).ratio() >= 0.6
