"""A worktree that is ready to work and test in."""

import shutil
from collections.abc import Iterable
from pathlib import Path

from pice_core import events
from pice_core.config.policy import Policy
from pice_core.errors import PiceError
from pice_core.evaluation import file_kinds
from pice_core.evaluation.commands.shell import Command, Shell
from pice_core.git.repo import current_branch
from pice_core.git.worktrees import add_worktree, commit_paths
from pice_core.project import Project
from pice_core.run import Run
from pice_core.stamps import unique_stamp
from pice_core.text import one_line, slug


def branch_of(feature: str) -> str:
    return f"pice/{slug(feature, words=20)}"


def bring(policy: Policy, worktree: Project, names: Iterable[str] = ()) -> None:
    """Copy in these files, and the ignored ones that the project names."""
    root = policy.project.root
    for source in [
        *(root / name for name in names),
        *(p for glob in policy.settings.worktree.bring for p in root.glob(glob)),
    ]:
        target = worktree.root / source.relative_to(root)
        target.parent.mkdir(parents=True, exist_ok=True)
        if source.is_dir():
            shutil.copytree(source, target, symlinks=True, dirs_exist_ok=True)
        else:
            shutil.copy2(source, target)


async def set_up(run: Run, root: Path) -> None:
    if command := run.policy.settings.worktree.setup:
        result = await Shell(run, unique_stamp()).run(Command(command), root=root)
        if not result.passed:
            message = f"worktree.setup (`{command}`) failed: {result.broken or one_line(result.output[-300:], 300)}"
            raise PiceError("broken-environment", message, "Mend it in .pice/config.toml, and run this again.")


async def features_worktree(policy: Policy, feature: str, files: Iterable[str]) -> Project:
    """On the feature's own branch, from HEAD, with the policy and `files` as they stand now."""
    project = policy.project
    folder = project.worktrees / feature
    if (folder / ".git").exists():
        return Project(folder / project.prefix, project.env)
    worktree = await add_worktree(project, folder, branch_of(feature))
    bring(policy, worktree, [name for name in (*policy.texts, *files) if not name.startswith(("/", ".."))])
    return worktree


async def commit_progress(run: Run) -> None:
    """Put what was judged on the feature's branch. Only a pass gets the trailer that says so."""
    state = run.state
    if state.evaluation is None or not state.evaluation.files:
        return
    unread = {file.path for file in state.evaluation.not_graded if file.reason not in ("binary", "lock file")}
    names = [file.path for file in state.evaluation.files if file.path not in unread]
    names += [state.plan_path] if state.plan_path and file_kinds.is_plan(state.plan_path) else []
    verdict = f"Pice-Tree: {state.evaluation.tree}" if state.standing == "passed" else f"Pice-Status: {state.standing}"
    message = f"{one_line(state.title, 72)}\n\nPice-Plan: {state.plan_path}\n{verdict}\n"
    await commit_paths(
        run.project, [run.project.prefix + name for name in [*names, *state.evaluation.renamed]], message
    )
    await run.emit(
        events.Noted(f"The work is on the branch {await current_branch(run.project)}, in {run.project.root}.")
    )
