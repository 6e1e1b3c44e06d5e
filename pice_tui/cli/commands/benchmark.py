"""`pice benchmark`."""

import argparse

import msgspec

from pice_core.engine import Engine
from pice_core.git.repo import Repo
from pice_core.metrics.comparison import compare
from pice_core.metrics.summary import current_database, summarize
from pice_tui.cli.output import print_json


async def main(args: argparse.Namespace, engine: Engine) -> int:
    comparison = await compare(await Repo.open(engine.project))
    if args.json:
        async with current_database(engine.project, engine.journal) as db:
            metrics = await summarize(db)
        figures = {name: getattr(metrics, name) for name in ("total_evaluations", "pass_rate", "avg_score")}
        return print_json(msgspec.to_builtins(comparison) | figures)

    from pice_tui.cli.views.console import out
    from pice_tui.cli.views.metrics import comparison_view

    out.print(comparison_view(comparison))
    return 0
