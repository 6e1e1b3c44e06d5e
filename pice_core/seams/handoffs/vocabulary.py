"""What the names of credentials look like."""

import re

from pice_core.seams.handoffs.facts import Channel
from pice_core.seams.regexes import regex

NAME = r"[A-Za-z_@][\w.:@/-]{1,63}"
_CREDENTIAL = regex(
    r"auth(?!or(?!i[sz]))|token|session|sess?id|[cx]srf|jwt|signature|bearer|(?:api|access)[-_.]?key|tenant|(?:\b|_)sid\b",
    re.I,
)
_EXTENSION_HEADER = regex(r"(?:x|http_x(?=_))[-_][a-z][\w-]+|(?:http_)?authorization", re.I)
_STANDARD_HEADER = regex(
    r"""(?:content|accept|access-control|cache|sec|if|cross-origin|strict|last|transfer|www|retry|permissions)(?:-.+)?
    |host|origin|refe?rr?er(?:-policy)?|user-agent|location|(?:set-)?cookie|connection|upgrade|vary|etag|expires|pragma
    |range|date|link|allow|server|x-(?:forwarded-(?:for|proto|host|port)|real-ip|requested-with|frame-options
    |content-type-options|xss-protection|powered-by|robots-tag|ua-compatible|accel-.+|www-form-urlencoded)""",
    re.X,
)
# Many parties use these, for different things: any single word, and the usual pairs.
_COMMONPLACE = regex(r"\w+|(?:x-)?api-?key|(?:access|refresh|id|auth|csrf|api)-token|(?:session|tenant)-ids?")


def is_credential_like(name: str) -> bool:
    return bool(_CREDENTIAL.search(name)) or is_header_like(name)


def is_header_like(name: str) -> bool:
    return bool(_EXTENSION_HEADER.fullmatch(name)) and name[1] != "_"


def is_standard_header(name: str) -> bool:
    return bool(_STANDARD_HEADER.fullmatch(comparable("header", name)))


def is_distinctive(name: str) -> bool:
    """Two places that spell it are likely to mean the same thing."""
    return not _COMMONPLACE.fullmatch(comparable("header", name))


def comparable(channel: Channel | None, name: str) -> str:
    """A header is one name however a framework spells it: `X-Token`, `x_token` or `HTTP_X_TOKEN`."""
    if channel == "header":
        return name.removeprefix("HTTP_").lower().replace("_", "-")
    return name.lower() if channel == "scheme" else name
