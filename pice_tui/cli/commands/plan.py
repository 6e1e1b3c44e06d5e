"""`pice plan`."""

import argparse

from pice_core.engine import Engine
from pice_core.manifest import usage_json
from pice_tui.cli.arguments import plan_path, spec_path
from pice_tui.cli.output import print_json
from pice_tui.cli.session import with_progress


async def main(args: argparse.Namespace, engine: Engine) -> int:
    if args.revise:
        work = engine.revise(await plan_path(engine, args.revise), args.request)
    else:
        work = engine.plan(args.request, spec_path(engine, args))
    state = await with_progress(args, engine, work)
    if args.json:
        where = {"path": state.plan_path, "plan_path": state.plan_path, "feature_id": state.feature}
        spent = {"billing": state.billing, "usage": usage_json(state.usage)}
        return print_json({"status": "complete", **where, "plan": state.title, **spent})

    from pice_tui.cli.views.plan import show_plan
    from pice_tui.cli.views.verdict import show_next_steps

    show_plan(engine, state)
    await show_next_steps(engine, state)
    return 0
