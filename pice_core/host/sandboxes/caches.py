"""Where tools keep what they download. Inside bubblewrap these can be written, and the real ones never change."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from pice_core.project import Project
from pice_core.stamps import digest


class _Cache(NamedTuple):
    name: str | None  # under the home folder
    variable: str | None  # which moves it
    installed: str = ""  # globs of programs and settings, which no build would fetch again


_CACHES = (
    _Cache(
        ".cache",
        "XDG_CACHE_HOME",
        "pypoetry/virtualenvs/*/ ms-playwright/*-*/ node/corepack/v1/*/* Cypress/* puppeteer/* huggingface/hub/*--*",
    ),
    _Cache(".npm", "npm_config_cache"),
    _Cache(".yarn", None, "bin"),
    _Cache(".bun", "BUN_INSTALL", "bin install/global"),
    _Cache(".local/share/pnpm", "PNPM_HOME", "pnpm* bin global nodejs .tools"),
    _Cache("go", "GOPATH", "bin src"),
    _Cache(".cargo", "CARGO_HOME", "bin env config* credentials*"),
    _Cache(".m2", None, "*.xml"),
    _Cache(".gradle", "GRADLE_USER_HOME", "gradle.properties init.* jdks/*/"),
    _Cache(".nuget", None, "NuGet"),
    *(_Cache(None, variable) for variable in ("GOMODCACHE", "GOCACHE", "UV_CACHE_DIR", "PIP_CACHE_DIR")),
)


class Caches:
    """Writes go to a folder of the project's own, and last from one command to the next.

    With overlays, all that the real cache holds shows through. Without, only what is installed there does.
    """

    def __init__(self, project: Project, private: Path):
        self._private = private
        self._places = _places(project)
        self.existing = [place for place in self._places if place.is_dir()]
        self.use_overlays = True
        self._work = private / "work" / str(os.getpid())
        self._work.mkdir(parents=True, exist_ok=True)
        self._clear_old_work()

    def mounts(self) -> Iterator[tuple[object, ...]]:
        for place, cache in self._places.items():
            is_overlaid = self.use_overlays and place in self.existing
            own = self._private / ("changes" if is_overlaid else "caches") / digest(str(place))[:12]
            own.mkdir(parents=True, exist_ok=True)
            if is_overlaid:  # mounting empties a work folder, so no two mounts may share one
                yield "--overlay-src", place, "--overlay", own, tempfile.mkdtemp(dir=self._work), place
            else:
                yield "--bind", own, place
                installed = (path for pattern in cache.installed.split() for path in place.glob(pattern))
                yield from (("--ro-bind-try", path, path) for path in installed)

    def _clear_old_work(self) -> None:
        import psutil

        for folder in self._work.parent.iterdir():
            if not psutil.pid_exists(int(folder.name)):
                for locked in folder.glob("*/work"):
                    locked.chmod(0o700)
                shutil.rmtree(folder, ignore_errors=True)


def _places(project: Project) -> dict[Path, _Cache]:
    places: dict[Path, _Cache] = {}
    home = project.home
    for cache in _CACHES:
        moved = project.env.get(cache.variable or "", "").partition(os.pathsep)[0]
        if not (name := moved if moved.startswith("/") else cache.name):
            continue
        place = home / name
        # A folder cannot be made under a read-only one, but it can at the top of the home, which starts empty.
        can_be_made = place.is_relative_to(home) and not os.path.lexists(Path(*place.parts[: len(home.parts) + 1]))
        is_covered = any(map(place.is_relative_to, (project.repository(), *places)))
        if (place.is_dir() or can_be_made) and not is_covered and not home.is_relative_to(place):
            places[place] = cache
    return places
