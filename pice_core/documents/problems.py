"""What is wrong with a file, and where."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from pice_core.errors import PiceError

MAX_DOCUMENT_BYTES = 2 * 2**20


class Problem(NamedTuple):
    file: str
    line: int | None
    field: str
    message: str
    column: int | None = None  # within the value, for an error in a trigger

    def as_json(self) -> dict[str, object]:
        return {key: value for key, value in self._asdict().items() if value is not None}

    def __str__(self) -> str:
        where = f"{self.file}:{self.line}" if self.line else self.file
        return ": ".join(filter(None, (where, self.field, self.message)))


class InvalidFile(PiceError):
    def __init__(self, problems: Sequence[Problem], status: str = "invalid-config", **details: object):
        errors = [problem.as_json() for problem in problems]
        hint = "Mend the file and run the command again. `pice validate` checks all of pice's files."
        super().__init__(status, "\n".join(map(str, problems)), hint, exit_code=1, errors=errors, **details)
        self.problems = list(problems)


def text_of(path: Path) -> str | None:
    """Of a file that pice only looks at, and need not understand. None if there is no such file."""
    return path.read_text(encoding="utf-8-sig", errors="replace") if path.is_file() else None


def read_text(path: Path, name: str) -> str | None:
    """None if there is no such file."""
    try:
        if path.stat().st_size > MAX_DOCUMENT_BYTES:
            reason = f"the file is over the limit of {MAX_DOCUMENT_BYTES // 2**20} MB"
            raise InvalidFile([Problem(name, None, "", reason)])
        return path.read_text(encoding="utf-8-sig")
    except FileNotFoundError, NotADirectoryError:
        return None
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise InvalidFile([Problem(name, line, "", "this is not UTF-8 text; save the file as UTF-8")]) from error
    except OSError as error:
        raise InvalidFile([Problem(name, None, "", f"cannot be read: {error.strerror}")]) from error
