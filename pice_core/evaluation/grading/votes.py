"""From a grader's answer to a vote, by the contract's thresholds and never by the grader's own word."""

from collections.abc import Sequence

from msgspec.structs import replace

from pice_core.plans.contract import name_key
from pice_core.protocol.wire import Challenge, Grade, Score
from pice_core.results import Criterion, mean_score
from pice_core.text import one_line, printable

_DESIGN = "Design: "  # how PICE 0.9's adversaries report a finding
_MAX_TEXT_CHARS = 4000
_MAX_CHALLENGES = 30


class Unusable(Exception):
    """An answer that is no vote. What it challenged still stands."""

    challenges: Sequence[Challenge] = ()


def _clean(text: str | None) -> str:
    return printable(text or "").strip()[:_MAX_TEXT_CHARS]


def read_grade(grade: Grade, criteria: Sequence[Criterion], *, may_not_apply: bool) -> Grade:
    """The grade with one score a criterion, in order; or with none, from an adversary that only challenges."""
    wanted = {name_key(criterion.name) for criterion in criteria}
    designs = [s for s in grade.scores if s.name.startswith(_DESIGN) and name_key(s.name) not in wanted]
    challenges = [replace(challenge, message=_clean(challenge.message)) for challenge in grade.challenges] + [
        Challenge(severity="critical" if (s.score or 0) < 5 else "consider", message=_clean(s.findings or s.name))
        for s in designs
    ]
    challenges.sort(key=lambda challenge: challenge.severity != "critical")
    result = Grade(challenges=challenges[:_MAX_CHALLENGES], summary=_clean(grade.summary))
    if designs and len(designs) == len(grade.scores):
        return result
    try:
        if not grade.scores:
            raise Unusable(f"it gave no scores: {one_line(grade.summary)}" if grade.summary else "it gave no scores")
        return replace(result, scores=[_score_of(criterion, grade.scores, may_not_apply) for criterion in criteria])
    except Unusable as error:
        error.challenges = result.challenges
        raise


def _score_of(criterion: Criterion, scores: Sequence[Score], may_not_apply: bool) -> Score:
    given = [score for score in scores if name_key(score.name) == name_key(criterion.name)]
    if not given:
        raise Unusable(f"it left out {criterion.name!r}")
    if not (applying := [score for score in given if score.applicable]):
        if not may_not_apply:
            raise Unusable(f"it called {criterion.name!r} not applicable, which a plan's criterion cannot be")
        return Score(name=criterion.name, findings=_clean(given[0].findings), applicable=False)
    for score in applying:
        if score.score is None or not 0 <= score.score <= 10:
            raise Unusable(f"it scored {criterion.name!r} {score.score}, which is not from 0 to 10")
    lowest = min(applying, key=lambda score: score.score or 0)
    return Score(name=criterion.name, score=lowest.score, findings=_clean(lowest.findings))


def falls_short(score: Score, criterion: Criterion) -> bool:
    return score.score is not None and score.score < criterion.threshold


def passes(scores: Sequence[Score], criteria: Sequence[Criterion], pass_threshold: float | None) -> bool:
    if any(map(falls_short, scores, criteria, strict=True)):
        return False
    mean = mean_score(scores)
    # Above 10 it is a percentage or a count, as some plans have it, and cannot be meant for the mean.
    return mean is None or pass_threshold is None or pass_threshold > 10 or mean >= pass_threshold
