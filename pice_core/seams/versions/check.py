"""Each version that a change set, against the others of its runtime or package."""

from collections import Counter, defaultdict
from collections.abc import Iterator

from pice_core.seams.facts import Facts
from pice_core.seams.problems import Problem
from pice_core.seams.versions.change import Change
from pice_core.seams.versions.facts import Version
from pice_core.seams.versions.packages import family_of, package_problems
from pice_core.seams.versions.runtimes import PARTS_OF_A_LINE, Runtime


def find_skew(facts: Facts, base: Facts) -> Iterator[Problem]:
    change = Change(facts, base)
    changed = {family_of(version.subject) for version in change.versions}
    families = defaultdict(list)
    for version in facts.of(Version) if changed else ():
        if (family := family_of(version.subject)) in changed:
            families[family].append(version)
    for family, versions in families.items():
        if family not in PARTS_OF_A_LINE:
            yield from package_problems(facts, change, family, versions)
        elif used := [version for version in versions if version.role in ("manifest", "pin", "image", "ci")]:
            yield from Runtime(facts, change, used).problems()


def has_two_sides(facts: Facts) -> bool:
    return any(count > 1 for count in Counter(family_of(version.subject) for version in facts.of(Version)).values())
