"""What in a source file is a comment, and what is a function."""

import re
from pathlib import PurePosixPath
from typing import NamedTuple

from ast_grep_py import SgNode, SgRoot

_GRAMMARS = {
    **dict.fromkeys((".js", ".jsx", ".mjs", ".cjs", ".tsx"), "tsx"),
    **dict.fromkeys((".ts", ".mts", ".cts"), "typescript"),
    **dict.fromkeys((".c", ".h", ".cc", ".cpp", ".hpp"), "cpp"),
    **dict.fromkeys((".yml", ".yaml"), "yaml"),
    ".py": "python",
    ".go": "go",
    ".rs": "rust",
    ".java": "java",
    ".kt": "kotlin",
    ".rb": "ruby",
    ".php": "php",
    ".cs": "csharp",
    ".swift": "swift",
    ".ex": "elixir",
    ".sh": "bash",
    ".css": "css",
    ".html": "html",
}
_COMMENT_KINDS = {
    "rust": ("line_comment", "block_comment"),
    "java": ("line_comment", "block_comment"),
    "kotlin": ("line_comment", "multiline_comment"),
}
_SCRIPT_FUNCTIONS = ("function_declaration", "function_expression", "method_definition", "arrow_function")
_FUNCTION_KINDS = {"python": ("function_definition",), "tsx": _SCRIPT_FUNCTIONS, "typescript": _SCRIPT_FUNCTIONS}
_COMMENT_LINE = re.compile(r"\s*(?:#(?: |$)|//|-- )")


class Function(NamedTuple):
    name: str
    lines: range  # from 0
    body: slice  # of the text
    emptied: str  # a body that does nothing


def language_of(path: str) -> str:
    """Files of one language can load each other."""
    suffix = PurePosixPath(path).suffix
    return "javascript" if _GRAMMARS.get(suffix) in ("tsx", "typescript") else _GRAMMARS.get(suffix, suffix)


def code_lines(path: str, text: str) -> list[str]:
    """Line for line, with comments and docstrings taken out."""
    if not (grammar := _GRAMMARS.get(PurePosixPath(path).suffix)):
        return ["" if _COMMENT_LINE.match(line) else line.rstrip() for line in text.split("\n")]
    root = SgRoot(text, grammar).root()
    remarks = [node for kind in _COMMENT_KINDS.get(grammar, ("comment",)) for node in root.find_all(kind=kind)]
    if grammar == "python":
        statements = root.find_all(kind="expression_statement", has={"kind": "string"})
        remarks += [statement for statement in statements if len(statement.children()) == 1]
    pieces, position = [], 0
    for span in sorted(map(_span, remarks), key=lambda span: span.start):
        pieces += [text[position : span.start], "\n" * text.count("\n", max(span.start, position), span.stop)]
        position = max(position, span.stop)
    return [line.rstrip() for line in "".join([*pieces, text[position:]]).split("\n")]


def functions(path: str, text: str) -> list[Function]:
    """The named ones that are inside no other function, in order. Only Python and JavaScript are read."""
    grammar = _GRAMMARS.get(PurePosixPath(path).suffix, "")
    if grammar not in _FUNCTION_KINDS:
        return []
    found: list[Function] = []
    for node in SgRoot(text, grammar).root().find_all(any=[{"kind": kind} for kind in _FUNCTION_KINDS[grammar]]):
        name, body, where = _name_of(node), node.field("body"), node.range()
        if name and body and not (found and where.start.index < found[-1].body.stop):
            lines = range(where.start.line, where.end.line + 1)
            found.append(Function(name, lines, _span(body), "pass" if grammar == "python" else "{}"))
    return found


def _name_of(function: SgNode) -> str:
    """With its class, if it has one."""
    holder = function.parent()
    own = function.field("name") or (holder and next(filter(None, map(holder.field, ("name", "left", "key"))), None))
    classes = [node.field("name") for node in function.ancestors() if str(node.kind()).startswith("class_d")]
    return ".".join(node.text() for node in [*classes, own] if node) if own else ""


def _span(node: SgNode) -> slice:
    return slice(node.range().start.index, node.range().end.index)
