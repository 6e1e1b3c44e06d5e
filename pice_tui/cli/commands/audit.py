"""`pice audit`."""

import argparse
import csv
import sys
from collections.abc import Sequence
from datetime import UTC, datetime

from pice_core.engine import Engine
from pice_core.errors import PiceError
from pice_core.gates.audit import ActionRow, DecisionRow
from pice_tui.cli.output import print_json


async def main(args: argparse.Namespace, engine: Engine) -> int:
    since = _moment(args.since) if args.since else ""
    rows: Sequence[DecisionRow | ActionRow]
    if args.action == "gates":
        key, columns = "decisions", list(DecisionRow._fields)
        rows = [row for row in await engine.gate_decisions(args.feature) if row.requested_at >= since]
    else:
        key, columns = "actions", list(ActionRow._fields)
        rows = [row for row in await engine.audited_actions(args.feature) if row.at >= since]
    if args.csv:
        print(",".join(columns))
        writer = csv.writer(sys.stdout, quoting=csv.QUOTE_NONNUMERIC, lineterminator="\n")
        writer.writerows(map(_inert, row) for row in rows)
    elif args.json:
        print_json({key: [row._asdict() for row in rows]})
    else:
        from pice_tui.cli.views.audit import show_audit

        show_audit(rows)
    return 0


def _inert(cell: object) -> object:
    """A spreadsheet would run text that starts like a formula."""
    return f"'{cell}" if isinstance(cell, str) and cell.lstrip().startswith(("=", "+", "-", "@")) else cell


def _moment(text: str) -> str:
    try:
        moment = datetime.fromisoformat(text)
    except ValueError as error:
        hint = "Write it as 2026-03-01 or 2026-03-01T09:00:00Z."
        raise PiceError("usage-error", f"--since {text} is not a time.", hint, exit_code=2) from error
    moment = moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)
    return moment.isoformat(timespec="milliseconds").replace("+00:00", "Z")
