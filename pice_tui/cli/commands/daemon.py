"""`pice daemon`."""

import argparse
import asyncio
import sys
from pathlib import Path

from pice_core.daemon import client, tickets
from pice_core.daemon.home import DaemonHome
from pice_core.engine import Engine
from pice_core.manifest import Json
from pice_core.project import Project
from pice_core.text import printable
from pice_tui.cli.output import print_json
from pice_tui.wording import STATUS_MARKS


async def main(args: argparse.Namespace, engine: Engine) -> int:
    env = engine.project.env
    home = DaemonHome(env)
    if args.action == "logs":
        return await _print_log(args, home.log)
    was_stopped = args.action in ("stop", "restart") and await client.stop(env)
    if args.action in ("start", "restart"):
        await client.start(env)
    daemon = home.running()
    jobs = [await _job_json(ticket) for ticket in await tickets.open_tickets(home)]
    if args.json:
        return print_json({"status": "running" if daemon else "stopped", "pid": daemon and daemon.pid, "jobs": jobs})
    if daemon:
        print(f"The daemon is running, as process {daemon.pid}.")
    elif was_stopped:
        print("Stopped the daemon." + (" Its jobs resume when it next starts:" if jobs else ""))
    else:
        print("The daemon is not running.")
    for job in jobs:
        needs = f"; it resumes from a shell with its {', '.join(job['needs'])}" if job["needs"] else ""
        print(printable(f"  {job['feature_id']} in {job['root']}: {STATUS_MARKS[job['overall_status']].word}{needs}"))
    return 0


async def _job_json(ticket: tickets.Ticket) -> Json:
    async with Engine(Project(Path(ticket.root), ticket.env)) as engine:
        status = (
            (await engine.state(ticket.feature)).outcome if await engine.journal.state(ticket.feature) else "pending"
        )
    needs = ticket.lacking or (sorted(ticket.needed) if status == "failed-interrupted" else [])
    return {"feature_id": ticket.feature, "root": ticket.root, "overall_status": status, "needs": needs}


async def _print_log(args: argparse.Namespace, path: Path) -> int:
    if args.json:
        return print_json({"lines": path.read_text(errors="replace").splitlines() if path.exists() else []})
    path.parent.mkdir(parents=True, exist_ok=True)
    path.touch()
    with path.open(errors="replace") as file:
        while True:
            sys.stdout.write(printable(file.read()))
            sys.stdout.flush()
            if not args.follow:
                return 0
            await asyncio.sleep(0.2)
