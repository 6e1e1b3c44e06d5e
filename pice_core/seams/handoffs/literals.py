"""Names inside literals: the keys of a mapping of headers, and strings that hold a name among other things."""

import re
from collections.abc import Iterator

from pice_core.seams.handoffs.facts import Channel, Role
from pice_core.seams.handoffs.uses import KEY, Use, use_of
from pice_core.seams.handoffs.vocabulary import is_credential_like
from pice_core.seams.regexes import regex
from pice_core.seams.text import Text

_TYPE = r"(?::\ [\w<>\[\],|. ]{1,40}?)?"
_OPENS_HEADERS = regex(
    rf"""(?:s["']?(?:\.update|\.common)?{_TYPE}\s*(?::?=>?|[:(])\s*
        (?:new\ \w+\(|map\[\w+\][\w\[\]]+|\[\]string|[\w.]+\ \?\ |\([^()]*\){_TYPE}\ =>\ \(|')?  # a value
    |s(?:\([^()]*\)[^\n]*(?:\n[^\n{{}}]*){{0,4}}?\sreturn\ |\n\s*)  # what a function returns
    |(?<=http\.Header))[{{\[]""",
    re.X | re.I,
)
_TOKEN = regex(
    r"""(?P<key>(?<=[{\[,])\s*(?:["'](?P<literal>[\w-]+)(?:["']\s*(?::|=>)|:\ )|\[(?P<computed>[\w.]+)\]:
        |(?P<bare>\w+(?:(?:\.|::)\w+)*)(?::(?!:)|\ =>|(?P<is_short>\s*(?=[,}])))|["'](?P<item>[\w-]+)["']))
    |(?P<merged>(?:\?|&&)\s*\{)|(?P<opens>[{\[])|(?P<closes>[}\]])|"[^"\n]*"|'[^'\n]*'|`[^`]*`|\#\ .*|//\ .*""",
    re.X,
)
_LITERAL_CHARS = 1500
_DEEPEST = 4

_COOKIE_TEXT = regex(r"""["'`/](?:\([^()]*\)|; ?|\\s\*)*(?:([A-Za-z_][\w.-]+)|\$\{([\w.]+)\})=(.?)""")
_COOKIE_ATTRIBUTES = frozenset(("path", "expires", "max-age", "domain", "samesite"))
_SETS_A_COOKIE = regex(r"(?i)\.cookie = |set-cookie")
_A_COOKIE = r"\b(?:c|\w*[cC]ookie)\."
_BY_ITS_NAME = regex(rf"{_A_COOKIE}(?:getName\(\)\.equals\w*\(|[nN]ame(?:\(\))?\ ?(?:===?|(?P<sets>=))\ ?){KEY}", re.X)
_EQUALS_ITS_NAME = regex(rf"""(?:"([\w.-]+)"|\b(\w+))\.equals\w*\({_A_COOKIE}getName""")
_PARSED_COOKIE = regex(r"cookie(?: (?:\|\||\?\?) ..)?\)\.(\w+)\b(?!\()")
_COOKIE_CHARS = 200

# Each is tried on a file that holds its keyword.
_SPELLINGS: list[tuple[str, str, Channel, Role]] = [
    ("header", r"""[",`\s]header:"?([\w-]+)(?=[",:])""", "header", "read"),  # Go's tags, and Echo's and Fiber's lookups
    ("cookie:", r"""[",]\s?cookie:([\w.-]+)(?=[",])""", "cookie", "read"),
    ("uthorization:", r"""[{,\s](Authorization|authorization(?=: ?.Bearer)): ?["'`]""", "header", "sent"),
    ("header(", r"""\bheader\(["']([\w-]+): """, "header", "sent"),  # PHP
    ("curl ", r"""(?:-H|--header) ["']([\w-]+):""", "header", "sent"),
    ("http_", r"\$(?:upstream_)?http_(\w+)(?=[\s;\"')])", "header", "read"),  # nginx
    (
        "HTTP_",
        r"""(?:META|env|environ|_SERVER|[sS]erver)(?:\.get\(|->get\(|\[)["'](HTTP_(?!PORT|PROXY)\w+)""",
        "header",
        "read",
    ),
    ("$cookie_", r"\$cookie_(\w+)", "cookie", "read"),
    ("header", r"(?:_set_header|add_header|header_up)[ \t]+([\w-]+)", "header", "sent"),
    ("in: header", r"""in: header\s+name: ["']?([\w-]+)|name: ["']?([\w-]+)["']?\s+in: header""", "header", "named"),
    ("<meta", r"""<meta name=["']([\w-]*(?:srf|token)[\w-]*)""", "meta tag", "sent"),
    ("meta[", r"""meta\[name=\\?["']?([\w-]*(?:srf|token)[\w-]*)""", "meta tag", "read"),
]
_COMPUTED_KEY = regex(r"\[([\w.]*HEADER\w*)\]:")
_ALLOWED = regex(r"""(?:Allow|Expose)-Headers["']?\]?\s*[,=:]?\s*["']([^"']+)""")
_SCHEME = regex(
    r"""["'`^](Bearer|bearer|Token|JWT|Api-?Key)(?:["'`]|\\s|\ (?=["'`$#{%(]))
    (?P<is_followed>[$#{%]|["']\ ?[+.]\ ?[\w$(])?""",
    re.X,
)


