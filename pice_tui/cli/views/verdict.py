"""A feature's last verdict: did it pass, why not, what next."""

from msgspec.structs import replace
from rich.table import Table
from rich.text import Text

from pice_core import verdict
from pice_core.engine import Engine
from pice_core.results import Evaluation, Judgement
from pice_core.state import FeatureState
from pice_core.text import one_line
from pice_tui import wording
from pice_tui.cli.next_commands import next_commands
from pice_tui.cli.views.console import TONES, glyph, labelled, out, plain, print_command, say, table
from pice_tui.cli.views.findings import findings_view
from pice_tui.cli.views.plan import show_plan
from pice_tui.cli.views.rounds import rounds_view
from pice_tui.standing import is_committed, is_going_on, is_stale


def show_verdict(engine: Engine, state: FeatureState, *, stale: bool, with_traceability: bool = False) -> None:
    if state.hold and state.hold.kind == "plan" and state.hold.status == "pending" and not with_traceability:
        show_plan(engine, state)
    if state.rounds:
        out.print("", rounds_view(state, most=15))
    if (evaluation := state.evaluation) and evaluation.files:
        out.print("", _criteria(evaluation.judgements[0], evaluation))
        if evaluation.judgements[1:]:
            out.print("", _layers(state, evaluation))
        if with_traceability and evaluation.traceability:
            out.print("", _traceability(evaluation))
        if evaluation.findings:
            out.print("", findings_view(evaluation.findings))
    out.print()
    findings = evaluation.findings if evaluation and evaluation.files else []
    _show_outcome(state, stale, just_said=findings[0].message if len(findings) == 1 else "")
    if evaluation:
        _show_small_print(state, evaluation)


def _show_outcome(state: FeatureState, stale: bool, just_said: str = "") -> None:
    mark = wording.status_mark(state.outcome, stale=stale)
    is_partial, has_lapsed = state.evaluation and state.evaluation.partial, mark is wording.STALE_PASS
    word = "EARLIER PASS" if has_lapsed else mark.word.upper()
    word += (" (partial)" if is_partial else "") + (" (stale)" if stale else "")
    out.print(
        Text.assemble((f"{mark.glyph} {word}", f"bold {TONES[mark.tone]}"), "  ", plain(one_line(state.title), "bold"))
    )
    obstacles = [state.obstacle] if state.obstacle else state.evaluation.obstacles if state.evaluation else []
    lines = [wording.why(state), *(text for obstacle in obstacles for text in (obstacle.message, obstacle.hint))]
    if has_lapsed:
        lines.append("It passed, but the working tree has changed since, and nothing has judged that.")
    elif stale:
        lines.append("The working tree has changed since this verdict.")
    for line in dict.fromkeys(line for line in lines if line not in ("", just_said)):
        say(f"  {line}")


def _show_small_print(state: FeatureState, evaluation: Evaluation) -> None:
    for note in evaluation.degraded:
        say(f"  Degraded: {note}", "yellow")
    whole, lines = evaluation.judgements[0], wording.small_print(evaluation)
    sure = f"confidence {whole.confidence:.3f}, " if whole.confidence else ""
    lines.append(f"Tier {whole.tier}, {sure}{wording.spending(state.usage)}.")
    for line in lines:
        say(f"  {line}", "dim")


async def show_next_steps(
    engine: Engine, state: FeatureState, *, restate: bool = False, stale: bool | None = None
) -> None:
    """`stale` is for a caller that has just found out."""
    stale = await is_stale(engine, state) if stale is None else stale
    if await is_going_on(engine, state):
        state, stale = replace(state, running=True), False
    if restate:
        out.print()
        _show_outcome(state, stale)
    committed = await is_committed(engine, state, stale=stale)
    if committed and not stale:
        say("  It is committed.", "dim")
    if steps := next_commands(state, stale=stale, committed=committed):
        out.print("\nNext:", style="dim")
        for command, remark in steps:
            print_command(command, remark)
    if not stale and (gates := [gate for gate in state.pending_gates if gate.kind not in ("plan", "blocked")]):
        out.print("In CI, add:", style="dim")
        for gate in gates:
            print_command(f"--approve {gate.content}", wording.gate_title(gate))


def _command_cell(row: verdict.CriterionResult) -> Text:
    if row.command is None:
        return Text("")
    before = [glyph(wording.command_mark(row.before)), Text("→", "dim")] if row.before else []
    return Text.assemble(*before, glyph(wording.command_mark(row.command)), " proven" if row.proven else "")


def _criteria(judgement: Judgement, evaluation: Evaluation) -> Table:
    graders = wording.graders(judgement)
    rows = table("", "criterion", "run", *graders, "needs")
    for index, row in enumerate(verdict.criterion_results(judgement, evaluation)):
        cells = []
        for votes in graders.values():
            marks = [vote.scores[index].score for vote in votes]
            scores = [Text(f"{m:g}", "red" if m < row.criterion.threshold else "") for m in marks if m is not None]
            cells.append(Text(" ").join(scores))
        name, needs = plain(row.criterion.name), f"{row.criterion.threshold:g}"
        rows.add_row(glyph(wording.passed_mark(row.passed)), name, _command_cell(row), *cells, needs)
    for result in wording.other_commands(judgement, evaluation):
        mark = glyph(wording.command_mark(result))
        rows.add_row(mark, plain(f"$ {result.run}"), mark)
    return rows


def _layers(state: FeatureState, evaluation: Evaluation) -> Table:
    rows = table("layer", "", "votes", "confidence", "why")
    for layer in evaluation.judgements[1:]:
        mark = wording.STATUS_MARKS[verdict.layer_status(layer, evaluation, state.evaluation_gates)]
        votes = Text("").join(glyph(wording.passed_mark(vote.passed)) for vote in layer.votes)
        sure = f"{layer.confidence:.3f}" if layer.confidence else ""
        rows.add_row(plain(layer.name), labelled(mark), votes, sure, plain(layer.reason, "dim"))
    return rows


def _traceability(evaluation: Evaluation) -> Table:
    results = {row.criterion.name: row for row in verdict.criterion_results(evaluation.judgements[0], evaluation)}
    rows = table("requirement", "tasks", "files", "criteria")
    for row in evaluation.traceability:
        tasks = [
            plain(f"{task.id} lacks evidence", "yellow")
            if task.lacks_evidence
            else plain(f"{task.id} {'done' if task.ticked else 'open'}")
            for task in row.tasks
        ]
        criteria = [
            Text.assemble(
                glyph(wording.passed_mark(result.passed)),
                plain(f" {result.criterion.name}" + ("" if result.score is None else f" ({result.score:g})")),
                plain(f"\n  $ {result.criterion.run}" if result.criterion.run else "", "dim"),
            )
            for result in (results[name] for name in row.criteria if name in results)
        ]
        files = "\n".join(sorted({path for task in row.tasks for path in task.files}))
        name = plain(row.requirement or "(no requirement)")
        rows.add_row(name, Text("\n").join(tasks), plain(files, "dim"), Text("\n").join(criteria))
    return rows
