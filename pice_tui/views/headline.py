"""The top of the screen: where the feature is in the cycle, whether it passed, and why not."""

from rich.text import Text

from pice_core.results import Obstacle
from pice_core.stamps import seconds_between, timestamp
from pice_core.state import FeatureState
from pice_core.text import count, some
from pice_tui import wording
from pice_tui.steering.board import Board
from pice_tui.steering.keys import Keymap
from pice_tui.views.rows import Row, fit, joined, line, plain, prose, spread, wrap
from pice_tui.wording import STATUS_MARKS, Mark

_ERROR = Mark("!", "error", "bad")


def title_row(board: Board, width: int) -> Row:
    state, evaluation = board.state, board.evaluation
    others = sum(s.status == "in-progress" and s.feature != state.feature for s in board.summaries)
    busy = [line(f"◐ {name}", "busy") for name in [*board.errands, *([f"{others} more"] if others else [])]]
    right = joined([*busy, _meter(state)]) + " "
    brand, phases = plain(" pice ", "accent.badge"), _phases(state) if state.feature else Text()
    name = line(state.feature or board.engine.project.root.name, "bold")
    room = width - brand.cell_len - phases.cell_len - right.cell_len - 6
    span = line(wording.span(evaluation), "quiet") if evaluation and room > name.cell_len + 20 else Text()
    left = joined([Text.assemble(brand, " ", fit(name, min(max(room, 12), name.cell_len))), span, phases])
    return Row(spread(left, right, width), style="surface")


def _meter(state: FeatureState) -> Text:
    if not state.started_at:
        return Text()
    seconds = max(int(seconds_between(state.started_at, timestamp() if state.running else state.updated_at)), 0)
    elapsed = f"{seconds // 60}:{seconds % 60:02}" if state.running else ""
    usage = state.total_usage
    return joined([line(wording.money(usage), "quiet") if usage.model_calls else "", line(elapsed, "quiet")])


def _phases(state: FeatureState) -> Text:
    phase, held = state.phase if state.running else None, state.hold.kind if state.hold else None
    waits = wording.STATUS_MARKS[state.standing]
    busy, done, to_do = (STATUS_MARKS[status] for status in ("in-progress", "passed", "pending"))
    planned = waits if held == "plan" and state.standing != "pending" else done if state.plan_path else to_do
    implemented = waits if held == "blocked" else done if state.attempts or state.rounds else to_do
    judged = to_do
    if state.evaluation and state.evaluation.finished_at:
        judged = STATUS_MARKS["pending"] if state.evaluation.partial and state.standing == "passed" else waits
    agent = "repair" if phase == "repair" else "implement"
    steps = {"plan": planned, agent: implemented} if state.plan_path or state.request else {}
    steps["evaluate"] = judged
    parts = []
    for name, mark in steps.items():
        mark = busy if name == phase else mark
        extra = _contracts_done(state) if name == phase == "evaluate" else ""
        parts.append(Text.assemble((f"{name} ", "" if name == phase else "quiet"), (mark.glyph + extra, mark.tone)))
    return joined(parts)


def _contracts_done(state: FeatureState) -> str:
    statuses = [j.status for j in state.evaluation.judgements if j.status != "skipped"] if state.evaluation else []
    return f" {sum(s not in ('pending', 'in-progress') for s in statuses)}/{len(statuses)}" if statuses[1:] else ""


def verdict_rows(board: Board, keymap: Keymap, width: int) -> list[Row]:
    state, rows = board.state, []
    if state.feature:
        mark, sentence = _standing(board, keymap)
        flags = ["partial"] * bool(state.evaluation and state.evaluation.partial) + ["stale"] * board.is_stale
        if flags and mark.tone == "good":  # not a pass to rely on
            mark = mark._replace(tone="attention")
        rows += _said(mark, flags, sentence, width, most=4 if state.obstacle else 2)
    if board.trouble:
        rows += _said(_ERROR, [], _explained(board.trouble), width, most=6)
    return rows


def _said(mark: Mark, flags: list[str], sentence: Text, width: int, most: int) -> list[Row]:
    words = ", ".join([mark.word, *flags]).upper()
    badge = Text.assemble((f" {mark.glyph} {words} ", f"{mark.tone}.badge"), " ")
    return wrap(sentence, width - 1, badge, most=most)


def _explained(obstacle: Obstacle) -> Text:
    return joined([plain(obstacle.message), prose(obstacle.hint, "quiet")], " ")


def _standing(board: Board, keymap: Keymap) -> tuple[Mark, Text]:
    state, evaluation = board.state, board.state.evaluation
    mark = STATUS_MARKS[state.outcome]
    if state.running:
        billed = [f"{provider} is billed to {billing}" for provider, billing in state.billing.items() if billing]
        return mark, joined([line(_activity(state)), line("; ".join(billed), "quiet")])
    if state.obstacle and state.outcome == "failed-interrupted":
        again = keymap.first("evaluate" if state.command == "evaluate" else "run")
        return mark, joined([line(state.obstacle.message), line(f"{again} resumes it.", "quiet")], " ")
    if state.obstacle:
        return mark, _explained(state.obstacle)
    if state.outcome == "pending-review" and (gate := board.gate):
        about = line("" if gate.kind in ("plan", "blocked") else f"{wording.gate_title(gate)}:", "bold")
        return mark, joined([about, prose(wording.gate_reason(gate))], " ")
    if board.is_stale:
        return mark, line(f"The working tree has changed since this verdict: {keymap.first('evaluate')} judges it.")
    if state.outcome == "inconclusive" and evaluation and evaluation.obstacles:
        return mark, _explained(evaluation.obstacles[0])
    if why := wording.why(state):
        return mark, prose(why)
    if state.outcome == "passed" and evaluation:
        degraded = line(f"Degraded: {'; '.join(evaluation.degraded)}" if evaluation.degraded else "", "attention")
        return mark, joined(
            [line(state.title), line("It is committed." if board.is_committed else "", "quiet"), degraded]
        )
    if rejected := wording.sent_back(state):
        return mark, line(f"{rejected.reviewer} said: {rejected.comment} {keymap.first('run')} gives that to an agent.")
    if state.attempts and not state.hold:
        return mark, line(f"The change is ready to be judged: {keymap.first('evaluate')} does that.")
    return mark, line(f"The plan is ready: {keymap.first('run')} goes on with it.")


def _activity(state: FeatureState) -> str:
    if waiting := state.waiting:
        return f"{waiting.provider}: {waiting.reason}. Waiting until {wording.clock(waiting.until)}."
    if state.cancel_requested:
        return "Stopping."
    if state.running_command:
        return f"$ {state.running_command}"
    judgements = state.evaluation.judgements if state.evaluation else []
    if grading := [wording.contract_title(j.name) for j in judgements if j.status == "in-progress"]:
        return f"Grading {some(grading, 4)}."
    if now := state.running_round:
        return f"Round {now.number}: {now.step}"
    if layers := [name for name, work in state.layer_work.items() if work.tree is None]:
        return f"Implementing {some(layers, 4)}."
    after = f", after {count(state.attempts_used, 'attempt')}" if state.phase == "repair" else ""
    return f"{wording.DOING.get(state.phase or '', 'Starting')}{after if state.attempts_used else ''}."
