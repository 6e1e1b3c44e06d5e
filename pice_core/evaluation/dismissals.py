"""Findings that a person has waved through. One lasts as long as the finding's id, which follows the code."""

from msgspec.structs import replace

from pice_core.config.policy import Policy
from pice_core.documents.document import Section
from pice_core.documents.formats import parse_toml
from pice_core.errors import PiceError
from pice_core.project import Project
from pice_core.results import Finding
from pice_core.saving import save
from pice_core.state import FeatureState
from pice_core.text import toml_string

# One file each, so that branches never conflict and a pull request's additions show as added policy.
DISMISSALS_FOLDER = ".pice/dismissed"
_OTHER_WAYS = {
    "command_failed": "Mend the code, or the command.",
    "command_timed_out": "Mend the code, or raise checks.timeout_secs.",
    "criterion": 'Overrule the graders with `pice review-gate --overrule FEATURE --reason "…"`.',
    **dict.fromkeys(
        ("failing_before", "contract_changed", "policy_changed"), "Decide its gate with `pice review-gate`."
    ),
}


class Dismissal(Section):
    reason: str
    rule: str = ""
    path: str = ""
    by: str = ""


def with_dismissals(findings: list[Finding], policy: Policy, state: FeatureState) -> list[Finding]:
    def reason(finding: Finding) -> str | None:
        if finding.rule in _OTHER_WAYS:
            return None
        if finding.source == "grader":
            return state.dismissed.get(finding.id)
        name = f"{DISMISSALS_FOLDER}/{finding.id}.toml"
        return parse_toml(name, policy.texts[name]).read_as(Dismissal).reason if name in policy.texts else None

    return [replace(finding, dismissed=reason(finding)) for finding in findings]


def write_dismissal(project: Project, finding: Finding, reason: str, who: str) -> str | None:
    """Returns the policy file to commit. A grader's finding needs none: the journal holds that."""
    if finding.rule in _OTHER_WAYS:
        raise PiceError("not-dismissible", f"Finding {finding.id} cannot be dismissed.", _OTHER_WAYS[finding.rule])
    if finding.source == "grader":
        return None
    fields = {"rule": finding.rule, "path": finding.path or "", "reason": reason, "by": who}
    path = project.root / DISMISSALS_FOLDER / f"{finding.id}.toml"
    save(path, "".join(f"{key} = {toml_string(value)}\n" for key, value in fields.items()).encode())
    return project.name_of(path)
