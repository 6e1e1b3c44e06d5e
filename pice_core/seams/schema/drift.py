"""The check: a model's table or field that no migration provides, and the reverse."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache

from pice_core.results import Place
from pice_core.seams.facts import Facts
from pice_core.seams.problems import Located, Problem
from pice_core.seams.schema import names
from pice_core.seams.schema.facts import UNKNOWN, AutoSchema, Migration, Model
from pice_core.seams.schema.frameworks import FRAMEWORKS
from pice_core.seams.schema.histories import History
from pice_core.seams.schema.mapping import Mapped, Use
from pice_core.seams.schema.replay import Table
from pice_core.seams.schema.scopes import Pairing, pair

# Tables that libraries keep for themselves.
_LIBRARY_TABLE = re.compile(
    r"(?:qrtz|spring|batch|celery|apscheduler|oauth2?|acl|flyway|goose|alembic|_prisma|__diesel|sqlite)_.*|.*_(?:aud|seq)"
    r"|shedlock|revinfo|event_publication|hibernate_sequences?|schema_migrations|ar_internal_metadata|typeorm_metadata"
)


class Survey:
    """One tree's models and migrations. Its indexes tell what a change is to blame for."""

    def __init__(self, facts: Facts):
        self.pairings = pair(facts)
        self.migrations = {migration.path: migration for migration in facts.of(Migration)}
        self.histories = {id(pairing.history): pairing.history for pairing in self.pairings}.values()
        self.declared = {(model.framework, model.name) for model in facts.of(Model)}
        self.fields = {(model.name, one.name, one.column) for model in facts.of(Model) for one in model.fields}
        self.users: dict[tuple[str, str], list[Mapped]] = {}  # by history and table
        for mapped, history, key, beside in self.pairings:
            for home in (history, *beside):
                self.users.setdefault((home.root, key or names.shown(mapped.table).lower()), []).append(mapped)

    def table(self, root: str, name: str) -> Table | None:
        tables = next((history.schema.tables for history in self.histories if history.root == root), {})
        return tables.get(names.find(name, tables) or "")


_survey = lru_cache(maxsize=2)(Survey)


def has_both_sides(facts: Facts) -> bool:
    return bool(facts.of(Migration) and _survey(facts).pairings)


def find_drift(facts: Facts, base: Facts) -> Iterator[Problem]:
    if not facts.of(Migration) or facts is base:
        return
    if facts.of(Model) == base.of(Model) and facts.of(Migration) == base.of(Migration):
        return
    now, before = _survey(facts), _survey(base)
    for history in now.histories:
        pairings = [pairing for pairing in now.pairings if pairing.history is history]
        yield from _Comparison(history, pairings, now, before, facts).problems()


def _column_of(use: Use, columns: Sequence[str] | dict[str, object]) -> str | None:
    found = names.find(use.column, columns)
    if found is None and use.kind == "reference":
        start = names.shown(use.column).removesuffix("id")
        return next((column for column in columns if column.startswith(start)), None)
    return found


