"""A plan at a glance: its tasks, its contract with exactly what will run, and its traceability."""

import re
from typing import TYPE_CHECKING

from rich.text import Text

from pice_core import verdict
from pice_core.results import Obstacle, Place
from pice_core.state import FeatureState
from pice_core.text import count
from pice_tui import wording
from pice_tui.steering.board import Board
from pice_tui.steering.keys import Keymap
from pice_tui.steering.sheet import Sheet
from pice_tui.views.rows import BLANK, Row, Target, advice, fit, glyph, joined, line, note, plain, prose, section, wrap

if TYPE_CHECKING:
    from pice_core.plans.plan import Plan


def plan_rows(board: Board, keymap: Keymap, width: int) -> list[Row]:
    state, sheet = board.state, board.sheet
    problems = [row for problem in (sheet.problems if sheet else []) for row in _problem(problem, width)]
    if not state.feature:
        return [*problems, *_welcome(board, keymap, width)]
    if sheet is None or sheet.plan is None:
        doing = "The planner is at work." if state.running and state.phase == "plan" else "There is no plan."
        waiting = "Reading the plan…" if state.plan_path and sheet is None else "" if problems else doing
        return [*problems, *note(state.request or state.title, width, "bold"), *note(waiting, width)]
    plan = sheet.plan
    passed = _criteria_passed(board)
    commands = section("Runs on this machine", _steps(sheet, width))
    tier = f"tier {plan.contract.tier}" if plan.contract else ""
    sections = [
        section("Rounds", _rounds(board.state, width), str(len(board.state.rounds))),
        section("Tasks", _tasks(board, plan, width), ticked(plan)),
        section("Contract", _criteria(plan, passed, width), tier),
        section("Traceability", _traceability(board, sheet, passed, width)),
    ]
    # At the plan's gate, what approving sets in motion comes before all else.
    sections.insert(0 if board.gate and board.gate.kind == "plan" else 3, commands)
    title = wrap(line(plan.title, "bold"), width, target=Target("title", plan.text, Place(plan.name)))
    return [*problems, *title, *(row for rows in sections for row in rows)]


def ticked(plan: Plan) -> str:
    return f"{sum(task.ticked for task in plan.tasks)}/{len(plan.tasks)} done" if plan.tasks else ""


def _problem(problem: Obstacle, width: int) -> list[Row]:
    cited = re.match(r"([^:\n]+):(\d+):", problem.message)
    target = Target(problem.status, problem.message, Place(cited[1], int(cited[2]))) if cited else None
    hint = "Mend the file, and it is read again." if cited else problem.hint
    return [*wrap(plain(problem.message), width, plain("! ", "bad"), target), *advice(hint, width, lead="  "), BLANK]


def _welcome(board: Board, keymap: Keymap, width: int) -> list[Row]:
    rows = note("Nothing is planned here yet.", width, "bold")
    rows += note(
        "Say what should change. An agent writes a plan with a contract, and you approve it. "
        "A fresh agent implements it, and pice judges the change on evidence.",
        width,
        "",
    )
    steps = {"new": "type a request", "evaluate": "judge changes that you already have", "help": "see all the keys"}
    if board.engine.project.git_root is None:
        return [*rows, BLANK, *note("Open pice again once this is a repository.", width)]
    rows.append(BLANK)
    for action, words in steps.items():
        rows += wrap(plain(words), width, plain(f"  {keymap.first(action)}  ", "accent.strong"))
    agent = f"The agent is {board.sheet.agents[0]}. " if board.sheet and board.sheet.agents else ""
    return [*rows, BLANK, *advice(f"{agent}`pice demo` shows the whole cycle on a sample, with no agent.", width)]


def _criteria_passed(board: Board) -> dict[str, bool | None]:
    evaluation = board.state.evaluation
    results = verdict.criterion_results(evaluation.judgements[0], evaluation) if evaluation else []
    return {result.criterion.name: result.passed for result in results}


