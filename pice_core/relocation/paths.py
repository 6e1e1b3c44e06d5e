"""Makes what names a checkout name a copy of it: text, links and the paths that installers write down."""

import os
import re
import shutil
import stat
from pathlib import Path

from pice_core.saving import save

_NAMES_PATHS = re.compile(r"/\.?bin/[^/]+$|\.(?:pth|egg-link)$|/(?:__editable__|_editable_impl)[^/]*\.py$")
_INSTALLED = re.compile(r"/(?:site-packages|node_modules|\.?venv)\b")
_LARGE = 2**20


class Relocation:
    def __init__(self, real: Path, copy: Path):
        self.real = real
        self.copy = copy
        # The copy may lie inside the checkout, and is then not moved a second time.
        tops = sorted(map(str, (real, copy)), key=len, reverse=True)
        self._top = re.compile(rf"(?:{'|'.join(map(re.escape, tops))})(?![\w.-])")

    def text(self, text: str) -> str:
        return self._top.sub(lambda _: str(self.copy), text)

    def code_named_in(self, text: str) -> list[Path]:
        """The paths into the checkout's own code that a text holds, each as it is in the copy."""
        paths = re.findall(rf"{re.escape(str(self.real))}(?![\w.-])[^\s'\";:]*", text)
        return [Path(self.text(path)) for path in paths if self.text(path) != path and not _INSTALLED.search(path)]

    def copy_file(self, path: str, *, is_installed: bool) -> None:
        """To its place in the copy. Links are led there, and so are the paths that an installer wrote down."""
        status, copy = os.lstat(path), Path(f"{self.copy}{path.removeprefix(str(self.real))}")
        if stat.S_ISLNK(status.st_mode):
            copy.symlink_to(self._target_of(Path(path)))
        elif stat.S_ISREG(status.st_mode):
            shutil.copy2(path, copy)
            if is_installed and status.st_size < _LARGE and _NAMES_PATHS.search(path):
                text = os.fsdecode(copy.read_bytes())
                if "\0" not in text and (moved := self.text(text)) != text:
                    save(copy, os.fsencode(moved))

    def _target_of(self, link: Path) -> Path:
        target = link.readlink()
        place = Path(os.path.normpath(link.parent / target))
        if not target.is_absolute() and place.is_relative_to(self.real):
            return target
        resolved = Path(os.path.realpath(place))
        return self.copy / resolved.relative_to(self.real) if resolved.is_relative_to(self.real) else place
