"""Paths in every framework's spelling, as one kind of segments."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from pice_core.seams.regexes import regex
from pice_core.seams.routes.facts import ANY_HOLE, HOLE, VERBS, Methods

# A segment is a literal, a parameter (`{name}`, with `:int` if it takes only digits), or REST.
type Segments = tuple[str, ...]
type Identity = tuple[Methods, Segments]  # of a route or a request, whatever its parameters are called
REST = "**"  # any number of segments

COMMON_PREFIX = regex(r"api|v\d+|rest")
_MOST_OPTIONS = 4
_REST = regex(r"\*.*|\{\*.*|.*(\.\.\.?[}>]|:path\}|\.[*+]\)?\}?|\*\}?)|<path:.*|:\w+\+|\[+\.\.\..*")
_OPTIONAL = regex(r":\w+(\(.*\))?\?|\{\w+\?\}|\[\[\w+(=\w+)?\]\]")
_DYNAMIC = regex(r"[{<\[(\x02*]|(?:^|[-.@~]):\w")
_NUMERIC = regex(r"<int[:>]|:int[}>]|(\\d|\[0-9\])\+")
_NAME = regex(r"<\w+:(\w+)>|[{<\[:\x02]\$?(?:[\w$]+\.)*(\w+)")
_SEGMENT = regex(rf"(?:{ANY_HOLE}|\{{[^{{}}]*\}}|[^/])+")
_OPTIONAL_PART = regex(r"\((/[^()]*|\.?:\w+/?)\)|\{(/[^{}]*)\}")
_GROUP = regex(r"\((?:\?P<(\w+)>|\?:)?((?:[^()]|\([^()]*\))*)\)(\?)?")
_LOCAL_HOST = regex(r"//([\w*-]+|127\.0\.0\.1|0\.0\.0\.0|host\.docker\.internal|\[::1?\])(:.*)?")
_SCHEME_AND_HOST = regex(rf"(?:\w+:|{ANY_HOLE}:?)?//([^/]+)")
_ENDS_IN_MORE_PATH = regex(r"(?i)(path|url|uri|endpoint|route|suffix)\w*\x03$")
_GLUED_TO_HOLES = regex(rf"([^\x02]*[^\x02._=@:-]|{ANY_HOLE}){ANY_HOLE}+")  # as in `users${query}`
_FORMAT = regex(r"\.(json|js|xml|csv|html|turbo_stream)$")
_WORD = regex(r"[A-Z]+(?![a-z])|[A-Za-z][a-z]*")
_SYNONYMS = {"DEL": "DELETE", "SSE": "GET"}


def verbs_in(text: str) -> Methods:
    words = (_SYNONYMS.get(word.upper(), word.upper()) for word in _WORD.findall(text))
    return tuple(dict.fromkeys(word for word in words if word in VERBS))


def verb_of(name: str) -> Methods:
    """The method in a function's name, such as `postJSON`, `apiPost` or `useDeleteQuery`."""
    words = _WORD.findall(re.sub("^(use|api|http|do|send|make|fetch(?=.+Request))(?=[A-Z])", "", name))
    return verbs_in(" ".join(words[:1] + words[-1:]))[:1]


def is_local(url: str) -> bool:
    """Its host is this machine, or has a name such as a service has."""
    return bool(_LOCAL_HOST.fullmatch(parse_url(url).origin))


def without_format(segment: str) -> str:
    return _FORMAT.sub("", segment)


def is_literal(segment: str) -> bool:
    return segment != REST and not segment.startswith("{")


def count_words(segments: Segments) -> int:
    return sum(map(is_literal, segments))


def has_words(segments: Segments) -> bool:
    return any(map(is_literal, segments))


def telling_words(segments: Iterable[str]) -> list[str]:
    """Those that tell one part of an API from another."""
    words = (without_format(segment).lower() for segment in segments if is_literal(segment))
    return [word for word in words if not COMMON_PREFIX.fullmatch(word) and not word.isdigit()]


def stem(word: str) -> str:
    """The same for the singular and the plural, however its parts are joined."""
    return re.sub(r"[-_]|(ie|e)?s$|[ey]$", "", word)


def show(segments: Segments) -> str:
    return "/" + "/".join("*" if segment == REST else segment.replace(":int}", "}") for segment in segments)


def shape(segments: Segments) -> Segments:
    """The same for two paths that differ only in what they call their parameters."""
    return tuple("{}" if segment.startswith("{") else segment for segment in segments)


def parameter(text: str) -> str:
    name = _NAME.search(text)
    return "{" + ((name[1] or name[2]) if name else "") + (":int}" if _NUMERIC.search(text) else "}")


def route_segments(path: str) -> list[Segments]:
    """Every path that a route's pattern stands for: more than one where parts are optional."""
    if (part := _OPTIONAL_PART.search(path)) and len(_OPTIONAL_PART.findall(path)) <= _MOST_OPTIONS:
        head, tail, inner = path[: part.start()], path[part.end() :], part[1] or part[2]
        return route_segments(head + tail) + ([] if inner[0] == "." else route_segments(head + inner + tail))
    found: list[Segments] = [()]
    for text in _SEGMENT.findall(path.replace("{$}", "")):
        if text == "..":
            found = [each[:-1] for each in found]
        elif _OPTIONAL.fullmatch(text) and len(found) <= 2**_MOST_OPTIONS:
            found += [(*each, parameter(text)) for each in found]
        else:
            segment = REST if _REST.fullmatch(text) else parameter(text) if _DYNAMIC.search(text) else text
            found = [(*each, segment) for each in found]
    return found


def from_regex(pattern: str) -> list[str]:
    """A regular expression such as Django's `re_path` takes, as ordinary patterns."""
    pattern = pattern.removeprefix("^").removesuffix("$").replace("/?", "/").replace("[^/]", "[^|]")
    if not (group := _GROUP.search(pattern)):
        plain = re.sub(r"\\([./-])", r"\1", pattern)
        return [re.sub(r"[^/]*[\\\[][^/]*", "{}", plain)]
    name, inner, optional = group.groups()
    if re.fullmatch(r"[\w/|-]+", inner) and pattern.count("|") <= 2**_MOST_OPTIONS:
        options = inner.split("|")
    elif re.search(r"\.[*+]|/", inner):
        options = ["/*/"]
    else:
        options = ["{" + (name or "") + (":int}" if _NUMERIC.fullmatch(inner) else "}")]
    if optional and pattern.count(")?") <= _MOST_OPTIONS:
        options.append("")
    return [path for each in options for path in from_regex(pattern[: group.start()] + each + pattern[group.end() :])]


@dataclass(frozen=True, slots=True)
class Url:
    origin: str  # "" for the page's own, `//host`, or `$name` for a base that could not be read
    segments: Segments
    open: bool = False  # it ends in something unread: a query, or more path


def parse_url(template: str) -> Url:
    text = re.split("[?#]", template, maxsplit=1)[0].strip()
    origin = ""
    if absolute := _SCHEME_AND_HOST.match(text):
        origin, text = "//" + HOLE.sub("*", absolute[1]), text[absolute.end() :]
    while base := HOLE.match(text):
        origin, text = origin or "$" + base[1], text[base.end() :]
    parts = _SEGMENT.findall(text)
    last = parts[-1] if parts else ""
    is_open = bool(_ENDS_IN_MORE_PATH.search(last))
    if glued := _GLUED_TO_HOLES.fullmatch(last):
        parts[-1], is_open = glued[1], True
    segments = tuple(parameter(part) if _DYNAMIC.search(part) else part for part in parts if part not in (".", ".."))
    return Url(origin, segments, is_open)
