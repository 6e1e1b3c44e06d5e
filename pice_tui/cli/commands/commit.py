"""`pice commit`."""

import argparse
import posixpath

from pice_core.engine import Engine
from pice_core.text import count, printable
from pice_tui.cli.output import print_json
from pice_tui.cli.session import with_progress


async def main(args: argparse.Namespace, engine: Engine) -> int:
    work = engine.errands().commit(args.message, dry_run=args.dry_run, force=args.force)
    done = await with_progress(args, engine, work)
    files = [posixpath.relpath(f"/{path}", f"/{engine.project.prefix}") for path in done.files]
    if args.json:
        about = {"message": done.message, "trailers": done.trailers, "commit": done.id, "files": files}
        return print_json({"status": "complete" if done.id else "dry_run", **about})
    many = count(len(files), "file")
    heading = f"Committed {many} as {done.id[:7]}:" if done.id else f"Would commit {many}:"
    listing = "\n  ".join([heading, *files])
    print(printable("\n\n".join(filter(None, [listing, done.message, "\n".join(done.trailers)]))))
    return 0
