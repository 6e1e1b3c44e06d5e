"""Making, starting and removing a project's box."""

import shutil
from collections.abc import Callable
from pathlib import Path

from pice_core.config.settings import Settings
from pice_core.errors import PiceError
from pice_core.git.worktrees import common_git_folder
from pice_core.host.sandboxes.container import (
    AGENTS,
    HOME_INSIDE,
    Started,
    box_folder,
    call_engine,
    mark_started,
    started_box,
)
from pice_core.host.sandboxes.git_guard import guard_mounts, guarded_paths
from pice_core.host.sandboxes.sandbox import Mount, mounts_of
from pice_core.processes import user_and_group
from pice_core.project import Project
from pice_core.stamps import digest

_RECIPE = Path(__file__).with_name("Containerfile")
_LABEL = "pice.settings"


class BoxKeeper:
    def __init__(self, project: Project, settings: Settings, say: Callable[[str], None]):
        self._project = project
        self._settings = settings
        self._say = say
        self.container = f"pice-{project.state_dir.name}"
        known = started_box(project)
        found = filter(None, (shutil.which(name, path=project.env.get("PATH")) for name in ("podman", "docker")))
        self.engine = settings.box.engine or (known.engine if known else [*found][:1])
        if not self.engine:
            hint = "Install one, or let `pice auto` use bubblewrap."
            raise PiceError("no-container-engine", "Neither Podman nor Docker is installed.", hint)
        # A started box can still be stopped once its engine is gone.
        if not known and not shutil.which(self.engine[0], path=project.env.get("PATH")):
            hint = "Install it, or change box.engine in .pice/config.toml."
            raise PiceError("no-container-engine", f"The container engine {self.engine[0]} is not installed.", hint)

    async def _call(self, *args: str) -> str:
        code, output = await call_engine(self._project, [*self.engine, *args])
        if code:
            raise PiceError("box-failed", f"`{Path(self.engine[0]).name} {args[0]}` failed: {output[-1500:]}")
        return output

    async def _inspect(self, field: str) -> str | None:
        argv = [*self.engine, "container", "inspect", "--format", f"={{{{{field}}}}}", self.container]
        code, output = await call_engine(self._project, argv)
        return None if code else output.rpartition("=")[2]

    async def status(self) -> str:
        """ "running", "stopped" or "absent"."""
        return {None: "absent", "true": "running"}.get(await self._inspect(".State.Running"), "stopped")

    async def start(self) -> Started:
        """A container whose settings have changed is made anew. The agents' home outlasts that."""
        git_folder, guards = await common_git_folder(self._project), await guard_mounts(self._project)
        image, flags = await self._image(), self._flags(git_folder, guards)
        wanted = digest(image, *flags)[:16]
        if (current := await self._inspect(f'index .Config.Labels "{_LABEL}"')) != wanted:
            if current is not None:
                await self._call("rm", "--force", self.container)
            idle = "trap 'exit 0' TERM; while :; do sleep 3600 & wait; done"  # as process 1, it also reaps
            await self._call("create", f"--label={_LABEL}={wanted}", *flags, "--entrypoint=sh", image, "-c", idle)
        await self._call("start", self.container)
        listing = f'cp -Rn /etc/skel/. "$HOME" 2>/dev/null; for a in {" ".join(AGENTS)}; do command -v $a; done; true'
        found = {Path(line).name for line in (await self._call("exec", self.container, "sh", "-c", listing)).split()}
        agents, guarded = [a for a in AGENTS if a in found], guarded_paths(guards)
        box = Started(self.engine, self.container, agents, self._settings.box.env, str(git_folder), guarded)
        mark_started(self._project, box)
        return box

    async def stop(self) -> None:
        if await self.status() == "running":
            await self._call("stop", self.container)
        mark_started(self._project, None)

    async def clean(self) -> None:
        """The container, and the agents' settings and history. Nothing of the project's."""
        await self.stop()
        if await self.status() != "absent":
            await self._call("rm", "--force", self.container)
        shutil.rmtree(box_folder(self._project))

    def shell(self) -> list[str]:
        return [*self.engine, "exec", "--interactive", "--tty", self.container, "sh", "-c", "exec bash || exec sh"]

    async def _image(self) -> str:
        box = self._settings.box
        if box.image:
            return box.image
        arguments = [f"BASE_IMAGE={box.base_image}", f"TOOLCHAINS={' '.join(sorted(box.toolchains))}"]
        tag = f"localhost/pice-box:{digest(_RECIPE.read_text(encoding='utf-8'), *arguments)[:12]}"
        if (await call_engine(self._project, [*self.engine, "image", "inspect", tag]))[0]:
            self._say(f"Building {tag} on {box.base_image}. This takes some minutes, once.")
            (empty := box_folder(self._project) / "context").mkdir(parents=True, exist_ok=True)
            given = [f"--build-arg={argument}" for argument in arguments]
            await self._call(
                "build", f"--network={box.network}", f"--file={_RECIPE}", f"--tag={tag}", *given, str(empty)
            )
        return tag

    def _flags(self, git_folder: Path, guards: list[Mount]) -> list[str]:
        project, box, folder = self._project, self._settings.box, box_folder(self._project)
        for path in (folder / "home", folder / "tmp", project.worktrees):
            path.mkdir(mode=0o700, parents=True, exist_ok=True)
        mounts = [
            *mounts_of(project, self._settings.sandbox.mounts),
            *(Mount(path, is_writable=True) for path in (project.repository(), folder / "tmp", project.worktrees)),
            *(Mount(path, is_writable=False) for path in {project.repository() / ".git", git_folder}),
            *guards,
        ]
        is_podman = "podman" in Path(self.engine[0]).name
        user = box.user or user_and_group()
        return [
            f"--name={self.container}",
            f"--user={user}",
            *(["--userns=keep-id"] if is_podman and not box.user and not user.startswith("0:") else []),
            "--cap-drop=ALL",
            "--security-opt=no-new-privileges",
            f"--network={box.network}",
            f"--restart={box.restart}",
            f"--log-driver={'k8s-file' if is_podman else 'json-file'}",
            f"--log-opt=max-size={box.log_max_size}",
            *([] if is_podman else [f"--log-opt=max-file={box.log_max_files}"]),
            f"--env=HOME={HOME_INSIDE}",
            f"--workdir={project.root}",
            f"--volume={folder / 'home'}:{HOME_INSIDE}",
            *(f"--volume={path}:{path}{'' if is_writable else ':ro'}" for path, is_writable in sorted(mounts)),
            *box.run_args,
        ]
