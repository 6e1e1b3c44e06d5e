"""`commit`: only what passed goes in under pice's name."""

from typing import NamedTuple

from pice_core import events
from pice_core.errors import PiceError
from pice_core.evaluation import file_kinds
from pice_core.evaluation.change import masked, measure
from pice_core.evaluation.staleness import is_stale
from pice_core.gates.decisions import user_name
from pice_core.git.diff import changed_entries
from pice_core.git.history import commit_as_user, head_tree, staged_tree
from pice_core.git.repo import GitError
from pice_core.git.snapshot import Snapshot
from pice_core.phases import briefs
from pice_core.phases.errands.asking import ask, commits_section
from pice_core.results import Base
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
    """What is staged; or, with nothing staged, the tracked files' changes and the feature's new files."""
    repo = run.repo
    head, staged, now = await head_tree(repo), await staged_tree(repo), await run.snapshot()
    is_staged = staged != head
    tree = staged if is_staged else now.tree
    paths = [entry.path for entry in await changed_entries(repo, head, tree)]
    features = await _features_behind(run, set(paths))
    if not is_staged:
        own = {path for state in features for path in _files_of(run, state)} - now.stand_ins.keys()
        paths = [p for p in paths if p not in now.untracked or (p in own and not file_kinds.bears_secrets(p))]
    if not paths:
        raise PiceError("nothing-to-commit", "There is nothing to commit.", "`git add` any new file first.")

    trailers = []
    for state in features:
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
    forced = [trailer for trailer in trailers if trailer.startswith("Pice-Forced")]
    await run.emit(*(events.Audited("forced commit", user_name(run.project), f"{commit_id} {each}") for each in forced))
    return Committed(message, trailers, paths, commit_id)


def _files_of(run: Run, state: FeatureState) -> set[str]:
    evaluation = state.evaluation or state.previous
    names = [
        *(file.path for file in (evaluation.files if evaluation else [])),
        *(evaluation.renamed if evaluation else []),
        *filter(None, [state.plan_path]),
    ]
    return {run.project.prefix + name for name in names}


async def _features_behind(run: Run, paths: set[str]) -> list[FeatureState]:
    """This branch's features whose work is among `paths`, and has not been committed since they last ran."""
    features: list[FeatureState] = []
    summaries = [summary for summary in await run.journal.summaries() if summary.branch == run.state.branch]
    for summary in summaries[:_MOST_FEATURES]:
        state = await run.journal.state(summary.feature)
        # A verdict with no plan is set aside by any later one.
        if state is None or not (state.attempts or state.evaluation) or (features and not state.plan_path):
            continue
        files = _files_of(run, state) - {run.project.prefix + (state.plan_path or "")}
        try:
            since = await changed_entries(
                run.repo, state.head or await run.repo.text("mktree"), await head_tree(run.repo)
            )
        except GitError:  # the commit that it ran on is gone
            continue
        committed = {entry.path for entry in since}
        if (files & paths and not files & committed) if files else (state.attempts and not committed):
            features.append(state)
    return features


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
