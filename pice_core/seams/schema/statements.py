"""The tables and columns that a query names. It may be a fragment in any dialect, so it is read word by word."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from pice_core.seams.regexes import regex
from pice_core.seams.schema.facts import Named, Query
from pice_core.seams.schema.sql_tokens import HOLE

STATEMENT = regex(
    r"""\s* (?:--[^\n]*\n\s*)* \(?
    (?: select\s.*?\sfrom\s | insert\s+(?:\w+\s+){0,2}into\s | update\s+\S+\s+(?:\w+\s+){0,2}set\s
      | delete\s+from\s | with\s.*?\sas\s*\( )""",
    re.I | re.S | re.X,
)
_TOKEN = regex(
    r"""(?P<skipped> --[^\n]* | /\*.*?\*/ | \s+ )
    | (?P<value> [eE]?'[^']*' | \d\w* | ::\s*"?\w+"? | \w+\s*=>  # a literal, a cast, or an argument's name
        | [:@$?]\w+ | [#$]?\{[^{}]*\} | %(?:\(\w+\)|\[\d\])?\w | sqlc\.\w+\([^)]*\) )  # a placeholder
    | (?P<quoted> "[^"]*" | `[^`]*` | \[[A-Za-z]\w*\] )
    | (?P<word> \w+ )
    | .""",
    re.S | re.X,
)
_KEYWORDS = frozenset(
    """all and any array as asc at between bigint binary boolean both by case cast char collate conflict
    constraint cross current current_date current_time current_timestamp current_user date day days decade
    decimal default delete desc distinct div do dow doy duplicate else end epoch escape except excluded exists
    false fetch filter first following for force from full glob group having hour hours ignore ilike in index
    inner insert int integer intersect interval into is isnull join key last lateral leading left like limit
    localtime localtimestamp locked match materialized microsecond minute minutes mod mode month natural next no
    nocase not nothing notnull now nowait null nulls numeric of offset on only or order ordinality outer over
    partition preceding quarter range real recursive regexp replace returning right rlike rollup row rowid
    rownum rows second seconds select separator set share signed similar skip some sql_calc_found_rows
    straight_join sysdate table text then ties time timestamp to top trailing true unbounded union unknown
    unsigned update use using value values varchar week when where window with within without xmax year zone
    ctid oid sql eos""".split()  # noqa: SIM905
)
_BEFORE_A_TABLE = ("from", "join", "into", "update")
_NO_TABLE_AFTER = ("distinct", "do", "for", "key", "on")  # as in IS DISTINCT FROM and DO UPDATE
_TAKES_FROM = ("extract", "substring", "trim", "overlay")


class _Token(NamedTuple):
    text: str
    line: int
    is_name: bool = False
    is_value: bool = False


_NOTHING = _Token("", 0)


def read_queries(path: str, sql: str, line: int) -> Iterator[Query]:
    statement: list[_Token] = []
    for token in (*_tokens(sql, line), _Token(";", 0)):
        if token.text != ";":
            statement.append(token)
            continue
        if statement and statement[0].text in ("select", "insert", "update", "delete", "with", "("):
            query = _Reader(statement).read(path)
            if query.tables or query.defined:
                yield query
        statement = []


def _tokens(sql: str, line: int) -> Iterator[_Token]:
    for found in _TOKEN.finditer(sql):
        text = found[0]
        if found["quoted"]:
            name = re.fullmatch(r"(\w+)(?:[!?:].*)?", text[1:-1])  # sqlx writes a type after it
            is_string = not name or (
                "=" in sql[found.start() - 2 : found.start()] and not sql.startswith(".", found.end())
            )
            yield _Token(name[1], line, is_name=True) if name and not is_string else _Token(text, line, is_value=True)
        elif found["word"] and HOLE not in text:
            is_keyword = text.lower() in _KEYWORDS
            yield _Token(text.lower() if is_keyword else text, line, is_name=not is_keyword)
        elif not found["skipped"]:
            yield _Token(text, line, is_value=bool(found["value"] or found["word"]))
        line += text.count("\n")


class _Reader:
    def __init__(self, tokens: list[_Token]) -> None:
        self._tokens = tokens
        self._tables: list[Named] = []
        self._aliases: dict[str, set[str]] = {}
        self._taken: set[int] = set()  # the positions of the tables and their aliases
        self._is_whole = True

    def _at(self, position: int) -> _Token:
        return self._tokens[position] if 0 <= position < len(self._tokens) else _NOTHING

    def read(self, path: str) -> Query:
        for at, token in enumerate(self._tokens):
            is_other = self._at(at - 1).text in _NO_TABLE_AFTER or self._at(at - 3).text.lower() in _TAKES_FROM
            is_source = token.text in _BEFORE_A_TABLE or (token.text == "using" and self._at(at + 1).text != "(")
            if is_source and not is_other:
                self._read_tables(at + 1, token.text)
        subqueries = self._subqueries()
        columns, defined = [], set(subqueries)
        for at, token in enumerate(self._tokens):
            before, after = self._at(at - 1), self._at(at + 1)
            if not token.is_name or at in self._taken:
                continue
            if (
                before.text in ("as", ")", "end", "true", "false", "null", "with", "recursive")
                or before.is_name
                or before.is_value
            ):
                defined.add(token.text.lower())
                self._is_whole &= after.text != "("  # it names its columns, too
            elif after.text in ("(", ".") or before.text in ("collate", "constraint", "over", "index"):
                continue
            elif before.text != ".":
                columns.append(Named(token.text, token.line))
            elif len(tables := self._aliases.get(self._at(at - 2).text.lower(), ())) == 1:
                columns.append(Named(token.text, token.line, *tables))
        own = defined | self._aliases.keys()
        columns = [
            each for each in columns if (each.table not in defined if each.table else each.name.lower() not in own)
        ]
        tables_read = [each for each in self._tables if each.name.lower() not in subqueries]
        unique = {(each.table, each.name): each for each in reversed(columns)}
        return Query(path, self._tokens[0].line, tables_read, [*unique.values()][::-1], sorted(defined), self._is_whole)

    def _subqueries(self) -> set[str]:
        """The names given by WITH. Any other alias, such as `count(*) AS users`, hides no table."""
        return {
            token.text.lower()
            for at, token in enumerate(self._tokens)
            if token.is_name
            if self._at(at - 1).text in ("with", "recursive")
            or (self._at(at + 1).text == "as" and self._at(at + 2).text in ("(", "materialized", "not"))
        }

    def _read_tables(self, at: int, keyword: str) -> None:
        start = at
        while self._at(at + 1).text == ".":
            at += 2
        name = self._at(at)
        is_catalog = self._at(start).text.lower().startswith(("pg_", "information_schema", "sqlite_"))
        if (
            not name.is_name
            or is_catalog
            or name.text.lower() == "dual"
            or (self._at(at + 1).text == "(" and keyword != "into")
        ):
            self._is_whole &= name.text == "("
            return
        self._tables.append(Named(name.text, name.line))
        at += 1 + (self._at(at + 1).text == "as")
        for each in (name, self._at(at)):
            if each.is_name:
                self._aliases.setdefault(each.text.lower(), set()).add(name.text)
        at += self._at(at).is_name
        self._taken.update(range(start, at))
        self._is_whole &= not self._at(at).is_value  # more may be spliced in
        if keyword == "from" and self._at(at).text == ",":
            self._read_tables(at + 1, keyword)
