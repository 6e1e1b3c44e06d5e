"""`pice demo`."""

import argparse
import contextlib
import sys
import tempfile
from pathlib import Path

from pice_core.engine import Engine
from pice_core.state import FeatureState
from pice_tui.cli.output import can_prompt
from pice_tui.cli.session import report, with_progress
from pice_tui.demo.sample import NOTICE, REQUEST, make_sample


async def main(args: argparse.Namespace, engine: Engine) -> int:
    env = dict(engine.project.env)
    async with contextlib.AsyncExitStack() as stack:
        if args.dir:
            folder = engine.project.start / args.dir
        else:
            scratch = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="pice-demo-")))
            folder, env["PICE_STATE_DIR"] = scratch / "shop", str(scratch / "state")
        demo = await stack.enter_async_context(Engine(await make_sample(folder, env, paced=can_prompt(args))))
        if not can_prompt(args):
            print(NOTICE, file=sys.stderr)
            state = await with_progress(args, demo, _unattended(demo))
            return await report(args, demo, state, {"demo": NOTICE} | ({"dir": str(folder)} if args.dir else {}))

        from pice_tui.app import PiceApp

        exit_code = await PiceApp(demo, request=REQUEST, notice=NOTICE).take_terminal()
    print(f"The sample is in {folder}." if args.dir else "Now try it on a repository of your own: run `pice` there.")
    return exit_code


async def _unattended(engine: Engine) -> FeatureState:
    state = await engine.run(REQUEST, yes=True)
    for gate in state.pending_gates:
        state = await engine.decide(gate.id, "approve", "The demo approves its own gates.")
    return state
