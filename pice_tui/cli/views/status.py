"""The list of features."""

from collections.abc import Sequence
from pathlib import PurePosixPath

from rich.text import Text

from pice_core.git.overview import Overview
from pice_core.plans.cards import PlanCard
from pice_core.stamps import seconds_between, timestamp
from pice_core.state import Summary
from pice_core.text import count, one_line
from pice_tui import wording
from pice_tui.cli.views.console import labelled, out, plain, print_command, table

_MOST_ROWS = 30


def show_status(plans: Sequence[PlanCard], summaries: Sequence[Summary], git: Overview | None) -> None:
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
    rows = table("feature", "status", "when", "title")
    for summary in summaries[:_MOST_ROWS]:
        status = labelled(wording.STATUS_MARKS[summary.status])
        age = Text(f"{wording.duration(seconds_between(summary.updated_at, timestamp()))} ago", "dim")
        rows.add_row(plain(summary.feature), status, age, plain(one_line(summary.title, 80)))
    for card in unstarted[:_MOST_ROWS]:
        status = (
            Text("! invalid", "red") if card.parse_error else Text("○ planned" if card.tier else "○ no contract", "dim")
        )
        rows.add_row(
            plain(PurePosixPath(card.path).stem), status, "", plain(one_line(card.parse_error or card.title, 160))
        )
    out.print(rows)
    if hidden := len(summaries[_MOST_ROWS:]) + len(unstarted[_MOST_ROWS:]):
        out.print(f"{count(hidden, 'more feature')}: `pice status --json` lists them all.", style="dim")
    if waiting := sum(len(summary.pending_gates) for summary in summaries):
        out.print()
        print_command("pice review-gate", f"{count(waiting, 'gate')} waiting")
