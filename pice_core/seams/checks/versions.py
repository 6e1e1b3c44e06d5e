"""version_skew: one runtime or package, at different versions in the manifest, the image and CI."""

import posixpath
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from itertools import combinations, pairwise

from pice_core.seams.checks.links import Link
from pice_core.seams.checks.ranges import Numbers, allows, numbers
from pice_core.seams.facts import Facts, is_within
from pice_core.seams.readers.facts import Version, Workspace

# How many parts of a version tell one release line from the next.
_RUNTIMES = {"node": 1, "java": 1, "bun": 1, "python": 2, "go": 2, "ruby": 2, "php": 2, "rust": 2}
_SERVERS = {"postgres": 1, "mysql": 2, "mariadb": 1}
_IN_STEP = {
    "npm:@prisma/client": "npm:prisma",
    "npm:react-dom": "npm:react",
    "npm:playwright": "npm:@playwright/test",
    "npm:@angular/common": "npm:@angular/core",
}
_EXACT = ("npm:@playwright/test", "npm:prisma")  # their parts work only with the same minor version
_ROLES = {
    "manifest": "asks for",
    "pin": "pins",
    "image": "runs",
    "ci": "tests with",
    "dependency": "asks for",
    "tool": "asks for",
    "release": "is at",
}


def _said(version: Version) -> str:
    return f"{version.path} {_ROLES[version.role]} {version.subject.rpartition(':')[2]} {version.wanted}"


def _link(one: Version, other: Version, holds: bool) -> Link:
    slot = (one.subject, one.path, one.role, other.subject, other.path)
    return Link(slot, "agrees", holds, one, [other], f"{_said(one)}, but {_said(other)}.", "Move both to one version.")


def _line(version: Version, parts: int) -> Numbers:
    found = numbers(version.wanted)
    return (found[1:] if version.subject == "java" and found[:1] == (1,) else found)[:parts]


def version_links(facts: Facts) -> Iterator[Link]:
    by_subject = defaultdict(list)
    for version in facts.of(Version):
        by_subject[_IN_STEP.get(version.subject, version.subject)].append(version)
    for subject, versions in by_subject.items():
        if subject in _RUNTIMES:
            yield from _runtime_links(facts, versions, _RUNTIMES[subject])
        elif subject in _SERVERS:
            for one, other in combinations(versions, 2):
                if one.path != other.path and "ci" in (one.role, other.role) and one.role != other.role:
                    holds = _line(one, _SERVERS[subject]) == _line(other, _SERVERS[subject])
                    yield _link(one, other, holds)._replace(if_broken="warn")
        elif len(versions) > 1:
            yield from _package_links(facts, subject, versions)


def _runtime_links(facts: Facts, versions: list[Version], parts: int) -> Iterator[Link]:
    stated = {posixpath.dirname(version.path) for version in versions if version.role in ("manifest", "pin")}

    @cache
    def home(version: Version) -> str:
        if version.role == "ci":
            return version.folder
        package = facts.package_of(version.path)
        return package if package in facts.packages or version.path.count("/") < 2 else posixpath.dirname(version.path)

    programs = {home(version) for version in versions if version.role != "ci"} - {""}

    def governs(wide: Version, narrow: Version) -> bool:
        """Whether both speak of the same program. CI at the root may serve a repository's only one."""
        if wide.role == "ci" and not wide.folder:
            return len(programs) <= 1 or not home(narrow)
        return is_within(home(narrow), home(wide)) and (
            home(narrow) == home(wide) or home(narrow) not in stated or narrow.role == "manifest"
        )

    used = [version for version in versions if version.role != "manifest"]
    for wanted in (version for version in versions if version.role == "manifest"):
        for version in used:
            if governs(wanted, version) or governs(version, wanted):
                holds = allows(wanted.wanted, _line(version, 3))
                if holds is not None:
                    is_same_program = home(wanted) == home(version)
                    yield _link(version, wanted, holds)._replace(if_new="fail" if is_same_program else "warn")
    for builder, runner in pairwise(version for version in used if version.role == "image"):
        if builder.path == runner.path and "ockerfile" in runner.path:
            built, run_on = _line(builder, parts), _line(runner, parts)
            link = _link(runner, builder, built == run_on)
            yield link._replace(if_broken="fail" if run_on < built or runner.subject in ("python", "ruby") else "warn")
    for run in (version for version in used if version.role != "ci"):
        by_file = defaultdict(list)
        for other in used:
            if other.role not in (run.role, "image") and (governs(other, run) or governs(run, other)):
                by_file[other.path].append(other)
        for others in by_file.values():
            lines = [_line(other, parts) for other in others]
            mine = _line(run, parts)
            holds = any(line[: len(mine)] == mine[: len(line)] for line in lines)
            # Code that was only ever run on a newer runtime may use what an older one lacks.
            is_behind = mine < min(lines) or (run.role == "pin" and len(lines) == 1)
            yield _link(run, others[0], holds)._replace(if_broken="fail" if is_behind else "warn")


def _breaking_part(version: Version, parts: int) -> Numbers:
    """Empty for `>=1`, `*`, a link and the like, which fix no version."""
    found = numbers(version.wanted) if version.wanted.lstrip("^~=> v")[:1].isdigit() else ()
    is_open = version.wanted.startswith(">") and "<" not in version.wanted
    return () if is_open or "|" in version.wanted else found[: max(parts, 1 + (found[:1] == (0,)))]


def _package_links(facts: Facts, subject: str, versions: list[Version]) -> Iterator[Link]:
    releases = [version for version in versions if version.role == "release"]
    wanted = [version for version in versions if version.role in ("dependency", "tool")]
    if len(releases) == 1:
        for version in wanted:
            if (holds := allows(version.wanted.removeprefix("workspace:"), numbers(releases[0].wanted))) is not None:
                yield _link(version, releases[0], holds)
        return
    parts = 2 if subject in _EXACT else 1
    fixed = [v for v in versions if v.role != "release" and _breaking_part(v, parts)]
    # Neighbours only: in a workspace of hundreds, every pair would say the same thing many times.
    pairs = combinations(fixed, 2) if len(fixed) <= 8 else pairwise(fixed)
    for one, other in pairs:
        homes = sorted(facts.package_of(version.path) for version in (one, other))
        is_one_program = homes[0] == homes[1] or ("image" in (one.role, other.role) and is_within(homes[1], homes[0]))
        if is_one_program or one.subject == other.subject:
            width = parts if is_one_program and not {one.wanted[0], other.wanted[0]} <= {"^"} else 1
            holds = _breaking_part(one, width) == _breaking_part(other, width)
            roots = (posixpath.dirname(workspace.path) for workspace in facts.of(Workspace))
            is_shared = subject.startswith("npm:") and any(all(is_within(h, root) for h in homes) for root in roots)
            if is_one_program or (is_shared and one.role == other.role == "dependency"):
                yield _link(one, other, holds)
            elif is_shared or (len(fixed) <= 3 and numbers(one.wanted)[0]):  # separate programs often drift, to no harm
                yield _link(one, other, holds)._replace(if_broken="warn")
