"""A run's provider processes: one for a provider that takes concurrent sessions, else one a session."""

import asyncio
import contextlib
from collections import defaultdict
from collections.abc import AsyncIterator, Awaitable, Callable

from pice_core import events
from pice_core.config.providers import command_of
from pice_core.config.settings import Settings
from pice_core.host.connection import Connection
from pice_core.project import Project
from pice_core.protocol.framing import Code, RpcError
from pice_core.protocol.wire import Capabilities, Initialize, Initialized
from pice_core.store.logs import Log

Emit = Callable[[events.Event], Awaitable[object]]


class Pool:
    def __init__(self, project: Project, settings: Settings, log: Log, emit: Emit):
        self._project = project
        self._settings = settings
        self._log = log
        self._emit = emit
        self._known: dict[str, Initialized | RpcError] = {}
        self._starting: dict[str, asyncio.Lock] = defaultdict(asyncio.Lock)
        self._free: dict[str, list[Connection]] = defaultdict(list)
        self._all: list[Connection] = []
        self._logs = contextlib.ExitStack()

    async def close(self, *, politely: bool) -> None:
        with self._logs:
            await asyncio.gather(*(connection.close(politely=politely) for connection in self._all))

    async def introduce(self, name: str) -> Initialized:
        """What the provider says of itself. One that cannot start is not tried again in this run."""
        async with self._starting[name]:
            if name not in self._known:
                try:
                    connection, identity = await self._start(name)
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

    async def _start(self, name: str) -> tuple[Connection, Initialized]:
        argv = command_of(name, self._settings, self._project.env)
        if argv is None:
            raise RpcError(Code.NOT_INSTALLED, f"there is no pice-provider-{name} on PATH")
        table = self._settings.providers.get(name)
        config = table.model_dump(exclude_none=True, mode="json") if table else {}
        log = self._logs.enter_context(self._log.stream("provider", name))
        connection = await Connection.start(argv, self._project.root, self._project.env, log)
        self._all.append(connection)
        try:
            seconds = self._settings.timeouts.start_secs
            return connection, await connection.request("initialize", Initialize(config=config), Initialized, seconds)
        except RpcError:
            await connection.close(politely=False)
            raise
