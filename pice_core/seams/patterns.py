"""ast-grep rules, kept as data: a folder with one YAML file for each language."""

import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import msgspec

from pice_core.seams.files import File
from pice_core.seams.keywords import Keywords
from pice_core.seams.regexes import regex

if TYPE_CHECKING:
    from ast_grep_py import SgNode

_STRING = regex(r"""[rRbBuU]?(?P<quote>"{3}|'{3}|["'`])(?P<text>.*)(?P=quote)""", re.S)
_INTERPOLATED = regex(r'`.*\$\{|".*#\{', re.S)
_ARGUMENT_LISTS = {
    "python": ["argument_list"],
    "javascript": ["arguments"],
    "go": ["argument_list", "literal_value"],
    "ruby": ["argument_list"],
    "php": ["arguments"],
    "java": ["argument_list", "annotation_argument_list"],
    "kotlin": ["value_arguments"],
    "rust": ["arguments"],
}
_CALLEE_CHARS = 80
_LINE_BREAK = regex(r"\n\s*")
_compiled = cache(re.compile)


class Rule(msgspec.Struct, forbid_unknown_fields=True):
    fact: str  # what a match means, to the code that owns the folder
    keywords: list[str]  # the rule is tried only on a file that holds one
    rule: dict[str, Any] = {}
    call: str = ""  # in place of `rule`: any call, `new`, annotation or Go literal whose callee ends in this regex
    hint: str = ""  # a regex that the text must hold too, where keywords cannot be narrow
    constraints: dict[str, Any] = {}
    utils: dict[str, Any] = {}
    data: dict[str, Any] = {}  # anything else that the owner wants to know


class Match(NamedTuple):
    rule: Rule
    node: SgNode
    callee: str = ""  # these two for a `call` rule
    arguments: SgNode | None = None

    @property
    def line(self) -> int:
        return line_of(self.node)

    def get(self, variable: str) -> SgNode | None:
        return self.node.get_match(variable)

    def text(self, variable: str) -> str:
        """Empty if the variable matched nothing."""
        return node.text() if (node := self.get(variable)) else ""

    def string(self, variable: str) -> str | None:
        return string_of(self.get(variable))


def line_of(node: SgNode) -> int:
    return node.range().start.line + 1


def string_of(node: SgNode | None) -> str | None:
    """The text of a string literal with nothing interpolated, or of a Ruby symbol. Escapes are left as written."""
    if node is None:
        return None
    kind, text = node.kind(), node.text()
    if kind == "argument":  # PHP wraps each one
        return string_of(node.named_children()[-1])
    if kind == "simple_symbol":
        return text[1:]
    if "string" not in kind or _INTERPOLATED.match(text) or not (literal := _STRING.fullmatch(text)):
        return None
    return None if kind == "encapsed_string" and "$" in text else literal["text"]


class Rules:
    """The folder holds python.yaml, javascript.yaml (for TypeScript too), go.yaml and so on, each a list of `Rule`."""

    def __init__(self, folder: Path):
        self._folder = folder
        self._loaded: dict[str, list[Rule]] = {}
        self._keywords: dict[str, tuple[Keywords, list[tuple[str, str, str]]]] = {}

    def of(self, language: str) -> list[Rule]:
        if language not in self._loaded:
            path = self._folder / f"{language}.yaml"
            self._loaded[language] = load_data(path, list[Rule]) if path.exists() else []
        return self._loaded[language]

    def keywords_in(self, file: File) -> set[str]:
        """The keyword `a & b` asks for `a` in the path and `b` in the text."""
        if file.language not in self._keywords:
            words = [word for rule in self.of(file.language) for word in rule.keywords]
            placed = [word.partition(" & ") for word in words if " & " in word]
            self._keywords[file.language] = Keywords([*words, *(text for _, _, text in placed)]), placed
        keywords, placed = self._keywords[file.language]
        held = keywords.found_in(file.text)
        return held | {"".join(parts) for parts in placed if parts[2] in held and parts[0] in file.path}

    def matches(self, file: File) -> Iterator[Match]:
        """Rule by rule. A file that holds no rule's keyword is not parsed."""
        held = self.keywords_in(file)
        for rule in self.of(file.language):
            if held.isdisjoint(rule.keywords) or (rule.hint and not file.mentions(rule.hint)):
                continue
            if rule.call:
                calls = file.derived(_calls, lambda: _calls(file))
                ends_callee = _compiled(f"(?:{rule.call})$").search
                for callee in filter(ends_callee, calls):
                    yield from (Match(rule, node, callee, arguments) for node, arguments in calls[callee])
            elif kinds := _kinds_alone(rule.rule):
                yield from (Match(rule, node) for node in file.nodes(*kinds))
            else:
                config: Any = {"rule": rule.rule, "constraints": rule.constraints, "utils": rule.utils}
                yield from (Match(rule, node) for node in file.tree.find_all(config))


def _kinds_alone(rule: dict[str, Any]) -> list[str]:
    """Empty for a rule that asks more of a node than its kind."""
    choices = rule["any"] if rule.keys() == {"any"} else [rule]
    return [choice["kind"] for choice in choices] if all(choice.keys() == {"kind"} for choice in choices) else []


def _calls(file: File) -> dict[str, list[tuple[SgNode, SgNode]]]:
    """Each call with its arguments, by the end of the text before them. One search serves every `call` rule."""
    calls: dict[str, list[tuple[SgNode, SgNode]]] = {}
    for arguments in file.nodes(*_ARGUMENT_LISTS[file.language]):
        node = arguments.parent()
        if node and (node := node.parent() if node.kind() == "call_suffix" else node):
            end = arguments.range().start.index
            callee = file.code[max(node.range().start.index, end - _CALLEE_CHARS) : end]
            calls.setdefault(_LINE_BREAK.sub("", callee).strip(), []).append((node, arguments))
    return calls


def load_data[T](path: Path, shape: type[T]) -> T:
    import yaml

    loader = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
    return msgspec.convert(yaml.load(path.read_text(encoding="utf-8"), loader), shape)
