"""The rules in rules/*.yaml: which nodes say something about routes, and where in them each part is."""

import re
from functools import cache
from pathlib import Path
from typing import Any, Literal

import msgspec

from pice_core.seams.files import File
from pice_core.seams.keywords import Keywords
from pice_core.seams.patterns import load_data
from pice_core.seams.routes.facts import Standing

RULES = Path(__file__).with_name("rules")
type Places = tuple[int | str, ...]  # argument positions and option names; the first that is given counts


class Rule(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """The first rule that fits a node claims it."""

    fact: Literal[
        "router",  # makes a router, or marks a class as one
        "group",  # makes a router under another, for the calls on its result or inside it
        "mount",  # puts `child` under a router
        "route",
        "resource",  # stands for each of `actions`
        "methods",  # limits the handler that it decorates
        "response",
        "client",  # makes an HTTP client, whose base URL is at `path`
        "call",
        "nothing",
    ]
    keywords: tuple[str, ...] = ()  # the file must hold one
    unless: tuple[str, ...] = ()  # and none of these
    file: str = ""  # searched for in the file's path
    call: str = ""  # the whole name of the function, decorator or annotation
    receiver: str = ""  # searched for in the last part of what it is called on, which is "" if nothing
    rule: dict[str, Any] = {}  # an ast-grep rule that the node must match; with no `call`, it finds the nodes
    target: Literal["class", "function", None] = None  # what an annotation must stand on

    path: Places = ()
    more_paths: bool = False  # so is each argument after the second
    default: str | None = None  # the path where none is given; `$name` is the annotated function's name
    path_beside: str = ""  # the path is in this other annotation
    spelling: Literal["pattern", "regex", "subtree"] = "pattern"  # in a subtree, a final slash takes all below it
    methods: tuple[str, ...] | Literal["name"] = ()  # where `methods_at` gives none
    methods_at: Places = ()
    methods_near: str = ""  # a regular expression that finds the method in the function around the call
    handler: Places = ()
    child: Places = ()
    standing: Standing = "either"
    shared: str = ""  # the key of a router that the framework keeps, which is the parent, or a mount's child
    goes_on: bool = False  # it leaves the node to the rules after it too
    replaces: bool = False
    tentative: bool = False  # it counts only where what is around it agrees
    needs_wrapper: bool = False
    actions: dict[str, str] = {}
    member: str = ""  # the path from a resource to one of its members


class Book(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """A file is parsed only if it holds a keyword, or matches a trigger."""

    keywords: tuple[str, ...] = ()
    triggers: dict[str, str] = {}  # words with spaces between, and a regex that is tried if the file holds one
    rules: tuple[Rule, ...] = ()


@cache
def book_of(language: str) -> Book:
    path = RULES / f"{language}.yaml"
    return load_data(path, Book) if path.exists() else Book()


@cache
def _keywords(language: str) -> Keywords:
    book = book_of(language)
    return Keywords([*book.keywords, *" ".join(book.triggers).split()])


def is_triggered(file: File) -> bool:
    book = book_of(file.language)
    held = _keywords(file.language).found_in(file.text) if book.rules else set()
    if not held.isdisjoint(book.keywords):
        return True
    return any(file.mentions(regex) for words, regex in book.triggers.items() if not held.isdisjoint(words.split()))


@cache
def rules_named(language: str, name: str) -> tuple[Rule, ...]:
    return tuple(rule for rule in book_of(language).rules if rule.call and re.fullmatch(rule.call, name))
