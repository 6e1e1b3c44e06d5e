"""`pice report`."""

import argparse
import sys

from pice_core.engine import Engine
from pice_tui.cli.arguments import feature_id
from pice_tui.cli.output import print_json
from pice_tui.cli.reports.junit import junit_report
from pice_tui.cli.reports.markdown import markdown_report
from pice_tui.cli.reports.sarif import sarif_report
from pice_tui.standing import is_stale


async def main(args: argparse.Namespace, engine: Engine) -> int:
    state = await engine.state(await feature_id(engine, args.feature))
    stale = await is_stale(engine, state)
    if args.format == "sarif":
        text = sarif_report(state, engine.project.prefix, stale=stale)
    else:
        text = (junit_report if args.format == "junit" else markdown_report)(state, stale=stale)
    if args.json:
        return print_json({"status": "complete", "feature_id": state.feature, "format": args.format, "report": text})
    sys.stdout.buffer.write(text.encode())
    return 0
