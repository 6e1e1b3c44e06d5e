"""The frame around every run: its lock, its policy, its start and its end."""

import asyncio
import contextlib
import copy
from collections.abc import AsyncIterator
from itertools import takewhile

from pice_core import events
from pice_core.config.policy import Policy, PolicyFiles, load_policy
from pice_core.errors import PiceError
from pice_core.evaluation.assignments import check_layer_names
from pice_core.evaluation.guards.policy import review_policy
from pice_core.evaluation.guards.policy_watch import PolicyWatch
from pice_core.evaluation.options import Options
from pice_core.git.base import named_base
from pice_core.git.repo import Repo, current_branch
from pice_core.host.sandboxes.choice import choose_sandbox
from pice_core.host.sandboxes.container import started_box, with_boxed_agents
from pice_core.metrics.refresh import refresh_metrics
from pice_core.processes import end_marked, marked
from pice_core.project import Project
from pice_core.results import Base, Obstacle
from pice_core.run import Run
from pice_core.stamps import unique_stamp
from pice_core.state import INTERRUPTED, Observer
from pice_core.store.grades import GradeCache
from pice_core.store.journal import Journal
from pice_core.store.locks import feature_lock
from pice_core.store.origins import checkout_of

_CANCELLED = Obstacle(status="cancelled", message="The run was cancelled.", hint=INTERRUPTED.hint)


@contextlib.asynccontextmanager
async def open_run(
    project: Project,
    journal: Journal,
    feature: str,
    command: str,
    options: Options,
    observer: Observer | None,
) -> AsyncIterator[tuple[Run, Base | None]]:
    """Gives the run, and the base that --base named. A fault in the config is raised before anything is recorded."""
    run_id = f"r-{unique_stamp()}"
    project = copy.copy(project)
    path = {"PATH": with_boxed_agents(project, first=False)} if started_box(project) else {}
    project.env = marked(project.env, run_id) | path
    repo, branch = await asyncio.gather(Repo.open(project), current_branch(project))
    head, base = await repo.resolve("HEAD"), await named_base(repo, options.base) if options.base else None
    if base:
        await _require_same_root(repo, base)
    grades = GradeCache(project, journal, options.cache_dir, fresh=options.fresh)
    async with feature_lock(project.state_dir, feature, run_id):
        state = await journal.append(feature, lambda _: [])
        orphaned_run = state.run_id if state.running else None
        if orphaned_run:  # its owner was killed, and may have left an agent or a command at work
            await end_marked(orphaned_run)
            await PolicyWatch(project, journal).catch_up(ended=feature)
            state = await journal.append(feature, lambda _: [events.RunEnded(INTERRUPTED)])
        review = await review_policy(repo, journal, base, options.approve)
        policy = load_policy(PolicyFiles(project, review.overlay))
        check_layer_names(policy, options.layers)
        policy = await _redirect(policy, options)
        sandbox = await choose_sandbox(project, policy.settings, run_id, required=options.needs_sandbox)
        if sandbox and orphaned_run:
            await sandbox.sweep(orphaned_run)
        run = Run(run_id, state, repo, journal, policy, options.approve, grades, sandbox, observer)
        worktree = str(project.root) if project.is_worktree else None
        async with _recorded(run, events.RunStarted(run_id, command, branch, head, worktree)):
            yield run, base


async def _redirect(policy: Policy, options: Options) -> Policy:
    """Have agents and commands in a worktree load its code, and not the checkout's."""
    project, checkout = policy.project, checkout_of(policy.project)
    if checkout is project and not options.by_layer:
        return policy
    from pice_core.relocation.environment import agents_env, redirect

    project.env = {**project.env, **agents_env(project, checkout.repository())}
    return policy if checkout is project else await redirect(policy, checkout.repository())


async def _require_same_root(repo: Repo, base: Base) -> None:
    """Else removing a package's .pice/ would have it judged by no policy of its own."""
    project = repo.project
    for folder in takewhile(lambda folder: folder != project.root, [project.start, *project.start.parents]):
        name = (folder / ".pice").relative_to(project.repository()).as_posix()
        if await repo.resolve(f"{base.tree}:{name}"):
            message = f"The base has policy in {name}, and the change removes it."
            raise PiceError("policy-removed", message, "Restore it, or remove it in a change that a person reviews.")


@contextlib.asynccontextmanager
async def _recorded(run: Run, start: events.RunStarted) -> AsyncIterator[None]:
    task = asyncio.current_task()
    assert task is not None
    watcher = asyncio.create_task(_cancel_on_request(run, start.run_id, task))
    obstacle: Obstacle | None = None
    try:
        await run.emit(start)
        yield
    except PiceError as error:
        obstacle = Obstacle(status=error.status, message=error.message, hint=error.hint)
        raise
    except asyncio.CancelledError:
        obstacle = _CANCELLED
        if watcher.done() and task.uncancel() == 0:
            raise PiceError(obstacle.status, obstacle.message, obstacle.hint, exit_code=2) from None
        raise
    except BaseException as error:
        obstacle = Obstacle(status="error", message=f"{type(error).__name__}: {error}")
        raise
    finally:
        watcher.cancel()
        try:
            await run.providers.close(politely=obstacle is None)
        finally:
            try:
                await run.emit(events.RunEnded(obstacle))
                run.say(f"{start.command} ended: {obstacle.message if obstacle else run.state.outcome}")
                await _keep_records(run)
            finally:
                run.log.close()


async def _keep_records(run: Run) -> None:
    settings = run.policy.settings
    trouble = await refresh_metrics(run.project, run.journal, settings.metrics.db_path)
    if trouble is None and settings.telemetry.enabled:
        from pice_core.metrics.telemetry import report_run

        trouble = await report_run(run.project, settings, run.state)
    if trouble:
        await run.emit(events.Noted(trouble))


async def _cancel_on_request(run: Run, run_id: str, task: asyncio.Task[object]) -> None:
    feature = run.state.feature
    async for changed in run.journal.changes():
        state = await run.journal.state(feature) if feature in changed else None
        if state and state.run_id == run_id and state.cancel_requested:
            task.cancel()
            return
