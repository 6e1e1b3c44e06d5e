"""The variables, and the virtual environments, that agents and commands are given in a worktree."""

import glob
import os
import re
import shutil
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from pice_core.config.policy import Policy
from pice_core.host.sandboxes.container import started_box
from pice_core.project import Project
from pice_core.relocation.overlay import lay_over
from pice_core.relocation.paths import Relocation
from pice_core.relocation.python import HOOK, active_prefixes, installed_folders, python_env, sites_under

_STAYS = re.compile(r"HOME|(?:OLD)?PWD|(?:PICE|GIT)_\w+|\w*(?:KEY|TOKEN)\w*")


def agents_env(project: Project, checkout: Path) -> dict[str, str]:
    """For an agent in any of the project's worktrees, such as a layer's."""
    env = python_env(project.env, checkout, project.worktrees / "*")
    return python_env(env, project.repository(), project.worktrees / "*")


def commands_env(policy: Policy, moved: Relocation) -> dict[str, str]:
    project, own = policy.project, policy.settings.checks.env
    inherited, hook = {**project.env, **own}, HOOK
    if started_box(project):  # which has neither the host's environment nor pice's files
        inherited, hook = dict(own), project.worktrees / ".box" / hook.name
        shutil.rmtree(hook, ignore_errors=True)
        shutil.copytree(HOOK, hook, ignore=shutil.ignore_patterns("__pycache__"))
    env = {
        name: os.pathsep.join(place for path in value.split(os.pathsep) for place in _places(moved, name, path))
        for name, value in inherited.items()
        if moved.text(value) != value and not _STAYS.fullmatch(name)
    }
    if shared := inherited.get("CARGO_TARGET_DIR"):  # where a build of the checkout would pass for a fresh one
        env["CARGO_TARGET_DIR"] = str(Path(shared, moved.copy.name))
    return env | python_env(inherited | env, moved.real, moved.copy, hook)


def _places(moved: Relocation, variable: str, path: str) -> Iterable[str]:
    """What git ignores, such as a virtual environment, may be in the checkout alone."""
    there = moved.text(path)
    if variable == "PATH":
        return dict.fromkeys([there, path])
    return [there if os.path.lexists(there) else path]


async def redirected(policy: Policy, checkout: Path) -> Policy:
    """The policy of a feature's worktree, with the redirection among the variables that its commands are given."""
    project, checks = policy.project, policy.settings.checks
    moved = Relocation(checkout, project.repository())
    env = checks.env | commands_env(policy, moved)
    is_brought = any(prefix.is_relative_to(moved.copy) for prefix in active_prefixes({**project.env, **env}))
    overlay = project.overlays / moved.copy.name
    if not is_brought and not started_box(project) and await lay_over(overlay, {**project.env, **checks.env}, moved):
        path = env.get("PATH") or project.env.get("PATH", os.defpath)
        env |= {"PATH": os.pathsep.join([str(overlay / "bin"), path]), "VIRTUAL_ENV": str(overlay)}
    checks = checks.model_copy(update={"env": env})
    return replace(policy, settings=policy.settings.model_copy(update={"checks": checks}))


def environments_to_bring(policy: Policy, worktree: Project) -> list[str]:
    """Globs for the checkout's active one, if the project is installed in it. Commands may name it by its path."""
    project = policy.project
    moved = Relocation(project.repository(), worktree.repository())
    return [
        glob.escape(str(prefix.relative_to(project.root)))
        for prefix in active_prefixes({**project.env, **policy.settings.checks.env})
        if project.root in prefix.parents and (prefix / "pyvenv.cfg").exists()
        if installed_folders(sites_under(prefix), moved)
    ]
