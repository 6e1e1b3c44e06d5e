"""What the commands that start work have in common: progress, gates at the terminal, and the verdict."""

import argparse
import sys
from collections.abc import Awaitable

from pice_core.engine import Engine
from pice_core.jobs import Job
from pice_core.manifest import Json, manifest
from pice_core.state import FeatureState, can_go_on
from pice_tui.cli.output import EXIT_CODES, can_prompt, ending, print_json, wrapped
from pice_tui.standing import is_stale


async def with_progress[T](args: argparse.Namespace, engine: Engine, work: Awaitable[T]) -> T:
    if args.json and not args.verbose:
        return await work
    from pice_tui.cli.views.progress import show_progress

    async with show_progress(engine, verbose=args.verbose):
        return await work


async def report(
    args: argparse.Namespace, engine: Engine, state: FeatureState, more: Json | None = None, *, with_next: bool = False
) -> int:
    """Print how the run came out, and return its exit code. `more` adds to the JSON."""
    stale = await is_stale(engine, state)
    if engine.project.env.get("GITHUB_ACTIONS") == "true":
        from pice_tui.cli.reports.github import tell_github

        tell_github(engine.project, state, stale=stale)
    if args.json:
        print_json(manifest(state, engine.project.root_hash, state.outcome) | {"stale": stale, **(more or {})})
    else:
        from pice_tui.cli.views.verdict import show_next_steps, show_verdict

        show_verdict(engine, state, stale=stale)
        if with_next:
            await show_next_steps(engine, state, stale=stale)
    return EXIT_CODES.get(state.outcome, 1)


async def see_through(args: argparse.Namespace, engine: Engine, job: Job) -> int:
    """Do the work and report it. At a terminal, put each gate to the user and go on from their decision."""
    if args.background:
        return await dispatch(args, engine, job)
    while True:
        state = await with_progress(args, engine, job.perform(engine))
        will_ask = can_prompt(args) and bool(state.pending_gates)
        if args.json or not (will_ask or can_go_on(state)):
            return await report(args, engine, state, with_next=True)
        if state.hold not in state.pending_gates:  # else the gate says all there is
            await report(args, engine, state)

        from pice_tui.cli.views.gates import put_gates
        from pice_tui.cli.views.verdict import show_next_steps

        answers = await put_gates(engine, state, state.pending_gates if will_ask else [])
        state = await engine.state(state.feature)
        if not (answers.plan_changed or can_go_on(state)):
            await show_next_steps(engine, state, restate=bool(answers.decided))
            return EXIT_CODES.get(state.outcome, 1)
        job = job.resumed(engine.project.root, state)


async def dispatch(args: argparse.Namespace, engine: Engine, job: Job) -> int:
    from pice_core.daemon.client import submit

    run = await submit(engine.project, job)
    if args.wait:
        return await wait_for(args, engine, run.feature)
    if args.json:
        return print_json({"status": "background-dispatched", "feature_id": run.feature, "run_id": run.run_id})
    watch = f"Watch it with `pice`, or `pice logs {run.feature} --follow`."
    print(wrapped(f"{run.feature} is running in the background. {watch}", sys.stdout))
    return 0


async def wait_for(args: argparse.Namespace, engine: Engine, feature: str) -> int:
    from pice_core.daemon.waiting import wait_for_rest

    state = await wait_for_rest(engine, feature, args.timeout_secs)
    status, exit_code = ending(state)
    await report(args, engine, state, {"status": status}, with_next=True)
    return exit_code
