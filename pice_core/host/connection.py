"""One provider process, and the requests in flight to it."""

import asyncio
import contextlib
import itertools
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, Self

import msgspec

from pice_core.processes import Child
from pice_core.protocol import framing
from pice_core.protocol.framing import Code, RpcError
from pice_core.store.logs import LogStream
from pice_core.text import one_line

type Listener = Callable[[str, dict[str, Any]], None]

_SHUTDOWN_SECS = 2
_MAX_STDERR_LINE = 2**16


class Connection:
    def __init__(self, child: Child, log: LogStream):
        self._child = child
        self._log = log
        self._ids = itertools.count(1)
        self._waiting: dict[int, asyncio.Future[Any]] = {}
        self._listeners: dict[str, Listener] = {}
        self._last_words = ""
        self._frames = asyncio.create_task(self._read_frames())
        self._stderr = asyncio.create_task(self._read_stderr())
        self._watcher = asyncio.create_task(self._watch())

    @classmethod
    async def start(cls, argv: Sequence[str], cwd: Path, env: Mapping[str, str], log: LogStream) -> Self:
        try:
            return cls(await Child.start(argv, cwd, env, stdin=True), log)
        except OSError as error:
            message = f"cannot start {argv[0]}: {error.strerror}"
            raise RpcError(Code.NOT_INSTALLED, message, hint="Check its `command` in .pice/config.toml.") from error

    @property
    def is_alive(self) -> bool:
        return self._child.exit_code is None and not self._frames.done()

    @property
    def is_over(self) -> bool:
        return self._watcher.done()

    @contextlib.contextmanager
    def listening(self, session_id: str, listener: Listener) -> Iterator[None]:
        self._listeners[session_id] = listener
        try:
            yield
        finally:
            self._listeners.pop(session_id, None)

    async def request[T](self, method: str, params: object, result: type[T], seconds: float) -> T:
        if self._watcher.done():
            raise self._death()
        request_id = next(self._ids)
        answer = self._waiting[request_id] = asyncio.get_running_loop().create_future()
        frame = framing.encode(id=request_id, method=method, **({} if params is None else {"params": params}))
        try:
            async with asyncio.timeout(seconds):
                await self._child.write(frame)
                return msgspec.convert(await answer, result)
        except TimeoutError as error:
            hint = "The limits are under [timeouts] in .pice/config.toml."
            raise RpcError(Code.FAILED, f"gave no answer to {method} in {seconds:g} s", hint=hint) from error
        except msgspec.ValidationError as error:
            raise RpcError(Code.FAILED, f"answered {method} outside the protocol: {error}") from error
        finally:
            del self._waiting[request_id]

    async def close(self, *, politely: bool = True) -> None:
        """Returns once the provider and everything that it started have ended."""
        try:
            if politely and self.is_alive:
                with contextlib.suppress(RpcError, TimeoutError):
                    await self.request("shutdown", None, object, _SHUTDOWN_SECS)
                    self._child.close_stdin()
                    await asyncio.wait_for(self._child.wait(), _SHUTDOWN_SECS)
        finally:
            if self._child.exit_code is None:
                await self._child.end()
            await asyncio.shield(self._watcher)

    async def _read_frames(self) -> None:
        async for line in framing.read_lines(self._child.stdout):
            frame = framing.decode(line) if line.lstrip().startswith(b"{") else None
            if frame is None:
                self._log.line(line[:_MAX_STDERR_LINE].decode(errors="replace"))
            elif frame.method is not None:
                params = frame.params if isinstance(frame.params, dict) else {}
                if listener := self._listeners.get(str(params.get("sessionId"))):
                    listener(frame.method, params)
            elif isinstance(frame.id, int) and (answer := self._waiting.get(frame.id)) and not answer.done():
                if frame.error:
                    answer.set_exception(RpcError.received(frame.error))
                else:
                    answer.set_result(frame.result)

    async def _read_stderr(self) -> None:
        async for line in framing.read_lines(self._child.stderr, _MAX_STDERR_LINE):
            if text := line.decode(errors="replace").strip():
                self._last_words = text
                self._log.line(text)

    async def _watch(self) -> None:
        """When the provider exits or stops talking, end what it left and fail whoever waits on it."""
        exited = asyncio.create_task(self._child.wait())
        await asyncio.wait([exited, self._frames], return_when=asyncio.FIRST_COMPLETED)
        await asyncio.wait([exited], timeout=0.5)
        await self._child.end()
        outcomes = await asyncio.gather(self._frames, self._stderr, return_exceptions=True)
        own_fault = next((outcome for outcome in outcomes if isinstance(outcome, Exception)), None)
        for answer in self._waiting.values():
            if not answer.done():
                answer.set_exception(own_fault or self._death())

    def _death(self) -> RpcError:
        last = f": {one_line(self._last_words, 4000)}" if self._last_words else ""
        return RpcError(Code.FAILED, f"exited with code {self._child.exit_code} before it answered{last}")
