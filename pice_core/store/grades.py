"""The grade cache: in the journal, or in a folder that CI keeps between runners."""

from pathlib import Path

import msgspec

from pice_core.errors import PiceError
from pice_core.project import Project
from pice_core.protocol.wire import Grade
from pice_core.saving import save
from pice_core.store.formats import FORMAT_VERSION
from pice_core.store.journal import Journal

_FILE = f"{{}}.v{FORMAT_VERSION}.json"  # so versions of pice that share a folder never read each other's


class GradeCache:
    def __init__(self, project: Project, journal: Journal, folder: str | None, *, fresh: bool):
        self._journal = journal
        self._folder = Path(folder).resolve() if folder else None
        self._fresh = fresh
        if self._folder and self._folder.is_relative_to(project.repository()):
            message = "--cache-dir is inside the repository, where the change under review could put grades of its own."
            raise PiceError("unsafe-cache-dir", message, "Choose a folder outside it.")

    async def get(self, key: str) -> Grade | None:
        if self._fresh:
            return None
        if self._folder is None:
            stored = await self._journal.recall("grade", key)
        else:
            stored = (
                file.read_text(encoding="utf-8", errors="replace")
                if (file := self._folder / _FILE.format(key)).is_file()
                else None
            )
        try:
            return msgspec.json.decode(stored, type=Grade) if stored else None
        except msgspec.DecodeError as error:  # taken as a miss, it would let a failing grade be cast again
            raise PiceError("state-unavailable", f"The cached grade {key} is damaged.", "Pass --fresh.") from error

    async def put(self, key: str, grade: Grade) -> None:
        if self._folder is None:
            await self._journal.remember("grade", key, grade)
        else:
            save(self._folder / _FILE.format(key), msgspec.json.encode(grade))
