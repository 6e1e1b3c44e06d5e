"""The lists to choose from: commands, features and themes."""

from functools import partial
from pathlib import PurePosixPath
from typing import TYPE_CHECKING

from rich.text import Text

from pice_core.plans.cards import PlanCard
from pice_core.stamps import seconds_between, timestamp
from pice_core.state import Summary
from pice_tui import wording
from pice_tui.screens.dialogs import Choice, Picker
from pice_tui.steering.keys import ACTIONS, GROUPS, PANES, Offers
from pice_tui.views.rows import glyph, line, plain
from pice_tui.wording import Mark

if TYPE_CHECKING:
    from pice_tui.app import PiceApp

_PLANNED, _INVALID = Mark("○", "planned", "quiet"), Mark("!", "invalid", "bad")
_NOT_WORTH_LISTING = {action.name for action in GROUPS["Move"]} - {"zoom", *PANES} | {"palette", "open"}


def commands(app: "PiceApp", offers: Offers) -> Picker:
    """What is chosen is the offer that stood when the list opened, and not one that has come since."""
    choices = [
        Choice(name, plain(action.description), plain(app.keymap.first(name), "accent"), offers[name].take)
        for name, action in ACTIONS.items()
        if name in offers and name not in _NOT_WORTH_LISTING
    ]
    return Picker("Commands", lambda: choices)


async def features(app: "PiceApp") -> Picker:
    """Each feature that has been run, as it stands from moment to moment; then the plans that have not."""
    board = app.board
    cards = await board.engine.plan_cards(board.summaries)

    async def choose(feature: str) -> None:
        app.main.follows_run = True
        await board.select(feature)

    def of_run(summary: Summary, now: str) -> Choice:
        mark = wording.STATUS_MARKS[summary.status]
        age = f"{wording.duration(max(seconds_between(summary.updated_at, now), 10))} ago"
        aside = Text.assemble((mark.word, mark.tone), (f"{age:>12}", "quiet"))
        return Choice(
            summary.feature, _entry(mark, summary.feature, summary.title), aside, partial(choose, summary.feature)
        )

    def of_plan(card: PlanCard) -> Choice:
        mark, name = _INVALID if card.parse_error else _PLANNED, PurePosixPath(card.path).stem
        aside = plain(f"{mark.word}{'':12}", mark.tone)
        return Choice(
            card.path, _entry(mark, name, card.title), aside, partial(board.select_plan, card.path, card.title)
        )

    def choices() -> list[Choice]:
        started, now = {summary.plan_path for summary in board.summaries}, timestamp()
        return [of_run(summary, now) for summary in board.summaries] + [
            of_plan(c) for c in cards if c.path not in started
        ]

    return Picker("Features", choices, board.state.feature if board.state.run_id else board.state.plan_path or "")


def _entry(mark: Mark, name: str, title: str) -> Text:
    return Text.assemble(glyph(mark), " ", line(name, "bold"), "  ", line(title, "quiet"))


def themes(app: "PiceApp") -> Picker:
    def choose(name: str) -> None:
        app.wear(name)
        app.preferences.keep_theme(name)

    choices = [Choice(name, line(name), Text(), partial(choose, name)) for name in app.preferences.palettes]
    return Picker("Themes", lambda: choices, app.theme)
