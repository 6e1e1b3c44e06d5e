"""Constants that one file defines and another uses."""

from collections import defaultdict

from pice_core.seams.facts import Facts
from pice_core.seams.readers.facts import SharedConstant


def _by_package(facts: Facts) -> dict[tuple[str, str], list[SharedConstant]]:
    found = defaultdict(list)
    for constant in facts.of(SharedConstant):
        found[facts.package_of(constant.path), constant.name].append(constant)
    return found


def shared_constant(facts: Facts, name: str, used_in: str) -> SharedConstant | None:
    """None unless the package has just one of that name."""
    defined = facts.derived(_by_package).get((facts.package_of(used_in), name), []) if name else []
    return defined[0] if len(defined) == 1 else None
