"""What SQL does to tables and columns.

A migration does not say its dialect, and sqlglot's parser gives up on much DDL in each. So sqlglot cuts the text into
tokens, and the few statements that shape tables are read from those.
"""

import re
from collections.abc import Iterator

from pice_core.seams.files import ParseError
from pice_core.seams.regexes import regex
from pice_core.seams.schema.facts import Step
from pice_core.seams.schema.sql_tokens import CONSTRAINTS, END, HOLE, Cursor, tokens_of

_DDL = regex(
    r"\b(?:create|alter|drop|rename)\s+(?:\w+\s+){0,3}?(?:table|view)\b|\bsp_rename\b|\binto\s+\S+\s+from\b", re.I
)
_MODIFIERS = {"OR", "REPLACE", "GLOBAL", "LOCAL", "UNLOGGED", "VIRTUAL", "FOREIGN", "MATERIALIZED", "CACHED", "MEMORY"}
_FILLED = {"GENERATED", "AS", "TSVECTOR", "NOW", "CURRENT_TIMESTAMP", "ROWVERSION"}


def read_sql(sql: str, first_line: int = 1) -> list[Step]:
    """Statements under a condition count as run. Those that only define a routine do not."""
    if not _DDL.search(sql):
        return []
    cursor, steps = Cursor(tokens_of(sql, first_line)), list[Step]()
    while (token := cursor.peek()) is not END:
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


def read_sql_or_doubt(sql: str, line: int) -> list[Step]:
    """For a string in a program, which may be only a piece of a statement."""
    try:
        return read_sql(sql, line)
    except ParseError:
        return [Step("doubt", line)]


def _create(cursor: Cursor, line: int) -> Iterator[Step]:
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


def _function(cursor: Cursor) -> Iterator[Step]:
    """Whether it is ever called is not known."""
    while cursor.peek() is not END and cursor.peek().word not in ("$$", ";"):
        cursor.at += 1
    if cursor.take("$$"):
        while (token := cursor.peek()) is not END and not cursor.take("$$"):
            cursor.at += 1
            if token.word == "TABLE" or (token.is_string and _DDL.search(token.text)):
                yield Step("doubt", token.line)


def _column(item: Cursor, table: str, *, is_certain: bool = False) -> Iterator[Step]:
    if is_certain or not item.is_constraint():
        line, column = item.peek().line, item.name()
        is_filled = any(token.word in _FILLED for token in item.tokens[item.at :])
        yield Step("fill" if is_filled else "add", line, table, column)


def _alter(cursor: Cursor) -> Iterator[Step]:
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
        elif verb == "DROP" and (is_column or item.peek().word not in {*CONSTRAINTS, "KEY", "INDEX", "DEFAULT"}):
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
