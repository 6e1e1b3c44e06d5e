"""A verdict as Markdown, for a pull request or a job summary."""

import re
from collections.abc import Iterable, Iterator, Sequence

from pice_core import verdict
from pice_core.results import Evaluation, Finding
from pice_core.state import FeatureState
from pice_core.text import one_line, printable
from pice_tui import wording

_MOST_FINDINGS, _MOST_FILES = 50, 50
_MARKUP = re.compile(
    r"""
    [\\`*{}\[\]<>#|!~&$]
    | (?<![^\W_])_ | _(?![^\W_])  # an underscore at a word's edge
    | :(?=\w+:)                   # an emoji's name
    | ^[-+=]                      # a list item, or a heading's underline
    """,
    re.VERBOSE,
)
_CODE_SPAN = re.compile(r"(?<!`)(`[^`|]+`)(?!`)")
_LINK_START = re.compile(r"@|:(?=//)|\bwww(?=\.)")


def _text(text: str) -> str:
    """Markup is escaped but for code spans, and a word joiner keeps addresses and names from turning into links."""
    pieces = _CODE_SPAN.split(one_line(text, 1000))
    pieces[::2] = [_MARKUP.sub(r"\\\g<0>", _LINK_START.sub("\\g<0>\u2060", piece)) for piece in pieces[::2]]
    return "".join(pieces)


def _block(text: str) -> str:
    fence = "`" * max(3, 1 + max(map(len, re.findall(r"`+", text)), default=0))
    return f"{fence}text\n{printable(text).strip()}\n{fence}"


def _table(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    return "\n".join(f"| {' | '.join(row)} |" for row in (headings, ["---"] * len(headings), *rows))


def markdown_report(state: FeatureState, *, stale: bool) -> str:
    mark, evaluation = wording.STATUS_MARKS[state.outcome], state.evaluation
    caveats = " (partial)" * bool(evaluation and evaluation.partial) + " (stale)" * stale
    parts = [f"## {mark.glyph} {_text(state.title)}: {mark.word}{caveats}", _text(wording.why(state))]
    if evaluation:
        parts += _evidence(state, evaluation)
    for gate in state.pending_gates:
        parts += [f"### Gate: {_text(wording.gate_title(gate))}", _text(wording.gate_reason(gate))]
        parts += [
            _block(gate.detail[:8000]) if gate.detail else "",
            f"To approve exactly this: `--approve {gate.content}`",
        ]
    return "\n\n".join(filter(None, parts)) + "\n"


def _evidence(state: FeatureState, evaluation: Evaluation) -> Iterator[str]:
    whole, *layers = evaluation.judgements
    yield from (_text(obstacle.hint) for obstacle in evaluation.obstacles)
    yield _table(
        ("", "Criterion", "Command", "Score", "Needs"),
        (
            (
                wording.passed_mark(row.passed).glyph,
                _text(row.criterion.name),
                f"{wording.command_mark(row.command).glyph} {_text(row.command.run)}" if row.command else "",
                "" if row.score is None else f"{row.score:g}",
                f"{row.criterion.threshold:g}",
            )
            for row in verdict.criterion_results(whole, evaluation)
        ),
    )
    if layers:
        marks = (
            wording.STATUS_MARKS[verdict.layer_status(each, evaluation, state.evaluation_gates)] for each in layers
        )
        rows = (
            (_text(each.name), f"{m.glyph} {m.word}", _text(each.reason)) for each, m in zip(layers, marks, strict=True)
        )
        yield _table(("Layer", "Result", "Why it is active"), rows)
    if findings := wording.weightiest_first(evaluation.findings):
        yield "### Findings"
        yield from map(_finding, findings[:_MOST_FINDINGS])
        yield f"… and {len(findings) - _MOST_FINDINGS} more." if findings[_MOST_FINDINGS:] else ""
    notes = [f"Degraded: {note}" for note in evaluation.degraded]
    notes += [f"Not graded ({file.reason}): {file.path}" for file in evaluation.not_graded[:_MOST_FILES]]
    notes.append(
        f"Judged tree {evaluation.tree[:12]} against {evaluation.base.label}; {wording.spending(state.usage)}."
    )
    yield "\n".join(f"- {_text(note)}" for note in notes)


def _finding(finding: Finding) -> str:
    dismissed = f" Dismissed: {finding.dismissed}" if finding.dismissed else ""
    said = _text(f"{wording.where(finding)} {finding.message}{dismissed}")
    line = f"{wording.SEVERITY_MARKS[finding.severity].glyph} **{_text(finding.rule)}** {said}"
    return f"{line}\n\n{_block(finding.detail[-3000:])}" if finding.detail and finding.severity != "warn" else line
