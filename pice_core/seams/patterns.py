"""ast-grep rules, kept as data: a folder with one YAML file for each language."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import msgspec

from pice_core.seams.files import File

if TYPE_CHECKING:
    from ast_grep_py import SgNode

_STRING = re.compile(r"""[rRbBuU]?(?P<quote>"{3}|'{3}|["'`])(?P<text>.*)(?P=quote)""", re.S)
_INTERPOLATED = re.compile(r'`.*\$\{|".*#\{', re.S)


class Rule(msgspec.Struct, forbid_unknown_fields=True):
    fact: str  # what a match means, to the code that owns the folder
    keywords: list[str]  # the rule is tried only on a file that holds one
    rule: dict[str, Any]
    constraints: dict[str, Any] = {}
    utils: dict[str, Any] = {}
    data: dict[str, Any] = {}  # anything else that the owner wants to know


class Match(NamedTuple):
    rule: Rule
    node: "SgNode"

    @property
    def line(self) -> int:
        return line_of(self.node)

    def get(self, variable: str) -> "SgNode | None":
        return self.node.get_match(variable)

    def text(self, variable: str) -> str:
        """Empty if the variable matched nothing."""
        return node.text() if (node := self.get(variable)) else ""

    def string(self, variable: str) -> str | None:
        return string_of(self.get(variable))


def line_of(node: "SgNode") -> int:
    return node.range().start.line + 1


def string_of(node: "SgNode | None") -> str | None:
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
    """`folder` holds python.yaml, javascript.yaml (for TypeScript too), go.yaml and so on, each a list of `Rule`."""

    def __init__(self, folder: Path):
        self._folder = folder
        self._loaded: dict[str, list[Rule]] = {}

    def of(self, language: str) -> list[Rule]:
        if language not in self._loaded:
            import yaml

            path = self._folder / f"{language}.yaml"
            text = path.read_text(encoding="utf-8") if path.exists() else "[]"
            rules = yaml.load(text, getattr(yaml, "CSafeLoader", yaml.SafeLoader))
            self._loaded[language] = msgspec.convert(rules, list[Rule])
        return self._loaded[language]

    def matches(self, file: File) -> Iterator[Match]:
        """Rule by rule. A file that holds no rule's keyword is not parsed."""
        for rule in self.of(file.language):
            if any(keyword in file.text for keyword in rule.keywords):
                config: Any = {"rule": rule.rule, "constraints": rule.constraints, "utils": rule.utils}
                yield from (Match(rule, node) for node in file.tree.find_all(config))