class _Comparison:
    """One history against its models. Drift that was there before, or that only came into view, is left alone."""

    def __init__(self, history: History, pairings: list[Pairing], now: Survey, before: Survey, facts: Facts):
        self.history, self.schema, self.pairings = history, history.schema, pairings
        self.now, self.before = now, before
        self.name = pairings[0].mapped.model.framework
        self.framework = FRAMEWORKS[self.name]
        self.earlier = next((old for old in before.histories if old.root == history.root), None)
        packages = {facts.package_of(pairing.mapped.model.path) for pairing in pairings}
        automatic = [auto for auto in facts.of(AutoSchema) if auto.framework == self.name]
        self.automatic = [auto for auto in automatic if facts.package_of(auto.path) in packages]
        # A step that was not understood can account for a change only if it came with that change.
        changed = {path for path, _ in self.schema.doubts if now.migrations[path] != before.migrations.get(path)}
        self.doubted = {table for path, table in self.schema.doubts if path in changed}
        self.latest: list[Located] = list(history.migrations[-1:]) or [Place(history.root, None)]
        first = self.earlier.migrations[:1] if self.earlier else []
        self.is_pruned = self.framework.is_dump and any(one.path not in now.migrations for one in first)

    def problems(self) -> Iterator[Problem]:
        for pairing in self.pairings:
            if pairing.mapped.is_managed:
                yield from self._unmigrated(pairing)
        if self.framework.lists != "partly":
            for key, table in self.schema.tables.items():
                if not table.is_view:
                    yield from self._unmodelled(key, table)
            yield from self._forgotten()

    def _problem(
        self, key: tuple[str, ...], message: str, here: Located, there: Sequence[Located], mend: str, is_sure: bool
    ) -> Problem:
        is_sure = is_sure and self.doubted.isdisjoint((key[0], UNKNOWN))
        return Problem((self.history.root, *key), message, here, there, mend, is_sure)

    def _old_users(self, key: str) -> list[Mapped]:
        return self.before.users.get((self.history.root, key), [])

    def _old_table(self, name: str) -> Table | None:
        return None if self.is_pruned else self.before.table(self.history.root, name)

    def _is_new(self, mapped: Mapped, key: str) -> bool:
        if self.earlier:
            return not self._old_users(key)
        return (mapped.model.framework, mapped.model.name.partition(".")[0]) not in self.before.declared

    def _unmigrated(self, pairing: Pairing) -> Iterator[Problem]:
        mapped, shown = pairing.mapped, names.shown(pairing.mapped.table)
        key = pairing.table or shown.lower()
        table, old = self.schema.tables.get(key), self._old_table(mapped.table)
        if table is None:
            dropped = self.schema.dropped.get(names.find(mapped.table, self.schema.dropped) or "")
            was_dropped = self.earlier and names.find(mapped.table, self.earlier.schema.dropped)
            if old or self._is_new(mapped, key) or (dropped and not was_dropped):
                yield from self._missing_table(mapped, key, dropped)
                return
            if not self.history.migrations or mapped.is_guessed:
                return
            table = Table(shown, Place(self.latest[0].path, self.latest[0].line), is_partial=True)
        if not table.is_view:
            yield from self._missing_columns(pairing, key, table, old)

    def _missing_table(self, mapped: Mapped, key: str, dropped: Place | None) -> Iterator[Problem]:
        if mapped.is_guessed and not any(use.kind == "column" for use in mapped.uses):
            return
        if any(auto.columns for auto in self.automatic):
            return
        subject = f"The model {mapped.model.name} needs" if not self.framework.is_dump else "The schema has"
        fate = "which a migration drops or renames" if dropped else f"which no migration in {self._where} creates"
        is_sure = not mapped.is_guessed and not self.automatic
        message = f"{subject} the table {names.shown(mapped.table)}, {fate}."
        mend = "Change the model to match, or keep the table." if dropped else f"{self.framework.mend} to create it."
        yield self._problem((key,), message, mapped.model, [dropped] if dropped else self.latest, mend, is_sure)

    @property
    def _where(self) -> str:
        return self.latest[0].path.rpartition("/")[0] if self.name == "rails" else self.history.root or "."

    def _missing_columns(self, pairing: Pairing, key: str, table: Table, old: Table | None) -> Iterator[Problem]:
        mapped = pairing.mapped
        columns = {*table.columns, *self.schema.anywhere}
        columns.update(*(other.schema.tables[key].columns for other in pairing.beside if key in other.schema.tables))
        old_uses = {use.column.lower() for user in self._old_users(key) for use in user.uses if use.kind != "maybe"}
        has_spare = bool(self._spare(key, table))
        for use in mapped.uses:
            if use.kind == "maybe" or _column_of(use, columns) or (use.kind == "likely" and has_spare):
                continue
            removed = table.removed.get(_column_of(use, table.removed) or "")
            was_there = old and (_column_of(use, old.columns) or (removed and not _column_of(use, old.removed)))
            if old_uses:
                is_new = use.column.lower() not in old_uses
            else:
                is_new = not table.is_partial and (use.owner, use.name, use.column) not in self.before.fields
            if not (was_there or is_new) or (any(auto.columns for auto in self.automatic) and not removed):
                continue
            column = f"{table.stored_as or table.name}.{names.shown(use.column)}"
            field = f"{mapped.model.name}.{names.shown(use.name) if use.name == use.column else use.name}"
            subject = "The schema has" if self.framework.is_dump else f"{field} needs"
            fate = "which a migration drops or renames" if removed else f"which no migration in {self._where} adds"
            mend = "Change the model to match, or keep the column." if removed else f"{self.framework.mend} to add it."
            is_seen = bool(removed) or not table.is_partial or self.framework.lists == "exactly"
            yield self._problem(
                (key, names.squeezed(use.column)),
                f"{subject} the column {column}, {fate}.",
                use,
                [removed or table.place],
                mend,
                is_seen and use.kind != "likely",
            )

    def _spare(self, key: str, table: Table) -> list[str]:
        """Columns that no field explains."""
        uses = [use for user in self.now.users.get((self.history.root, key), ()) for use in user.uses]
        claimed = {_column_of(use, table.columns) for use in uses} | self.schema.nowhere
        spare = [name for name, column in table.columns.items() if name not in claimed and column.is_certain]
        foreign = (
            {names.find(name, spare) for pairing in self.pairings for name in pairing.mapped.foreign} if spare else ()
        )
        return [name for name in spare if name not in foreign and not re.fullmatch(self.framework.implied, name)]

    def _unmodelled(self, key: str, table: Table) -> Iterator[Problem]:
        users, old = self.now.users.get((self.history.root, key)), self._old_table(key)
        if not users:
            yield from self._spare_table(key, table, old)
            return
        if not all(user.is_managed for user in users):
            return
        uses = [use for user in users for use in user.uses]
        if any(use.kind == "likely" and not _column_of(use, table.columns) for use in uses):
            return  # that field may be the one
        is_open = any(user.is_open for user in users)
        old_users = self._old_users(key)
        for name in self._spare(key, table):
            column = table.columns[name]
            was = next((use for user in old_users for use in user.uses if _column_of(use, [name])), None)
            if not was and not self._is_added(column.place, old and name in old.columns, is_open and not old):
                continue
            is_sure = self.framework.lists == "exactly" or column.is_required
            if is_open:
                is_sure &= bool(was) and [user.model.bases for user in users] == [u.model.bases for u in old_users]
            model = users[0].model
            shown = f"{table.stored_as or table.name}.{column.stored_as or column.name}"
            holder = "the schema" if self.framework.is_dump else f"the model {model.name}"
            if was:
                message = f"The column {shown} is still in the migrations, but {holder} no longer has {was.name}."
                mend = f"{self.framework.mend} to drop or rename it, or put it back."
                yield self._problem((key, name, "spare"), message, model, [column.place], mend, is_sure)
            else:
                message = f"A migration adds the column {shown}, which {holder} does not have."
                mend = "Add it there, or take it out of the migration."
                yield self._problem((key, name, "spare"), message, column.place, [model], mend, is_sure)

    def _is_added(self, place: Place, was_there: object, is_excused: bool) -> bool:
        """By this change, rather than brought into view by it."""
        is_changed = self.now.migrations[place.path] != self.before.migrations.get(place.path)
        return is_changed and not was_there and not is_excused and not self._is_moved

    @property
    def _is_moved(self) -> bool:
        return self.earlier is None and any(path not in self.now.migrations for path in self.before.migrations)

    def _spare_table(self, key: str, table: Table, old: Table | None) -> Iterator[Problem]:
        implicit = (p.mapped.table for p in self.pairings if p.mapped.table.startswith("*") and not p.mapped.is_managed)
        if _LIBRARY_TABLE.fullmatch(key) or any(names.squeezed(name) in names.squeezed(key) for name in implicit):
            return
        is_sure = self.framework.lists == "exactly" and not any(p.mapped.table == UNKNOWN for p in self.pairings)
        name = table.stored_as or table.name
        if was := [user for user in self._old_users(key) if user.is_managed]:
            model = was[0].model
            # The class is still there, and no longer seems a table: a base may have moved out of sight.
            is_hidden = (self.name, model.name) in self.now.declared and self.name in ("django", "sqlalchemy")
            is_sure &= not is_hidden or any(p.mapped.model.name == model.name for p in self.pairings)
            message = f"The table {name} is still in the migrations, but {model.name} no longer stands for it."
            mend = f"{self.framework.mend} to drop or rename it, or put the model back."
            yield self._problem((key, "spare"), message, table.place, [model], mend, is_sure)
        elif not table.is_partial and self._is_added(table.place, old, False):
            holder = "the schema does not have" if self.framework.is_dump else "no model stands for"
            message, mend = f"A migration creates the table {name}, which {holder}.", "Add it there too."
            mend = mend if self.framework.is_dump else "Add its model, or take it out of the migration."
            there = [next((p for p in self.pairings if p.table), self.pairings[0]).mapped.model]
            is_sure &= not any(p.mapped.is_guessed and not p.table for p in self.pairings)
            yield self._problem((key, "spare"), message, table.place, there, mend, is_sure)

    def _forgotten(self) -> Iterator[Problem]:
        """Fields taken from a table that is older than the migrations, where only the base shows the column."""
        for (root, key), users in self.now.users.items():
            table = self.schema.tables.get(key)
            if root != self.history.root or (table and not table.is_partial) or not self.history.migrations:
                continue
            if key in self.schema.dropped or not all(user.is_managed for user in users):
                continue
            known = {*(table.columns if table else ()), *(table.removed if table else ()), *self.schema.nowhere}
            known |= {names.shown(use.column).lower() for user in users for use in user.uses}
            old = self._old_table(key)
            for use in (use for user in self._old_users(key) for use in user.uses if use.kind == "column"):
                if (
                    _column_of(use, known)
                    or (old and not old.is_partial)
                    or (not table and self._is_new(users[0], key))
                ):
                    continue
                column = f"{key}.{names.shown(use.column)}"
                message = f"The column {column} is gone from {users[0].model.name}, but no migration drops it."
                mend = f"{self.framework.mend} to drop or rename it, or put it back."
                is_sure = self.framework.is_dump and bool(table)
                yield self._problem((key, use.column, "spare"), message, users[0].model, self.latest, mend, is_sure)
