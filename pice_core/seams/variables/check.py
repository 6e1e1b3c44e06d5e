"""config_mismatch."""

from collections.abc import Iterator

from pice_core.seams.facts import Facts
from pice_core.seams.links import broken
from pice_core.seams.problems import Problem
from pice_core.seams.variables.additions import additions
from pice_core.seams.variables.change import change_of
from pice_core.seams.variables.known import variables
from pice_core.seams.variables.lookups import lost_keys
from pice_core.seams.variables.removals import removals
from pice_core.seams.variables.renames import renames
from pice_core.seams.variables.supplies import supply_links
from pice_core.seams.variables.vocabulary import is_credential


def has_variables(facts: Facts) -> bool:
    return bool(facts.derived(variables).reads)


def find_mismatches(facts: Facts, base: Facts) -> Iterator[Problem]:
    """One problem for each name, which ends its key: the weightiest."""
    if facts is base:  # each step below sets the change against the base itself
        return
    change, renamed = change_of(facts, base), renames(facts, base)
    yield from (rename.problem for rename in renamed if not is_credential(rename.old))
    said = {name: rename.understood for rename in renamed for name in (rename.old, rename.new)}
    links = broken(list(supply_links(facts)), list(supply_links(base)))
    problems = (*removals(change), *additions(change), *lost_keys(change), *links)
    for problem in sorted(problems, key=lambda problem: not problem.understood):
        if problem.key[-1] not in said or problem.understood > said[problem.key[-1]]:
            said[problem.key[-1]] = problem.understood
            yield problem
