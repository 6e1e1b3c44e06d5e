"""Findings, in a few lines or in full."""

from collections.abc import Iterable

from msgspec.structs import replace
from rich.text import Text

from pice_core.results import Evaluation, Finding
from pice_core.state import FeatureState
from pice_tui import wording
from pice_tui.views.rows import Row, Target, glyph, joined, line, prose, wrap


def current_findings(state: FeatureState, evaluation: Evaluation) -> list[Finding]:
    """With what people have said of them since. The verdict takes account of a dismissal at the next evaluation."""
    gates = [gate for gate in state.gates_of(evaluation) if gate.reviewer]
    decided = {finding_id: gate for gate in gates for finding_id in gate.finding_ids}

    def current(finding: Finding) -> Finding:
        if finding.severity == "review" and (gate := decided.get(finding.id)):
            message = f"{finding.message} {gate.status.title()} by {gate.reviewer}."
            finding = replace(finding, severity="warn" if gate.cleared else "fail", message=message)
        return replace(finding, dismissed=finding.dismissed or state.dismissed.get(finding.id))

    return wording.weightiest_first(map(current, evaluation.findings))


def finding_target(finding: Finding) -> Target:
    text = "\n".join(filter(None, [finding.headline, finding.detail]))
    output = finding.detail if finding.source == "command" else ""
    return Target(f"finding {finding.id}", text, next(iter(finding.places), None), finding, output=output)


def finding_rows(findings: Iterable[Finding], width: int, most: int | None = 3, indent: Text | str = "") -> list[Row]:
    rows = []
    for finding in findings:
        target, lead = finding_target(finding), Text.assemble(indent, glyph(wording.finding_mark(finding)), " ")
        parts = [
            line(f"Dismissed: {finding.dismissed}", "quiet.strong") if finding.dismissed else Text(),
            line(wording.where(finding, " ↔ "), "quiet" if finding.dismissed else "bold"),
            prose(finding.message, "quiet" if finding.dismissed else ""),
        ]
        rows += wrap(joined(parts), width, lead, target, most)
    return rows
