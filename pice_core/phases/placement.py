"""Where a feature's files are: the user's checkout, the worktree that it has, or a new one."""

from collections.abc import Iterable, Sequence
from itertools import chain, count
from pathlib import Path

from pice_core.config.policy import Policy, PolicyFiles, load_policy
from pice_core.documents.problems import read_text
from pice_core.errors import PiceError
from pice_core.evaluation.guards.policy import review_policy
from pice_core.evaluation.guards.policy_watch import PolicyWatch, on_disk
from pice_core.git.repo import Repo
from pice_core.git.worktrees import add_worktree, remove_worktree
from pice_core.phases.worktrees import branch_of, bring
from pice_core.project import Project
from pice_core.secrets.masking import Masker
from pice_core.stamps import digest
from pice_core.state import FeatureState
from pice_core.store.journal import Journal
from pice_core.store.locks import is_locked
from pice_core.store.origins import Origin, checkout_of, origin_of
from pice_core.text import printable


class Placement:
    def __init__(self, project: Project, journal: Journal):
        self._project = project
        self._journal = journal

    async def of(self, feature: str, *, in_worktree: bool = False, files: Sequence[Path] = ()) -> Project:
        """The feature's worktree if it has one, or if one is asked for. A new one is given `files`."""
        state = await self._journal.state(feature)
        home = self._project.at(state.worktree if state else None)
        if home.is_worktree:
            await self._refresh(home, feature)
            return home
        if not in_worktree:
            return home
        is_under_way = state is not None and state.pin is not None and state.standing != "passed"
        if state and is_under_way and not state.worktree:
            raise PiceError("already-executed", f"{feature} was begun in this working tree.", "Leave out --worktree.")
        return await self._new_worktree(feature, files, state.branch if state and is_under_way else None)

    async def of_unattended(self, feature: str, sketch: Path, todo: str, *, in_worktree: bool) -> Project:
        """All unattended work has one id. New work after a pass leaves the old worktree, and its branch, alone."""
        state, files = await self._journal.state(feature), [self._project.root / todo]
        if not (state and state.worktree and state.standing == "passed" and self._is_new_work(state, sketch, todo)):
            return await self.of(feature, in_worktree=in_worktree, files=files)
        is_wanted = in_worktree and not self._project.is_worktree
        return await self._new_worktree(feature, files, None) if is_wanted else self._project

    def _is_new_work(self, state: FeatureState, sketch: Path, todo: str) -> bool:
        old = self._project.at(state.evaluation.worktree if state.evaluation else state.worktree)
        if text := printable(read_text(sketch, self._project.name_of(sketch)) or "").strip():
            settings = load_policy(PolicyFiles(old)).settings
            if Masker.of(old, settings.checks.env).text(text).strip() != state.request:
                return True
        origin, own = origin_of(old), on_disk(self._project, todo)
        return bool(origin and own and own != on_disk(old, todo) and digest(own) != origin.brought.get(todo))

    async def _new_worktree(self, feature: str, files: Sequence[Path], begun_on: str | None) -> Project:
        """From HEAD, on a branch whose name is free; or on `begun_on`, if that outlived the feature's worktree."""
        from pice_core.relocation.environment import generated_modules

        project, repo = self._project, await Repo.open(self._project)
        is_resumed = begun_on is not None and await repo.resolve(f"refs/heads/{begun_on}") is not None
        policy = await self._trusted_policy(project)
        for suffix in chain([""], (f"-{number}" for number in count(2))):
            folder = project.worktrees / f"{feature}{suffix}"
            branch = begun_on if begun_on and is_resumed else branch_of(feature) + suffix
            if folder.exists() and not is_resumed and await self._is_unused(folder, feature, repo):
                worktree = Project(folder / project.prefix, project.env)
                break
            if not folder.exists() and (is_resumed or not await repo.resolve(f"refs/heads/{branch}")):
                await remove_worktree(project, folder)  # git may know of one that was deleted by hand
                worktree = await add_worktree(project, folder, branch, is_new=not is_resumed)
                break
        own = [project.name_of(path) for path in files if path.is_file() and path.is_relative_to(project.root)]
        own = [name for name in own if not (is_resumed and (worktree.root / name).exists())]
        _furnish(worktree, Origin(feature, str(project.root)), policy, [*policy.texts, *own])
        bring(project, worktree, await generated_modules(repo))
        return worktree

    async def _is_unused(self, folder: Path, feature: str, repo: Repo) -> bool:
        """Made for a run that stopped before any work, such as for want of a login."""
        worktree, state = Project(folder / self._project.prefix, self._project.env), await self._journal.state(feature)
        origin = origin_of(worktree) if (folder / ".git").exists() else None
        if not origin or origin.feature != feature:
            return False
        is_judged = state and state.evaluation and state.evaluation.worktree == str(worktree.root)
        return not is_judged and await (await Repo.open(worktree)).resolve("HEAD") == await repo.resolve("HEAD")

    async def _refresh(self, worktree: Project, feature: str) -> None:
        """Errors send the user to .pice/ in their own checkout, so what they change there must arrive."""
        origin, checkout = origin_of(worktree), checkout_of(worktree)
        if origin is None or checkout is worktree or is_locked(worktree.state_dir, feature):
            return
        await PolicyWatch(worktree, self._journal).catch_up()  # or a killed run's agent would be blamed for it
        policy = await self._trusted_policy(checkout)
        _furnish(worktree, origin, policy, [n for n in {*policy.texts, *origin.brought} if n.startswith(".pice/")])

    async def _trusted_policy(self, checkout: Project) -> Policy:
        """Without an agent's edits that no person has approved, which in a worktree would pass for the user's."""
        review = await review_policy(await Repo.open(checkout), self._journal, None, ())
        return load_policy(PolicyFiles(checkout, review.overlay))


def _furnish(worktree: Project, origin: Origin, policy: Policy, names: Iterable[str]) -> None:
    """Bring those of the files that the checkout has changed since they were last brought."""
    from pice_core.relocation.environment import environments_to_bring

    checkout = policy.project
    for name in (name for name in names if not name.startswith(("/", ".."))):
        is_gone = name in origin.brought and name not in policy.texts
        text, copy = None if is_gone else policy.texts.get(name, on_disk(checkout, name)), worktree.root / name
        if text is None:
            copy.unlink(missing_ok=True)
            origin.brought.pop(name, None)
        elif origin.brought.get(name) != digest(text):
            if on_disk(worktree, name) != text:
                copy.parent.mkdir(parents=True, exist_ok=True)
                copy.unlink(missing_ok=True)
                copy.write_text(text, encoding="utf-8")
            origin.brought[name] = digest(text)
    globs = [*policy.settings.worktree.bring, *environments_to_bring(policy, worktree)]
    bring(checkout, worktree, [glob for glob in globs if glob not in origin.globs])
    origin.globs = sorted({*origin.globs, *globs})
    origin.save(worktree)
