"""The daemon's files, and what can be learnt from them without talking to it."""

import hashlib
import os
import sys
from collections.abc import Mapping
from pathlib import Path

import msgspec

import pice_core
from pice_core.processes import private_temp_dir, try_lock

_MAX_SOCKET_PATH_BYTES = 100


class Identity(msgspec.Struct):
    pid: int
    build: str
    started_at: str


def this_build() -> str:
    """Differs after an upgrade, and between two installations."""
    package = Path(pice_core.__file__)
    return f"{pice_core.__version__} {sys.prefix} {package.stat().st_mtime_ns}"


class DaemonHome:
    def __init__(self, env: Mapping[str, str]):
        home = Path(env.get("HOME") or Path.home()) / ".pice"
        self._named = Path(env.get("PICE_DAEMON_SOCKET") or home / "daemon.sock").absolute()
        self.lock = self._named.with_suffix(".lock")
        self.jobs = self._named.with_suffix(".jobs")
        self.log = self._named.with_suffix(".log") if env.get("PICE_DAEMON_SOCKET") else home / "logs/daemon.log"

    @property
    def socket(self) -> Path:
        name = os.fsencode(self._named)
        if len(name) <= _MAX_SOCKET_PATH_BYTES:
            return self._named
        return private_temp_dir() / f"{hashlib.sha256(name).hexdigest()[:16]}.sock"

    def running(self) -> Identity | None:
        """The daemon holds its lock file for as long as it lives, and writes who it is there."""
        try:
            with self.lock.open("rb") as file:
                return None if try_lock(file, shared=True) else msgspec.json.decode(file.read(), type=Identity)
        except FileNotFoundError, msgspec.DecodeError:
            return None
