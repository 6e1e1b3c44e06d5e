"""What the palette offers beside the cycle: a commit, a review, a report, the metrics and the agent's own interface."""

import asyncio
from collections.abc import Awaitable, Callable
from functools import partial
from typing import TYPE_CHECKING

from pice_core.text import count
from pice_tui.screens.reader import Reader
from pice_tui.steering.keys import Offer, Offers
from pice_tui.views.findings import finding_rows
from pice_tui.views.rows import BLANK, Row, note, rendered

if TYPE_CHECKING:
    from pice_tui.app import PiceApp


class Errands:
    def __init__(self, app: PiceApp):
        self._app = app
        self._board = app.board
        self._engine = app.board.engine

    def offers(self) -> Offers:
        state = self._board.state
        if self._engine.project.git_root is None:
            return {}
        offers = {
            "review": Offer(partial(self._start, "review", self._review)),
            "metrics": Offer(self._show_metrics),
            "chat": Offer(self._chat),
        }
        if state.evaluation and not state.running:
            offers["report"] = Offer(self._copy_report)
        if state.status == "passed" and not state.worktree:
            ask = partial(self._app.ask, "The commit's message", "Leave it empty, and an agent writes it.")
            commit = partial(ask, lambda text: self._start("commit", partial(self._commit, text)), may_be_empty=True)
            offers["commit"] = Offer(commit, "" if self._board.is_stale or self._board.is_committed else None)
        return offers

    def _start(self, name: str, work: Callable[[], Awaitable[None]]) -> None:
        async def in_sight() -> None:
            with self._board.errand(name):
                await work()

        self._board.report(None)
        self._app.runs.start(in_sight, None)

    async def _commit(self, message: str) -> None:
        done = await self._engine.errands().commit(message or None, dry_run=False, force=False)
        subject = done.message.partition("\n")[0]
        self._app.say(f"Committed {count(len(done.files), 'file')} as {(done.id or '')[:7]}: {subject}")
        await self._board.compare_with_tree()

    async def _review(self) -> None:
        review = await self._engine.errands().review(None)

        def rows(width: int) -> list[Row]:
            said = "\n".join([review.summary, *(obstacle.message for obstacle in review.obstacles)])
            advice = note(f"Read against {review.base.label}. This is advice, and no verdict.", width)
            return [*note(said, width, ""), *advice, BLANK, *finding_rows(review.findings, width, most=None)]

        while self._app.screen is not self._app.main:  # never over something that the user is typing or reading
            await asyncio.sleep(0.2)
        await self._app.push_screen(Reader("Review", rows))

    def _copy_report(self) -> None:
        from pice_tui.cli.reports.markdown import markdown_report

        self._app.copy(markdown_report(self._board.state, stale=self._board.is_stale))

    async def _show_metrics(self) -> None:
        from pice_core.metrics.summary import current_database, summarize
        from pice_tui.cli.views.metrics import metrics_view

        async with current_database(self._engine.project, self._engine.journal) as db:
            view = metrics_view(await summarize(db))
        await self._app.push_screen(Reader("Metrics", partial(rendered, view, self._app.console)))

    def _chat(self) -> None:
        from pice_core.chat import chat_command

        self._app.lend_terminal(chat_command(self._board.project, "new"))
