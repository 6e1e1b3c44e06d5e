"""Each command through each interface, on a small project and on a large one. These figures have no target."""

import shlex
import statistics
import time
from contextlib import ExitStack

from pice_tui.cli.parser import build_parser
from pice_tui.steering.board import SETTLE_SECS
from tests.benchmarks.harness import Row
from tests.benchmarks.scale.commands import COMMANDS, NOT_TIMED, OPENING
from tests.benchmarks.scale.project import Generated, Size
from tests.support.sandbox import PLAN
from tests.tui.terminal import Terminal

SIZES = {
    "small": Size(files=100, lines=100, layers=3, runs=10),
    "large": Size(files=100_000, lines=50_000, layers=50, runs=10_000),
}
INTERFACES = ("plain", "JSON", "daemon", "app")
_FLAGS = {"plain": [], "JSON": ["--json"], "daemon": ["--json", "--background", "--wait"]}
_MOST_RUNS, _ENOUGH_SECS = 3, 0.3
_TITLE_WIDTH, _CELL_WIDTHS = 30, (12, 4, 6, 4) * len(SIZES)


def rows(bench):
    with ExitStack() as stack:
        projects = []
        for name, size in SIZES.items():
            projects.append(project := Generated(bench.sandbox(), size))
            stack.callback(project.daemon_down)
            units = _typed(project, ["evaluate", PLAN]) / bench.unit()
            yield Row(f"The {name} project's first evaluation, which reads every file", units, None, "start-up units")
            project.add_history()
        yield "In start-up units:"
        yield _line("Command", [cell for name in SIZES for cell in (f"{name.title()}: plain", *INTERFACES[1:])])
        yield _line("---", ["---:"] * len(_CELL_WIDTHS))
        for command in COMMANDS:
            cells = [seconds(project, command, interface) for project in projects for interface in INTERFACES]
            unit = bench.unit(repeat=3)
            yield _line(title(command), ["" if cell is None else _figure(cell / unit) for cell in cells])
    for reason in dict.fromkeys(NOT_TIMED.values()):
        yield f"Not timed: {', '.join(name for name in NOT_TIMED if NOT_TIMED[name] == reason)}. {reason}"


def _line(head, cells):
    """Of a Markdown table, as docs/performance.md has it."""
    return f"| {head:<{_TITLE_WIDTH}} |" + "".join(
        f" {cell:>{width}} |" for cell, width in zip(cells, _CELL_WIDTHS, strict=True)
    )


def _figure(units):
    return f"{units:.1f}" if units < 10 else f"{units:.0f}"


def title(command):
    return ", ".join(filter(None, [command.words and f"`{name_of(command)}`", command.remark]))


def _parsed(command):
    return build_parser().parse_args(shlex.split(command.words))


def name_of(command):
    """As in `layers check`."""
    args = _parsed(command)
    return " ".join(filter(None, [args.command, getattr(args, "action", None)]))


def _exists_in(command, interface):
    return {
        "plain": command.words and not command.is_json_only,
        "JSON": command.words,
        "daemon": hasattr(_parsed(command), "background"),
        "app": command.app,
    }[interface]


def seconds(project, command, interface):
    """The median of a few runs, or of one where that takes long."""
    if not _exists_in(command, interface):
        return None
    times, started = [], time.monotonic()
    while not times or (len(times) < _MOST_RUNS and time.monotonic() - started < _ENOUGH_SECS):
        command.situation(project)
        if interface == "daemon":
            project.daemon_up()
        if interface == "app":
            times.append(_pressed(project, command.app))
        else:
            times.append(_typed(project, [*shlex.split(command.words.format_map(vars(project))), *_FLAGS[interface]]))
    return statistics.median_low(times)


def _typed(project, words):
    started = time.perf_counter()
    result = project.box.plain(*words)
    assert result.code == 0, (words, result.out[-2000:], result.err[-2000:])
    return time.perf_counter() - started


def _pressed(project, steps):
    """Only the waits count, and not the moments that a person takes between them."""
    with Terminal(project.box, size=(200, 60)) as terminal:
        if steps == [OPENING]:
            return terminal.wait_for(*OPENING.shown) - terminal.started
        terminal.wait_for("Tasks")
        total = 0
        for typed, shown in steps:
            terminal.read(SETTLE_SECS + 0.1)
            sent = terminal.send(typed.format_map(vars(project)))
            total += terminal.wait_for(*shown) - sent
        return total
