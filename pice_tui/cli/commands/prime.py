"""`pice prime`."""

import argparse

from pice_core.engine import Engine
from pice_tui.cli.output import print_json
from pice_tui.cli.session import with_progress


async def main(args: argparse.Namespace, engine: Engine) -> int:
    summary = await with_progress(args, engine, engine.errands().prime())
    if args.json:
        return print_json({"status": "complete", "summary": summary})
    print(summary)
    return 0
