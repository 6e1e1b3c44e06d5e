"""What metrics.db adds up to."""

import contextlib
import sqlite3
from collections.abc import AsyncIterator
from typing import NamedTuple

import aiosqlite
import msgspec

from pice_core.config.policy import PolicyFiles, load_settings
from pice_core.errors import PiceError
from pice_core.gates.audit import DecisionRow
from pice_core.metrics.database import connect, database_path
from pice_core.metrics.recording import record_journal
from pice_core.project import Project
from pice_core.stamps import timestamp
from pice_core.store.journal import Journal

_WEEKS = 12
_SCORED = """
    SELECT evaluations.*, (SELECT avg(score) FROM criteria_scores WHERE evaluation_id = evaluations.id) AS avg_score
    FROM evaluations
"""
_FIGURES = """
    count(*), count(DISTINCT plan_path),
    round(coalesce(100.0 * avg(passed), 0), 1), round(coalesce(avg(avg_score), 0), 1)
"""


class Period(msgspec.Struct):
    evaluations: int
    distinct_plans: int
    pass_rate: float
    avg_score: float


class Week(Period):
    week: str  # its Monday


class FailingCriterion(msgspec.Struct):
    name: str
    fail_count: int
    total_count: int


class Share(msgspec.Struct):
    rate: float | None  # from 0 to 100; None with nothing to count
    of: int


class Cost(msgspec.Struct):
    model_calls: int
    known_usd: float
    unpriced_calls: int


class Metrics(msgspec.Struct):
    total_evaluations: int
    total_loops: int
    pass_rate: float
    avg_score: float
    last_30_days: Period
    tier_distribution: dict[str, int]
    top_failing_criteria: list[FailingCriterion]
    first_try: Share
    grader_agreement: Share
    cost: Cost
    weeks: list[Week]


class EvaluationRow(NamedTuple):
    id: int
    plan_path: str
    feature_name: str
    tier: int
    passed: bool
    avg_score: float
    timestamp: str


@contextlib.asynccontextmanager
async def current_database(project: Project, journal: Journal) -> AsyncIterator[aiosqlite.Connection]:
    path = database_path(project, load_settings(PolicyFiles(project)).metrics.db_path)
    try:
        async with connect(path) as db:
            await record_journal(db, project, journal)
            yield db
    except sqlite3.Error as error:
        hint = "Move it aside: pice fills a new one from its journal."
        raise PiceError("metrics-unavailable", f"{project.name_of(path)} cannot be used: {error}.", hint) from error


async def summarize(db: aiosqlite.Connection) -> Metrics:
    async def rows(query: str, *given: object) -> list[sqlite3.Row]:
        return list(await db.execute_fetchall(query, given))

    async def period(since: str) -> Period:
        return Period(*(await rows(f"SELECT {_FIGURES} FROM ({_SCORED}) WHERE timestamp >= ?", since))[0])

    whole = await period("")
    tiers = dict(map(tuple, await rows("SELECT tier, count(*) FROM evaluations GROUP BY tier")))
    failing = await rows(
        "SELECT name, sum(NOT passed) AS failures, count(*) FROM criteria_scores"
        " GROUP BY name HAVING failures ORDER BY failures DESC, name LIMIT 5"
    )
    (first_try,) = await rows(
        "SELECT round(100.0 * avg(passed), 1), count(*) FROM evaluations"
        " WHERE id IN (SELECT min(id) FROM evaluations GROUP BY plan_path)"
    )
    (agreement,) = await rows(
        "SELECT round(100.0 * sum(unanimous) / sum(contracts_graded), 1), coalesce(sum(contracts_graded), 0)"
        " FROM pice_evaluations"
    )
    (cost,) = await rows(
        "SELECT count(*), round(total(cost), 4), count(*) - count(cost) FROM"
        " (SELECT json_extract(data_json, '$.cost_usd') AS cost FROM loop_events WHERE event_type = 'model_call')"
    )
    weeks = await rows(
        f"SELECT {_FIGURES}, date(timestamp, 'weekday 0', '-6 days') AS week FROM ({_SCORED})"
        " WHERE week NOT NULL GROUP BY week ORDER BY week DESC LIMIT ?",
        _WEEKS,
    )
    return Metrics(
        total_evaluations=whole.evaluations,
        total_loops=whole.distinct_plans,
        pass_rate=whole.pass_rate,
        avg_score=whole.avg_score,
        last_30_days=await period(timestamp(-30 * 86400)),
        tier_distribution={f"tier{tier}": tiers.get(tier, 0) for tier in (1, 2, 3)},
        top_failing_criteria=[FailingCriterion(*row) for row in failing],
        first_try=Share(*first_try),
        grader_agreement=Share(*agreement),
        cost=Cost(*cost),
        weeks=[Week(*row) for row in reversed(weeks)],
    )


async def evaluation_rows(db: aiosqlite.Connection) -> list[EvaluationRow]:
    columns = "id, plan_path, feature_name, tier, passed, coalesce(avg_score, 0), timestamp"
    return [
        EvaluationRow(*row)
        for row in await db.execute_fetchall(f"SELECT {columns} FROM ({_SCORED}) ORDER BY timestamp, id")
    ]


async def decision_rows(db: aiosqlite.Connection) -> list[DecisionRow]:
    """Those that PICE 0.9 recorded are among them."""
    return [
        DecisionRow(*row)
        for row in await db.execute_fetchall(f"SELECT {', '.join(DecisionRow._fields)} FROM gate_decisions")
    ]
