"""Reads that go through a helper, a constant or an entry script, and so take more than one file to see."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from pice_core.seams.facts import Facts
from pice_core.seams.identifiers import last_name
from pice_core.seams.readers.facts import Container, Declared, Need, Read, Stage
from pice_core.seams.regexes import regex
from pice_core.seams.variables.facts import (
    ConstantRead,
    Demand,
    Field,
    Helper,
    HelperCall,
    Mention,
    ScriptRead,
    SettingKeys,
    SettingsClass,
)

NEEDS: tuple[Need, ...] = ("required", "sometimes", "plain", "tested", "defaulted")
_INSISTS = regex(r"(?i)requir|must|ensure|assert|mandatory|or_?(?:throw|fail|die|panic|raise)")
_TOLERATES = regex(r"(?i)optional|maybe|bool|flag|default|or_?(?:none|null|else)|^(?:has|is|try)|enabled")
_STARTS_A_CONTAINER = regex(r"(?:^|/)(?!\.)[\w-]*entrypoint[^/]*$|docker(?:[^/]*/)*(?:[\w-]+[_-])?(?:pre)?start[^/]*$")
_LOOKS_UP = regex(r"(?i)(?:env|config|secret|get|var)\w*[(\[]")
_MOST_STEPS = 4


class _Reader(NamedTuple):
    need: Need
    prefix: str = ""


def through_helpers(facts: Facts) -> Iterator[Read]:
    helpers = _helpers(facts)
    for call in facts.of(HelperCall):
        helper = helpers.get(call.helper) or (call.library and _Reader(call.library))
        if helper and (name := call.name or _constant(facts, call.constant, call.path).name):
            yield Read(call.path, call.line, helper.prefix + name, _combined(helper.need, call.usage))


def _combined(inner: Need, usage: Need) -> Need:
    """A helper's need, as its caller leaves it."""
    return usage if usage == "defaulted" or (inner != "required" and usage != "plain") else inner


def _helpers(facts: Facts) -> dict[str, _Reader]:
    """One that both tests and reads is as strict as its strictest read."""
    found: dict[str, _Reader] = {}
    for _ in range(_MOST_STEPS):
        for helper in facts.of(Helper):
            reader = _Reader(helper.need, helper.prefix)
            if helper.through:
                if helper.through not in found or helper.through == helper.name:
                    continue
                inner = found[helper.through]
                reader = _Reader(_combined(inner.need, helper.need), inner.prefix + helper.prefix)
            found[helper.name] = min(reader, found.get(helper.name, reader), key=lambda each: NEEDS.index(each.need))
    return found


def through_constants(facts: Facts) -> Iterator[Read]:
    for read in facts.of(ConstantRead):
        if name := _constant(facts, read.constant, read.path).name:
            yield Read(read.path, read.line, name, read.need)


def _constant(facts: Facts, reference: str, used_in: str) -> Mention:
    """The nearest that holds a variable's name. It has no name if there is none, or if the nearest disagree."""
    same = facts.derived(_by_accessor).get(f"{last_name(reference)}=", [])
    same = same or facts.derived(_by_accessor).get(f"{last_name(reference)}(", [])  # a member of Java's enums
    in_package = [each for each in same if facts.package_of(each.path) == facts.package_of(used_in)]
    nearest = [each for each in same if each.path == used_in] or in_package or same
    return nearest[0] if len({each.name for each in nearest}) == 1 else Mention(used_in, 0, "", "plain")


def _by_accessor(facts: Facts) -> dict[str, list[Mention]]:
    found = defaultdict(list)
    for mention in facts.of(Mention):
        found[mention.accessor].append(mention)
    return found


def through_fields(facts: Facts) -> Iterator[Read]:
    classes = {settings.name: settings for settings in facts.of(SettingsClass)}
    declared = {variable.name for variable in facts.of(Declared)} if facts.of(Field) else set()
    for field in facts.of(Field):
        if field.base and field.base not in classes:
            continue
        prefix = classes[field.base].prefix.upper() if field.base else field.prefix
        name = field.name if field.base and field.name.startswith(prefix) else prefix + field.name
        is_given = field.key in _keys_given(facts, field.path) if field.key else False
        is_misnamed = not field.base and name not in declared and any(d.endswith(f"_{field.name}") for d in declared)
        yield Read(field.path, field.line, name, "defaulted" if is_given or is_misnamed else field.need)


def _keys_given(facts: Facts, path: str) -> set[str]:
    """By the config files of its package."""
    files = facts.under(SettingKeys, facts.package_of(path))
    names = (name for file in files if file.path.endswith(("ml", ".json")) for name in file.names)
    return {name.rpartition(".")[2] for name in names}


def in_text(facts: Facts, known: list[Read]) -> Iterator[Read]:
    """Those that no rule has found, but that the words around a name show, or an error about it."""
    explained = {(read.path, read.name) for read in known}
    demands = {(demand.path, demand.name) for demand in facts.of(Demand)}
    for mention in facts.of(Mention):
        place = mention.path, mention.name
        is_demanded = place in demands and (mention.is_read or _LOOKS_UP.search(mention.accessor))
        if place not in explained and (mention.is_read or is_demanded):
            yield Read(mention.path, mention.line, mention.name, "required" if is_demanded else mention.need)


def through_habits(facts: Facts, known: list[Read]) -> Iterator[Read]:
    """A function or mapping whose body is not understood reads variables, if most of its names are declared."""
    declared = {variable.name for variable in facts.of(Declared) if variable.origin not in ("script", "ci")}
    unexplained = declared - {read.name for read in known}
    usages = {(call.path, call.line, call.name): call.usage for call in facts.of(HelperCall)}
    explained = {(read.path, read.line) for read in known}
    for accessor, mentions in facts.derived(_by_accessor).items():
        if not (accessor.endswith("(") or "env" in accessor.lower()):
            continue
        mentions = [mention for mention in mentions if (mention.path, mention.line) not in explained]
        needed = {mention.name for mention in mentions if mention.need != "defaulted"}
        evidence = {mention.name for mention in mentions} & (declared if "env" in accessor.lower() else unexplained)
        if len(evidence) >= 2 and len(needed & declared) * 2 >= len(needed):
            own: Need = (
                "required" if _INSISTS.search(accessor) else "tested" if _TOLERATES.search(accessor) else "plain"
            )
            for mention in mentions:
                usage = usages.get((mention.path, mention.line, mention.name), mention.need)
                yield Read(mention.path, mention.line, mention.name, _combined(own, usage))


def in_entry_scripts(facts: Facts) -> Iterator[Read]:
    """Whoever runs any other script may give it its variables by hand."""
    for read in facts.of(ScriptRead):
        if is_entry_script(facts, read.path):
            yield Read(read.path, read.line, read.name, read.need)


def is_entry_script(facts: Facts, path: str) -> bool:
    is_started = posixpath.basename(path) in facts.derived(_started) or bool(_STARTS_A_CONTAINER.search(path))
    return is_started and not path.startswith((".devcontainer/", ".github/"))


def _started(facts: Facts) -> set[str]:
    commands = [text for stage in facts.of(Stage) for text in (stage.entrypoint, stage.command)]
    commands += [text for container in facts.of(Container) for text in (container.entrypoint, container.command)]
    return {word for command in commands if command for word in re.findall(r"[\w.-]+", command.text)}
