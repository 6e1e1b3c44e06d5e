"""Makes an editable install of the user's repository import the scratch copy instead.

It runs in the project's own Python, which may be as old as 3.7, and needs only the standard library.
"""

from __future__ import annotations

import os
import sys
from importlib.machinery import ModuleSpec, PathFinder
from importlib.util import module_from_spec, spec_from_file_location

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from types import ModuleType

REAL, SCRATCH = os.environ["PICE_PROOF_REAL"], os.environ["PICE_PROOF_SCRATCH"]


def relocated(path: str) -> str:
    resolved = os.path.realpath(path)
    is_inside = f"{resolved}/".startswith(f"{REAL}/") and not resolved.startswith(f"{SCRATCH}/")
    is_installed = "/site-packages" in resolved or resolved.startswith(f"{sys.base_prefix}/lib/python")
    return SCRATCH + resolved[len(REAL) :] if path and is_inside and not is_installed else path


class Relocator:
    """For installs that map names to paths through a finder of their own, as setuptools' do."""

    def find_spec(self, name: str, path: Sequence[str] | None, target: ModuleType | None = None) -> ModuleSpec | None:
        later = sys.meta_path[sys.meta_path.index(self) + 1 :]
        found = (finder.find_spec(name, path, target) for finder in later if hasattr(finder, "find_spec"))
        spec = next(filter(None, found), None)
        if spec is None or not spec.has_location or not spec.origin or relocated(spec.origin) == spec.origin:
            return spec
        if not os.path.exists(relocated(spec.origin)):  # noqa: PTH110  (pathlib would slow every start)
            raise ModuleNotFoundError(f"No module named {name!r}", name=name)
        return spec_from_file_location(name, relocated(spec.origin))


def run_the_hidden_one() -> None:
    """Debian and some tools have a sitecustomize of their own, which this one would hide."""
    here = __file__.rpartition("/")[0]
    spec = PathFinder.find_spec("sitecustomize", [folder for folder in sys.path if folder != here])
    if spec and spec.loader:
        spec.loader.exec_module(module_from_spec(spec))


sys.path[:] = map(relocated, sys.path)
sys.meta_path.insert(0, Relocator())
run_the_hidden_one()
