"""What goes on beside the keys, and holds none of them up."""

import asyncio
import contextlib
import importlib
from collections.abc import Awaitable, Callable, Coroutine
from concurrent.futures import ThreadPoolExecutor
from types import ModuleType
from typing import Any

_RETRY_SECS = 3
_THREAD = ThreadPoolExecutor(1, "pice-reader")  # one, so that two imports never run into each other


async def off_loop[T](work: Callable[..., T], *args: object) -> T:
    return await asyncio.get_running_loop().run_in_executor(_THREAD, work, *args)


async def imported(module: str) -> ModuleType:
    return await off_loop(importlib.import_module, module)


async def wait_up_to(seconds: float, event: asyncio.Event) -> None:
    with contextlib.suppress(TimeoutError):
        async with asyncio.timeout(seconds):
            await event.wait()


class Chores:
    """Tasks that end with the app. Their errors are reported, and end nothing else."""

    def __init__(self, report: Callable[[Exception], None]):
        self._report = report
        self._tasks: set[asyncio.Task[None]] = set()
        self._is_over = False

    def start(self, work: Coroutine[Any, Any, object]) -> None:
        self._tasks.add(task := asyncio.create_task(self._reporting(work)))
        task.add_done_callback(self._tasks.discard)
        task.add_done_callback(lambda _: work.close())  # it may have been cancelled before it began

    def keep_up(self, follow: Callable[[], Awaitable[None]]) -> None:
        """Started again whenever it fails."""

        async def persevere() -> None:
            while not self._is_over:
                await self._reporting(follow())
                await asyncio.sleep(0 if self._is_over else _RETRY_SECS)

        self.start(persevere())

    async def _reporting(self, work: Awaitable[object]) -> None:
        try:
            await work
        except Exception as error:
            self._report(error)

    async def stop(self) -> None:
        self._is_over = True
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)
