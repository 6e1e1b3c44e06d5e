"""`pice handoff`."""

import argparse

from pice_core.engine import Engine
from pice_tui.cli.output import print_json
from pice_tui.cli.session import with_progress


async def main(args: argparse.Namespace, engine: Engine) -> int:
    path = (engine.project.start / args.output).resolve() if args.output else None
    written = await with_progress(args, engine, engine.errands().handoff(path))
    (name,), backup = written.created + written.skipped, next(iter(written.backups), None)
    if args.json:
        return print_json({"status": "complete", "path": name, "backup": backup})
    print(f"Wrote {name}." + (f" The last one is kept at {backup}." if backup else ""))
    return 0
