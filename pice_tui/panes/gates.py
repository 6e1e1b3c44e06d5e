"""The Gates pane: every feature's waiting gates. Choosing one brings its feature on screen."""

from functools import partial

from rich.text import Text

from pice_core.results import Gate
from pice_tui import wording
from pice_tui.panes.pane import Pane
from pice_tui.steering.keys import Offer, Offers
from pice_tui.views.gates import queue_rows
from pice_tui.views.rows import Row, line


class GatesPane(Pane):
    NAME = "gates"
    EMPTY = "Nothing waits for you."
    _chosen: Gate | None = None

    def sources(self) -> object:
        board = self.board
        own = board.state if board.gate else board.state.feature
        return own, board.gate, board.queue, [wording.time_left(gate) for _, gate in board.queue]

    def content_rows(self, width: int) -> list[Row]:
        return queue_rows(self.board, width)

    def rebuild(self, width: int | None = None) -> None:
        super().rebuild(width)
        if (chosen := self.board.gate) != self._chosen:
            self._chosen = chosen
            self.select(lambda target: chosen is None or target.key == chosen.id)

    @property
    def shows_cursor(self) -> bool:
        """Only on the gate that a decision would go to."""
        return super().shows_cursor and self.board.gate is not None

    def gist(self) -> Text:
        queue, gate = self.board.queue, self.board.gate
        if not queue:
            return line("none", "quiet")
        chosen = f": {wording.gate_title(gate)}" if gate and self.is_folded else ""
        return line(f"‖ {len(queue)} waiting{chosen}", "attention.strong")

    def offers(self) -> Offers:
        return {name: Offer(partial(self._move, offer)) for name, offer in super().offers().items()}

    async def _move(self, offer: Offer) -> None:
        """The selection has followed before the next key is read, as that may be a decision."""
        if self.board.gate:
            offer.take()
        await self.follow_cursor()

    def moved(self) -> None:
        self.call_later(self.follow_cursor)

    async def follow_cursor(self) -> None:
        for feature, gate in self.board.queue:
            if self.target and gate.id == self.target.key:
                await self.board.select(feature, gate.id)