def header_entries(text: Text, start: int, end: int) -> Iterator[Use]:
    """Of the mapping or list that follows a word such as `headers`."""
    if not (opening := _OPENS_HEADERS.match(text.whole, end)):
        return
    is_allow_list = bool(re.search(r"(?i)(?:allow|expose)\w*$", text.before(start)))
    nested: list[bool] = []  # for each open bracket, whether it holds a value and not more entries
    for token in _TOKEN.finditer(text.whole, opening.end(), opening.end() + _LITERAL_CHARS):
        if (token["closes"] and not nested) or len(nested) > _DEEPEST:
            return
        if token["closes"]:
            nested.pop()
        elif token["opens"] or token["merged"]:
            nested.append(bool(token["opens"]))
        elif token["key"] and not any(nested):
            yield from _entry(text, token, is_allow_list=is_allow_list)


def _entry(text: Text, token: re.Match[str], *, is_allow_list: bool) -> Iterator[Use]:
    offset, bare = token.end() - 2, token["bare"] or ""
    is_name = text.file.language in ("javascript", "ruby", "") and not re.search("[.:]|^[A-Z_]+$", bare)
    if is_allow_list:
        yield Use(offset, "header", "named", token["item"] or "", bare)
    elif token["literal"] or (bare and is_name):
        yield Use(offset, "header", "sent", token["literal"] or bare)
    elif token["is_short"] is None:
        yield Use(offset, "header", "sent", "", token["computed"] or bare)


def cookies_near(text: Text, start: int) -> Iterator[Use]:
    """`document.cookie = "sid=" + id`, and code that takes such a string apart or looks through all cookies."""
    line_start, line_end = start - len(text.before(start)), start + len(text.after(start))
    is_of_the_page = text.whole.endswith("document.", 0, start)
    role: Role = "sent" if _SETS_A_COOKIE.search(text.whole, line_start, line_end) else "named"
    for found in _COOKIE_TEXT.finditer(text.whole, line_start, max(line_end, is_of_the_page * (start + _COOKIE_CHARS))):
        is_markup = found[3] in "\"'{" and found[0][0] != found[3]
        if (found[1] or "").lower() not in _COOKIE_ATTRIBUTES and not is_markup:
            yield Use(found.start(), "cookie", role, found[1] or "", found[2] or "")
    if parsed := _PARSED_COOKIE.match(text.whole, start):
        yield Use(start, "cookie", "read", parsed[1])
    if "ame" in text.whole[start : start + _COOKIE_CHARS]:
        for found in _BY_ITS_NAME.finditer(text.whole, line_start, start + _COOKIE_CHARS):
            yield use_of(found, "cookie", "sent" if found["sets"] else "read")
        for found in _EQUALS_ITS_NAME.finditer(text.whole, line_start, start + _COOKIE_CHARS):
            yield Use(found.start(), "cookie", "read", found[1] or "", found[2] or "")


def read_spellings(text: Text) -> Iterator[Use]:
    for keyword, pattern, channel, role in _SPELLINGS:
        if text.file.holds(keyword):
            for found in re.finditer(pattern, text.whole):
                yield Use(found.start(found.lastindex or 1), channel, role, found[found.lastindex or 1])
    for found in _COMPUTED_KEY.finditer(text.whole) if text.file.holds("HEADER") else ():
        yield Use(found.start(), "header", "sent", "", found[1])
    for found in _ALLOWED.finditer(text.whole) if text.file.holds("-Headers") else ():
        names = filter(is_credential_like, re.findall(r"[\w-]+", found[1]))
        yield from (Use(found.start(1), "header", "named", name) for name in names)


def read_schemes(text: Text) -> Iterator[Use]:
    """The word before the token in `Authorization: Bearer ...`."""
    for found in _SCHEME.finditer(text.whole) if "authorization" in text.lowered or "bearer" in text.lowered else ():
        yield Use(found.start(), "scheme", "sent" if found["is_followed"] else "read", found[1])
