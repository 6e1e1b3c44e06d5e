"""The box: a Docker or Podman container, in which agents and commands run while the engine stays outside."""

import asyncio
import os
import re
import shlex
from collections.abc import Sequence
from pathlib import Path

from pice_core.host.sandboxes.git_guard import restore_worktree_links
from pice_core.host.sandboxes.sandbox import HARMLESS, Launch
from pice_core.processes import Child
from pice_core.project import Project
from pice_core.store.formats import FileRecord

AGENTS = ("claude", "codex", "pi", "opencode")
HOME_INSIDE = "/home/pice"
# The host's environment stays outside, but for what agents need.
_FOR_AGENTS = "(ANTHROPIC|OPENAI|CLAUDE|CODEX|PI|OPENCODE|DISABLE)_.*|.*_API_KEY|PICE_LINEAGE|TMPDIR|TERM"
_SHIM = """#!/bin/sh
# Runs {agent} in the box. Values go by name, so that none shows in a list of processes.
names=$(awk 'BEGIN {{ for (name in ENVIRON) if (name ~ /^({names})$/) print "--env=" name }}')
[ "$HOME" = {home} ] || names="$names --env=HOME=$HOME"
[ -t 0 ] && [ -t 1 ] && names="$names --tty"
HOME={home} exec {engine} exec --interactive --workdir "$PWD" $names {container} {agent} "$@"
"""
_SWEEP = """
for process in /proc/[0-9]*; do
    grep -qs "PICE_LINEAGE=.*$1" "$process/environ" && kill -KILL "${process#/proc/}"
done 2>/dev/null
true
"""


class Started(FileRecord):
    """Written by `pice box start`. While it is there, the project's runs use the box."""

    engine: list[str]
    container: str
    agents: list[str]
    passed_in: list[str]
    git_folder: str
    guarded: list[str]  # what git obeys in the tree, which is mounted read-only


def box_folder(project: Project) -> Path:
    return project.state_dir / "box"


def started_box(project: Project) -> Started | None:
    return Started.read(box_folder(project) / "started.json")


def mark_started(project: Project, box: Started | None) -> None:
    folder = box_folder(project)
    (folder / "bin").mkdir(parents=True, exist_ok=True)
    for old in [folder / "started.json", *(folder / "bin").iterdir()]:
        old.unlink(missing_ok=True)
    if box is None:
        return
    names = "|".join([_FOR_AGENTS, *box.passed_in])
    for agent in box.agents:
        about = {"engine": shlex.join(box.engine), "container": box.container, "home": shlex.quote(str(project.home))}
        (folder / "bin" / agent).write_text(_SHIM.format(agent=agent, names=names, **about))
        (folder / "bin" / agent).chmod(0o700)
    box.write(folder / "started.json")


def with_boxed_agents(project: Project, *, first: bool) -> str:
    """A PATH on which the box's agents come before the host's, or only after them."""
    folders = [str(box_folder(project) / "bin"), project.env.get("PATH", os.defpath)]
    return os.pathsep.join(folders if first else reversed(folders))


async def call_engine(project: Project, argv: Sequence[str]) -> tuple[int, str]:
    try:
        child = await Child.start(argv, project.root, project.env, merge=True)
    except OSError as error:
        return 127, f"{argv[0]} cannot be started: {error.strerror}."
    reading = asyncio.create_task(child.stdout.read())
    code = await child.wait()
    await asyncio.wait([reading], timeout=1)  # a container's monitor may keep the pipe open
    reading.cancel()
    return code, reading.result().decode(errors="replace").strip() if reading.done() and not reading.cancelled() else ""


class Container:
    name = "box"

    def __init__(self, project: Project, box: Started, own_variables: Sequence[str], run_id: str):
        self._project = project
        self._box = box
        self._passed_in = {*box.passed_in, *own_variables, "PICE_LINEAGE", "CI"}
        self._run_id = run_id

    def command(self, launch: Launch, folder: Path, root: Path, *, lasting: bool = False) -> Launch:
        names = [f"--env={name}" for name in launch.env if name in self._passed_in]
        program = (
            "sh" if Path(launch.argv[0]).name == "sh" else "bash" if launch.argv[1:2] == ["-c"] else launch.argv[0]
        )
        return Launch([*self._exec(folder), *names, self._box.container, program, *launch.argv[1:]], launch.env)

    def provider(self, program: str | None, launch: Launch, *, for_work: bool) -> Launch:
        if program is None:
            names = [f"--env={n}" for n in launch.env if n in self._passed_in or re.fullmatch(_FOR_AGENTS, n)]
            return Launch([*self._exec(self._project.root), *names, self._box.container, *launch.argv], launch.env)
        if program in HARMLESS:
            return launch
        # A grader has no tools, so it may be the host's agent, on the user's own login.
        env = {**launch.env, "TMPDIR": str(box_folder(self._project) / "tmp")}
        boxed = {"PATH": with_boxed_agents(self._project, first=True), "PICE_SANDBOX_KIND": "box"} if for_work else {}
        return Launch(launch.argv, env | boxed)

    async def sweep(self, run_id: str | None = None) -> None:
        box = self._box
        await call_engine(
            self._project, [*box.engine, "exec", box.container, "sh", "-c", _SWEEP, "-", run_id or self._run_id]
        )
        restore_worktree_links(self._project, Path(box.git_folder))

    def _exec(self, folder: Path) -> list[str]:
        return [*self._box.engine, "exec", "--interactive", f"--workdir={folder}"]
