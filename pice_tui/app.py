"""The full-screen app. It joins the board, the runs and the screens, and gives each key to a screen's offer."""

import asyncio
import contextlib
import importlib
import inspect
import os
import signal
import traceback
from collections.abc import Awaitable, Callable, Coroutine
from functools import partial
from typing import Any

from textual import events
from textual.app import App
from textual.timer import Timer

from pice_core.engine import Engine
from pice_core.errors import PiceError
from pice_core.results import Obstacle
from pice_core.text import one_line
from pice_tui.panes.row_list import RowList
from pice_tui.screens import pickers
from pice_tui.screens.base import Steered
from pice_tui.screens.deeds import Deeds
from pice_tui.screens.dialogs import Deed
from pice_tui.screens.errands import Errands
from pice_tui.screens.main import MainScreen
from pice_tui.screens.reader import Reader
from pice_tui.screens.work import Launching
from pice_tui.steering.board import Board
from pice_tui.steering.keys import ACTIONS, Keymap, Offer, Offers
from pice_tui.steering.preferences import BUNDLED, Preferences
from pice_tui.steering.runs import Runs
from pice_tui.steering.sheet import as_obstacle, off_loop
from pice_tui.views import look
from pice_tui.views.help import help_rows
from pice_tui.views.history import history_rows
from pice_tui.views.rows import plain

_BUSY_TICK_SECS, _IDLE_TICK_SECS = 0.1, 1.0
_MESSAGE_SECS = 4
_RETRY_SECS = 3
_IN_TEXT = {"enter": ["open"], "escape": ["back"]}  # however the user has bound those actions
_WORTH_A_REMARK = ("approve", "reject", "skip", "dismiss", "overrule", "commit", "run", "stop", "diff", "copy")
_NEEDED_SOON = ("pice_tui.screens.prompt", "pice_tui.screens.review")


