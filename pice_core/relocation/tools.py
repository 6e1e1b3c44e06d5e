"""Programs that pipx or `uv tool` installed from the checkout, each with a Python of its own."""

import os
import shlex
import shutil
from collections.abc import Mapping
from pathlib import Path

from pice_core.relocation.paths import Relocation
from pice_core.relocation.python import installed_folders, python_env, sites_under
from pice_core.saving import save

_LINKED_FROM = ("PIPX_BIN_DIR", "UV_TOOL_BIN_DIR", "XDG_BIN_HOME")


def shadow_tools(folder: Path, env: Mapping[str, str], home: Path, moved: Relocation) -> bool:
    """Write a stand-in for each, which starts it with the hook: pipx's own `python -E` would not. False if none."""
    shutil.rmtree(folder, ignore_errors=True)
    places = {home / ".local/bin", *(Path(env[name]) for name in _LINKED_FROM if name in env)}
    settings = [f"{name}={value}" for name, value in python_env({}, moved.real, moved.copy).items()]
    for link in (link for place in places for link in place.glob("*") if link.is_symlink()):
        script = Path(os.path.realpath(link))
        is_ours = installed_folders(sites_under(script.parent.parent), moved)
        if is_ours and shutil.which(link.name, path=env.get("PATH")) == str(link):
            write_launcher(folder / link.name, ["env", *settings, str(script.with_name("python")), str(script)])
    return folder.exists()


def write_launcher(path: Path, command: list[str]) -> None:
    save(path, f'#!/bin/sh\nexec {shlex.join(command)} "$@"\n'.encode())
    path.chmod(0o755)
