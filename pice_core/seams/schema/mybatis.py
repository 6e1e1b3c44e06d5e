"""The queries in MyBatis mappers."""

import re
from collections.abc import Iterator

from pice_core.seams.facts import Fact
from pice_core.seams.files import File
from pice_core.seams.regexes import regex
from pice_core.seams.schema.statements import read_queries

_MAPPED = regex(r"<(select|insert|update|delete|sql)\b[^>]*>(.*?)(?:</\1>|\Z)", re.S)
_TAG = regex(r"""<(/?\w+)(?:"[^"]*"|[^">])*>|<!--.*?-->|<!\[CDATA\[|\]\]>""", re.S)
_CLAUSES = {"where": "WHERE", "set": "SET", "trim": ",", "/trim": ","}


def read_mapper(file: File) -> Iterator[Fact]:
    """MyBatis keeps its statements in XML."""
    for statement in _MAPPED.finditer(file.text):
        sql = _TAG.sub(lambda tag: f" {_CLAUSES.get(tag[1], '')} " + "\n" * tag[0].count("\n"), statement[2])
        yield from read_queries(file.path, re.sub(r"&\w+;", "=", sql), file.line_at(statement.start(2)))
