"""`pice execute`."""

import argparse

from pice_core.engine import Engine
from pice_core.errors import PiceError
from pice_core.evaluation.options import Options
from pice_core.jobs import Job
from pice_core.manifest import gate_json, usage_json
from pice_core.text import count, some
from pice_tui.cli.arguments import plan_path
from pice_tui.cli.output import EXIT_CODES, print_json
from pice_tui.cli.session import dispatch, with_progress


async def main(args: argparse.Namespace, engine: Engine) -> int:
    job = Job("execute", str(await plan_path(engine, args.plan)), options=Options(by_layer=args.by_layer))
    if args.background:
        return await dispatch(args, engine, job)
    state = await with_progress(args, engine, job.perform(engine))
    attempt = state.attempts[-1]
    if attempt.denied and not attempt.changed and not attempt.blocked:
        message = f"{attempt.provider} made no edit: it was denied {some(attempt.denied, 3)}."
        raise PiceError("edits-denied", message, "Check the agent's permission settings with `pice doctor`.")
    exit_code = EXIT_CODES["pending-review"] if attempt.blocked else 0
    if args.json:
        document = {
            "status": "review-gate-pending" if attempt.blocked else "complete",
            "plan": state.title,
            "feature_id": state.feature,
            "files_changed": attempt.changed,
            "denied": attempt.denied,
            "pending_gates": [gate_json(gate) for gate in state.pending_gates],
            "billing": state.billing,
            "notes": state.notes,
            "usage": usage_json(state.usage),
        }
        return print_json(document, exit_code)

    from pice_tui.cli.views.console import out
    from pice_tui.cli.views.verdict import show_next_steps

    out.print(f"{attempt.provider} changed {count(attempt.changed, 'file')}. Nothing has judged that yet.")
    await show_next_steps(engine, state)
    return exit_code
