"""The values of an enum that the database keeps as a type, as Prisma's and Drizzle's are, against its migrations."""

import re
from collections.abc import Iterator

from pice_core.results import Place
from pice_core.seams.facts import Facts
from pice_core.seams.files import File
from pice_core.seams.problems import Problem
from pice_core.seams.regexes import regex
from pice_core.seams.schema.facts import Labels, Migration

_IN_SQL = regex(
    r"""TYPE\s+(?:"?\w+"?\.)?"?(?P<name>\w+)"?\s+
    (?: AS\s+ENUM\s*\((?P<all>[^)]*)\) | (?:ADD\s+VALUE|RENAME\s+VALUE\s+'[^']*'\s+TO)[^';]*(?P<one>'[^']*') )""",
    re.I | re.X,
)
_IN_DRIZZLE = regex(r"""pgEnum\(\s*["'](?P<name>\w+)["'],\s*\[(?P<all>[^\]]*)\]""")
_IN_PRISMA = regex(r"^enum (?P<name>\w+) \{(?P<all>[^}]*)\}", re.M)
_QUOTED = regex(r"""//.*|["']([^"'\n]*)["']""")
_PRISMA_VALUE = regex(r'^[ \t]*(?:\w+\s+@map\("([^"]*)"\)|(\w+))', re.M)
_PRISMA_NAME = regex(r'@@map\("(\w+)"')


def read_labels(file: File) -> Iterator[Labels]:
    is_prisma, is_sql = file.name.endswith(".prisma"), file.name.endswith(".sql")
    for enum in (_IN_PRISMA if is_prisma else _IN_SQL if is_sql else _IN_DRIZZLE).finditer(file.text):
        if is_sql and "--" in file.text[file.text.rfind("\n", 0, enum.start()) + 1 : enum.start()]:
            continue
        values = (_PRISMA_VALUE if is_prisma else _QUOTED).finditer(file.text, *enum.span(enum.lastindex or 0))
        lines = {each[each.lastindex]: file.line_at(each.start(each.lastindex)) for each in values if each.lastindex}
        name = mapped[1] if (mapped := _PRISMA_NAME.search(enum[0])) else enum["name"]
        yield Labels(file.path, file.line_at(enum.start()), name, lines, is_migrated=is_sql)


def _migrated(facts: Facts, name: str) -> dict[str, Place]:
    """Every value that it ever had. Prisma drops one by making the type anew under another name."""
    types = (each for each in facts.of(Labels) if each.is_migrated and each.name.removesuffix("_new") == name)
    return {value: Place(each.path, line) for each in types for value, line in each.values.items()}


def find_enum_drift(facts: Facts, base: Facts) -> Iterator[Problem]:
    declared = {each.name: each for each in base.of(Labels) if not each.is_migrated}
    has_migration = facts.of(Migration) != base.of(Migration)  # which may do it in a way that is not read
    old_types, new_types = ([each for each in side.of(Labels) if each.is_migrated] for side in (base, facts))
    for enum in (each for each in facts.of(Labels) if not each.is_migrated and each.name in declared):
        was, before, now = declared[enum.name].values, _migrated(base, enum.name), _migrated(facts, enum.name)
        if not now or not was.keys() <= before.keys():
            continue
        for value in sorted(enum.values.keys() - was.keys() - now.keys()):
            message = f"The enum {enum.name} has the value {value}, which no migration adds."
            here, there = Place(enum.path, enum.values[value]), [*now.values()][-1:]
            yield Problem((enum.name, value), message, here, there, "Add a migration.", not has_migration)
        for value in sorted(now.keys() - before.keys() - enum.values.keys()):
            message = f"A migration adds the value {value}, which the enum {enum.name} lacks."
            yield Problem((enum.name, value), message, now[value], [enum], "Declare it there too.")
        if old_types == new_types:
            for value in sorted(was.keys() - enum.values.keys()):
                message = f"The value {value} is still in the migrations, but the enum {enum.name} no longer has it."
                yield Problem((enum.name, value), message, enum, [now[value]], "Add a migration.", not has_migration)
