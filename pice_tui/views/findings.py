"""Findings, in a few lines or in full."""

from collections.abc import Iterable

from msgspec.structs import replace
from rich.text import Text

from pice_core.results import Evaluation, Finding
from pice_core.state import FeatureState
from pice_tui import wording
from pice_tui.views.rows import Row, Target, glyph, joined, line, plain, wrap


def current_findings(state: FeatureState, evaluation: Evaluation) -> list[Finding]:
    """A dismissal shows at once, though the verdict takes account of it only at the next evaluation."""
    marked = (replace(f, dismissed=f.dismissed or state.dismissed.get(f.id)) for f in evaluation.findings)
    return wording.weightiest_first(marked)


def finding_target(finding: Finding) -> Target:
    where = ", ".join(map(str, finding.places))
    text = "\n".join(filter(None, [f"{where}: {finding.message}" if where else finding.message, finding.detail]))
    output = finding.detail if finding.source == "command" else ""
    return Target(f"finding {finding.id}", text, next(iter(finding.places), None), finding, output=output)


def finding_rows(findings: Iterable[Finding], width: int, most: int | None = 3, indent: Text | str = "") -> list[Row]:
    rows = []
    for finding in findings:
        target, lead = finding_target(finding), Text.assemble(indent, glyph(wording.finding_mark(finding)), " ")
        where = " ↔ ".join(map(str, finding.places)) + ("" if finding.verified else " (not in the diff)")
        parts = [
            line(f"Dismissed: {finding.dismissed}", "quiet.strong") if finding.dismissed else Text(),
            line(where, "quiet" if finding.dismissed else "bold"),
            (line if most else plain)(finding.message, "quiet" if finding.dismissed else ""),
        ]
        rows += wrap(joined(parts), width, lead, target, most)
    return rows
