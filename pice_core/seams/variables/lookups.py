"""Keys that code or a chart's template looks up, against those in the files of settings."""

import posixpath
from collections.abc import Iterator

from msgspec.structs import replace

from pice_core.seams.facts import Facts, is_within
from pice_core.seams.identifiers import resembles
from pice_core.seams.problems import Problem
from pice_core.seams.readers.facts import Read
from pice_core.seams.variables.bindings import Key
from pice_core.seams.variables.change import Change
from pice_core.seams.variables.facts import Lookup, SettingKeys

_USE_ONE_KEY = "Use the same key on both sides."


def lost_keys(change: Change) -> Iterator[Problem]:
    for path in sorted(change.edited):
        yield from _in_settings(change, path)
        yield from _in_lookups(change, path)
    yield from _never_given(change)


def is_looked_up(facts: Facts, read: Read) -> bool:
    """Whether code asks for the key that a read fills, or for the group that it is in."""
    files = facts.under(SettingKeys, read.path)
    names = [name for file in files for name, key in _keys_of(file).items() if key.line == read.line]
    wanted = {*names, *(name.rpartition(".")[0] for name in names)}
    return any(lookup.name.lower() in wanted for lookup in facts.of(Lookup))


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
            if any(other.line == was.line for other in change.base.under(Lookup, path)):  # no key, but another lookup
                continue
            successor = come.get(was.line)
            is_renamed = successor and not any(after.get(name) == successor for name in wanted)
            if (is_renamed or lookup.need != "defaulted") and not _found(facts, lookup):
                now = f" It has `{successor.name}` in its place." if successor and is_renamed else ""
                message = f"`{lookup.name}` is still looked up, and {path} no longer has it.{now}"
                yield Problem((path, lookup.name), message, lookup, [was], _USE_ONE_KEY, bool(now))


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
                yield Problem((path, lookup.name), message, lookup, [key], _USE_ONE_KEY)


def _never_given(change: Change) -> Iterator[Problem]:
    facts, earlier = change.facts, {lookup.name for lookup in change.base.of(Lookup)}
    for lookup in facts.of(Lookup):
        if lookup.name in earlier or lookup.need == "defaulted" or _found(facts, lookup):
            continue
        if home := _home_of(change, lookup):
            message, mend = f"`{lookup.name}` is looked up, and {home.path} has no such key.", "Add it there."
            yield Problem((lookup.path, lookup.name), message, lookup, [home], mend, lookup.need == "required")


def _home_of(change: Change, lookup: Lookup) -> Key | None:
    """The file that has every key which was looked up under the same first word. Others come from elsewhere."""
    facts, top = change.facts, lookup.name.partition(".")[0]
    files = [file for file in facts.of(SettingKeys) if _is_seen_from(facts, file.path, lookup.path)]
    if lookup.need == "required" and files:
        return _found(facts, replace(lookup, name=top)) or Key(files[0].path, 1, top)
    kind = posixpath.splitext(lookup.path)[1]
    siblings = (other for other in change.base.of(Lookup) if other.name.startswith(f"{top}."))
    homes = [_found(facts, other) for other in siblings if other.need != "defaulted" and other.path.endswith(kind)]
    parent = _found(facts, replace(lookup, name=lookup.name.rpartition(".")[0]))
    is_computed = parent and not any(name.startswith(f"{parent.name}.") for file in files for name in file.names)
    if not homes or not all(homes) or is_computed:
        return None
    return parent or next((home for home in homes if home and _is_seen_from(facts, home.path, lookup.path)), None)
