"""What in a finished evaluation a person must decide."""

from collections.abc import Iterator, Sequence

from pice_core.config import triggers
from pice_core.config.policy import Policy
from pice_core.evaluation.assignments import Assignment
from pice_core.gates.concerns import Concern
from pice_core.results import Finding, Judgement, Vote
from pice_core.text import count

_HAVE_THEIR_OWN_GATE = ("contract_changed", "policy_changed")


def _needs_review(finding: Finding) -> bool:
    return finding.severity == "review" and finding.dismissed is None


def _described(finding: Finding) -> str:
    return f"{finding.headline}\n{finding.detail}".rstrip()


def guard_concerns(findings: Sequence[Finding]) -> Iterator[Concern]:
    """One gate each for what guards found, checks that were already failing, and seam checks that could not run."""
    for source, layer in (("guard", "guards"), ("command", "checks"), ("seam", "seams")):
        own = [f for f in findings if f.source == source and _needs_review(f) and f.rule not in _HAVE_THEIR_OWN_GATE]
        if own:
            more = f" ({count(len(own) - 1, 'more finding')})" if own[1:] else ""
            ids = [finding.id for finding in own]
            files = list(dict.fromkeys(finding.path for finding in own if finding.path))
            detail = "\n\n".join(map(_described, own))
            yield Concern("guard", layer, own[0].message + more, " ".join(sorted(ids)), detail, files, ids)


def critical_challenges(judgement: Judgement, findings: Sequence[Finding]) -> list[Finding]:
    return [f for f in findings if f.rule == "challenge" and judgement.name in f.layers and _needs_review(f)]


def _argument(vote: Vote, judgement: Judgement) -> str:
    lines = [f"{vote.provider} ({vote.role}) {'passes' if vote.passed else 'fails'} it. {vote.summary}".strip()]
    for score, criterion in zip(vote.scores, judgement.criteria, strict=True):
        if score.score is not None and (score.findings or score.score < criterion.threshold):
            lines.append(f"  {criterion.name}: {score.score:g} (needs {criterion.threshold:g}). {score.findings}")
    return "\n".join(lines)


def graders_concern(judgement: Judgement, findings: Sequence[Finding], min_confidence: float) -> Concern:
    votes = [vote for vote in judgement.votes if vote.passed is not None]
    passing = sum(bool(vote.passed) for vote in votes)
    critical = critical_challenges(judgement, findings)
    if 0 < passing < len(votes):
        reason = f"The graders disagree: {passing} for, {len(votes) - passing} against."
    elif critical and passing:
        reason = f"A grader raised a critical challenge: {critical[0].message}"
    else:
        side = "pass" if passing else "fail"
        reason = f"The graders {side} it with confidence {judgement.confidence}, short of {min_confidence:g}."
    arguments = dict.fromkeys(_argument(vote, judgement) for vote in votes)
    detail = "\n\n".join([*arguments, *(f"Critical: {_described(finding)}" for finding in critical)])
    ids = [finding.id for finding in findings if finding.source == "grader" and judgement.name in finding.layers]
    return Concern("graders", judgement.name, reason, judgement.content, detail, judgement.files, ids)


def trigger_concern(policy: Policy, assignment: Assignment, judgement: Judgement) -> Concern | None:
    trigger, review = assignment.rules.trigger, policy.workflow.review
    # What the votes cost when they were cast: a trigger must not fall silent because they are now cached.
    costs = [vote.first_cost_usd for vote in judgement.votes]
    values = {
        "tier": judgement.tier,
        "passes": judgement.passes,
        "confidence": judgement.confidence or 0.0,
        "cost": None if None in costs else sum(filter(None, costs)),
        "layer": judgement.name,
        "change_scope": _scope(sum(file.added + file.removed for file in assignment.files)),
    }
    if trigger is None or not triggers.fires(triggers.parse(trigger), values):
        return None
    return Concern(
        kind="trigger",
        layer=judgement.name,
        reason=trigger,
        subject=judgement.content,
        detail="\n".join(f"{file.path}  +{file.added} -{file.removed}" for file in assignment.files),
        files=judgement.files,
        retries=assignment.rules.retry_on_reject,
        timeout=(review.timeout_hours, review.on_timeout),
    )


def _scope(lines: int) -> str:
    return "small" if lines <= 50 else "medium" if lines <= 500 else "large"
