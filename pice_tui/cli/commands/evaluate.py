"""`pice evaluate`."""

import argparse

from pice_core.engine import Engine
from pice_core.jobs import Job
from pice_tui.cli.arguments import options_of, plan_path
from pice_tui.cli.session import see_through


async def main(args: argparse.Namespace, engine: Engine) -> int:
    plan = str(await plan_path(engine, args.plan)) if args.plan else None
    job = Job("evaluate", plan, args.intent, intent_command=args.run, options=options_of(engine, args))
    return await see_through(args, engine, job)
