"""The variables, and the virtual environments, that agents and commands are given in a worktree."""

import glob
import os
import re
import shutil
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path

from pice_core.config.policy import Policy
from pice_core.git.listing import ignored_paths
from pice_core.git.repo import Repo
from pice_core.host.sandboxes.container import started_box
from pice_core.project import Project
from pice_core.relocation.overlay import lay_over
from pice_core.relocation.paths import Relocation
from pice_core.relocation.python import HOOK, active_prefixes, installed_folders, python_env, sites_under
from pice_core.relocation.tools import shadow_tools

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


async def redirect(policy: Policy, checkout: Path) -> Policy:
    """For a feature's worktree. Its project's environment, which agents inherit, is changed in place."""
    project, checks = policy.project, policy.settings.checks
    moved, overlay = Relocation(checkout, project.repository()), project.overlays / project.repository().name
    env = checks.env | commands_env(policy, moved)
    if not started_box(project):
        users = {**project.env, **checks.env}
        is_brought = any(prefix.is_relative_to(moved.copy) for prefix in active_prefixes(users | env))
        if await lay_over(overlay, users, moved):
            env |= {} if is_brought else _activated(overlay, users | env)
            project.env = {**project.env, **_activated(overlay, project.env)}  # lest an agent install into the user's
        if shadow_tools(overlay / "tools", users, project.home, moved):
            env["PATH"] = _path_with(overlay / "tools", users | env)
    checks = checks.model_copy(update={"env": env})
    return replace(policy, settings=policy.settings.model_copy(update={"checks": checks}))


def _activated(environment: Path, env: Mapping[str, str]) -> dict[str, str]:
    return {"PATH": _path_with(environment / "bin", env), "VIRTUAL_ENV": str(environment)}


def _path_with(first: Path, env: Mapping[str, str]) -> str:
    return os.pathsep.join([str(first), env.get("PATH", os.defpath)])


async def generated_modules(repo: Repo) -> list[str]:
    """Globs for the ignored modules of Python packages, such as the `_version.py` that an install writes."""
    project = repo.project
    paths = (project.repository() / name for name in await ignored_paths(repo) if name.endswith(".py"))
    modules = (path for path in paths if project.root in path.parents and path.with_name("__init__.py").exists())
    return [glob.escape(project.name_of(path)) for path in modules]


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
