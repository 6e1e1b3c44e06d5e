"""Tables and columns that queries name and migrations do not provide."""

from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from pice_core.results import Place
from pice_core.seams.facts import Facts
from pice_core.seams.problems import Problem
from pice_core.seams.schema import names
from pice_core.seams.schema.facts import Migration, Model, Named, Query
from pice_core.seams.schema.mapping import closeness
from pice_core.seams.schema.replay import Column, Schema, Table
from pice_core.seams.schema.survey import survey

_UNDERSTOOD = 0.8  # the share of the names in a package's queries that the migrations had on the base


class _Want(NamedTuple):
    """A column that must be in one of some tables, or with no column a table."""

    tables: tuple[str, ...]
    column: str
    place: Place
    is_of_a_class: bool

    @property
    def identity(self) -> tuple[tuple[str, ...], str]:
        return self.tables, self.column


class _Database:
    """One tree's tables, of all its histories."""

    def __init__(self, facts: Facts) -> None:
        self.facts = facts
        histories = survey(facts).histories.values()
        self._schemas = [(each.root, each.schema) for each in histories if each.tool not in ("django", "rails")]
        self._schemas += _dumped(facts)
        self._anywhere = {column for _, schema in self._schemas for column in schema.anywhere}
        self._found: dict[tuple[str, str], list[Table]] = {}

    @cached_property
    def wants(self) -> list[_Want]:
        return [want for query in self.facts.of(Query) for want in _wants(query)]

    @cached_property
    def defined(self) -> set[str]:
        """The names that queries give to their results, and that a class or a piece of a query may then use."""
        return {names.squeezed(name) for query in self.facts.of(Query) for name in query.defined}

    def tables(self, name: str, path: str) -> list[Table]:
        """Those of that name in the histories nearest to a file, with what others add to them."""
        if (name, path) not in self._found:
            found = [
                (closeness(root, path), schema.tables[key])
                for root, schema in self._schemas
                if (key := names.find(f"~{name.lstrip('~')}", schema.tables))
            ]
            nearest = max((near for near, table in found if not table.is_partial), default=0)
            self._found[name, path] = [table for near, table in found if near >= nearest or table.is_partial]
        return self._found[name, path]

    def holders(self, want: _Want) -> list[Table]:
        return [table for name in want.tables for table in self.tables(name, want.place.path)]

    def has(self, want: _Want) -> bool | None:
        """None where it cannot be told."""
        tables, column = self.holders(want), f"~{want.column}"
        if not want.column:
            return bool(tables)
        is_removed = len(want.tables) == 1 and any(names.find(column, table.removed) for table in tables)
        if is_removed and any(table.is_partial and names.find(column, table.removed) for table in tables):
            return False  # by migrations that build on a script
        if any(names.find(column, table.columns) for table in tables) or names.find(column, self._anywhere):
            return True
        is_read = all(
            any(not (table.is_partial or table.is_view) for table in self.tables(name, want.place.path))
            for name in want.tables
        )
        return False if is_read or is_removed else None

    def may_have(self, want: _Want) -> bool:
        """A migration that was not fully understood speaks of both the table and the column."""
        words = [f"~{word}" for word in (want.tables[0], want.column) if word]
        return any(all(names.find(word, each.quoted) for word in words) for each in self.facts.of(Migration))

    def removal(self, want: _Want) -> Place | None:
        if want.column:
            places, name = [table.removed for table in self.holders(want)], want.column
        else:
            places, name = [schema.dropped for _, schema in self._schemas], want.tables[0].lstrip("~")
        return next((each[key] for each in places if (key := names.find(f"~{name}", each))), None)

    def nearest_table(self, path: str) -> Place:
        places = (table.place for _, schema in self._schemas for table in schema.tables.values())
        return max(places, key=lambda place: (closeness(place.path, path), place.path), default=Place(path, None))


def _dumped(facts: Facts) -> list[tuple[str, Schema]]:
    """Rails's tables are those of its schema file, for old migrations are deleted."""
    schemas: dict[str, Schema] = {}
    for model in (each for each in facts.of(Model) if each.framework == "rails"):
        table = Table(model.table, Place(model.path, model.line))
        for name, line in (("id", model.line), *((field.column, field.line) for field in model.fields)):
            table.columns[name.lower()] = Column(name, Place(model.path, line))
        schemas.setdefault(model.path, Schema()).tables[model.table.lower()] = table
    return list(schemas.items())


