"""Lays out the sample: a small shop with a database, an API and a page."""

import os
import sys
from collections.abc import Mapping
from pathlib import Path

import tomli

from pice_core.errors import PiceError
from pice_core.git.create import create_repository
from pice_core.project import Project

REQUEST = "Add invoices for orders"
NOTICE = "Demo: the model's words and scores are scripted. The edits, tests, checks and gates are real."


async def make_sample(folder: Path, env: Mapping[str, str], *, paced: bool) -> Project:
    """`paced` slows the scripted model to a speed that a person can follow."""
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise PiceError("folder-not-empty", f"{folder} is not an empty folder.", "Give --dir a new or empty one.")
    for name, text in tomli.loads(Path(__file__).with_name("shop.toml").read_text(encoding="utf-8")).items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")
    # The sample's tests need a Python, and the one that runs pice is sure to be there.
    path = os.pathsep.join([str(Path(sys.executable).parent), env.get("PATH", os.defpath)])
    return await create_repository(folder, {**env, "PATH": path, "PICE_DEMO_PACE": str(int(paced))}, "Open the shop")
