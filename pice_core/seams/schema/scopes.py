"""Which migrations each model answers to. Several apps or databases in one repository each have their own."""

import posixpath
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from pice_core.seams.facts import Facts, is_within
from pice_core.seams.schema import names
from pice_core.seams.schema.facts import AutoSchema, Model
from pice_core.seams.schema.frameworks import FRAMEWORKS
from pice_core.seams.schema.histories import History
from pice_core.seams.schema.mapping import Mapped, Mapper, closeness


class Pairing(NamedTuple):
    mapped: Mapped
    history: History
    key: str  # the table's in the history's schema, whether or not it is there
    beside: Sequence[History] = ()  # others that alter the same table


def _found(mapped: Mapped, history: History) -> str | None:
    return names.find(mapped.table, history.schema.tables)


def _shared_columns(mapped: Mapped, history: History) -> int:
    table = names.get(mapped.table, history.schema.tables)
    return sum(bool(names.find(use.column, table.columns)) for use in mapped.uses) if table else 0


def _is_mirrored(mapped: Mapped, history: History) -> bool:
    """Its table is there with nearly all its columns, as where several services share a database."""
    return _shared_columns(mapped, history) > max(3, len(mapped.uses) * 3 / 4)


def _pairing(mapped: Mapped, history: History, beside: Sequence[History] = ()) -> Pairing:
    return Pairing(mapped, history, _found(mapped, history) or names.shown(mapped.table).lower(), beside)


def pair(facts: Facts, histories: Sequence[History]) -> Iterator[Pairing]:
    by_framework: dict[str, list[Model]] = {}
    for model in facts.of(Model):
        by_framework.setdefault(model.framework, []).append(model)
    for framework, models in by_framework.items():
        usable = [history for history in histories if history.tool in FRAMEWORKS[framework].tools]
        if not usable or not (tables := list(Mapper(framework, models).tables())):
            continue
        if framework == "rails":
            yield from (
                _pairing(one, history) for history in usable for one in tables if history.root == one.model.path
            )
        elif framework == "django":
            yield from _by_app(tables, usable, facts)
        else:
            yield from _ByPlace(framework, tables, facts).pair(usable)


def _by_app(tables: Sequence[Mapped], histories: Sequence[History], facts: Facts) -> Iterator[Pairing]:
    apps = {posixpath.dirname(history.root): history for history in histories}
    strays, taken = [], set()
    for mapped in tables:
        labelled = [app for app in apps if f"app={posixpath.basename(app)}" in mapped.model.traits]
        around = labelled or [app for app in apps if is_within(mapped.model.path, app)]
        home = apps[max(around, key=len)] if around else None
        if home and (key := _found(mapped, home)):
            taken.add((home.root, key))
            yield _pairing(mapped, home)
        else:
            strays.append((mapped, home))
    for mapped, home in strays:
        path = mapped.model.path
        near = sorted(histories, key=lambda history: -closeness(history.root, path))
        # Settings can give an app another label, or another folder for its migrations.
        may_be_elsewhere = not home or any(trait.startswith("app=") for trait in mapped.model.traits)
        free = (h for h in near if may_be_elsewhere and (key := _found(mapped, h)) and (h.root, key) not in taken)
        if history := next(free, home):
            yield _pairing(mapped, history)
        elif "/models" in path and facts.package_of(near[0].migrations[0].path) == facts.package_of(path):
            yield _pairing(mapped, History("django", f"{path.rpartition('/models')[0]}/migrations", []))


class _Group(NamedTuple):
    """Models that lie the same way from a history. The nearest sort first."""

    distance: int
    is_outside: bool  # of the history's package
    package: str
    branch: str


