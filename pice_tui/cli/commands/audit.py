"""`pice audit`."""

import argparse
from collections.abc import Sequence
from datetime import UTC, datetime

from pice_core.engine import Engine
from pice_core.errors import PiceError
from pice_core.gates.audit import ActionRow, DecisionRow
from pice_tui.cli.output import csv_text, print_json


async def main(args: argparse.Namespace, engine: Engine) -> int:
    since = _moment(args.since) if args.since else ""
    rows: Sequence[DecisionRow | ActionRow]
    if args.action == "gates":
        key, columns = "decisions", list(DecisionRow._fields)
        rows = [row for row in await _decisions(engine, args.feature) if row.requested_at >= since]
    else:
        key, columns = "actions", list(ActionRow._fields)
        rows = [row for row in await engine.audited_actions(args.feature) if row.at >= since]
    if args.csv:
        print(",".join(columns))
        for row in rows:
            print(",".join(str(cell) if isinstance(cell, int) else csv_text(cell) for cell in row))
    elif args.json:
        print_json({key: [row._asdict() for row in rows]})
    else:
        from pice_tui.cli.views.audit import show_audit

        show_audit(rows)
    return 0


async def _decisions(engine: Engine, feature: str | None) -> list[DecisionRow]:
    """The journal's, and those that only metrics.db holds, as PICE 0.9's are."""
    from pice_core.metrics.summary import current_database, decision_rows

    async with current_database(engine.project, engine.journal) as db:
        recorded = [row for row in await decision_rows(db) if feature in (None, row.feature_id)]
    by_gate = {row.gate_id: row for row in [*recorded, *await engine.gate_decisions(feature)]}
    return sorted(by_gate.values(), key=lambda row: row.requested_at)


def _moment(text: str) -> str:
    try:
        moment = datetime.fromisoformat(text)
    except ValueError as error:
        hint = "Write it as 2026-03-01 or 2026-03-01T09:00:00Z."
        raise PiceError("usage-error", f"--since {text} is not a time.", hint, exit_code=2) from error
    moment = moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)
    return moment.isoformat(timespec="milliseconds").replace("+00:00", "Z")
