"""From the facts of two trees to findings. Nothing here touches git or the disk."""

from collections.abc import Mapping, Sequence

from pice_core.config.seam_catalog import UNPARSED
from pice_core.results import Finding, Place, finding_id
from pice_core.seams.facts import Facts, Unreadable, kind_of
from pice_core.seams.problems import Check, Problem, introduced
from pice_core.seams.report import SeamReport, could_not_run, result_of

_MOST_RELATED = 8


def compare(checks: Sequence[Check], old: Facts, new: Facts, renames: Mapping[str, str]) -> SeamReport:
    broken = _newly_unreadable(old, new, renames)
    # What a broken file said before still stands, or all that it declared would seem removed.
    kept = {fault.path: old.files[fault.path] for fault in broken if fault.wholly and fault.path in old.files}
    new = Facts({**new.files, **kept}, new.external_specs) if kept else new
    is_changed = new.files != old.files
    report = SeamReport([_unparsed(fault) for fault in broken], [])
    for check in checks:
        try:
            problems = introduced(check, old, new, renames) if is_changed else []
            has_run = bool(problems or check.applies(new))
        except Exception as error:
            findings, has_run = [could_not_run(check.id, f"{type(error).__name__}: {error}")], True
        else:
            findings = [finding_of(check.id, problem) for problem in problems]
        report.findings += findings
        report.checks.append(result_of(check.id, findings, has_run=has_run))
    return report


def _newly_unreadable(old: Facts, new: Facts, renames: Mapping[str, str]) -> list[Unreadable]:
    kind = kind_of(Unreadable)
    known = {renames.get(path, path) for path, packed in old.files.items() if kind in packed}
    return [fault for fault in new.of(Unreadable) if fault.path not in known]


def _unparsed(fault: Unreadable) -> Finding:
    return Finding(
        id=finding_id(UNPARSED, fault.path, fault.reason),
        source="seam",
        rule=UNPARSED,
        severity="warn",
        message=f"Seam checks could not read {'' if fault.wholly else 'all of '}this file: {fault.reason}.",
        path=fault.path,
        line=fault.line,
    )


def finding_of(check_id: str, problem: Problem) -> Finding:
    here = (problem.here.path, problem.here.line)
    others = [place for place in dict.fromkeys((side.path, side.line) for side in problem.there) if place != here]
    return Finding(
        id=finding_id(check_id, problem.here.path, " ".join(problem.key)),
        source="seam",
        rule=check_id,
        severity="fail" if problem.understood else "warn",
        message=f"{problem.message} {problem.mend}".strip(),
        path=problem.here.path,
        line=problem.here.line or None,
        related=[Place(path, line or None) for path, line in others[:_MOST_RELATED]],
    )
