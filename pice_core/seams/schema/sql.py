"""What SQL does to tables and columns.

A migration does not say its dialect, and sqlglot's parser gives up on much DDL in each. So sqlglot cuts the text into
tokens, and the few statements that shape tables are read from those.
"""

import re
from collections.abc import Iterator
from functools import cache
from typing import Any, NamedTuple

from pice_core.seams.files import ParseError
from pice_core.seams.regexes import regex
from pice_core.seams.schema.facts import UNKNOWN, Step

HOLE = "pice_hole"  # stands for whatever a program splices into its SQL
_DDL = regex(
    r"\b(?:create|alter|drop|rename)\s+(?:\w+\s+){0,3}?(?:table|view)\b|\bsp_rename\b|\binto\s+\S+\s+from\b", re.I
)
# Rows are most of a seed file or a dump, and none of its schema.
_ROWS = regex(r"^COPY [^\n]* FROM stdin;\n(?:[^\n]*\n)*?\\\.$|^INSERT INTO [^\n]*\);$", re.M)
_PLACEHOLDER = regex(r"\$\{[^{}\n]*\}|\{\{[^{}\n]*\}\}|%[IsL]\b")
_BODY_QUOTE = regex(r"\$\w*\$")
_HASH_COMMENT = regex(r"^[ \t]*#.*", re.M)
_MODIFIERS = {"OR", "REPLACE", "GLOBAL", "LOCAL", "UNLOGGED", "VIRTUAL", "FOREIGN", "MATERIALIZED", "CACHED", "MEMORY"}
_CONSTRAINTS = {"CONSTRAINT", "PRIMARY", "FOREIGN", "UNIQUE", "CHECK", "FULLTEXT", "SPATIAL", "PARTITION", "SYSTEM"}
_FILLED = {"GENERATED", "AS", "TSVECTOR", "NOW", "CURRENT_TIMESTAMP", "ROWVERSION"}


class Token(NamedTuple):
    text: str
    word: str  # in upper case, and empty if it was quoted
    line: int
    is_string: bool = False


_END = Token("", "", 0)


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


def _tokens(sql: str, first_line: int) -> list[Token]:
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


class _Cursor:
    def __init__(self, tokens: list[Token], at: int = 0):
        self.tokens, self.at = tokens, at

    def peek(self, ahead: int = 0) -> Token:
        return self.tokens[self.at + ahead] if self.at + ahead < len(self.tokens) else _END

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

    def items(self) -> Iterator["_Cursor"]:
        """Those between commas, up to the statement's end or the bracket that closes the list."""
        depth, start = 0, self.at
        while (token := self.peek()) is not _END and token.word not in (";", "$$") and (depth or token.word != ")"):
            if not depth and self._starts_statement():
                break
            depth += (token.word == "(") - (token.word == ")")
            if token.word == "," and not depth:
                yield _Cursor(self.tokens[start : self.at])
                start = self.at + 1
            self.at += 1
        if self.at > start:
            yield _Cursor(self.tokens[start : self.at])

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
            return word in _CONSTRAINTS and (word != "SYSTEM" or self.peek(1).word == "VERSIONING")
        opening = next((ahead for ahead in (1, 2) if self.peek(ahead).word == "("), 0)
        is_size = self.peek(opening + 1).is_string or self.peek(opening + 1).word.isdigit()
        return "USING" in (self.peek(1).word, self.peek(2).word) or bool(opening and not is_size)


def read_sql(sql: str, first_line: int = 1) -> list[Step]:
    """Statements under a condition count as run. Those that only define a routine do not."""
    if not _DDL.search(sql):
        return []
    cursor, steps = _Cursor(_tokens(sql, first_line)), list[Step]()
    while (token := cursor.peek()) is not _END:
        cursor.at += 1
        if token.is_string and _DDL.match(token.text.lstrip()):  # for EXECUTE or PREPARE
            steps += read_sql(token.text, token.line)
        elif token.word == "CREATE":
            steps += _create(cursor, token.line)
        elif token.word == "ALTER" and cursor.take("TABLE"):
            steps += _alter(cursor)
        elif token.word == "DROP" and cursor.take("TABLE"):
            cursor.skip_condition()
            steps += (Step("drop", token.line, item.name()) for item in cursor.items())
        elif token.word == "RENAME" and cursor.take("TABLE"):
            for item in cursor.items():
                table, _ = item.name(), item.take("TO")
                steps.append(Step("rename", token.line, table, to=item.name()))
        elif token.word == "SP_RENAME":
            *owners, old = re.sub(r"[][]", "", cursor.peek().text).split(".")
            if owners and cursor.peek(4).text.upper() == "COLUMN":
                steps.append(Step("move", token.line, owners[-1], old, cursor.peek(2).text))
            elif cursor.peek(3).word != ",":
                steps.append(Step("rename", token.line, old, to=cursor.peek(2).text))
    return steps


