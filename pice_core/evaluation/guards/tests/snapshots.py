"""Snapshots and golden files are expected values kept outside the test."""

import difflib
import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from pice_core.evaluation.guards.tests.alarms import Alarm
from pice_core.evaluation.guards.tests.files import Revision

_HEADING = re.compile(r"^(?:exports\[`(.*)`\] = |# name: (.*)$)", re.M)  # Jest, Vitest and node:test; syrupy
_PROVENANCE = re.compile(r"\A---\n.*?^---\n", re.S | re.M)  # insta's, which holds line numbers
_MAX_COMPARED_LINES = 2000


class _Snapshot(NamedTuple):
    name: str
    line: int
    body: str


def changed_snapshots(revisions: list[Revision]) -> Iterator[Alarm]:
    """One that is kept under another name, or in another file, has not changed."""
    now = {each.diff.path: _snapshots(each.new) for each in revisions}
    earlier = {each.diff.path: _snapshots(each.old) for each in revisions}
    arrivals: Counter[str] = Counter()
    for path, snapshots in now.items():
        arrivals.update(snapshot.body for name, snapshot in snapshots.items() if name not in earlier[path])
    for path, snapshots in earlier.items():
        # Snapshots of one test are numbered, so adding one renames those after it.
        kept = Counter((_test_of(snapshot), snapshot.body) for snapshot in now[path].values())
        for old in snapshots.values():
            if kept[_test_of(old), old.body] > 0:
                kept[_test_of(old), old.body] -= 1
            elif old.name not in now[path] and arrivals[old.body] > 0:
                arrivals[old.body] -= 1
            else:
                yield _alarm(path, old, now[path].get(old.name))


def _test_of(snapshot: _Snapshot) -> str:
    return snapshot.name.rstrip("0123456789. ")


def _snapshots(text: str | None) -> dict[str, _Snapshot]:
    if text is None:
        return {}
    headings = list(_HEADING.finditer(text))
    if not headings:
        body = _PROVENANCE.sub("", text)
        return {"": _Snapshot("", text.count("\n") - body.count("\n") + 1, body.rstrip())}
    found, line, done = {}, 1, 0
    for heading, end in zip(headings, [*(each.start() for each in headings[1:]), len(text)], strict=True):
        line, done = line + text.count("\n", done, heading.start()), heading.start()
        name = heading[1] or heading[2] or ""
        found[name] = _Snapshot(name, line, text[heading.end() : end].rstrip())
    return found


def _alarm(path: str, old: _Snapshot, new: _Snapshot | None) -> Alarm:
    subject = f"The snapshot `{old.name}`" if old.name else "This snapshot"
    if new is None:
        return Alarm("snapshot_changed", f"{subject} was deleted.", path, old.line, old.body)
    before, after = old.body.split("\n"), new.body.split("\n")
    same = next(
        (n for n, (a, b) in enumerate(zip(before, after, strict=False)) if a != b), min(len(before), len(after))
    )
    before, after = before[same:], after[same:]
    if max(len(before), len(after)) <= _MAX_COMPARED_LINES:
        edits = [step for step in difflib.SequenceMatcher(None, before, after).get_opcodes() if step[0] != "equal"]
        before = [line for _, start, end, _, _ in edits for line in before[start:end]]
        after = [line for _, _, _, start, end in edits for line in after[start:end]]
    return Alarm("snapshot_changed", f"{subject} changed.", path, new.line + same, "\n".join(before), "\n".join(after))
