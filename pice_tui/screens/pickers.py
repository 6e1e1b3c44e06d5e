"""The lists to choose from: commands, features and themes."""

from functools import partial
from pathlib import PurePosixPath
from typing import TYPE_CHECKING

from rich.text import Text

from pice_core.plans.cards import PlanCard
from pice_core.state import Summary
from pice_tui import wording
from pice_tui.screens.dialogs import Choice, Picker
from pice_tui.steering.keys import ACTIONS, GROUPS, PANES, Deed, Offers
from pice_tui.views.rows import glyph, line, plain
from pice_tui.wording import Mark

if TYPE_CHECKING:
    from pice_tui.app import PiceApp

_NOT_WORTH_LISTING = {action.name for action in GROUPS["Move"]} - {"zoom", *PANES} | {"palette", "open"}


def commands(app: PiceApp, offers: Offers) -> Picker:
    """What is chosen is the offer that stood when the list opened, and not one that has come since."""
    choices = [
        _plain_choice(name, action.description, app.keymap.first(name), offers[name].take)
        for name, action in ACTIONS.items()
        if name in offers and name not in _NOT_WORTH_LISTING
    ]
    return Picker("Commands", lambda: choices)


def _plain_choice(name: str, text: str, key: str, deed: Deed) -> Choice:
    return Choice(name, f"{name} {text}", lambda: (line(text), plain(key, "accent")), deed)


async def features(app: PiceApp) -> Picker:
    """Each feature that has been run, as it stands from moment to moment; then the plans that have not."""
    board = app.board
    cards = await board.engine.plan_cards(board.summaries)

    async def choose(feature: str) -> None:
        app.main.follows_run = True
        await board.select(feature)

    def of_run(summary: Summary) -> Choice:
        about = (wording.STATUS_MARKS[summary.status], summary.feature, summary.title, summary.updated_at)
        return _feature_choice(summary.feature, *about, partial(choose, summary.feature))

    def of_plan(card: PlanCard) -> Choice:
        about = (wording.plan_mark(card), PurePosixPath(card.path).stem, card.title, None)
        return _feature_choice(card.path, *about, partial(board.select_plan, card.path, card.title))

    def choices() -> list[Choice]:
        started = {summary.plan_path for summary in board.summaries}
        return [*map(of_run, board.summaries), *(of_plan(card) for card in cards if card.path not in started)]

    return Picker("Features", choices, board.state.feature if board.state.run_id else board.state.plan_path or "")


def _feature_choice(key: str, mark: Mark, name: str, title: str, changed_at: str | None, deed: Deed) -> Choice:
    def texts() -> tuple[Text, Text]:
        age = wording.age(changed_at) if changed_at else ""
        left = Text.assemble(glyph(mark), " ", line(name, "bold"), "  ", line(title, "quiet"))
        return left, Text.assemble((mark.word, mark.tone), (f"{age:>12}", "quiet"))

    return Choice(key, f"{name} {title} {mark.word}", texts, deed)


def themes(app: PiceApp) -> Picker:
    def choose(name: str) -> None:
        app.wear(name)
        app.preferences.keep_theme(name)

    choices = [_plain_choice(name, name, "", partial(choose, name)) for name in app.preferences.palettes]
    return Picker("Themes", lambda: choices, app.theme)
