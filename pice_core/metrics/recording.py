"""Turns the journal's events into rows of metrics.db, each once."""

import aiosqlite
import msgspec

from pice_core import events, verdict
from pice_core.gates.audit import decision_row
from pice_core.manifest import usage_json
from pice_core.metrics.database import Batch, insert, value
from pice_core.project import Project
from pice_core.results import Evaluation, Judgement, Usage, Vote
from pice_core.state import ERRAND, FeatureState
from pice_core.store.journal import Journal

_EVENTS_AT_ONCE = 100  # few enough to be freed before the collector walks them
_KINDS = (
    events.PhaseStarted,
    events.Spent,
    events.EvaluationUpdated,
    events.GateDecided,
    events.MemoryUsed,
)


async def record_journal(db: aiosqlite.Connection, project: Project, journal: Journal) -> None:
    if (name := await journal.identity()) is None:
        return
    await db.execute("BEGIN IMMEDIATE")  # closing the connection rolls back what is not committed
    position = int(await value(db, "SELECT position FROM pice_cursors WHERE journal = ?", name) or 0)
    batch = Batch(db)
    while page := await journal.events(None, *_KINDS, after=position, most=_EVENTS_AT_ONCE):
        states: dict[str, FeatureState] = {}
        for number, feature, event in page:
            if feature not in states:
                states[feature] = await journal.state(feature) or FeatureState(feature)
            await _record(batch, project, states[feature], event)
            position = number
        await batch.write()
    await db.execute("REPLACE INTO pice_cursors VALUES (?, ?)", [name, position])
    await db.commit()


async def _record(batch: Batch, project: Project, state: FeatureState, event: events.Event) -> None:
    """`state` is the feature as it is now, which may be later than the event."""
    about = {"plan_path": state.plan_path, "timestamp": event.at}
    match event:
        case events.PhaseStarted():
            batch.add("loop_events", event_type=f"{event.phase}_started", data_json=None, **about)
        case events.Spent() if event.usage.model_calls:
            data = msgspec.json.encode(usage_json(event.usage)).decode()
            batch.add("loop_events", event_type="model_call", data_json=data, **about)
        case events.EvaluationUpdated(evaluation=evaluation):
            if evaluation.finished_at and not evaluation.partial and not state.feature.startswith(ERRAND):
                await _record_evaluation(batch, state, evaluation)
        case events.GateDecided() if gate := state.gate(event.gate_id):
            row = decision_row(0, state.feature, gate, event)._asdict()
            batch.add("gate_decisions", **(row | {"id": None}))
            await batch.write()
            for evaluation in filter(None, (state.evaluation, state.previous)):
                await batch.db.execute(
                    "UPDATE evaluations SET passed = ? WHERE id IN"
                    " (SELECT evaluation_id FROM pice_evaluations WHERE feature_id = ? AND started_at = ?)",
                    [
                        verdict.outcome(evaluation, state.gates_of(evaluation)) == "passed",
                        state.feature,
                        evaluation.started_at,
                    ],
                )
        case events.MemoryUsed():
            batch.add(
                "memory_events",
                created_at=event.at,
                event_type=f"memory_{event.action}",
                record_id=event.record_id,
                project_hash=project.root_hash[:12],
                plan_path=state.plan_path,
                feature_id=None if state.feature.startswith(ERRAND) else state.feature,
                estimated_tokens=event.tokens,
                result="rejected" if event.action == "write_rejected" else "ok",
                **{"consumer" if event.action == "read" else "writer": event.party},
            )


async def _record_evaluation(batch: Batch, state: FeatureState, evaluation: Evaluation) -> None:
    gates = state.gates_of(evaluation)
    if (outcome := verdict.outcome(evaluation, gates)) == "inconclusive":
        return  # it says nothing of the work, and would drag the pass rate down
    whole, *layers = judgements = evaluation.judgements
    votes = [vote for judgement in judgements for vote in judgement.votes]
    primary = next((vote for vote in votes if vote.role != "adversarial"), None)
    adversary = next((vote for vote in votes if vote.role == "adversarial"), None)
    evaluation_id = await insert(
        batch.db,
        "evaluations",
        plan_path=state.plan_path or state.feature,
        feature_name=evaluation.title,
        tier=whole.tier,
        passed=outcome == "passed",
        primary_provider=primary.provider if primary else "",
        primary_model=(primary.model or "") if primary else "",
        adversarial_provider=adversary and adversary.provider,
        adversarial_model=adversary and adversary.model,
        summary=next((f.message for f in evaluation.findings if f.severity == "fail"), primary and primary.summary),
        timestamp=evaluation.finished_at,
        passes_used=sum(judgement.passes for judgement in judgements),
        halted_by=whole.halted_by,
        adaptive_algorithm=whole.algorithm,
        final_confidence=min((j.confidence for j in judgements if j.confidence), default=None),
        final_total_cost_usd=sum((vote.usage for vote in votes), Usage()).cost_usd,
    )
    tallies = [{vote.passed for vote in j.votes} - {None} for j in judgements if j.usage.model_calls and j.votes[1:]]
    batch.add(
        "pice_evaluations",
        evaluation_id=evaluation_id,
        feature_id=state.feature,
        started_at=evaluation.started_at,
        contracts_graded=sum(map(bool, tallies)),
        unanimous=sum(len(tally) == 1 for tally in tallies),
    )
    for vote in votes:
        _record_vote(batch, evaluation_id, vote)
    for judgement in judgements:
        _record_criteria(batch, evaluation_id, judgement, evaluation)
    for layer in layers:
        status = verdict.layer_status(layer, evaluation, gates)
        batch.add(
            "layer_runs",
            evaluation_id=evaluation_id,
            feature_id=state.feature,
            layer=layer.name,
            status="pending" if status == "inconclusive" else status,
            contract_tier=layer.tier,
            passes=layer.passes,
            final_confidence=layer.confidence,
            total_cost_usd=layer.usage.cost_usd,
            halted_by=layer.halted_by,
            started_at=evaluation.started_at,
            completed_at=evaluation.finished_at,
        )
    on_layers = [(layer.name, check) for layer in layers for check in layer.seam_checks]
    elsewhere = [("", c) for c in evaluation.seam_checks if c.name not in {check.name for _, check in on_layers}]
    for name, check in [*on_layers, *elsewhere]:
        if check.status != "skipped" and check.category:
            batch.add(
                "seam_findings",
                evaluation_id=evaluation_id,
                layer=name,
                boundary=check.boundary,
                check_id=check.name,
                category=check.category,
                status=check.status,
                details=check.details or None,
                created_at=evaluation.finished_at,
            )


def _record_vote(batch: Batch, evaluation_id: int | None, vote: Vote) -> None:
    batch.add(
        "pass_events",
        evaluation_id=evaluation_id,
        pass_index=vote.pass_index + 1,
        model=vote.provider,
        score=vote.mean_score,
        cost_usd=vote.usage.cost_usd,
        timestamp=vote.at,
    )


def _record_criteria(batch: Batch, evaluation_id: int | None, judgement: Judgement, evaluation: Evaluation) -> None:
    """A criterion that its command failed has no score, and counts as 0."""
    for row in verdict.criterion_results(judgement, evaluation):
        if row.score is not None or row.passed is False:
            batch.add(
                "criteria_scores",
                evaluation_id=evaluation_id,
                name=row.criterion.name,
                score=int((row.score or 0) + 0.5),
                threshold=int(row.criterion.threshold + 0.5),
                passed=bool(row.passed),
                findings=row.findings or None,
            )
