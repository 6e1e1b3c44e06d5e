"""`commit`: only what passed goes in under pice's name."""

import contextlib
from typing import NamedTuple

from pice_core import events
from pice_core.errors import PiceError
from pice_core.evaluation import file_kinds
from pice_core.evaluation.change import masked, measure
from pice_core.evaluation.staleness import is_stale
from pice_core.gates.decisions import user_name
from pice_core.git.diff import changed_entries
from pice_core.git.history import commit_as_user, head_tree, staged_tree, undo_commit
from pice_core.git.repo import GitError
from pice_core.git.snapshot import Snapshot
from pice_core.phases import briefs
from pice_core.phases.errands.asking import ask, commits_section
from pice_core.phases.features import features_here
from pice_core.results import Base, Evaluation
from pice_core.run import Run
from pice_core.state import FeatureState
from pice_core.text import some

_MAX_DIFF_CHARS = 60_000
_MOST_FEATURES = 20


class Committed(NamedTuple):
    message: str
    trailers: list[str]
    files: list[str]
    id: str | None  # None for a dry run


async def commit(run: Run, message: str | None, *, dry_run: bool, force: bool) -> Committed:
    """What is staged; or, with nothing staged, the feature's files; or, with no feature, the tracked files' changes."""
    repo = run.repo
    head, staged, now = await head_tree(repo), await staged_tree(repo), await run.snapshot()
    is_staged = staged != head
    tree = staged if is_staged else now.tree
    paths = [entry.path for entry in await changed_entries(repo, head, tree)]
    features = await _features_behind(run, set(paths), now)
    if not is_staged and features:  # the user's other edits were not judged, and stay out
        own = {path for _, files in features for path in files} | {
            run.project.prefix + (s.plan_path or "") for s, _ in features
        }
        paths = [path for path in paths if path in own and not (path in now.untracked and path in now.stand_ins)]
    elif not is_staged:
        paths = [path for path in paths if path not in now.untracked]
    if not paths:
        raise PiceError("nothing-to-commit", "There is nothing to commit.", "`git add` any new file first.")

    trailers = []
    for state, _ in features:
        trailers += [f"Pice-Plan: {state.plan_path}"] if state.plan_path else []
        if (objection := await _objection(run, state, now, tree)) is None and state.evaluation:
            trailers.append(f"Pice-Tree: {state.evaluation.tree}")
        elif force:
            trailers.append(f"Pice-Forced: {state.feature} {objection}")
        else:
            hint = f"Pass it with `pice evaluate{f' {state.feature}' if state.plan_path else ''}`, or use --force."
            raise PiceError("not-passed", f"{state.feature} {objection}.", hint, feature_id=state.feature)

    message = (await _write_message(run, head, now._replace(tree=tree), paths) if message is None else message).strip()
    if not message:
        raise PiceError("empty-message", "The commit message is empty.", "Give one with -m.")
    if dry_run:
        return Committed(message, trailers, paths, None)
    commit_id = await commit_as_user(repo, message, trailers, [] if is_staged else paths)
    if any(trailer.startswith("Pice-Tree") for trailer in trailers):
        await _undo_if_rewritten(run, head, tree, paths)
    forced = [trailer for trailer in trailers if trailer.startswith("Pice-Forced")]
    await run.emit(*(events.Audited("forced commit", user_name(run.project), f"{commit_id} {each}") for each in forced))
    return Committed(message, trailers, paths, commit_id)


async def _differing(run: Run, old: str, new: str) -> set[str]:
    return {entry.path for entry in await changed_entries(run.repo, old, new)}


def _judged_paths(run: Run, evaluation: Evaluation) -> set[str]:
    return {run.project.prefix + name for name in (*(file.path for file in evaluation.files), *evaluation.renamed)}


async def _uncommitted_files(run: Run, state: FeatureState, now: Snapshot, later: list[FeatureState]) -> set[str]:
    """The feature's files that no commit has touched since it was last judged."""
    if evaluation := state.evaluation:
        files, head = _judged_paths(run, evaluation), evaluation.head
    elif state.pin:
        files, head = await _differing(run, state.pin.tree, now.tree), state.head
        for judged in filter(None, (each.evaluation for each in later if each.pin)):  # their own agents' work
            files -= _judged_paths(run, judged) - await _differing(run, state.pin.tree, judged.base.tree)
    else:
        return set()
    since = await _differing(run, head or await run.repo.text("mktree"), await head_tree(run.repo))
    return {path for path in files if not file_kinds.bears_secrets(path)} - since


async def _features_behind(run: Run, paths: set[str], now: Snapshot) -> list[tuple[FeatureState, set[str]]]:
    """This branch's features that have uncommitted work among `paths`, each with those files."""
    features: list[tuple[FeatureState, set[str]]] = []
    for summary in (await features_here(run.repo, await run.journal.summaries()))[:_MOST_FEATURES]:
        state = await run.journal.state(summary.feature)
        if state is None or (features and not state.plan_path):  # a verdict with no plan gives way to any later one
            continue
        with contextlib.suppress(GitError):  # the commit that it ran on may be gone
            if files := await _uncommitted_files(run, state, now, [later for later, _ in features]) & paths:
                features.append((state, files))
    return features


async def _undo_if_rewritten(run: Run, head: str, tree: str, paths: list[str]) -> None:
    """A hook that edits and stages files would put code that nobody judged under the trailer."""
    committed = await head_tree(run.repo)
    differing = await _differing(run, tree, committed)
    touched = {*paths, *await _differing(run, head, committed)}
    if rewritten := sorted(
        path for path in differing & touched if file_kinds.is_authored(path) and not file_kinds.is_plan(path)
    ):
        await undo_commit(run.repo)
        message = (
            f"A git hook rewrote {some(rewritten)} after the verdict, so the commit was undone. Its edits are kept."
        )
        raise PiceError("not-passed", message, "Run `pice evaluate`, and commit again.")


async def _objection(run: Run, state: FeatureState, now: Snapshot, tree: str) -> str | None:
    evaluation = state.evaluation
    if evaluation is None or state.status != "passed":
        is_partial = evaluation is not None and state.outcome == "passed"
        return "has only a partial verdict" if is_partial else f"has not passed: it is {state.status}"
    if await is_stale(run.repo, evaluation, now):
        return "has a stale verdict: the working tree has changed since"
    judged = {run.project.prefix + file.path for file in evaluation.files if not file_kinds.bears_secrets(file.path)}
    differing = [entry.path for entry in await changed_entries(run.repo, evaluation.tree, tree)]
    if unlike := [
        p
        for p in differing
        if p not in now.stand_ins and (p in judged or (file_kinds.is_source(p) and p not in now.untracked))
    ]:
        return f"passed with {some(unlike)} other than as staged"
    return None


async def _write_message(run: Run, head: str, snapshot: Snapshot, paths: list[str]) -> str:
    change = await measure(run.repo, Base(head, None, "HEAD"), snapshot, None)
    shown = [file for file in change.graded if run.project.prefix + file.path in set(paths)]
    share = max(_MAX_DIFF_CHARS // max(len(shown), 1), 300)  # to describe a change, the start of each file will do
    diff = "\n".join(file.patch[:share] for file in masked(shown, run.masker))[:_MAX_DIFF_CHARS]
    files = briefs.section("The files", some(paths, 200))
    return await ask(run, "commit", [await commits_section(run, 5), files, briefs.section("The diff", diff)])
