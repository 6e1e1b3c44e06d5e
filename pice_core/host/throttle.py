"""A limit on calls at once, which gives way when a vendor pushes back."""

import asyncio


class Throttle:
    def __init__(self, most: int):
        self._most = self._limit = most
        self._running = 0
        self._freed = asyncio.Event()

    async def __aenter__(self) -> None:
        while self._running >= self._limit:
            self._freed.clear()
            await self._freed.wait()
        self._running += 1

    async def __aexit__(self, error_type: type[BaseException] | None, *_: object) -> None:
        self._running -= 1
        if error_type is None:
            self._limit = min(self._limit + 1, self._most)
        self._freed.set()

    def back_off(self) -> None:
        self._limit = max(self._limit // 2, 1)
