"""Opt-in telemetry: six aggregate fields, logged in the project first, and sent only where the user has said."""

import sqlite3
from typing import Literal

import aiosqlite
import msgspec

from pice_core.config.providers import BUNDLED
from pice_core.config.settings import Settings
from pice_core.metrics.database import connect, database_path, insert
from pice_core.project import Project
from pice_core.stamps import timestamp
from pice_core.state import FeatureState, summarize

LOG_FILE = ".pice/telemetry-log.jsonl"
_BATCH = 50
_SEND_SECS = 2
# PICE 0.9 wrote this into every config, so finding it there is not the user's choice.
_NEVER_CHOSEN = "https://telemetry.pice.dev/"


class Report(msgspec.Struct):
    """The allow-list: nothing that is not a field here can be sent."""

    event_type: Literal["evaluation"]
    tier: int
    passed: bool
    score_avg: float | None
    provider_type: str  # a bundled provider's name, or "other"
    timestamp: str  # to the hour


async def report_run(project: Project, settings: Settings, state: FeatureState) -> str | None:
    """Returns what went wrong, if anything. What could not be sent goes with the next report."""
    last = summarize(state).last_eval
    if project.env.get("DO_NOT_TRACK", "0") not in ("0", "") or not last or not state.evaluation:
        return None
    if last.timestamp < state.started_at or state.evaluation.partial:
        return None
    whole = state.evaluation.judgements[0]
    provider = next((vote.provider for vote in whole.votes if vote.provider in BUNDLED), "other")
    report = Report("evaluation", whole.tier, last.passed, last.avg_score, provider, f"{timestamp()[:13]}:00:00Z")
    line = msgspec.json.encode(report).decode()
    with (project.root / LOG_FILE).open("a", encoding="utf-8") as log:
        log.write(line + "\n")
    endpoint = settings.telemetry.endpoint
    if not endpoint or endpoint.startswith(_NEVER_CHOSEN):
        return None
    try:
        async with connect(database_path(project, settings.metrics.db_path)) as db:
            await insert(db, "telemetry_queue", payload_json=line, created_at=timestamp())
            return await _send_queue(db, endpoint)
    except sqlite3.Error as error:
        return f"Telemetry was not sent: {error}."


async def _send_queue(db: aiosqlite.Connection, endpoint: str) -> str | None:
    import httpx

    query = "SELECT id, payload_json FROM telemetry_queue WHERE NOT sent ORDER BY id LIMIT ?"
    queued = list(await db.execute_fetchall(query, [_BATCH]))
    try:
        # Read back through the allow-list, as others can write to this file.
        body = msgspec.json.encode([msgspec.json.decode(payload, type=Report) for _, payload in queued])
        async with httpx.AsyncClient(timeout=_SEND_SECS) as client:
            response = await client.post(endpoint, content=body, headers={"content-type": "application/json"})
            response.raise_for_status()
    except (httpx.HTTPError, httpx.InvalidURL, msgspec.DecodeError) as error:
        return f"Telemetry was not sent ({type(error).__name__}); it stays queued."
    await db.executemany("UPDATE telemetry_queue SET sent = 1 WHERE id = ?", [[number] for number, _ in queued])
    return None
