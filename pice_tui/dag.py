"""Draws a graph of layers in box-drawing characters, for any front end to colour.

Left to right where that fits and no lines cross:       Else one node a row, in lanes:

    database ─┬─ api ─── frontend                       ╭──── database
    backend ──╯                                         ▾──── backend
                                                        ╰─┬─▸ api
                                                          ╰─▸ frontend

In a lane, `▾` adds the row's node to what flows down it, and a line that passes behind `│` does not touch it.
"""

import graphlib
import itertools
import unicodedata
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import NamedTuple

type Dependencies = Mapping[str, Sequence[str]]


class Edge(NamedTuple):
    dependency: str
    dependent: str


class Segment(NamedTuple):
    """A node's label, or a piece of line with every edge that runs along it, or blank space."""

    text: str
    node: str | None = None
    edges: frozenset[Edge] = frozenset()


type Row = list[Segment]

_UP, _DOWN, _LEFT, _RIGHT = 1, 2, 4, 8
_LIGHT = " │││─╯╮┤─╰╭├─┴┬┼"  # indexed by the directions in which a line leaves the cell
_HEAVY = " ┃┃┃━┛┓┫━┗┏┣━┻┳╋"
_LEAST_LABEL = 12  # lanes give way before a label is cut shorter than this


def draw(
    dependencies: Dependencies, labels: Mapping[str, str], width: int, broken: Collection[tuple[str, str]] = ()
) -> list[Row]:
    """No row is wider than `width`. An edge whose two ends are in `broken`, in either order, is drawn heavy."""
    graph = {name: [on for on in dict.fromkeys(ons) if on in dependencies] for name, ons in dependencies.items()}
    labels = {name: labels.get(name, name) for name in graph}
    order = _reading_order(graph)
    canvas = (
        _left_to_right(graph, order, labels, width)
        or _in_lanes(graph, order, labels, width)
        or _as_list(graph, order, labels, width)
    )
    return canvas.rows({Edge(*ends) for pair in broken for ends in (pair, pair[::-1])})


def node_rows(rows: Sequence[Row]) -> dict[str, int]:
    """The row of each node, from the top left to the bottom right."""
    return {segment.node: y for y, row in enumerate(rows) for segment in row if segment.node is not None}


def cell_width(text: str) -> int:
    return sum(0 if unicodedata.combining(c) else 1 + (unicodedata.east_asian_width(c) in "WF") for c in text)


def _clipped(text: str, width: int) -> str:
    if cell_width(text) <= width:
        return text
    text = text[: max(width, 0)]
    while text and cell_width(text) >= width:
        text = text[:-1]
    return text + "…" * (width > 0)


class _Canvas:
    def __init__(self) -> None:
        self.texts: dict[tuple[int, int], Segment] = {}  # by (y, x); these cover any line beneath
        self.directions: defaultdict[tuple[int, int], int] = defaultdict(int)
        self.edges: defaultdict[tuple[int, int], set[Edge]] = defaultdict(set)

    def line(self, edges: Iterable[Edge], *corners: tuple[int, int], behind: Collection[int] = ()) -> None:
        """Through these (y, x) corners. It leaves alone the columns that it passes `behind`."""
        edges = set(edges)
        for (top, left), (bottom, right) in map(sorted, itertools.pairwise(corners)):
            for y, x in itertools.product(range(top, bottom + 1), range(left, right + 1)):
                if x not in behind:
                    along = _UP * (y > top) | _DOWN * (y < bottom) | _LEFT * (x > left) | _RIGHT * (x < right)
                    self.directions[y, x] |= along
                    self.edges[y, x] |= edges

    def rows(self, broken: set[Edge]) -> list[Row]:
        cells = {
            at: Segment((_HEAVY if self.edges[at] & broken else _LIGHT)[directions], None, frozenset(self.edges[at]))
            for at, directions in self.directions.items()
        }
        cells |= {at: text._replace(edges=text.edges | self.edges[at]) for at, text in self.texts.items()}
        rows: list[Row] = [[] for _ in range(max((y + 1 for y, _ in cells), default=0))]
        ends = [0] * len(rows)
        for (y, x), cell in sorted(cells.items()):
            row = rows[y]
            if x > ends[y]:
                row.append(Segment(" " * (x - ends[y])))
            if cell.edges and row and row[-1].edges == cell.edges:
                row[-1] = cell._replace(text=row[-1].text + cell.text)
            else:
                row.append(cell)
            ends[y] = x + cell_width(cell.text)
        return rows


