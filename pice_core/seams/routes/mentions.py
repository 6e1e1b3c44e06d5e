"""The paths that any file spells out, found without a parser, each with the role that the words around it suggest."""

import re
from collections.abc import Iterator
from functools import cached_property

from pice_core.seams.files import File
from pice_core.seams.routes.facts import UNKNOWN, VERBS, Mention, Mentions, Methods, Role
from pice_core.seams.routes.filesystem import page_by_place
from pice_core.seams.routes.paths import is_local, verb_of, verbs_in
from pice_core.seams.routes.reading import is_built

_LONGEST_LINE, _MOST = 400, 2000
_SLASH_TO_LINE_END = re.compile(r"/(?<![</*]/)[\w{$:#%<][^\n]*")
_BARE_ANNOTATION = re.compile(r"""\n[ \t]*[@\[](?:\w*(?:Mapping|Controller)|Route|(?:Http)?[GPD]\w+)\("[\w-]+"\)""")
_COMMENT_LINE = re.compile(r"[ \t]*(?://|#(?!\[)|/?\*|-- |-#|-?/ )")
_SKIPPED_LINE = re.compile(rf"[ \t]*(?:import|from|\}} from|export .* from)\b|{_COMMENT_LINE.pattern}")
_TRAILING_COMMENT = re.compile(r"\s(?://|#\s|/\*).*")
_BLOCK_COMMENT = re.compile(
    r"""\n[ \t]*(?:\{?/\*.*?\*/|r?\"\"\".*?\"\"\"|'''.*?'''|<!--.*?-->|<%\#.*?%>|\{\#.*?\#\}|\{\{--.*?--\}\}
    |\{%\ comment.*?endcomment|=begin.*?=end)""",
    re.S | re.X,
)

_INTERPOLATION = re.compile(r"\{\{[^/]*?\}\}|[$#]\{[^{}/]*\}|<%[^/]*?%>|\{%[^/]*?%\}|<\?[^/]*?\?>|\\\([^()]*\)")
_OPERAND = r"[\w$@][\w$.>?!-]*(?:\([^()/]*\)|\[[^\[\]/]*\])?(?:\.\w+(?:\(\))?)*"
_JOINER = r"(?:\s*\+\s*|\s+[.~]\s+)"
_BETWEEN_STRINGS = re.compile(rf"""["'`](?:{_JOINER}{_OPERAND})+{_JOINER}["'`]""")
_AFTER_A_STRING = re.compile(rf"""(["'`]){_JOINER}{_OPERAND}""")
_BEFORE_A_STRING = re.compile(rf"""(?<![\w$.]){_OPERAND}{_JOINER}(["'`])""")
_PLACEHOLDER = re.compile(r"\{?\$[A-Za-z_][\w>-]*\}?|%[sdv]")
_PATH = re.compile(
    r"""(?: ["'`|] | @\{ | (?<=[\s=])(?=https?://|\x02\x03/) )  # a quote, Thymeleaf's link, or a shell's bare word
    (?:(?P<verb>GET|POST|PUT|PATCH|DELETE)\ +)?
    (?P<url>[\w./:{}<>@*\x02\x03-]+)
    (?= ["'`|?#(] | (?<=[\w\x03/])(?:\s+[-\\|>]|\s*$) )""",
    re.X,
)
_NO_ROUTE = re.compile(
    r"""^(?:\.\.?/(?!api/)|[@*])                              # a module or a glob
    | ^(?:application|text|image|audio|video|multipart|font)/  # a media type
    | ^/(?:dev|etc|usr|var|tmp|proc|opt|bin)/
    | \.(?!(?:json|xml|csv|txt|rss|atom|ics|pdf)$)[a-z]\w{1,6}$  # a file
    """,
    re.X,
)

