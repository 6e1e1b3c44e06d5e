"""What the seam checks conclude about a change."""

from collections.abc import Iterable

from pice_core.config.seam_catalog import CATEGORIES
from pice_core.results import Finding, Record, SeamResult, Status, finding_id
from pice_core.text import one_line


class SeamReport(Record):
    findings: list[Finding]
    checks: list[SeamResult]

    @property
    def status(self) -> Status:
        severities = {finding.severity for finding in self.findings if finding.dismissed is None}
        if "fail" in severities:
            return "failed"
        if "review" in severities:
            return "inconclusive"
        return "passed" if any(check.status != "skipped" for check in self.checks) else "skipped"


def could_not_run(check_id: str, reason: str) -> Finding:
    """What could not be checked is no pass, and no fault of the change: a person decides."""
    return Finding(
        id=finding_id(check_id, None, reason),
        source="seam",
        rule=check_id,
        severity="review",
        message=f"The seam check {check_id} could not run: {one_line(reason, 400)}",
        detail="Mend the check, or list it under `[seams] disabled` in .pice/config.toml.",
    )


def result_of(check_id: str, findings: Iterable[Finding], *, has_run: bool = True) -> SeamResult:
    standing = [finding for finding in findings if finding.rule == check_id and finding.dismissed is None]
    result = SeamResult(check_id, CATEGORIES.get(check_id, 0), "passed" if has_run else "skipped")
    if standing:
        result.status = "failed" if any(finding.severity == "fail" for finding in standing) else "warning"
        result.details = "; ".join(finding.message for finding in standing)
    return result
