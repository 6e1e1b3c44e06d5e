"""The words and marks that both front ends use. No state is told by colour alone."""

from collections import defaultdict
from collections.abc import Iterable
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from pice_core import verdict
from pice_core.errors import PiceError
from pice_core.plans.cards import PlanCard
from pice_core.results import CommandResult, Evaluation, Finding, Gate, Judgement, Round, Usage, Vote
from pice_core.stamps import seconds_between, timestamp
from pice_core.state import FeatureState
from pice_core.text import count, one_line, some


class Mark(NamedTuple):
    glyph: str
    word: str
    tone: str  # "good", "bad", "attention", "busy" or "quiet"


STATUS_MARKS = {
    "passed": Mark("✓", "passed", "good"),
    "failed": Mark("✗", "failed", "bad"),
    "pending-review": Mark("‖", "waits for you", "attention"),
    "inconclusive": Mark("?", "inconclusive", "attention"),
    "in-progress": Mark("◐", "running", "busy"),
    "pending": Mark("○", "not judged", "quiet"),
    "skipped": Mark("–", "skipped", "quiet"),
    "failed-interrupted": Mark("■", "interrupted", "attention"),
}
STALE_PASS = Mark("!", "stale", "attention")
SEVERITY_MARKS = {
    "fail": Mark("✗", "fails", "bad"),
    "review": Mark("‖", "needs review", "attention"),
    "warn": Mark("!", "warning", "quiet"),
}
DOING = {"plan": "Planning", "implement": "Implementing", "evaluate": "Evaluating", "repair": "Repairing"}
_GATE_TITLES = {
    "plan": "the plan",
    "blocked": "a blocked agent",
    "contract": "a changed contract",
    "policy": "changed policy",
}


def status_mark(status: str, *, stale: bool) -> Mark:
    """A pass of a tree that is no longer there must not look like a pass."""
    return STALE_PASS if stale and status == "passed" else STATUS_MARKS[status]


def plan_mark(card: PlanCard) -> Mark:
    """For a plan that has never been run."""
    if card.parse_error:
        return Mark("!", "invalid", "bad")
    return Mark("○", "planned" if card.tier else "no contract", "quiet")


def passed_mark(passed: bool | None) -> Mark:
    return STATUS_MARKS["pending" if passed is None else "passed" if passed else "failed"]


def command_mark(result: CommandResult) -> Mark:
    return STATUS_MARKS["inconclusive"] if result.broken else passed_mark(result.passed)


def finding_mark(finding: Finding) -> Mark:
    return STATUS_MARKS["skipped"] if finding.dismissed else SEVERITY_MARKS[finding.severity]


def weightiest_first(findings: Iterable[Finding]) -> list[Finding]:
    """What pice found itself comes before what a grader says."""
    order = list(SEVERITY_MARKS)
    return sorted(findings, key=lambda f: (f.dismissed is not None, order.index(f.severity), f.source == "grader"))


def where(finding: Finding, gap: str = ", ") -> str:
    return gap.join(map(str, finding.places)) + ("" if finding.verified else " (not in the diff: unverified)")


def is_cached(vote: Vote) -> bool:
    return bool(vote.usage.cached_grades and not vote.usage.model_calls)


def other_commands(judgement: Judgement, evaluation: Evaluation) -> list[CommandResult]:
    """Those that no row of its criteria shows."""
    own = {criterion.run for criterion in judgement.criteria}
    return [result for result in evaluation.commands if result.cwd or result.run not in own]


def graders(judgement: Judgement) -> dict[str, list[Vote]]:
    """The votes that carry scores, under the heading of each grader's column."""
    seats: dict[tuple[bool, str], list[Vote]] = defaultdict(list)
    for vote in judgement.votes:
        if vote.scores:
            seats[vote.role == "adversarial", vote.provider].append(vote)
    return {
        "adversary" if is_adversary and (False, provider) in seats else provider: seats[is_adversary, provider]
        for is_adversary, provider in sorted(seats)
    }


def small_print(evaluation: Evaluation) -> list[str]:
    """What was judged, what was not, and what was proved."""
    files = evaluation.files
    size = f"{count(len(files), 'file')}, +{sum(f.added for f in files):,} −{sum(f.removed for f in files):,}"
    lines = [f"Judged tree {evaluation.tree[:7]} ({size}) against {evaluation.base.label}."]
    by_reason = defaultdict(list)
    for file in evaluation.not_graded:
        by_reason[file.reason].append(file.path)
    lines += [f"Not graded ({reason}): {some(paths, 3)}" for reason, paths in by_reason.items()]
    for proof in evaluation.proofs:
        lines.append(f"`{proof.run}` is {proof.status}. {proof.reason}")
        lines += [f"  No test notices {some(list(map(str, proof.unnoticed)), 10)}."] if proof.unnoticed else []
    return lines


