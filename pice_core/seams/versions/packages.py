"""A package whose version a change moved away from the others that use it, or from those released with it."""

import posixpath
from collections.abc import Iterator

from pice_core.seams.facts import Facts, is_within
from pice_core.seams.problems import Problem
from pice_core.seams.regexes import regex
from pice_core.seams.versions.change import STANDS_APART, Change, skew
from pice_core.seams.versions.facts import Version, Workspace
from pice_core.seams.versions.ranges import Numbers, allows, numbers

# Packages that are released together, and how many parts of their versions must be the same.
_FAMILIES = {
    r"npm:(?:prisma|@prisma/(?:client|adapter-\w+))": 2,
    r"npm:(?:playwright(?:-core)?|@playwright/test)|pypi:playwright": 2,
    r"npm:react(?:-dom)?": 2,
    r"npm:@angular/(?:core|common|compiler|forms|router|platform-browser|animations)": 1,
    r"npm:@nestjs/(?:core|common|platform-\w+|microservices|websockets)": 1,
    r"npm:@trpc/(?:client|server|react-query|next)": 1,
    r"npm:@remix-run/(?:node|react|serve|express|dev)": 1,
    r"npm:@sentry/(?:node|react|browser|nextjs|vue)": 1,
    r"npm:socket\.io(?:-client)?": 1,
    r"npm:(?:vitest|@vitest/(?:coverage-\w+|ui))": 1,
    r"npm:(?:vue|@vue/compiler-sfc|vue-template-compiler)": 1,
    r"maven:spring-boot(?:-starter-parent|-dependencies)?|maven:org\.springframework\.boot": 1,
}
_FAMILY = regex("|".join(f"({members})" for members in _FAMILIES))


def family_of(subject: str) -> str:
    found = _FAMILY.fullmatch(subject)
    return list(_FAMILIES)[found.lastindex - 1] if found and found.lastindex else subject


def _fixed_part(version: Version, parts: int) -> Numbers:
    """Empty for `>=1`, `*`, a link and the like, which fix no version."""
    found = numbers(version.wanted) if version.wanted.lstrip("^~=> v")[:1].isdigit() else ()
    is_open = version.wanted.startswith(">") and "<" not in version.wanted
    parts = 1 if version.wanted.startswith("^") else parts
    return () if is_open or "|" in version.wanted else found[: max(parts, 1 + (found[:1] == (0,)))]


def _agree(one: Version, other: Version, parts: int) -> bool:
    for exact, wanted in ((one, other), (other, one)):
        is_pinned = exact.wanted.startswith("==") or exact.role == "image"
        if exact.role == "release" or (is_pinned and wanted.wanted[:1] in ("<", ">")):
            return allows(wanted.wanted.removeprefix("workspace:"), numbers(exact.wanted)) is not False
    return all(a == b for a, b in zip(_fixed_part(one, parts), _fixed_part(other, parts), strict=False))


def package_problems(facts: Facts, change: Change, family: str, versions: list[Version]) -> Iterator[Problem]:
    roots = [posixpath.dirname(workspace.path) for workspace in facts.of(Workspace)]
    releases = [version for version in versions if version.role == "release"]
    versions = [v for v in versions if not STANDS_APART.search(v.path) and (v.role != "release" or len(releases) == 1)]

    def weight(one: Version, other: Version) -> str:
        if (one.path, one.subject) == (other.path, other.subject):  # such as two Maven groups with one artifact name
            return ""
        homes = sorted(facts.package_of(version.path) for version in (one, other))
        roles = {one.role, other.role}
        is_one_program = homes[0] == homes[1] or (bool(roles & {"image", "ci"}) and is_within(homes[1], homes[0]))
        is_shared = any(all(is_within(home, root) for home in homes) for root in roots)
        parts = _FAMILIES.get(family, 1) if is_one_program or is_shared or "playwright" in family else 1
        before = change.earlier(one), change.earlier(other)
        had_agreed = before[0] and before[1] and _agree(before[0], before[1], parts)
        is_new = before[0] is None and (is_one_program or is_shared) and not change.touched(other)
        if _agree(one, other, parts) or not (had_agreed or is_new):
            return ""
        if is_new:
            is_alone = not any(_agree(one, each, parts) for each in versions if each != one)
            return "warn" if is_alone and "tool" not in roles else ""
        is_installed_together = is_shared and roles == {"dependency"} and one.subject.startswith("npm:")
        if "release" in roles or is_installed_together or (is_one_program and "ci" not in roles and roles != {"tool"}):
            return "fail"
        # Separate programs often drift, to no harm, above all in their tools and in packages before 1.0.
        is_minor = "tool" in roles or numbers(one.wanted)[:1] == (0,)
        return "warn" if is_one_program or is_shared or family in _FAMILIES or not is_minor else ""

    cited: set[Version] = set()
    for version in (version for version in versions if change.touched(version) and version not in cited):
        conflicts = [(found, other) for other in versions if other != version and (found := weight(version, other))]
        conflicts.sort(key=lambda conflict: conflict[0] != "fail")
        if conflicts and conflicts[0][1] not in cited:
            cited |= {version, *(other for _, other in conflicts)}
            yield skew(version, [other for _, other in conflicts], is_sure=conflicts[0][0] == "fail")
