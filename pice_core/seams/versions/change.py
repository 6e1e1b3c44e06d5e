"""Which versions a change set, and what they were before."""

from collections import Counter, defaultdict
from collections.abc import Iterator

from pice_core.seams.facts import Facts
from pice_core.seams.places import one_a_file
from pice_core.seams.problems import Problem
from pice_core.seams.regexes import regex
from pice_core.seams.versions.facts import Version

STANDS_APART = regex(r"(?:^|/)(?:examples?|samples?|docs?|website|templates|benchmarks?)/")
_VERBS = {"pin": "pins", "image": "runs", "ci": "tests with", "release": "is at"}


def _by_slot(facts: Facts, paths: set[str]) -> dict[tuple[str, ...], list[Version]]:
    slots: dict[tuple[str, ...], list[Version]] = defaultdict(list)
    for version in (version for path in sorted(paths) for version in facts.under(Version, path)):
        slots[version.subject, version.path, version.role, version.job].append(version)
    return slots


def _replacements(before: list[Version], now: list[Version]) -> Iterator[tuple[Version, Version | None]]:
    """Each that is new, with the nearest that is gone."""
    had, has = (Counter(version.wanted for version in versions) for versions in (before, now))
    gone = [version for version in before if had[version.wanted] > has[version.wanted]]
    for place, version in enumerate(now):
        is_in_place = len(before) == len(now) and before[place].wanted == version.wanted
        if has[version.wanted] > had[version.wanted] and not is_in_place:
            yield version, min(gone, key=lambda old: abs(old.line - version.line), default=None)


class Change:
    def __init__(self, facts: Facts, base: Facts):
        differing = {path for path, packed in facts.files.items() if packed != base.files.get(path)}
        before, now = _by_slot(base, differing), _by_slot(facts, differing)
        gone = base.files.keys() - facts.files.keys()
        moved = {(v.subject, v.role, v.wanted) for path in gone for v in base.under(Version, path)}
        renamed = {slot[:3]: versions for slot, versions in before.items() if slot not in now}  # a job was
        self._was: dict[Version, Version | None] = {}
        for slot, versions in now.items():
            for version, earlier in _replacements(before.get(slot) or renamed.get(slot[:3], []), versions):
                if (version.subject, version.role, version.wanted) not in moved:
                    self._was[version] = earlier
        self.versions = list(self._was)

    def touched(self, version: Version) -> bool:
        return version in self._was

    def earlier(self, version: Version) -> Version | None:
        """None for one that is new."""
        return self._was.get(version, version)


def _said(version: Version) -> str:
    note = f" ({version.note})" if version.note else ""
    verb = _VERBS.get(version.role, "asks for")
    return f"{version.path} {verb} {version.subject.partition(':')[2] or version.subject} {version.wanted}{note}"


def skew(one: Version, others: list[Version], *, is_sure: bool) -> Problem:
    """The message names the first of the others, and its places hold one of each file."""
    files = one_a_file(others)
    # One of each role comes first, since only a few places are shown.
    firsts = {other.role: other for other in reversed(files)}.values()
    files.sort(key=lambda other: other not in firsts)
    key = (one.subject, one.path, one.wanted, others[0].path, others[0].wanted)
    return Problem(key, f"{_said(one)}, but {_said(others[0])}.", one, files, "Move both to one version.", is_sure)
