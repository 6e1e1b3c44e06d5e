"""The chains of query builders that name tables and columns as strings: Knex, Kysely, squirrel and Laravel's."""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from pice_core.seams.files import File
from pice_core.seams.patterns import line_of, string_of
from pice_core.seams.regexes import regex
from pice_core.seams.schema.facts import Query
from pice_core.seams.schema.sql_tokens import HOLE
from pice_core.seams.schema.statements import read_queries
from pice_core.seams.schema.values import arguments, callee, last_word

if TYPE_CHECKING:
    from ast_grep_py import SgNode

BUILDER_KEYWORDS = ["knex", "selectFrom(", "insertInto(", "updateTable(", "DB::table(", "squirrel", ".Builder."]
_STARTS_A_CHAIN = r"""(?:knex|trx|db|[tT]able|[fF]rom|[iI]nto|Insert|Update|Delete)\(["']\w"""
_CALLS = {
    "javascript": ("call_expression",),
    "go": ("call_expression",),
    "php": ("member_call_expression", "scoped_call_expression"),
}
_NAMES_A_TABLE = regex(
    r"knex|trx|db|table|(?:select|delete)From|insertInto|updateTable|[fF]rom|[iI]nto|Insert|Update|Delete|\w*[jJ]oin"
)
_NAMES_COLUMNS = regex(r"(?i)(?:add)?select|columns?|returning|groupBy|first")
_NAMES_ONE_COLUMN = regex(r"(?i)(?:and|or)?where(?:Not)?(?:In|Null|Like|Between)?|orderBy|set|pluck|(?:in|de)crement")
_DEFINED = regex(r"""(?:\.(?:as|with|withRecursive)\(\s*["']|(?i: as ))(\w+)(?=["'`(,])""")
_TAKES_A_ROW = regex(r"insert|update|values|set|where|andWhere")


def read_builders(file: File) -> Iterator[Query]:
    if not file.mentions(_STARTS_A_CHAIN):
        return
    chains: dict[int, list[SgNode]] = {}  # the calls of a chain all start at one place
    for call in file.nodes(*_CALLS[file.language]) if file.language in _CALLS else ():
        chains.setdefault(call.range().start.index, []).append(call)
    defined = "".join(f", 1 as {name}" for name in set(_DEFINED.findall(file.text)))
    for chain in chains.values():
        if len(chain) > 1 and (sql := _as_sql(chain[::-1], defined)):
            yield from read_queries(file.path, sql, line_of(chain[0]))


def _as_sql(chain: list[SgNode], defined: str) -> str:
    """A statement that names the same tables and columns, each column on the line that it was on."""
    tables, select, line = list[str](), "", line_of(chain[0])
    for call in chain:
        name = last_word(called) if (called := callee(call)) else ""
        given = list(arguments(call).items())
        if _NAMES_A_TABLE.fullmatch(name) and given:
            if not tables and name.lower().endswith("join"):
                tables.append(HOLE)  # the chain was begun elsewhere
            tables.append(string_of(given[0][1]) or HOLE)
        for column, node in _columns(name, given):
            select += "\n" * (line_of(node) - line) + f"{column}, "
            line = max(line, line_of(node)) + column.count("\n")
    return f"select {select} 1{defined} from {' join '.join(tables)}" if tables else ""


def _columns(name: str, given: list[tuple[str, SgNode]]) -> Iterator[tuple[str, SgNode]]:
    listed = [node for key, node in given if key.isdigit()]
    if _NAMES_COLUMNS.fullmatch(name):
        strings = [item for node in listed for item in (*arguments(node).values(), node)]
    else:
        strings = listed[:1] if _NAMES_ONE_COLUMN.fullmatch(name) else []
    yield from ((text, node) for node in strings if (text := string_of(node)))
    if _TAKES_A_ROW.fullmatch(name) and listed and listed[0].kind() in ("object", "array_creation_expression"):
        for key, node in arguments(listed[0]).items():
            if node.kind() == "shorthand_property_identifier":
                yield node.text(), node
            elif re.fullmatch(r"[A-Za-z][\w.]*", key) and (pair := node.parent()) and pair.parent() == listed[0]:
                yield key, node
