"""Which sandbox a run gets."""

import shutil

from pice_core.config.settings import Settings
from pice_core.errors import PiceError
from pice_core.git.worktrees import common_git_folder
from pice_core.host.sandboxes.container import Container, call_engine, started_box
from pice_core.host.sandboxes.git_guard import guard_mounts, guarded_paths, has_submodules
from pice_core.host.sandboxes.sandbox import Launch, Sandbox
from pice_core.project import Project

_REMEDY = "Install bubblewrap (Linux), or run `pice box start` (Docker or Podman). --no-sandbox goes without."


async def box_can_guard_worktrees(project: Project) -> bool:
    """Its mounts are fixed when it starts, before any worktree is there."""
    return not await has_submodules(project)


async def choose_sandbox(project: Project, settings: Settings, run_id: str, *, required: bool) -> Sandbox | None:
    """The box while it is started, for any run. Else bubblewrap, where a sandbox is required."""
    sandbox: Sandbox
    if box := started_box(project):
        sandbox, remedy = Container(project, box, list(settings.checks.env), run_id), "Run `pice box start` again."
        if project.is_worktree and not await box_can_guard_worktrees(project):
            message = "The box cannot guard a worktree's submodules, whose settings git on the host would obey."
            raise PiceError("no-sandbox", message, "Leave out --worktree, or run `pice box stop` and use bubblewrap.")
        wanted = [] if project.is_worktree else guarded_paths(await guard_mounts(project))
        if new := next((path for path in wanted if path not in box.guarded), None):
            raise PiceError("no-sandbox", f"The box was started before {new} was there to guard.", remedy)
    elif not required:
        return None
    elif program := shutil.which("bwrap", path=project.env.get("PATH")):
        from pice_core.host.sandboxes.bubblewrap import Bubblewrap

        git_folder, guards = await common_git_folder(project), await guard_mounts(project)
        sandbox = bubblewrap = Bubblewrap(program, project, settings.sandbox, git_folder, guards)
        remedy = _REMEDY
        await bubblewrap.try_overlays()
    else:
        raise PiceError("no-sandbox", "Unattended work needs a sandbox, and there is none.", _REMEDY)
    trial = sandbox.command(Launch(["/bin/sh", "-c", "true"], project.env), project.root, project.root)
    code, output = await call_engine(project, trial.argv)
    if code:
        raise PiceError("no-sandbox", f"The {sandbox.name} sandbox does not work: {output[-500:]}", remedy)
    return sandbox