def contract_title(name: str) -> str:
    return "the whole change" if name == "contract" else name


def gate_title(gate: Gate) -> str:
    return _GATE_TITLES.get(gate.kind, contract_title(gate.layer))


def gate_reason(gate: Gate) -> str:
    if gate.kind != "trigger":
        return gate.reason
    return "It always needs a review." if gate.reason in ("true", "always") else f"The trigger `{gate.reason}` fired."


def round_remarks(done: Round) -> str:
    remarks = [f"blocked: {done.blocked}"] if done.blocked else []
    remarks += [f"the critic reopened {task}: {why}" for task, why in done.reopened.items()]
    return "; ".join(remarks + ([f"the critic added {', '.join(done.added)}"] if done.added else []))


def money(usage: Usage) -> str:
    if usage.unpriced_calls and not usage.known_cost_usd:
        return "cost unknown"
    return f"{'at least ' if usage.unpriced_calls else ''}${usage.known_cost_usd:.2f}"


def spending(usage: Usage) -> str:
    cached = [f"{count(usage.cached_grades, 'grade')} from the cache"] if usage.cached_grades else []
    return ", ".join([count(usage.model_calls, "model call"), *cached, *([money(usage)] if usage.model_calls else [])])


def duration(seconds: float) -> str:
    for size, unit, fewest in ((86400, "d", 2), (3600, "h", 2), (60, "min", 2)):
        if seconds >= fewest * size:
            return f"{seconds / size:.0f} {unit}"
    return f"{seconds:.0f} s" if seconds >= 10 else f"{max(seconds, 0):.1f} s"


def age(at: str) -> str:
    seconds = seconds_between(at, timestamp())
    return "just now" if seconds < 120 else f"{duration(seconds)} ago"


def time_left(gate: Gate) -> str:
    return f"{duration(seconds_between(timestamp(), gate.timeout_at))} left" if gate.timeout_at else ""


def clock(at: str) -> str:
    """The local time of day."""
    try:
        return datetime.fromisoformat(at).astimezone().strftime("%H:%M:%S")
    except ValueError:
        return " " * 8


def tool_line(text: str, root: Path) -> str:
    """Agents name files by their absolute paths."""
    return text.replace(f" {root}/", " ") if text.startswith("▸") else text


def span(evaluation: Evaluation) -> str:
    base = evaluation.base
    return f"{(base.commit or base.tree)[:7]}..{evaluation.tree[:7]}"


def system_error(error: OSError) -> PiceError:
    message = f"{error.filename}: {error.strerror}." if error.filename else f"{error}."
    return PiceError("system-error", message, "Check the disk's free space and the permissions.")


def sent_back(state: FeatureState) -> Gate | None:
    """A gate that was rejected with a reason, which an agent has yet to hear."""
    return next((gate for gate in state.evaluation_gates if gate.status == "rejected" and gate.comment), None)


def why(state: FeatureState) -> str:
    """One sentence on why the feature stands as it does."""
    evaluation, outcome = state.evaluation, state.outcome
    if state.obstacle:
        return state.obstacle.message
    gates = [state.hold] if state.hold else state.evaluation_gates
    if outcome == "failed":
        if failure := next(filter(verdict.is_failure, evaluation.findings if evaluation else []), None):
            return failure.message
        if rejected := next((gate for gate in gates if verdict.gate_status(gate) == "failed"), None):
            return f"{rejected.reviewer} rejected {gate_title(rejected)}" + (
                f": {rejected.comment}" if rejected.comment else "."
            )
        low = (finding.message for finding in (evaluation.findings if evaluation else []) if finding.severity == "fail")
        return one_line(next(low, "The graders' mean score is under the contract's pass_threshold."), 300)
    if outcome == "pending-review":
        return gate_reason(next(gate for gate in gates if gate.status == "pending"))
    if outcome == "inconclusive" and evaluation and evaluation.obstacles:
        return evaluation.obstacles[0].message
    if outcome == "passed" and evaluation and evaluation.partial:
        return "What was checked holds, but this verdict is partial and does not pass the feature."
    return ""
