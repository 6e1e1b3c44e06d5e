"""Runs commands until the tree that they tested is the tree that is there."""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from typing import NamedTuple

from pice_core import events
from pice_core.evaluation import file_kinds
from pice_core.evaluation.change import from_root, shown
from pice_core.evaluation.commands.shell import BrokenEnvironment, Command, Shell, prepared_shell
from pice_core.git.diff import changed_entries
from pice_core.git.snapshot import Snapshot
from pice_core.results import CommandResult, Criterion, Obstacle
from pice_core.run import Run
from pice_core.store.by_products import by_products, set_by_products
from pice_core.store.origins import checkout_of
from pice_core.text import some

_MEND_IT = "No agent is sent to repair this. Mend the environment, or the command, and evaluate again."


class Tested(NamedTuple):
    results: list[CommandResult]
    snapshot: Snapshot
    obstacles: list[Obstacle]


def project_checks(run: Run) -> list[Command]:
    checks = run.policy.settings.checks
    cwd = "" if checks.cwd in (".", "./") else checks.cwd
    return [Command(command.strip(), cwd) for command in checks.run]


def commands_for(run: Run, criteria: Sequence[Criterion]) -> list[Command]:
    """Each distinct command once."""
    return list(dict.fromkeys([*(Command(c.run) for c in criteria if c.run), *project_checks(run)]))


def misled_commands(run: Run, commands: Sequence[Command]) -> list[Obstacle]:
    """Those that would test the user's checkout from this feature's worktree."""
    if (checkout := checkout_of(run.project)) is run.project:
        return []
    from pice_core.relocation.ways_back import ways_back

    return list(ways_back(run.policy, checkout.repository(), commands))


async def run_commands(
    run: Run,
    commands: Sequence[Command],
    snapshot: Snapshot,
    *,
    then: Callable[[Shell, Tested], Awaitable[None]] | None = None,
    env: Mapping[str, str] = {},
) -> Tested:
    """`snapshot` is the working tree as it stands. A round that changes source is followed by another.

    `then` is called once the tree has settled, while whatever `setup` started is still up.
    """
    if not commands:
        return Tested([], snapshot, [])
    tree = _Tree(run, snapshot)
    results: list[CommandResult] = []
    obstacles: list[Obstacle] = []
    try:
        async with prepared_shell(run, env) as shell:
            if run.policy.settings.checks.setup:
                await tree.catch_up(is_repeat=False)
            for number in (1, 2):
                results, rewrites = await _round(run, shell, commands, tree, is_repeat=number > 1)
                if not rewrites:
                    break
                if number == 1:
                    await run.emit(events.Noted(f"{rewrites[0]}, so the commands run again."))
                else:
                    message = f"The tree does not settle: {rewrites[0]}, a second time."
                    hint = "Use a command that checks without rewriting, or add what it writes to .gitignore."
                    obstacles.append(Obstacle(status="tree-unsettled", message=message, hint=hint))
            obstacles += misled_commands(run, commands)  # only now, as `setup` or a command may have made a link
            if then and not obstacles:
                await then(shell, Tested(results, tree.snapshot, obstacles))
        # What `teardown` leaves is set aside too. If it changed source, the verdict stays with the tested tree.
        if run.policy.settings.checks.teardown:
            tested = tree.snapshot
            if await tree.catch_up(is_repeat=False):
                tree.snapshot = tested
    except BrokenEnvironment as error:
        obstacles.append(Obstacle(status="broken-environment", message=str(error), hint=_MEND_IT))
    obstacles += [
        Obstacle(status="broken-environment", message=f"`{result.run}` cannot run: {result.broken}.", hint=_MEND_IT)
        for result in results
        if result.broken
    ]
    return Tested(results, tree.snapshot, obstacles)


async def _round(
    run: Run, shell: Shell, commands: Sequence[Command], tree: _Tree, *, is_repeat: bool
) -> tuple[list[CommandResult], list[str]]:
    results, rewrites = [], []
    for command in commands:
        await run.emit(events.CommandStarted(command.run))
        results.append(await shell.run(command))
        await run.emit(events.CommandFinished(results[-1]))
        if changed := await tree.catch_up(is_repeat=is_repeat):
            rewrites.append(f"{some(changed)} changed while `{command.run}` ran")
    return results, rewrites


class _Tree:
    def __init__(self, run: Run, snapshot: Snapshot):
        self._run = run
        self.snapshot = snapshot

    async def catch_up(self, *, is_repeat: bool) -> list[str]:
        """Snapshot again, set by-products aside, and return the source files that changed."""
        run, before = self._run, self.snapshot
        after = await run.snapshot()
        changed = [entry.path for entry in await changed_entries(run.repo, before.tree, after.tree)]
        known = await by_products(run.journal) if changed else {}

        def is_by_product(path: str) -> bool:
            if path not in after.untracked or path != shown(path):
                return False
            if file_kinds.is_tool_output(path):
                return True
            is_fresh = path in known or path not in before.untracked
            # Source that appears meanwhile may be the user's, and must be graded.
            if file_kinds.is_source(path):
                return is_fresh and file_kinds.is_in_output_folder(path)
            if file_kinds.is_authored(path) and not file_kinds.is_in_output_folder(path):
                return is_repeat or path in known
            return is_fresh or is_repeat

        if made := {path: after.untracked[path] for path in filter(is_by_product, changed)}:
            root = run.project.repository()
            still_there = {path: signature for path, signature in known.items() if (root / path).exists()}
            await set_by_products(run.journal, still_there | made)
            after = await run.snapshot()
        self.snapshot = after
        names = (shown(from_root(run.repo, path)) for path in changed if path not in made)
        return [name for name in names if not file_kinds.is_plan(name) and not file_kinds.is_tool_output(name)]
