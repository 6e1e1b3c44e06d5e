"""`pice auto`."""

import argparse

from pice_core.engine import Engine
from pice_core.errors import PiceError
from pice_core.evaluation.options import Options
from pice_core.jobs import Job
from pice_core.phases.auto.preparation import SKETCH_FILE
from pice_tui.cli.output import can_prompt
from pice_tui.cli.session import see_through, with_progress
from pice_tui.editor import edit


async def main(args: argparse.Namespace, engine: Engine) -> int:
    project = engine.project
    sketch = (project.start / args.sketch).resolve() if args.sketch else project.root / SKETCH_FILE
    if args.edit:
        if not can_prompt(args):
            raise PiceError("usage-error", "--edit needs a terminal.", f"Write {sketch.name} yourself.", exit_code=2)
        edit(project.env, sketch)
    if args.sketch and not sketch.is_file():
        raise PiceError("no-sketch", f"There is no sketch at {args.sketch}.", "Write one with `pice auto --edit`.")
    options = Options(worktree=args.worktree, needs_sandbox=not args.no_sandbox)
    if args.background:
        await with_progress(args, engine, engine.check_readiness(options, with_critic=not args.no_critic))
    job = Job("auto", spec=str(sketch), options=options, yes=args.yes, with_critic=not args.no_critic)
    return await see_through(args, engine, job)
