"""The files and folders that a change moved or removed. A path that follows suit reaches what it did before."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from pice_core.git.diff import FileDiff

_PATH = re.compile(r"[\w@.-]+(?:/[\w@.-]+)*")


class Moves:
    def __init__(self, files: Sequence[FileDiff], tree: Iterable[str] | None = None):
        """`tree` lists every file after the change. Without it, nothing is known of folders."""
        moved = {file.old_path: file.path for file in files if file.old_path != file.path}
        self._places = dict(moved)
        self._removed: set[str] = set()
        self._names = _new_names(moved)
        self.renames_files = bool(self._names)
        if tree is not None:
            self._read_folders(files, moved, tree)

    def _read_folders(self, files: Sequence[FileDiff], moved: dict[str, str], tree: Iterable[str]) -> None:
        origins = {file.path: file.old_path for file in files if file.old_blob}
        added = {file.path for file in files if not file.old_blob}
        held: dict[str, list[str]] = defaultdict(list)
        for path in tree:
            for folder in _folders(path):
                held[folder] += [] if path in added else [origins.get(path, path)]
        deleted = {folder for file in files if not file.new_blob for folder in _folders(file.path)}
        self._removed = deleted - held.keys() - {folder for path in moved for folder in _folders(path)}
        for old, new in {pair for each in moved.items() for pair in zip(*map(_folders, each), strict=False)}:
            is_whole = all(path == new + was[len(old) :] for was, path in moved.items() if was.startswith(f"{old}/"))
            if old not in held and is_whole and all(path.startswith(f"{old}/") for path in held[new]):
                self._places[old] = new

    def is_removed(self, path: str) -> bool:
        """Whether it is, or lies in, a folder of which nothing is left anywhere."""
        return not self._removed.isdisjoint(_folders(f"{posixpath.normpath(path)}/"))

    def follow(self, text: str, folder: str = "") -> str:
        """With each path in it, which starts from `folder`, as it is after the change."""

        def place(path: re.Match[str]) -> str:
            whole = posixpath.normpath(posixpath.join(folder, path[0]))
            if not (old := next((each for each in (whole, *_folders(whole)) if each in self._places), None)):
                return path[0]
            new = posixpath.relpath(f"/{self._places[old]}{whole[len(old) :]}", f"/{folder}")
            return f"./{new}" if path[0].startswith("./") else new

        return _PATH.sub(place, text) if self._places else text

    def follow_names(self, text: str) -> str:
        """For a text that may name a file from any folder."""
        return re.sub(r"[\w.-]+", lambda name: self._names.get(name[0], name[0]), text)


def _folders(path: str) -> Iterator[str]:
    """The nearest first."""
    while (path := posixpath.dirname(path)).strip("/"):
        yield path


def _new_names(moved: dict[str, str]) -> dict[str, str]:
    """Of the files that have an extension, and so are not taken for plain words."""
    names = defaultdict(set)
    for old, new in moved.items():
        names[posixpath.basename(old)].add(posixpath.basename(new))
    return {old: new.pop() for old, new in names.items() if "." in old and len(new) == 1 and old not in new}
