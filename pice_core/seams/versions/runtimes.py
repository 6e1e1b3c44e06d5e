"""A runtime or a server whose version a change moved away from the rest of its program."""

import posixpath
from collections.abc import Iterator
from enum import IntEnum
from functools import cache

from pice_core.seams.facts import Facts, Package, is_within
from pice_core.seams.problems import Problem
from pice_core.seams.regexes import regex
from pice_core.seams.versions.change import STANDS_APART, Change, skew
from pice_core.seams.versions.facts import PinnedByFile, Version
from pice_core.seams.versions.ranges import Numbers, allows, numbers

# How many parts of a version tell one release line from the next.
_RUNTIMES = {"node": 1, "java": 1, "bun": 1, "python": 2, "go": 2, "ruby": 2, "php": 2, "rust": 2}
_TOOLS = {"npm:pnpm": 1, "npm:yarn": 1, "pypi:poetry": 1}
_SERVERS = {"postgres": 1, "mysql": 2, "mariadb": 1, "redis": 1, "mongo": 1, "elasticsearch": 1}
PARTS_OF_A_LINE = _RUNTIMES | _TOOLS | _SERVERS
_LANGUAGES = dict.fromkeys(("node", "bun", "npm:pnpm", "npm:yarn"), "javascript") | {"pypi:poetry": "python"}
_HOLDS_DOCKERFILES = regex(r"(?i)docker|container|deploy|build|infra|ops|compose|images?\b|packaging")
_BY_THE_WAY = regex(r"devcontainer|gitpod|docs|lint|codeql|translat|crowdin|i18n|copilot|stale|label|deprecated|legacy")
_BUILT_FOR_ONE_LINE = ("python", "ruby", "php")  # what one stage installs works in no other release line


class _Closeness(IntEnum):
    SEPARATE = 0
    SHARED = 1  # one of the two may speak for several programs
    ONE_PROGRAM = 2


def _numbers(version: Version) -> Numbers:
    found = numbers(version.wanted)
    return found[1:] if version.subject == "java" and found[:1] == (1,) else found


def _line(version: Version) -> Numbers:
    return _numbers(version)[: PARTS_OF_A_LINE[version.subject]]


def _agree(one: Version, other: Version) -> bool:
    if one.role == other.role == "manifest":
        return any(allows(a.wanted, _numbers(b)) is not False for a, b in ((one, other), (other, one)))
    if "manifest" in (one.role, other.role):
        wanted, used = (one, other) if one.role == "manifest" else (other, one)
        return allows(wanted.wanted, _numbers(used)) is not False
    return all(mine == theirs for mine, theirs in zip(_line(one), _line(other), strict=False))


