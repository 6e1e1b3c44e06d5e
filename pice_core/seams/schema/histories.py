"""Sorts migration files into histories, one for each database, and puts each in the order that its tool would."""

import posixpath
import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property

from pice_core.seams.facts import is_within
from pice_core.seams.regexes import regex
from pice_core.seams.schema.facts import UNKNOWN, Migration, Step
from pice_core.seams.schema.replay import Schema

_DIALECT = regex(
    r"(?i)(?<![a-z])(?:postgres(?:ql)?|pg(?:sql)?|psql|mysql|mariadb|sqlite3?|mssql|"
    r"sqlserver|oracle|h2|hsqldb|cockroach(?:db)?)(?![a-z])"
)
_HOME = regex(r"(?i)migrat|^(?:drizzle|flyway|liquibase|changelogs?|goose|evolutions|deploy)$")
_VERSION = regex(r"[vVB]?(\d+(?:[._-]\d+)*)")
_RAILS = regex(r"(.*?)db/(?:post_migrate|(\w+_)?migrate)/")
_LARAVEL = regex(r"(?i)(.*?)database/(?:migrations|schema)/")


class History:
    def __init__(self, tool: str, root: str, migrations: list[Migration]):
        self.tool, self.root, self._migrations = tool, root, migrations
        self.id = (tool, root)
        self.database = (tool, _DIALECT.sub("", root))  # the same for copies in several dialects

    @cached_property
    def is_script(self) -> bool:
        """SQL that is not kept as migrations, such as a schema.sql."""
        is_numbered = sum(bool(_VERSION.match(posixpath.basename(one.path))) for one in self._migrations) > 1
        is_kept = any(map(_HOME.search, self.root.split("/"))) or self._has_includes
        return self.tool == "sql" and not is_kept and not is_numbered

    def is_copy_of(self, other: History) -> bool:
        """The same database in another dialect, or this very history."""
        own, others = self.schema.tables.keys(), other.schema.tables.keys()
        return self.database == other.database and 2 * len(own & others) >= min(len(own), len(others))

    @cached_property
    def _has_includes(self) -> bool:
        return any(step.action == "include" for one in self._migrations for step in one.steps)

    @cached_property
    def migrations(self) -> list[Migration]:
        by_name = sorted(self._migrations, key=self._position)
        if self.tool == "alembic":
            return _by_parents({one.revision or one.path: one for one in by_name})
        if self.tool == "django":
            return _by_parents({posixpath.basename(one.path).removesuffix(".py"): one for one in by_name})
        return by_name

    def _position(self, migration: Migration) -> list[tuple[int, list[int], list[str]]]:
        *folders, name = migration.path.removeprefix(self.root).strip("/").split("/")
        if name == "migration.sql":  # Prisma sorts as text
            return [(1, [], folders)]
        numbered = [folder for folder in folders if _VERSION.match(folder)] if self.tool == "sql" else []
        is_flyway = re.match(r"V\d.*__", name)
        return [_rank(part) for part in ([name] if is_flyway else [*numbered, name])]

    @cached_property
    def schema(self) -> Schema:
        schema = Schema()
        for path, step in _included(self.migrations) if self._has_includes else _each_step(self.migrations):
            schema.apply(path, step)
        schema.finish()
        return schema


def _rank(name: str) -> tuple[int, list[int], list[str]]:
    """What has no version is a baseline and comes first, but Flyway's repeatable migrations come last."""
    if version := _VERSION.match(name):
        # Diesel has written its times both with dashes and without.
        digits = version[1].replace("-", "")[:14] if re.match(r"\d{4}-\d\d-", name) else version[1]
        return 1, [int(number[:30]) for number in re.findall(r"\d+", digits)], [name]
    return 2 if name.startswith("R__") else 0, [], [re.sub(r"\d+", lambda number: number[0].zfill(20), name)]


def _each_step(migrations: Iterable[Migration]) -> Iterator[tuple[str, Step]]:
    return ((migration.path, step) for migration in migrations for step in migration.steps)


