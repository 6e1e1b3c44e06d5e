"""The queue of gates, and what one of them is about."""

from rich.text import Text

from pice_core.results import Finding, Gate, Place
from pice_core.state import FeatureState
from pice_core.text import count, some
from pice_tui import wording
from pice_tui.steering.board import Board
from pice_tui.views.findings import current_findings, finding_rows
from pice_tui.views.rows import BLANK, Row, Target, joined, line, note, plain, prose, size_of_change, spread, wrap

_MOST_FINDINGS = 4


def queue_rows(board: Board, width: int) -> list[Row]:
    rows = []
    for feature, gate in board.queue:
        is_own = feature == board.state.feature
        target = Target(gate.id, f"{gate.id}\n{wording.gate_reason(gate)}")
        is_chosen = board.gate is not None and board.gate.id == gate.id
        title = [
            line(f"‖ {wording.gate_title(gate)}", "attention.strong" if is_chosen else "attention"),
            line("" if is_own else feature, "bold"),
            prose("" if is_chosen else wording.gate_reason(gate), "quiet"),
        ]
        own = [Row(spread(joined(title), line(wording.time_left(gate), "quiet"), width))]
        if is_chosen:
            findings = _findings(board.state, gate)
            if not any(finding.message in gate.reason for finding in findings):  # or it would be said twice
                own += wrap(prose(wording.gate_reason(gate)), width, "  ", most=3)
            own += finding_rows(findings[:_MOST_FINDINGS], width, 2, "  ")
            if rest := len(findings[_MOST_FINDINGS:]):
                own += note(count(rest, "more finding"), width, lead="  ")
            own += wrap(size, width, "  ", most=2) if (size := _size(board.state, gate)) else []
        rows += [row._replace(target=target) for row in own]
    return rows


def _size(state: FeatureState, gate: Gate) -> Text:
    files = [f for f in state.evaluation.files if f.path in gate.files or not gate.files] if state.evaluation else []
    if not files:
        return Text()
    added, removed = sum(file.added for file in files), sum(file.removed for file in files)
    where = line(f"in {some([file.path for file in files], 3)}", "quiet")
    return joined([size_of_change(added, removed), where], " ")


def _findings(state: FeatureState, gate: Gate) -> list[Finding]:
    findings = current_findings(state, state.evaluation) if state.evaluation else []
    return [finding for finding in findings if finding.id in gate.finding_ids]


def gate_rows(state: FeatureState, gate: Gate, width: int) -> list[Row]:
    """In full, to stand above its diff or its plan."""
    if gate.status == "pending":
        left = f"{wording.time_left(gate)}, then {gate.on_timeout}" if gate.timeout_at else ""
    else:
        left = f"{gate.status} by {gate.reviewer}" if gate.reviewer else gate.status
    reason = joined([prose(wording.gate_reason(gate), "attention.strong"), line(left, "quiet")])
    target = Target("gate", f"{gate.reason}\n{gate.detail}", Place(gate.files[0]) if gate.files else None)
    rows = wrap(reason, width, plain("‖ ", "attention"), target)
    if gate.kind == "guard" and (findings := _findings(state, gate)):
        for finding in findings:  # the gate's detail is these over again, and its reason is the first
            rows += [] if finding.message in gate.reason else finding_rows([finding], width, None, "  ")
            rows += note(finding.detail, width, "quiet", "    ")
    elif gate.kind not in ("plan", "trigger"):  # whose detail is what follows anyway
        rows += note(gate.detail, width, "", "  ")
    return [*rows, BLANK]
