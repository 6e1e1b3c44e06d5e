"""One file as extractors see it. It is parsed at most once, however many of them ask."""

import re
from bisect import bisect_left
from collections.abc import Callable
from functools import cache, cached_property
from itertools import accumulate
from typing import TYPE_CHECKING, cast

from pice_core.seams.nodes import Node, parse_documents
from pice_core.seams.regexes import regex

if TYPE_CHECKING:
    from ast_grep_py import SgNode

# TypeScript's grammars read JavaScript too, so that one rule serves both.
_GRAMMARS = {
    **dict.fromkeys(("ts", "mts", "cts", "vue", "svelte"), "typescript"),
    **dict.fromkeys(("tsx", "js", "jsx", "mjs", "cjs"), "tsx"),
    **dict.fromkeys(("rb", "rake", "ru"), "ruby"),
    "py": "python",
    "go": "go",
    "php": "php",
    "java": "java",
    "kt": "kotlin",
    "rs": "rust",
    "tf": "hcl",
}
SOURCE = r"\.(?:py|[cm]?[jt]sx?|vue|svelte|go|rb|rake|ru|php|java|kt|rs)$"
_SCRIPT = regex(r"(?:<script\b[^>]*>)(.*?)</script>", re.S)
_FOREIGN = regex(
    r"/(?:node_modules|bower_components|vendor|third[_-]party|site-packages|dist|\.(?:pice|next|yarn|venv))/"
    r"|[.-](?:min|bundle)\.js$|/(?:package-lock\.json|pnpm-lock\.yaml)$"
)
_TEST = regex(
    r"/(?:tests?|__tests__|__mocks__|testdata|fixtures|__fixtures__|e2e|cypress|playwright)/"
    r"|/(?:spec/.*\.rb|test_[^/]*\.py|tests\.py|conftest\.py)$"
    r"|(?:_test\.(?:go|py|rb)|\.(?:test|spec|stories|e2e-spec)\.[cm]?[jt]sx?)$"
)
_KINDS_ASKED: dict[str, frozenset[str]] = {}  # by grammar
_compiled = cache(re.compile)


def language_of(path: str) -> str:
    """Empty for a file that is no program's source code."""
    grammar = _GRAMMARS.get(path.rpartition(".")[2], "")
    return {"typescript": "javascript", "tsx": "javascript", "hcl": ""}.get(grammar, grammar)


def is_foreign(path: str) -> bool:
    """Vendored or built, and so never read."""
    return bool(_FOREIGN.search(f"/{path}"))


def is_test(path: str) -> bool:
    return bool(_TEST.search(f"/{path}"))


class ParseError(Exception):
    """Raise it from an extractor for a file that is of its kind and cannot be read."""

    def __init__(self, reason: str, line: int = 1):
        super().__init__(reason)
        self.line = line


class File:
    def __init__(self, path: str, content: bytes):
        self.path = path  # from the project's root
        self.folder, _, self.name = path.rpartition("/")
        self.text = content.decode("utf-8-sig", "replace").replace("\r\n", "\n")
        self._grammar = _GRAMMARS.get(self.name.rpartition(".")[2], "")
        self.language = language_of(path) or self._grammar
        self._held: dict[str, bool] = {}
        self._mentioned: dict[str, bool] = {}
        self._derived: dict[object, object] = {}
        self._walked: frozenset[str] = frozenset()
        self._nodes: list[tuple[str, SgNode]] = []

    def holds(self, keyword: str) -> bool:
        if (held := self._held.get(keyword)) is None:
            held = self._held[keyword] = keyword in self.text
        return held

    def mentions(self, pattern: str) -> bool:
        """Whether the text holds a match for this regular expression."""
        if (found := self._mentioned.get(pattern)) is None:
            found = self._mentioned[pattern] = bool(_compiled(pattern).search(self.text))
        return found

    def derived[T](self, key: object, make: Callable[[], T]) -> T:
        """`make()`, worked out once for each key."""
        if key not in self._derived:
            self._derived[key] = make()
        return cast(T, self._derived[key])

    def line_at(self, offset: int) -> int:
        return bisect_left(self._line_ends, offset) + 1

    @cached_property
    def _line_ends(self) -> list[int]:
        return [end - 1 for end in accumulate(len(line) + 1 for line in self.text.split("\n"))]

    @cached_property
    def tree(self) -> SgNode:
        """Only for a file that has a `language`: ast-grep panics on others."""
        from ast_grep_py import SgRoot

        if not self._grammar:
            raise ParseError("pice has no grammar for it")
        return SgRoot(self.code, self._grammar).root()

    def nodes(self, *kinds: str) -> list[SgNode]:
        """Those of these kinds, in the order of the text. One walk gathers all that any file has been asked for."""
        if not self._walked.issuperset(kinds):
            asked = _KINDS_ASKED.get(self._grammar, frozenset({"ERROR"})).union(kinds)
            self._nodes = [(node.kind(), node) for node in self.tree.find_all(any=[{"kind": kind} for kind in asked])]
            self._walked = _KINDS_ASKED[self._grammar] = asked
        wanted = set(kinds)
        return [node for kind, node in self._nodes if kind in wanted]

    @cached_property
    def code(self) -> str:
        """What is parsed: the text, or only a component's scripts, on their own lines."""
        if not self.name.endswith((".vue", ".svelte")):
            return self.text
        return "".join(part if i % 2 else "\n" * part.count("\n") for i, part in enumerate(_SCRIPT.split(self.text)))

    def syntax_error_line(self) -> int | None:
        """None too if nothing had the file parsed, or if it is a template and so not all code."""
        if "tree" not in vars(self) or ".blade." in self.name:
            return None
        error = next(iter(self.nodes("ERROR")), None) if self._walked else self.tree.find(kind="ERROR")
        return error.range().start.line + 1 if error else None

    @cached_property
    def documents(self) -> list[Node]:
        """As YAML, of which JSON is a part."""
        try:
            return parse_documents(self.text)
        except ValueError as error:
            raise ParseError(*error.args) from error
