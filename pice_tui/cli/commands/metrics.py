"""`pice metrics`."""

import argparse

from pice_core.engine import Engine
from pice_core.metrics.summary import EvaluationRow, current_database, evaluation_rows, summarize
from pice_tui.cli.output import csv_text, print_json


async def main(args: argparse.Namespace, engine: Engine) -> int:
    async with current_database(engine.project, engine.journal) as db:
        if args.csv:
            print(",".join(EvaluationRow._fields))
            for row in await evaluation_rows(db):
                names = f"{csv_text(row.plan_path)},{csv_text(row.feature_name)}"
                print(
                    f"{row.id},{names},{row.tier},{str(bool(row.passed)).lower()},{row.avg_score:.1f},{row.timestamp}"
                )
            return 0
        metrics = await summarize(db)
    if args.json:
        return print_json(metrics)

    from pice_tui.cli.views.console import out
    from pice_tui.cli.views.metrics import metrics_view

    out.print(metrics_view(metrics))
    return 0
