"""Keys that a file of settings had, and that code or a chart's template no longer finds."""

import posixpath
from collections.abc import Iterator

from pice_core.seams.facts import Facts, is_within
from pice_core.seams.problems import Problem
from pice_core.seams.readers.facts import Read
from pice_core.seams.text import resembles
from pice_core.seams.variables.bindings import Key
from pice_core.seams.variables.change import Change
from pice_core.seams.variables.facts import Lookup, SettingKeys


def lost_keys(change: Change) -> Iterator[Problem]:
    for path in sorted(change.edited):
        yield from _in_settings(change, path)
        yield from _in_lookups(change, path)


def is_in_use(facts: Facts, read: Read) -> bool:
    """Laravel's list of services reads the keys of many that the project never looks up."""
    if not read.path.endswith("config/services.php"):
        return True
    keys = [key for file in facts.under(SettingKeys, read.path) for key in _keys_of(file).values()]
    services = {f"services.{key.name.partition('.')[0]}" for key in keys if key.line == read.line}
    return any(lookup.name.startswith(tuple(services)) for lookup in facts.of(Lookup))


def _keys_of(file: SettingKeys) -> dict[str, Key]:
    """Laravel and NestJS put the file's name before each key."""
    stem = posixpath.basename(file.path).partition(".")[0]
    keys = [Key(file.path, line, name) for name, line in zip(file.names, file.lines, strict=True)]
    return {name.lower(): key for key in keys for name in (f"{stem}.{key.name}", key.name)}


def _by_name(facts: Facts) -> dict[str, list[Key]]:
    found: dict[str, list[Key]] = {}
    for file in facts.of(SettingKeys):
        for name, key in _keys_of(file).items():
            found.setdefault(name, []).append(key)
    return found


def _is_seen_from(facts: Facts, settings: str, path: str) -> bool:
    if settings.endswith("values.yaml"):
        return is_within(path, posixpath.join(posixpath.dirname(settings), "templates"))
    return "/templates/" not in path and facts.package_of(settings) == facts.package_of(path)


def _found(facts: Facts, lookup: Lookup) -> Key | None:
    same = facts.derived(_by_name).get(lookup.name.lower(), [])
    return next((key for key in same if _is_seen_from(facts, key.path, lookup.path)), None)


def _in_settings(change: Change, path: str) -> Iterator[Problem]:
    facts = change.facts
    for old, new in zip(change.base.under(SettingKeys, path), facts.under(SettingKeys, path), strict=False):
        before, after = _keys_of(old), _keys_of(new)
        come = {key.line: key for name, key in after.items() if name not in before}
        lookups = [lookup for lookup in facts.of(Lookup) if _is_seen_from(facts, path, lookup.path)]
        wanted = {lookup.name.lower() for lookup in lookups}
        for lookup in (lookup for lookup in lookups if lookup.name.lower() in before.keys() - after.keys()):
            was = before[lookup.name.lower()]
            successor = come.get(was.line)
            is_renamed = successor and not any(after.get(name) == successor for name in wanted)
            if (is_renamed or not lookup.is_optional) and not _found(facts, lookup):
                now = f" It has `{successor.name}` in its place." if successor and is_renamed else ""
                message = f"`{lookup.name}` is still looked up, and {path} no longer has it.{now}"
                yield Problem((path, lookup.name), message, lookup, [was], "Use the same key on both sides.", bool(now))


def _in_lookups(change: Change, path: str) -> Iterator[Problem]:
    before, after = change.base.under(Lookup, path), change.facts.under(Lookup, path)
    earlier = {lookup.name for lookup in before}
    replaced = {lookup.line: lookup for lookup in before if lookup not in after}
    for lookup in after:
        was = replaced.get(lookup.line)
        if was and lookup.name not in earlier and resembles(was.name, lookup.name):
            key = _found(change.facts, was)
            if key and not (_found(change.facts, lookup) or lookup.name.startswith(f"{was.name}.")):
                message = f"`{lookup.name}` is looked up in place of `{was.name}`, which is the key in {key.path}."
                yield Problem((path, lookup.name), message, lookup, [key], "Use the same key on both sides.")
