"""Starting, stopping and handing work to the daemon. To follow that work, read the journal."""

import asyncio
import contextlib
import sys
from collections.abc import Callable, Mapping

import msgspec

from pice_core.daemon import tickets
from pice_core.daemon.home import DaemonHome, Identity, this_build
from pice_core.daemon.messages import Dispatched, Offer, Refusal, Submit
from pice_core.errors import PiceError
from pice_core.jobs import Job
from pice_core.processes import connect_to, is_own_file, start_detached, terminate
from pice_core.project import Project
from pice_core.protocol import framing

_WAIT_SECS = 30
_DAEMONS_OWN = ("HOME", "PATH", "LANG", "LC_ALL", "TMPDIR", "PYTHONPATH", "PICE_DAEMON_SOCKET")


async def _until(condition: Callable[[], object], failure: str) -> None:
    for _ in range(_WAIT_SECS * 50):
        if condition():
            return
        await asyncio.sleep(0.02)
    raise PiceError("daemon-unavailable", failure, "`pice daemon logs` may say why.")


async def stop(env: Mapping[str, str]) -> bool:
    """Its jobs resume when a daemon next starts. False if none was running."""
    home = DaemonHome(env)
    if (daemon := home.running()) is None:
        return False
    terminate(daemon.pid)
    await _until(lambda: home.running() != daemon, f"The daemon (process {daemon.pid}) has not stopped.")
    return True


async def start(env: Mapping[str, str]) -> Identity:
    """Start it if need be, and have it resume the jobs whose keys this environment holds."""
    await _call(env, "offer", Offer(dict(env)))
    daemon = DaemonHome(env).running()
    assert daemon is not None
    return daemon


async def submit(project: Project, job: Job) -> Dispatched:
    """Returns once the run has started. What would stop it at once is raised here, as it is in the foreground."""
    if project.env.get("PICE_DAEMON_INLINE") == "1":
        message = "PICE_DAEMON_INLINE=1 rules out background runs."
        raise PiceError("inline-mode-background-unsupported", message, "Unset it.", plan_path=job.plan)
    env = dict(project.env)
    return msgspec.convert(await _call(env, "submit", Submit(env, str(project.start), job)), Dispatched)


async def _ensure_running(home: DaemonHome, env: Mapping[str, str]) -> None:
    if (daemon := home.running()) and daemon.build != this_build():
        if await tickets.open_tickets(home):
            message = "The daemon is from another version or installation of pice, and has jobs."
            raise PiceError("daemon-outdated", message, "Let them finish, or `pice daemon restart`: they resume.")
        await stop(env)
    if home.running() is None:
        for folder in (home.lock.parent, home.log.parent):
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        # The daemon's own environment holds no key: each job brings its own.
        own = {name: env[name] for name in _DAEMONS_OWN if name in env}
        start_detached([sys.executable, "-P", "-m", "pice_core.daemon.server"], own, home.log)


async def _connect(home: DaemonHome) -> tuple[asyncio.StreamReader, asyncio.StreamWriter]:
    for _ in range(_WAIT_SECS * 50):
        with contextlib.suppress(FileNotFoundError, ConnectionRefusedError):
            if not is_own_file(home.socket):
                message = f"{home.socket} belongs to another user, and would be sent your keys."
                raise PiceError("daemon-unavailable", message, "Set PICE_DAEMON_SOCKET to a path of your own.")
            return await connect_to(home.socket)
        await asyncio.sleep(0.02)
    raise PiceError("daemon-unavailable", "The daemon did not start.", "`pice daemon logs` may say why.")


async def _call(env: Mapping[str, str], method: str, params: Offer) -> object:
    home = DaemonHome(env)
    await _ensure_running(home, env)
    reader, writer = await _connect(home)
    with contextlib.closing(writer), contextlib.suppress(ConnectionError):
        writer.write(framing.encode(id=1, method=method, params=params))
        async for line in framing.read_lines(reader):
            if (frame := framing.decode(line)) and frame.error:
                why = msgspec.convert(frame.error.data, Refusal)
                raise PiceError(why.status, frame.error.message, why.hint, exit_code=why.exit_code, **why.details)
            return frame.result if frame else None
    raise PiceError("daemon-disconnected", "The daemon went away.", "`pice daemon logs` may say why.", exit_code=5)
