"""Extraction in child processes, for a first run on a large repository. Parsing holds the interpreter's lock."""

import asyncio
import gc
import sys

import msgspec

from pice_core.errors import PiceError
from pice_core.processes import Child
from pice_core.project import Project
from pice_core.seams.extraction import extract
from pice_core.seams.facts import Packed
from pice_core.seams.registry import load_registry

Contents = dict[str, tuple[bytes | None, list[int]]]  # by path: the bytes, and the places of its extractors


async def extract_in_child(project: Project, contents: Contents) -> dict[str, Packed]:
    """With the built-in extractors."""
    child = await Child.start([sys.executable, "-P", "-m", __name__], project.root, project.env, stdin=True)
    try:
        await child.write(msgspec.msgpack.encode(contents))
        child.close_stdin()
        answer, errors = await asyncio.gather(child.stdout.read(), child.stderr.read())
        exit_code = await child.wait()
    finally:
        if child.exit_code is None:
            await child.end()
    if exit_code:
        reason = errors.decode(errors="replace").strip()[-500:] or f"exit code {exit_code}"
        raise PiceError("system-error", f"A process that reads files for the seam checks died: {reason}")
    return msgspec.msgpack.decode(answer, type=dict[str, Packed])


def _serve() -> None:
    gc.set_threshold(50_000)  # the default has the collector walk all the facts so far, again and again
    contents = msgspec.msgpack.decode(sys.stdin.buffer.read(), type=Contents)
    extractors = load_registry().extractors
    found = {path: extract(path, data, [extractors[n] for n in places]) for path, (data, places) in contents.items()}
    sys.stdout.buffer.write(msgspec.msgpack.encode(found))


if __name__ == "__main__":
    _serve()
