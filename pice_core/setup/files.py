"""Writes files into a project without losing any that a person wrote."""

import shutil
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from pice_core.errors import PiceError
from pice_core.project import Project
from pice_core.saving import save
from pice_core.stamps import timestamp, unique_stamp

BACKUPS = ".pice/backups"


class Written(NamedTuple):
    """All three hold root-relative paths."""

    created: list[str]
    skipped: list[str]
    backups: list[str]


def write_files(project: Project, files: Mapping[str, str], *, force: bool) -> Written:
    """A file that exists is skipped. With `force` it is replaced, once every file that differs has a backup."""
    existing = [name for name in files if (project.root / name).exists() or (project.root / name).is_symlink()]
    skipped = [] if force else existing
    created = [name for name in files if name not in skipped]
    if folders := [name for name in created if (project.root / name).is_dir()]:
        raise PiceError("not-a-file", f"{folders[0]} is a folder, so nothing was written.", "Move it away first.")
    differing = [name for name in existing if force and not _holds(project.root / name, files[name])]
    backups = _back_up(project, differing)
    for name in created:
        if name in differing or name not in existing:
            save(project.root / name, files[name].encode())
    return Written(created, skipped, backups)


def _holds(path: Path, text: str) -> bool:
    return path.is_file() and path.read_bytes() == text.encode()


def _back_up(project: Project, names: list[str]) -> list[str]:
    folder = f"{BACKUPS}/{timestamp()[:19].replace(':', '')}-{unique_stamp()[-4:]}"
    backups = {name: f"{folder}/{name.replace('../', '').removeprefix('.pice/')}" for name in names}
    for name, backup in backups.items():
        (project.root / backup).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy2(project.root / name, project.root / backup, follow_symlinks=(project.root / name).exists())
    if backups:
        save(project.root / BACKUPS / ".gitignore", b"*\n")
    return list(backups.values())
