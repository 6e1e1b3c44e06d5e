"""A worktree that is ready to work and test in, and the commit that each run there ends with."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from msgspec.structs import replace

from pice_core import events
from pice_core.errors import PiceError
from pice_core.evaluation import file_kinds
from pice_core.evaluation.change import from_root
from pice_core.evaluation.commands.shell import Command, Shell
from pice_core.git.diff import changed_entries
from pice_core.git.history import head_tree
from pice_core.git.listing import untracked_among
from pice_core.git.repo import current_branch
from pice_core.git.snapshot import Snapshot
from pice_core.git.worktrees import commit_paths
from pice_core.memory.stores import LEARNINGS_FILE
from pice_core.project import Project
from pice_core.relocation.paths import Relocation
from pice_core.results import Evaluation
from pice_core.run import Run
from pice_core.stamps import unique_stamp
from pice_core.store.origins import checkout_of, origin_of
from pice_core.text import one_line, slug, some


def branch_of(feature: str) -> str:
    return f"pice/{slug(feature, words=20)}"


def bring(checkout: Project, worktree: Project, globs: Iterable[str]) -> None:
    """Copy in the ignored files that these name, and that the worktree lacks."""
    moved = Relocation(checkout.repository(), worktree.repository())

    def lacking(path: Path, *, is_named: bool = False) -> Iterator[Path]:
        copy = Path(moved.text(str(path)))
        if copy.is_symlink() or copy.is_file():
            return
        if path.is_dir() and (is_named or not path.is_symlink()):
            copy.mkdir(parents=True, exist_ok=True)
            for inner in path.iterdir():
                yield from lacking(inner)
        else:
            yield path

    for glob in globs:
        for path in (path for named in checkout.root.glob(glob) for path in lacking(named, is_named=True)):
            Path(moved.text(str(path))).parent.mkdir(parents=True, exist_ok=True)
            moved.copy_file(str(path), is_installed=True)


async def set_up(run: Run, root: Path, env: dict[str, str] | None = None) -> None:
    if command := run.policy.settings.worktree.setup:
        result = await Shell(run, unique_stamp()).run(Command(command), root=root, env=env)
        if not result.passed:
            message = f"worktree.setup (`{command}`) failed: {result.broken or one_line(result.output[-300:], 300)}"
            raise PiceError("broken-environment", message, "Mend it in .pice/config.toml, and run this again.")


async def set_up_once(run: Run) -> None:
    """In a feature's worktree: until the command has succeeded, and again when it is changed."""
    origin, command = origin_of(run.project), run.policy.settings.worktree.setup
    if origin and origin.setup != command:
        await set_up(run, run.project.root)
        replace(origin, setup=command).save(run.project)


async def commit_progress(run: Run) -> None:
    """Put the work on the feature's branch, judged or not. Only a pass gets the trailer that says so."""
    state, prefix = run.state, run.project.prefix
    if state.pin is None:
        return
    now = await run.snapshot()
    uncommitted = {entry.path for entry in await changed_entries(run.repo, await head_tree(run.repo), now.tree)}
    paths = _judged(state.evaluation, prefix) if state.evaluation else await _unjudged(run, state.pin.tree, now)
    if not paths:
        return
    # What an earlier run committed may have been undone since, and is then in no change.
    earlier = await changed_entries(run.repo, state.pin.head or "HEAD", "HEAD")
    paths += uncommitted & {prefix + LEARNINGS_FILE, *(entry.path for entry in earlier)}
    paths += [prefix + state.plan_path] if state.plan_path and not state.plan_path.startswith(("/", "..")) else []
    is_passed = state.evaluation and state.standing == "passed"
    status = state.obstacle.status if state.obstacle else state.standing
    verdict = f"Pice-Tree: {state.evaluation.tree}" if state.evaluation and is_passed else f"Pice-Status: {status}"
    await commit_paths(run.project, paths, f"{one_line(state.title, 72)}\n\nPice-Plan: {state.plan_path}\n{verdict}\n")
    note = f"The work is on the branch {await current_branch(run.project)}, in {run.project.root}."
    if in_the_way := await untracked_among(checkout_of(run.project), paths):
        note += f" It holds {some(in_the_way)} too, so move your untracked copy away before you merge."
    await run.emit(events.Noted(note))


def _judged(evaluation: Evaluation, prefix: str) -> list[str]:
    unread = {file.path for file in evaluation.not_graded if file.reason not in ("binary", "lock file")}
    names = [file.path for file in evaluation.files if file.path not in unread]
    return [os.path.normpath(prefix + name) for name in [*names, *evaluation.renamed]]


async def _unjudged(run: Run, base: str, now: Snapshot) -> list[str]:
    """What a run that stopped at a limit, or at a gate, has changed."""
    paths = (entry.path for entry in await changed_entries(run.repo, base, now.tree))
    unfit = (file_kinds.bears_secrets, file_kinds.is_tool_output, file_kinds.is_pices_own)
    return [p for p in paths if p not in now.stand_ins and not any(test(from_root(run.repo, p)) for test in unfit)]
