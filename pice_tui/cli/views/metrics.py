"""Metrics, drawn. The app's metrics screen shows the same."""

from rich.console import Group, RenderableType
from rich.text import Text

from pice_core.metrics.comparison import FOLLOW_UP_DAYS, MOST_COMMITS, Comparison
from pice_core.metrics.summary import Metrics, Share
from pice_core.results import Usage
from pice_core.text import count
from pice_tui.cli.views.console import plain, table
from pice_tui.wording import money

_BAR_WIDTH = 20
_ENOUGH_COMMITS = 30


def _bar(percent: float) -> Text:
    filled = round(percent / 100 * _BAR_WIDTH)
    return Text.assemble("█" * filled, ("░" * (_BAR_WIDTH - filled), "dim"), f" {percent:3.0f}%")


def _share(share: Share, noun: str) -> tuple[Text, Text]:
    return Text("") if share.rate is None else _bar(share.rate), Text(f"of {count(share.of, noun)}", "dim")


def metrics_view(metrics: Metrics) -> RenderableType:
    if not metrics.total_evaluations:
        return Text("No evaluation has reached a verdict yet.")
    recent, cost = metrics.last_30_days, metrics.cost
    headline = table("", "", "")
    headline.add_row("Passed", *_share(Share(metrics.pass_rate, metrics.total_evaluations), "evaluation"))
    headline.add_row("  in the last 30 days", *_share(Share(recent.pass_rate, recent.evaluations), "evaluation"))
    headline.add_row("Passed first try", *_share(metrics.first_try, "feature"))
    headline.add_row("Graders agreed", *_share(metrics.grader_agreement, "contract"))
    headline.add_row("Mean score", f"{metrics.avg_score:.1f} of 10")
    spent = money(Usage(known_cost_usd=cost.known_usd, unpriced_calls=cost.unpriced_calls))
    headline.add_row("Spent", spent, Text(f"on {count(cost.model_calls, 'model call')}", "dim"))

    weeks = table("week of", "passed", "evaluations", "mean score")
    for week in metrics.weeks:
        weeks.add_row(week.week, _bar(week.pass_rate), str(week.evaluations), f"{week.avg_score:.1f}")
    failing = table("failed most", "times", "of")
    for criterion in metrics.top_failing_criteria:
        failing.add_row(plain(criterion.name), str(criterion.fail_count), str(criterion.total_count))
    return Group(headline, "", weeks, *(("", failing) if failing.rows else ()))


def comparison_view(comparison: Comparison) -> RenderableType:
    rows = table("", "commits", "reverted", f"fixed within {FOLLOW_UP_DAYS} days")
    groups = {"Through pice": comparison.with_pice, "Without": comparison.without_pice}
    for name, group in groups.items():
        shares = (f"{n} ({n / group.commits:.0%})" if group.commits else "" for n in (group.reverted, group.fixed_soon))
        rows.add_row(name, str(group.commits), *shares)
    notes = [
        f"Of the last {min(comparison.total_commits, MOST_COMMITS):,} commits, those that change source. "
        "Through pice means that `pice commit` recorded a pass.",
        "The two kinds of work may differ in other ways, so this shows no cause.",
    ]
    if min(group.commits for group in groups.values()) < _ENOUGH_COMMITS:
        notes.append(f"With under {_ENOUGH_COMMITS} commits on a side, a difference may well be chance.")
    return Group(rows, "", *(Text(note, "dim") for note in notes))
