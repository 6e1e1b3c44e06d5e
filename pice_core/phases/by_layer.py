"""One fresh agent a layer, in dependency order. Independent layers work at once, each in a worktree."""

import shutil
from collections.abc import Sequence
from pathlib import Path

from msgspec.structs import replace

from pice_core import events
from pice_core.concurrency import together
from pice_core.errors import PiceError
from pice_core.evaluation import file_kinds
from pice_core.evaluation.change import from_root
from pice_core.evaluation.commands.preview import Step
from pice_core.git.diff import changed_entries
from pice_core.git.history import head_tree
from pice_core.git.repo import Entry, Repo
from pice_core.git.snapshot import Snapshot, take_snapshot
from pice_core.git.worktrees import add_worktree, commit_paths, merged_blob, remove_worktree, write_entries
from pice_core.host.sandboxes.choice import box_can_guard_worktrees
from pice_core.layers.activation import files_by_layer
from pice_core.layers.definition import Layers
from pice_core.layers.graph import cohorts
from pice_core.phases import briefs, worktrees
from pice_core.phases.turn import Start, take_turn
from pice_core.plans.plan import Plan, Task
from pice_core.plans.traceability import named_files
from pice_core.project import Project
from pice_core.relocation.environment import commands_env
from pice_core.relocation.paths import Relocation
from pice_core.results import Attempt, LayerWork
from pice_core.run import Run
from pice_core.stamps import digest, unique_stamp
from pice_core.text import some

_THE_REST = "the rest"


def _shares(plan: Plan, layers: Layers) -> list[dict[str, list[Task]]]:
    """Rounds of layers that can be built together. A task goes to the last layer that one of its files is in."""
    order, tasks = layers.in_dependency_order(), {}
    for task in plan.tasks:
        holders = files_by_layer(layers, [name for name, _ in named_files(task)])
        tasks[task] = next((name for name in reversed(order) if holders[name]), _THE_REST)
    needs: dict[str, set[str]] = {}
    for name in order:  # through layers that have no task, too
        needs[name] = {each for other in layers.dependencies[name] for each in (other, *needs[other])}
    busy = [name for name in order if name in tasks.values()]
    rounds = [*cohorts({name: [other for other in busy if other in needs[name]] for name in busy}), [_THE_REST]]
    shares = [{name: [task for task in tasks if tasks[task] == name] for name in names} for names in rounds]
    return shares if _THE_REST in tasks.values() or not busy else shares[:-1]


async def build_by_layer(
    run: Run, agent: str, plan: Plan, message: str, steps: Sequence[Step]
) -> tuple[Attempt, list[str]]:
    if (layers := run.policy.layers) is None:
        raise PiceError(
            "layers-toml-missing", "--by-layer needs .pice/layers.toml.", "Run `pice layers detect --write`."
        )
    builder, phase = _Builder(run, agent, plan, message, steps), run.policy.workflow.phases.execute
    may_part = phase.worktree_isolation and (not run.sandbox or await box_can_guard_worktrees(run.project))
    for share in _shares(plan, layers):
        share = {name: tasks for name, tasks in share.items() if not builder.work(name).is_merged}
        # Without worktrees, agents at once would tread on each other.
        is_parallel = len(share) > 1 and phase.parallel and may_part
        if (is_parallel or any(map(builder.is_begun_apart, share))) and not any(map(builder.has_conflicted, share)):
            await builder.build_apart(share)
        else:
            for name, tasks in share.items():
                await builder.build_in_place(name, tasks)
        if any(work.attempt and work.attempt.blocked for work in run.state.layer_work.values()):
            break
    done = list(run.state.layer_work.values())
    attempts, paths = [w.attempt for w in done if w.attempt], sorted({path for work in done for path in work.paths})
    whole = Attempt(
        provider=agent,
        summary="\n\n".join(attempt.summary for attempt in attempts)[-4000:],
        changed=len(paths),
        denied=[denied for attempt in attempts for denied in attempt.denied][:20],
        blocked=next(filter(None, (attempt.blocked for attempt in attempts)), None),
    )
    return whole, paths


