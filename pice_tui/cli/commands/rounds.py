"""`pice rounds`."""

import argparse

from pice_core.engine import Engine
from pice_core.errors import PiceError
from pice_core.manifest import round_json
from pice_core.state import AUTO_FEATURE
from pice_core.text import printable
from pice_tui.cli.output import print_json


async def main(args: argparse.Namespace, engine: Engine) -> int:
    if await engine.journal.state(AUTO_FEATURE) is None:
        raise PiceError("round-not-found", "There are no rounds yet.", "`pice auto` makes them.")
    state = await engine.state(AUTO_FEATURE)
    if args.action != "list":
        from pice_core.phases.auto.checkpoints import trees_of

        trees = trees_of(state, args.number)
        if args.action == "show":
            diff = printable("".join(file.patch for file in await engine.diff_between(*trees)))
            if args.json:
                return print_json({"status": "complete", "number": args.number, "diff": diff})
            print(diff or "This round changed nothing.")
            return 0
        state = await engine.roll_back(args.number)
    if args.json:
        return print_json({"status": "complete", "rounds": list(map(round_json, state.rounds))})

    from pice_tui.cli.views.console import out
    from pice_tui.cli.views.rounds import rounds_view
    from pice_tui.cli.views.verdict import show_next_steps

    out.print(rounds_view(state, most=len(state.rounds)))
    if args.action == "rollback":
        await show_next_steps(engine, state)
    return 0
