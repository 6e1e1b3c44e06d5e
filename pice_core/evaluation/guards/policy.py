"""Nobody under review may change the rules of that review: not an agent, and not a pull request."""

import difflib
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field

from pice_core.config.policy import GUIDANCE_FILE, PolicyFiles, is_policy, load_layers
from pice_core.evaluation.change import Change
from pice_core.evaluation.guards.policy_watch import PolicyWatch, on_disk
from pice_core.gates.concerns import Concern, was_approved
from pice_core.git.diff import changed_entries
from pice_core.git.repo import Repo
from pice_core.results import Base, Finding, Severity, finding_id
from pice_core.run import Run
from pice_core.store.journal import Journal
from pice_core.text import some


@dataclass
class PolicyReview:
    overlay: dict[str, str | None] = field(default_factory=dict)  # what counts in place of the files on disk
    findings: list[Finding] = field(default_factory=list)
    concerns: list[Concern] = field(default_factory=list)
    accepted: list[Concern] = field(default_factory=list)  # approved, and so in force


def edit_of(name: str, old: str | None, new: str | None) -> str:
    before, after = ((text or "").splitlines() for text in (old, new))
    return "\n".join(difflib.unified_diff(before, after, f"a/{name}", f"b/{name}", lineterm=""))


async def review_policy(repo: Repo, journal: Journal, base: Base | None, approved: Collection[str]) -> PolicyReview:
    """`base` is the one that --base named, if any."""
    review = PolicyReview()

    async def hold_back(originals: Mapping[str, str | None], reason: str) -> None:
        edits = {
            n: edit_of(n, old, now) for n, old in sorted(originals.items()) if (now := on_disk(repo.project, n)) != old
        }
        if not edits:
            return
        shown = "\n".join(edits.values())
        findings = [_finding(name, "review", f"{reason} {name}.", edit) for name, edit in edits.items()]
        ids = [finding.id for finding in findings]
        concern = Concern("policy", "policy", f"{reason} {some(list(edits))}.", shown, shown, list(edits), ids)
        if concern.content in approved or await was_approved(journal, concern):
            review.accepted.append(concern)
        else:
            review.overlay |= originals
            review.findings += findings
            review.concerns.append(concern)

    watch = PolicyWatch(repo.project, journal)
    await hold_back(await watch.catch_up(), "An agent changed")
    if review.accepted and review.accepted[0].content not in approved:  # one given by hash has yet to be recorded
        await watch.release()
        review.accepted.clear()
    if base:
        at_base = await _changed_since(repo, base)
        for name, text in at_base.items():
            if text is not None:
                review.overlay[name] = text
                message = f"The commits under review change {name}; the base's version was used."
                review.findings.append(
                    _finding(name, "warn", message, edit_of(name, text, on_disk(repo.project, name)))
                )
        await hold_back({name: None for name, text in at_base.items() if text is None}, "The commits under review add")
    return review


def rewritten_graders(run: Run, change: Change) -> Concern | None:
    """A provider whose program is in the repository must not grade a change to itself until a person has read that."""
    commands = (table.command or () for table in run.policy.settings.providers.values())
    programs = {run.project.name_of((run.project.root / word).absolute()) for command in commands for word in command}
    if not (files := [file for file in change.files + change.own if file.path in programs]):
        return None
    names, shown = [file.path for file in files], "".join(file.patch for file in files)
    reason = f"The change rewrites a provider that would grade it: {some(names)}."
    return Concern("policy", "providers", reason, " ".join(str(file.new_blob) for file in files), shown, names)


def _finding(name: str, severity: Severity, message: str, edit: str) -> Finding:
    rule = "policy_changed"
    return Finding(
        id=finding_id(rule, name, edit),
        source="guard",
        rule=rule,
        severity=severity,
        message=message,
        path=name,
        detail=edit,
    )


async def texts_at(repo: Repo, tree: str, names: list[str]) -> dict[str, str | None]:
    blobs = await repo.read_blobs([f"{tree}:{repo.project.prefix}{name}" for name in names])
    texts = [None if blob is None else blob.decode("utf-8-sig", "replace").replace("\r\n", "\n") for blob in blobs]
    return dict(zip(names, texts, strict=True))


async def _changed_since(repo: Repo, base: Base) -> dict[str, str | None]:
    """The base's text of each policy file that differs in HEAD."""
    prefix = repo.project.prefix
    entries = [entry for entry in await changed_entries(repo, base.tree, "HEAD") if entry.path.startswith(prefix)]
    changed = {entry.path.removeprefix(prefix): entry.mode for entry in entries if "\n" not in entry.path}
    names = set(filter(is_policy, changed))
    if repo.project.name_of((repo.project.root / GUIDANCE_FILE).resolve()) in changed:
        names.add(GUIDANCE_FILE)  # it is often a link to CLAUDE.md
    if any(name.startswith(".pice") and mode in ("120000", "160000") for name, mode in changed.items()):
        names |= set(PolicyFiles(repo.project).names(None))  # a link can bring in files that no commit shows
    if not changed:
        return {}
    at_base = await texts_at(repo, base.tree, sorted(names))
    files = PolicyFiles(repo.project, at_base)
    contracts = [name for name in files.names(load_layers(files)) if name in changed and name not in names]
    return at_base | await texts_at(repo, base.tree, contracts)
