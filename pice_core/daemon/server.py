"""The daemon: JSON-RPC on a socket that only its owner can use, in front of the same engine."""

import asyncio
import contextlib
import logging
import os
from collections.abc import Coroutine, Mapping
from pathlib import Path

import msgspec

from pice_core.daemon import tickets
from pice_core.daemon.home import DaemonHome, Identity, this_build
from pice_core.daemon.hosting import HostedJob, log
from pice_core.daemon.messages import Dispatched, Offer, Refusal, Submit
from pice_core.errors import PiceError
from pice_core.processes import cancel_on_termination, serve_privately, try_lock
from pice_core.project import Project
from pice_core.protocol import framing
from pice_core.protocol.framing import Code, Fault, Frame
from pice_core.stamps import timestamp

_IDLE_SECS = 1800


class Daemon:
    def __init__(self, home: DaemonHome):
        self._home = home
        self._jobs: dict[asyncio.Task[None], HostedJob] = {}
        self._activity = asyncio.Event()

    async def serve(self) -> None:
        """Until it is told to stop, or has had nothing to do for half an hour."""
        server = await serve_privately(self._home.socket, self._talk)
        try:
            while True:
                self._activity.clear()
                try:
                    await asyncio.wait_for(self._activity.wait(), _IDLE_SECS)
                except TimeoutError:
                    if not self._jobs:
                        return
        finally:
            server.close()
            self._home.socket.unlink(missing_ok=True)
            for task in self._jobs:
                task.cancel()
            await asyncio.gather(*self._jobs, return_exceptions=True)

    async def _talk(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        with contextlib.closing(writer), contextlib.suppress(ConnectionError):
            async for line in framing.read_lines(reader):
                self._activity.set()
                if frame := framing.decode(line):
                    writer.write(await self._answer(frame))
                    await writer.drain()

    async def _answer(self, frame: Frame) -> bytes:
        try:
            self._resume(msgspec.convert(frame.params, Offer).env)
            result = await self._submit(msgspec.convert(frame.params, Submit)) if frame.method == "submit" else None
        except PiceError as error:
            refusal = Refusal(error.status, error.hint, error.exit_code, error.details)
            return framing.encode(id=frame.id, error=Fault(Code.FAILED, error.message, refusal))
        except Exception as error:
            log.exception("%s failed", frame.method)
            refusal = Refusal("internal-error", "`pice daemon logs` has more.", 1, {})
            return framing.encode(id=frame.id, error=Fault(Code.INTERNAL, f"{type(error).__name__}: {error}", refusal))
        return framing.encode(id=frame.id, result=result)

    def _host(self, hosted: HostedJob, work: Coroutine[None, None, None]) -> asyncio.Task[None]:
        task = asyncio.create_task(work)
        self._jobs[task] = hosted
        task.add_done_callback(self._jobs.pop)
        return task

    async def _submit(self, submit: Submit) -> Dispatched:
        started: asyncio.Queue[Dispatched] = asyncio.Queue()
        hosted = HostedJob(self._home, Project(Path(submit.folder), submit.env), submit.job, started.put_nowait)
        task, first = self._host(hosted, hosted.start()), asyncio.create_task(started.get())
        await asyncio.wait([task, first], return_when=asyncio.FIRST_COMPLETED)
        if hosted.latest is None:
            first.cancel()
            await task
        return await first

    def _resume(self, offered: Mapping[str, str]) -> None:
        hosted_runs = {hosted.latest.run_id for hosted in self._jobs.values() if hosted.latest}
        for ticket in tickets.all_tickets(self._home):
            if ticket.run_id in hosted_runs:
                continue
            ticket.lacking = ticket.missing_from(offered)
            tickets.save(self._home, ticket)
            if not ticket.lacking:
                project = Project(Path(ticket.root), ticket.environment(offered))
                hosted = HostedJob(self._home, project, ticket.job, lambda _: None)
                hosted.latest = Dispatched(ticket.feature, ticket.run_id)
                self._host(hosted, hosted.resume())


async def main() -> None:
    home = DaemonHome(os.environ)
    cancel_on_termination()
    with home.lock.open("ab", buffering=0) as lock:
        for _ in range(10):  # a client that is looking holds it for an instant
            if try_lock(lock):
                break
            await asyncio.sleep(0.02)
        else:
            return
        lock.truncate(0)
        lock.write(msgspec.json.encode(Identity(os.getpid(), this_build(), timestamp())))
        log.info("started as process %d", os.getpid())
        with contextlib.suppress(asyncio.CancelledError):
            await Daemon(home).serve()
        log.info("stopped")


if __name__ == "__main__":
    logging.basicConfig(format="%(asctime)s %(message)s")
    log.setLevel(logging.INFO)
    asyncio.run(main())
