"""The rounds of unattended work."""

from rich.console import Group, RenderableType
from rich.text import Text

from pice_core.state import FeatureState
from pice_core.text import count, one_line
from pice_tui import wording
from pice_tui.cli.views.console import plain, table


def rounds_view(state: FeatureState, most: int) -> RenderableType:
    rows = table("round", "step", "files", "")
    for done in state.rounds[-most:]:
        step = plain(one_line(f"{done.task} {done.text}", 70))
        rows.add_row(str(done.number), step, str(done.changed), plain(one_line(wording.round_remarks(done)), "yellow"))
    totals = [
        count(len(state.rounds), "round"),
        wording.duration(state.seconds_worked),
        wording.money(state.total_usage),
    ]
    return Group(rows, Text(", ".join(totals) + " in all.", "dim"))
