"""Asks providers to work and to grade. All that is sent to one is masked here."""

import asyncio
import contextlib
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from typing import Any, NamedTuple

import msgspec

from pice_core import events
from pice_core.config.policy import Policy
from pice_core.config.workflow import MAX_PARALLELISM
from pice_core.host.connection import Connection
from pice_core.host.pool import Emit, Pool
from pice_core.host.sandboxes.sandbox import Sandbox
from pice_core.host.throttle import Throttle, shared_throttle
from pice_core.host.transcript import Transcript
from pice_core.project import Project
from pice_core.protocol.framing import Code, RpcError
from pice_core.protocol.wire import (
    CallUsage,
    Capabilities,
    EvaluateCreate,
    EvaluateCreated,
    Grade,
    Session,
    SessionCreate,
    SessionSend,
)
from pice_core.results import Usage
from pice_core.secrets.masking import Masker
from pice_core.stamps import timestamp
from pice_core.store.logs import Log
from pice_core.text import one_line

_CREATE_SECS = 120
_DESTROY_SECS = 10
_MAX_UNTIMED_WAITS = 5
_MAX_WAITS = 20


class Reply(NamedTuple):
    text: str
    denied: list[str]


def _reported_usage(given: object) -> CallUsage | None:
    """A malformed count must not cost the grade that it came with."""
    try:
        return msgspec.convert(given, CallUsage)
    except msgspec.ValidationError:
        return None


def _usage(reported: CallUsage | None, quoted_cost: float | None = None) -> Usage:
    reported = reported or CallUsage()
    cost = quoted_cost if reported.cost_usd is None else reported.cost_usd
    return Usage(
        model_calls=1,
        input_tokens=reported.input_tokens,
        output_tokens=reported.output_tokens,
        known_cost_usd=max(cost or 0.0, 0.0),
        unpriced_calls=int(cost is None or cost < 0),
    )


