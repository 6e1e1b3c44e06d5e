"""Annotations and a job summary under GitHub Actions."""

import posixpath
import sys
from pathlib import Path

from pice_core.project import Project
from pice_core.state import FeatureState
from pice_core.text import printable
from pice_tui import wording
from pice_tui.cli.reports.markdown import markdown_report

_LEVELS = {"fail": "error", "review": "warning", "warn": "notice"}
_MOST_ANNOTATIONS = 30
_IN_MESSAGE = str.maketrans({"%": "%25", "\n": "%0A"})
_IN_PROPERTY = str.maketrans({"%": "%25", "\n": "%0A", ":": "%3A", ",": "%2C"})


def _annotate(level: str, message: str, **properties: object) -> None:
    """On stderr, which the runner also reads, as stdout may be JSON."""
    given = ",".join(f"{k}={printable(str(v)).translate(_IN_PROPERTY)}" for k, v in properties.items() if v)
    print(f"::{level} {given}::{printable(message).translate(_IN_MESSAGE)}", file=sys.stderr)


def tell_github(project: Project, state: FeatureState, *, stale: bool) -> None:
    findings = [f for f in (state.evaluation.findings if state.evaluation else []) if not f.dismissed]
    for finding in wording.weightiest_first(findings)[:_MOST_ANNOTATIONS]:
        file = posixpath.normpath(project.prefix + finding.path) if finding.path and finding.verified else None
        _annotate(_LEVELS[finding.severity], finding.message, file=file, line=file and finding.line, title=finding.rule)
    for gate in state.pending_gates:
        _annotate("warning", f"{wording.gate_reason(gate)} Its hash is {gate.content}.", title="A person must decide")
    if state.outcome == "inconclusive":
        _annotate("error", wording.why(state), title="No verdict")
    if summary := project.env.get("GITHUB_STEP_SUMMARY"):
        with Path(summary).open("a", encoding="utf-8") as page:
            page.write(markdown_report(state, stale=stale))
