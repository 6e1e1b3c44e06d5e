"""A feature's last verdict: did it pass, why not, what next."""

from rich.table import Table
from rich.text import Text

from pice_core import verdict
from pice_core.engine import Engine
from pice_core.results import Evaluation, Judgement
from pice_core.state import FeatureState
from pice_core.text import one_line
from pice_tui import wording
from pice_tui.cli.views.console import TONES, glyph, labelled, out, plain, print_command, table
from pice_tui.cli.views.findings import findings_view
from pice_tui.cli.views.plan import show_plan
from pice_tui.cli.views.rounds import rounds_view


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
    _show_outcome(state, stale)
    if evaluation:
        _show_small_print(state, evaluation)


def _show_outcome(state: FeatureState, stale: bool = False) -> None:
    mark = wording.STATUS_MARKS[state.outcome]
    is_partial = state.evaluation and state.evaluation.partial
    word = mark.word.upper() + (" (partial)" if is_partial else "") + (" (stale)" if stale else "")
    out.print(
        Text.assemble((f"{mark.glyph} {word}", f"bold {TONES[mark.tone]}"), "  ", plain(one_line(state.title), "bold"))
    )
    obstacles = [state.obstacle] if state.obstacle else state.evaluation.obstacles if state.evaluation else []
    lines = [wording.why(state), *(text for obstacle in obstacles for text in (obstacle.message, obstacle.hint))]
    lines += ["The working tree has changed since this verdict."] if stale else []
    for line in dict.fromkeys(filter(None, lines)):
        out.print(plain(f"  {line}"), soft_wrap=True)


def _show_small_print(state: FeatureState, evaluation: Evaluation) -> None:
    for note in evaluation.degraded:
        out.print(plain(f"  Degraded: {note}", "yellow"), soft_wrap=True)
    whole, lines = evaluation.judgements[0], wording.small_print(evaluation)
    sure = f"confidence {whole.confidence:.3f}, " if whole.confidence else ""
    lines.append(f"Tier {whole.tier}, {sure}{wording.spending(state.usage)}.")
    for line in lines:
        out.print(plain(f"  {line}", "dim"), soft_wrap=True)


def show_next_steps(state: FeatureState, *, restate: bool = False) -> None:
    if restate:
        _show_outcome(state)
    if steps := wording.next_commands(state):
        out.print("\nNext:", style="dim")
        for command, remark in steps:
            print_command(command, remark)
    for gate in state.pending_gates:
        if gate.kind not in ("plan", "blocked"):
            out.print(plain(f"  In CI: --approve {gate.content}  # {wording.gate_title(gate)}", "dim"), soft_wrap=True)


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
    own = {criterion.run for criterion in judgement.criteria}
    for result in evaluation.commands:
        if result.cwd or result.run not in own:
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
