"""What a change is measured from."""

import asyncio
import re
from typing import NamedTuple

from pice_core.documents.problems import text_of
from pice_core.errors import PiceError
from pice_core.git.diff import changed_entries
from pice_core.git.repo import Repo, current_branch, split_z
from pice_core.results import Base, Pin
from pice_core.saving import save

_TRUNKS = ("main", "master", "trunk", "develop")
_IDENTITY = "%ae %at %s"  # what a commit keeps through a rebase
_MADE_HERE = re.compile(r"commit(?! \(merge\))|cherry-pick|revert|am\b|rebase.*\((?:reword|squash|fixup)\)")


class _Fork(NamedTuple):
    name: str
    commit: str
    distance: int  # commits from it to HEAD


async def _base_at(repo: Repo, commit: str, label: str) -> Base:
    return Base(tree=await repo.text("rev-parse", f"{commit}^{{tree}}"), commit=commit, label=label)


async def _is_shallow(repo: Repo) -> bool:
    return await repo.text("rev-parse", "--is-shallow-repository") == "true"


def _lacks_history(name: str) -> PiceError:
    return PiceError(
        "base-not-found",
        f"This shallow clone lacks the history that joins HEAD to {name}.",
        "Run `git fetch --unshallow origin '+refs/heads/*:refs/remotes/origin/*'`, or clone with `fetch-depth: 0`.",
    )


async def named_base(repo: Repo, ref: str) -> Base:
    commit = await repo.resolve(f"{ref}^{{commit}}") or await repo.resolve(f"origin/{ref}^{{commit}}")
    if commit and (fork := await repo.ask("merge-base", "HEAD", commit)):
        return await _base_at(repo, fork, f"the merge base with {ref}")
    if await _is_shallow(repo):
        raise _lacks_history(ref)
    problem = f"HEAD shares no history with {ref}." if commit else f"git knows no commit named {ref}."
    raise PiceError("base-not-found", problem, "Check the name, and `git fetch` it if it is on a remote.")


async def implicit_base(repo: Repo, pin: Pin | None) -> Base:
    head, branch = await asyncio.gather(repo.resolve("HEAD"), current_branch(repo.project))
    if pin and await _pin_applies(repo, pin, head, branch):
        return await _pinned_base(repo, pin, head, branch)
    if head is None:
        return Base(tree=await repo.text("mktree"), commit=None, label="nothing, as there is no commit yet")
    parents = await parent_branches(repo, branch)
    if forks := await _forks(repo, parents):
        return await _base_at(repo, forks[0].commit, f"the merge base with {forks[0].name}")
    if branch not in _TRUNKS and parents and await _is_shallow(repo):
        raise _lacks_history(parents[0])
    return await _base_at(repo, head, "HEAD")


async def _pin_applies(repo: Repo, pin: Pin, head: str | None, branch: str | None) -> bool:
    """Not on a branch that has nothing to do with the one where the plan was executed."""
    has_moved = pin.head is not None and pin.head != head and pin.branch != branch
    if has_moved and await repo.ask("merge-base", "HEAD", pin.head or "") != pin.head:
        return False
    return await repo.resolve(f"{pin.tree}^{{tree}}") is not None


async def parent_branches(repo: Repo, branch: str | None) -> list[str]:
    """The branches that this one may have left. A trunk has left none."""
    rows = await repo.text("for-each-ref", "--format=%(refname) %(symref:lstrip=3)", "refs/heads", "refs/remotes")
    refs = {ref: target for ref, _, target in (row.partition(" ") for row in rows.splitlines())}
    trunks = [*filter(None, refs.values()), *_TRUNKS]
    if branch in trunks:
        return []
    moves = await repo.ask("reflog", "--format=%gs", "HEAD") if branch else None
    left = re.findall(rf"^checkout: moving from (\S+) to {re.escape(branch or '')}$", moves or "", re.M)[-1:]
    created = await repo.ask("reflog", "--format=%gs", f"refs/heads/{branch}") if left else None
    # Only if it was cut from where the user stood, and not checked out from a remote or another branch.
    if not (created or "").endswith(("Created from HEAD", *(f"Created from {name}" for name in left))):
        left = []
    names = {ref: ref.split("/", 2 if ref.startswith("refs/heads/") else 3)[-1] for ref in refs}
    return [ref.split("/", 2)[2] for wanted in dict.fromkeys([*trunks, *left]) for ref in refs if names[ref] == wanted]


