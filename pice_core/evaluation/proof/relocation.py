"""Makes what names a checkout name a copy of it: text, links, installed packages and Python's imports."""

import os
import re
import shutil
import stat
from collections.abc import Mapping
from pathlib import Path

PYTHON_HOOK = Path(__file__).with_name("python_hook")
_NAMES_PATHS = re.compile(r"/\.?bin/[^/]+$|\.(?:pth|egg-link)$|/(?:__editable__|_editable_impl)[^/]*\.py$")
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
                    write_anew(copy, os.fsencode(moved))

    def _target_of(self, link: Path) -> Path:
        target = link.readlink()
        place = Path(os.path.normpath(link.parent / target))
        if not target.is_absolute() and place.is_relative_to(self.real):
            return target
        resolved = Path(os.path.realpath(place))
        return self.copy / resolved.relative_to(self.real) if resolved.is_relative_to(self.real) else place


def python_env(env: Mapping[str, str], real: Path, copy: Path, hook: Path = PYTHON_HOOK) -> dict[str, str]:
    """What to add to `env` so that Python imports from `copy` whatever it would import from `real`.

    A copy named `*` is the one, of those in its folder, that Python is started in. A copy of a copy stands for both.
    """
    others = [path for path in env.get("PYTHONPATH", "").split(os.pathsep) if path and Path(path).name != hook.name]
    return {
        "PYTHONPATH": os.pathsep.join([str(hook), *others]),
        "PICE_MOVED_FROM": "\n".join(dict.fromkeys([str(real), *env.get("PICE_MOVED_FROM", "").splitlines()])),
        "PICE_MOVED_TO": str(copy),
    }


def write_anew(path: Path, content: bytes) -> None:
    """As a new file: the old one may be read-only, or a link to the user's."""
    mode = path.stat().st_mode if path.is_file() else None
    path.unlink(missing_ok=True)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content)
    if mode is not None:
        path.chmod(mode)
