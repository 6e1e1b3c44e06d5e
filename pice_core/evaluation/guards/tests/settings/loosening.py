"""Compares the settings from before a change with those after it."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator

from pice_core.evaluation.guards.tests.alarms import Alarm
from pice_core.evaluation.guards.tests.files import Revision
from pice_core.evaluation.guards.tests.line_map import LineMap
from pice_core.evaluation.guards.tests.moves import Moves
from pice_core.evaluation.guards.tests.settings.commands import checking_commands, loosened_commands
from pice_core.evaluation.guards.tests.settings.options import (
    Loosening,
    is_wholly_strict,
    lists_what_is_checked,
    loosened_options,
)
from pice_core.evaluation.guards.tests.settings.reading import SHELL, Setting, holds_settings, read_settings
from pice_core.git.diff import FileDiff

type _Groups = dict[tuple[str, str], tuple[list[Setting], list[Setting]]]  # before and after, by folder and tool

_RULE = "settings_loosened"
_BUILD_CONFIG = re.compile(r"tsconfig\.(?:build|lib|cjs|esm|prod)\.json")
_TESTS_GLOB = re.compile(r"(?:^|[/._*])(?:tests?|specs?|e2e|mocks|stories)(?:$|[/._*])")
_MANIFESTS = frozenset(
    ("package.json", "pyproject.toml", "Cargo.toml", "composer.json", "pom.xml", "go.mod", "setup.py")
)
_IN_ONE_FOLDER = re.compile(r"@?\(?cd ([\w./-]+) ?(?:&&|;)[^&;|]*")
_NAMED_CONFIG = re.compile(r"((?:jest|vitest|playwright)\.\w+)\.config\.[cm]?[jt]s")  # no runner reads it unasked


def loosened_settings(revisions: list[Revision], files: list[FileDiff], moves: Moves) -> Iterator[Alarm]:
    """A tool's settings in one folder count as one, so they may move between its files."""
    removed = _removed_packages(files, moves)
    revisions = [each for each in revisions if not each.diff.path.startswith(removed)]
    revisions = [each for each in revisions if not _only_adds_a_run(each, revisions, files)]
    groups: _Groups = defaultdict(lambda: ([], []))
    homes: dict[Setting, FileDiff] = {}
    for diff, old_text, new_text in revisions:
        old, new = _read(diff.old_path, old_text), _read(diff.path, new_text)
        if old and new is None:
            yield Alarm(_RULE, f"{diff.path} no longer parses, so its settings were not compared.", diff.path, 1)
        if old is None or new is None:
            continue
        for side, settings in enumerate((_followed(old, new, diff, moves), new)):
            commands = checking_commands([setting for setting in settings if setting.tool == SHELL])
            for setting in [*commands, *(setting for setting in settings if setting.tool != SHELL)]:
                groups[posixpath.dirname(diff.path), setting.tool][side].append(setting)
                homes[setting] = diff

    found: dict[tuple[str, str], list[Loosening]] = defaultdict(list)
    diffs: dict[str, FileDiff] = {}
    for tool, each in _loosenings(groups, revisions):
        if tool == "tsconfig" and each.after and _is_checked_elsewhere(each.after, homes[each.after].path, revisions):
            continue
        diff = next(homes[side] for side in (each.after, each.before) if side in homes and side)
        diffs[diff.path] = diff
        found[diff.path, each.what].append(each)
    yield from (_alarm(diffs[path], edits) for (path, _), edits in found.items())


def _loosenings(groups: _Groups, revisions: list[Revision]) -> Iterator[tuple[str, Loosening]]:
    """Each with its tool."""
    has_new_tool = any(not old for (_, tool), (old, _) in groups.items() if tool != SHELL)
    commands = (sides for (_, tool), sides in groups.items() if tool == SHELL)
    has_new_command = any({each.value for each in new} - {each.value for each in old} for old, new in commands)
    added = (posixpath.split(each.diff.path) for each in revisions if each.old is None)
    new_packages = {folder for folder, name in added if name == "package.json"}
    for (folder, tool), (old, new) in groups.items():
        if folder in new_packages and not old:
            continue
        if tool == SHELL:
            before = _less_implied_flags(old, groups.get((folder, "pytest")))
            yield from ((tool, each) for each in loosened_commands(before, new, has_new_command))
        elif new or not has_new_tool:  # else it was replaced
            yield from ((tool, each) for each in loosened_options(old, new))