async def _forks(repo: Repo, names: list[str]) -> list[_Fork]:
    """Where HEAD left each of these branches, the nearest first."""

    async def fork(name: str) -> _Fork | None:
        commit = await repo.ask("merge-base", "HEAD", name)
        return _Fork(name, commit, int(await repo.text("rev-list", "--count", f"{commit}..HEAD"))) if commit else None

    return sorted(filter(None, await asyncio.gather(*map(fork, names))), key=lambda fork: fork.distance)


async def _shared_forks(repo: Repo, branch: str | None) -> list[_Fork]:
    """As `_forks`, for each branch through which other people's commits can arrive."""
    upstream = await repo.ask("rev-parse", "--abbrev-ref", "@{upstream}")
    return await _forks(repo, [*await parent_branches(repo, branch), *filter(None, [upstream])])


async def pin_tree(repo: Repo, tree: str, contract: str) -> Pin:
    """Record a snapshot as a feature's base, and copy what `git gc` might take from it into the store."""
    head, branch = await asyncio.gather(repo.resolve("HEAD"), current_branch(repo.project))
    forks = await _shared_forks(repo, branch) if head else []
    fork = forks[0].commit if forks else None
    # A fork is safe from gc. Without one, so is the first tree that was copied whole.
    record = repo.store / "whole-tree"
    safe = fork or text_of(record)
    revisions = f"{tree}\n" + (f"^{safe}^{{tree}}\n" if safe else "")
    packs = repo.store / "objects/pack"
    packs.mkdir(exist_ok=True)
    await repo.run("pack-objects", "--revs", "--quiet", "--window=0", str(packs / "pack"), stdin=revisions.encode())
    if not safe:
        save(record, tree.encode())
    return Pin(contract=contract, tree=tree, head=head, fork=fork, branch=branch)


async def _pinned_base(repo: Repo, pin: Pin, head: str | None, branch: str | None) -> Base:
    """The pinned tree, moved on by whatever has since arrived from other people."""
    label = "the tree when the plan was first executed"
    tree = pin.tree
    if pin.head and head != pin.head:
        own = await _own_commits(repo, {pin.branch, branch}, await parent_branches(repo, branch))
        # With no record of which commits are ours, those on the branch's upstream may well be.
        forks = await (
            _forks(repo, await parent_branches(repo, branch)) if own is None else _shared_forks(repo, branch)
        )
        for fork in reversed(forks):
            since = await repo.ask("merge-base", pin.head, fork.commit) or pin.fork
            if since is None or since == fork.commit:
                continue
            # A file that both sides changed keeps its old version: better to grade too much than too little.
            mine = await _paths_of(repo, own or set(), f"{since}..{fork.commit}")
            theirs = [entry for entry in await changed_entries(repo, since, fork.commit) if entry.path not in mine]
            tree = await repo.patched_tree(tree, theirs)
    if tree != pin.tree:
        return Base(tree=tree, commit=None, label=f"{label}, with other people's commits since")
    is_commit = pin.head and await repo.resolve(f"{pin.head}^{{tree}}") == tree
    return Base(tree=tree, commit=pin.head if is_commit else None, label=label)


async def _own_commits(repo: Repo, branches: set[str | None], parents: list[str]) -> set[str] | None:
    """The identities of the commits made on these branches in this clone; None if git kept no record."""
    rows: list[str] = []
    for branch in branches:
        ref = f"refs/heads/{branch}" if branch else "HEAD"
        rows += (await repo.ask("reflog", f"--format=%gs%x00{_IDENTITY}", ref) or "").splitlines()
    # The user's work on a side branch counts too, even once that branch has been deleted.
    user, stood_on = await repo.ask("config", "user.email"), None
    for row in (await repo.ask("reflog", f"--format=%gs%x00{_IDENTITY}", "HEAD") or "").splitlines():
        if moved := re.match(r"checkout: moving from (\S+) to", row):  # the newest come first
            stood_on = moved[1]
        elif stood_on not in parents and row.partition("\0")[2].startswith(f"{user} "):
            rows.append(row)
    return {row.partition("\0")[2] for row in rows if _MADE_HERE.match(row)} if rows else None


async def _paths_of(repo: Repo, own: set[str], span: str) -> set[str]:
    rows = (await repo.text("log", "--no-merges", f"--format=%H {_IDENTITY}", span)).splitlines()
    commits = [commit for commit, _, identity in (row.partition(" ") for row in rows) if identity in own]
    listing = ("diff-tree", "--stdin", "-r", "--root", "--no-commit-id", "--name-only", "-z")
    return set(split_z(await repo.run(*listing, stdin="\n".join([*commits, ""]).encode()))) if commits else set()
