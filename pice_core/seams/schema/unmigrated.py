"""Tables and columns that models need and migrations do not provide."""

from collections.abc import Iterator

from pice_core.results import Place
from pice_core.seams.problems import Problem
from pice_core.seams.schema import names
from pice_core.seams.schema.change import Change
from pice_core.seams.schema.mapping import Use
from pice_core.seams.schema.replay import Table
from pice_core.seams.schema.scopes import Pairing
from pice_core.seams.schema.survey import column_of


def find_unmigrated(change: Change, pairing: Pairing) -> Iterator[Problem]:
    mapped, schema = pairing.mapped, change.now.schema
    table = schema.tables.get(pairing.key)
    old = change.old_table(mapped.table)
    # Later migrations may still alter a table when the one that created it has been deleted.
    is_uncreated = old and not old.is_partial and old.place.path not in change.new_tree.migrations
    if table is None or (table.is_partial and is_uncreated):
        if (not old and not change.reads_table_names) or any(not t.is_partial for t in change.elsewhere(mapped.table)):
            return
        dropped = names.get(mapped.table, schema.dropped)
        if old or change.adds_model(mapped, pairing.key) or (dropped and change.drops_table(mapped.table, dropped)):
            yield from _missing_table(change, pairing, dropped)
            return
        if dropped or not change.now.history.migrations:
            return
        # The table is older than the migrations. A new field still needs one.
        table = Table(names.shown(mapped.table), Place(change.latest[0].path, change.latest[0].line), is_partial=True)
    if not table.is_view:
        yield from _missing_columns(change, pairing, table)


def _missing_table(change: Change, pairing: Pairing, dropped: Place | None) -> Iterator[Problem]:
    mapped, framework = pairing.mapped, change.framework
    if change.makes_columns or (mapped.is_guessed and not any(use.kind == "column" for use in mapped.uses)):
        return
    if not dropped and change.may_provide(pairing.key, mapped.table):
        return
    subject = "The schema has" if framework.is_dump else f"{mapped.model.name} needs"
    fate = "a migration drops or renames" if dropped else f"no migration in {change.folder} creates"
    yield Problem(
        change.key(pairing.key),
        f"{subject} the table {names.shown(mapped.table)}, which {fate}.",
        mapped.model,
        [dropped] if dropped else change.latest,
        "Make the same change here, or keep the table." if dropped else f"{framework.mend} to create it.",
        understood=bool(dropped)
        or (change.is_clear(pairing.key) and not mapped.is_guessed and not change.makes_tables),
    )


def _missing_columns(change: Change, pairing: Pairing, table: Table) -> Iterator[Problem]:
    mapped, key, framework = pairing.mapped, pairing.key, change.framework
    columns = table.columns.keys() | (change.now.schema.anywhere - table.removed.keys())
    for use in mapped.uses:
        if use.kind == "maybe" or column_of(use, columns) or not _is_to_blame(change, pairing, table, use):
            continue
        if any(column_of(use, other.columns) for other in change.elsewhere(mapped.table)):
            continue
        removed = table.removed.get(column_of(use, table.removed) or "")
        if not removed and change.may_provide(key, use.column):
            continue
        if not removed and (change.makes_columns or (use.kind == "likely" and change.now.spare_columns(key))):
            continue
        field = f"{mapped.model.name}.{names.shown(use.name)}"
        column = f"{table.stored_as or table.name}.{names.shown(use.column)}"
        subject = "The schema has" if framework.is_dump else f"{'The model' if field == column else field} needs"
        fate = "a migration drops or renames" if removed else f"no migration in {change.folder} adds"
        # Where models leave columns out, a new field may stand for one that is older than the migrations.
        is_absent = removed or not table.is_partial or framework.lists == "exactly"
        yield Problem(
            change.key(key, names.squeezed(use.column)),
            f"{subject} the column {column}, which {fate}.",
            use,
            [removed or table.place],
            "Make the same change here, or keep the column." if removed else f"{framework.mend} to add it.",
            understood=bool(is_absent) and change.is_clear(key) and use.kind != "likely",
        )


def _is_to_blame(change: Change, pairing: Pairing, table: Table, use: Use) -> bool:
    """The change took the column away, or brought the field."""
    old = change.old_table(pairing.mapped.table)
    removed = column_of(use, table.removed)
    is_removed = removed and change.wrote(table.removed[removed]) and not (old and removed in old.removed)
    if (old and column_of(use, old.columns)) or is_removed:
        return True
    if old_uses := change.before.uses(pairing.key):
        return all(other.column.lower() != use.column.lower() or other.kind == "maybe" for other in old_uses)
    return not table.is_partial and (use.owner, use.name, use.column) not in change.old_tree.fields