# Each is searched for in the text before the path. The first that is found decides; None is for what is no URL's use.
_ROLES: dict[Role | None, str] = {
    "route": r"(?i)^\s*(?:@|#?\[)[\w.:\\]*?(?:get|post|put|patch|delete|route|mapping|path|controller)\w*\s*\(",
    None: r"""(?xi) (?: [=!]= | \bcase | \b(?:in|when) ) \s*[\[(]?$
        | (?: starts?_?with | ends?_?with | has(?:pre|suf)fix | includes | contains | indexof | equals | match\w*
            | split | trim\w* | replace_?all | \b(?:log|debug|info|warn|error|print\w*|describe|require|import|t)
            | (?<!url)(?<!url_)(?<!url\.)join | resolve | file(?:sync)? | dir\w* | render\w* | template | \bview
            | \bmock\w* | dispatch | commit | invalidate\w* | revalidate\w* | \bmutate ) \s*\([^()]*$
        | \b(?:key|querykey|placeholder|example|label|title|type|name|id|class) ["']? \s*[:=]\s*[\[{]?$""",
    "link": r"""(?xi) (?: href | \bsrc | \bto | link\w* | navigate\w* | \bpush | \breplace | redirect\w* | goto | visit
        | location(?:\.assign)? | window\.open | pathname | activemenu ) ["'\]]? [\s:=({\["'`@]*$ | link_to\b""",
    "page": r"""(?:\bpath["']?\s*[:=]\s*\{?|create\w*Route\(|\.when\()\s*$""",
    "base": r"""(?i)(?:base|prefix|root|(?:api|backend|server)_?(?:url|uri|path|endpoint))\w*["']?(?:: \w+)?\s*[:=][^,]*$""",
    "call": r"""(?xi) fetch | axios | http | request | ajax | curl | wget | upload | download | socket | eventsource | swr
        | api | client | endpoint | action | ur[li] | (?:\b|_)(?:get|post|put|patch|delete)""",
}
_ROLE_PATTERNS = {role: re.compile(pattern) for role, pattern in _ROLES.items()}
_AFTER_A_BASE = re.compile(r"""(?i)(?:api|backend|server|endpoint)\w*(?:\(\))?(?:\}/|\s*\+\s*["'`])""")
_DECLARED_CLIENT = ("retrofit", "FeignClient", "RegisterRestClient", "Refit", "@Client")
_ROUTING_FILE = re.compile(r"(?i)(?:rout(?:e|er|ing)|controller|endpoint|handler|resource|server|url|view)s?\b")
_SERVER_LANGUAGE = re.compile(r"\.(?:py|go|rb|(?<!blade\.)php|java|kt|rs|cs|exs?|scala)$")
_IN_A_BROWSER = re.compile(r"\.(?:[jt]sx|vue|svelte|html)$")
_ON_A_ROUTER = re.compile(
    r"(?i)^\s*(?:this\.|\$)?(?:app|\w*router|routes?|fastify|server)(?:\.|->)(?:get|post|put|patch|delete)\("
)
_ASKS = re.compile(r"(?i)client|request|http\.|curl|fetch|url")
_THEN_A_HANDLER = re.compile(r"""["'`]\s*(?:,\s*[\w\[&$(]|\)\s*(?:\{|\.\w)|:|=>| do\b)""")

_CLIENT_FILE = re.compile(r"(?i)(?:service|api|repositor|client|store).*\.(?:[jt]sx?|dart)$")
_RESOURCE_NAME = re.compile(
    r"""(?:resource(?:Name)?\s*=|endpoint\s*=|(?:Url|URL|Path)\s*(?::\s*string\s*)?(?:=|\+)|super\((?:\w+,)?)
    \s*["']([a-z][\w-]+)/?["']""",
    re.X,
)
_BASE_IN_SETTINGS = re.compile(
    r"""(?i)(?:api|backend|server|service)[\w.-]*(?:url|uri|base|endpoint)["']?\ ?[:=]\ ?["']?
        (?:\$\{\w+:-?)?https?://(?:[\w-]+|127\.0\.0\.1)(?::\d+)?(/[\w/-]+)
    | -\ Path=(/[\w/-]+)
    | location\ (?:\^~\ )?(/[\w/-]+)\ ?\{[^{}]*proxy_pass\ [\w:.$-]+//[\w:.$-]+;""",
    re.X,
)
_JSDOC = re.compile(r"@(?:swagger|openapi)\s+\*\s+[\"']?(?P<path>/[^\s\"':]*)[\"']?:\s+\*\s+(?P<verb>\w+):")
_ANNOTATIONS = {
    "@Router": re.compile(r"@Router\s+(?P<path>/\S*)\s+\[(?P<verb>\w+)"),
    "@swagger": _JSDOC,
    "@openapi": _JSDOC,
    "swagger:": re.compile(r"swagger:(?:route|operation) (?P<verb>[A-Z]+) (?P<path>/\S*)"),
    "utoipa::path": re.compile(r'utoipa::path\(\s*(?P<verb>\w+)[^\]]*?\bpath = "(?P<path>[^"]+)"'),
    "OA\\": re.compile(r"OA\\(?P<verb>Get|Post|Put|Patch|Delete)\([^()]*?\bpath ?[:=] ?[\"'](?P<path>/[^\"']*)"),
}

