"""What earlier runs worked out: each blob's facts, each base's index of them, and each change's report."""

import contextlib
import hashlib
import sqlite3
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Literal

from pice_core import __version__
from pice_core.errors import PiceError

type Table = Literal["blobs", "trees", "reports"]
_MOST_ROWS: dict[Table, int] = {"blobs": 300_000, "trees": 4, "reports": 64}


def code_version(outside: Iterable[Path] = ()) -> str:
    """Changes with any extractor, rule or check."""
    whole = hashlib.sha256(__version__.encode())
    for folder in (Path(__file__).parent, *outside):
        for path in sorted(folder.rglob("*")) if folder.is_dir() else [folder]:
            if path.suffix in (".py", ".yaml", ".yml"):
                whole.update(path.read_bytes())
    return whole.hexdigest()[:16]


class Cache:
    def __init__(self, connection: sqlite3.Connection):
        self._db = connection

    def get(self, table: Table, key: str) -> bytes | None:
        row = self._db.execute(f"SELECT value FROM {table} WHERE key = ?", (_stored(key),)).fetchone()
        return row[0] if row else None

    def latest_key(self, table: Table) -> str | None:
        row = self._db.execute(f"SELECT key FROM {table} ORDER BY rowid DESC LIMIT 1").fetchone()
        return row[0].decode() if row else None

    def put(self, table: Table, values: Mapping[str, bytes]) -> None:
        with self._db:
            rows = ((_stored(key), value) for key, value in values.items())
            self._db.executemany(f"INSERT OR REPLACE INTO {table} VALUES (?, ?)", rows)
            newest = f"SELECT max(rowid) FROM {table}"
            self._db.execute(f"DELETE FROM {table} WHERE rowid <= ({newest}) - ?", (_MOST_ROWS[table],))


def _stored(key: str) -> bytes:
    return key.encode(errors="surrogateescape")


@contextlib.contextmanager
def open_cache(state_dir: Path, version: str) -> Iterator[Cache]:
    """One file for each version, so that what other code concluded is never read."""
    path = state_dir / f"seams-{version}.db"
    if not path.exists():
        for outdated in state_dir.glob("seams-*.db*"):
            if not outdated.name.startswith(path.name):
                outdated.unlink(missing_ok=True)
    try:
        connection = _connect(path)
    except sqlite3.DatabaseError:  # damaged, and nothing in it is irreplaceable
        path.unlink(missing_ok=True)
        connection = _connect(path)
    with contextlib.closing(connection):
        try:
            yield Cache(connection)
        except sqlite3.DatabaseError as error:
            path.unlink(missing_ok=True)
            hint = "It was removed, so run the command again. Check the disk's free space too."
            raise PiceError("system-error", f"The seam checks' cache failed: {error}.", hint) from error


def _connect(path: Path) -> sqlite3.Connection:
    connection = sqlite3.connect(path, timeout=60)
    try:
        connection.execute("PRAGMA synchronous = OFF")
        for table in _MOST_ROWS:
            connection.execute(f"CREATE TABLE IF NOT EXISTS {table} (key BLOB PRIMARY KEY, value BLOB)")
    except sqlite3.DatabaseError:
        connection.close()
        raise
    return connection
