"""One file as extractors see it. It is parsed at most once, however many of them ask."""

import re
from bisect import bisect_left
from functools import cached_property
from itertools import accumulate
from typing import TYPE_CHECKING

from pice_core.seams.nodes import Node, parse_documents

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
_SCRIPT = re.compile(r"(?:<script\b[^>]*>)(.*?)</script>", re.S)
_FOREIGN = re.compile(
    r"(?:^|/)(?:node_modules|bower_components|vendor|third[_-]party|site-packages|dist|\.(?:pice|next|yarn|venv))/"
    r"|[.-](?:min|bundle)\.js$|(?:^|/)(?:package-lock\.json|pnpm-lock\.yaml)$"
)
_TEST = re.compile(
    r"(?:^|/)(?:tests?|__tests__|__mocks__|testdata|fixtures|__fixtures__|e2e|cypress|playwright)/"
    r"|(?:^|/)(?:spec/.*\.rb|test_[^/]*\.py|tests\.py|conftest\.py)$"
    r"|(?:_test\.(?:go|py|rb)|\.(?:test|spec|stories|e2e-spec)\.[cm]?[jt]sx?)$"
)


def is_foreign(path: str) -> bool:
    """Vendored or built, and so never read."""
    return bool(_FOREIGN.search(path))


def is_test(path: str) -> bool:
    return bool(_TEST.search(path))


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
        self.language = "javascript" if self._grammar in ("typescript", "tsx") else self._grammar
        self._held: dict[str, bool] = {}

    def holds(self, keyword: str) -> bool:
        if (held := self._held.get(keyword)) is None:
            held = self._held[keyword] = keyword in self.text
        return held

    def line_at(self, offset: int) -> int:
        return bisect_left(self._line_ends, offset) + 1

    @cached_property
    def _line_ends(self) -> list[int]:
        return [end - 1 for end in accumulate(len(line) + 1 for line in self.text.split("\n"))]

    @cached_property
    def tree(self) -> "SgNode":
        """Only for a file that has a `language`: ast-grep panics on others."""
        from ast_grep_py import SgRoot

        if not self._grammar:
            raise ParseError("pice has no grammar for it")
        return SgRoot(self.code, self._grammar).root()

    @cached_property
    def code(self) -> str:
        """What is parsed: the text, or only a component's scripts, on their own lines."""
        if not self.name.endswith((".vue", ".svelte")):
            return self.text
        return "".join(part if i % 2 else "\n" * part.count("\n") for i, part in enumerate(_SCRIPT.split(self.text)))

    def syntax_error_line(self) -> int | None:
        """None too if nothing had the file parsed, or if it is a template and so not all code."""
        error = self.tree.find(kind="ERROR") if "tree" in vars(self) and ".blade." not in self.name else None
        return error.range().start.line + 1 if error else None

    @cached_property
    def documents(self) -> list[Node]:
        """As YAML, of which JSON is a part."""
        try:
            return parse_documents(self.text)
        except ValueError as error:
            raise ParseError(*error.args) from error
