"""`pice evaluate`."""

import argparse

from pice_core.engine import Engine
from pice_core.errors import PiceError
from pice_core.evaluation.options import Options
from pice_core.state import FeatureState
from pice_tui.cli.arguments import options_of, plan_path
from pice_tui.cli.session import see_through


async def main(args: argparse.Namespace, engine: Engine) -> int:
    if args.run and args.intent is None:
        hint = "A plan's commands belong in its contract."
        raise PiceError("usage-error", "--run goes with --intent.", hint, exit_code=2)
    plan = await plan_path(engine, args.plan) if args.plan else None

    async def evaluate(options: Options) -> FeatureState:
        if args.intent is not None:
            return await engine.evaluate_intent(args.intent, args.run, options)
        return await engine.evaluate(plan, options)

    options = options_of(args)
    return await see_through(args, engine, evaluate(options), lambda _: evaluate(options._replace(fresh=False)))
