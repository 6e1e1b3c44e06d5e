"""The light sandbox: the machine read-only, the project writable, and a home that is thrown away."""

import asyncio
import os
import shutil
import sys
from collections.abc import Iterator
from pathlib import Path

import pice_core
from pice_core.config.unattended import Sandboxing
from pice_core.host.sandboxes.caches import Caches
from pice_core.host.sandboxes.container import call_engine
from pice_core.host.sandboxes.sandbox import HARMLESS, SELF_CONFINED, Launch, Mount, mounts_of
from pice_core.project import Project

_WITHHELD = (".ssh", ".gnupg", ".aws", ".azure", ".kube", ".docker", ".netrc", ".git-credentials", ".claude", ".codex")
_STATE = ".local/state"  # histories and logs: it starts empty
# An agent's own folder: its settings are copied in, and only its login is written through, as tokens rotate.
_AGENT_FOLDERS = (".pi/agent", ".local/share/opencode", ".config/opencode")
_LOGIN = "auth.json"
_NAME_SERVICE = ("/run/systemd/resolve", "/run/resolvconf", "/run/NetworkManager/resolv.conf", "/run/current-system")


class Bubblewrap:
    name = "bubblewrap"

    def __init__(self, program: str, project: Project, settings: Sandboxing, git_folder: Path, guards: list[Mount]):
        self._program = program
        self._project = project
        self._git_folder = git_folder
        self._guards = guards
        self._mounts = mounts_of(project, settings.mounts)
        self._private = project.state_dir / "sandbox"
        self._caches = Caches(project, self._private)
        for name in ("tmp", _STATE):
            (self._private / name).mkdir(parents=True, exist_ok=True)
        for name in _AGENT_FOLDERS:
            if (project.home / name).is_dir():
                ignored = shutil.ignore_patterns(_LOGIN, "sessions", "storage", "log", "*.db*", "node_modules")
                shutil.rmtree(self._private / name, ignore_errors=True)
                shutil.copytree(project.home / name, self._private / name, symlinks=True, ignore=ignored)

    async def try_overlays(self) -> None:
        """They need bubblewrap 0.11, and a kernel and file systems that agree. Commands overlap, so two try at once."""
        if not self._caches.existing:
            return
        project, script = self._project, 'for cache; do : > "$cache/.pice" || exit; done; sleep 0.1'
        trial = Launch(["/bin/sh", "-c", script, "-", *map(str, self._caches.existing)], project.env)
        calls = (call_engine(project, self.command(trial, project.root, project.root).argv) for _ in range(2))
        self._caches.use_overlays = not any(code for code, _ in await asyncio.gather(*calls))

    def command(self, launch: Launch, folder: Path, root: Path, *, lasting: bool = False) -> Launch:
        flags = [self._program, "--unshare-pid", "--unshare-ipc", "--cap-drop", "ALL"]
        flags += [] if lasting else ["--die-with-parent"]
        flags += [str(word) for mount in self._layout(launch, root) for word in mount]
        sockets = ("SSH_AUTH_SOCK", "DBUS_SESSION_BUS_ADDRESS", "DISPLAY", "TMUX", "XDG_RUNTIME_DIR")
        env = {name: value for name, value in launch.env.items() if name not in sockets} | {"TMPDIR": "/tmp"}
        return Launch([*flags, "--chdir", str(folder), "--", *launch.argv], env)

    def provider(self, program: str | None, launch: Launch, *, for_work: bool) -> Launch:
        if program in (*SELF_CONFINED, *HARMLESS):
            return launch
        told = Launch(launch.argv, {**launch.env, "PICE_SANDBOX_KIND": self.name})
        return self.command(told, self._project.root, self._project.root)

    async def sweep(self, run_id: str | None = None) -> None:
        """The host sees all that is inside, and ends it as it does any child."""

    def _layout(self, launch: Launch, root: Path) -> Iterator[tuple[object, ...]]:
        """Later mounts cover earlier ones. Sockets work on a read-only mount, so their folders are replaced."""
        project, home = self._project, self._project.home
        yield from (("--ro-bind", "/", "/"), ("--dev", "/dev"), ("--proc", "/proc"), ("--tmpfs", "/run"))
        yield from (("--ro-bind-try", path, path) for path in _NAME_SERVICE)
        yield "--bind", self._private / "tmp", "/tmp"
        programs = (sys.prefix, str(Path(pice_core.__file__).parents[1]), *launch.env.get("PATH", "").split(os.pathsep))
        yield from (("--ro-bind-try", path, path) for path in programs if Path(path).parent.is_relative_to("/tmp"))
        yield from self._home(home)
        yield from self._caches.mounts()
        yield from map(_bind, self._mounts)
        top = project.repository() if root == project.root else root
        yield "--ro-bind" if top != root else "--bind", top, top
        yield "--bind", root, root
        yield from (_bind(mount) for mount in self._guards if root in mount.path.parents)
        for own in {home / ".pice", project.state_dir.parent}:
            if not root.is_relative_to(own) and own.is_dir():
                yield "--tmpfs", own
        if socket := project.env.get("PICE_DAEMON_SOCKET"):
            yield from [("--ro-bind", os.devnull, socket)] * Path(socket).exists()
        yield from (("--ro-bind-try", path, path) for path in (project.overlays, self._git_folder, top / ".git"))

    def _home(self, home: Path) -> Iterator[tuple[object, ...]]:
        yield "--tmpfs", home
        for entry in home.iterdir():
            if entry.name not in (*_WITHHELD, ".pice"):
                yield "--ro-bind-try", entry, entry
        for name in (_STATE, *_AGENT_FOLDERS):
            # A folder cannot be made under a read-only one, but then the tool can make it in the empty home.
            if (home / name).is_dir() or (name == _STATE and not (home / name.split("/")[0]).exists()):
                yield "--bind", self._private / name, home / name
                if (login := home / name / _LOGIN).is_file():
                    yield "--bind", login, login


def _bind(mount: Mount) -> tuple[object, ...]:
    return "--bind" if mount.is_writable else "--ro-bind", mount.path, mount.path