_OVERRIDES_METHOD = ("_method", "@method", "method_field")
_NAMED_METHOD = re.compile(r"""(?i)(?:["'`]|-X ?|--request |method[.:]*|router\.)(GET|POST|PUT|PATCH|DELETE)\b(?!\()""")
_METHOD_OPTION = re.compile(r"""(?i)\b(?:method|type)["']?\s*[:=]\s*["'`:]?(GET|POST|PUT|PATCH|DELETE)\b""")
_CALLEE = re.compile(r"([\w-]+)(?:<[^()]*>)?\s*[(=]\s*(?:[\w.]+\(|\w+ ?[=:] ?|\w+, ?)?[fr$]?$")
_END_OF_REQUEST = re.compile(r"""[;>]\s*\n|\n\s*\n|["'`]/|\n\s*[})]""")


class Comments:
    def __init__(self, text: str) -> None:
        self._text = text

    @cached_property
    def _blocks(self) -> list[range]:
        return [range(each.start(), each.end() - 1) for each in _BLOCK_COMMENT.finditer(f"\n{self._text}")]

    def hold(self, offset: int) -> bool:
        start = self._text.rfind("\n", 0, offset) + 1
        is_after_one = _COMMENT_LINE.match(self._text, start) or _TRAILING_COMMENT.search(self._text, start, offset)
        return bool(is_after_one) or any(offset in block for block in self._blocks)


def read_settings(file: File) -> Iterator[Mentions]:
    """The base URLs in env files and Compose, and the paths that a gateway passes on."""
    comments = Comments(file.text)
    found = [
        Mention("base", (), each[each.lastindex or 0], file.line_at(each.start()))
        for each in _BASE_IN_SETTINGS.finditer(file.text)
        if not comments.hold(each.start())
    ]
    if found:
        yield Mentions(file.path, 1, found, ())


def read_mentions(file: File) -> Iterator[Mentions]:
    if is_built(file):
        return
    found = [Mention("page", (), page, 1)] if (page := page_by_place(file.path)) else []
    comments = Comments(file.text)
    found += (each for start, end in _lines(file) for each in _in_line(file, start, end) if not comments.hold(start))
    if _CLIENT_FILE.search(file.path):
        words = (each for each in _RESOURCE_NAME.finditer(file.text) if not comments.hold(each.start()))
        found += (Mention("base", (), each[1], file.line_at(each.start())) for each in words)
    if annotated := _annotated(file):
        found = [each for each in found if all(each.line != other.line for other in annotated)] + annotated
    if 0 < len(found) <= _MOST:  # more is data, not code
        lower = file.text.lower()
        yield Mentions(file.path, 1, found, tuple(lower.count(verb.lower()) for verb in VERBS[1:5]))


def _annotated(file: File) -> list[Mention]:
    found = (
        each for keyword, pattern in _ANNOTATIONS.items() if file.holds(keyword) for each in pattern.finditer(file.text)
    )
    return [Mention("spec", verbs_in(each["verb"]), each["path"], file.line_at(each.start("path"))) for each in found]


