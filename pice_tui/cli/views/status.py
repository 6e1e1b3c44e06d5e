"""The list of features."""

from collections.abc import Collection, Sequence
from pathlib import PurePosixPath
from typing import NamedTuple

from rich.text import Text

from pice_core.git.overview import Overview
from pice_core.plans.cards import PlanCard
from pice_core.state import Summary
from pice_core.text import count, one_line
from pice_tui import wording
from pice_tui.cli.views.console import labelled, out, plain, print_command, say

_MOST_ROWS = 30
_LEAST_TITLE = 12


class _Row(NamedTuple):
    feature: str
    mark: wording.Mark
    age: str
    title: str
    problem: str | None = None


def show_status(
    plans: Sequence[PlanCard], summaries: Sequence[Summary], git: Overview | None, stale: Collection[str]
) -> None:
    if git:
        counts = f"{git.staged} staged, {git.unstaged} unstaged, {git.untracked} untracked"
        out.print(Text.assemble(plain(git.branch or "detached HEAD", "bold"), (f"  {counts}\n", "dim")))
    started = {summary.plan_path for summary in summaries}
    unstarted = [card for card in plans if card.path not in started]
    if not summaries and not unstarted:
        out.print("No plans yet.")
        print_command('pice run "<request>"', "plan, implement and judge a change")
        print_command("pice demo", "watch the cycle on a sample first")
        return
    shown = [*summaries[:_MOST_ROWS], *filter(_is_live, summaries[_MOST_ROWS:])]
    rows = [_feature_row(summary, summary.feature in stale) for summary in shown]
    _show_rows(rows + [_plan_row(card) for card in unstarted[:_MOST_ROWS]])
    if hidden := len(summaries) - len(shown) + len(unstarted[_MOST_ROWS:]):
        out.print(f"{count(hidden, 'more feature')}: `pice status --json` lists them all.", style="dim")
    if stale:
        say("\nStale: it passed, but the working tree has changed since.", "dim")
    if waiting := sum(len(summary.pending_gates) for summary in summaries):
        out.print()
        print_command("pice review-gate", f"{count(waiting, 'gate')} waiting")


def _is_live(summary: Summary) -> bool:
    """It is listed however old it is."""
    return bool(summary.pending_gates) or summary.status == "in-progress"


def _feature_row(summary: Summary, stale: bool) -> _Row:
    mark = wording.status_mark(summary.status, stale=stale)
    return _Row(summary.feature, mark, wording.age(summary.updated_at), summary.title)


def _plan_row(card: PlanCard) -> _Row:
    title = "" if card.parse_error else card.title
    return _Row(PurePosixPath(card.path).stem, wording.plan_mark(card), "", title, card.parse_error)


def _show_rows(rows: Sequence[_Row]) -> None:
    """An id is never split or cut, as it is there to be copied. In a narrow terminal the last columns give way."""
    lines = [[Text(heading, "dim") for heading in ("feature", "status", "when", "title")]]
    lines += [[plain(r.feature), labelled(r.mark), Text(r.age, "dim"), plain(one_line(r.title, 80))] for r in rows]
    ids, statuses, ages = (max(line[column].cell_len for line in lines) + 2 for column in range(3))
    room = out.width - ids - statuses - ages
    for (feature, status, age, title), problem in zip(lines, [None, *(row.problem for row in rows)], strict=True):
        gap = " " * (ids - feature.cell_len) if ids + statuses - 2 <= out.width else "\n  "
        line = Text.assemble(feature, gap, status)
        if room >= 0:
            line += Text.assemble(" " * (statuses - status.cell_len), age)
        if room >= _LEAST_TITLE:
            title.truncate(room, overflow="ellipsis")
            line += Text.assemble(" " * (ages - age.cell_len), title)
        line.rstrip()
        out.print(line, soft_wrap=True)
        if problem:
            say(f"  {one_line(problem, 300)}", "dim")
