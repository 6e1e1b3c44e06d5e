"""Turns a concern into a gate, or finds the gate that already stands for it."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from pice_core import events
from pice_core.gates.decisions import overdue, user_name
from pice_core.results import Decision, Gate, GateKind
from pice_core.run import Run
from pice_core.stamps import digest, timestamp, unique_stamp
from pice_core.state import FeatureState
from pice_core.store.journal import Journal


@dataclass(frozen=True)
class Concern:
    """Something that a person must decide."""

    kind: GateKind
    layer: str
    reason: str
    subject: str  # what is being decided on; when this changes, so does the gate
    detail: str = ""
    files: Sequence[str] = ()
    finding_ids: Sequence[str] = ()
    retries: int = 0
    timeout: tuple[float, Decision] | None = None  # hours, and what happens then

    @property
    def content(self) -> str:
        """The same on any machine, so that `--approve` can name it."""
        return digest(self.kind, self.layer, self.subject)[:32]


def standing_gate(state: FeatureState, concern: Concern) -> Gate | None:
    content = concern.content
    gate = next((gate for gate in reversed(state.gates) if gate.content == content), None)
    return None if gate is None or gate.status == "withdrawn" or gate.will_retry else gate


def is_approved(state: FeatureState, concern: Concern, approved: Collection[str]) -> bool:
    gate = standing_gate(state, concern)
    return concern.content in approved or bool(gate and gate.cleared)


async def was_approved(journal: Journal, concern: Concern) -> bool:
    """Under any feature, for what belongs to the whole project."""
    history = [event for _, _, event in await journal.events(None, events.GateRaised, events.GateDecided)]
    own = {e.gate.id for e in history if isinstance(e, events.GateRaised) and e.gate.content == concern.content}
    decisions = [e.decision for e in history if isinstance(e, events.GateDecided) and e.gate_id in own]
    return bool(decisions) and decisions[-1] != "reject"


def new_gate(state: FeatureState, concern: Concern) -> Gate:
    earlier = [gate for gate in state.gates if (gate.kind, gate.layer) == (concern.kind, concern.layer)]
    return Gate(
        id=f"{state.feature}:{concern.layer}:{unique_stamp()}",
        kind=concern.kind,
        layer=concern.layer,
        reason=concern.reason,
        content=concern.content,
        requested_at=timestamp(),
        detail=concern.detail,
        files=list(concern.files),
        finding_ids=list(concern.finding_ids),
        timeout_at=timestamp(concern.timeout[0] * 3600) if concern.timeout else None,
        on_timeout=concern.timeout[1] if concern.timeout else None,
        retries=min(concern.retries, earlier[-1].retries) if earlier else concern.retries,
    )


async def raise_gate(run: Run, concern: Concern, *, approved_by: str | None = None, reopen: bool = False) -> Gate:
    """`approved_by` names the flag, if any, with which the user has approved this in advance.

    A rejection stands for as long as the content does, unless it is so approved or `reopen` is set.
    """
    if concern.content in run.approved:
        approved_by = "--approve"

    def news(state: FeatureState) -> list[events.Event]:
        raised: list[events.Event] = []
        gate = standing_gate(state, concern)
        if gate is None or ((approved_by or reopen) and gate.status == "rejected"):
            gate = new_gate(state, concern)
            raised.append(events.GateRaised(gate))
        if approved_by and gate.status == "pending":
            raised.append(events.GateDecided(gate.id, "approve", user_name(run.project), approved_by))
        return raised

    await run.decide(overdue)
    await run.decide(news)
    return next(gate for gate in reversed(run.state.gates) if gate.content == concern.content)
