"""A feature's last verdict: did it pass, why not, what next."""

from collections import defaultdict

from rich.table import Table
from rich.text import Text

from pice_core import verdict
from pice_core.engine import Engine
from pice_core.results import Evaluation, Judgement
from pice_core.state import FeatureState
from pice_core.text import count, one_line, some
from pice_tui import wording
from pice_tui.cli.views.console import TONES, glyph, labelled, out, plain, print_command, table
from pice_tui.cli.views.findings import findings_view


def show_verdict(engine: Engine, state: FeatureState, *, stale: bool, with_traceability: bool = False) -> None:
    if state.hold and state.hold.kind == "plan" and state.hold.status == "pending" and not with_traceability:
        from pice_tui.cli.views.plan import show_plan

        show_plan(engine, engine.read_plan(engine.project.root / (state.plan_path or "")))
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
    whole, files = evaluation.judgements[0], evaluation.files
    size = f"{count(len(files), 'file')}, +{sum(f.added for f in files)} −{sum(f.removed for f in files)}"
    lines = [f"Judged tree {evaluation.tree[:7]} ({size}) against {evaluation.base.label}."]
    by_reason = defaultdict(list)
    for file in evaluation.not_graded:
        by_reason[file.reason].append(file.path)
    lines += [f"Not graded ({reason}): {some(paths, 3)}" for reason, paths in by_reason.items()]
    for proof in evaluation.proofs:
        lines.append(f"`{proof.run}` is {proof.status}. {proof.reason}")
        lines += [f"  No test notices {some(list(map(str, proof.unnoticed)), 10)}."] if proof.unnoticed else []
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
    votes = [vote for vote in judgement.votes if vote.scores]
    graders = list(dict.fromkeys((vote.provider, vote.role == "adversarial") for vote in votes))
    is_one_vendor = len({provider for provider, _ in graders}) < len(graders)
    headings = ["adversary" if is_adversary and is_one_vendor else provider for provider, is_adversary in graders]
    rows = table("", "criterion", "run", *headings, "needs")
    for index, row in enumerate(verdict.criterion_results(judgement, evaluation)):
        cells = []
        for grader in graders:
            marks = [v.scores[index].score for v in votes if (v.provider, v.role == "adversarial") == grader]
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
