"""Deciding gates. Each takes one decision, whoever races."""

from pice_core import events
from pice_core.errors import PiceError
from pice_core.project import Project
from pice_core.results import Decision, Gate
from pice_core.stamps import timestamp
from pice_core.state import FeatureState


def user_name(project: Project) -> str:
    return next(filter(None, map(project.env.get, ("GITHUB_ACTOR", "USER", "USERNAME"))), "unknown")


def is_overdue(gate: Gate) -> bool:
    return gate.timeout_at is not None and gate.timeout_at <= timestamp()


def overdue(state: FeatureState) -> list[events.Event]:
    return [
        events.GateDecided(gate.id, gate.on_timeout, "system/timeout", timed_out=True)
        for gate in state.pending_gates
        if gate.on_timeout and is_overdue(gate)
    ]


def conflict(message: str) -> PiceError:
    return PiceError("review-gate-conflict", message, "`pice review-gate --list` shows the gates that wait.")


def decide(
    state: FeatureState, gate_id: str, decision: Decision, reviewer: str, comment: str | None
) -> list[events.Event]:
    """A decision that comes too late gives way to the gate's time-out action."""
    gate = state.gate(gate_id)
    if gate is None:
        raise conflict(f"There is no gate {gate_id}.")
    if gate.status == "withdrawn":
        raise conflict(f"Gate {gate_id} was withdrawn: what it showed has changed.")
    if gate.status != "pending":
        raise conflict(f"Gate {gate_id} was already {gate.status} by {gate.reviewer}.")
    return overdue(state) if is_overdue(gate) else [events.GateDecided(gate_id, decision, reviewer, comment)]
