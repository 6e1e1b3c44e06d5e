"""The lists to choose from: commands, features and themes."""

from functools import partial
from pathlib import PurePosixPath
from typing import TYPE_CHECKING

from rich.text import Text

from pice_core.stamps import seconds_between, timestamp
from pice_tui import wording
from pice_tui.screens.dialogs import Choice, Picker
from pice_tui.steering.keys import ACTIONS, GROUPS, PANES, Offers
from pice_tui.views.rows import fit, glyph, joined, line, plain

if TYPE_CHECKING:
    from pice_tui.app import PiceApp

_NOT_WORTH_LISTING = {action.name for action in GROUPS["Move"]} - {"zoom", *PANES} | {"palette", "open"}


def commands(app: "PiceApp", offers: Offers) -> Picker:
    """What is chosen is the offer that stood when the list opened, and not one that has come since."""
    choices = [
        Choice(plain(action.description), plain(app.keymap.first(name), "accent"), offers[name].take)
        for name, action in ACTIONS.items()
        if name in offers and name not in _NOT_WORTH_LISTING
    ]
    return Picker("Commands", choices)


async def features(app: "PiceApp") -> Picker:
    board = app.board
    summaries, now = board.summaries, timestamp()
    started = {summary.plan_path for summary in summaries}
    cards = [card for card in await board.engine.plan_cards(summaries) if card.path not in started]
    names = [summary.feature for summary in summaries] + [PurePosixPath(card.path).stem for card in cards]
    width = min(max(map(len, names), default=0), 28)

    async def choose(feature: str) -> None:
        app.main.follows_run = True
        await board.select(feature)

    def entry(mark: Text, name: str, title: str) -> Text:
        return joined([Text.assemble(mark, " ", fit(line(name, "bold"), width)), line(title, "quiet")])

    choices = []
    for summary in summaries:
        mark = wording.STATUS_MARKS[summary.status]
        age = f"{wording.duration(max(seconds_between(summary.updated_at, now), 10))} ago"
        aside = joined([plain(mark.word, mark.tone), plain(f"{age:>11}", "quiet")], " ")
        choices.append(
            Choice(entry(glyph(mark), summary.feature, summary.title), aside, partial(choose, summary.feature))
        )
    for card, name in zip(cards, names[len(summaries) :], strict=True):
        sign, word = (plain("!", "bad"), "invalid") if card.parse_error else (plain("○", "quiet"), "planned")
        aside = plain(f"{word}{'':12}", "quiet")
        choices.append(Choice(entry(sign, name, card.title), aside, partial(board.select_plan, card.path, card.title)))
    return Picker("Features", choices, names.index(board.state.feature) if board.state.feature in names else 0)


def themes(app: "PiceApp") -> Picker:
    def choose(name: str) -> None:
        app.wear(name)
        app.preferences.keep_theme(name)

    names = list(app.preferences.palettes)
    return Picker(
        "Themes", [Choice(line(name), Text(), partial(choose, name)) for name in names], names.index(app.theme)
    )
