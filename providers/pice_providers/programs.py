"""Runs an agent's command-line program, and leaves nothing of it behind."""

import asyncio
import contextlib
import copy
import os
import re
import shutil
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from pice_core.processes import Child
from pice_core.protocol import wire
from pice_core.protocol.framing import Code, RpcError, read_lines
from pice_providers.turn import Turn

PROBE_SECS = 20.0
_EXIT_SECS = 2
_MAX_STDERR_LINE = 2**14
SANDBOX_WORKS = wire.Check(name="sandbox", status="ok", detail="the implementer's commands are confined")


def is_boxed() -> bool:
    """The agent runs in pice's container, which confines it, and where its own sandbox cannot start."""
    return os.environ.get("PICE_SANDBOX_KIND") == "box"


@contextlib.contextmanager
def scratch() -> Iterator[Path]:
    """A folder that only this user can read."""
    with tempfile.TemporaryDirectory(prefix="pice-", ignore_cleanup_errors=True) as folder:
        yield Path(folder)


class Printed(NamedTuple):
    code: int
    out: str
    err: str

    @property
    def complaint(self) -> str:
        lines = [line for line in self.err.splitlines() if line.strip() and not line.startswith("WARNING")]
        return " ".join(lines[:4]) or f"exit code {self.code}"

    def json(self) -> Any:
        return parsed(self.out)

    def json_lines(self) -> Iterator[Any]:
        return map(parsed, self.out.split("\n"))


def parsed(text: str) -> Any:
    try:
        return msgspec.json.decode(text)
    except msgspec.DecodeError, RecursionError:
        return None


class Program:
    def __init__(self, name: str, install_hint: str, probe_secs: float = PROBE_SECS):
        self._name = name
        self._install_hint = install_hint
        self._probe_secs = probe_secs
        if not (found := shutil.which(name)):
            raise RpcError(Code.NOT_INSTALLED, f"`{name}` is not installed", hint=install_hint)
        self._path = str(Path(found).absolute())

    def past_npm(self, launcher: str, native: str) -> Program:
        """The same program without npm's launcher, which costs ten times what it does to start.

        `native` is a glob for it among the packages that npm put in or beside the launcher's.
        """
        script = Path(self._path).resolve()
        if not script.match(launcher):
            return self
        package = script.parents[1]
        found = [*(package / "node_modules" / package.parent.name).glob(native)] or [*package.parent.glob(native)]
        direct = copy.copy(self)
        direct._path = str(found[0]) if len(found) == 1 else self._path
        return direct

    async def version(self) -> str:
        printed = await self.probe("--version")
        if printed.code:
            message = f"`{self._name} --version` failed: {printed.complaint}"
            raise RpcError(Code.NOT_INSTALLED, message, hint=self._install_hint)
        number = re.search(r"\d+\.\d+\S*", printed.out)
        return number[0] if number else "unknown"

    async def probe(self, *args: str, stdin: bytes = b"", env: Mapping[str, str] = os.environ) -> Printed:
        """A short command that calls no model."""
        child = await self._start(args, Path.cwd(), env)
        try:
            async with asyncio.timeout(self._probe_secs):
                await child.write(stdin)
                child.close_stdin()
                out, err, code = await asyncio.gather(child.stdout.read(), child.stderr.read(), child.wait())
        except TimeoutError as error:
            message = f"`{self._name} {' '.join(args)[:40]}` gave no answer in {self._probe_secs:g} s"
            raise RpcError(Code.FAILED, message, hint="Run it yourself to see what it waits for.") from error
        finally:
            if child.exit_code is None:
                await child.end()
        return Printed(code, out.decode(errors="replace"), err.decode(errors="replace"))

    async def run(self, turn: Turn, args: Sequence[str], cwd: Path, env: Mapping[str, str], prompt: bytes) -> None:
        """Only the program's own last event ends a turn well: it exits with 0 after many a failure."""
        child = await self._start(args, cwd, env)
        pipes = asyncio.gather(turn.begin(child, prompt), _read_events(child, turn), _read_stderr(child, turn))
        exited, over = asyncio.create_task(child.wait()), asyncio.create_task(turn.over.wait())
        try:
            endings: list[asyncio.Future[Any]] = [exited, over, pipes]
            await asyncio.wait(endings, return_when=asyncio.FIRST_COMPLETED)
            if turn.failure:
                child.interrupt()  # unlike SIGTERM, this lets it say what it has spent
            await asyncio.wait([exited], timeout=_EXIT_SECS)
        finally:
            over.cancel()
            if turn.stream or child.exit_code is None:  # a grader has no tools, so it leaves nothing to search for
                await child.end()
            with contextlib.suppress(TimeoutError):
                await asyncio.wait_for(pipes, _EXIT_SECS)
        said = f": {' '.join(turn.last_words)}" if turn.last_words else ""
        message = f"`{self._name}` exited with code {child.exit_code} before it finished{said}"
        turn.end(RpcError(Code.FAILED, message, hint="`pice doctor` says whether pice was tested with its version."))

    async def _start(self, args: Sequence[str], cwd: Path, env: Mapping[str, str]) -> Child:
        try:
            return await Child.start([self._path, *args], cwd, env, stdin=True)
        except OSError as error:
            message = f"cannot start {self._path}: {error.strerror}"
            raise RpcError(Code.NOT_INSTALLED, message, hint=self._install_hint) from error


def version_check(found: str, tested: str, package: str) -> wire.Check:
    """Flags change between releases, and the graders' isolation rests on them."""
    if found == tested:
        return wire.Check(name="version", status="ok", detail=found)
    hint = f"If it misbehaves: `npm install -g {package}@{tested}`."
    return wire.Check(name="version", status="warn", detail=f"{found}; pice was tested with {tested}", hint=hint)


async def _read_events(child: Child, turn: Turn) -> None:
    async for line in read_lines(child.stdout):
        turn.hear(parsed(line.decode(errors="replace")))


async def _read_stderr(child: Child, turn: Turn) -> None:
    async for line in read_lines(child.stderr, _MAX_STDERR_LINE):
        if text := line.decode(errors="replace").strip():
            turn.overhear(text)