class _Builder:
    def __init__(self, run: Run, agent: str, plan: Plan, message: str, steps: Sequence[Step]):
        self._run = run
        self._agent = agent
        self._plan = plan
        self._message = message
        self._steps = steps

    def work(self, layer: str) -> LayerWork:
        return self._run.state.layer_work.get(layer) or LayerWork()

    def is_begun_apart(self, layer: str) -> bool:
        return self.work(layer).seed is not None and self._folder(layer).exists()

    def has_conflicted(self, layer: str) -> bool:
        """Its work went to a branch. Built apart once more, it would only conflict once more."""
        return self.work(layer).tree is not None and not self._folder(layer).exists()

    async def _record(self, layer: str, **changes: object) -> None:
        await self._run.emit(events.LayerWorked(layer, replace(self.work(layer), **changes)))

    async def _turn(self, layer: str, tasks: Sequence[Task], start: Start | None) -> None:
        share = "Other agents do the other tasks, so a command may fail for want of their work. Do only these:\n\n"
        share += "\n".join(f"- {task.id}: {task.text}" for task in tasks)
        message = self._message + briefs.section(f"Your share: {layer}", share if tasks else None)
        turn = await take_turn(self._run, self._agent, self._plan, message, self._steps, start, layer)
        await self._record(layer, attempt=turn.attempt, paths=turn.paths, tree=turn.tree_after, is_merged=not start)

    async def build_in_place(self, layer: str, tasks: Sequence[Task]) -> None:
        await self._turn(layer, tasks, None)

    def _folder(self, layer: str) -> Path:
        return self._run.project.worktrees / f"{self._run.state.feature}.{digest(layer)[:8]}"

    async def _repo_in(self, layer: str) -> Repo:
        return await Repo.open(Project(self._folder(layer) / self._run.project.prefix, self._run.project.env))

    async def build_apart(self, share: dict[str, list[Task]]) -> None:
        run, now = self._run, await self._run.snapshot()
        new = [layer for layer in share if not self.is_begun_apart(layer)]
        for layer in new:  # one at a time: git's own record of worktrees is not safe from races
            await remove_worktree(run.project, self._folder(layer))
            await add_worktree(run.project, self._folder(layer), None)
        await together(self._seed(layer, now) for layer in new)

        async def build(layer: str) -> None:
            if (work := self.work(layer)).seed and work.tree is None:
                seeded_at = (self._folder(layer) / ".git").stat().st_mtime
                await self._turn(layer, share[layer], Start(await self._repo_in(layer), work.seed, seeded_at))

        await together(map(build, share))
        await self._merge(list(share))

    async def _seed(self, layer: str, now: Snapshot) -> None:
        """Bring a worktree level with the user's working tree, uncommitted edits and all."""
        run, repo = self._run, await self._repo_in(layer)
        entries = await changed_entries(run.repo, await head_tree(run.repo), now.tree)
        await write_entries(repo, [entry for entry in entries if entry.path not in now.stand_ins])
        worktrees.bring(run.project, repo.project, run.policy.settings.worktree.bring)
        moved = Relocation(run.project.repository(), self._folder(layer))
        await worktrees.set_up(run, repo.project.root, commands_env(run.policy, moved))
        (self._folder(layer) / ".git").touch()  # ignored files that are newer than this are the agent's
        await self._record(layer, seed=(await take_snapshot(repo, {})).tree, tree=None)

    async def _edits(self, layer: str) -> list[tuple[Entry, Entry]]:
        """Each file that the layer's agent changed: as it found it, and as it left it."""
        repo, work = self._run.repo, self.work(layer)
        assert work.seed and work.tree
        pairs = zip(
            await changed_entries(repo, work.tree, work.seed),
            await changed_entries(repo, work.seed, work.tree),
            strict=True,
        )
        return [(old, new) for old, new in pairs if from_root(repo, new.path) in work.paths]

    async def _merge(self, layers: Sequence[str]) -> None:
        """All of the layers or none: at a conflict the user's files are left alone."""
        run, now = self._run, await self._run.snapshot()
        edits = {layer: await self._edits(layer) for layer in layers}
        wanted = {new.path for pairs in edits.values() for _, new in pairs}
        current = {entry.path: entry for entry in await run.repo.list_tree(now.tree) if entry.path in wanted}
        conflicts, large = [], set(now.stand_ins)
        for layer in layers:
            large |= (await take_snapshot(await self._repo_in(layer), {})).stand_ins.keys()
            for old, new in edits[layer]:
                ours = current.get(new.path) or Entry("0", "0" * len(new.blob), new.path)
                merged = None if new.path in large else await _merged(run.repo, old, ours, new)
                current[new.path] = merged or ours
                conflicts += [] if merged else [new.path]
        if conflicts:
            raise await self._keep_branches(edits, conflicts)
        await write_entries(run.repo, list(current.values()))
        for layer in layers:
            self._bring_back_ignored(layer)
            await self._record(layer, is_merged=True)
            await remove_worktree(run.project, self._folder(layer))

    def _ignored_work(self, layer: str) -> list[str]:
        """Source that git ignores is in no snapshot, and would be lost with the worktree."""
        return [path for path in self._run.state.ignored_work if (self._folder(layer) / path).is_file()]

    def _bring_back_ignored(self, layer: str) -> None:
        for path in self._ignored_work(layer):
            if not (target := self._run.project.repository() / path).exists():
                target.parent.mkdir(parents=True, exist_ok=True)
                shutil.copy2(self._folder(layer) / path, target)

    async def _keep_branches(self, edits: dict[str, list[tuple[Entry, Entry]]], conflicts: list[str]) -> PiceError:
        run, branches = self._run, []
        for layer, pairs in edits.items():
            branches.append(worktrees.branch_of(f"{run.state.feature} {layer}") + f"-{unique_stamp()[-4:]}")
            paths = [new.path for _, new in pairs if not file_kinds.bears_secrets(new.path)] + self._ignored_work(layer)
            message = f"{self._plan.title}: {layer}\n"
            await commit_paths((await self._repo_in(layer)).project, paths, message, new_branch=branches[-1])
            await remove_worktree(run.project, self._folder(layer))
        return PiceError(
            "merge-conflict",
            f"The layers' work conflicts in {some(conflicts)}, so none of it was merged into your files.",
            f"It is kept on {some(branches, 10)}. Merge those, or run this again to build the layers in turn.",
            conflicts=conflicts,
            branches=branches,
        )


async def _merged(repo: Repo, old: Entry, ours: Entry, theirs: Entry) -> Entry | None:
    if ours in (old, theirs):
        return theirs
    if all(side.mode.startswith("100") for side in (old, ours, theirs)):
        blob = await merged_blob(repo, old.blob, ours.blob, theirs.blob)
        return Entry(theirs.mode if ours.mode == old.mode else ours.mode, blob, ours.path) if blob else None
    return None
