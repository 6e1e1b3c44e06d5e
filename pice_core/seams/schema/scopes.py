"""Which migrations each model answers to. Several apps or databases in one repository each have their own."""

import posixpath
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from pice_core.seams.facts import Facts, is_within
from pice_core.seams.schema import names
from pice_core.seams.schema.facts import AutoSchema, Migration, Model
from pice_core.seams.schema.frameworks import FRAMEWORKS
from pice_core.seams.schema.histories import History, find_histories
from pice_core.seams.schema.mapping import Mapped, Mapper, closeness

# The names that a framework's own generator gives to SQL files.
_OWN_FILES = {"prisma": "migration.sql", "diesel": "up.sql"}


class Pairing(NamedTuple):
    mapped: Mapped
    history: History
    table: str | None  # its key in the history's schema, if it is there
    beside: Sequence[History] = ()  # others that add to the same database


def _key(mapped: Mapped, history: History) -> str | None:
    return names.find(mapped.table, history.schema.tables)


def pair(facts: Facts) -> list[Pairing]:
    by_framework: dict[str, list[Model]] = {}
    for model in facts.of(Model):
        by_framework.setdefault(model.framework, []).append(model)
    histories = find_histories(facts.of(Migration), {model.path for model in by_framework.get("rails", ())})
    pairings: list[Pairing] = []
    for framework, models in by_framework.items():
        if usable := [history for history in histories if history.tool in FRAMEWORKS[framework].tools]:
            tables = list(Mapper(framework, models).tables())
            if framework == "rails":
                pairings += (Pairing(t, h, _key(t, h)) for t in tables for h in usable if h.root == t.model.path)
            elif framework == "django":
                pairings += _by_app(tables, usable, facts)
            else:
                pairings += _by_place(tables, usable, facts)
    return pairings


def _by_app(tables: Sequence[Mapped], histories: Sequence[History], facts: Facts) -> Iterator[Pairing]:
    apps = {posixpath.dirname(history.root): history for history in histories}
    strays: list[tuple[Mapped, History | None]] = []
    taken = set()
    for mapped in tables:
        labelled = [app for app in apps if f"app={posixpath.basename(app)}" in mapped.model.traits]
        around = [app for app in apps if is_within(mapped.model.path, app)]
        home = apps[max(labelled or around, key=len)] if labelled or around else None
        if home and (key := _key(mapped, home)):
            taken.add((home.root, key))
            yield Pairing(mapped, home, key)
        else:
            strays.append((mapped, home))
    for mapped, home in strays:
        path = mapped.model.path
        near = sorted(histories, key=lambda history: -closeness(history.root, path))
        # An app's label, or the folder of its migrations, may be set elsewhere.
        free = (h for h in near if (key := _key(mapped, h)) and (h.root, key) not in taken)
        if other := next(free, None) if not home or any(t.startswith("app=") for t in mapped.model.traits) else None:
            yield Pairing(mapped, other, _key(mapped, other))
        elif home:
            yield Pairing(mapped, home, None)
        elif "/models" in path and facts.package_of(near[0].migrations[0].path) == facts.package_of(path):
            yield Pairing(mapped, History("django", f"{path.rpartition('/models')[0]}/migrations", []), None)


def _is_native(history: History, framework: str) -> bool:
    own = _OWN_FILES.get(framework)
    return history.tool != "sql" or any(posixpath.basename(one.path) == own for one in history.migrations)


def _served(history: History, tables: Sequence[Mapped], facts: Facts) -> list[Mapped]:
    """The nearest models that it has tables for. Then farther ones, if it has tables for them that the nearer lack."""
    framework, package = tables[0].model.framework, facts.package_of(f"{history.root}/_")
    groups: dict[tuple[int, bool, str, str], list[Mapped]] = {}
    for mapped in tables:
        path = mapped.model.path
        shared, own = closeness(history.root, path), facts.package_of(path)
        groups.setdefault((-shared, own != package, own, path.split("/")[shared]), []).append(mapped)
    served: list[Mapped] = []
    taken: set[str | None] = {None}
    nearest = None
    is_alone = not any(_key(mapped, history) for mapped in tables)
    for place, group in sorted(groups.items()):
        keys = {key for mapped in group if (key := _key(mapped, history))}
        is_first = nearest is None and (keys or (is_alone and not place[1] and _is_native(history, framework)))
        # Another package with a table or two of the same name is more likely another database.
        is_enough = len(keys - taken) * (2 if place[1] or history.is_script else len(group)) >= len(group)
        if (is_first and (is_enough or not keys)) or is_enough:
            nearest = nearest or place[:3]
            served += group
            taken |= keys
    if nearest:
        roots = {root for mapped in served if _key(mapped, history) for root in mapped.roots}
        others = (
            m for place, group in groups.items() for m in group if group[0] not in served and place[2] == nearest[2]
        )
        served += [m for m in others if m.roots & roots or (not m.roots and _shared(history, m) == -nearest[0])]
        if framework == "sqlalchemy" and roots:  # each declarative base is a database of its own
            served = [m for m in served if not m.roots or m.roots & roots or "annotations" in m.model.traits]
    return served


def _shared(history: History, mapped: Mapped) -> int:
    return closeness(history.root, mapped.model.path)


def _by_place(tables: Sequence[Mapped], histories: Sequence[History], facts: Facts) -> Iterator[Pairing]:
    framework = tables[0].model.framework if tables else ""
    automatic = {facts.package_of(auto.path) for auto in facts.of(AutoSchema) if auto.framework == framework}
    serving: dict[int, list[History]] = {}
    for history in histories if tables else ():
        if history.is_script and "docs" in history.root.split("/"):
            continue
        for mapped in _served(history, tables, facts):
            if not history.is_script or facts.package_of(mapped.model.path) not in automatic:
                serving.setdefault(id(mapped), []).append(history)
    rank = {id(history): (_is_native(history, framework), not history.is_script) for history in histories}
    for mapped in tables:
        if homes := serving.get(id(mapped)):
            best = max(rank[id(history)] for history in homes)
            homes = [history for history in homes if rank[id(history)] == best]
            chosen = max(homes, key=lambda history: _fit(mapped, history, facts))
            beside = [h for h in homes if h.database != chosen.database and _only_alters(h, mapped)]
            yield from (Pairing(mapped, h, _key(mapped, h), beside) for h in homes if h.database == chosen.database)


def _only_alters(history: History, mapped: Mapped) -> bool:
    return bool((key := _key(mapped, history)) and history.schema.tables[key].is_partial)


def _fit(mapped: Mapped, history: History, facts: Facts) -> tuple[bool, bool, int, int, int]:
    table = history.schema.tables.get(_key(mapped, history) or "")
    is_own = facts.package_of(f"{history.root}/_") == facts.package_of(mapped.model.path)
    shared_columns = sum(bool(names.find(use.column, table.columns)) for use in mapped.uses) if table else 0
    is_made = bool(table and not table.is_partial)
    return is_own, is_made, _shared(history, mapped), shared_columns, len(history.schema.tables)
