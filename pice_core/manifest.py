"""A feature as JSON: the manifest file, and what `evaluate`, `run` and `status FEATURE` print."""

from typing import Any

import msgspec

from pice_core import verdict
from pice_core.results import (
    CommandResult,
    Evaluation,
    Finding,
    Gate,
    Judgement,
    RequirementTrace,
    Round,
    Status,
    Usage,
    Vote,
)
from pice_core.state import FeatureState

type Json = dict[str, Any]

_DISCRIMINANTS = {"failed": "evaluation-failed", "pending-review": "review-gate-pending"}


def _present(**fields: object) -> Json:
    return {name: value for name, value in fields.items() if value is not None}


def manifest(state: FeatureState, root_hash: str, status: Status | None = None) -> Json:
    """`status` stands in for the feature's own, for a run that reports just how it came out."""
    status = status or state.status
    document: Json = {
        "schema_version": "0.3",
        "feature_id": state.feature,
        "project_root_hash": root_hash,
        "run_id": state.run_id,
        "overall_status": status,
        "status": _DISCRIMINANTS.get(status, status),
        "passed": status == "passed",
        "partial": False,
        "feature": state.title,
        "plan_path": state.plan_path,
        "tier": None,
        "base": None,
        "tree": None,
        "attempts": len(state.attempts),
        "degraded": [],
        "not_graded": [],
        "criteria": [],
        "commands": [],
        "findings": [],
        "layers": [],
        "gates": [gate_json(gate) for gate in state.gates if gate.status != "withdrawn"],
        "pending_gates": [gate_json(gate) for gate in state.pending_gates],
        "billing": state.billing,
        "notes": state.notes,
        "usage": usage_json(state.usage),
        "total_usage": usage_json(state.total_usage),
    }
    document |= _present(
        worktree=state.worktree, branch=state.branch, rounds=list(map(round_json, state.rounds)) or None
    )
    obstacles = [state.obstacle] if state.obstacle else []
    if state.evaluation:
        document |= _evaluation_json(state.evaluation, state.evaluation_gates)
        obstacles += state.evaluation.obstacles
    if obstacles:
        document["cause"] = obstacles[0].status
        document["error"] = " ".join(obstacle.message for obstacle in obstacles)
        document["hint"] = " ".join(dict.fromkeys(obstacle.hint for obstacle in obstacles if obstacle.hint))
    return document


def round_json(done: Round) -> Json:
    names = ("number", "task", "text", "tree", "changed", "blocked", "reopened", "added", "summary")
    return {name: getattr(done, name) for name in names}


def usage_json(usage: Usage) -> Json:
    names = ("model_calls", "cached_grades", "input_tokens", "output_tokens", "cost_usd")
    return {name: getattr(usage, name) for name in names}


def gate_json(gate: Gate) -> Json:
    return {
        "id": gate.id,
        "layer": gate.layer,
        "kind": gate.kind,
        "status": gate.status,
        "trigger_expression": gate.reason,
        "hash": gate.content,
        "requested_at": gate.requested_at,
        "timeout_at": gate.timeout_at,
        "on_timeout_action": gate.on_timeout,
        "reject_attempts_remaining": gate.retries,
    } | _present(
        detail=gate.detail or None,
        decision=gate.decision,
        decided_at=gate.decided_at,
        reviewer=gate.reviewer,
        reason=gate.comment,
    )


def finding_json(finding: Finding) -> Json:
    return {"path": None, "line": None} | dict(msgspec.to_builtins(finding))


def _evaluation_json(evaluation: Evaluation, gates: list[Gate]) -> Json:
    whole, *layers = evaluation.judgements
    return {
        "partial": evaluation.partial,
        "feature": evaluation.title,
        "tier": whole.tier,
        "base": evaluation.base.commit or evaluation.base.tree,
        "base_tree": evaluation.base.tree,
        "base_reason": evaluation.base.label,
        "tree": evaluation.tree,
        "degraded": evaluation.degraded,
        "files": msgspec.to_builtins(evaluation.files),
        "not_graded": msgspec.to_builtins(evaluation.not_graded),
        "commands": [command_json(result, _before(result, evaluation)) for result in evaluation.commands],
        "seam_checks": msgspec.to_builtins(evaluation.seam_checks),
        "findings": [finding_json(finding) for finding in evaluation.findings],
        "traceability": [_requirement_json(row, evaluation) for row in evaluation.traceability],
        "layers": [
            {
                "name": layer.name,
                "status": verdict.layer_status(layer, evaluation, gates),
                "reason": layer.reason,
                "tier": layer.tier,
                "seam_checks": msgspec.to_builtins(layer.seam_checks),
            }
            | _judgement_json(layer, evaluation, gates)
            for layer in layers
        ],
        **_judgement_json(whole, evaluation, gates),
        **_present(
            plan_trace=msgspec.to_builtins(evaluation.plan_trace),
            adversarial=_adversary_json(whole),
            proofs=msgspec.to_builtins(evaluation.proofs) or None,
        ),
    }


