"""The check: a model's table or field that no migration provides, and the reverse."""

from collections.abc import Iterator

from pice_core.seams.facts import Facts
from pice_core.seams.problems import Problem
from pice_core.seams.schema import names
from pice_core.seams.schema.change import Change
from pice_core.seams.schema.enums import find_enum_drift
from pice_core.seams.schema.facts import Migration, Model, Query
from pice_core.seams.schema.survey import Scope, Survey, survey
from pice_core.seams.schema.unbacked import find_unbacked
from pice_core.seams.schema.unmigrated import find_unmigrated
from pice_core.seams.schema.unmodelled import find_unmodelled

_MOST_ORPHANS = 2  # where more models go at once, and they were the last, the project has left its framework


def has_both_sides(facts: Facts) -> bool:
    return bool(facts.of(Migration) and (facts.of(Query) or (facts.of(Model) and survey(facts).scopes)))


def find_drift(facts: Facts, base: Facts) -> Iterator[Problem]:
    yield from find_enum_drift(facts, base) if facts is not base else ()
    if not facts.of(Migration) or all(facts.of(side) == base.of(side) for side in (Model, Migration, Query)):
        return
    new, old = survey(facts), survey(base)
    drifted = [each for each in _model_drift(facts, new, old) if not _is_for_a_query(each, facts, base)]
    told = {names.squeezed(part) for problem in drifted for part in problem.key[1:]}
    yield from drifted
    yield from (each for each in find_unbacked(facts, base) if names.squeezed(each.key[-1]) not in told)


def _is_for_a_query(problem: Problem, facts: Facts, base: Facts) -> bool:
    """A table or column that no model has, and that a query has just begun to name."""
    if problem.key[-1] != "spare":
        return False
    old, new = (
        {names.squeezed(each.name) for query in side.of(Query) for each in (*query.tables, *query.columns)}
        for side in (base, facts)
    )
    return names.squeezed(problem.key[-2]) in new - old


def _model_drift(facts: Facts, new: Survey, old: Survey) -> Iterator[Problem]:
    for scope, framework in _scopes(new, old):
        change = Change(scope, framework, new, old, facts)
        for pairing in scope.pairings:
            if pairing.mapped.is_managed and pairing.mapped.model.framework == framework:
                yield from find_unmigrated(change, pairing)
        if change.framework.lists != "partly":
            yield from find_unmodelled(change)


def _scopes(new: Survey, old: Survey) -> Iterator[tuple[Scope, str]]:
    """Each with each framework that it has models in, and those whose last model has just gone."""
    for scope in new.scopes.values():
        for framework in dict.fromkeys(users[0].model.framework for users in scope.users.values()):
            yield scope, framework
    for name, scope in old.scopes.items():
        if name not in new.scopes and name in new.histories and 0 < len(scope.pairings) <= _MOST_ORPHANS:
            framework = scope.pairings[0].mapped.model.framework
            if any(owner == framework for owner, _ in new.models):
                yield Scope(new.histories[name]), framework
