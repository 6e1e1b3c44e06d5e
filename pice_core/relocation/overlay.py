"""A thin virtual environment for a worktree, over one that has the checkout installed.

The hook alone arrives through PYTHONPATH, which a command or a test may replace. This Python loads it however it is
started. It sees the user's packages, and what is installed into it leaves theirs as they are.
"""

import asyncio
import os
import shutil
from collections.abc import Mapping
from pathlib import Path

import msgspec

from pice_core.processes import Child
from pice_core.relocation.paths import Relocation
from pice_core.relocation.python import HOOK, installed_folders, python_env
from pice_core.relocation.tools import write_launcher
from pice_core.saving import save

# Asked of Python itself, as the name on PATH may be a version manager's shim.
_QUESTION = """
import sys
del sys.path[0]  # the project's own files must not supply a module
import json, os, site, sysconfig
own = [site.getusersitepackages()] if site.ENABLE_USER_SITE else []
print(json.dumps({
    "executable": sys.executable,
    "base": os.path.realpath(sys.executable),
    "version": "%d.%d" % sys.version_info[:2],
    "sites": own + site.getsitepackages(),
    "scripts": [sysconfig.get_path("scripts")] + [site.getuserbase() + "/bin" for _ in own],
}))
"""
_START = """\
import os, site, sys
for folder in {sites!r}:
    site.addsitedir(folder)
for name, value in {moved!r}.items():
    os.environ.setdefault(name, value)
sys.path.insert(0, {hook!r})
"""
_ANSWER_SECS = 30
_SHEBANG_BYTES = 512


class _Python(msgspec.Struct):
    executable: str
    base: str
    version: str
    sites: list[str]
    scripts: list[str]


async def lay_over(folder: Path, env: Mapping[str, str], moved: Relocation) -> bool:
    """Make one in `folder`. False if the Python on the user's PATH does not have the checkout installed."""
    python = await _python_on_path(env, moved.real)
    if python is None or not installed_folders(map(Path, python.sites), moved):
        return False
    _write(folder, python, env, moved)
    return True


async def _python_on_path(env: Mapping[str, str], checkout: Path) -> _Python | None:
    program = shutil.which("python", path=env.get("PATH")) or shutil.which("python3", path=env.get("PATH"))
    if program is None:
        return None
    child = await Child.start([program, "-E", "-c", _QUESTION], checkout, env)
    try:
        answer = await asyncio.wait_for(child.stdout.read(), _ANSWER_SECS)
        return msgspec.json.decode(answer.strip().rpartition(b"\n")[2], type=_Python)
    except TimeoutError, msgspec.DecodeError:
        return None
    finally:
        await child.end()


def _write(folder: Path, python: _Python, env: Mapping[str, str], moved: Relocation) -> None:
    """Again for each run, keeping what has been installed into it."""
    site = folder / f"lib/python{python.version}/site-packages"
    variables = {name: value for name, value in python_env(env, moved.real, moved.copy).items() if name != "PYTHONPATH"}
    save(folder / "pyvenv.cfg", f"home = {Path(python.base).parent}\nversion = {python.version}\n".encode())
    save(site / "_pice_overlay.py", _START.format(sites=python.sites, moved=variables, hook=str(HOOK)).encode())
    save(site / "zz_pice_overlay.pth", b"import _pice_overlay\n")  # the last, so that what is installed here wins
    (folder / "bin").mkdir(exist_ok=True)
    for name in ("python", "python3", f"python{python.version}"):
        (folder / "bin" / name).unlink(missing_ok=True)
        (folder / "bin" / name).symlink_to(python.base)
    for script in (script for scripts in python.scripts for script in Path(scripts).glob("*")):
        if not (wrapper := folder / "bin" / script.name).exists() and _is_run_by(script, python):
            write_launcher(wrapper, [str(folder / "bin/python"), str(script)])


def _is_run_by(script: Path, python: _Python) -> bool:
    if not (script.is_file() and os.access(script, os.R_OK | os.X_OK)):
        return False
    with script.open("rb") as file:
        opening = file.read(_SHEBANG_BYTES)
    return opening.startswith(b"#!") and os.fsencode(Path(python.executable).with_name("python")) in opening
