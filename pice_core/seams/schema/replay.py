"""The tables that a run of migrations leaves behind."""

from dataclasses import dataclass, field

from pice_core.results import Place
from pice_core.seams.schema import names
from pice_core.seams.schema.facts import UNKNOWN, Step


@dataclass
class Column:
    name: str
    place: Place
    stored_as: str = ""  # where migrations go by the field's name
    is_filled: bool = False  # by the database, so that a model may well leave it out
    is_certain: bool = True


@dataclass
class Table:
    name: str
    place: Place
    is_partial: bool = False  # it has columns that no migration shows
    is_view: bool = False  # or anything else that needs no model, and whose columns are not followed
    stored_as: str = ""
    columns: dict[str, Column] = field(default_factory=dict)
    removed: dict[str, Place] = field(default_factory=dict)


class Schema:
    """A step that repeats what is already so does nothing, as migrations often guard or branch by dialect."""

    def __init__(self) -> None:
        self.tables: dict[str, Table] = {}
        self.dropped: dict[str, Place] = {}
        self.anywhere: set[str] = set()  # columns added to a table whose name is computed
        self.nowhere: set[str] = set()  # and those removed from one
        self.doubts: set[tuple[str, str]] = set()  # the migration and the table of each step that was not understood

    def apply(self, path: str, step: Step) -> None:
        if step.action == "doubt" or UNKNOWN in (step.table, step.column, step.to):
            self._guess(path, step)
        else:
            getattr(self, f"_{step.action}")(step, Place(path, step.line))

    def finish(self) -> None:
        """From here on, names are those of the database."""
        self.tables = {(table.stored_as or name).lower(): table for name, table in self.tables.items()}
        for table in self.tables.values():
            table.columns = {(column.stored_as or name).lower(): column for name, column in table.columns.items()}

    def _guess(self, path: str, step: Step) -> None:
        if step.table == UNKNOWN and step.column not in ("", UNKNOWN) and step.to != UNKNOWN:
            if step.action in ("remove", "move", "perhaps"):
                self.nowhere.add(step.column.lower())
            if step.action != "remove":
                self.anywhere.add((step.to or step.column).lower())
        else:
            self.doubts.add((path, step.table.lower()))
            if step.action in ("add", "fill") and (table := self.tables.get(step.table.lower())):
                table.is_partial = True

    def _table(self, step: Step, place: Place) -> Table:
        key = step.table.lower()
        if key not in self.tables:
            if key in self.dropped:
                return Table(step.table, place)
            self.tables[key] = Table(step.table, place, is_partial=True)
        return self.tables[key]

    def _create(self, step: Step, place: Place) -> None:
        earlier = self.tables.get(step.table.lower())
        table = self.tables[step.table.lower()] = Table(step.table, place)
        self.dropped.pop(step.table.lower(), None)
        for key, column in earlier.columns.items() if earlier else ():
            table.columns[key] = Column(column.name, column.place, is_certain=False)

    def _ensure(self, step: Step, place: Place) -> None:
        if step.table.lower() not in self.tables:
            self._create(step, place)

    def _view(self, step: Step, place: Place) -> None:
        self.tables[step.table.lower()] = Table(step.table, place, is_view=True)

    def _joins(self, step: Step, place: Place) -> None:
        """Rails names a join table for its two sides, with a shared prefix said once."""
        first, second = sorted([step.table, step.column])
        prefix = first[: first.rfind("_") + 1]
        self._view(Step("view", step.line, f"{first}_{second.removeprefix(prefix)}"), place)

    def _blur(self, step: Step, place: Place) -> None:
        self._table(step, place).is_partial = True
        self.doubts.add((place.path, step.table.lower()))

    def _drop(self, step: Step, place: Place) -> None:
        table = self.tables.pop(step.table.lower(), None)
        self.dropped[((table and table.stored_as) or step.table).lower()] = place

    def _rename(self, step: Step, place: Place) -> None:
        if step.table.lower() in self.tables or step.to.lower() not in self.tables:
            table = self._table(step, place)
            self._drop(step, place)
            table.name, table.place = step.to, place
            self.tables[step.to.lower()] = table
            self.doubts |= {(path, step.to.lower()) for path, name in self.doubts if name == step.table.lower()}
            self.dropped.pop(step.to.lower(), None)

    def _store(self, step: Step, place: Place) -> None:
        self._table(step, place).stored_as = "" if step.to == "None" else step.to

    def _add(self, step: Step, place: Place) -> None:
        table, name = self._table(step, place), names.shown(step.column)
        known = table.columns.get(name.lower())
        stored_as = "" if step.to in (name, "None") else step.to
        origin = known.place if known and known.is_certain else place
        table.columns[name.lower()] = Column(name, origin, stored_as, step.action == "fill")
        table.removed.pop(name.lower(), None)

    _fill = _add

    def _perhaps(self, step: Step, place: Place) -> None:
        self._table(step, place).columns[step.column.lower()] = Column(step.column, place, is_certain=False)

    def _remove(self, step: Step, place: Place) -> None:
        table, key = self._table(step, place), names.shown(step.column).lower()
        table.columns.pop(key, None)
        table.removed[key] = place

    def _move(self, step: Step, place: Place) -> None:
        table, old, new = self._table(step, place), step.column.lower(), step.to.lower()
        if old != new:
            column = table.columns.get(old) or table.columns.get(new) or Column(step.to, place)
            self._remove(step, place)
            column.name, column.place = step.to, place
            table.columns[new] = column
            table.removed.pop(new, None)
