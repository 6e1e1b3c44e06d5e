"""What agents and commands print: one file a feature, one tab-separated record a line."""

import contextlib
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

from pice_core.stamps import timestamp
from pice_core.text import printable

MAX_LINE_CHARS = 2000
MAX_STREAM_CHARS = 64 * 2**20
_MAX_HELD_CHARS = 2**16


class LogLine(NamedTuple):
    at: str
    run_id: str
    layer: str  # a layer's name, or the phase
    source: str  # a provider's name, "command" or "pice"
    text: str

    @classmethod
    def parse(cls, record: bytes) -> LogLine:
        fields = record.decode(errors="replace").rstrip("\n").split("\t", 4)
        return cls(*[""] * (5 - len(fields)), *fields)  # a kill can leave half a record


def log_path(state_dir: Path, feature: str) -> Path:
    return state_dir / "logs" / f"{feature}.log"


def read_log(path: Path, offset: int = 0) -> Iterator[tuple[LogLine, int]]:
    """Each whole line from `offset` on, with the offset that follows it."""
    with contextlib.suppress(FileNotFoundError), path.open("rb") as file:
        file.seek(offset)
        for record in file:
            if record.endswith(b"\n"):
                offset += len(record)
                yield LogLine.parse(record), offset


class Log:
    def __init__(self, path: Path, run_id: str, mask: Callable[[str], str]):
        path.parent.mkdir(exist_ok=True)
        self._file = path.open("ab", buffering=0)
        self._run_id = run_id
        self._mask = mask

    def close(self) -> None:
        self._file.close()

    def write(self, layer: str, source: str, text: str) -> None:
        head = "\t".join((timestamp(), self._run_id, layer, source, ""))
        lines = self._mask(printable(text)).split("\n")
        records = "".join(f"{head}{line[:MAX_LINE_CHARS]}\n" for line in lines if line.strip())
        self._file.write(records.encode())

    @contextlib.contextmanager
    def stream(self, layer: str, source: str) -> Iterator[LogStream]:
        stream = LogStream(lambda text: self.write(layer, source, text))
        try:
            yield stream
        finally:
            stream.flush()


class LogStream:
    """Takes text in pieces and logs it in whole lines, so that no secret is split before it is masked."""

    def __init__(self, write: Callable[[str], None]):
        self._write = write
        self._held = ""
        self._room = MAX_STREAM_CHARS
        self._in_long_line = False

    def feed(self, text: str) -> None:
        if self._room <= 0:
            return
        if self._in_long_line:
            _, newline, text = text.partition("\n")
            self._in_long_line = not newline
        self._room -= len(text)
        self._held += text
        end = self._held.rfind("\n") + 1
        key = self._held.rfind("-----BEGIN ")
        if key >= 0 and "-----END " not in self._held[key:] and len(self._held) - key < _MAX_HELD_CHARS:
            end = self._held.rfind("\n", 0, key) + 1  # a private key is masked as one block
        if end:
            self._write(self._held[:end])
            self._held = self._held[end:]
        if len(self._held) > 2 * _MAX_HELD_CHARS:
            self._held, self._in_long_line = self._held[:_MAX_HELD_CHARS], True
            self.flush()
        if self._room <= 0:
            self._held = f"[pice logs no more of this output: it passed {MAX_STREAM_CHARS // 2**20} MB]"
            self.flush()

    def line(self, text: str) -> None:
        """A line of its own, between whatever is streaming."""
        self.flush()
        self._in_long_line = False
        self.feed(text + "\n")

    def flush(self) -> None:
        if self._held:
            self._write(self._held)
            self._held = ""