def _by_parents(migrations: dict[str, Migration]) -> list[Migration]:
    """Each after those that it depends on. A squashed migration stands for those that it replaces."""
    stand_ins = {old: name for name, one in migrations.items() for old in one.replaces if old != name}
    ordered: dict[str, Migration] = {}
    entered = set(stand_ins)
    for start in migrations:
        waiting = [start]
        while waiting:
            name = waiting[-1]
            if name not in entered:
                entered.add(name)
                parents = (stand_ins.get(parent, parent) for parent in reversed(migrations[name].after))
                waiting += (parent for parent in parents if parent in migrations and parent not in entered)
            elif waiting.pop() not in stand_ins:
                ordered.setdefault(name, migrations[name])
    return list(ordered.values())


def _included(migrations: Sequence[Migration]) -> Iterator[tuple[str, Step]]:
    """Liquibase runs only what its master changelog includes."""
    by_name: dict[str, list[Migration]] = {}
    for one in migrations:
        by_name.setdefault(posixpath.basename(one.path), []).append(one)

    def targets(step: Step) -> list[Migration]:
        files = [one for one in by_name.get(posixpath.basename(step.to), ()) if f"/{one.path}".endswith(f"/{step.to}")]
        return files or sorted((one for one in migrations if f"/{step.to}/" in f"/{one.path}"), key=lambda m: m.path)

    def run(migration: Migration) -> Iterator[tuple[str, Step]]:
        if migration.path not in seen:
            seen.add(migration.path)
            for step in migration.steps:
                if step.action != "include":
                    yield migration.path, step
                elif step.to == UNKNOWN:
                    yield from (done for other in migrations for done in run(other))
                else:
                    yield from (done for other in targets(step) for done in run(other))

    seen: set[str] = set()
    includes = [(path, step) for path, step in _each_step(migrations) if step.action == "include"]
    masters = {path for path, _ in includes} - {m.path for path, s in includes for m in targets(s) if m.path != path}
    for migration in migrations:
        if migration.path in masters:
            yield from run(migration)


def _root(migration: Migration) -> str:
    folders = migration.path.split("/")[:-1]
    if migration.tool == "alembic":
        return "/".join(folders[: folders.index("versions")] if "versions" in folders else folders)
    home = 0
    if migration.tool == "sql":
        if home := next((at for at, folder in reversed(list(enumerate(folders, 1))) if _is_home(folder)), 0):
            below = [at for at, folder in enumerate(folders, 1) if at > home and _DIALECT.fullmatch(folder)]
            folders = folders[: below[0] if below else home]
        while folders and _VERSION.match(folders[-1]):
            folders.pop()
    # schema-mysql.sql beside schema-h2.sql, or the same in a program's strings
    is_told_by_name = migration.tool in ("sql", "code") and not home
    dialect = _DIALECT.search(posixpath.basename(migration.path)) if is_told_by_name else None
    return "/".join([*folders, dialect[0]] if dialect else folders)


def _is_home(folder: str) -> bool:
    return bool(_HOME.search(folder)) and not _VERSION.match(folder)


def find_histories(migrations: Sequence[Migration], dumps: Iterable[str]) -> list[History]:
    """`dumps` are the paths of Rails' schema files, likeliest first. One is the root of the migrations behind it."""
    apps = {found[1].rstrip("/") for one in migrations if one.tool == "laravel" and (found := _LARAVEL.match(one.path))}
    masters = {_root(one) for one in migrations if any(step.action == "include" for step in one.steps)}
    nearest_first = sorted(dumps, key=lambda dump: -dump.count("/"))
    groups: dict[tuple[str, str], list[Migration]] = {}
    for migration in migrations:
        tool, root = migration.tool, _root(migration)
        is_baseline = tool == "sql" and "database/schema/" in migration.path
        if tool == "rails":
            root = _dump_for(migration.path, nearest_first)
        elif (tool == "laravel" or is_baseline) and (around := [a for a in apps if is_within(migration.path, a)]):
            tool, root = "laravel", posixpath.join(min(around, key=len), "database/migrations")
        elif tool == "sql":
            root = min((master for master in masters if master and is_within(root, master)), key=len, default=root)
        if root or tool != "rails":
            groups.setdefault((tool, root), []).append(migration)
    return [History(tool, root, own) for (tool, root), own in groups.items()]


def _dump_for(path: str, dumps: Sequence[str]) -> str:
    """An engine's migrations go into the schema of the app around it."""
    if not (found := _RAILS.match(path)):
        return ""
    wanted = (f"db/{found[2] or ''}schema.rb", f"db/{found[2] or ''}structure.sql")
    return next((d for d in dumps for end in wanted if d.endswith(end) and path.startswith(d.removesuffix(end))), "")
