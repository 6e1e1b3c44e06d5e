"""Values that come from the project: plans, features, layers, gates and paths."""

import contextlib
import os
from collections.abc import Iterator

from pice_core.engine import Engine
from pice_core.errors import PiceError
from pice_core.project import Project
from pice_core.text import one_line
from pice_tui.cli.completion.position import Position

_PLANS = ("PLAN", "REQUEST|PLAN")
_FILES = ("FILE", "PATH", "SKETCH")
_FOLDERS = ("DIR", "D")


async def candidates(engine: Engine, at: Position) -> dict[str, str]:
    """Each with a description. Pressing Tab changes nothing and reports no error."""
    found = dict(at.choices)
    with contextlib.suppress(PiceError, OSError):
        found |= await _named(engine, at)
    is_path = at.value in _FILES + _FOLDERS or (at.value in _PLANS and at.typed and not _starting(found, at.typed))
    if is_path:
        with contextlib.suppress(OSError):
            found |= dict.fromkeys(_paths(engine.project, at.typed, only_folders=at.value in _FOLDERS), "")
    return {at.lead + name: one_line(found[name], 80) for name in _starting(found, at.typed) if name.isprintable()}


def _starting(names: dict[str, str], typed: str) -> list[str]:
    return [name for name in names if name.startswith(typed)]


async def _named(engine: Engine, at: Position) -> dict[str, str]:
    if at.value == "LAYER":
        from pice_core.config.policy import PolicyFiles, load_layers

        layers = load_layers(PolicyFiles(engine.project))
        return dict.fromkeys(layers.by_name if layers else (), "")
    if at.value not in (*_PLANS, "FEATURE", "GATE_ID"):
        return {}
    summaries = await engine.journal.summaries()  # not the engine's, which also decides gates whose time is up
    if at.value == "GATE_ID":
        return {gate.id: summary.title for summary in summaries for gate in summary.pending_gates}
    if at.value == "FEATURE":
        return {summary.feature: summary.title for summary in summaries}
    planned = {path.stem: "" for path in engine.project.plan_files()}
    return planned | {summary.feature: summary.title for summary in summaries if summary.plan_path}


def _paths(project: Project, typed: str, *, only_folders: bool) -> Iterator[str]:
    folder, start = os.path.split(typed)
    lead = typed.removesuffix(start)
    place = project.home / folder[2:] if lead.startswith("~/") else project.start / folder
    with os.scandir(place) as entries:
        for entry in sorted(entries, key=lambda entry: entry.name):
            if (start.startswith(".") or not entry.name.startswith(".")) and (entry.is_dir() or not only_folders):
                yield lead + entry.name + "/" * entry.is_dir()
