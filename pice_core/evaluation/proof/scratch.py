"""A copy of the repository in which commands can run without reaching the user's files.

Dependencies are copied and not linked to: tests and package managers write into them, and a workspace's links
must lead to the copy's own packages.
"""

import asyncio
import contextlib
import os
import re
import shutil
import stat
import tempfile
import threading
from collections.abc import AsyncIterator, Collection, Iterator, Mapping
from pathlib import Path

from pice_core.evaluation.commands.shell import NO_BYTECODE
from pice_core.git.listing import ignored_paths
from pice_core.relocation.paths import Relocation
from pice_core.relocation.python import python_env
from pice_core.run import Run
from pice_core.saving import save
from pice_core.stamps import digest

MAX_IGNORED_FILES, MAX_IGNORED_BYTES = 20_000, 500 * 2**20  # for one ignored folder that holds no dependencies
_DEPENDENCIES = {"node_modules", "bower_components", "vendor", "deps", ".yarn", ".bundle", "Pods", "__pypackages__"}
_CACHE = re.compile(
    r"__pycache__|\.(?:pytest_cache|mypy_cache|ruff_cache|hypothesis|tox|nox|next|nuxt|turbo|nx|gradle|cache)"
    r"|target|coverage|htmlcov|.*\.(?:pyc|tsbuildinfo|log)"
)
_BUILT = {"dist", "build", "out", "bin", "obj", "_build", ".build"}
_BINARY = re.compile(r"\.(?:so[.\d]*|dylib|node|a|wasm|jar)$")
_LARGE = 2**20

type Edits = Mapping[str, bytes | None]  # by root-relative path; None removes the file


class Scratch:
    def __init__(self, run: Run, folder: Path):
        self._real = run.project.repository()
        self._top = folder / (self._real.name or "repository")
        self.root = self._top / run.project.prefix
        self._folder = folder
        self._inherited = {**run.project.env, **run.policy.settings.checks.env}
        self._moved = Relocation(self._real, self._top)
        self._left_out = {str(folder), str(run.project.state_dir.parent.resolve())}
        self._dependencies: set[str] = set()
        self._pristine: dict[str, tuple[int, int] | None] = {}  # None for a folder
        self.stop = threading.Event()

    def relocated(self, text: str) -> str:
        return self._moved.text(text)

    @property
    def env(self) -> dict[str, str]:
        moved = {name: self.relocated(value) for name, value in self._inherited.items() if name != "HOME"}
        return {name: value for name, value in moved.items() if value != self._inherited[name]} | {
            **python_env(self._inherited | {"PYTHONPATH": moved.get("PYTHONPATH", "")}, self._real, self._top),
            **NO_BYTECODE,
            "UV_NO_SYNC": "1",
            "CARGO_TARGET_DIR": str(self._folder / ".cargo-target"),  # a shared one would keep the reverted build
            "GIT_CEILING_DIRECTORIES": str(self._folder),
        }

    def fill(self, ignored: Collection[str], changed: Collection[str]) -> None:
        """Both hold paths from the top of the repository."""
        touched = {str(folder) for path in changed for folder in (self._real / path).parents}

        def is_wanted(entry: os.DirEntry[str]) -> bool:
            if entry.path[len(str(self._real)) + 1 :] not in ignored:
                return entry.name != "__pycache__"
            # What was built from the changed source would go on answering for it.
            is_stale = entry.name in _BUILT and str(Path(entry.path).parent) in touched
            return not is_stale and not _CACHE.fullmatch(entry.name) and _is_small(entry)

        def copy(folder: str, *, in_dependencies: bool) -> None:
            Path(self._copy_of(folder)).mkdir()
            with os.scandir(folder) as entries:
                for entry in entries:
                    if self.stop.is_set() or entry.name == ".git" or entry.path in self._left_out:
                        continue
                    is_folder = entry.is_dir(follow_symlinks=False)
                    if in_dependencies:
                        is_kept = entry.name not in (".cache", ".vite")
                    elif is_kept := is_folder and entry.path not in touched and _holds_dependencies(entry):
                        self._dependencies.add(self._copy_of(entry.path))
                    if is_kept or (not in_dependencies and is_wanted(entry)):
                        with contextlib.suppress(PermissionError, FileNotFoundError):  # such as a database's volume
                            if is_folder:
                                copy(entry.path, in_dependencies=is_kept)
                            else:
                                self._copy(entry.path, is_dependency=is_kept)

        copy(str(self._real), in_dependencies=False)
        self._pristine = dict(self._survey(str(self._top)))

    def _copy_of(self, path: str) -> str:
        return f"{self._top}{path.removeprefix(str(self._real))}"

    def _copy(self, path: str, *, is_dependency: bool = False) -> None:
        if is_dependency and _BINARY.search(path) and _is_large_file(path):
            with contextlib.suppress(OSError):
                os.link(path, self._copy_of(path))  # most of a large install, and never rewritten in place
                return
        self._moved.copy_file(path, is_installed=is_dependency)

    def _survey(self, folder: str) -> Iterator[tuple[str, tuple[int, int] | None]]:
        with os.scandir(folder) as entries:
            for entry in entries:
                if not entry.is_dir(follow_symlinks=False):
                    status = entry.stat(follow_symlinks=False)
                    yield entry.path, (status.st_size, status.st_mtime_ns)
                else:
                    yield entry.path, None
                    if entry.path not in self._dependencies:
                        yield from self._survey(entry.path)

    def files(self) -> list[str]:
        """Root-relative, and without dependencies."""
        root = f"{self.root}/"
        return [path[len(root) :] for path, mark in self._pristine.items() if mark and path.startswith(root)]

    def read(self, path: str) -> bytes:
        return (self.root / path).read_bytes()

    def apply(self, edits: Edits) -> None:
        for name, content in sorted(edits.items(), key=lambda edit: edit[1] is not None):
            path = self.root / name
            if not path.parent.resolve().is_relative_to(self._top):
                raise OSError(f"{name} is now behind a link that leads out of the repository")
            if content is None:
                path.unlink(missing_ok=True)
                with contextlib.suppress(OSError):
                    os.removedirs(path.parent)  # Python would import an empty folder as a package
            else:
                save(path, content)

    def reset(self) -> None:
        """Undo the edits and all that the last run left, so that no build outlives the source that it came from."""
        now = dict(self._survey(str(self._top)))
        for path, mark in now.items():
            if path not in self._pristine or mark != self._pristine[path]:
                if mark is None:
                    _remove(Path(path))
                else:
                    Path(path).unlink(missing_ok=True)
        for path, mark in self._pristine.items():
            if mark is None:
                Path(path).mkdir(exist_ok=True)
            elif now.get(path) != mark:
                self._copy(f"{self._real}{path.removeprefix(str(self._top))}")
                os.utime(path, follow_symlinks=False)  # newer than what a build outside the tree made of the edit
                status = os.lstat(path)
                self._pristine[path] = (status.st_size, status.st_mtime_ns)


