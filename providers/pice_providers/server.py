"""The server loop that every bundled provider runs: the protocol, so that a backend need not know it."""

import asyncio
import contextlib
import itertools
import os
import sys
import traceback
from collections.abc import Callable
from typing import Any, NamedTuple

import msgspec

from pice_core.processes import cancel_on_termination, reader_of
from pice_core.protocol import framing, wire
from pice_core.protocol.framing import Code, Frame, RpcError

_CHUNK_CHARS = 2**16


class Identity(NamedTuple):
    version: str
    billing: str  # the login or key that pays, in words; never the key itself


def at_host(url: str | None) -> str:
    """For an identity or a message. The rest of an address can hold a password."""
    return f" at {url.split('://')[-1].split('/')[0].split('?')[0].rpartition('@')[2]}" if url else ""


def _send(**fields: object) -> None:
    with contextlib.suppress(BrokenPipeError):  # the host is gone, and the end of stdin will say so
        sys.stdout.buffer.write(framing.encode(**fields))
        sys.stdout.buffer.flush()


class Stream:
    """How a backend tells the host what its agent is doing."""

    def __init__(self, session_id: str):
        self._session_id = session_id

    def text(self, text: str) -> None:
        for start in range(0, len(text), _CHUNK_CHARS):
            chunk = wire.Chunk(session_id=self._session_id, text=text[start : start + _CHUNK_CHARS])
            _send(method="response/chunk", params=chunk)

    def tool(self, name: str, given: object) -> None:
        use = wire.ToolUse(session_id=self._session_id, tool_name=name, tool_input=given)
        _send(method="response/tool_use", params=use)

    def complete(self, result: wire.WorkResult) -> None:
        """The server calls this. A backend does so itself only to report the usage of a turn that failed."""
        _send(method="response/complete", params={"sessionId": self._session_id, "result": result})


class Backend:
    """Sessions run concurrently. One that is cancelled must end what it started. Failures are RpcErrors."""

    can_work = True
    can_grade = True
    is_sandboxed = False

    def __init__(self, config: dict[str, Any]):
        self.config = config

    async def start(self) -> Identity:
        """Raises NOT_INSTALLED or AUTHENTICATION if this provider cannot be used. No model is called."""
        raise NotImplementedError

    async def diagnose(self) -> list[wire.Check]:
        """For `pice doctor`: what else a user should know. A `fail` means that it cannot plan or implement."""
        return []

    async def knows(self, model: str) -> wire.ModelAnswer:
        return wire.ModelAnswer()

    async def work(self, session: wire.SessionCreate, message: str, stream: Stream) -> wire.WorkResult:
        raise RpcError(Code.UNKNOWN_METHOD, "this provider only grades")

    async def price(self, request: wire.EvaluateCreate) -> wire.Price:
        """Called for every grade. Only a backend that knows the exact cost beforehand overrides it."""
        return await self.quote(request) if request.quote_only else wire.Price()

    async def quote(self, request: wire.EvaluateCreate) -> wire.Price:
        """The most that the grade could cost. Called only under a budget, so it may be slow."""
        return wire.Price()

    async def grade(self, request: wire.EvaluateCreate) -> wire.Grade:
        raise NotImplementedError