def _tasks(board: Board, plan: Plan, width: int) -> list[Row]:
    traces = board.state.evaluation.traceability if board.state.evaluation else []
    lacks = {task.id: task.lacks_evidence for trace in traces for task in trace.tasks}
    id_width = max((len(task.id) for task in plan.tasks), default=0)
    rows = []
    for task in plan.tasks:
        box = plain("[x]", "good") if task.ticked else plain("[ ]", "quiet")
        lead = Text.assemble(box, " ", fit(plain(task.id, "quiet"), id_width), " ")
        doubt = line(f"Ticked, but {lacks[task.id]}.", "attention") if lacks.get(task.id) else ""
        target = Target(f"task {task.line}", task.text, Place(plan.name, task.line))
        rows += wrap(joined([prose(task.text), doubt], " "), width, lead, target)
    return rows


def _rounds(state: FeatureState, width: int) -> list[Row]:
    """Of unattended work, the newest first."""
    rows = []
    if now := state.running_round:
        rows += wrap(line(now.step), width, plain(f"◐ {now.number:>2} ", "busy"), most=2)
    for done in reversed(state.rounds):
        mark = wording.STATUS_MARKS["pending-review" if done.blocked or done.reopened else "passed"]
        parts = [line(f"{done.task} {done.text}"), line(count(done.changed, "file"), "quiet")]
        text = joined([*parts, line(wording.round_remarks(done), "attention")])
        target = Target(f"round {done.number}", done.summary, round=done)
        rows += wrap(text, width, Text.assemble(glyph(mark), (f" {done.number:>2} ", "quiet")), target, most=3)
    return rows


def _criteria(plan: Plan, passed: dict[str, bool | None], width: int) -> list[Row]:
    if plan.contract is None:
        return []
    rows = []
    for criterion in plan.contract.criteria:
        offset = plan.text.rfind(f'"{criterion.name}"')
        place = Place(plan.name, plan.text.count("\n", 0, offset) + 1 if offset >= 0 else None)
        target = Target(f"criterion {criterion.name}", criterion.name, place)
        lead = Text.assemble(glyph(wording.passed_mark(passed.get(criterion.name))), " ")
        name = joined([line(criterion.name), line(f"needs {criterion.threshold:g}", "quiet")])
        rows += wrap(name, width, lead, target)
        rows += wrap(line(criterion.validation, "quiet"), width, "  ", target) if criterion.validation else []
    if plan.contract.may_change:
        rows += note(f"Tests and settings that may change: {', '.join(plan.contract.may_change)}", width, "attention")
    return rows


def _steps(sheet: Sheet, width: int) -> list[Row]:
    if not sheet.steps:
        return [] if sheet.steps is None else note("No command: graders alone will judge this.", width)
    purposes: dict[tuple[str, ...], list[str]] = {}
    for step in sheet.steps:
        purposes.setdefault((step.run, *step.behind), []).append(step.purpose)
    rows = []
    for (run, *behind), names in purposes.items():
        target = Target(f"step {run} {behind}", run)
        command, purpose = plain(run, "bold"), line(f"# {', '.join(names)}", "quiet")
        fits = command.cell_len + purpose.cell_len + 4 <= width
        rows += wrap(joined([command, purpose], "  " if fits else "\n"), width, plain("$ ", "quiet"), target)
        for script in behind:
            rows += wrap(plain(script), width, plain("  ↳ ", "quiet"), target)
    return rows


def _traceability(board: Board, sheet: Sheet, passed: dict[str, bool | None], width: int) -> list[Row]:
    assert sheet.plan is not None
    judged = board.state.evaluation.traceability if board.state.evaluation else []
    files = {trace.requirement: sorted({path for task in trace.tasks for path in task.files}) for trace in judged}
    rows = []
    for trace, source in zip(sheet.requirements, sheet.plan.traceability or [], strict=False):
        results = [passed.get(name) for name in trace.criteria]
        holds = False if False in results else None if None in results or not results else True
        target = Target(f"requirement {source.line}", trace.requirement, Place(sheet.plan.name, source.line))
        rows += wrap(prose(trace.requirement), width, Text.assemble(glyph(wording.passed_mark(holds)), " "), target)
        tasks = " ".join(task.id for task in trace.tasks) or "no task"
        chain = [tasks, ", ".join(files.get(trace.requirement, [])), ", ".join(trace.criteria) or "no criterion"]
        rows += wrap(line(" → ".join(filter(None, chain)), "quiet"), width, "  ", target)
    return rows