def _create(cursor: _Cursor, line: int) -> Iterator[Step]:
    is_derived = False
    while cursor.peek().word in _MODIFIERS:
        is_derived |= cursor.peek().word in ("VIRTUAL", "FOREIGN")
        cursor.at += 1
    if cursor.take("FUNCTION"):
        yield from _function(cursor)
        return
    is_derived |= cursor.take("VIEW")
    if not cursor.take("TABLE") and not is_derived:
        return
    is_guarded = cursor.skip_condition()
    table = cursor.name()
    if is_derived or cursor.take("PARTITION", "OF"):
        yield Step("view", line, table)
        return
    yield Step("ensure" if is_guarded else "create", line, table)
    if not cursor.take("("):  # AS SELECT, or LIKE
        yield Step("blur", line, table)
        return
    for item in cursor.items():
        yield from [Step("blur", line, table)] if item.take("LIKE") else _column(item, table)
    if cursor.take(")", "INHERITS") or cursor.take(")", "AS"):
        yield Step("blur", line, table)


def _function(cursor: _Cursor) -> Iterator[Step]:
    """Whether it is ever called is not known."""
    while cursor.peek() is not _END and cursor.peek().word not in ("$$", ";"):
        cursor.at += 1
    if cursor.take("$$"):
        while (token := cursor.peek()) is not _END and not cursor.take("$$"):
            cursor.at += 1
            if token.word == "TABLE" or (token.is_string and _DDL.search(token.text)):
                yield Step("doubt", token.line)


def _column(item: _Cursor, table: str, *, is_certain: bool = False) -> Iterator[Step]:
    if is_certain or not item.is_constraint():
        line, column = item.peek().line, item.name()
        is_filled = any(token.word in _FILLED for token in item.tokens[item.at :])
        yield Step("fill" if is_filled else "add", line, table, column)


def _alter(cursor: _Cursor) -> Iterator[Step]:
    cursor.skip_condition()
    cursor.take("ONLY")
    table, verb = cursor.name(), ""
    for item in cursor.items():
        line = item.peek().line
        # SQL Server says ADD or DROP COLUMN once, for a whole list.
        if item.peek().word in ("ADD", "DROP", "RENAME", "CHANGE", "ALTER", "MODIFY") or verb not in ("ADD", "DROP"):
            verb = item.peek().word
            item.at += 1
        elif item.peek(1).word == "=" or item.peek().word in ("SET", "OWNER", "ENABLE", "VALIDATE", "CONVERT"):
            continue
        is_column = item.take("COLUMN")
        item.skip_condition()
        if verb == "ADD":
            for part in item.items() if item.take("(") else [item]:
                yield from _column(part, table, is_certain=is_column)
        elif verb == "DROP" and (is_column or item.peek().word not in {*_CONSTRAINTS, "KEY", "INDEX", "DEFAULT"}):
            for part in item.items() if item.take("(") else [item]:
                yield Step("remove", line, table, part.name())
        elif verb == "RENAME" and (is_column or item.peek().word not in ("CONSTRAINT", "INDEX", "KEY")):
            old = "" if item.take("TO") or item.take("AS") else item.name()
            if old and item.take("TO"):
                yield Step("move", line, table, old, item.name())
            else:
                yield Step("rename", line, table, to=(new := old or item.name()))
                table = new
        elif verb == "CHANGE":
            yield Step("move", line, table, item.name(), item.name())
        elif verb == "ALTER":
            column = item.name()
            if item.take("RENAME", "TO"):
                yield Step("move", line, table, column, item.name())
        elif verb == HOLE.upper():
            yield Step("doubt", line, table)