def _dependents(graph: Dependencies) -> dict[str, list[str]]:
    dependents: dict[str, list[str]] = {name: [] for name in graph}
    for name, ons in graph.items():
        for on in ons:
            dependents[on].append(name)
    return dependents


def _reading_order(graph: Dependencies) -> list[str]:
    """Dependencies first, and each node as soon after them as it can be, which keeps lanes short."""
    graphlib.TopologicalSorter(graph).prepare()  # raises on a cycle, which would never leave the loop below
    dependents = _dependents(graph)
    order: dict[str, None] = {}
    pending = list(graph)[::-1]
    while pending:
        name = pending.pop()
        if missing := [on for on in graph[name] if on not in order]:
            pending += [name, missing[0]]
        elif name not in order:
            order[name] = None
            pending += [each for each in reversed(dependents[name]) if all(on in order for on in graph[each])]
    return list(order)


# Left to right


class _Stop(NamedTuple):
    """A node in its own column, or its edges passing through a later one."""

    column: int
    name: str


class _Junction(NamedTuple):
    """One vertical line between two columns. It joins every source to every target."""

    sources: list[_Stop]
    targets: list[_Stop]


def _left_to_right(graph: Dependencies, order: list[str], labels: Mapping[str, str], width: int) -> _Canvas | None:
    canvas, top = _Canvas(), 0
    for names in _components(graph, order):
        columns: dict[str, int] = {}
        for name in names:
            columns[name] = max((columns[on] + 1 for on in graph[name]), default=0)
        widths = [0] * (max(columns.values()) + 1)
        for name, column in columns.items():
            widths[column] = max(widths[column], cell_width(labels[name]))
        starts = [0, *itertools.accumulate(each + len(" ─┬─ ") for each in widths)]
        if starts[-2] + widths[-1] > width:
            return None
        routes = {
            Edge(on, name): [*(_Stop(c, on) for c in range(columns[on], columns[name])), _Stop(columns[name], name)]
            for name in names
            for on in graph[name]
        }
        rows = _stack([_Stop(0, name) for name in names if not columns[name]], routes.values())
        if rows is None:
            return None
        for name, column in columns.items():
            canvas.texts[top + rows[_Stop(column, name)], starts[column]] = Segment(labels[name], name)
        for edge, stops in routes.items():
            corners = [(top + rows[stops[0]], starts[stops[0].column] + cell_width(labels[edge.dependency]) + 1)]
            for source, target in itertools.pairwise(stops):
                corners += [(top + rows[stop], starts[target.column] - 3) for stop in (source, target)]
            canvas.line([edge], *corners, (top + rows[stops[-1]], starts[stops[-1].column] - 2))
        top += max(rows.values()) + 1
    return canvas


def _components(graph: Dependencies, order: list[str]) -> list[list[str]]:
    group = {name: {name} for name in order}
    for name in order:
        joined = group[name].union(*(group[on] for on in graph[name]))
        group.update(dict.fromkeys(joined, joined))
    components: dict[str, list[str]] = {}
    for name in order:
        components.setdefault(min(group[name]), []).append(name)
    return list(components.values())


def _junctions(roots: list[_Stop], routes: Iterable[list[_Stop]]) -> list[list[_Junction]] | None:
    """For each gap between columns, from the top. None if lines would cross, or would show an edge that is not."""
    onward: defaultdict[_Stop, dict[_Stop, None]] = defaultdict(dict)
    for stops in routes:
        for source, target in itertools.pairwise(stops):
            onward[source][target] = None
    gaps, column = [], roots
    while sources := [stop for stop in column if onward[stop]]:
        runs = [list(run) for _, run in itertools.groupby(sources, lambda stop: set(onward[stop]))]
        gaps.append([_Junction(run, list(onward[run[0]])) for run in runs])
        column = [target for junction in gaps[-1] for target in junction.targets]
        if len(set(column)) < len(column):
            return None
    return gaps


