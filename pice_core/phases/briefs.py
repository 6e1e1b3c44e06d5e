"""Puts together what a planner or an implementer is told."""

from pathlib import Path
from string import Template

from msgspec.structs import replace

from pice_core import verdict
from pice_core.documents.problems import read_text
from pice_core.results import Finding
from pice_core.run import Run
from pice_core.state import FeatureState

_MAX_FINDINGS = 40


def prompt(name: str, **parts: str) -> str:
    return Template((Path(__file__).with_name("prompts") / f"{name}.md").read_text(encoding="utf-8")).substitute(parts)


def section(title: str, text: str | None) -> str:
    return f"\n# {title}\n\n{text.strip()}\n" if text and text.strip() else ""


def guidance(run: Run) -> str:
    texts = [run.policy.guidance, read_text(run.project.root / "CLAUDE.md", "CLAUDE.md") or ""]
    return section("The project's guidance", "\n\n".join(dict.fromkeys(texts)))


def memories(recalled: str) -> str:
    return section("Notes from earlier work, which may be out of date", recalled)


def evidence(state: FeatureState, *, or_previous: bool = False) -> str:
    """Why the last attempt did not pass, for the fresh agent that makes the next."""
    items = []
    if or_previous and state.evaluation is None:
        state = replace(state, evaluation=state.previous)
    if (hold := state.hold) and hold.kind == "blocked":
        answer = hold.comment or "Try again."
        items.append(f"The last agent stopped and said: {hold.detail}\nThe user answers: {answer}")
    for gate in state.evaluation_gates:
        if gate.status == "rejected":
            reason = gate.comment or "no reason given"
            items.append(f"The user rejected it: {reason}\nThey were shown: {gate.reason}\n{gate.detail}")
    findings = state.evaluation.findings if state.evaluation else []
    weighty = [f for f in findings if f.is_weighty and f.rule != "failing_before"]
    weighty.sort(key=lambda finding: not verdict.is_failure(finding))
    items += map(_described, weighty[:_MAX_FINDINGS])
    if state.evaluation and not weighty:
        failed = [judgement for judgement in state.evaluation.judgements if judgement.status == "failed"]
        items += dict.fromkeys(
            f"The mean score was too low: {v.summary}" for j in failed for v in j.votes if not v.passed
        )
    if not items:
        return ""
    lead = "An earlier attempt is in the working tree. Find the cause of each of these, and mend that."
    return section("Why the last attempt did not pass", "\n\n".join([lead, *items]))


def _described(finding: Finding) -> str:
    detail = "".join(f"\n    {line}" for line in finding.detail.splitlines())
    return f"- ({finding.source}) {finding.headline}{detail}"