def _wants(query: Query) -> Iterator[_Want]:
    def want(tables: tuple[str, ...], column: str, named: Named) -> _Want:
        return _Want(tables, column, Place(query.path, named.line), query.is_class)

    every = tuple(dict.fromkeys(table.name for table in query.tables))
    yield from (want((table.name,), "", table) for table in query.tables)
    for column in query.columns:
        if column.table or (query.is_whole and every):
            yield want((column.table,) if column.table else every, column.name, column)


def find_unbacked(facts: Facts, base: Facts) -> Iterator[Problem]:
    if not facts.of(Query):
        return
    old, new = _Database(base), _Database(facts)
    written = [each for each in facts.of(Migration) if survey(base).migrations.get(each.path) != each]
    is_migrated = (
        bool(written) or len(base.of(Migration)) != len(facts.of(Migration)) or base.of(Model) != facts.of(Model)
    )
    asked = {want.identity for want in old.wants}
    found: dict[tuple[str, ...], Problem] = {}
    for want in new.wants:
        is_new = want.identity not in asked
        if (not is_new and not is_migrated) or new.has(want) is not False:
            continue
        name, removal = want.column or want.tables[0].lstrip("~"), new.removal(want)
        if old.has(want):
            is_sure = bool(removal) or not any(each.quoted for each in written)
        elif is_new and _is_understood(want, old, new):
            is_sure = bool(removal) or not (want.is_of_a_class or new.may_have(want))
        else:
            continue
        if (removal and old.has(want)) or not any(names.find(f"~{name}", each.quoted) for each in written):
            problem = _problem(want, new, old, removal, is_sure)
            first = found.setdefault(problem.key, problem)
            if want.place.path not in (place.path for place in (first.here, *first.there)):
                found[problem.key] = first._replace(there=[*first.there, want.place])
    yield from found.values()


def _is_understood(want: _Want, old: _Database, new: _Database) -> bool:
    """The queries like it agreed with the migrations on the base, and none had this name for something else."""
    path, name = want.place.path, names.squeezed(want.column or want.tables[0])
    if name in new.defined and (want.is_of_a_class or not want.column):
        return False
    if want.column and any(names.squeezed(each.column) == name and old.has(each) is False for each in old.wants):
        return False
    if not want.column and want.is_of_a_class and not path.endswith(".rb"):
        return False
    alike = [
        each
        for each in old.wants
        if bool(each.column) == bool(want.column) and each.is_of_a_class == want.is_of_a_class
    ]
    peers = [
        each for each in alike if each.place.path == path and (not want.is_of_a_class or each.tables == want.tables)
    ]
    if not peers and (not want.is_of_a_class or path.endswith(".rb")):
        peers = [each for each in alike if old.facts.package_of(each.place.path) == old.facts.package_of(path)]
    known = [has for each in peers if (has := old.has(each)) is not None]
    if not known:
        return bool(want.column) and not want.is_of_a_class
    return sum(known) >= _UNDERSTOOD * len(known)


def _problem(want: _Want, new: _Database, old: _Database, removal: Place | None, is_sure: bool) -> Problem:
    tables, subject = new.holders(want), "A class needs" if want.is_of_a_class else "A query names"
    if want.column:
        owners = " or ".join(dict.fromkeys(table.name for table in tables))
        name, what, verb = want.column, f"the column {want.column} of {owners}", "adds"
    else:
        name = names.shown(want.tables[0])
        what, verb = f"the table {name}", "creates"
    was = old.holders(want)
    there = removal or ((tables or was)[0].place if tables or was else new.nearest_table(want.place.path))
    fate = "a migration drops or renames" if removal else f"no migration {verb}"
    mend = "Make the same change here, or keep it." if removal else "Add a migration, or correct the name."
    key = ("query", *(table.name for table in tables[:1]), name)
    return Problem(key, f"{subject} {what}, which {fate}.", want.place, [there], mend, is_sure)