def _lines(file: File) -> Iterator[tuple[int, int]]:
    """The spans of those that may hold a path."""
    text = file.text
    ends = [found.end() for found in _SLASH_TO_LINE_END.finditer(text)]
    if file.name.endswith((".kt", ".cs")):
        ends += (found.end() for found in _BARE_ANNOTATION.finditer(text))
    for end in ends:
        start = text.rfind("\n", 0, end) + 1
        if end - start < _LONGEST_LINE and not _SKIPPED_LINE.match(text, start):
            yield start, end


def _in_line(file: File, start: int, end: int) -> Iterator[Mention]:
    line = _with_holes(_TRAILING_COMMENT.sub("", file.text[start:end]))
    for found in _PATH.finditer(line):
        url = found["url"]
        if ("/" not in url and not _BARE_ANNOTATION.match(f"\n{line}")) or _NO_ROUTE.search(url):
            continue
        if ("//" in url and not is_local(url)) or not re.search("[a-zA-Z]{2}", url):
            continue
        before = line[: found.start()]
        if not before.strip():  # an argument on a line of its own
            before = _opening(file.text, start)
        role = _role(file, before, line[found.end() :], has_verb=bool(found["verb"]))
        if role == "" and url.startswith(UNKNOWN) and _AFTER_A_BASE.search(file.text, start, end):
            role = "call"
        is_rooted = url.startswith(("/", "\x02", "{", "http", "ws", "api/", "./"))
        if "*" in url and role not in ("route", "page"):
            continue
        if role is not None and (is_rooted or role in ("route", "call", "page")):
            after = line[found.end() :] + file.text[end : end + 200]
            methods = (
                (found["verb"],)
                if found["verb"]
                else methods_around(file.text, before, after if role != "link" else "")
            )
            yield Mention(role, methods, re.sub(r"^\{\w*\}", UNKNOWN, url), file.line_at(start))


def _opening(text: str, start: int) -> str:
    """The line above, or the two above where the first opens a call."""
    *_, second, last = "", "", *text[max(start - _LONGEST_LINE, 0) : start].splitlines()
    return second + last if second.endswith("(") and last.endswith(",") else last


def _with_holes(line: str) -> str:
    """With a hole for each value that is spliced or joined into a string."""
    line = _INTERPOLATION.sub(UNKNOWN, line)
    if "+" in line or " . " in line or " ~ " in line:
        line = _BETWEEN_STRINGS.sub(UNKNOWN, line)
        line = _BEFORE_A_STRING.sub(rf"\1{UNKNOWN}", _AFTER_A_STRING.sub(rf"{UNKNOWN}\1", line))
    return _PLACEHOLDER.sub(lambda found: UNKNOWN if line[: found.start()][-1:] in "/\"' " else found[0], line)


def _role(file: File, before: str, after: str, *, has_verb: bool) -> Role | None:
    role = next((role for role, pattern in _ROLE_PATTERNS.items() if pattern.search(before)), "")
    if role == "route":
        return "call" if any(map(file.holds, _DECLARED_CLIENT)) else role
    if role == "call" and _ON_A_ROUTER.search(before) and not _IN_A_BROWSER.search(file.path):
        return "route"
    is_server = _SERVER_LANGUAGE.search(file.path)
    if role in ("call", "page", "") and (is_server or has_verb) and _ROUTING_FILE.search(file.path):
        if role == "page" or (_THEN_A_HANDLER.match(after) and not _ASKS.search(before)):
            return "route"
    return "" if role == "page" and is_server else role


def methods_around(text: str, before: str, after: str) -> Methods:
    """Those that a call names, by its function, an argument or an option. A form's POST may stand for another."""
    named = _named_methods(before, after)
    return () if named == ("POST",) and any(word in text for word in _OVERRIDES_METHOD) else named


def _named_methods(before: str, after: str) -> Methods:
    if named := _NAMED_METHOD.findall(before):
        return (named[-1].upper(),)
    if (callee := _CALLEE.search(before)) and (verb := verb_of(callee[1])):
        return verb
    option = _METHOD_OPTION.search(_END_OF_REQUEST.split(after, maxsplit=1)[0])
    return (option[1].upper(),) if option else ()