def _alarm(diff: FileDiff, edits: list[Loosening]) -> Alarm:
    """One for all that loosens a file in the same way."""
    before = "\n".join(dict.fromkeys(each.before.text for each in edits if each.before))
    after = "\n".join(dict.fromkeys(each.after.text for each in edits if each.after))
    first = edits[0]
    line = first.after.line if first.after else LineMap(diff)[first.before.line if first.before else 1]
    return Alarm(_RULE, f"In {diff.path}, {first.what}.", diff.path, line, before, after)


def _removed_packages(files: list[FileDiff], moves: Moves) -> tuple[str, ...]:
    """Their folders. The settings in any other, such as .github, may be for the rest of the project."""
    manifests = (posixpath.split(file.path) for file in files if posixpath.basename(file.path) in _MANIFESTS)
    return tuple(f"{folder}/" for folder, _ in manifests if moves.is_removed(folder))


def _less_implied_flags(commands: list[Setting], pytest: tuple[list[Setting], list[Setting]] | None) -> list[Setting]:
    """pytest's `strict = true` stands for its --strict flags."""
    if not pytest or not any(map(is_wholly_strict, pytest[1])):
        return commands
    return [
        each._replace(value=re.sub(r" --strict-\w+", "", each.value)) if each.key == "addopts" else each
        for each in commands
    ]


def _followed(old: list[Setting], new: list[Setting], diff: FileDiff, moves: Moves) -> list[Setting]:
    """The old settings, less those for what the change removed, and with the paths that followed a move."""
    folder = posixpath.dirname(diff.path)
    kept = {_spelled(setting): setting for setting in new}
    return [
        setting if _spelled(setting) in kept else kept.get(moves.follow(_spelled(setting), folder), setting)
        for setting in old
        if _spelled(setting) in kept or not _is_for_what_is_gone(setting, folder, moves)
    ]


def _spelled(setting: Setting) -> str:
    """With the path in a key of Ruff's set apart."""
    return setting.text.replace("per-file-ignores.", "per-file-ignores ")


def _is_for_what_is_gone(setting: Setting, folder: str, moves: Moves) -> bool:
    """A path to be checked, or a command that runs in one folder. `folder` is that of the setting's file."""
    if setting.tool == SHELL:
        path = start[1] if (start := _IN_ONE_FOLDER.fullmatch(setting.value)) else ""
    else:
        path = setting.value if lists_what_is_checked(setting) else ""
    return not moves.is_removed(folder) and moves.is_removed(posixpath.join(folder, path))


def _is_checked_elsewhere(setting: Setting, config: str, revisions: list[Revision]) -> bool:
    """A folder that is excluded as the change gives it a tsconfig.json of its own, or tests left out of a build."""
    if setting.key != "exclude":
        return False
    folder, name = posixpath.split(config)
    if _BUILD_CONFIG.fullmatch(name) and _TESTS_GLOB.search(setting.value):
        return True
    own = posixpath.normpath(posixpath.join(folder, setting.value.rstrip("*/"), "tsconfig.json"))
    return any(r.diff.path == own and r.old is None and _only_inherits(r.new or "") for r in revisions)


def _only_inherits(tsconfig: str) -> bool:
    """Whether it extends another config, and neither loosens that nor leaves files out."""
    settings = read_settings("tsconfig.json", tsconfig) or []
    inherited = [setting for setting in settings if setting.key == "extends"]
    return bool(inherited) and not any(loosened_options(inherited, settings))


def _only_adds_a_run(config: Revision, revisions: list[Revision], files: list[FileDiff]) -> bool:
    """A runner's second config, which only a new script or one more project names, while all that ran still runs."""
    named = _NAMED_CONFIG.fullmatch(posixpath.basename(config.diff.path))
    if config.old is not None or not named:
        return False
    harmless = 0
    for diff, old_text, new_text in revisions:
        old, new = _read(diff.old_path, old_text) or [], _read(diff.path, new_text) or []
        runs = [*checking_commands([s for s in old if s.tool == SHELL]), *(s for s in old if _lists_projects(s))]
        if not {s[:3] for s in runs} <= {s[:3] for s in new}:
            return False
        keys = {setting.key for setting in old}
        for setting in new:
            is_new_script = setting.tool == SHELL and setting.key not in keys
            if is_new_script or (_lists_projects(setting) and setting.key in keys):
                harmless += setting.value.count(named[1])
    others = (file for file in files if file.path != config.diff.path and not file.path.endswith(".md"))
    return harmless == sum(line.count(named[1]) for file in others for line in re.findall(r"(?m)^\+.*", file.patch))


def _lists_projects(setting: Setting) -> bool:
    return setting.key in ("projects", "test.projects")


def _read(path: str, text: str | None) -> list[Setting] | None:
    return read_settings(path, text) if text is not None and holds_settings(path) else []
