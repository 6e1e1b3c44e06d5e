"""Files that are in the working tree, where commands can use them, and not in its snapshot."""

import contextlib
import os
import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from pice_core.evaluation import file_kinds
from pice_core.evaluation.change import IN_LFS, Change, from_root, shown
from pice_core.git.snapshot import Snapshot, ignore_rules
from pice_core.results import Finding, NotGraded, finding_id
from pice_core.run import Run
from pice_core.store.by_products import by_products

_PRIVATE_RULES = "info/exclude"
_MOST_FINDINGS, _MOST_LOOKED_AT = 20, 2000
_INSTALLED = re.compile(
    r"(?:^|/)(?:\.[^/]+|vendor|deps|_build|tmp|Pods|site-packages|(?:__)?generated(?:__)?)/|\.d\.ts$"
)


def could_hide_source(snapshot: Snapshot) -> list[str]:
    """The ignored files that are source, and the ignored folders, but for what tools leave behind."""
    paths = (path for path in snapshot.ignored if path.endswith("/") or file_kinds.is_source(path))
    return [path for path in paths if path == shown(path) and not file_kinds.is_tool_output(path)]


def written_while_ignored(top: Path, snapshot: Snapshot, since: float) -> list[str]:
    """Ignored source that was written after `since`, outside the folders where builds and installers write."""

    def is_own(path: str) -> bool:
        is_made = file_kinds.is_in_output_folder(path) or file_kinds.is_tool_output(path) or _INSTALLED.search(path)
        return not is_made and not (top / path / "pyvenv.cfg").exists()

    def files_in(path: str) -> Iterator[str]:
        if not path.endswith("/"):
            yield path
            return
        with contextlib.suppress(OSError):
            for entry in os.scandir(top / path):
                if is_own(inner := path + entry.name + "/" * entry.is_dir(follow_symlinks=False)):
                    yield from files_in(inner)

    def is_in_a_venv(path: str) -> bool:  # one that ignores itself is listed piece by piece
        return (top / Path(path).parent / "pyvenv.cfg").exists()

    entries = (path for path in could_hide_source(snapshot) if is_own(path) and not is_in_a_venv(path))
    files = (file for path in entries for file in islice(files_in(path), _MOST_LOOKED_AT))
    return [f for f in files if file_kinds.is_source(f) and f == shown(f) and (top / f).lstat().st_mtime >= since]


async def unseen_files(run: Run, change: Change) -> tuple[list[NotGraded], list[Finding]]:
    """Source that is hidden along with the change goes to a gate."""
    root, snapshot, pin = run.project.repository(), change.snapshot, run.state.pin
    made = [
        path for path in await by_products(run.journal) if path not in snapshot.untracked and (root / path).exists()
    ]
    listed = [NotGraded(from_root(run.repo, p), "made by a command") for p in made if not file_kinds.is_tool_output(p)]
    findings: list[Finding] = []
    is_ignored = tuple(snapshot.ignored)
    by_agents = [path for path in run.state.ignored_work if path.startswith(is_ignored) and (root / path).exists()]
    in_lfs = [file.path for file in change.not_graded if file.reason == IN_LFS and file_kinds.is_source(file.path)]
    findings += [_hidden(name, "Git LFS keeps this source from graders.") for name in in_lfs]
    for path, hider in (
        dict.fromkeys(by_agents[:_MOST_FINDINGS], "an ignore rule") | await _hiders(run, change)
    ).items():
        name = from_root(run.repo, path)
        if name.startswith((".pice", ".claude", ".codex")):
            continue
        listed.append(NotGraded(name, f"hidden by {hider}"))
        # With no record of what came before, a private rule is taken for the user's own.
        if path in by_agents or (path not in pin.hidden if pin else not hider.endswith(_PRIVATE_RULES)):
            findings.append(_hidden(name, f"Commands can use this, but {hider} hides it from graders and from git."))
    return listed, findings[:_MOST_FINDINGS]


def _hidden(name: str, message: str) -> Finding:
    return Finding(finding_id("file_hidden", name, ""), "guard", "file_hidden", "review", message, name)


async def _hiders(run: Run, change: Change) -> dict[str, str]:
    """Each path that is hidden by a rule which no diff shows, or which this change adds; and that rule's file."""
    repo, ignored = run.repo, set(change.snapshot.ignored)
    new_rules = {
        (run.project.prefix + file.path, number)
        for file in change.files
        if file.path.endswith(".gitignore")
        for hunk in file.hunks()
        for number, _ in hunk.added_lines()
    }
    private = repo.excludes.read_bytes().splitlines() if repo.excludes.exists() else []
    has_private_rules = any(rule.strip() and not rule.startswith(b"#") for rule in private)
    if not (new_rules or has_private_rules or any(path.endswith(".gitignore") for path in ignored)):
        return {}
    hiders = {}
    for path, rule in (await ignore_rules(repo, could_hide_source(change.snapshot))).items():
        if rule.file.endswith(_PRIVATE_RULES):
            hiders[path] = f".git/{_PRIVATE_RULES}"
        # Ignoring a whole folder is what builds and virtual environments call for.
        elif (
            not path.endswith("/")
            and not file_kinds.is_in_output_folder(path)
            and (rule in new_rules or rule.file in ignored)
        ):
            hiders[path] = shown(from_root(repo, rule.file))
    return hiders
