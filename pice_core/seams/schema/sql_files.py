"""Migrations written as SQL files: Flyway, goose, dbmate, golang-migrate, Prisma, Drizzle, Diesel and the like."""

import re
from collections.abc import Iterator

from pice_core.seams.facts import Fact
from pice_core.seams.files import File
from pice_core.seams.regexes import regex
from pice_core.seams.schema.facts import Migration
from pice_core.seams.schema.snapshots import as_models
from pice_core.seams.schema.sql import read_sql
from pice_core.seams.schema.statements import read_queries

_UNDOES = regex(r"(?:^|[/._-])(?:down|undo|rollback|revert)(?:\.\w+)?\.sql$|/(?:down|revert)/|/U\d[\d._]*__", re.I)
_DIRECTION = regex(
    r"^[ \t]*(?:--|#)[- \t]*(?:\+goose |\+migrate |migrate:|//@|!|(?=(?:up|down) migration))(up|down|undo)s?\b.*"
    r"|^-+ create above / drop below -+",
    re.I | re.M,
)
_RUNS_ONCE = regex(r"(?i)migrat|seed|dump|upgrade|patch|changelog|(?:^|/)(?:docs?|scripts?|V?\d[^/]*)(?:/|$)")
_ANALYTICS = regex(r"\bENGINE\s*=?\s*\w*MergeTree\b")


def _upward(text: str) -> str:
    """With each down section left as blank lines."""
    before, *rest = _DIRECTION.split(text)
    sections = zip(rest[::2], rest[1::2], strict=True)
    return before + "".join(sql if (way or "").lower() == "up" else "\n" * sql.count("\n") for way, sql in sections)


def read_sql_file(file: File) -> Iterator[Fact]:
    if _UNDOES.search(file.path) or "clickhouse" in file.path.lower() or _ANALYTICS.search(file.text):
        return
    steps = read_sql(_upward(file.text))
    if file.path.endswith("db/structure.sql"):
        yield from as_models(file.path, "rails", steps)
    elif file.holds("-- Dbmate schema migrations"):
        yield from as_models(file.path, "dbmate", steps)
    elif steps:
        yield Migration(file.path, steps[0].line, "sql", steps)
    elif not _RUNS_ONCE.search(file.path):
        yield from read_queries(file.path, file.text, 1)
