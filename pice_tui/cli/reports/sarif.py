"""A verdict's findings as SARIF 2.1.0."""

import json
import posixpath
from urllib.parse import quote

from pice_core import __version__
from pice_core.manifest import Json
from pice_core.results import Finding, Place
from pice_core.state import FeatureState
from pice_core.text import printable
from pice_tui import wording

_LEVELS = {"fail": "error", "review": "warning", "warn": "note"}


def _message(text: str) -> Json:
    # Square brackets make a link, and braces a placeholder.
    escaped = printable(text).translate({ord("["): "\\[", ord("]"): "\\]", ord("{"): "{{", ord("}"): "}}"})
    return {"text": escaped or "(no message)"}


def _location(place: Place, prefix: str) -> Json:
    file = {"artifactLocation": {"uri": quote(posixpath.normpath(prefix + place.path))}}
    return {"physicalLocation": file | {"region": {"startLine": max(place.line or 1, 1)}}}


def _result(finding: Finding, fallback: Place, prefix: str) -> Json:
    here, *others = (finding.places if finding.verified else []) or [fallback]
    return {
        "ruleId": f"{finding.source}/{finding.rule}",
        "level": _LEVELS[finding.severity],
        "message": _message(finding.message),
        "locations": [_location(here, prefix)],
        "relatedLocations": [_location(place, prefix) | {"id": number} for number, place in enumerate(others)],
        "partialFingerprints": {"pice/v1": finding.id},
        "suppressions": [{"kind": "external", "justification": finding.dismissed}] if finding.dismissed else [],
    }


def sarif_report(state: FeatureState, prefix: str, *, stale: bool) -> str:
    """`prefix` leads from the top of the repository to the project's root."""
    evaluation = state.evaluation
    findings = evaluation.findings if evaluation else []
    # Code scanning drops a result with no location, so one that has none stands at the plan or the first file.
    fallback = Place(state.plan_path or (evaluation.files[0].path if evaluation and evaluation.files else "."))
    rules = [{"id": rule} for rule in sorted({f"{finding.source}/{finding.rule}" for finding in findings})]
    run = {
        "tool": {"driver": {"name": "pice", "version": __version__, "rules": rules}},
        "invocations": [{"executionSuccessful": state.outcome in ("passed", "failed", "pending-review")}],
        "results": [_result(finding, fallback, prefix) for finding in findings],
        "properties": {"status": state.status, "why": wording.why(state), "stale": stale},
    }
    schema = "https://json.schemastore.org/sarif-2.1.0.json"
    return json.dumps({"$schema": schema, "version": "2.1.0", "runs": [run]}, indent=2) + "\n"
