"""The one place where evidence and people's decisions become an outcome."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from pice_core.results import CommandResult, Criterion, Evaluation, Finding, Gate, Judgement, Status

_WORST_FIRST: Sequence[Status] = ("failed", "inconclusive", "in-progress", "pending-review", "pending")


def _worst(statuses: Iterable[Status]) -> Status:
    present = set(statuses)
    return next((status for status in _WORST_FIRST if status in present), "passed")


def gate_status(gate: Gate) -> Status:
    if gate.cleared:
        # Approving a new contract or new policy calls for an evaluation under it.
        return "pending" if gate.kind in ("contract", "policy") else "passed"
    if gate.status == "rejected":
        return "pending" if gate.will_retry else "failed"
    return "pending-review" if gate.status == "pending" else "pending"


def is_failure(finding: Finding) -> bool:
    """Graders fail a contract by their votes, which a person can overrule, and not by their findings."""
    return finding.severity == "fail" and finding.source != "grader" and finding.dismissed is None


def layer_status(judgement: Judgement, evaluation: Evaluation, gates: Sequence[Gate]) -> Status:
    """A contract's standing, once its gates and the findings on its layer are counted."""
    own = [gate for gate in gates if gate.layer == judgement.name]
    answered_by = {"failed": "overrule", "pending-review": "graders"}.get(judgement.status)
    statuses = [gate_status(gate) for gate in own]
    if any(is_failure(finding) and judgement.name in finding.layers for finding in evaluation.findings):
        statuses.append("failed")
    if not any(gate.kind == answered_by for gate in own):
        statuses.append(judgement.status)
    return "skipped" if statuses == ["skipped"] else _worst(statuses)


def outcome(evaluation: Evaluation, gates: Sequence[Gate]) -> Status:
    """`gates` are the evaluation's own. Nothing unfinished or unchecked comes out as passed."""
    if evaluation.finished_at is None:
        return "in-progress"
    statuses = [layer_status(judgement, evaluation, gates) for judgement in evaluation.judgements]
    statuses += map(gate_status, gates)
    if any(map(is_failure, evaluation.findings)):
        statuses.append("failed")
    if evaluation.obstacles:
        statuses.append("inconclusive")
    return _worst(statuses)


class CriterionResult(NamedTuple):
    criterion: Criterion
    score: float | None  # the mean over the votes that scored it
    passed: bool | None  # None: nothing has decided it
    findings: str
    command: CommandResult | None
    before: CommandResult | None
    proven: bool


def criterion_results(judgement: Judgement, evaluation: Evaluation) -> list[CriterionResult]:
    """Each criterion beside its evidence, for display: votes decide a contract whole, not row by row."""
    now = {result.run: result for result in evaluation.commands if not result.cwd}
    before = {result.run: result for result in evaluation.before if not result.cwd}
    proven = {proof.run for proof in evaluation.proofs if proof.status == "proven"}
    votes = [vote for vote in judgement.votes if vote.passed is not None]
    results = []
    for index, criterion in enumerate(judgement.criteria):
        scores = [vote.scores[index] for vote in votes]
        marks = [score.score for score in scores if score.score is not None]
        low = [s for s in scores if s.score is not None and s.score < criterion.threshold]
        command = now.get(criterion.run or "")
        passed: bool | None = None
        if command and not command.passed and not command.broken:
            passed = False
        elif scores:
            passed = not low or judgement.status == "passed"
        elif command and command.passed and judgement.status == "skipped":
            passed = True
        remarks = dict.fromkeys(score.findings for score in low or scores if score.findings)
        results.append(
            CriterionResult(
                criterion,
                round(sum(marks) / len(marks), 1) if marks else None,
                passed,
                "\n".join(remarks),
                command,
                before.get(criterion.run or ""),
                criterion.run in proven,
            )
        )
    return results
