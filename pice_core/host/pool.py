"""A run's provider processes: one for a provider that takes concurrent sessions, else one a session."""

import asyncio
import contextlib
import os
from collections import defaultdict
from collections.abc import AsyncIterator, Awaitable, Callable
from functools import partial
from pathlib import Path

from pice_core import events
from pice_core.config.policy import Policy
from pice_core.config.providers import bundled_program, command_of
from pice_core.config.settings import Settings
from pice_core.host.connection import Connection
from pice_core.host.sandboxes.sandbox import HARMLESS, Launch, Sandbox
from pice_core.project import Project
from pice_core.protocol.framing import Code, RpcError
from pice_core.protocol.wire import Capabilities, Initialize, Initialized
from pice_core.store.logs import Log, LogStream

type Emit = Callable[[events.Event], Awaitable[object]]


class Pool:
    def __init__(
        self,
        project: Project,
        settings: Settings,
        log: Log,
        emit: Emit,
        sandbox: Sandbox | None = None,
        *,
        for_work: bool = False,
    ):
        self._project = project
        self._settings = settings
        self._log = log
        self._emit = emit
        self._sandbox = sandbox
        self._for_work = for_work
        self._known: dict[str, Initialized | RpcError] = {}
        self._starting: dict[str, asyncio.Lock] = defaultdict(asyncio.Lock)
        self._free: dict[str, list[Connection]] = defaultdict(list)
        self._all: list[Connection] = []
        self._early: dict[str, asyncio.Task[tuple[Connection, Initialized]]] = {}

    async def close(self, *, politely: bool) -> None:
        for unused in self._early.values():
            unused.cancel()
        await asyncio.gather(*self._early.values(), return_exceptions=True)
        await asyncio.gather(*(connection.close(politely=politely) for connection in self._all))

    def start_early(self, name: str) -> None:
        """Only a bundled provider, as the change may have rewritten another. Nothing is said of it until it is used."""
        if bundled_program(name, self._settings) and name not in self._early and name not in self._starting:
            self._early[name] = asyncio.create_task(self._start(name))

    async def introduce(self, name: str) -> Initialized:
        """What the provider says of itself. One that cannot start is not tried again in this run."""
        async with self._starting[name]:
            if name not in self._known:
                try:
                    connection, identity = await self._first_start(name)
                except RpcError as error:
                    self._known[name] = error
                else:
                    self._known[name] = identity
                    self._free[name].append(connection)
                    await self._emit(events.ProviderStarted(name, identity.version, identity.billing))
        if isinstance(known := self._known[name], RpcError):
            raise known
        return known

    @contextlib.asynccontextmanager
    async def connection(self, name: str) -> AsyncIterator[tuple[Connection, Capabilities]]:
        capabilities = (await self.introduce(name)).capabilities
        free = self._free[name]
        free[:] = [connection for connection in free if connection.is_alive]
        if capabilities.concurrent_sessions:
            async with self._starting[name]:
                if not free:
                    free.append((await self._start(name))[0])
            yield free[0], capabilities
            return
        connection = free.pop() if free else (await self._start(name))[0]
        try:
            yield connection, capabilities
        except RpcError as error:
            if error.code != Code.RATE_LIMITED:
                await connection.close(politely=False)  # it may still be working on what it failed at
            raise
        finally:
            free.append(connection)

    def is_confined(self, name: str) -> bool:
        """Whether the sandbox holds what this provider starts."""
        plain = Launch([name], self._project.env)
        return self._confined(name, plain) != plain or bundled_program(name, self._settings) in HARMLESS

    def _confined(self, name: str, launch: Launch) -> Launch:
        if not self._sandbox:
            return launch
        return self._sandbox.provider(bundled_program(name, self._settings), launch, for_work=self._for_work)

    async def _first_start(self, name: str) -> tuple[Connection, Initialized]:
        if early := self._early.pop(name, None):
            with contextlib.suppress(RpcError):  # a command may have installed its program since
                return await early
        return await self._start(name)

    async def _start(self, name: str) -> tuple[Connection, Initialized]:
        if (command := command_of(name, self._settings, self._project.env)) is None:
            raise RpcError(Code.NOT_INSTALLED, f"there is no pice-provider-{name} on PATH")
        argv, env = self._confined(name, Launch(command, self._project.env))
        log = LogStream(partial(self._log.write, "provider", name))  # it is given whole lines
        self._all = [connection for connection in self._all if not connection.is_over]
        connection = await Connection.start(argv, self._project.root, env, log)
        self._all.append(connection)
        try:
            return connection, await initialize(connection, name, self._settings)
        except RpcError, asyncio.CancelledError:
            await connection.close(politely=False)
            raise


async def initialize(connection: Connection, name: str, settings: Settings) -> Initialized:
    table = settings.providers.get(name)
    params = Initialize(config=table.model_dump(exclude_none=True, mode="json") if table else {})
    return await connection.request("initialize", params, Initialized, settings.timeouts.start_secs)


@contextlib.asynccontextmanager
async def pool_outside_a_run(policy: Policy) -> AsyncIterator[Pool]:
    """Nothing is logged or journalled."""

    async def ignore(event: object) -> None:
        pass

    with contextlib.closing(Log(Path(os.devnull), "", str)) as log:
        pool = Pool(policy.project, policy.settings, log, ignore)
        try:
            yield pool
        finally:
            await pool.close(politely=True)