class _ByPlace:
    """For frameworks that do not say where their migrations are: by nearness, and by the tables that both know."""

    def __init__(self, framework: str, tables: Sequence[Mapped], facts: Facts):
        self._framework, self._tables, self._package_of = FRAMEWORKS[framework], tables, facts.package_of
        self._by_package: dict[str, list[Mapped]] = {}
        for mapped in tables:
            self._by_package.setdefault(facts.package_of(mapped.model.path), []).append(mapped)
        self._spellings = {
            package: {word for mapped in own for word in names.spellings(mapped.table)}
            for package, own in self._by_package.items()
        }
        self._automatic = {facts.package_of(auto.path) for auto in facts.of(AutoSchema) if auto.framework == framework}

    def pair(self, histories: Sequence[History]) -> Iterator[Pairing]:
        serving: dict[Mapped, list[History]] = {}
        for history in histories:
            for mapped in self._served(history):
                serving.setdefault(mapped, []).append(history)
        ranks = {history: (self._is_native(history), not history.is_script) for history in histories}
        for mapped in filter(serving.__contains__, self._tables):
            best = max(ranks[history] for history in serving[mapped])
            homes = [history for history in serving[mapped] if ranks[history] == best]
            home = max(homes, key=lambda history: self._fit(mapped, history)) if homes[1:] else homes[0]
            copies = [history for history in homes if history is home or history.is_copy_of(home)]
            others = ((history, _found(mapped, history)) for history in homes if history not in copies)
            beside = [history for history, key in others if key and history.schema.tables[key].is_partial]
            yield from (_pairing(mapped, history, beside) for history in copies)

    def _is_native(self, history: History) -> bool:
        """The framework's own tool wrote it."""
        own = f"/{self._framework.own_file}"
        return history.tool != "sql" or any(migration.path.endswith(own) for migration in history.migrations)

    def _group(self, mapped: Mapped, history: History) -> _Group:
        path = mapped.model.path
        shared, package = closeness(history.root, path), self._package_of(path)
        # Models among the migrations are most often a copy that a tool read back from the database.
        distance = 1 if history.root and is_within(path, history.root) and history.tool == "sql" else -shared
        return _Group(distance, package != self._package_of(f"{history.root}/"), package, path.split("/")[shared])

    def _candidates(self, history: History) -> Iterator[Mapped]:
        """Leaves out other packages that share no table with it, which in a large repository is most of them."""
        home, words = self._package_of(f"{history.root}/"), set(map(names.squeezed, history.schema.tables))
        for package, own in self._by_package.items():
            if package == home or own[0].table.startswith("*") or not words.isdisjoint(self._spellings[package]):
                yield from own

    def _served(self, history: History) -> list[Mapped]:
        """The nearest models that it has tables for, then farther ones if it has tables that the nearer leave over."""
        if history.is_script and "docs" in history.root.split("/"):
            return []
        groups: dict[_Group, list[Mapped]] = {}
        for mapped in self._candidates(history):
            group = self._group(mapped, history)
            if not history.is_script or group.package not in self._automatic:
                groups.setdefault(group, []).append(mapped)
        keys = {mapped: key for members in groups.values() for mapped in members if (key := _found(mapped, history))}
        chosen: list[_Group] = []
        taken: set[str] = set()
        for group, members in sorted(groups.items()):
            own = {keys[mapped] for mapped in members if mapped in keys} - taken
            # A table or two of the same name, in another package, is more likely another database.
            needed = sum(mapped.is_managed for mapped in members) / 2 if group.is_outside or history.is_script else 1
            is_fresh = not keys and not chosen and not group.is_outside and self._is_native(history)
            is_copy = group.is_outside and all(_is_mirrored(mapped, history) for mapped in members)
            if (own and len(own) >= needed) or is_fresh or is_copy:
                chosen.append(group)
                taken |= own
        if not chosen:
            return []
        served = [mapped for group in chosen for mapped in groups[group]]
        # New models in a new folder belong with their neighbours, or with those that share their base class.
        roots = {root for mapped in served if mapped in keys for root in mapped.roots}
        for group, members in groups.items():
            if group not in chosen and group.package in {one.package for one in chosen}:
                is_as_near = group.distance <= chosen[-1].distance
                served += (mapped for mapped in members if mapped.roots & roots or (is_as_near and not mapped.roots))
        if self._framework.has_registries and roots:
            return [m for m in served if not m.roots or m.roots & roots or "annotations" in m.model.traits]
        return served

    def _fit(self, mapped: Mapped, history: History) -> tuple[bool, bool, int, int, int]:
        group, table = self._group(mapped, history), names.get(mapped.table, history.schema.tables)
        shared_columns = _shared_columns(mapped, history)
        is_made = bool(table and not table.is_partial)
        return not group.is_outside, is_made, -group.distance, shared_columns, len(history.schema.tables)
