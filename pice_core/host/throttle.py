"""Limits on calls at once, which give way when a vendor pushes back."""

import asyncio
import contextlib
from collections.abc import AsyncIterator
from weakref import WeakKeyDictionary


class Throttle:
    def __init__(self) -> None:
        self._running = 0
        self._reduced_to: int | None = None
        self._freed = asyncio.Event()

    @contextlib.asynccontextmanager
    async def slot(self, most: int) -> AsyncIterator[None]:
        """Waits until fewer than `most` calls are under way."""
        while self._running >= min(most, self._reduced_to or most):
            self._freed.clear()
            await self._freed.wait()
        self._running += 1
        try:
            yield
            if self._reduced_to:
                self._reduced_to += 1
        finally:
            self._running -= 1
            self._freed.set()

    def back_off(self, most: int) -> None:
        self._reduced_to = max(min(most, self._reduced_to or most) // 2, 1)


_SHARED: WeakKeyDictionary[asyncio.AbstractEventLoop, Throttle] = WeakKeyDictionary()


def shared_throttle() -> Throttle:
    """The one for all the runs that this process hosts, as the daemon and the app host several."""
    return _SHARED.setdefault(asyncio.get_running_loop(), Throttle())
