"""Graders' objections as findings, with each citation checked against the diff."""

import re
from collections.abc import Iterator, Sequence
from itertools import takewhile

from pice_core.evaluation.grading.votes import falls_short
from pice_core.git.diff import FileDiff
from pice_core.protocol.wire import Challenge
from pice_core.results import Finding, Judgement, Severity, finding_id

CITATION = re.compile(r"((?:[\w.@\[\]-]{1,100}/){0,20}[\w.\[\]-]{0,100}[A-Za-z]\w{0,20}):(\d{1,7})\b")


def _block(first: str, *rest: str) -> str:
    """A line, with the block that it opens."""
    deeper = first[: len(first) - len(first.lstrip())]
    inside = takewhile(lambda text: not text.strip() or text.startswith((f"{deeper} ", f"{deeper}\t")), rest)
    return "\n".join([first, *inside])


def _cited_code(file: FileDiff, line: int) -> str | None:
    for hunk in file.hunks():
        if hunk.new_start <= line < hunk.new_start + hunk.new_count:
            kept = [text[1:] for text in hunk.text.split("\n")[1:] if text.startswith(("+", " "))]
            return _block(*kept[line - hunk.new_start :])
    return None


def _finding(
    judgement: Judgement,
    diffs: Sequence[FileDiff],
    rule: str,
    severity: Severity,
    message: str,
    place: tuple[str | None, int | None],
) -> Finding:
    path, line = place
    short = re.sub(r"^(?:\./|[ab]/)", "", path or "")
    exact = [file for file in diffs if file.path in (path, short)]
    files = exact or [file for file in diffs if path and file.path.endswith(f"/{short}")]
    file = files[0] if len(files) == 1 else None
    cited = _cited_code(file, line) if file and line else None
    # With no line to hold on to, a dismissal lasts only as long as all that was judged.
    anchor = f"{severity} {cited}" if cited and cited.strip() else f"{message} {judgement.content}"
    return Finding(
        id=finding_id(rule, file.path if file else path, anchor if rule == "challenge" else message),
        source="grader",
        rule=rule,
        severity=severity,
        message=message,
        path=file.path if file else path,
        line=line,
        layers=[judgement.name],
        verified=path is None or (file is not None and (not line or cited is not None or file.new_blob is None)),
    )


def grader_findings(judgement: Judgement, diffs: Sequence[FileDiff]) -> list[Finding]:
    merged: dict[str, Finding] = {}
    for finding in _objections(judgement, diffs):
        first = merged.setdefault(finding.id, finding)
        if finding.message not in f"{first.message}\n{first.detail}":
            first.detail = f"{first.detail}\n{finding.message}".strip()
    return list(merged.values())


def _objections(judgement: Judgement, diffs: Sequence[FileDiff]) -> Iterator[Finding]:
    weights: dict[str, Severity] = {"failed": "fail", "pending-review": "review"}
    for index, criterion in enumerate(judgement.criteria):
        low = [v.scores[index] for v in judgement.votes if v.scores and falls_short(v.scores[index], criterion)]
        if low:
            worst = min(low, key=lambda score: score.score or 0)
            cited = CITATION.search(worst.findings or "")
            message = f"{criterion.name} scored {worst.score:g}, and needs {criterion.threshold:g}. {worst.findings}"
            place = (cited[1], int(cited[2])) if cited else (None, None)
            yield _finding(judgement, diffs, "criterion", weights.get(judgement.status, "warn"), message.strip(), place)
    for challenge in (challenge for vote in judgement.votes for challenge in vote.challenges):
        if challenge.severity != "acknowledged":
            yield challenge_finding(judgement, diffs, challenge)


def challenge_finding(judgement: Judgement, diffs: Sequence[FileDiff], challenge: Challenge) -> Finding:
    severity: Severity = "review" if challenge.severity == "critical" else "warn"
    return _finding(judgement, diffs, "challenge", severity, challenge.message, (challenge.path, challenge.line))
