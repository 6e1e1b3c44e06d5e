"""The graph of layers with each one's state, and a few lines on the selected one."""

from functools import lru_cache
from itertools import permutations
from typing import NamedTuple

from rich.text import Text

from pice_core import verdict
from pice_core.results import WHOLE_CHANGE, Evaluation, Finding, Place
from pice_core.text import count, printable
from pice_tui import dag, wording
from pice_tui.steering.board import Board
from pice_tui.views.findings import current_findings
from pice_tui.views.rows import (
    BLANK,
    Row,
    Target,
    advice,
    fit,
    glyph,
    joined,
    line,
    note,
    plain,
    size_of_change,
    spread,
    wrap,
)
from pice_tui.wording import STATUS_MARKS, Mark

_MOST_FILES = 300
_MARK_ROOM = "  "


class Drawing(NamedTuple):
    rows: list[Row]
    row_of: dict[str, int]  # each contract's row, in reading order
    nodes: list[tuple[int, range, str]]  # row, columns and name, for the mouse


def layer_marks(board: Board) -> dict[str, Mark]:
    """Of the plan's contract, then of each layer."""
    if (evaluation := board.evaluation) is None:
        return dict.fromkeys([WHOLE_CHANGE, *(board.sheet.layers if board.sheet else ())], STATUS_MARKS["pending"])
    gates = board.state.gates_of(evaluation)
    return {j.name: STATUS_MARKS[verdict.layer_status(j, evaluation, gates)] for j in evaluation.judgements}


@lru_cache(4)
def _laid_out(
    graph: tuple[tuple[str, tuple[str, ...]], ...], width: int, broken: frozenset[tuple[str, str]]
) -> list[dag.Row]:
    """The marks change all through a run, and the shape does not."""
    return dag.draw(dict(graph), {name: _MARK_ROOM + line(name).plain for name, _ in graph}, width, broken)


def draw_layers(board: Board, width: int) -> Drawing:
    evaluation, marks = board.evaluation, layer_marks(board)
    dependencies = board.sheet.layers if board.sheet else {}
    if evaluation:
        dependencies = {layer.name: layer.depends_on for layer in evaluation.judgements[1:]}
    findings = current_findings(board.state, evaluation) if evaluation else []
    if not dependencies:
        return Drawing(_files(evaluation, findings, width) if evaluation else [], {}, [])
    seams = [f for f in findings if f.source == "seam" and verdict.is_failure(f)]
    broken = frozenset(pair for f in seams for pair in permutations(f.layers, 2))

    def node(name: str, label: str) -> Text:
        mark = marks[name]
        style = "chosen" if name == board.layer else "quiet" if mark is STATUS_MARKS["skipped"] else ""
        return Text.assemble((f"{mark.glyph} ", mark.tone), plain(label.removeprefix(_MARK_ROOM), style))

    whole = node(WHOLE_CHANGE, wording.contract_title(WHOLE_CHANGE))
    drawing = Drawing([Row(whole)], {WHOLE_CHANGE: 0}, [(0, range(whole.cell_len), WHOLE_CHANGE)])
    graph = tuple((name, tuple(ons)) for name, ons in dependencies.items())
    for y, segments in enumerate(_laid_out(graph, width, broken), 1):
        text = Text()
        for segment in segments:
            if segment.node:
                start = text.cell_len
                text.append_text(node(segment.node, segment.text))
                drawing.row_of[segment.node] = y
                drawing.nodes.append((y, range(start, text.cell_len), segment.node))
            else:
                is_own = any(board.layer in edge for edge in segment.edges)
                text.append(
                    printable(segment.text), "bad" if segment.edges & broken else "accent" if is_own else "quiet"
                )
        drawing.rows.append(Row(text))
    if evaluation:
        _add_reasons(drawing, evaluation, width)
    for pair in dict.fromkeys(" ↔ ".join(f.layers) + f": {f.rule.replace('_', ' ')}" for f in seams if f.layers):
        drawing.rows.extend(wrap(line(f"broken seam {pair}", "bad"), width, plain("━ ", "bad"), most=2))
    return drawing


def _add_reasons(drawing: Drawing, evaluation: Evaluation, width: int) -> None:
    """Beside the graph where each layer has a row to itself, and under it where they do not."""
    reasons = {j.name: j.reason for j in evaluation.judgements[1:]}
    if len(set(drawing.row_of.values())) == len(drawing.row_of):
        reasons[WHOLE_CHANGE] = f"{count(len(evaluation.files), 'file')} changed"
        edge = max(row.text.cell_len for row in drawing.rows) + 2
        for name, y in drawing.row_of.items() if width - edge >= 8 else ():
            reason = fit(line(reasons[name], "quiet"), width - edge)
            drawing.rows[y] = Row(Text.assemble(fit(drawing.rows[y].text, edge), reason))
    else:
        active = {name: line(name) for name, reason in reasons.items() if reason != "not touched"}
        edge = min(max((name.cell_len for name in active.values()), default=0), width // 2)
        lines = [
            Row(fit(joined([fit(text, edge), line(reasons[name], "quiet")]), width)) for name, text in active.items()
        ]
        drawing.rows.extend([BLANK, *lines] if lines else [])


def _files(evaluation: Evaluation, findings: list[Finding], width: int) -> list[Row]:
    """With no layers, the change itself."""
    left_out = {file.path: file.reason for file in evaluation.not_graded}
    worst = {f.path: f for f in reversed(findings)}
    rows = []
    for file in evaluation.files[:_MOST_FILES]:
        mark = glyph(wording.finding_mark(worst[file.path])) if file.path in worst else plain("·", "quiet")
        size = size_of_change(file.added, file.removed)
        right = line(f"not graded: {left_out[file.path]}", "quiet") if file.path in left_out else size
        place = worst[file.path].places[0] if file.path in worst else Place(file.path)
        rows.append(
            Row(spread(joined([mark, line(file.path)], " "), right, width), Target(file.path, file.path, place))
        )
    if rest := len(evaluation.files[_MOST_FILES:]):
        rows += note(f"{count(rest, 'more file')} in the diff.", width)
    return rows + advice("`pice layers detect` proposes layers, each judged by itself.", width) if rows else rows
