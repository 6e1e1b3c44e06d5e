"""Running things side by side."""

import asyncio
from collections.abc import Awaitable, Iterable


async def together[T](work: Iterable[Awaitable[T]]) -> list[T]:
    """As `asyncio.gather`, but a failure stops the rest; unlike a TaskGroup's, it is raised as it is."""
    tasks = [asyncio.ensure_future(item) for item in work]
    try:
        return await asyncio.gather(*tasks)
    finally:
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
