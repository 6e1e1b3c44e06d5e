"""A person may overrule the graders' failure, and nothing else's."""

from pice_core import events, verdict
from pice_core.errors import PiceError
from pice_core.gates.concerns import Concern, new_gate
from pice_core.results import Judgement
from pice_core.state import FeatureState


def overruling_of(judgement: Judgement) -> Concern:
    return Concern("overrule", judgement.name, "The graders failed it.", judgement.content, files=judgement.files)


def overrule(state: FeatureState, layer: str | None, reviewer: str, reason: str) -> list[events.Event]:
    evaluation, gates = state.evaluation, state.evaluation_gates
    failed = [
        judgement
        for judgement in (evaluation.judgements if evaluation and not state.running else [])
        if judgement.status == "failed"
        and layer in (None, judgement.name)
        and not any(gate.kind == "overrule" and gate.layer == judgement.name for gate in gates)
    ]
    if not failed:
        has_failure = evaluation and any(map(verdict.is_failure, evaluation.findings))
        hint = "A failure that a command, guard or seam check found cannot be overruled." if has_failure else ""
        raise PiceError("nothing-to-overrule", f"The graders have not failed {layer or state.feature}.", hint)
    news: list[events.Event] = []
    for judgement in failed:
        gate = new_gate(state, overruling_of(judgement))
        news += [events.GateRaised(gate), events.GateDecided(gate.id, "approve", reviewer, reason)]
    return news
