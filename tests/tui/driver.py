"""Drives the real app by keys, and reads its screen as text."""

import asyncio
import contextlib
import time

from textual.events import Key
from textual.keys import _character_to_key

from pice_core.engine import Engine
from pice_core.project import Project
from pice_tui.app import PiceApp


class Driver:
    def __init__(self, app, pilot):
        self.app, self.pilot = app, pilot

    @property
    def lines(self):
        return [strip.text.rstrip() for strip in self.app.screen._compositor.render_strips()]

    @property
    def text(self):
        return "\n".join(self.lines)

    async def press(self, *keys):
        """With no pause between them, as from a quick typist."""
        for key in keys:
            name = _character_to_key(key) if len(key) == 1 else key
            self.app.post_message(Key(name, key if len(key) == 1 else None))
        await self.settle()

    async def answer(self, text):
        await self.press(*text, "enter")

    async def settle(self):
        for _ in range(3):
            await self.pilot.pause(0.005)

    async def until(self, condition, seconds=60):
        deadline = time.monotonic() + seconds
        while not condition():
            assert time.monotonic() < deadline, f"it never happened:\n{self.text}"
            await asyncio.sleep(0.02)

    async def sees(self, *texts):
        await self.until(lambda: all(text in self.text for text in texts))

    async def comes_to_rest(self):
        """The run has ended, and the screen has heard so: only then does it offer another."""
        await self.until(lambda: not self.app.runs.count and not self.app.board.state.running)

    async def sees_gate(self, *texts):
        """And waits, as a reader would, until it can be decided."""
        await self.sees(" a a", *texts)
        await self.until(lambda: not self.app.runs.count and self.app.board.has_stood_still)


@contextlib.asynccontextmanager
async def open_app(box, size=(120, 40), project=None, **arguments):
    # As `run_async` does, and `run_test` does not.
    asyncio.get_running_loop().set_task_factory(asyncio.eager_task_factory)
    async with Engine(project or Project(box.root, box.env)) as engine:
        app = PiceApp(engine, **arguments)
        async with app.run_test(size=size) as pilot:
            driver = Driver(app, pilot)
            await driver.until(lambda: app.board.sheet is not None)
            await driver.settle()
            yield driver
        assert not (error := engine.project.state_dir / "last-error.txt").exists(), error.read_text()
