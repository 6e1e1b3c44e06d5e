"""One contract's criteria against its graders, with the findings and the small print."""

from collections.abc import Sequence

from rich.text import Text

from pice_core import verdict
from pice_core.results import WHOLE_CHANGE, CommandResult, Evaluation, Finding, Judgement, SeamResult, Vote
from pice_core.text import count, some
from pice_tui import wording
from pice_tui.steering.board import Board
from pice_tui.views.findings import current_findings, finding_rows, finding_target
from pice_tui.views.rows import BLANK, Row, Target, fit, glyph, joined, line, note, plain, section, wrap

_MOST_FINDINGS = 200
_LEAST_NAME = 14


def score_rows(board: Board, width: int) -> list[Row]:
    state, evaluation, judgement = board.state, board.evaluation, board.judgement
    if evaluation is None or judgement is None:
        return []
    is_whole = judgement.name == WHOLE_CHANGE
    findings = [f for f in current_findings(state, evaluation) if is_whole or judgement.name in f.layers]
    rows = _table(judgement, evaluation, state.previous if state.evaluation else None, findings, width)
    rows = rows or note(f"Nothing of its own to grade: {judgement.reason}.", width)
    for result in wording.other_commands(judgement, evaluation) if is_whole else []:
        target = Target(f"command {result.cwd} {result.run}", result.run, command=result, output=result.output)
        lead = Text.assemble(glyph(wording.command_mark(result)), (" $ ", "quiet"))
        rows += wrap(line(result.run), width, lead, target, most=2)
    listed = finding_rows(findings[:_MOST_FINDINGS], width)
    if rest := len(findings[_MOST_FINDINGS:]):
        listed += note(f"{count(rest, 'more finding')}: `pice findings list` shows them all.", width)
    rows += section("Findings", listed, str(len(findings)))
    rows.append(BLANK)
    for obstacle in evaluation.obstacles:
        rows += note(f"{obstacle.message} {obstacle.hint}", width, "attention")
    for text in evaluation.degraded:
        rows += note(f"Degraded: {text}", width, "attention")
    small_print = [_jury(judgement), _seams(evaluation.seam_checks if is_whole else judgement.seam_checks)]
    small_print += wording.small_print(evaluation) if is_whole else []
    return rows + [row for text in small_print for row in note(text, width)]


def _jury(judgement: Judgement) -> str:
    if not judgement.votes:
        return "The graders are at work." if judgement.status == "in-progress" else "No grader has been asked."
    cast = [vote.passed for vote in judgement.votes if vote.passed is not None]
    sure = f", confidence {judgement.confidence:.3f}" if judgement.confidence else ""
    cached = " (* is cached)" if any(map(wording.is_cached, judgement.votes)) else ""
    votes = f"{sum(cast)} for, {len(cast) - sum(cast)} against"
    return f"Tier {judgement.tier}: {votes}{sure}. {wording.spending(judgement.usage)}{cached}."


def _seams(checks: Sequence[SeamResult]) -> str:
    groups = {
        status: [check.name for check in checks if check.status == status]
        for status in ("failed", "warning", "passed", "skipped")
    }
    parts = [
        f"{some(names, 3)} {status}" if status in ("failed", "warning") else f"{len(names)} {status}"
        for status, names in groups.items()
        if names
    ]
    return f"Seam checks: {', '.join(parts)}." if parts else ""


def _command_cell(now: CommandResult | None, before: CommandResult | None) -> Text:
    marks = [glyph(wording.command_mark(result)) for result in (before, now) if result and now]
    return Text("→", "quiet").join(marks)


def _score_cell(votes: list[Vote], index: int, threshold: float) -> Text:
    cells = []
    for vote in votes:
        score, star = vote.scores[index].score, "*" * wording.is_cached(vote)
        if score is None:
            cells.append(plain("n/a", "quiet"))
        else:
            cells.append(plain(f"{score:g}✗{star}", "bad") if score < threshold else plain(f"{score:g}{star}"))
    return joined(cells, " ")


def _change_cell(now: verdict.CriterionResult, earlier: verdict.CriterionResult | None) -> Text:
    if earlier is None:
        return Text()
    if now.score is not None and earlier.score is not None and (change := round(now.score - earlier.score, 1)):
        return plain(f"▲{change:g}", "good") if change > 0 else plain(f"▼{-change:g}", "bad")
    if None not in (now.passed, earlier.passed) and now.passed != earlier.passed:
        return plain("fixed", "good") if now.passed else plain("broke", "bad")
    return Text()


def _table(
    judgement: Judgement, evaluation: Evaluation, previous: Evaluation | None, findings: list[Finding], width: int
) -> list[Row]:
    results = verdict.criterion_results(judgement, evaluation)
    if not results:
        return []
    last = previous.judgement(judgement.name) if previous else None
    earlier = {r.criterion.name: r for r in verdict.criterion_results(last, previous)} if previous and last else {}
    columns = [("run", [joined([_command_cell(r.command, r.before), "proven" * r.proven], " ") for r in results])]
    for name, votes in wording.graders(judgement).items():
        cells = [_score_cell(votes, index, result.criterion.threshold) for index, result in enumerate(results)]
        columns.append((name.removesuffix("-code"), cells))
    columns.append(("need", [plain(f"{result.criterion.threshold:g}", "quiet") for result in results]))
    columns.append(("change", [_change_cell(result, earlier.get(result.criterion.name)) for result in results]))
    cells_by_column = [[line(title, "quiet"), *cells] for title, cells in columns if any(cells)]
    widths = [max(cell.cell_len for cell in cells) for cells in cells_by_column]
    header, *lines = (joined(map(fit, cells, widths, strict=True)) for cells in zip(*cells_by_column, strict=True))
    longest = max(len("criterion"), *(line(result.criterion.name).cell_len for result in results))
    room = min(max(width - header.cell_len - 4, _LEAST_NAME), longest)
    rows = [Row(joined([fit(plain("  criterion", "quiet"), room + 2), header]))]
    for index, (result, cells_text) in enumerate(zip(results, lines, strict=True)):
        lead = Text.assemble(glyph(wording.passed_mark(result.passed)), " ")
        target = _criterion_target(index, result, findings)
        first, *others = wrap(line(result.criterion.name), room + 2, lead, target, most=3)
        rows += [Row(joined([fit(first.text, room + 2), cells_text]), target), *others]
    return rows


def _criterion_target(index: int, result: verdict.CriterionResult, findings: list[Finding]) -> Target:
    name = result.criterion.name
    objection = next((f for f in findings if f.rule == "criterion" and f.message.startswith(f"{name} scored")), None)
    return Target(
        f"criterion {name}",
        "\n".join(filter(None, [name, result.findings])),
        finding_target(objection).place if objection else None,
        criterion=index,
        output=result.command.output if result.command and not result.command.passed else "",
    )
