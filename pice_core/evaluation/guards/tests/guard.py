"""The test guard: a change that makes its own tests easier to pass goes to a person."""

import asyncio
import re
from collections.abc import Iterator, Sequence

from pice_core.evaluation.change import Change, from_root
from pice_core.evaluation.guards.tests.alarms import Alarm
from pice_core.evaluation.guards.tests.files import Revision, is_snapshot, is_test_file
from pice_core.evaluation.guards.tests.languages import language_of
from pice_core.evaluation.guards.tests.moves import Moves
from pice_core.evaluation.guards.tests.settings.loosening import loosened_settings
from pice_core.evaluation.guards.tests.settings.reading import holds_settings
from pice_core.evaluation.guards.tests.snapshots import changed_snapshots
from pice_core.git.diff import FileDiff
from pice_core.git.repo import Repo
from pice_core.git.snapshot import MAX_FILE_BYTES
from pice_core.layers.globs import matcher
from pice_core.results import Finding

_RUST_TEST = re.compile(r"#\[[^\]\n]{0,80}test")
_MAY_SWITCH_OFF_OTHERS = re.compile(
    r"\bonly\b|focus|\b[fF](?:[iI]t|[dD]escribe|[cC]ontext|When|specify|example|scenario)\b"
)


async def weakened_tests(repo: Repo, change: Change, may_change: Sequence[str]) -> list[Finding]:
    """`may_change` holds the globs of the files that the contract lets the change edit."""
    is_allowed = matcher(may_change)
    watched = [file for file in change.files if _is_watched(file.old_path) or _is_watched(file.path)]
    allowed = {file.path for file in watched if is_allowed(file.old_path)}
    if len(allowed) == len(watched):
        return []
    revisions = await _read(repo, watched)
    moves = await _moves(repo, change)
    alarms = await asyncio.to_thread(lambda: list(_alarms(revisions, change.files, moves)))
    alarms = [alarm for alarm in alarms if not alarm.if_in_base or await _is_in_base(repo, change, alarm.if_in_base)]
    alarms.sort(key=lambda alarm: (alarm.path, alarm.line))
    findings = (alarm.as_finding() for alarm in alarms if alarm.path not in allowed)
    return list({finding.id: finding for finding in findings}.values())


async def _is_in_base(repo: Repo, change: Change, word: str) -> bool:
    """In a Python file, or in the name of any."""
    if any(word in entry.path for entry in await repo.list_tree(change.base.tree)):
        return True
    return await repo.ask("grep", "-qF", "-e", word, change.base.tree, "--", ":/*.py") is not None


def _is_watched(path: str) -> bool:
    return not _is_installed(path) and (_may_hold_tests(path) or is_snapshot(path) or holds_settings(path))


def _is_installed(path: str) -> bool:
    return path.startswith("vendor/") or "node_modules/" in path


def _may_hold_tests(path: str) -> bool:
    is_code = language_of(path) is not None and not is_snapshot(path) and not _is_installed(path)
    return is_code and (is_test_file(path) or path.endswith(".rs"))


async def _read(repo: Repo, files: list[FileDiff]) -> list[Revision]:
    blobs = list({blob for file in files for blob in (file.old_blob, file.new_blob) if blob})
    sizes = await repo.blob_sizes(blobs) if any(file.is_binary for file in files) else {}
    texts = {blob: f"(a large file, {blob})" for blob, size in sizes.items() if size > MAX_FILE_BYTES}
    blobs = [blob for blob in blobs if blob not in texts]
    for blob, content in zip(blobs, await repo.read_blobs(blobs), strict=True):
        texts[blob] = (content or b"").decode("utf-8-sig", "backslashreplace").replace("\r\n", "\n")
    return [Revision(file, texts.get(file.old_blob or ""), texts.get(file.new_blob or "")) for file in files]


async def _moves(repo: Repo, change: Change) -> Moves:
    """The tree is listed only where a setting may follow a folder."""
    has_left = any(file.new_blob is None or file.path != file.old_path for file in change.files)
    if not has_left or not any(holds_settings(file.old_path) for file in change.files):
        return Moves(change.files)
    return Moves(change.files, [from_root(repo, entry.path) for entry in await repo.list_tree(change.snapshot.tree)])


def _alarms(revisions: list[Revision], files: list[FileDiff], moves: Moves) -> Iterator[Alarm]:
    settings = [r for r in revisions if holds_settings(r.diff.old_path) or holds_settings(r.diff.path)]
    yield from loosened_settings(settings, files, moves)
    yield from changed_snapshots([r for r in revisions if is_snapshot(r.diff.old_path) or is_snapshot(r.diff.path)])
    old = {diff.old_path: text for diff, text, _ in revisions if text and _holds_tests(diff.old_path, text)}
    new = {diff.path: text for diff, _, text in revisions if text and _holds_tests(diff.path, text)}
    if not old:  # tests that are all new weaken nothing, unless they keep others from running
        new = {p: text for p, text in new.items() if p.endswith("conftest.py") or _MAY_SWITCH_OFF_OTHERS.search(text)}
    if old or new:
        from pice_core.evaluation.guards.tests.comparison import compare_tests

        try:
            yield from compare_tests(old, new, files)
        except RecursionError:
            message = "The tests that changed are nested too deeply to be compared."
            yield from (Alarm("test_unreadable", message, path, 1, after=text) for path, text in new.items())


def _holds_tests(path: str, text: str) -> bool:
    return _may_hold_tests(path) and (is_test_file(path) or bool(_RUST_TEST.search(text)))