def _stack(roots: list[_Stop], routes: Iterable[list[_Stop]]) -> dict[_Stop, int] | None:
    """Each stop's row: stops are pushed down until no two share a place and no two junctions overlap."""
    if (gaps := _junctions(roots, routes)) is None:
        return None
    columns = [roots, *([target for junction in gap for target in junction.targets] for gap in gaps)]
    below = [(upper, lower, 1) for column in columns for upper, lower in itertools.pairwise(column)]
    for gap in gaps:
        below += [(junction.sources[0], junction.targets[0], 0) for junction in gap]
        for upper, lower in itertools.pairwise(gap):
            below.append((upper.targets[-1], lower.sources[0], 1))
    rows = {stop: 0 for column in columns for stop in column}
    for _ in rows:
        if not (moves := [(lower, rows[upper] + by) for upper, lower, by in below if rows[lower] < rows[upper] + by]):
            return rows
        rows.update(sorted(moves, key=lambda move: move[1]))
    return None


# One node a row


def _in_lanes(graph: Dependencies, order: list[str], labels: Mapping[str, str], width: int) -> _Canvas | None:
    lane_of = _lanes(graph, order)
    lanes = max(lane_of.values(), default=-1) + 1
    longest = max(map(cell_width, labels.values()), default=0)
    pitch = 2 if 2 * lanes + 2 + longest <= width else 1
    label_x = pitch * lanes + 2 if lanes else 0
    if lanes and label_x + min(longest, _LEAST_LABEL) > width:
        return None
    canvas, dependents = _Canvas(), _dependents(graph)
    y_of = {name: y for y, name in enumerate(order)}
    x_of = {name: pitch * lane for name, lane in lane_of.items()}
    flowing: defaultdict[int, set[Edge]] = defaultdict(set)  # by x: the edges on their way down
    for y, name in enumerate(order):
        arriving = {Edge(on, name): x_of[on] for on in graph[name]}
        leaving = {Edge(name, dependent): x_of[name] for dependent in dependents[name]}
        passed = {x for x, edges in flowing.items() if edges} - {*arriving.values(), *leaving.values()}
        for edge, x in (arriving | leaving).items():
            canvas.line([edge], (y, x), (y, label_x - 2), behind=passed)
        for edge, x in arriving.items():
            flowing[x].remove(edge)
        if leaving and flowing[x_of[name]]:
            canvas.texts[y, x_of[name]] = Segment("▾")
        for edge, x in leaving.items():
            canvas.line([edge], (y, x), (y_of[edge.dependent], x))
            flowing[x].add(edge)
        if arriving:
            canvas.texts[y, label_x - 2] = Segment("▸")
        canvas.texts[y, label_x] = Segment(_clipped(labels[name], width - label_x), name)
    return canvas


def _lanes(graph: Dependencies, order: list[str]) -> dict[str, int]:
    """The lane that carries each node's edges. Nodes that are bound for the same dependents share one."""
    dependents = _dependents(graph)
    bound_for: list[set[str]] = []
    lane_of = {}
    for name in order:
        # A lane that ends at this node is not reused in its row, where it would look as if it went on.
        if wanted := set(dependents[name]):
            if wanted not in bound_for and set() not in bound_for:
                bound_for.append(set())
            lane_of[name] = bound_for.index(wanted if wanted in bound_for else set())
            bound_for[lane_of[name]] = wanted
        for remaining in bound_for:
            remaining.discard(name)
    return lane_of


def _as_list(graph: Dependencies, order: list[str], labels: Mapping[str, str], width: int) -> _Canvas:
    """Where there is no room for the lanes, each node names what it depends on."""
    canvas = _Canvas()
    for y, name in enumerate(order):
        label = _clipped(labels[name], width)
        canvas.texts[y, 0] = Segment(label, name)
        if graph[name] and (room := width - cell_width(label)) > len(" ← …"):
            edges = frozenset(Edge(on, name) for on in graph[name])
            canvas.texts[y, cell_width(label)] = Segment(_clipped(f" ← {', '.join(graph[name])}", room), None, edges)
    return canvas
