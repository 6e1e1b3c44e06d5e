"""A change that adds a credential fails."""

from collections.abc import Iterator
from functools import cache, partial
from typing import NamedTuple

from pice_core.evaluation.change import Change
from pice_core.evaluation.file_kinds import bears_secrets
from pice_core.git.diff import FileDiff
from pice_core.results import Finding, finding_id
from pice_core.secrets.patterns import ASSIGNED, PRIVATE_KEY, find_secrets
from pice_core.secrets.plausibility import is_made_up, looks_random


class _Added(NamedTuple):
    kind: str
    line: int
    value: str


def new_secrets(change: Change, prefix: str = "") -> list[Finding]:
    """`prefix` leads from the top of the repository to the project's root."""
    # An untracked .env is where secrets belong. Once it is staged, it is on its way to everyone.
    files = [f for f in change.files if not (bears_secrets(f.path) and prefix + f.path in change.snapshot.untracked)]
    earlier_text = cache(partial(_earlier_text, files))
    findings: dict[str, Finding] = {}
    for file in files:
        if added := list(_added(file)):
            earlier = earlier_text(with_secret_files=bears_secrets(file.path))
            for secret in _whole_keys([each for each in added if each.value not in earlier]):
                finding = _finding(file.path, secret)
                findings.setdefault(finding.id, finding)
    return list(findings.values())


def _added(file: FileDiff) -> Iterator[_Added]:
    lines, numbers = [], []  # context too, as a key's first line may not have changed
    for hunk in file.hunks():
        kept = [line for line in hunk.text.split("\n")[1:] if line.startswith(("+", " "))]
        lines += [line[1:] for line in kept]
        numbers += [number if line[0] == "+" else 0 for number, line in enumerate(kept, hunk.new_start)]
    text, index, position, end = "\n".join(lines), 0, 0, 0
    is_for_secrets = bears_secrets(file.path) and not file.path.endswith((".test", ".testing", ".ci"))
    for secret in sorted(find_secrets(text), key=lambda secret: (secret.start, not secret.is_real)):
        index, position = index + text.count("\n", position, secret.start), secret.start
        value = text[secret.start : secret.end]
        is_stored = is_for_secrets and secret.kind == ASSIGNED and looks_random(value) and not is_made_up(value)
        if numbers[index] and secret.start >= end and (secret.is_real or (is_stored and "PUBLIC" not in lines[index])):
            end = secret.end
            yield _Added(secret.kind, numbers[index], value)


def _earlier_text(files: list[FileDiff], with_secret_files: bool) -> str:
    """What the diff shows of the base. A secret that is in it has only moved."""
    patches = (
        file.patch for file in files if file.old_blob and (with_secret_files or not bears_secrets(file.old_path))
    )
    return "\n".join(line for patch in patches for line in patch.split("\n") if line.startswith(("-", " ")))


def _whole_keys(secrets: list[_Added]) -> list[_Added]:
    """The lines of one private key as one secret."""
    joined: list[_Added] = []
    for previous, secret in zip([None, *secrets], secrets, strict=False):
        if previous and previous.kind == secret.kind == PRIVATE_KEY and secret.line <= previous.line + 2:
            joined[-1] = joined[-1]._replace(value=joined[-1].value + secret.value)
        else:
            joined.append(secret)
    return joined


def _finding(path: str, secret: _Added) -> Finding:
    if secret.kind == ASSIGNED:
        message = "This file is tracked by git, and this line adds a secret to it. Untrack and ignore the file."
    else:
        message = (
            f"This line adds a secret ({secret.kind}). Read it from the environment, and revoke it if it was shared."
        )
    return Finding(
        id=finding_id("secret_added", path, secret.value),
        source="guard",
        rule="secret_added",
        severity="fail",
        message=message,
        path=path,
        line=secret.line,
    )
