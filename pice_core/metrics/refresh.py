"""Keeps the project's metrics.db level with the journal. A project with no such file pays nothing for it."""

import sqlite3

import msgspec

from pice_core.project import Project
from pice_core.store.journal import Journal

DEFAULT_PATH = ".pice/metrics.db"


async def refresh_metrics(project: Project, journal: Journal, configured: str | None = None) -> str | None:
    """Returns what went wrong, if anything: the journal holds it all, so a later refresh catches up.

    A caller that has read the config passes the path, and it is remembered for those that have not.
    """
    known = msgspec.json.decode(await journal.recall("metrics", "path") or f'"{DEFAULT_PATH}"', type=str)
    if configured and configured != known:
        await journal.remember("metrics", "path", configured)
    path = project.root / (configured or known)
    if not path.is_file():
        return None
    from pice_core.metrics.database import connect
    from pice_core.metrics.recording import record_journal

    try:
        async with connect(path) as db:
            await record_journal(db, project, journal)
    except sqlite3.Error as error:
        return f"{project.name_of(path)} was not updated: {error}."
    return None
