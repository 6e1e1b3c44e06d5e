"""Tables and columns that migrations provide and no model has."""

from collections.abc import Iterator

from pice_core.seams.problems import Problem
from pice_core.seams.schema import names
from pice_core.seams.schema.change import Change
from pice_core.seams.schema.facts import UNKNOWN
from pice_core.seams.schema.frameworks import is_library_table
from pice_core.seams.schema.mapping import Mapped
from pice_core.seams.schema.replay import Table
from pice_core.seams.schema.survey import column_of

_DECLARE_IT = "Declare it there too, or take it out of the migration."


def find_unmodelled(change: Change) -> Iterator[Problem]:
    now = change.now
    for key, table in now.schema.tables.items():
        if key not in now.users and not table.is_view:
            yield from _spare_table(change, key, table)
    for key, users in now.users.items():
        known = now.schema.tables.get(key)
        if (known and known.is_view) or key in now.schema.dropped or not all(user.is_managed for user in users):
            continue
        if known:
            yield from _spare_columns(change, key, known, users)
        if (known is None or known.is_partial) and now.history.migrations and change.reads_table_names:
            yield from _forgotten_columns(change, key, known, users)


def _spare_table(change: Change, key: str, table: Table) -> Iterator[Problem]:
    framework, name = change.framework, table.stored_as or table.name
    others = [pairing.mapped for pairing in change.now.pairings]
    joins = (names.squeezed(word) for other in others for word in other.joins)
    was = next((user for user in change.before.users.get(key, ()) if user.is_managed), None)
    is_understood = all(other.table != UNKNOWN for other in others)
    if (was and change.has_moved(was, key)) or names.squeezed(key) in change.new_tree.unpaired_tables:
        return  # some other part of the repository declares it
    if was:
        # A class that is still there, and no longer seems a table, may have a base that moved out of sight.
        is_declared = (change.framework_name, was.model.name) in change.new_tree.models
        is_hidden = is_declared and all(other.model.name != was.model.name for other in others)
        yield Problem(
            change.key(key, "spare"),
            f"The table {name} is still in the migrations, but {_holder(change, was)} no longer has it.",
            table.place,
            [was.model],
            _drop_it(change),
            understood=is_understood and not is_hidden and change.is_clear(key),
        )
    elif is_library_table(key, change.now.users) or any(join in names.squeezed(key) for join in joins):
        return
    elif others and change.reads_table_names and not table.is_partial and change.adds_table(key, table):
        # A class of that name may be a table through a base that is out of sight.
        classes = (model for owner, model in change.new_tree.models if owner == change.framework_name)
        is_understood &= not any(names.find(f"~{model}+", [key]) for model in classes)
        lack = "the schema lacks" if framework.is_dump else "has no model"
        yield Problem(
            change.key(key, "spare"),
            f"A migration creates the table {name}, which {lack}.",
            table.place,
            [others[0].model],
            _DECLARE_IT,
            understood=is_understood and framework.lists == "exactly",
        )


def _spare_columns(change: Change, key: str, table: Table, users: list[Mapped]) -> Iterator[Problem]:
    if any(use.kind == "likely" and not column_of(use, table.columns) for use in change.now.uses(key)):
        return  # a spare column may be that field's
    model, holder = users[0].model, _holder(change, users[0])
    is_open = any(user.is_open for user in users)
    has_new_bases = [user.model.bases for user in users] != [u.model.bases for u in change.before.users.get(key, ())]
    for name in change.now.spare_columns(key):
        column = table.columns[name]
        shown = f"{table.stored_as or table.name}.{column.stored_as or column.name}"
        is_understood = not (is_open and has_new_bases) and (
            change.framework.lists == "exactly" or not column.is_filled
        )
        if was := next((use for use in change.before.uses(key) if column_of(use, [name])), None):
            yield Problem(
                change.key(key, name, "spare"),
                f"The column {shown} is still in the migrations, but {holder} no longer has {was.name.lstrip('~')}.",
                model,
                [column.place],
                _drop_it(change),
                understood=is_understood and change.is_clear(key),
            )
        elif change.adds_column(key, name, column) and not (is_open and has_new_bases):
            yield Problem(
                change.key(key, name, "spare"),
                f"A migration adds the column {shown}, which {holder} lacks.",
                column.place,
                [model],
                _DECLARE_IT,
                understood=is_understood and not is_open,
            )


def _forgotten_columns(change: Change, key: str, table: Table | None, users: list[Mapped]) -> Iterator[Problem]:
    """In a table that is older than the migrations, only the base's models show that a column was there."""
    old = change.before.table(key)
    if (old and not old.is_partial) or any(user.is_open for user in users):
        return
    known = {names.shown(use.column).lower() for use in change.now.uses(key)} | change.now.schema.nowhere
    known |= {*table.columns, *table.removed} if table else set()
    for use in change.before.uses(key):
        if use.kind == "column" and not column_of(use, known):
            yield Problem(
                change.key(key, use.column, "spare"),
                f"The column {key}.{names.shown(use.column)} is gone from {_holder(change, users[0])}, "
                "but no migration drops it.",
                users[0].model,
                change.latest,
                _drop_it(change),
                understood=change.framework.lists == "exactly" and change.is_clear(key),
            )


def _holder(change: Change, mapped: Mapped) -> str:
    return "the schema" if change.framework.is_dump else f"the model {mapped.model.name}"


def _drop_it(change: Change) -> str:
    return f"{change.framework.mend} to drop or rename it, or put it back."