@contextlib.asynccontextmanager
async def scratch_copy(run: Run, changed: Collection[str]) -> AsyncIterator[Scratch]:
    """`changed` are root-relative."""
    parent = Path(run.project.env.get("TMPDIR") or tempfile.gettempdir()).resolve()
    prefix = f"pice-proof-{digest(str(run.project.state_dir), run.state.feature)[:12]}-"
    for left_by_a_kill in parent.glob(f"{prefix}*"):  # the feature's lock is ours, so none is in use
        await asyncio.to_thread(_remove, left_by_a_kill)
    ignored = await ignored_paths(run.repo)
    folder = Path(tempfile.mkdtemp(prefix=prefix, dir=parent))
    scratch = Scratch(run, folder)
    paths = [run.project.prefix + path for path in changed]
    filling = asyncio.create_task(asyncio.to_thread(scratch.fill, ignored, paths))
    try:
        await asyncio.shield(filling)
        yield scratch
    finally:
        scratch.stop.set()
        await asyncio.gather(filling, return_exceptions=True)
        await asyncio.to_thread(_remove, folder)


def _holds_dependencies(folder: os.DirEntry[str]) -> bool:
    return folder.name in _DEPENDENCIES or any(Path(folder, mark).exists() for mark in ("pyvenv.cfg", "conda-meta"))


def _is_small(entry: os.DirEntry[str]) -> bool:
    waiting, files, size = [entry], 0, 0
    while waiting and files <= MAX_IGNORED_FILES and size <= MAX_IGNORED_BYTES:
        each = waiting.pop()
        with contextlib.suppress(OSError):
            if not each.is_dir(follow_symlinks=False):
                files, size = files + 1, size + each.stat(follow_symlinks=False).st_size
            elif not _holds_dependencies(each):
                waiting += os.scandir(each.path)
    return files <= MAX_IGNORED_FILES and size <= MAX_IGNORED_BYTES


def _is_large_file(path: str) -> bool:
    status = os.lstat(path)
    return stat.S_ISREG(status.st_mode) and status.st_size > _LARGE


def _remove(folder: Path) -> None:
    shutil.rmtree(folder, ignore_errors=True)
