"""`pice self-heal`."""

import argparse

from pice_core.engine import Engine
from pice_tui.cli.arguments import feature_id
from pice_tui.cli.output import print_json
from pice_tui.cli.session import with_progress


async def main(args: argparse.Namespace, engine: Engine) -> int:
    state = await engine.state(await feature_id(engine, args.feature))
    diff = await with_progress(args, engine, engine.errands().self_heal(state))
    if args.json:
        return print_json({"status": "complete", "feature_id": state.feature, "diff": diff})
    print(f"{diff}\n\nThe edit is in your working tree, to commit or discard." if diff else "There is no rule to add.")
    return 0
