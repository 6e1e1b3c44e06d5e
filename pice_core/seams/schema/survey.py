"""One tree's models, paired with its migrations."""

import re
from collections import Counter
from collections.abc import Collection
from functools import lru_cache

from pice_core.seams.facts import Facts
from pice_core.seams.schema import names
from pice_core.seams.schema.facts import Migration, Model
from pice_core.seams.schema.frameworks import FRAMEWORKS
from pice_core.seams.schema.histories import History, find_histories
from pice_core.seams.schema.mapping import Mapped, Use
from pice_core.seams.schema.replay import Table
from pice_core.seams.schema.scopes import Pairing, pair


class Scope:
    """One history, and the models that answer to it."""

    def __init__(self, history: History):
        self.history, self.schema = history, history.schema
        self.pairings: list[Pairing] = []
        self.users: dict[str, list[Mapped]] = {}  # by table

    def table(self, name: str) -> Table | None:
        return names.get(name, self.schema.tables)

    def uses(self, key: str) -> list[Use]:
        return [use for user in self.users.get(key, ()) for use in user.uses]

    def spare_columns(self, key: str) -> list[str]:
        """Those that no field explains."""
        table, framework = self.schema.tables.get(key), FRAMEWORKS[self.users[key][0].model.framework]
        if table is None or framework.lists == "partly":
            return []
        uses, implied = self.uses(key), framework.implied
        explained = {column_of(use, table.columns) for use in uses} | self.schema.nowhere
        companions = tuple(use.column[:-1] for use in uses if use.column.endswith("_*"))
        spare = [name for name, column in table.columns.items() if column.is_certain and name not in explained]
        spare = [name for name in spare if not name.startswith(companions) and not re.fullmatch(implied, name)]
        foreign = (name for pairing in self.pairings for name in pairing.mapped.foreign) if spare else ()
        kept_for_others = {names.find(name, spare) for name in foreign}
        return [name for name in spare if name not in kept_for_others]


class Survey:
    def __init__(self, facts: Facts):
        models = facts.of(Model)
        self.migrations = {migration.path: migration for migration in facts.of(Migration)}
        self.models = {(model.framework, model.name) for model in models}
        self.fields = {(model.name, field.name, field.column) for model in models for field in model.fields}
        # Where a project has both kinds of dump, the one that it gave up is the smaller.
        sizes = Counter(model.path for model in models if model.framework == "rails" for _ in model.fields)
        dumps = [path for path, _ in sizes.most_common()]
        self.histories = {history.id: history for history in find_histories(facts.of(Migration), dumps)}
        self.scopes: dict[tuple[str, str], Scope] = {}
        for pairing in pair(facts, list(self.histories.values())):
            self._scope(pairing.history).pairings.append(pairing)
            for history in (pairing.history, *pairing.beside):
                self._scope(history).users.setdefault(pairing.key, []).append(pairing.mapped)
        paired = {id(pairing.mapped.model) for scope in self.scopes.values() for pairing in scope.pairings}
        self.unpaired_tables = {names.squeezed(model.table) for model in models if id(model) not in paired}

    def _scope(self, history: History) -> Scope:
        if history.id not in self.scopes:
            self.scopes[history.id] = Scope(history)
        return self.scopes[history.id]


survey = lru_cache(maxsize=2)(Survey)


def column_of(use: Use, columns: Collection[str]) -> str | None:
    found = names.find(use.column, columns)
    if found is None and use.kind == "reference":
        start = names.shown(use.column).removesuffix("id")
        return next((column for column in columns if column.startswith(start)), None)
    return found
