"""A change that adds a credential fails."""

from pice_core.evaluation.change import Change
from pice_core.results import Finding, finding_id
from pice_core.secrets.patterns import find_secrets


def new_secrets(change: Change) -> list[Finding]:
    return [
        Finding(
            id=finding_id("secret_added", file.path, line),
            source="guard",
            rule="secret_added",
            severity="fail",
            message=f"This line adds a secret ({secret.kind}).",
            path=file.path,
            line=number,
        )
        for file in change.graded
        for hunk in file.hunks()
        for number, line in hunk.added_lines()
        for secret in find_secrets(line)
    ]
