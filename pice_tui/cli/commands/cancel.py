"""`pice cancel`."""

import argparse

from pice_core.engine import Engine
from pice_core.errors import PiceError
from pice_core.text import some
from pice_tui.cli.arguments import feature_id
from pice_tui.cli.output import print_json


async def main(args: argparse.Namespace, engine: Engine) -> int:
    summaries = await engine.summaries()
    running = [summary.feature for summary in summaries if summary.status == "in-progress"]
    interrupted = [summary.feature for summary in summaries[:1] if summary.status == "failed-interrupted"]
    if args.feature is None and len(running) > 1:
        raise PiceError("ambiguous-feature", f"Several features are running: {some(running)}.", "Name one.")
    feature = await feature_id(engine, args.feature) if args.feature else next(iter(running or interrupted), None)
    was_running = feature is not None and await engine.cancel(feature)
    if args.json:
        return print_json({"status": "cancelled" if was_running else "not-running", "feature_id": feature})
    if was_running:
        print(f"Cancelled {feature}. Its edits are kept.")
    else:
        print(f"{feature} is not running." if feature else "Nothing is running.")
    return 0
