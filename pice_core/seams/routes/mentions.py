"""The paths that any file spells out, found without a parser."""

import re
from collections.abc import Iterator

from pice_core.seams.files import File
from pice_core.seams.keywords import Keywords
from pice_core.seams.regexes import regex
from pice_core.seams.routes import comments
from pice_core.seams.routes.facts import UNKNOWN, VERBS, Mention, Mentions
from pice_core.seams.routes.filesystem import page_by_place
from pice_core.seams.routes.paths import is_local, verbs_in
from pice_core.seams.routes.reading import is_built
from pice_core.seams.routes.roles import methods_around, role_of

_MOST = 2000  # in one file; more are data, not code
_SLASH_TO_LINE_END = regex(r"/(?<![</*@]/)[\w{$:#%<][^\n]*")
_SKIPPED_LINE = regex(rf"[ \t]*(?:import|from|\}} from|export .* from)\b|{comments.LINE}")
_MAY_HOLD_ONE = regex(r"""["'`$]|://""")
_ONE_WORD_ROUTE = regex(r"""\n[ \t]*[@\[](?:\w*(?:Mapping|Controller)|Route|(?:Http)?[GPD]\w+)\("[\w-]+"\)""")

_INTERPOLATION = regex(r"\{\{[^/]*?\}\}|[$#]\{[^{}/]*\}|<%[^/]*?%>|\{%[^/]*?%\}|<\?[^/]*?\?>|\\\([^()]*\)")
_PLACEHOLDER = regex(r"""(?<=[/"' ])(?:\{?\$\w[\w>-]*\}?|%[sdv])|(?:(?<=["'])|(?<=//))\{\w*\}(?=[/:])""")
_OPERAND = r"[\w$@][\w$.>?!-]*(?:\([^()/]*\)|\[[^\[\]/]*\])?(?:\.\w+(?:\(\))?)*"
_JOINER = r"(?:\s*\+\s*|\s+[.~]\s+)"
_BETWEEN_STRINGS = regex(rf"""["'`](?:{_JOINER}{_OPERAND})+{_JOINER}["'`]""")
_AFTER_A_STRING = regex(rf"""(["'`]){_JOINER}{_OPERAND}""")
_BEFORE_A_STRING = regex(rf"""(?<![\w$.]){_OPERAND}{_JOINER}(["'`])""")
_AFTER_A_BASE = regex(r"""(?i)(?:api|backend|server|endpoint)\w*(?:\(\))?(?:\}/|\s*\+\s*["'`])""")
_PATH = regex(
    r"""(?: ["'`|](?!@\{)
        | (?P<braced>@\{)                      # Thymeleaf's link
        | (?<=[\s=])(?=https?://|\x02\x03/) )  # a shell's bare word
    (?: (?P<verb>GET|POST|PUT|PATCH|DELETE)\ + )?
    (?P<url> [\w./:{}<>@*\x02\x03-]+ )
    (?= ["'`|?#(] | (?<=[\w\x03/]) (?:\s+[-\\|>]|\s*$) )""",
    re.X,
)
_NO_ROUTE = regex(
    r"""^(?:\.\.?/(?!api/)|[@*])                                 # a module or a glob
    | ^(?:application|text|image|audio|video|multipart|font)/    # a media type
    | ^/(?:dev|etc|usr|var|tmp|proc|opt|bin)/
    | \.(?!(?:json|xml|csv|txt|rss|atom|ics|pdf)$)[a-z]\w{1,6}$  # a file
    | ^[^a-zA-Z]*$""",
    re.X,
)

_LIST_WORDS = ("URL([", "Url([", "Endpoint([", "buildUrl(", "buildURL(", "JoinPath(")
_SEGMENT_LIST = regex(rf"""(?:{"|".join(map(re.escape, _LIST_WORDS))})\s*([^()\[\]/]*,[^()\[\]/]*)[\])]""")
_CLIENT_FILE = regex(r"(?i)(?:service|api|repositor|client|store)\w*(?:/|[^/]*)[^/]*\.(?:[jt]sx?|dart)$")
_RESOURCE_NAME = regex(  # what a subclass gives to the client that it extends
    r"""(?: resource(?:Name)?\s*= | endpoint\s*= | (?:Url|URL|Path)\s*(?::\s*string\s*)?[=+] | super\((?:\w+,)? )
    \s* ["']([a-z][\w-]+)/?["']""",
    re.X,
)
_LOCAL = r"https?://(?:[\w-]+|127\.0\.0\.1)(?::\d+)?"
_BASE_IN_SETTINGS = regex(
    rf"""(?: (?:url|uri|base|endpoint)["']?\ ?[:=]\ ?["']?(?:\$\{{\w+:-?)? | proxy_pass\ ) {_LOCAL} (/[\w/-]+)
    | -\ Path=(/[\w/-]+)                                                    # Spring's gateway
    | location\ (?:\^~\ )?(/[\w/-]+)\ ?\{{ [^{{}}]* proxy_pass\ {_LOCAL};  # nginx, where it keeps the path""",
    re.I | re.X,
)
_JSDOC = regex(r"""@(?:swagger|openapi)\s+\*\s+["']?(?P<path>/[^\s"':]*)["']?:\s+\*\s+(?P<verb>\w+):""")
_ANNOTATIONS = {  # from which specs are generated, by a keyword of each
    "@Router": regex(r"@Router\s+(?P<path>/\S*)\s+\[(?P<verb>\w+)"),
    "swagger:": regex(r"swagger:(?:route|operation) (?P<verb>[A-Z]+) (?P<path>/\S*)"),
    "@swagger": _JSDOC,
    "@openapi": _JSDOC,
    "utoipa::path": regex(r'utoipa::path\(\s*(?P<verb>\w+)[^\]]*?\bpath = "(?P<path>[^"]+)"'),
    "OA\\": regex(r"""OA\\(?P<verb>Get|Post|Put|Patch|Delete)\([^()]*?\bpath ?[:=] ?["'](?P<path>/[^"']*)"""),
}
_RESOURCE_WORDS = ("resource", "endpoint", "Url", "URL", "Path", "super(")
_KEYWORDS = Keywords([*_ANNOTATIONS, *_RESOURCE_WORDS, *_LIST_WORDS])


