"""The Logs pane: a window onto the log file, which holds no more of it than fills the pane."""

import asyncio
import time
from collections.abc import Coroutine
from functools import partial
from pathlib import Path
from typing import Any

from rich.text import Text
from textual import events
from textual.strip import Strip

from pice_core.results import WHOLE_CHANGE
from pice_core.store.logs import MAX_LINE_CHARS
from pice_tui import wording
from pice_tui.panes.pane import Pane
from pice_tui.steering.board import Board
from pice_tui.steering.keys import Keymap, Offer, Offers
from pice_tui.steering.log_file import Entry, Sieve, read_entries, size_of
from pice_tui.views.rows import BLANK, Row, Target, fit, joined, line, note, plain, wrap

_WHEEL_LINES = 3
_FLOOD_REST_SECS = 0.3  # nobody can read a pane that is replaced whole, and each frame holds up keys
_WIDE = 100  # columns; in a narrower pane, the time and the source get a line of their own


class LogsPane(Pane):
    NAME = "logs"
    EMPTY = "What agents, graders and commands print appears here."

    def __init__(self, board: Board, keymap: Keymap):
        super().__init__(board, keymap)
        self.entries: list[Entry] = []  # the last is the bottom line
        self.is_following = True
        self._source = ""
        self._sources = {"command": None, "pice": None}
        self._viewing: tuple[Path, Sieve, int] | None = None
        self._seen = 0  # the size of the file at the last look
        self._found: Entry | None = None
        self._lines: list[Row] = []
        self._in_view = 0
        self._steps_owed = 0
        self._rests_until = 0.0
        self._reading: asyncio.Task[None] | None = None

    @property
    def _path(self) -> Path:
        return self.board.engine.log_path(self.board.state.feature)

    @property
    def _sieve(self) -> Sieve:
        """Once a plan is written, the Plan pane shows it better. Its drafts are there for whoever asks."""
        state, layer = self.board.state, self.board.layer
        is_written = state.plan_path and not (state.phase == "plan" and (state.running or state.obstacle))
        hides_drafts = bool(is_written and not self._source and not self.sought)
        return Sieve("" if layer == WHOLE_CHANGE else layer, self._source, hides_drafts=hides_drafts)

    @property
    def wanted_height(self) -> int:
        return 10**6 if self.board.state.run_id else 3

    @property
    def is_reading(self) -> bool:
        return self._reading is not None and not self._reading.done()

    @property
    def _is_busy(self) -> bool:
        return self.is_reading or time.monotonic() < self._rests_until

    @property
    def target(self) -> Target | None:
        text = "\n".join(entry.line.text for entry in ([self._found] if self._found else self.entries))
        return Target("log", text, output=text) if text else None

    def content_rows(self, width: int) -> list[Row]:
        return [BLANK] if self.board.state.run_id else []

    def rebuild(self, width: int | None = None) -> None:
        super().rebuild(width)
        self.look()

    def resized(self) -> None:
        self._lay_out()
        self.look()

    def _begin(self, reading: Coroutine[Any, Any, None]) -> None:
        """A long search gives way to the next thing that is asked."""
        if self._reading:
            self._reading.cancel()
        self._reading = asyncio.create_task(reading)
        self._reading.add_done_callback(lambda _: reading.close())

    def on_unmount(self) -> None:
        if self._reading:
            self._reading.cancel()

    def look(self) -> None:
        """Catch up with the file, and with what is selected."""
        viewing = (self._path, self._sieve, self.size.height)
        if viewing != self._viewing:
            if self._viewing is None or viewing[:2] != self._viewing[:2]:
                self.entries, self.is_following, self._found = [], True, None
                self._lay_out()
            self._viewing, self._seen = viewing, 0
            self._begin(self._tail() if self.is_following or not self.entries else self._end_at(self.entries[-1].end))
        elif self.is_following and self.size.height and not self._is_busy and size_of(self._path) != self._seen:
            self._begin(self._tail())

    async def _read(self, span: range, most: int, *, from_end: bool, text: str = "") -> list[Entry]:
        return await read_entries(self._path, span, self._sieve._replace(text=text), most, from_end=from_end)

    async def _tail(self) -> None:
        size = size_of(self._path)
        kept = self.entries if 0 < self._seen <= size else []
        # A record may have been half written at the last look.
        start = max(self._seen - 5 * MAX_LINE_CHARS, kept[-1].end if kept else 0) if self._seen <= size else 0
        fresh = await self._read(range(start, size), self._height, from_end=True)
        self._seen = size
        self._rests_until = time.monotonic() + (_FLOOD_REST_SECS if len(fresh) == self._height else 0)
        self._show((kept + fresh)[-self._height :])

    async def _end_at(self, end: int) -> None:
        self._show(await self._read(range(end), self._height, from_end=True))

    def _show(self, entries: list[Entry]) -> None:
        self.entries = entries
        self._sources |= dict.fromkeys(entry.line.source for entry in entries if entry.line.source)
        self._lay_out()
        self.retitle()

    def _lay_out(self) -> None:
        """From the bottom up, until the pane is full."""
        lines: list[Row] = []
        self._in_view, height = 0, self._height
        for index in reversed(range(len(self.entries))):
            if len(lines) >= height:
                break
            lines[:0] = self._rows_of(self.entries[index], self.entries[index - 1] if index else None, height)
            self._in_view += len(lines) <= height
        empty = "Nothing from this source." if self.board.state.run_id else self.EMPTY
        self._lines = lines[-self._height :] or note(empty, self._width)
        self.refresh()

    def _rows_of(self, entry: Entry, before: Entry | None, height: int) -> list[Row]:
        record, width = entry.line, self._width
        is_tool, is_rule = record.text.startswith("▸"), not record.text.strip("-=_ ")
        style = "busy" if is_tool else "quiet" if record.source == "command" else ""
        words = record.text.replace(f"{self.board.project.root}/", "") if is_tool else record.text
        text = plain(words, "bold" if record.source == "pice" and record.text.startswith("$") else style)
        is_same = before is not None and (before.line.layer, before.line.source) == (record.layer, record.source)
        tag = Text() if is_same else joined([line(record.layer, "quiet"), line(record.source, "accent")], " ")
        clock, most = plain(wording.clock(record.at), "quiet"), 1 if is_tool or is_rule else max(height - 1, 1)
        if width >= _WIDE:
            return wrap(text, width, Text.assemble(clock, " ", fit(tag, 22), " "), most=most)
        return ([Row(joined([clock, tag], " "))] if tag else []) + wrap(text, width, "  ", most=most)

    def render_line(self, y: int) -> Strip:
        return self.draw(self._lines[y] if y < len(self._lines) else BLANK)

    def gist(self) -> Text:
        chosen = ", ".join(filter(None, [self._sieve.layer, self._source]))
        return joined([line(chosen, "accent"), line("" if self.is_following else "paused", "attention")])

    def step(self, by: int) -> None:
        self._steps_owed += by  # a step that is cut short by the next is not lost
        self._begin(self._take_steps())

    async def _take_steps(self) -> None:
        if self.entries and self._steps_owed:
            await self._move(self._steps_owed)
        self._steps_owed = 0

    async def _move(self, by: int) -> None:
        end = self.entries[-1].end
        if by > 0:
            later = await self._read(range(end, size_of(self._path)), by, from_end=False)
            self.is_following, self._seen = len(later) < by, 0
            self._show((self.entries + later)[-self._height :])
            return
        self.is_following = False
        earlier = await self._read(range(end), self._height - by, from_end=True)
        self._show(earlier[: max(len(earlier) + by, self._filling(earlier))][-self._height :])

    def _filling(self, entries: list[Entry]) -> int:
        """How many of these, from the first, the pane holds."""
        lines = 0
        for index, entry in enumerate(entries):
            lines += len(self._rows_of(entry, entries[index - 1] if index else None, self._height))
            if lines > self._height:
                return max(index, 1)
        return len(entries)

    async def _go_to_top(self) -> None:
        self.is_following = False
        first = await self._read(range(size_of(self._path)), self._height, from_end=False)
        self._show(first[: self._filling(first)])

    def _follow(self, is_following: bool) -> None:
        self.is_following, self._seen, self._found = is_following, 0, None
        if is_following:
            self._begin(self._tail())
        self.retitle()

    async def find(self, step: int, *, is_new: bool = False) -> bool:
        """From the newest lines back, so `next` is older. It may take long, and reports a miss in the frame."""
        self.is_following = False
        self._begin(self._seek(step, None if is_new else self._found))
        return True

    async def _seek(self, step: int, last: Entry | None) -> None:
        size = size_of(self._path)
        self.set_titles(self.heading(), line(f"/{self.sought}  searching…"))
        span = range(last.end, size) if last and step < 0 else range(last.start if last else size)
        if hits := await self._read(span, 1, from_end=step > 0, text=self.sought):
            self._found = hits[0]
            await self._end_at(hits[0].end)
        else:
            self.set_titles(self.heading(), line(f"/{self.sought}  no {'further ' * bool(last)}match", "attention"))

    def _turn(self, by: int) -> None:
        state, evaluation = self.board.state, self.board.evaluation
        graders = [vote.provider for j in evaluation.judgements for vote in j.votes] if evaluation else []
        sources = ["", *sorted({*self._sources, *state.billing, *graders, *(a.provider for a in state.attempts)})]
        self._source = sources[((sources.index(self._source) if self._source in sources else 0) + by) % len(sources)]
        self.look()

    def offers(self) -> Offers:
        page = max(self._in_view - 1, 1)
        steps = {"down": 1, "up": -1, "page_down": page, "page_up": -page}
        return {
            "follow": Offer(partial(self._follow, not self.is_following), None if self.is_following else "follow"),
            "next_view": Offer(partial(self._turn, 1), "source"),
            "previous_view": Offer(partial(self._turn, -1)),
            "top": Offer(lambda: self._begin(self._go_to_top())),
            "bottom": Offer(partial(self._follow, True)),
            **{name: Offer(partial(self.step, by)) for name, by in steps.items()},
        }

    def on_mouse_scroll_up(self, _: events.MouseScrollUp) -> None:
        self.step(-_WHEEL_LINES)

    def on_mouse_scroll_down(self, _: events.MouseScrollDown) -> None:
        self.step(_WHEEL_LINES)

    def clicked(self, index: int, column: int) -> None:
        pass
