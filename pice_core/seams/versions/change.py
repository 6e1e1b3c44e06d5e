"""Which versions a change set, and what they were before."""

from collections import Counter, defaultdict

from pice_core.seams.facts import Facts
from pice_core.seams.problems import Problem
from pice_core.seams.versions.facts import Version

_VERBS = {"pin": "pins", "image": "runs", "ci": "tests with", "release": "is at"}


def _slot(version: Version) -> tuple[str, ...]:
    return version.subject, version.path, version.role, version.job


class Change:
    def __init__(self, facts: Facts, base: Facts):
        differing = {path for path, packed in facts.files.items() if packed != base.files.get(path)}
        self._before: dict[tuple[str, ...], list[Version]] = defaultdict(list)
        now: dict[tuple[str, ...], list[Version]] = defaultdict(list)
        for slots, tree in ((self._before, base), (now, facts)):
            for version in (version for path in sorted(differing) for version in tree.under(Version, path)):
                slots[_slot(version)].append(version)
        gone = base.files.keys() - facts.files.keys()
        moved = {(v.subject, v.role, v.wanted) for path in gone for v in base.under(Version, path)}
        self._was: dict[Version, Version | None] = {}
        for slot, versions in now.items():
            before = self._before[slot] or [
                v for key, old in self._before.items() if key[:3] == slot[:3] and key not in now for v in old
            ]
            left = Counter(v.wanted for v in before) - Counter(v.wanted for v in versions)
            added = Counter(v.wanted for v in versions) - Counter(v.wanted for v in before)
            replaced = [version for version in before if version.wanted in left]
            for place, version in enumerate(versions):
                is_in_place = len(before) == len(versions) and before[place].wanted == version.wanted
                if (
                    version.wanted in added
                    and not is_in_place
                    and (version.subject, version.role, version.wanted) not in moved
                ):
                    self._was[version] = min(replaced, key=lambda old: abs(old.line - version.line), default=None)
        self.versions = list(self._was)

    def touched(self, version: Version) -> bool:
        return version in self._was

    def earlier(self, version: Version) -> Version | None:
        """None for one that is new."""
        return self._was.get(version, version)


def said(version: Version) -> str:
    note = f" ({version.note})" if version.note else ""
    verb = _VERBS.get(version.role, "asks for")
    return f"{version.path} {verb} {version.subject.partition(':')[2] or version.subject} {version.wanted}{note}"


def skew(one: Version, others: list[Version], *, is_sure: bool) -> Problem:
    """The message names the first of the others, and its places hold one of each file."""
    files = sorted({other.path: other for other in reversed(others)}.values(), key=others.index)
    # One of each role comes first, since only a few places are shown.
    firsts = {other.role: other for other in reversed(files)}.values()
    files.sort(key=lambda other: other not in firsts)
    key = (one.subject, one.path, one.wanted, others[0].path, others[0].wanted)
    return Problem(key, f"{said(one)}, but {said(others[0])}.", one, files, "Move both to one version.", is_sure)
