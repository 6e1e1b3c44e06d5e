"""Opening metrics.db."""

import contextlib
import sqlite3
from collections import defaultdict
from collections.abc import AsyncIterator, Collection
from itertools import groupby
from pathlib import Path

import aiosqlite

from pice_core.project import Project

VERSION = 6
# The one upgrade that added columns, and not only tables.
_ADDED_IN_3 = (
    "passes_used INTEGER",
    "halted_by TEXT",
    "adaptive_algorithm TEXT",
    "final_confidence REAL",
    "final_total_cost_usd REAL",
)


def database_path(project: Project, configured: str) -> Path:
    """The project's own file, which `pice init` makes; without it, one in the state folder."""
    return path if (path := project.root / configured).is_file() else project.state_dir / "metrics.db"


@contextlib.asynccontextmanager
async def connect(path: Path) -> AsyncIterator[aiosqlite.Connection]:
    """Makes the file and its tables if they are not there. Rows that are there stay as they are."""
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    async with aiosqlite.connect(path, timeout=5, isolation_level=None) as db:
        await db.executescript("PRAGMA foreign_keys = ON; PRAGMA synchronous = NORMAL")
        tables = {name for (name,) in await db.execute_fetchall("SELECT name FROM sqlite_master")}
        version = await value(db, "SELECT max(version) FROM schema_version") if "schema_version" in tables else 0
        if (version or 0) > VERSION:
            raise sqlite3.NotSupportedError(f"it has version {version}, from a newer pice")
        if "pice_evaluations" not in tables:
            await _upgrade(db, int(version or 0))
        yield db


async def _upgrade(db: aiosqlite.Connection, version: int) -> None:
    await db.execute_fetchall("PRAGMA journal_mode = WAL")
    columns = "".join(f"ALTER TABLE evaluations ADD COLUMN {column};" for column in _ADDED_IN_3 if 0 < version < 3)
    versions = "".join(f"INSERT INTO schema_version VALUES ({n + 1});" for n in range(version or VERSION, VERSION))
    schema = Path(__file__).with_name("schema.sql").read_text(encoding="utf-8")
    await db.executescript(schema.replace("COMMIT;", f"{columns}{versions}COMMIT;"))


async def value(db: aiosqlite.Connection, query: str, *given: object) -> float | None:
    rows = list(await db.execute_fetchall(query, given))
    return rows[0][0] if rows else None


def _insertion(table: str, columns: Collection[str]) -> str:
    return f"INSERT OR IGNORE INTO {table} ({', '.join(columns)}) VALUES ({', '.join('?' * len(columns))})"


async def insert(db: aiosqlite.Connection, table: str, **row: object) -> int | None:
    return (await db.execute(_insertion(table, row), list(row.values()))).lastrowid


class Batch:
    """Rows whose ids nobody needs. Each trip to the database's thread costs far more than a row."""

    def __init__(self, db: aiosqlite.Connection):
        self.db = db
        self._rows: defaultdict[str, list[dict[str, object]]] = defaultdict(list)

    def add(self, table: str, **row: object) -> None:
        self._rows[table].append(row)

    async def write(self) -> None:
        for table, rows in self._rows.items():
            for columns, alike in groupby(rows, key=tuple):
                await self.db.executemany(_insertion(table, columns), [tuple(row.values()) for row in alike])
        self._rows.clear()
