"""Classes that name some of a table's columns, and whose table is often known only by its likeness to their name."""

import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path

import msgspec

from pice_core.seams.files import File
from pice_core.seams.patterns import load_data
from pice_core.seams.schema.facts import Named, Query


class Spelling(msgspec.Struct, forbid_unknown_fields=True):
    """One entry of rules/rows.yaml. All but the first two are regular expressions."""

    language: str
    keywords: list[str]
    row: str  # with the group `body`, and `name` unless the file's name is the class's
    column: str  # the last group that matches is its name; a group `key` is a foreign key's; none is no column
    table: str = "(?!)"
    methods: str = "(?!)"  # its words are names that need no column
    needs_a_table: bool = False  # even if it names no column


@cache
def spellings() -> list[Spelling]:
    return load_data(Path(__file__).with_name("rules") / "rows.yaml", list[Spelling])


def read_rows(file: File, held: set[str]) -> Iterator[Query]:
    for spelling in spellings():
        if spelling.language == file.language and not held.isdisjoint(spelling.keywords):
            for row in re.finditer(spelling.row, file.text, re.M):
                yield from _row(file, spelling, row)


def _row(file: File, spelling: Spelling, row: re.Match[str]) -> Iterator[Query]:
    body, start, line = row["body"], row.start("body"), file.line_at(row.start())
    methods = set(re.findall(r"\w+", " ".join(re.findall(spelling.methods, body))))
    columns = [
        Named(name + "_id" * (found.lastgroup == "key"), file.line_at(start + found.start(found.lastindex)))
        for found in re.finditer(spelling.column, body, re.M)
        if found.lastindex and ((name := found[found.lastindex]) not in methods or found.lastgroup == "key")
    ]
    guessed = f"~{row.groupdict().get('name') or file.name.partition('.')[0]}+"
    table = named[1] if (named := re.search(spelling.table, body)) else guessed
    if columns or spelling.needs_a_table:
        yield Query(file.path, line, [Named(table, line)], columns, is_class=True)
