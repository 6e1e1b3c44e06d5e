"""A feature's past, newest run first."""

from collections.abc import Sequence
from datetime import datetime

from rich.text import Text

from pice_core import events
from pice_core.state import FeatureState, apply
from pice_core.text import count
from pice_tui import wording
from pice_tui.views.rows import BLANK, Row, Target, glyph, joined, line, plain, wrap

_DECIDED = {"approve": "approved", "reject": "rejected", "skip": "skipped"}


def history_rows(feature: str, past: Sequence[events.Event], width: int) -> list[Row]:
    state = FeatureState(feature=feature)
    runs: list[list[Row]] = [[]]
    for number, event in enumerate(past):
        state = apply(state, event)
        if isinstance(event, events.RunStarted):
            day = datetime.fromisoformat(event.at).astimezone().strftime("%Y-%m-%d")
            runs.append(
                [Row(joined([line(event.command, "accent.strong"), line(f"{day}  {event.branch or ''}", "quiet")]))]
            )
        elif text := _told(event, state):
            lead = plain(f"{wording.clock(event.at)}  ", "quiet")
            runs[-1] += wrap(text, width, lead, Target(str(number), text.plain))
    return [row for rows in reversed(runs) if rows for row in (*rows, BLANK)]


def _told(event: events.Event, state: FeatureState) -> Text | None:
    match event:
        case events.Requested():
            return line(f"Requested: {event.request}")
        case events.AgentFinished(attempt=attempt):
            return line(f"{attempt.provider} changed {count(attempt.changed, 'file')}.")
        case events.EvaluationUpdated(evaluation=evaluation) if evaluation.finished_at:
            mark, ended = wording.STATUS_MARKS[state.standing], apply(state, events.RunEnded(at=event.at))
            head = Text.assemble(glyph(mark), (f" {mark.word}{', partial' * evaluation.partial}", mark.tone))
            return joined([head, line(wording.span(evaluation), "quiet"), line(wording.why(ended))])
        case events.GateRaised(gate=gate):
            return line(f"A gate on {wording.gate_title(gate)}: {wording.gate_reason(gate)}")
        case events.GateDecided() if decided := state.gate(event.gate_id):
            said = f": {event.comment}" if event.comment else "."
            return line(f"{event.reviewer} {_DECIDED[event.decision]} {wording.gate_title(decided)}{said}", "bold")
        case events.FindingDismissed():
            return line(f"{event.who} dismissed finding {event.finding_id}: {event.reason}", "bold")
        case events.Audited():
            return line(f"{event.who} chose {event.action}: {event.detail}", "bold")
        case events.Noted():
            return line(event.text, "attention")
        case events.RunEnded():
            stopped = line(event.obstacle.message, "attention") if event.obstacle else ""
            return joined([stopped, line(f"Ended after {wording.spending(state.usage)}.", "quiet")], " ")
    return None
