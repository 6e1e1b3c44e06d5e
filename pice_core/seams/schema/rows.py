"""Classes that name some of a table's columns, and whose table is known only by its likeness to their name."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from pice_core.seams.files import File
from pice_core.seams.schema.facts import Named, Query


class Spelling(NamedTuple):
    row: re.Pattern[str]  # with the groups `name` and `body`
    table: re.Pattern[str]
    column: re.Pattern[str]  # its last group that matches is the name, and a group `key` is a foreign key's


def _spelling(row: str, table: str, column: str) -> Spelling:
    return Spelling(*(re.compile(each, re.M) for each in (row, table, column)))


ROW_KEYWORDS = [
    'db:"',
    'bun:"',
    "FromRow",
    "< ApplicationRecord",
    "ActiveRecord::Base",
    "data.relational",
    "@TableName",
]
ROW_KEYWORDS += ["Generated<"]
_TO_THE_BRACE = r"(?P<body>(?:\n(?!\}).*)*)"
_SPELLINGS = {
    "go": _spelling(
        rf"^type (?P<name>\w+) struct \{{{_TO_THE_BRACE}",
        r'bun:"table:(\w+)',
        r'^\t\w.*\b(?:db|bun):"(?!table:|rel:|m2m:)(\w+)(?!.*scanonly)',
    ),
    "rust": _spelling(
        rf"FromRow.*\n(?:[#/].*\n)*(?:pub\S* )?struct (?P<name>\w+).*\{{{_TO_THE_BRACE}",
        r"(?!)",
        r'sqlx\(rename = "(\w+)".*\n.*|sqlx\((?:skip|default|flatten).*\n.*|^ {4}(?:pub\S* )?(?:r#)?(\w+):',
    ),
    "ruby": _spelling(
        r"^class (?P<name>\w+) < (?:ApplicationRecord|ActiveRecord::Base)$(?P<body>(?s:(?!.*abstract_class).*))",
        r"""table_name = ["':]?(\w+)""",
        r"^  (?:(?:validates\w*|enum|encrypts|serialize|normalizes)[ (]+:?(\w+)"
        r"""|belongs_to .*foreign_key\W+(\w+)|belongs_to :(?P<key>\w+)(?!.*,$))""",
    ),
    "java": _spelling(
        r"^(?P<body>@Table(?s:.*?)(?:class|record) (?P<name>\w+)(?s:.*))",
        r'@Table(?:Name)?\((?:\w+ = )?"(\w+)',
        r'@(?:Column|TableField|TableId)\((?:value = )?"(\w+)"[^;]*|(?:@Transient|@MappedCollection|exist = false)[^;]*'
        r"|^\s+private (?:final )?\w+ (\w+)(?: =.*)?;",
    ),
    "javascript": _spelling(  # Kysely's tables
        rf"^(?:export )?interface (?P<name>\w+?)(?:Table)? \{{{_TO_THE_BRACE}", r"(?!)", r"^(?:  |\t|    )(\w+)\??:"
    ),
}
_RUBY_METHOD = re.compile(
    r"(?:def |attr_\w+ |attribute |has_\w+ |belongs_to |delegate |store\w* |alias\w* |acts_as\w+ )([^\n]*(?:,\n[^\n]*)*)"
)


def read_rows(file: File) -> Iterator[Query]:
    if not (spelling := _SPELLINGS.get(file.language)):
        return
    is_rails = file.language == "ruby"
    for row in spelling.row.finditer(file.text):
        body, start, line = row["body"], row.start("body"), file.line_at(row.start("name"))
        methods = set(re.findall(r"\w+", " ".join(_RUBY_METHOD.findall(body)))) if is_rails else set()
        columns = [
            Named(name + "_id" * (found.lastgroup == "key"), file.line_at(start + found.start(found.lastindex)))
            for found in spelling.column.finditer(body)
            if found.lastindex and ((name := found[found.lastindex]) not in methods or found.lastgroup == "key")
        ]
        table = named[1] if (named := spelling.table.search(body)) else f"~{row['name']}+"
        if columns or is_rails:
            yield Query(file.path, line, [Named(table, line)], columns, is_class=True)