class Providers:
    def __init__(self, project: Project, policy: Policy, log: Log, masker: Masker, emit: Emit, sandbox: Sandbox | None):
        self.pool = self.agents = Pool(project, policy.settings, log, emit, sandbox)
        if sandbox and sandbox.name == "box":  # where an agent that works is not the one that grades
            self.agents = Pool(project, policy.settings, log, emit, sandbox, for_work=True)
        self.seconds_waited = 0.0
        self._sandbox = sandbox
        self._at_work = 0
        self._timeouts = policy.settings.timeouts
        self._throttle = Throttle()
        self._most = policy.workflow.parallelism
        self._most_shared = policy.workflow.defaults.max_global_provider_concurrency or MAX_PARALLELISM
        self._log = log
        self._masker = masker
        self._emit = emit

    async def close(self, *, politely: bool) -> None:
        await asyncio.gather(*(pool.close(politely=politely) for pool in {self.pool, self.agents}))
        if self._sandbox:
            await self._sandbox.sweep()

    @contextlib.asynccontextmanager
    async def _call_to(self, pool: Pool, name: str) -> AsyncIterator[tuple[Connection, Capabilities]]:
        async with (
            self._throttle.slot(self._most),
            shared_throttle().slot(self._most_shared),
            pool.connection(name) as connected,
        ):
            yield connected

    async def work(
        self, name: str, phase: str, session: SessionCreate, message: str, on_text: Callable[[str], None]
    ) -> Reply:
        """One message to a fresh agent."""
        message = self._masker.text(message)
        self._at_work += 1
        try:
            return await self._through_limits(name, lambda: self._work_once(name, phase, session, message, on_text))
        finally:
            self._at_work -= 1
            if self._sandbox and not self._at_work:
                await self._sandbox.sweep()

    async def _work_once(
        self, name: str, phase: str, session: SessionCreate, message: str, on_text: Callable[[str], None]
    ) -> Reply:
        async with self._call_to(self.agents, name) as (connection, capabilities):
            if not capabilities.workflow:
                hint = "Set provider.name in .pice/config.toml to an agent, such as claude-code or codex."
                raise RpcError(Code.FAILED, "only grades, and cannot plan or implement", hint=hint)
            created = await connection.request("session/create", session, Session, _CREATE_SECS)
            with self._log.stream(phase, name) as log:
                transcript = Transcript(log, self._masker.text, on_text)
                try:
                    await self._send(connection, SessionSend(created.session_id, message), transcript)
                except RpcError:
                    if transcript.result.usage:
                        await self._emit(events.Spent(_usage(transcript.result.usage)))
                    await _destroy(connection, created, or_close=capabilities.concurrent_sessions)
                    raise
            result = transcript.result
            await self._emit(events.Spent(_usage(result.usage)))
            await _destroy(connection, created, or_close=False)
            if not capabilities.concurrent_sessions:
                await connection.close()  # so that nothing it started is still writing during the evaluation
            return Reply(transcript.text if result.final_text is None else result.final_text, result.denied)

    async def _send(self, connection: Connection, send: SessionSend, transcript: Transcript) -> None:
        silence, loop = self._timeouts.silence_secs, asyncio.get_running_loop()
        try:
            async with asyncio.timeout(silence) as deadline:

                def hear(method: str, params: dict[str, Any]) -> None:
                    if not deadline.expired():
                        deadline.reschedule(loop.time() + silence)
                    transcript.hear(method, params)

                with connection.listening(send.session_id, hear):
                    await connection.request("session/send", send, object, self._timeouts.agent_secs)
        except TimeoutError as error:
            hint = "The limit is timeouts.silence_secs in .pice/config.toml."
            raise RpcError(Code.FAILED, f"went silent for {silence:g} s", hint=hint) from error

    async def quote(self, name: str, request: EvaluateCreate) -> float | None:
        """The most that grading this could cost, or None if the provider cannot say. No model is called."""
        async with self._call_to(self.pool, name) as (connection, capabilities):
            params = msgspec.structs.replace(self._masker.record(request), quote_only=True)
            price = await connection.request("evaluate/create", params, EvaluateCreated, _CREATE_SECS)
        most = price.max_cost_usd if price.cost_usd is None else price.cost_usd
        return most if capabilities.cost_telemetry and most is not None and most >= 0 else None

    async def grade(self, name: str, request: EvaluateCreate) -> tuple[Grade, Usage]:
        """An answer that is missing or malformed comes back as a grade with no scores."""
        request = self._masker.record(request)
        return await self._through_limits(name, lambda: self._grade_once(name, request))

    async def _grade_once(self, name: str, request: EvaluateCreate) -> tuple[Grade, Usage]:
        results: list[dict[str, Any]] = []

        def hear(method: str, params: dict[str, Any]) -> None:
            if method == "evaluate/result" and not results:
                results.append(params)

        async with self._call_to(self.pool, name) as (connection, capabilities):
            if not capabilities.evaluation:
                raise RpcError(Code.FAILED, "does not grade")
            created = await connection.request("evaluate/create", request, EvaluateCreated, _CREATE_SECS)
            session = Session(session_id=created.session_id)
            try:
                with connection.listening(session.session_id, hear):
                    await connection.request("evaluate/score", session, object, self._timeouts.grade_secs)
            except RpcError:
                if capabilities.concurrent_sessions:
                    await _destroy(connection, session, or_close=True)
                raise
        result = results[0] if results else {"summary": "the provider sent no evaluate/result"}
        quoted = created.cost_usd if capabilities.cost_telemetry else None
        usage = _usage(_reported_usage(result.pop("usage", None)), quoted)
        await self._emit(events.Spent(usage))
        try:
            return self._masker.record(msgspec.convert(result, Grade)), usage
        except msgspec.ValidationError as error:
            return Grade(summary=f"the result is malformed: {error}"), usage

    async def _through_limits[T](self, name: str, attempt: Callable[[], Awaitable[T]]) -> T:
        """Wait out rate and usage limits in plain sight, then take the same step again."""
        waited, waits = 0.0, 0
        while True:
            try:
                return await attempt()
            except RpcError as error:
                waits += 1
                wait = 2.0**waits if error.retry_after is None else max(error.retry_after, 0.1)
                waited += wait
                most = _MAX_UNTIMED_WAITS if error.retry_after is None else _MAX_WAITS
                if error.code != Code.RATE_LIMITED or waits > most or waited > self._timeouts.limit_wait_secs:
                    raise
                self._throttle.back_off(self._most)
                await self.wait(name, wait, error.message)

    async def wait(self, name: str, seconds: float, reason: str) -> None:
        until, started = timestamp(seconds), time.monotonic()
        await self._emit(events.Waiting(name, until, one_line(self._masker.text(reason))))
        while timestamp() < until:  # by the wall clock, which goes on while a laptop sleeps
            await asyncio.sleep(min(seconds / 10, 30))
        self.seconds_waited += time.monotonic() - started


async def _destroy(connection: Connection, session: Session, *, or_close: bool) -> None:
    """`or_close`: the session may still be at work, so a provider that will not stop it is ended."""
    try:
        await connection.request("session/destroy", session, object, _DESTROY_SECS if or_close else 2)
    except RpcError as error:
        if or_close and error.code == Code.FAILED:
            with contextlib.suppress(RpcError):
                await connection.close(politely=False)
