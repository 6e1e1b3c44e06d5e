"""`pice review-gate`."""

import argparse

from pice_core import verdict
from pice_core.engine import Engine
from pice_core.errors import PiceError
from pice_core.manifest import gate_json
from pice_core.results import Gate
from pice_core.state import FeatureState
from pice_core.text import printable
from pice_tui import wording
from pice_tui.cli.arguments import feature_id
from pice_tui.cli.next_commands import run_command
from pice_tui.cli.output import can_prompt, print_json
from pice_tui.standing import is_stale


async def main(args: argparse.Namespace, engine: Engine) -> int:
    if args.overrule:
        state = await engine.overrule(await feature_id(engine, args.overrule), args.layer, args.reason or "")
        return await _report(args, engine, state, state.gates[-1])
    if args.decision and not args.list:
        gate_id = args.gate_id or await _only_gate(args, engine)
        state = await engine.decide(gate_id, args.decision, args.reason)
        return await _report(args, engine, state, next(gate for gate in state.gates if gate.id == gate_id))
    if can_prompt(args) and not args.list:
        return await _prompt(args, engine)
    if args.gate_id:
        raise PiceError("missing-decision", "No decision was given.", "Add --decision approve, reject or skip.")
    waiting = await engine.waiting_gates(args.feature_id)
    if args.json:
        return print_json({"gates": [gate_json(gate) | {"feature_id": feature} for feature, gate in waiting]})

    from pice_tui.cli.views.gates import show_waiting

    show_waiting(waiting)
    return 0


async def _only_gate(args: argparse.Namespace, engine: Engine) -> str:
    """Only for a feature that the user named: otherwise a gate that has just arrived could be the one."""
    waiting = await engine.waiting_gates(args.feature_id) if args.feature_id else []
    if len(waiting) != 1:
        raise PiceError("missing-gate", "Say which gate, with --gate-id.", "`pice review-gate --list` shows them.")
    return waiting[0].gate.id


async def _prompt(args: argparse.Namespace, engine: Engine) -> int:
    from pice_core.gates.decisions import conflict
    from pice_tui.cli.views.console import print_command
    from pice_tui.cli.views.gates import put_gates, show_waiting

    waiting = [each for each in await engine.waiting_gates(args.feature_id) if args.gate_id in (None, each.gate.id)]
    if not waiting and args.gate_id:
        raise conflict(f"No gate {args.gate_id} is waiting.")
    if not waiting:
        show_waiting(waiting)
    exit_code = 0
    for feature, listed in waiting:
        state = await engine.state(feature)
        answers = await put_gates(engine, state, [gate for gate in state.pending_gates if gate.id == listed.id])
        if answers.plan_changed:
            print_command(run_command(state), "be asked about it as it is now")
        for gate in answers.decided:
            exit_code = max(exit_code, await _report(args, engine, await engine.state(feature), gate))
    return exit_code


async def _report(args: argparse.Namespace, engine: Engine, state: FeatureState, gate: Gate) -> int:
    layer_status = verdict.gate_status(gate)
    is_final_no = layer_status == "failed"
    if state.evaluation and (judgement := state.evaluation.judgement(gate.layer)):
        layer_status = verdict.layer_status(judgement, state.evaluation, state.evaluation_gates)
    if args.json:
        rows = await engine.gate_decisions(state.feature)
        document = {
            "status": "review-gate-rejected" if is_final_no else "ok",
            "decision": gate.decision,
            "layer_status": layer_status,
            "manifest_status": state.status,
            "stale": await is_stale(engine, state),
            "reject_attempts_remaining": gate.retries,
            "pending_gates": [gate_json(other) for other in state.pending_gates],
            "audit_id": next(row.id for row in rows if row.gate_id == gate.id),
        }
        print_json(document)
    else:
        from pice_tui.cli.views.verdict import show_next_steps

        late = " by its time-out, which had passed" if gate.reviewer == "system/timeout" else ""
        print(printable(f"The gate on {wording.gate_title(gate)} is {gate.status}{late}."))
        await show_next_steps(engine, state, restate=True)
    return 2 if is_final_no else 0