class _Server:
    def __init__(self, make_backend: Callable[[dict[str, Any]], Backend]):
        self._make_backend = make_backend
        self._backend: Backend | None = None
        self._ids = itertools.count(1)
        self._sessions: dict[str, wire.SessionCreate | wire.EvaluateCreate] = {}
        self._busy: dict[str, asyncio.Task[Any]] = {}

    async def serve(self) -> None:
        """Until `shutdown`, a signal or the end of stdin, which is also how the host's death shows."""
        cancel_on_termination()
        reader, _ = await reader_of(sys.stdin.buffer)
        tasks: set[asyncio.Task[None]] = set()
        try:
            async for line in framing.read_lines(reader):
                frame = framing.decode(line)
                if frame is None and line.strip():
                    _send(id=None, error=RpcError(Code.BAD_JSON, "not a JSON-RPC frame").to_wire())
                elif frame and frame.method == "shutdown":
                    _send(id=frame.id, result=None)
                    break
                elif frame and frame.id is not None:
                    tasks.add(task := asyncio.create_task(self._answer(frame)))
                    task.add_done_callback(tasks.discard)
        finally:
            for task in tasks:
                task.cancel()
            await asyncio.gather(*tasks, return_exceptions=True)

    async def _answer(self, frame: Frame) -> None:
        try:
            _send(id=frame.id, result=await self._handle(frame.method, frame.params))
        except RpcError as error:
            _send(id=frame.id, error=error.to_wire())
        except msgspec.ValidationError as error:
            _send(id=frame.id, error=RpcError(Code.BAD_PARAMS, str(error)).to_wire())
        except Exception as error:
            traceback.print_exc()
            _send(id=frame.id, error=RpcError(Code.INTERNAL, f"{type(error).__name__}: {error}").to_wire())

    async def _handle(self, method: str | None, params: object) -> object:
        if method == "initialize":
            return await self._initialize(msgspec.convert(params or {"config": {}}, wire.Initialize))
        if self._backend is None:
            raise RpcError(Code.FAILED, "not initialized")
        match method:
            case "diagnose":
                return wire.Diagnosis(checks=await self._backend.diagnose())
            case "model/check":
                return await self._backend.knows(msgspec.convert(params, wire.ModelQuestion).model)
            case "session/create":
                return wire.Session(session_id=self._open(msgspec.convert(params, wire.SessionCreate)))
            case "evaluate/create":
                request = msgspec.convert(params, wire.EvaluateCreate)
                price = await self._backend.price(request)
                session_id = "quote" if request.quote_only else self._open(request)
                return wire.EvaluateCreated(session_id=session_id, **msgspec.structs.asdict(price))
            case "session/send" | "evaluate/score":
                await self._perform(self._backend, method, params)
                return {"ok": True}
            case "session/destroy":
                session_id = msgspec.convert(params, wire.Session).session_id
                self._sessions.pop(session_id, None)
                if task := self._busy.get(session_id):
                    task.cancel()
                    await asyncio.wait([task])
                return None
        raise RpcError(Code.UNKNOWN_METHOD, f"unknown method {method}")

    async def _initialize(self, params: wire.Initialize) -> wire.Initialized:
        backend = self._make_backend(params.config)
        identity = await backend.start()
        self._backend = backend
        capabilities = wire.Capabilities(
            workflow=backend.can_work,
            evaluation=backend.can_grade,
            cost_telemetry=True,
            concurrent_sessions=True,
            diagnostics=True,
            sandboxed=backend.is_sandboxed,
        )
        return wire.Initialized(capabilities=capabilities, version=identity.version, billing=identity.billing)

    def _open(self, session: wire.SessionCreate | wire.EvaluateCreate) -> str:
        session_id = f"s{next(self._ids)}"
        self._sessions[session_id] = session
        return session_id

    async def _perform(self, backend: Backend, method: str, params: object) -> None:
        session_id = msgspec.convert(params, wire.Session).session_id
        session, task = self._sessions.get(session_id), asyncio.current_task()
        assert task is not None
        self._busy[session_id] = task
        try:
            if method == "session/send" and isinstance(session, wire.SessionCreate):
                stream = Stream(session_id)
                stream.complete(await backend.work(session, msgspec.convert(params, wire.SessionSend).message, stream))
            elif method == "evaluate/score" and isinstance(session, wire.EvaluateCreate):
                del self._sessions[session_id]
                grade = msgspec.to_builtins(await backend.grade(session))
                _send(method="evaluate/result", params={"sessionId": session_id, **grade})
            else:
                raise RpcError(Code.UNKNOWN_SESSION, f"unknown session {session_id}")
        finally:
            del self._busy[session_id]


def serve(make_backend: Callable[[dict[str, Any]], Backend]) -> None:
    with contextlib.suppress(asyncio.CancelledError, KeyboardInterrupt):
        asyncio.run(_Server(make_backend).serve())
    os._exit(0)  # the host is waiting, and tearing down the interpreter is of no use to it
