"""Questions at the terminal."""

import asyncio
import os
import sys


async def ask(question: str) -> str | None:
    """None at the end of input. The loop goes on running, so Ctrl-C and signals work as they do elsewhere."""
    print(question, end="", flush=True)
    loop, typed = asyncio.get_running_loop(), asyncio.Event()
    loop.add_reader(sys.stdin.fileno(), typed.set)
    try:
        await typed.wait()
    finally:
        loop.remove_reader(sys.stdin.fileno())
    if line := os.read(sys.stdin.fileno(), 2**16):
        return line.decode(errors="replace").strip()
    print()
    return None