def read_mentions(file: File) -> Iterator[Mentions]:
    found = [Mention("page", (), page, 1)] if (page := page_by_place(file.path)) else []
    commented = comments.Comments(file.text)
    held = _KEYWORDS.found_in(file.text)
    if "/" in file.text and not is_built(file):
        annotated = _annotated(file, held)
        lines = {each.line for each in annotated}
        spelled = (
            each for start, end in _lines(file) for each in _in_line(file, start, end) if not commented.hold(start)
        )
        found += [*annotated, *(each for each in spelled if each.line not in lines)]
    if not held.isdisjoint(_LIST_WORDS):
        found += (
            _of_segments(file, each) for each in _SEGMENT_LIST.finditer(file.text) if not commented.hold(each.start())
        )
    if not held.isdisjoint(_RESOURCE_WORDS) and _CLIENT_FILE.search(file.path):
        found += _bases(file, _RESOURCE_NAME)
    if 0 < len(found) <= _MOST:
        lower = file.text.lower()
        yield Mentions(file.path, 1, found, tuple(lower.count(verb.lower()) for verb in VERBS[1:5]))


def read_settings(file: File) -> Iterator[Mentions]:
    """The base URLs in env files and Compose, and the paths that a gateway passes on."""
    if found := _bases(file, _BASE_IN_SETTINGS):
        yield Mentions(file.path, 1, found, ())


def _bases(file: File, pattern: re.Pattern[str]) -> list[Mention]:
    commented = comments.Comments(file.text)
    found = (each for each in pattern.finditer(file.text) if not commented.hold(each.start()))
    return [Mention("base", (), each[each.lastindex or 0], file.line_at(each.start())) for each in found]


def _of_segments(file: File, call: re.Match[str]) -> Mention:
    """As in `buildUrl(base, "users", id)`."""
    items = (re.fullmatch(r"""["']([^"']*)["']""", item.strip()) for item in call[1].strip(", \n").split(","))
    url = "/".join(item[1] if item else UNKNOWN for item in items)
    return Mention("call", (), url, file.line_at(call.start()))


def _annotated(file: File, held: set[str]) -> list[Mention]:
    patterns = {pattern for keyword, pattern in _ANNOTATIONS.items() if keyword in held}
    found = sorted((each for pattern in patterns for each in pattern.finditer(file.text)), key=re.Match.start)
    return [Mention("spec", verbs_in(each["verb"]), each["path"], file.line_at(each.start("path"))) for each in found]


def _lines(file: File) -> Iterator[tuple[int, int]]:
    """The spans of those that may hold a path."""
    ends = [found.end() for found in _SLASH_TO_LINE_END.finditer(file.text)]
    if file.name.endswith((".kt", ".cs")):
        ends += (found.end() for found in _ONE_WORD_ROUTE.finditer(file.text))
    for end in ends:
        start = file.text.rfind("\n", 0, end) + 1
        if (
            end - start < comments.LONGEST_LINE
            and not _SKIPPED_LINE.match(file.text, start)
            and _MAY_HOLD_ONE.search(file.text, start, end)
        ):
            yield start, end


def _in_line(file: File, start: int, end: int) -> Iterator[Mention]:
    line = _with_holes(comments.TRAILING.sub("", file.text[start:end]))
    for found in _PATH.finditer(line):
        url, after = found["url"], line[found.end() :]
        if found["braced"] and url.count("}") > url.count("{"):
            url = url.removesuffix("}")
        has_host = "//" in url
        if ("/" not in url and not _ONE_WORD_ROUTE.match(f"\n{line}")) or _NO_ROUTE.search(url):
            continue
        if has_host and not is_local(url):
            continue
        before = line[: found.start()] if line[: found.start()].strip() else _opening(file.text, start)
        role = role_of(file, before, after, has_verb=bool(found["verb"]))
        if role is None or ("*" in url and role not in ("route", "page")):
            continue
        methods = verbs_in(found["verb"] or "")
        methods = methods or methods_around(
            file.text, before, "" if role == "link" else after + file.text[end : end + 200]
        )
        if role in ("", "call") and has_host and not methods:
            role = "base"  # more may be added to it
        elif role == "" and url.startswith(UNKNOWN) and _AFTER_A_BASE.search(file.text, start, end):
            role = "call"
        if has_host or role in ("route", "call", "page") or url.startswith(("/", UNKNOWN, "api/", "./")):
            yield Mention(role, methods, url, file.line_at(start))


def _opening(text: str, start: int) -> str:
    """What precedes an argument on a line of its own: the line above, or two if the first opens the call."""
    *_, second, last = "", "", *text[max(start - comments.LONGEST_LINE, 0) : start].splitlines()
    return second + last if second.endswith("(") and last.endswith(",") else last


def _with_holes(line: str) -> str:
    """With a hole for each value that is spliced or joined into a string."""
    line = _INTERPOLATION.sub(UNKNOWN, line)
    if "+" in line or " . " in line or " ~ " in line:
        line = _AFTER_A_STRING.sub(rf"{UNKNOWN}\1", _BETWEEN_STRINGS.sub(UNKNOWN, line))
        line = _BEFORE_A_STRING.sub(rf"\1{UNKNOWN}", line)
    return _PLACEHOLDER.sub(UNKNOWN, line)
