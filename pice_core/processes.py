"""Child processes and locks: every POSIX-only call in pice is here."""

import asyncio
import contextlib
import errno
import fcntl
import os
import shutil
import signal
import socket
import subprocess
import sys
import termios
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping, Sequence
from pathlib import Path
from typing import IO, Self

# Agents put their commands in new sessions, and orphans lose their parent. What all of them keep is their
# environment, so each child adds a mark to this variable and is later found by it.
_LINEAGE = "PICE_LINEAGE"
_GRACE_SECS = 2.0


def marked(env: Mapping[str, str], mark: str) -> dict[str, str]:
    return {**env, _LINEAGE: f"{env.get(_LINEAGE, '')} {mark}".strip()}


async def end_marked(mark: str, leader: int | None = None) -> None:
    """End every process that carries the mark or descends from `leader`: politely, then by force."""
    await asyncio.to_thread(_end_marked, mark, leader)


def _end_marked(mark: str, leader: int | None) -> None:
    import psutil

    def find() -> set[psutil.Process]:
        found = set()
        for process in psutil.process_iter():
            with contextlib.suppress(psutil.Error, OSError):
                if process.pid == leader or mark in process.environ().get(_LINEAGE, "").split():
                    found |= {process, *process.children(recursive=True)}
        return {process for process in found if process.pid != os.getpid()}

    def alive(process: psutil.Process) -> bool:
        try:
            return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
        except psutil.Error:
            return False

    victims: set[psutil.Process] = set()
    for how in (signal.SIGTERM, signal.SIGKILL):
        victims = set(filter(alive, victims | find()))
        if not victims:
            return
        for victim in victims:
            with contextlib.suppress(psutil.Error):
                victim.send_signal(how)
        # Polled, not waited for: reaping our own children here would hide their exit from asyncio.
        deadline = time.monotonic() + _GRACE_SECS
        while any(map(alive, victims)) and time.monotonic() < deadline:
            time.sleep(0.01)


async def reader_of(file: IO[bytes]) -> tuple[asyncio.StreamReader, asyncio.ReadTransport]:
    reader = asyncio.StreamReader()
    connect = asyncio.get_running_loop().connect_read_pipe
    transport, _ = await connect(lambda: asyncio.StreamReaderProtocol(reader), file)
    return reader, transport


class Child:
    """A process in a session of its own, which can be ended with everything that it started."""

    def __init__(
        self,
        process: asyncio.subprocess.Process,
        mark: str,
        pipes: list[tuple[asyncio.StreamReader, asyncio.ReadTransport]],
    ):
        self._process = process
        self._mark = mark
        self._pipes = pipes
        self.stdout = pipes[0][0]
        self.stderr = pipes[-1][0]

    @classmethod
    async def start(
        cls,
        argv: Sequence[str],
        cwd: Path,
        env: Mapping[str, str],
        *,
        stdin: bool = False,
        merge: bool = False,
    ) -> Self:
        """Raises OSError if the program cannot start. With `merge`, `stderr` is the same stream as `stdout`."""
        mark = os.urandom(8).hex()
        # Pipes of our own: asyncio's would keep `wait` waiting for as long as a grandchild holds them.
        ends = [os.pipe() for _ in range(1 if merge else 2)]
        files = [os.fdopen(read_end, "rb", buffering=0) for read_end, _ in ends]
        try:
            process = await asyncio.create_subprocess_exec(
                *argv,
                cwd=cwd,
                env=marked(env, mark),
                stdin=asyncio.subprocess.PIPE if stdin else asyncio.subprocess.DEVNULL,
                stdout=ends[0][1],
                stderr=ends[-1][1],
                start_new_session=True,
            )
        except BaseException:
            for file in files:
                file.close()
            raise
        finally:
            for _, write_end in ends:
                os.close(write_end)
        return cls(process, mark, [await reader_of(file) for file in files])

    @property
    def exit_code(self) -> int | None:
        return self._process.returncode

    async def write(self, data: bytes) -> None:
        """A child that has stopped reading is no error here: its exit tells more."""
        assert self._process.stdin is not None
        with contextlib.suppress(ConnectionError):
            self._process.stdin.write(data)
            await self._process.stdin.drain()

    def close_stdin(self) -> None:
        if self._process.stdin is not None:
            self._process.stdin.close()

    def interrupt(self) -> None:
        with contextlib.suppress(ProcessLookupError):
            self._process.send_signal(signal.SIGINT)

    async def wait(self) -> int:
        return await self._process.wait()

    async def end(self) -> None:
        """End the child and its descendants. What they had written can still be read, up to an end of file."""
        self.close_stdin()
        await end_marked(self._mark, self._process.pid if self.exit_code is None else None)
        with contextlib.suppress(ProcessLookupError, PermissionError):
            os.killpg(self._process.pid, signal.SIGKILL)  # orphans that dropped their environment
        for _, transport in self._pipes:
            # A process that escaped all of the above must not keep a reader waiting.
            asyncio.get_running_loop().call_later(1, transport.close)
        await self.wait()


