"""The version of what pice stores, and the small records that have files of their own."""

from pathlib import Path
from typing import Self

import msgspec

from pice_core.errors import PiceError
from pice_core.saving import save

FORMAT_VERSION = 1


def refuse_if_newer(path: Path, version: int) -> None:
    if version > FORMAT_VERSION:
        raise PiceError("state-too-new", f"{path} was written by a newer pice (format {version}).", "Upgrade pice.")


class FileRecord(msgspec.Struct, kw_only=True):
    format: int = FORMAT_VERSION

    @classmethod
    def read(cls, path: Path) -> Self | None:
        """None if there is no such file."""
        try:
            stored = path.read_bytes()
            refuse_if_newer(path, msgspec.json.decode(stored, type=FileRecord).format)
            return msgspec.json.decode(stored, type=cls)
        except FileNotFoundError:
            return None
        except (msgspec.DecodeError, UnicodeDecodeError) as error:
            raise PiceError("state-unavailable", f"{path} is damaged: {error}.", "Move it aside.") from error

    def write(self, path: Path) -> None:
        save(path, msgspec.json.encode(self))
