"""Makes an editable install of the user's repository import a copy instead: the scratch tree, or a worktree.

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


def find_copy() -> str | None:
    folder, _, name = os.environ["PICE_MOVED_TO"].rpartition("/")
    if name != "*":
        return f"{folder}/{name}"
    # A provider of pice's is started in the worktree too, and must not run the code under review.
    is_provider = any(
        word.rpartition("/")[2].startswith(("pice_providers.", "pice-provider-"))
        for word in getattr(sys, "orig_argv", getattr(sys, "argv", []))[:4]
    )
    here = os.path.realpath(".")
    is_inside = here.startswith(f"{folder}/") and not is_provider
    return f"{folder}/{here[len(folder) + 1 :].partition('/')[0]}" if is_inside else None


REALS, COPY = sorted(os.environ["PICE_MOVED_FROM"].splitlines(), key=len, reverse=True), find_copy()


def relocated(path: str) -> str:
    resolved = os.path.realpath(path)
    real = next((real for real in REALS if f"{resolved}/".startswith(f"{real}/")), None)
    is_installed = "/site-packages" in resolved or resolved.startswith(f"{sys.base_prefix}/lib/python")
    if not path or not real or is_installed or f"{resolved}/".startswith(f"{COPY}/"):
        return path
    return f"{COPY}{resolved[len(real) :]}"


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


if COPY:
    sys.path[:] = map(relocated, sys.path)
    sys.meta_path.insert(0, Relocator())
run_the_hidden_one()
