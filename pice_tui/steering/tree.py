"""Notices when the working tree may have moved on."""

import asyncio
from collections.abc import AsyncGenerator
from pathlib import Path

from pice_core.git.listing import project_files
from pice_core.project import Project
from pice_tui.steering.background import imported, off_loop

_MOST_FOLDERS = 4000
_STEP_MS, _ROUND_MS = 250, 1500
_UNWATCHED_SECS = 20


async def tree_changes(project: Project, stop: asyncio.Event) -> AsyncGenerator[None]:
    """Once at the start, then after each burst of writes, until `stop` is set."""
    yield
    watchfiles = await imported("watchfiles")
    while not stop.is_set():
        folders = await off_loop(_folders, project.root, await project_files(project))
        # Folder by folder, as a recursive watch would also walk node_modules and the like.
        is_small = len(folders) <= _MOST_FOLDERS
        watched = folders if is_small else [project.root]
        options = {"recursive": not is_small, "step": _STEP_MS, "rust_timeout": _ROUND_MS, "yield_on_timeout": True}
        try:
            is_first = True
            async for changes in watchfiles.awatch(*watched, stop_event=stop, watch_filter=_counts, **options):
                if changes or is_first:  # the first round covers what was written while the watch was set up
                    yield
                is_first = False
                if any(Path(path).is_dir() for _, path in changes):
                    break
        except OSError, RuntimeError:  # the system has no watches left, or a folder has just gone
            await asyncio.wait([asyncio.ensure_future(stop.wait())], timeout=_UNWATCHED_SECS)
            yield


def _counts(_: object, path: str) -> bool:
    return "/.git/" not in f"{path}/"


def _folders(root: Path, files: list[str]) -> list[Path]:
    """Those that hold these files, and all above them up to the root."""
    found, level = {""}, set(files)
    while level := {name.rpartition("/")[0] for name in level} - found:
        found |= level
    return [folder for name in found if (folder := root / name).is_dir()]
