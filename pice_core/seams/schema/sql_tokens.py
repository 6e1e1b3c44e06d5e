"""SQL of any dialect as tokens, and a cursor that moves over them."""

import re
from collections.abc import Iterator
from functools import cache
from typing import Any, NamedTuple

from pice_core.seams.files import ParseError
from pice_core.seams.regexes import regex
from pice_core.seams.schema.facts import UNKNOWN

HOLE = "pice_hole"  # stands for whatever a program splices into its SQL
# Rows are most of a seed file or a dump, and none of its schema.
_ROWS = regex(r"^COPY [^\n]* FROM stdin;\n(?:[^\n]*\n)*?\\\.$|^INSERT INTO [^\n]*\);$", re.M)
_PLACEHOLDER = regex(r"\$\{[^{}\n]*\}|\{\{[^{}\n]*\}\}|%[IsL]\b")
_BODY_QUOTE = regex(r"\$\w*\$")
_HASH_COMMENT = regex(r"^[ \t]*#.*", re.M)
CONSTRAINTS = {"CONSTRAINT", "PRIMARY", "FOREIGN", "UNIQUE", "CHECK", "FULLTEXT", "SPATIAL", "PARTITION", "SYSTEM"}


class Token(NamedTuple):
    text: str
    word: str  # in upper case, and empty if it was quoted
    line: int
    is_string: bool = False


END = Token("", "", 0)


@cache
def _tokenizer(escapes: str) -> Any:
    from sqlglot.tokens import Tokenizer

    class AnyDialect(Tokenizer):
        IDENTIFIERS = ['"', "`"]
        STRING_ESCAPES = list(escapes)
        NESTED_COMMENTS = False
        KEYWORDS = {}
        COMMANDS = set()

    return AnyDialect()


def tokens_of(sql: str, first_line: int) -> list[Token]:
    from sqlglot import TokenType
    from sqlglot.errors import TokenError

    sql = _ROWS.sub(lambda rows: ";" + "\n" * rows[0].count("\n"), sql)
    sql = _HASH_COMMENT.sub("", _BODY_QUOTE.sub(" $$ ", _PLACEHOLDER.sub(HOLE, sql)))
    quoted = (TokenType.STRING, TokenType.IDENTIFIER)
    for escapes in ("'", "'\\"):  # only MySQL escapes a quote with a backslash
        try:
            found = _tokenizer(escapes).tokenize(sql)
        except TokenError:
            continue
        return [
            Token(t.text, "" if t.token_type in quoted else t.text.upper(), t.line + first_line - 1, is_string)
            for t in found
            for is_string in [t.token_type == TokenType.STRING]
        ]
    raise ParseError("a quote or a comment in its SQL is never closed", first_line)


class Cursor:
    def __init__(self, tokens: list[Token], at: int = 0):
        self.tokens, self.at = tokens, at

    def peek(self, ahead: int = 0) -> Token:
        return self.tokens[self.at + ahead] if self.at + ahead < len(self.tokens) else END

    def take(self, *words: str) -> bool:
        if found := all(self.peek(ahead).word == word for ahead, word in enumerate(words)):
            self.at += len(words)
        return found

    def skip_condition(self) -> bool:
        return self.take("IF", "NOT", "EXISTS") or self.take("IF", "EXISTS")

    def name(self) -> str:
        """The last part of a dotted name."""
        while True:
            is_bracketed = self.take("[")
            text = self.peek().text
            self.at += 1 + is_bracketed
            if not self.take("."):
                return UNKNOWN if HOLE in text or not text else text

    def items(self) -> Iterator[Cursor]:
        """Those between commas, up to the statement's end or the bracket that closes the list."""
        depth, start = 0, self.at
        while (token := self.peek()) is not END and token.word not in (";", "$$") and (depth or token.word != ")"):
            if not depth and self._starts_statement():
                break
            depth += (token.word == "(") - (token.word == ")")
            if token.word == "," and not depth:
                yield Cursor(self.tokens[start : self.at])
                start = self.at + 1
            self.at += 1
        if self.at > start:
            yield Cursor(self.tokens[start : self.at])

    def _starts_statement(self) -> bool:
        """The one before it need not end with a semicolon."""
        first, second = self.peek(), self.peek(1)
        if first.word == "GO":
            return first.line != second.line
        return first.word == "EXEC" or (first.word in ("CREATE", "ALTER", "DROP") and second.word == "TABLE")

    def is_constraint(self) -> bool:
        """`key` and `index` are also good names for a column, whose type has no names in brackets."""
        word = self.peek().word
        if word not in ("KEY", "INDEX", "EXCLUDE"):
            return word in CONSTRAINTS and (word != "SYSTEM" or self.peek(1).word == "VERSIONING")
        opening = next((ahead for ahead in (1, 2) if self.peek(ahead).word == "("), 0)
        is_size = self.peek(opening + 1).is_string or self.peek(opening + 1).word.isdigit()
        return "USING" in (self.peek(1).word, self.peek(2).word) or bool(opening and not is_size)
