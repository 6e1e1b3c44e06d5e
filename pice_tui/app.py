"""The full-screen app. It joins the board, the runs and the screens, and gives each key to a screen's offer."""

import asyncio
import contextlib
import gc
import inspect
import os
import signal
import sys
from collections.abc import Awaitable, Callable
from functools import partial

from textual import events
from textual.app import App
from textual.timer import Timer

from pice_core.engine import Engine
from pice_core.results import Obstacle
from pice_core.text import one_line, printable
from pice_tui.panes.row_list import RowList
from pice_tui.screens import pickers
from pice_tui.screens.base import Steered
from pice_tui.screens.deeds import Deeds
from pice_tui.screens.errands import Errands
from pice_tui.screens.launching import Launching
from pice_tui.screens.main import MainScreen
from pice_tui.screens.reader import Reader
from pice_tui.screens.sketching import Sketching
from pice_tui.steering.background import Chores, imported, wait_up_to
from pice_tui.steering.board import Board
from pice_tui.steering.keys import ACTIONS, Deed, Keymap, Offer, Offers
from pice_tui.steering.preferences import BUNDLED, Preferences
from pice_tui.steering.runs import Runs
from pice_tui.steering.troubles import explain
from pice_tui.views import look
from pice_tui.views.help import help_rows
from pice_tui.views.history import history_rows

_BUSY_TICK_SECS, _IDLE_TICK_SECS = 0.1, 1.0
_MESSAGE_SECS = 4
_IN_TEXT = {"enter": ["open"], "escape": ["back"]}  # however the user has bound those actions
_WORTH_A_REMARK = ("approve", "reject", "skip", "dismiss", "overrule", "commit", "run", "stop", "diff", "copy")
_SIGNS_OF_READING = ("down", "up", "page_down", "page_up", "top", "find", "follow")
_NEEDED_SOON = ("pice_tui.screens.prompt", "pice_tui.screens.review")


class PiceApp(App[str], inherit_bindings=False):
    """`request` starts a run at once. `notice` is a line that stays on screen. It may exit with a line to print."""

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
        self.runs, self.chores = Runs(self.board, self._report), Chores(self._report)
        self.board.may_switch = self._may_switch
        self.launching, self.sketching = Launching(self), Sketching(self)
        self.deeds, self.errands = Deeds(self), Errands(self)
        self.may_use_daemon = notice is None  # a notice marks a sample, which is gone once the app closes
        self.drafts: dict[str, str] = {}
        self._request, self._notice = request, notice
        self._message_timer: Timer | None = None
        self._redraw_is_due = True  # which holds redraws back until there is a screen
        self._is_aside = False
        self._has_news = asyncio.Event()
        self._last_error: BaseException | None = None
        self.wear(self.preferences.settings.theme)

    async def take_terminal(self) -> int:
        """Until the user quits. Returns the exit code."""
        self.error_console.quiet = True  # Textual's tracebacks show local variables, which could hold a key
        gc.freeze()  # or a full collection, over all that was just imported, would now and then hold up a key
        if farewell := await self.run_async():
            print(farewell)
        if self.return_code:
            trouble = explain(self._last_error or RuntimeError("the app gave up"), self.board.engine.project)
            print(printable(f"pice: {trouble.message}\n{trouble.hint}"), file=sys.stderr)
        return self.return_code or 0

    def bell(self) -> None:
        """Textual rings while it handles the error that ends the app, and has no other public way to tell of that."""
        self._last_error = self._last_error or sys.exception()
        super().bell()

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
            self.launching.request(self._request)
        for follow in (board.follow_files, board.hear_other_processes, board.follow_journal, self._keep_time):
            self.chores.keep_up(follow)
        self.chores.start(self._warm_up())

    async def _warm_up(self) -> None:
        for module in _NEEDED_SOON:
            await imported(module)
        self.chores.keep_up(self.board.follow_tree)

    async def _keep_time(self) -> None:
        while True:
            await asyncio.sleep(_BUSY_TICK_SECS)
            self.main.tick()
            if not self.board.state.running:
                await wait_up_to(_IDLE_TICK_SECS, self._has_news)
                self._has_news.clear()

    async def on_unmount(self) -> None:
        self._redraw_is_due = True
        await asyncio.gather(self.chores.stop(), self.runs.stop_all())
        self.board.engine.observer = None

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
            if screen is self.main and name in _SIGNS_OF_READING:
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
        if settings.desktop_notice and not self._is_aside:
            self.notify_desktop(f"pice: {one_line(text)}")

    def notify_desktop(self, text: str) -> None:
        """Textual draws on this stream. Its buffer takes each write whole, so this lands between two of those."""
        if sys.__stderr__ and not self.is_headless:
            sys.__stderr__.buffer.write(f"\x1b]9;{text}\x1b\\".encode())
            sys.__stderr__.buffer.flush()

    def lend_terminal(self, command: list[str], then: Deed = lambda: None) -> None:
        """To an editor or an agent. Runs go on meanwhile, and nothing is drawn."""
        if not self._is_aside:
            self._is_aside = True
            self.chores.start(self._stand_aside(command, then))

    async def _stand_aside(self, command: list[str], then: Deed) -> None:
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
        await self.attempt(then)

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

    # Redrawing, and errors

    def _may_switch(self) -> bool:
        """The screens are gone a moment before the chores are stopped."""
        return bool(self.screen_stack) and self.screen is self.main and self.main.follows_run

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

    def _report(self, error: Exception) -> None:
        trouble = explain(error, self.board.engine.project)
        self.board.report(trouble)
        if self.screen_stack and self.screen is not self.main:
            self.say(f"{trouble.message} {trouble.hint}")
