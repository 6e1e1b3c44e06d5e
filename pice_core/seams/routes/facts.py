"""What one file says about routes, before anything is known of the other files.

A *template* is a string in which `hole(name)` stands for a value that the file does not hold. A *key* names a router:
`@...` for one made in this file, `*...` for one that a framework shares, and otherwise the name it goes by here.
"""

from typing import Literal

import msgspec

from pice_core.seams.facts import Fact
from pice_core.seams.regexes import regex

HOLE = regex("\x02([^\x02\x03]*)\x03")
ANY_HOLE = r"(?:\x02[^\x03]*\x03)"  # for use within other patterns
HOLE_START = "\x02"
UNKNOWN = "\x02\x03"
ARGUMENT = "\x01"  # the path that a wrapper's caller passes in
ROOT = "*"  # the key of the router that serves from the root
SERVER_LANGUAGE = regex(r"\.(?:py|go|rb|(?<!blade\.)php|java|kt|rs|cs|exs?|scala)$")
VERBS = ("GET", "POST", "PUT", "PATCH", "DELETE", "HEAD", "OPTIONS")

type Templates = tuple[str, ...]  # alternatives
Methods = tuple[str, ...]  # empty for any, or for not known
type Standing = Literal["app", "router", "either"]  # serves from the root; only once mounted; whichever applies
# What the words around a path say it is for. A page is the browser's own route, a spec is an annotation from
# which one is generated, and "" is anything else.
type Role = Literal["route", "page", "link", "base", "call", "spec", ""]


def hole(name: str) -> str:
    return f"\x02{name}\x03"


class Record(msgspec.Struct, frozen=True, array_like=True, gc=False):
    pass


class Body(Record, frozen=True):
    """The top-level fields of a response, each with its JSON type or "", or the name of the class that has them."""

    fields: tuple[tuple[str, str], ...] = ()
    model: str = ""


class Served(Record, frozen=True):
    router: str
    methods: Methods
    paths: Templates
    line: int
    handler: str = ""
    body: Body | None = None
    is_private: bool = False  # kept out of the spec on purpose


class Router(Record, frozen=True):
    key: str
    standing: Standing
    prefixes: Templates


class Mount(Record, frozen=True):
    parent: str
    child: str
    prefixes: Templates
    line: int
    replaces: bool = False  # the child's own prefix gives way
    tentative: bool = False  # the child may as well be middleware, or any function
    only: tuple[str, ...] = ()  # it is for the routes that start with these words, if there are any


class Handler(Record, frozen=True):
    methods: Methods
    line: int
    body: Body | None = None


class Called(Record, frozen=True):
    methods: Methods
    base: str
    urls: Templates
    line: int
    sure: bool = True  # false for a URL that is only written down
    is_bare: bool = False  # a wrapper is given no method, nor anything that could hold one
    needs_wrapper: bool = False  # it is a request only if the function called is known to make one
    reads: tuple[str, ...] = ()  # the fields taken from its response


class Mention(Record, frozen=True):
    role: Role
    methods: Methods
    url: str
    line: int


class Operation(Record, frozen=True):
    method: str
    path: str
    line: int
    body: Body | None = None
    required: tuple[str, ...] = ()
    kept_in: str = ""  # the file that a `$ref` leads to, and after `#` the key there


class Spec(Fact, frozen=True):
    servers: tuple[str, ...]
    operations: tuple[Operation, ...]


class SpecPart(Fact, frozen=True):
    """A file that a spec's `$ref` may lead to. The `path` of each operation is its key here, if it has one."""

    operations: tuple[Operation, ...]


class Serving(Fact, frozen=True):
    """What one file adds to a server's routes."""

    language: str
    served: list[Served] = []
    routers: list[Router] = []
    mounts: list[Mount] = []
    handlers: dict[str, Handler] = {}
    forwarded: list[Served] = []  # paths that a development server or a rewrite passes on


class Calling(Fact, frozen=True):
    language: str
    calls: list[Called] = []


class Mentions(Fact, frozen=True):
    """The paths that a file spells out, whether or not the code around them is understood."""

    found: list[Mention]
    verbs: tuple[int, ...]  # how often it names each method, which shows whether an edit changed one


class RouteName(Fact, frozen=True):
    """A name that a route is given, or that a link asks for."""

    framework: str
    name: str
    is_declared: bool
    methods: Methods = ()


class Shape(Fact, frozen=True):
    """A type that is sent as JSON, or a spec's schema."""

    language: str
    name: str
    fields: dict[str, int]  # each with its line


class Names(Fact, frozen=True):
    """The names through which files reach each other's routers and strings."""

    language: str
    aliases: dict[str, str] = {}  # a router's name, and its key
    constants: dict[str, str] = {}
    wrappers: dict[str, Methods] = {}  # functions that make a request of the path that they are given
    imports: dict[str, tuple[str, str]] = {}  # a local name, its module, and its name there ("" for the module)
