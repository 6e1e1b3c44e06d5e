"""The journal: each feature's events, with their fold kept beside them. Any number of processes share it."""

import asyncio
import contextlib
import sqlite3
from collections.abc import AsyncIterator, Callable, Sequence
from pathlib import Path
from typing import Any, get_args

import aiosqlite
import msgspec

from pice_core.errors import PiceError
from pice_core.events import Event
from pice_core.stamps import digest
from pice_core.state import ERRAND, FeatureState, Summary, apply, summarize
from pice_core.store.formats import FORMAT_VERSION, refuse_if_newer

_SCHEMA = f"""
BEGIN IMMEDIATE;
CREATE TABLE IF NOT EXISTS events (
    seq INTEGER PRIMARY KEY, feature TEXT NOT NULL, kind TEXT NOT NULL, body TEXT NOT NULL
);
CREATE INDEX IF NOT EXISTS events_by_kind ON events (kind);
CREATE INDEX IF NOT EXISTS events_by_feature ON events (feature, seq);
CREATE TABLE IF NOT EXISTS features (
    feature TEXT PRIMARY KEY, seq INTEGER NOT NULL, summary TEXT NOT NULL, state TEXT NOT NULL
);
CREATE INDEX IF NOT EXISTS features_by_seq ON features (seq);
CREATE TABLE IF NOT EXISTS memos (kind TEXT, key TEXT, body TEXT NOT NULL, PRIMARY KEY (kind, key));
PRAGMA user_version = {FORMAT_VERSION};
COMMIT;
"""
_POLL_SECS = 0.15  # news shows within a quarter of a second, and an idle app stays under 1% of a core


def _text(value: object) -> str:
    return msgspec.json.encode(value).decode()