def try_lock(file: IO[bytes], *, shared: bool = False) -> bool:
    """The lock lasts until the file is closed or its owner dies."""
    try:
        fcntl.flock(file, (fcntl.LOCK_SH if shared else fcntl.LOCK_EX) | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True


def cancel_on_termination() -> None:
    """Make SIGTERM and SIGHUP cancel the current task, as Ctrl-C does, so that its children are ended."""
    task = asyncio.current_task()
    assert task is not None
    for number in (signal.SIGTERM, signal.SIGHUP):
        asyncio.get_running_loop().add_signal_handler(number, task.cancel)


def start_detached(argv: Sequence[str], env: Mapping[str, str], log: Path) -> None:
    """Start a program that outlives this one and its terminal."""
    with log.open("ab") as file:
        subprocess.Popen(
            argv, cwd="/", env=env, stdin=subprocess.DEVNULL, stdout=file, stderr=file, start_new_session=True
        )


def terminate(pid: int) -> None:
    with contextlib.suppress(ProcessLookupError):
        os.kill(pid, signal.SIGTERM)


def forget_typing() -> None:
    """What was typed before a question was on the screen is no answer to it."""
    termios.tcflush(sys.stdin, termios.TCIFLUSH)


def is_own_file(path: Path) -> bool:
    return path.lstat().st_uid == os.getuid()


def private_temp_dir() -> Path:
    """A short path that only this user can enter, for a socket whose proper path is too long."""
    folder = Path(f"/tmp/pice-{os.getuid()}")
    folder.mkdir(mode=0o700, exist_ok=True)
    if not is_own_file(folder):
        raise PermissionError(errno.EACCES, "It belongs to another user", str(folder))
    return folder


async def connect_to(path: Path) -> tuple[asyncio.StreamReader, asyncio.StreamWriter]:
    return await asyncio.open_unix_connection(path)


async def serve_privately(
    path: Path, talk: Callable[[asyncio.StreamReader, asyncio.StreamWriter], Awaitable[None]]
) -> asyncio.Server:
    """On a socket that only its owner can connect to. Nobody can before `listen`, which follows the change of mode."""
    path.unlink(missing_ok=True)
    listener = socket.socket(socket.AF_UNIX)
    listener.bind(str(path))
    path.chmod(0o600)
    listener.listen()
    return await asyncio.start_unix_server(talk, sock=listener)


def user_and_group() -> str:
    return f"{os.getuid()}:{os.getgid()}"


@contextlib.asynccontextmanager
async def kept_awake(env: Mapping[str, str]) -> AsyncIterator[None]:
    """Where the system allows. The keeper reads from this process, and so ends with it however that ends."""
    keepers = (["caffeinate", "-i", "cat"], ["systemd-inhibit", "--what=idle:sleep", "--why=pice auto", "cat"])
    argv = next((argv for argv in keepers if shutil.which(argv[0], path=env.get("PATH"))), None)
    child = await Child.start(argv, Path("/"), env, stdin=True, merge=True) if argv else None
    try:
        yield
    finally:
        if child:
            await child.end()
