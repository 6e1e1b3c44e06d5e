"""Editable installs of the checkout, and the hook that has Python import a copy in their place."""

import os
import shutil
from collections.abc import Iterable, Mapping
from pathlib import Path

from pice_core.relocation.paths import Relocation

HOOK = Path(__file__).with_name("python_hook")
_INSTALLS = ("*.pth", "*.egg-link", "__editable__*.py", "_editable_impl*.py")


def python_env(env: Mapping[str, str], real: Path, copy: Path, hook: Path = HOOK) -> dict[str, str]:
    """What to add to `env` so that Python imports from `copy` whatever it would import from `real`.

    A copy named `*` is the one, of those in its folder, that Python is started in. A copy of a copy stands for both.
    """
    others = [path for path in env.get("PYTHONPATH", "").split(os.pathsep) if path and Path(path).name != hook.name]
    return {
        "PYTHONPATH": os.pathsep.join([str(hook), *others]),
        "PICE_MOVED_FROM": "\n".join(dict.fromkeys([str(real), *env.get("PICE_MOVED_FROM", "").splitlines()])),
        "PICE_MOVED_TO": str(copy),
    }


def active_prefixes(env: Mapping[str, str]) -> set[Path]:
    """The environments that Python and pytest are taken from."""
    programs = filter(None, (shutil.which(name, path=env.get("PATH")) for name in ("python", "python3", "pytest")))
    return {Path(program).absolute().parents[1] for program in programs}


def sites_under(prefix: Path) -> list[Path]:
    return list(prefix.glob("lib/python*/*-packages"))


def installed_folders(sites: Iterable[Path], moved: Relocation) -> set[Path]:
    """The copy's folders that would have to come first on Python's path, to hide what these sites install."""
    files = (file for site in sites for name in _INSTALLS for file in site.glob(name))
    return {
        path.parent if file.suffix == ".py" else path  # a finder names the packages themselves
        for file in files
        for path in moved.code_named_in(file.read_text(errors="replace"))
    }
