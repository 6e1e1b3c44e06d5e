"""`pice run`."""

import argparse

from pice_core.engine import Engine
from pice_core.jobs import Job
from pice_tui.cli.arguments import find_plan, options_of, refuse_near_miss, spec_path
from pice_tui.cli.session import see_through


async def main(args: argparse.Namespace, engine: Engine) -> int:
    plan, spec = await find_plan(engine, args.what), spec_path(engine, args)
    if plan is None and args.what.endswith(".md") and " " not in args.what:
        plan = engine.project.start / args.what  # a mistyped path is no request to plan
    if plan is None and spec is None:
        await refuse_near_miss(engine, args.what)
    job = Job(
        "run",
        plan=str(plan) if plan else None,
        request=None if plan else args.what,
        spec=str(spec) if spec else None,
        options=options_of(engine, args),
        yes=args.yes,
    )
    return await see_through(args, engine, job)
