"""The commands that take a feature further."""

import shlex

from pice_core.results import Gate
from pice_core.state import AUTO_FEATURE, FeatureState
from pice_tui.wording import gate_title

_MOST_GATES = 8


def decide_command(gate: Gate) -> str:
    return f"pice review-gate --gate-id {shlex.quote(gate.id)} --decision approve"


def run_command(state: FeatureState) -> str:
    return "pice auto" if state.feature == AUTO_FEATURE else f"pice run {shlex.quote(state.feature)}"


def _evaluate_command(state: FeatureState) -> str:
    words = ["pice", "evaluate", *([state.feature] if state.plan_path else [])]
    if not state.plan_path and state.feature.startswith("intent-") and state.evaluation:
        runs = [each.run for whole in state.evaluation.judgements[:1] for each in whole.criteria if each.run]
        words += ["--intent", state.evaluation.title, *(["--run", *runs] if runs else [])]
    return shlex.join(words)


def next_commands(state: FeatureState, *, stale: bool, committed: bool) -> list[tuple[str, str]]:
    """What the user would want to type now, each with what it does."""
    feature, outcome, hold = shlex.quote(state.feature), state.outcome, state.hold
    run, evaluate = run_command(state), _evaluate_command(state)
    if state.running:
        return [(f"pice logs {feature} --follow", "watch it"), (f"pice cancel {feature}", "stop it")]
    if committed:
        return []
    if stale and not hold and not state.obstacle:
        return [(evaluate, "judge it as it is now")]
    if state.status == "passed":
        return [(f"git merge {state.branch}", "take it in") if state.worktree else ("pice commit", "commit it")]
    if gates := state.pending_gates:
        steps = [(decide_command(gate), f"{gate_title(gate)}: approve or reject") for gate in gates[:_MOST_GATES]]
        look = "look, then decide" + (f" on all {len(gates)}" if gates[_MOST_GATES:] else "")
        return [("pice review-gate", look), *steps, *([(run, "then go on")] if hold else [])]
    if outcome == "failed" and hold and hold.kind == "plan":
        return [(run, "have the planner revise it" if hold.comment else "be asked again, once you have edited it")]
    if state.command == "rollback":
        return [(run, "go on from here"), (evaluate, "or judge it as it stands")]
    if outcome == "passed":
        return [(evaluate, "judge all of it")]
    if state.feature == AUTO_FEATURE:
        return [(run, "go on")]
    if outcome == "failed" and not hold:
        is_refused = any(gate.status == "rejected" and not gate.comment for gate in state.evaluation_gates)
        can_repair = state.plan_path and not is_refused
        return [(run, "have a fresh agent repair it") if can_repair else (evaluate, "once you have mended it")]
    if outcome == "pending" and state.command in ("execute", "evaluate"):
        return [(evaluate, "judge it")]
    if state.plan_path and outcome != "inconclusive":
        return [(run, "go on" if state.attempts else "implement and judge it")]
    return []
