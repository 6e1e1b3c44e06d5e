"""What source code says of tables with no model between: SQL in strings, query builders, and classes for rows."""

import re
from collections.abc import Iterator
from functools import cache
from typing import TYPE_CHECKING

from pice_core.seams.facts import Fact
from pice_core.seams.files import File
from pice_core.seams.keywords import Keywords
from pice_core.seams.patterns import line_of
from pice_core.seams.regexes import regex
from pice_core.seams.schema.builders import BUILDER_KEYWORDS, read_builders
from pice_core.seams.schema.facts import Migration, Step
from pice_core.seams.schema.rows import read_rows, spellings
from pice_core.seams.schema.sql import read_sql_or_doubt
from pice_core.seams.schema.statements import STATEMENT, read_queries
from pice_core.seams.schema.values import STRING_JOINS, Values

if TYPE_CHECKING:
    from ast_grep_py import SgNode

_QUERY_WORDS = [f"{word}{gap}" for word in ("SELECT", "INSERT", "UPDATE", "DELETE FROM") for gap in " \n"]
_QUERY_WORDS += [f"{quote}{word} " for quote in ('"', "'", "`", "  ", "\t") for word in ("select", "update")]
_QUERY_WORDS += ["insert into ", "delete from ", " select\n", "\tselect\n"]
_A_QUERY = (  # in lower case, its words are also English
    r"FROM\s|INTO\s|SET\s|insert into|delete from|update \S+\s+set\s"
    r"|select\s[^;(){}]{1,600}?\sfrom\s[\w\"`]|select \w+\(|\n\s+from \w"
)
_DDL_WORDS = ["CREATE TABLE", "create table", "ALTER TABLE", "alter table"]
_STRINGS = {
    "python": ("string",),
    "javascript": ("string", "template_string"),
    "go": ("interpreted_string_literal", "raw_string_literal"),
    "ruby": ("string", "heredoc_beginning"),
    "php": ("string", "encapsed_string", "heredoc", "nowdoc"),
    "java": ("string_literal",),
    "rust": ("string_literal", "raw_string_literal"),
}
_STARTS_SQL = regex(
    r"(?i)<<|\W{0,5}\w?\W{0,5}(?:\\n|\s)*(?:--|\(?(?:select|insert|update|delete|with|create|alter|drop)\b)"
)
_MIGRATES = regex(r"(?i)migrat|upgrades?[/.]")
_NOT_THE_PROGRAM = regex(r"(?i)(?:^|/)(?:docs?|examples?|scripts?|seed\w*)/|clickhouse")
_NOT_RUN = regex(r"(?i)\b(?:def|func|fn|function|void)\s+\w*(?:down|rollback|revert)|^mod tests?\b")
_OF_ENTITIES = regex(r"(?i:from|update)\s+(?:[\w\\]+[\\:])?[A-Z][a-z]")  # JPQL and DQL name classes


@cache
def _keywords() -> Keywords:
    return Keywords(
        [*_QUERY_WORDS, *_DDL_WORDS, *BUILDER_KEYWORDS, *(word for each in spellings() for word in each.keywords)]
    )


def read_embedded(file: File) -> Iterator[Fact]:
    held = _keywords().found_in(file.text)
    is_migration = bool(_MIGRATES.search(file.path))
    if _NOT_THE_PROGRAM.search(file.path) or not (is_migration or len(held) > 1):
        return
    has_query = not is_migration and not held.isdisjoint(_QUERY_WORDS) and file.mentions(_A_QUERY)
    has_sql = has_query or not held.isdisjoint(_DDL_WORDS)
    steps: list[Step] = []
    for sql, line in _statements(file) if has_sql else ():
        steps += read_sql_or_doubt(sql, line)
        if (
            STATEMENT.match(sql)
            and not is_migration
            and not (file.language in ("java", "php") and _OF_ENTITIES.search(sql))
        ):
            yield from read_queries(file.path, sql, line)
    if is_migration:  # by a tool that no rule knows, which may do more than its SQL says
        words = sorted(set(re.findall(r"\w+", file.text.lower())))
        yield Migration(file.path, 1, "code", [*steps, Step("doubt", 1)], quoted=words)
        return
    if steps:
        yield Migration(file.path, steps[0].line, "code", steps)
    if not held.isdisjoint(BUILDER_KEYWORDS):
        yield from read_builders(file)
    yield from read_rows(file, held)


def _statements(file: File) -> Iterator[tuple[str, int]]:
    """Each string that starts as SQL does, with all that is joined to it."""
    values, read_until = Values(file.tree, file.language), 0
    for node in file.nodes(*_STRINGS[file.language]):
        if node.range().start.index >= read_until and _STARTS_SQL.match(node.text()) and _is_run(node):
            while (outer := node.parent()) and outer.kind() in STRING_JOINS:
                node = outer
            read_until = node.range().end.index
            yield re.sub(r"\A\w*['\"]?\n", "\n", values.sql(node)), line_of(node)


def _is_run(string: SgNode) -> bool:
    """It is no docstring, and no part of a test or of what undoes a migration."""
    around = string.ancestors()
    functions = (each.text()[:60] for each in around if re.search("function|method|mod_", each.kind()))
    return around[0].kind() != "expression_statement" and not any(map(_NOT_RUN.search, functions))