class Runtime:
    def __init__(self, facts: Facts, change: Change, versions: list[Version]):
        self._facts, self._change, self._versions = facts, change, versions
        subject = versions[0].subject
        language = _LANGUAGES.get(subject, subject)
        self._packages = {posixpath.dirname(p.path) for p in facts.of(Package) if p.language == language}
        self._home = cache(self._find_home)
        self._programs = {self._home(version) for version in versions if version.role != "ci"}
        self._with_own_image = {self._home(version) for version in versions if version.role == "image"}

    def _find_home(self, version: Version) -> str:
        """The folder of the program that it speaks of."""
        if apart := STANDS_APART.search(version.path):
            return posixpath.dirname(version.path) if version.role != "ci" else version.folder or apart[0]
        folder = version.folder if version.role == "ci" else posixpath.dirname(version.path)
        if version.role in ("ci", "pin") and any(is_within(package, folder) for package in self._packages):
            return folder
        is_in_a_package = any(is_within(folder, package) for package in self._packages)
        if version.job == "FROM" and not is_in_a_package and not _HOLDS_DOCKERFILES.search(folder):
            return folder
        while folder and folder not in self._packages:
            if folder in self._facts.packages and version.subject not in _SERVERS and version.role != "ci":
                break  # a program in another language, which builds a part of itself with this
            folder = posixpath.dirname(folder)
        return folder

    def _closeness(self, one: Version, other: Version) -> _Closeness:
        wide, narrow = sorted((one, other), key=lambda version: len(self._home(version)))
        outer, inner = self._home(wide), self._home(narrow)
        if outer == inner:
            return _Closeness.ONE_PROGRAM
        if not is_within(inner, outer) or STANDS_APART.search(f"{inner}/"):
            return _Closeness.SEPARATE
        if len(self._programs - {outer}) == 1 and outer not in self._packages:
            return _Closeness.ONE_PROGRAM
        if inner in self._with_own_image:
            return _Closeness.SEPARATE if wide.role == "image" else _Closeness.SHARED
        return _Closeness.ONE_PROGRAM if narrow.role == "manifest" != wide.role else _Closeness.SHARED

    def problems(self) -> Iterator[Problem]:
        cited: set[Version] = set()
        for version in (each for each in self._versions if self._change.touched(each) and each not in cited):
            related = [other for other in self._versions if other != version and self._closeness(version, other)]
            conflicts = [(weight, other) for other in related if (weight := self._conflict(version, other, related))]
            conflicts.sort(key=lambda conflict: (conflict[0] != "fail", conflict[1].role != "manifest"))
            if conflicts:
                cited |= {
                    other for other in self._versions if other.path == version.path and other.wanted == version.wanted
                }
                cited |= {other for _, other in conflicts}
                yield skew(version, [other for _, other in conflicts], is_sure=conflicts[0][0] == "fail")

    def _conflict(self, version: Version, other: Version, related: list[Version]) -> str:
        """`fail`, `warn`, or nothing, for one that the change set."""
        is_close = self._closeness(version, other) is _Closeness.ONE_PROGRAM
        earlier, others_earlier = self._change.earlier(version), self._change.earlier(other)
        if _agree(version, other):
            return self._by_patch(version, other) if is_close else ""
        had_agreed = _agree(earlier, others_earlier) if earlier and others_earlier else None
        if "manifest" in (version.role, other.role):
            if had_agreed is False or (version.role == other.role and not had_agreed) or not (had_agreed or is_close):
                return ""
            is_aside = any(_BY_THE_WAY.search(f"{each.path} {each.job}") for each in (version, other))
            return "fail" if is_close and not is_aside and version.role != other.role else "warn"
        if self._is_covered(version, other, related):
            return ""
        if not had_agreed:
            return "warn" if is_close and self._strays(version, earlier, other, related) else ""
        return "fail" if is_close and self._breaks(version, other) else "warn"

    def _by_patch(self, version: Version, other: Version) -> str:
        """Bundler refuses any Ruby but the very one in the file that the Gemfile names."""
        pin, used = (version, other) if version.role == "pin" else (other, version)
        if version.subject != "ruby" or pin.role != "pin" or used.role == "manifest":
            return ""
        exact = [_numbers(each) for each in (pin, used)]
        before = [self._change.earlier(each) for each in (pin, used)]
        had_agreed = before[0] and before[1] and _numbers(before[0]) == _numbers(before[1])
        is_named = self._facts.under(PinnedByFile, posixpath.join(posixpath.dirname(pin.path), "Gemfile"))
        return "fail" if is_named and had_agreed and len(exact[0]) == len(exact[1]) and exact[0] != exact[1] else ""

    def _is_covered(self, version: Version, other: Version, related: list[Version]) -> bool:
        """By the rest of a matrix, by another job, or by a change that moved all the places that matter."""

        if version.role == "ci":
            if _BY_THE_WAY.search(f"{version.path} {version.job}"):
                return True
            matrix = self._matrix(version)
            is_one_of_several = other.role == "ci" and max(len(matrix), len(self._matrix(other))) > 1
            if is_one_of_several or any(_agree(entry, other) for entry in matrix):
                return True
        along = [each for each in related if each.role != "manifest" and _agree(version, each)]
        if other.role == "ci" != version.role and any(each.role == "ci" for each in along):
            return True
        moved = {each.role for each in along if self._change.touched(each) and each.path != version.path}
        is_one_of_many = other.role == "ci" or (other.role == "image" and not other.job)
        return bool(
            moved and (_BY_THE_WAY.search(other.path) or (is_one_of_many and other.role in {version.role, *moved}))
        )

    def _matrix(self, entry: Version) -> list[Version]:
        """Where jobs are not told apart, each version stands alone."""
        same_job = (each for each in self._versions if (each.path, each.job) == (entry.path, entry.job))
        return list(same_job) if entry.job or entry.path.endswith(".travis.yml") else [entry]

    def _strays(self, version: Version, earlier: Version | None, other: Version, related: list[Version]) -> bool:
        """It is new or differed before, and is now apart from all the others, or newly behind them."""
        used = [each for each in related if each.role != "manifest" and each.path != version.path]
        if other not in used or any(_agree(version, each) for each in used) or _BY_THE_WAY.search(version.path):
            return False
        if version.role == other.role == "pin" and self._home(version) != self._home(other):
            return False
        is_behind = _line(version) < min(map(_line, used))
        if earlier:
            return is_behind and _line(version) < _line(earlier)
        return is_behind or (
            len(set(map(_line, used))) == 1 and version.role != "ci" and version.subject not in _SERVERS
        )

    def _breaks(self, one: Version, other: Version) -> bool:
        """Code that was only ever run on a newer runtime may use what an older one lacks."""
        if one.subject in _SERVERS or any(_BY_THE_WAY.search(each.path) for each in (one, other)):
            return False
        if one.path == other.path and one.job == other.job == "FROM":
            builder, runner = sorted((one, other), key=lambda stage: stage.line)
            return _line(runner) < _line(builder) or one.subject in _BUILT_FOR_ONE_LINE
        behind, ahead = sorted((one, other), key=_line)
        return one.role != other.role and (behind.role == "image" or "pin" in (behind.role, ahead.role))