class PiceApp(App[None], inherit_bindings=False):
    """`request` starts a run at once. `notice` is a line that stays on screen."""

    TITLE = "pice"
    CSS_PATH = BUNDLED / "app.tcss"
    ENABLE_COMMAND_PALETTE = False
    ALLOW_SELECT = False

    def __init__(self, engine: Engine, request: str | None = None, notice: str | None = None):
        self._is_colourless = bool(os.environ.get("NO_COLOR"))
        super().__init__(ansi_color=self._is_colourless or None)
        self.preferences = Preferences(engine.project.home)
        self.keymap = Keymap(self.preferences.settings.rebound)
        self.board = Board(engine, self._board_changed, self._announce)
        self.runs = Runs(self.board, self._report)
        self.board.is_unattended = lambda: self.screen is self.main and self.main.follows_run
        self.work, self.deeds, self.errands = Launching(self), Deeds(self), Errands(self)
        self.may_use_daemon = notice is None  # a notice marks a sample, which is gone once the app closes
        self.drafts: dict[str, str] = {}
        self._request, self._notice = request, notice
        self._chores: set[asyncio.Task[None]] = set()
        self._message_timer: Timer | None = None
        self._redraw_is_due = True  # which holds redraws back until there is a screen
        self._is_aside = False
        self._has_news = asyncio.Event()
        self.wear(self.preferences.settings.theme)

    def get_theme_variable_defaults(self) -> dict[str, str]:
        return {"frame": "gray", "quiet": "gray"}

    def get_default_screen(self) -> MainScreen:
        self.main = MainScreen(self._notice)
        return self.main

    async def on_load(self) -> None:
        if problems := self.preferences.problems:
            hint = "pice uses its defaults in place of that. docs/tui.md lists the settings."
            self.board.report(Obstacle(status="invalid-preferences", message="\n".join(problems), hint=hint))
        await self.attempt(self.board.refresh)

    def on_ready(self) -> None:
        """After the first paint."""
        board = self.board
        self._redraw()
        if self._request:
            self.work.request(self._request)
        for follow in (board.follow_files, board.hear_other_processes, board.follow_journal, self._keep_time):
            self.spawn(self._persevere(follow))
        self.spawn(self._warm_up())

    async def _warm_up(self) -> None:
        for module in _NEEDED_SOON:
            await off_loop(importlib.import_module, module)
        await self._persevere(self.board.follow_tree)

    async def _keep_time(self) -> None:
        while True:
            await asyncio.sleep(_BUSY_TICK_SECS)
            self.main.tick()
            if not self.board.state.running:
                with contextlib.suppress(TimeoutError):
                    await asyncio.wait_for(self._has_news.wait(), _IDLE_TICK_SECS)
                self._has_news.clear()

    async def on_unmount(self) -> None:
        self._redraw_is_due = True
        for chore in self._chores:
            chore.cancel()
        await self.runs.stop_all()
        self.board.engine.observer = None
        await asyncio.gather(*self._chores, return_exceptions=True)

    # Keys

    async def on_event(self, event: events.Event) -> None:
        """Each key is dealt with before the next is read, so none lands on a screen that it was not typed at."""
        if not (isinstance(event, events.Key) and not event.is_forwarded and await self._press(event)):
            await super().on_event(event)

    async def _press(self, event: events.Key) -> bool:
        screen, character = self.screen, event.character if event.is_printable else None
        if not isinstance(screen, Steered):
            return False
        if screen.key_bar.message:
            self.say("")
        if screen.takes_text:
            self.board.note_key()
            if screen.typed(event.key, character):
                return True
            if character:
                return False
        names = (screen.takes_text and _IN_TEXT.get(event.key)) or self.keymap.actions(event.key, character)
        if name := next((name for name in screen.offers() if name in names), None):
            await self.take(name)
        elif not screen.takes_text:
            self.board.note_key()
            if screen is self.main and names and (label := ACTIONS[names[0]].label) and names[0] in _WORTH_A_REMARK:
                self.say(f"There is nothing to {label} here now.")
        return name is not None or not screen.takes_text

    async def take(self, name: str) -> None:
        if isinstance(screen := self.screen, Steered) and (offer := screen.offers().get(name)):
            if screen is self.main and name in ("down", "up", "page_down", "page_up", "top", "find", "follow"):
                self.main.follows_run = False
            await self.attempt(offer.take)
            screen.redraw_keys()

    def take_later(self, name: str) -> None:
        self.call_later(self.take, name)

    def general_offers(self) -> Offers:
        offers = {"palette": Offer(self._show_commands), "help": Offer(self._show_help)}
        if self.screen is not self.main:
            return offers
        own = {"features": Offer(self._show_features), "theme": Offer(lambda: self.push_screen(pickers.themes(self)))}
        return own | ({"history": Offer(self._show_history)} if self.board.state.run_id else {}) | offers

    async def _show_commands(self) -> None:
        if isinstance(self.screen, Steered):
            await self.push_screen(pickers.commands(self, self.screen.offers()))

    async def _show_features(self) -> None:
        await self.push_screen(await pickers.features(self))

    async def _show_help(self) -> None:
        reader: Reader = Reader("Help", partial(help_rows, self.keymap), lambda: {"help": Offer(reader.close, "")})
        await self.push_screen(reader)

    async def _show_history(self) -> None:
        feature = self.board.state.feature
        past = [event for *_, event in await self.board.engine.journal.events(feature)]
        await self.push_screen(Reader(f"History: {feature}", partial(history_rows, feature, past)))

    # Talking to the user

    async def ask(
        self, title: str, hint: str, answer: Callable[[str], Awaitable[object] | None], *, may_be_empty: bool = False
    ) -> None:
        from pice_tui.screens.prompt import Prompt

        await self.push_screen(Prompt(title, hint, answer, self.drafts, may_be_empty=may_be_empty))

    def copy(self, text: str) -> None:
        self.copy_to_clipboard(text)
        self.say(f"Copied: {one_line(text, 60)}")

    def say(self, message: str) -> None:
        """In the key bar, until the next key or for a few seconds."""
        for screen in self.screen_stack:
            if isinstance(screen, Steered):
                screen.key_bar.message = message if screen is self.screen else ""
                screen.redraw_keys()
        if self._message_timer:
            self._message_timer.stop()
        self._message_timer = self.set_timer(_MESSAGE_SECS, partial(self.say, "")) if message else None

    def _announce(self, text: str) -> None:
        settings = self.preferences.settings
        if settings.bell and not self._is_aside:
            self.bell()
        if settings.desktop_notice and self._driver and not self._is_aside:
            self._driver.write(f"\x1b]9;pice: {one_line(text)}\x1b\\")

    def lend_terminal(self, command: list[str]) -> None:
        """To an editor or an agent. Runs go on meanwhile, and nothing is drawn."""
        if not self._is_aside:
            self._is_aside = True
            self.spawn(self._stand_aside(command))

    async def _stand_aside(self, command: list[str]) -> None:
        project = self.board.project
        interrupt = signal.signal(signal.SIGINT, lambda *_: None)  # Ctrl-C is that program's
        try:
            with self.batch_update(), contextlib.nullcontext() if self.is_headless else self.suspend():
                try:
                    await (await asyncio.create_subprocess_exec(*command, cwd=project.root, env=project.env)).wait()
                except OSError as error:  # it must not pass through `suspend`, which would not take the terminal back
                    self._report(error)
        finally:
            signal.signal(signal.SIGINT, interrupt)
            self._is_aside = False

    def wear(self, name: str) -> None:
        palette, no_color = self.preferences.palettes[name], self._is_colourless
        self.syntax = None if no_color else palette.syntax
        self.console.push_theme(look.text_styles(palette, no_color=no_color))
        self.register_theme(look.frame_theme(name, palette, no_color=no_color))
        self.theme = name
        for screen in self.screen_stack if self.is_running else ():
            for rows in screen.query(RowList):
                rows.restyle()
        self._board_changed()

    # Redrawing, and work in the background

    def _board_changed(self) -> None:
        if not self._redraw_is_due:
            self._redraw_is_due = True
            self.call_later(self._redraw)

    def _redraw(self) -> None:
        self._redraw_is_due = False
        self._has_news.set()
        self.runs.go_on()
        for screen in self.screen_stack:
            if isinstance(screen, Steered) and screen.is_mounted:
                screen.redraw()

    async def attempt(self, deed: Deed) -> None:
        try:
            if inspect.isawaitable(result := deed()):
                await result
        except Exception as error:
            self._report(error)

    def spawn(self, work: Coroutine[Any, Any, object]) -> None:
        self._chores.add(chore := asyncio.create_task(self.attempt(lambda: work)))
        chore.add_done_callback(self._chores.discard)
        chore.add_done_callback(lambda _: work.close())

    async def _persevere(self, follow: Callable[[], Awaitable[None]]) -> None:
        while True:
            await self.attempt(follow)
            await asyncio.sleep(_RETRY_SECS)

    def _report(self, error: Exception) -> None:
        if isinstance(error, PiceError):
            trouble = as_obstacle(error)
        elif isinstance(error, OSError):
            message = f"{error.filename}: {error.strerror}." if error.filename else f"{error}."
            trouble = Obstacle("system-error", message, "Check the disk's free space and the permissions.")
        else:
            trouble = Obstacle("internal-error", f"{type(error).__name__}: {error}", self._keep_traceback(error))
        self.board.report(trouble)
        if self.screen_stack and self.screen is not self.main:
            self.say(f"{trouble.message} {trouble.hint}")

    def _fatal_error(self) -> None:
        """In place of Textual's traceback, which prints local variables and so could print a key."""
        error = self._exception or RuntimeError()
        self.panic(plain(f"{type(error).__name__}: {error}\n{self._keep_traceback(error)}"))

    def _keep_traceback(self, error: Exception) -> str:
        path = self.board.engine.project.state_dir / "last-error.txt"
        with contextlib.suppress(OSError):
            path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            path.write_text("".join(traceback.format_exception(error)), encoding="utf-8")
        return f"This is a bug in pice. Please report it with {path}."