class Journal:
    """Opens on first use, and creates nothing until something is written."""

    def __init__(self, folder: Path):
        self.path = folder / "journal.db"
        self._db: aiosqlite.Connection | None = None
        self._turn = asyncio.Lock()  # one connection, so one transaction at a time
        self._summaries: dict[str, Summary] = {}  # the least recently changed first
        self._summarised_to = 0

    async def close(self) -> None:
        if self._db:
            await self._db.close()
            self._db, self._summaries, self._summarised_to = None, {}, 0

    @contextlib.asynccontextmanager
    async def _connection(self) -> AsyncIterator[aiosqlite.Connection]:
        async with self._turn:
            try:
                yield self._db or await self._open()
            except (sqlite3.Error, OSError) as error:
                raise PiceError(
                    "state-unavailable",
                    f"pice cannot use its journal at {self.path}: {error}.",
                    "Check the disk's free space and the folder's permissions, or set PICE_STATE_DIR to another "
                    "folder. Move a damaged journal aside: your repository holds none of it.",
                ) from error

    async def _open(self) -> aiosqlite.Connection:
        self.path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        self._db = db = await aiosqlite.connect(self.path, timeout=30, isolation_level=None)
        try:
            ((version,),) = await db.execute_fetchall("PRAGMA user_version")
            refuse_if_newer(self.path, version)
            if version == 0:
                await _switch_to_wal(db)
                await db.executescript(_SCHEMA)
            await db.execute("PRAGMA synchronous = NORMAL")
        except BaseException:
            await self.close()
            raise
        return db

    async def _read(self, query: str, *values: object) -> list[Any]:
        if self._db is None and not self.path.exists():
            return []
        async with self._connection() as db:
            return list(await db.execute_fetchall(query, values))

    async def append(self, feature: str, decide: Callable[[FeatureState], Sequence[Event]]) -> FeatureState:
        """Add the events that `decide` makes of the current state. No other process can come in between."""
        # Shielded: a cancelled caller must not leave a transaction open.
        return await asyncio.shield(self._append(feature, decide))

    async def _append(self, feature: str, decide: Callable[[FeatureState], Sequence[Event]]) -> FeatureState:
        async with self._connection() as db:
            await db.execute("BEGIN IMMEDIATE")
            try:
                rows = list(await db.execute_fetchall("SELECT state FROM features WHERE feature = ?", [feature]))
                state = msgspec.json.decode(rows[0][0], type=FeatureState) if rows else FeatureState(feature=feature)
                if news := decide(state):
                    for event in news:
                        state = apply(state, event)
                    bodies = [(feature, type(event).__name__, _text(event)) for event in news]
                    await db.executemany("INSERT INTO events (feature, kind, body) VALUES (?, ?, ?)", bodies)
                    await db.execute(
                        "REPLACE INTO features VALUES (?, last_insert_rowid(), ?, ?)",
                        [feature, _text(summarize(state)), _text(state)],
                    )
                await db.commit()
            except BaseException:
                await db.rollback()
                raise
        return state

    async def state(self, feature: str) -> FeatureState | None:
        rows = await self._read("SELECT state FROM features WHERE feature = ?", feature)
        return msgspec.json.decode(rows[0][0], type=FeatureState) if rows else None

    async def summaries(self) -> list[Summary]:
        """The most recently changed first. Only those that have changed since the last call are read."""
        decode = msgspec.json.Decoder(Summary).decode
        query = (
            f"SELECT feature, seq, summary FROM features WHERE seq > ? AND feature NOT LIKE '{ERRAND}%' ORDER BY seq"
        )
        for feature, seq, body in await self._read(query, self._summarised_to):
            self._summaries.pop(feature, None)
            self._summaries[feature], self._summarised_to = decode(body), seq
        return list(reversed(self._summaries.values()))

    async def events(
        self, feature: str | None, *kinds: type[Event], after: int = 0, most: int = -1
    ) -> list[tuple[int, str, Event]]:
        """(sequence number, feature, event), oldest first; of every feature or kind where none is given."""
        names = [kind.__name__ for kind in kinds or get_args(Event)]
        where = f"kind IN ({', '.join('?' * len(names))})" + (" AND feature = ?" if feature else "")
        query = f"SELECT seq, feature, body FROM events WHERE seq > ? AND {where} ORDER BY seq LIMIT ?"
        rows = await self._read(query, after, *names, *filter(None, [feature]), most)
        decode = msgspec.json.Decoder(Event).decode
        return [(seq, name, decode(body)) for seq, name, body in rows]

    async def identity(self) -> str | None:
        """Tells this journal from another, and from an earlier one at the same path. None while it is empty."""
        rows = await self._read("SELECT body FROM events WHERE seq = 1")
        return digest(str(self.path), rows[0][0])[:16] if rows else None

    async def position(self) -> int:
        """The sequence number of the latest event."""
        rows = await self._read("SELECT max(seq) FROM events")
        return int(rows[0][0] or 0) if rows else 0

    async def changes(self) -> AsyncIterator[set[str]]:
        """The features that any process has changed since the last step. The first step names them all."""
        seen = 0
        while True:
            if rows := await self._read("SELECT feature, seq FROM features WHERE seq > ?", seen):
                seen = max(seq for _, seq in rows)
                yield {feature for feature, _ in rows}
            await asyncio.sleep(_POLL_SECS)

    async def recall(self, kind: str, key: str) -> str | None:
        """A memo: something kept for the whole project, such as a grade."""
        rows = await self._read("SELECT body FROM memos WHERE kind = ? AND key = ?", kind, key)
        return str(rows[0][0]) if rows else None

    async def remember(self, kind: str, key: str, value: object) -> None:
        async with self._connection() as db:
            await db.execute("REPLACE INTO memos VALUES (?, ?, ?)", [kind, key, _text(value)])


async def _switch_to_wal(db: aiosqlite.Connection) -> None:
    """SQLite does not wait out its busy time-out for this, and two first runs can race."""
    for _ in range(50):
        try:
            await db.execute_fetchall("PRAGMA journal_mode = WAL")
            return
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode != sqlite3.SQLITE_BUSY:
                raise
            await asyncio.sleep(0.05)
