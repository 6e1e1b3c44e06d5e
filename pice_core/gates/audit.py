"""Who decided what, read from the journal."""

from typing import NamedTuple

from pice_core import events
from pice_core.results import Gate
from pice_core.stamps import seconds_between
from pice_core.store.journal import Journal


class DecisionRow(NamedTuple):
    id: int
    gate_id: str
    feature_id: str
    layer: str
    trigger_expression: str
    decision: str
    reviewer: str | None
    reason: str | None
    requested_at: str
    decided_at: str
    elapsed_seconds: int


class ActionRow(NamedTuple):
    id: int
    feature_id: str
    action: str
    who: str
    detail: str
    at: str


def decision_row(number: int, feature: str, gate: Gate, decided: events.GateDecided) -> DecisionRow:
    return DecisionRow(
        id=number,
        gate_id=gate.id,
        feature_id=feature,
        layer=gate.layer,
        trigger_expression=gate.reason,
        decision=decided.recorded_as,
        reviewer=decided.reviewer,
        reason=decided.comment,
        requested_at=gate.requested_at,
        decided_at=decided.at,
        elapsed_seconds=max(round(seconds_between(gate.requested_at, decided.at)), 0),
    )


async def gate_decisions(journal: Journal, feature: str | None) -> list[DecisionRow]:
    gates: dict[str, Gate] = {}
    rows = []
    for number, name, event in await journal.events(feature, events.GateRaised, events.GateDecided):
        if isinstance(event, events.GateRaised):
            gates[event.gate.id] = event.gate
        elif isinstance(event, events.GateDecided):
            rows.append(decision_row(number, name, gates[event.gate_id], event))
    return rows


async def audited_actions(journal: Journal, feature: str | None) -> list[ActionRow]:
    rows = []
    for number, name, event in await journal.events(feature, events.Audited, events.FindingDismissed):
        if isinstance(event, events.Audited):
            rows.append(ActionRow(number, name, event.action, event.who, event.detail, event.at))
        elif isinstance(event, events.FindingDismissed):
            rows.append(ActionRow(number, name, "dismiss", event.who, f"{event.finding_id}: {event.reason}", event.at))
    return rows