def _before(result: CommandResult, evaluation: Evaluation) -> CommandResult | None:
    return next((old for old in evaluation.before if (old.run, old.cwd) == (result.run, result.cwd)), None)


def command_json(result: CommandResult, before: CommandResult | None) -> Json:
    return {"run": result.run, "exit_code": result.exit_code, "seconds": result.seconds} | _present(
        before=before.exit_code if before else None,
        timed_out=result.timed_out or None,
        failed_tests=result.failed_tests or None,
        output=None if result.passed else result.output,
    )


def _criterion_json(row: verdict.CriterionResult) -> Json:
    return {
        "name": row.criterion.name,
        "threshold": _number(row.criterion.threshold),
        "score": _number(row.score),
        "passed": bool(row.passed),
        "findings": row.findings,
    } | _present(command=command_json(row.command, row.before) if row.command else None, proven=row.proven or None)


def _number(value: float | None) -> float | None:
    """Whole scores print as integers, as readers of PICE 0.9's output expect."""
    return int(value) if value is not None and value == int(value) else value


def _judgement_json(judgement: Judgement, evaluation: Evaluation, gates: list[Gate]) -> Json:
    rejections = [g for g in gates if g.layer == judgement.name and verdict.gate_status(g) == "failed"]
    halted_by = judgement.halted_by
    if broken := [check.name for check in judgement.seam_checks if check.status == "failed"]:
        halted_by = f"seam:{broken[0]}"
    elif rejections:
        halted_by = "gate_timeout_reject" if rejections[0].decision == "timeout_reject" else "gate_rejected"
    return {
        "criteria": [_criterion_json(row) for row in verdict.criterion_results(judgement, evaluation)],
        "passes": [_vote_json(vote) for vote in judgement.votes],
    } | _present(
        halted_by=halted_by,
        final_confidence=judgement.confidence,
        total_cost_usd=judgement.usage.cost_usd,
        escalation_events=msgspec.to_builtins(judgement.escalations) or None,
    )


def _vote_json(vote: Vote) -> Json:
    return {
        "index": vote.pass_index + 1,
        "model": vote.provider,  # as in PICE 0.9; the model proper is `model_name`
        "model_name": vote.model,
        "role": vote.role,
        "passed": vote.passed,
        "cached": bool(vote.usage.cached_grades and not vote.usage.model_calls),
        "timestamp": vote.at,
        "findings": [vote.summary] if vote.summary else [],
        "scores": [{"name": s.name, "score": _number(s.score), "findings": s.findings} for s in vote.scores],
    } | _present(score=vote.mean_score, cost_usd=vote.usage.cost_usd)


def _adversary_json(judgement: Judgement) -> Json | None:
    vote = next((vote for vote in reversed(judgement.votes) if vote.role == "adversarial"), None)
    if vote is None:
        return None
    if vote.passed is None and not vote.challenges:
        return {"error": vote.summary, "degraded": True}
    is_critical = any(challenge.severity == "critical" for challenge in vote.challenges)
    passed = vote.passed is not False and not is_critical
    return {"passed": passed, "provider": vote.provider, "model": vote.model, "summary": vote.summary}


def _requirement_json(row: RequirementTrace, evaluation: Evaluation) -> Json:
    results = verdict.criterion_results(evaluation.judgements[0], evaluation)
    return {
        "requirement": row.requirement,
        "tasks": [msgspec.structs.asdict(task) for task in row.tasks],
        "files": sorted({path for task in row.tasks for path in task.files}),
        "criteria": [_criterion_json(result) for result in results if result.criterion.name in row.criteria],
        "lacks_evidence": bool(row.requirement and not row.criteria) or any(task.lacks_evidence for task in row.tasks),
    }
