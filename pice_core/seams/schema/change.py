"""One scope before and after a change.

Only drift that the change made is reported. That is narrower than drift which is new, for a change can also bring old
drift into view: by adding a project's first migration, say, or by deleting its oldest.
"""

import posixpath
from collections.abc import Iterator, Sequence

from pice_core.results import Place
from pice_core.seams.facts import Facts
from pice_core.seams.problems import Located
from pice_core.seams.schema import names
from pice_core.seams.schema.facts import UNKNOWN, AutoSchema
from pice_core.seams.schema.frameworks import FRAMEWORKS
from pice_core.seams.schema.histories import History
from pice_core.seams.schema.mapping import Mapped
from pice_core.seams.schema.replay import Column, Table
from pice_core.seams.schema.survey import Scope, Survey


class Change:
    def __init__(self, scope: Scope, framework: str, new: Survey, old: Survey, facts: Facts):
        history = scope.history
        self.now, self.new_tree, self.old_tree = scope, new, old
        self.before = old.scopes.get(history.id) or Scope(History(history.tool, history.root, []))
        self.framework_name, self.framework = framework, FRAMEWORKS[framework]
        last = history.migrations[-1:]
        self.latest: Sequence[Located] = last or [Place(history.root, None)]
        self.folder = (posixpath.dirname(last[0].path) if framework == "rails" else history.root) or "."

        packages = {facts.package_of(pairing.mapped.model.path) for pairing in scope.pairings}
        automatic = [
            a for a in facts.of(AutoSchema) if a.framework == framework and facts.package_of(a.path) in packages
        ]
        self.makes_tables, self.makes_columns = bool(automatic), any(auto.columns for auto in automatic)

        # A step that was not understood can account for a change only if it came with that change.
        self._doubted = {table for path, table in scope.schema.doubts if self._is_changed(path)}
        first = self.before.history.migrations[:1]
        self._is_pruned = self.framework.is_dump and any(one.path not in new.migrations for one in first)
        self._is_moved = not self.before.users and not old.migrations.keys() <= new.migrations.keys()

        # Where much was unmatched on both sides, the project names its tables in a way that is not understood.
        tables = [key for key, table in self.before.schema.tables.items() if not table.is_view]
        unmatched = min(len(self.before.users.keys() - tables), len(tables - self.before.users.keys()))
        self.reads_table_names = unmatched * 3 <= len(self.before.users)

    def _is_changed(self, path: str) -> bool:
        return self.new_tree.migrations[path] != self.old_tree.migrations.get(path)

    def key(self, *parts: str) -> tuple[str, ...]:
        return (self.now.history.root, *parts)

    def is_clear(self, key: str) -> bool:
        """No new step that may bear on this table went unread."""
        return self._doubted.isdisjoint((key, UNKNOWN))

    def may_provide(self, key: str, name: str) -> bool:
        """A migration that was not fully understood speaks of this name, and is new or bears on this very table."""
        paths = {path for path, table in self.now.schema.doubts if table == key or self._is_changed(path)}
        return any(names.find(name, self.new_tree.migrations[path].quoted) for path in paths)

    def elsewhere(self, name: str) -> Iterator[Table]:
        """Modules may share a database: this table in histories that only alter it, or that serve no models."""
        for history in self.new_tree.histories.values():
            if history.database != self.now.history.database and history.tool in self.framework.tools:
                table = names.get(name, history.schema.tables)
                is_idle = history.id not in self.new_tree.scopes and not history.is_script
                if table and (table.is_partial or (is_idle and self.wrote(table.place))):
                    yield table

    def old_table(self, name: str) -> Table | None:
        return None if self._is_pruned else self.before.table(name)

    def adds_model(self, mapped: Mapped, key: str) -> bool:
        if self.before.users:
            return key not in self.before.users
        return (mapped.model.framework, mapped.model.name.partition(".")[0]) not in self.old_tree.models

    def has_moved(self, mapped: Mapped, key: str) -> bool:
        """The model still has that table, and now answers to other migrations."""
        users = (user for scope in self.new_tree.scopes.values() for user in scope.users.get(key, ()))
        return any((user.model.path, user.model.name) == (mapped.model.path, mapped.model.name) for user in users)

    def adds_table(self, key: str, table: Table) -> bool:
        """By creating it, or by no longer dropping it."""
        is_back = key in self.before.schema.dropped and not self._is_pruned
        return not self.before.table(key) and (is_back or self.wrote(table.place))

    def drops_table(self, name: str, step: Place) -> bool:
        return self.wrote(step) and not names.find(name, self.before.schema.dropped)

    def adds_column(self, key: str, name: str, column: Column) -> bool:
        old = self.before.table(key)
        if old and name in old.columns:
            return False
        return bool(old and name in old.removed and not self._is_pruned) or self.wrote(column.place)

    def wrote(self, step: Place) -> bool:
        return not self._is_moved and self._is_changed(step.path)
