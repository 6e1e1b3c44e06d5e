"""`pice run`."""

import argparse
from pathlib import Path

from pice_core.engine import Engine
from pice_core.state import FeatureState
from pice_tui.cli.arguments import find_plan, options_of, spec_path
from pice_tui.cli.session import see_through


async def main(args: argparse.Namespace, engine: Engine) -> int:
    options = options_of(args)
    what: str | Path = await find_plan(engine, args.what) or args.what
    if isinstance(what, str) and what.endswith(".md") and " " not in what:
        what = engine.project.start / what  # a mistyped path is no request to plan

    async def resume(state: FeatureState) -> FeatureState:
        return await engine.run(engine.project.root / (state.plan_path or ""), options=options._replace(fresh=False))

    return await see_through(args, engine, engine.run(what, spec_path(engine, args), options, yes=args.yes), resume)
