"""Paths in every framework's spelling as one kind of segments, and an index that matches calls to them."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Generic, TypeVar

from pice_core.seams.regexes import regex
from pice_core.seams.routes.facts import HOLE, VERBS, Methods

# A segment is a literal, a parameter (`{name}`, with `:int` if it takes only digits), or REST.
Segments = tuple[str, ...]
REST = "**"  # any number of segments
T = TypeVar("T")

COMMON_PREFIX = regex(r"api|v\d+|rest")
_MOST_OPTIONS = 4
_REST = regex(r"\*.*|\{\*.*|.*(\.\.\.?[}>]|:path\}|\.[*+]\)?\}?|\*\}?)|<path:.*|:\w+\+|\[+\.\.\..*")
_OPTIONAL = regex(r":\w+(\(.*\))?\?|\{\w+\?\}|\[\[\w+(=\w+)?\]\]")
_DYNAMIC = regex(r"[{<\[(\x02*]|(?:^|[-.@~]):\w")
_NUMERIC = regex(r"<int[:>]|:int[}>]|(\\d|\[0-9\])\+")
_NAME = regex(r"<\w+:(\w+)>|[{<\[:\x02]\$?(?:[\w$]+\.)*(\w+)")
_SEGMENT = regex(r"(?:\x02[^\x03]*\x03|\{[^{}]*\}|[^/])+")
_OPTIONAL_PART = regex(r"\((/[^()]*|\.?:\w+/?)\)|\{(/[^{}]*)\}")
_GROUP = regex(r"\((?:\?P<(\w+)>|\?:)?((?:[^()]|\([^()]*\))*)\)(\?)?")
_LOCAL_HOST = regex(r"//([\w*-]+|127\.0\.0\.1|0\.0\.0\.0|host\.docker\.internal|\[::1?\])(:.*)?")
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
    if absolute := re.match(r"(?:\w+:|\x02[^\x03]*\x03:?)?//([^/]+)", text):
        origin, text = "//" + HOLE.sub("*", absolute[1]), text[absolute.end() :]
    while base := HOLE.match(text):
        origin, text = origin or "$" + base[1], text[base.end() :]
    parts = _SEGMENT.findall(text)
    last = parts[-1] if parts else ""
    is_open = bool(re.search(r"(?i)(path|url|uri|endpoint|route|suffix)\w*\x03$", last))
    if glued := re.fullmatch("([^\x02]*[^\x02._=@:-]|\x02[^\x03]*\x03)(\x02[^\x03]*\x03)+", last):
        parts[-1], is_open = glued[1], True
    segments = tuple(parameter(part) if _DYNAMIC.search(part) else part for part in parts if part not in (".", ".."))
    return Url(origin, segments, is_open)


@dataclass(slots=True)
class _Node(Generic[T]):
    literals: dict[str, "_Node[T]"] = field(default_factory=dict)
    patterns: dict[str, "_Node[T]"] = field(default_factory=dict)
    values: list[T] = field(default_factory=list)


class PathIndex(Generic[T]):
    """A trie, so that a look-up costs the length of a path and not the number of routes."""

    def __init__(self) -> None:
        self._root: _Node[T] = _Node()

    def add(self, segments: Segments, value: T) -> None:
        node = self._root
        for segment in segments:
            if is_literal(segment):
                node = node.literals.setdefault(segment.lower(), _Node())
            else:
                kind = REST if segment == REST else "int" if segment.endswith(":int}") else "any"
                node = node.patterns.setdefault(kind, _Node())
        node.values.append(value)

    def find(self, segments: Segments, *, deeper: bool = False) -> Iterator[tuple[int, T]]:
        """What the path reaches, each with its fit: the number of segments where like met like."""
        pending = [(self._root, 0, 0)]
        seen = set()
        while pending:
            node, at, fit = pending.pop()
            if (id(node), at) in seen:
                continue
            seen.add((id(node), at))
            if rest := node.patterns.get(REST):
                pending += [(rest, end, fit) for end in range(at, len(segments) + 1)]
            if at == len(segments):
                yield from ((fit, value) for value in node.values)
                if deeper:
                    below = (*node.literals.values(), *node.patterns.values())
                    pending += [(child, at, min(fit, len(segments) - 1)) for child in below]
                continue
            segment = segments[at]
            value_like = not is_literal(segment) or segment.isdigit()
            if not is_literal(segment):
                pending += [(child, at + 1, fit) for child in node.literals.values()]
            elif exact := node.literals.get(segment.lower()):
                pending.append((exact, at + 1, fit + 1))
            if value_like and (number := node.patterns.get("int")):
                pending.append((number, at + 1, fit + 1))
            if anything := node.patterns.get("any"):
                pending.append((anything, at + 1, fit + value_like))
