"""Work done through pice beside work done without it, by what happened to each commit afterwards."""

import re
from collections.abc import Sequence
from pathlib import Path

import msgspec

from pice_core.evaluation.file_kinds import is_source
from pice_core.git.history import Commit, commit_count, recent_commits
from pice_core.git.repo import Repo

MOST_COMMITS = 2000
FOLLOW_UP_DAYS = 14
_PASSED = re.compile(r"^\s*Pice-Tree: [0-9a-f]{40}", re.M)  # a squash indents it
_REVERTS = re.compile(r"This reverts commit ([0-9a-f]{40})")
_FIX = re.compile(r"\b(?:(?:hot|bug)?fix(?:e[sd])?|regression)\b", re.I)


class Group(msgspec.Struct):
    commits: int = 0
    reverted: int = 0
    fixed_soon: int = 0


class Comparison(msgspec.Struct):
    total_commits: int
    coverage_pct: float
    with_pice: Group
    without_pice: Group


def _groups(commits: Sequence[Commit]) -> tuple[Group, Group]:
    """Over commits that change source, given the newest first. A fix counts against the last to touch its files."""
    reverted = {commit_id for commit in commits for commit_id in _REVERTS.findall(commit.message)}
    fixed: set[str] = set()
    last_to_touch: dict[str, Commit] = {}
    counted = [c for c in reversed(commits) if any(map(is_source, c.files)) and not _REVERTS.search(c.message)]
    for commit in counted:
        sources = list(filter(is_source, commit.files))
        if _FIX.search(commit.subject):
            earlier = filter(None, map(last_to_touch.get, sources))
            fixed.update(each.id for each in earlier if commit.time - each.time <= FOLLOW_UP_DAYS * 86400)
        last_to_touch |= dict.fromkeys(sources, commit)
    with_pice, without = Group(), Group()
    for commit in counted:
        group = with_pice if _PASSED.search(commit.message) else without
        group.commits += 1
        group.reverted += commit.id in reverted
        group.fixed_soon += commit.id in fixed
    return with_pice, without


def _coverage(root: Path) -> float:
    reports = (root / name for name in ("coverage/lcov.info", "target/coverage/lcov.info"))
    report = next((path for path in reports if path.is_file()), None)
    hits = re.findall(rb"^DA:\d+,(\d+)", report.read_bytes(), re.M) if report else []
    return round(100 * sum(int(times) > 0 for times in hits) / len(hits), 1) if hits else 0.0


async def compare(repo: Repo) -> Comparison:
    commits = await recent_commits(repo, MOST_COMMITS, with_files=True)
    return Comparison(await commit_count(repo), _coverage(repo.project.root), *_groups(commits))
