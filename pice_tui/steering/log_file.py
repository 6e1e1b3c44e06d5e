"""Reads a few lines from anywhere in a log of any size, holding one block at a time and keeping no index."""

import asyncio
import contextlib
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO, NamedTuple

from pice_core.store.logs import LogLine

_BLOCK = 2**16  # far more than a record, which the log cuts short


class Entry(NamedTuple):
    start: int
    end: int
    line: LogLine


class Sieve(NamedTuple):
    layer: str = ""
    source: str = ""
    text: str = ""
    hides_drafts: bool = False  # the planner's words, apart from its tool calls

    def may_be_in(self, block: bytes) -> bool:
        if any(field and f"\t{field}\t".encode() not in block for field in (self.layer, self.source)):
            return False
        if self.text.isascii():
            return not self.text or self.text.lower().encode() in block.lower()
        return self.text.lower() in block.decode(errors="replace").lower()

    def passes(self, line: LogLine) -> bool:
        is_own = self.layer in ("", line.layer) and self.source in ("", line.source)
        is_draft = line.layer == "plan" and line.source != "pice" and not line.text.startswith("▸")
        return is_own and not (is_draft and self.hides_drafts) and self.text.lower() in line.text.lower()


def size_of(path: Path) -> int:
    try:
        return path.stat().st_size
    except FileNotFoundError:
        return 0


async def read_entries(path: Path, span: range, sieve: Sieve, most: int, *, from_end: bool) -> list[Entry]:
    """The first or last whole lines within that span of bytes, in the file's order. Keys are answered meanwhile."""
    found: list[Entry] = []
    with contextlib.suppress(FileNotFoundError), path.open("rb", buffering=0) as file:
        for start, block in _blocks_back(file, span) if from_end else _blocks_on(file, span):
            for entry in _entries(start, block, from_end) if sieve.may_be_in(block) else ():
                if sieve.passes(entry.line):
                    found.append(entry)
                    if len(found) >= most:
                        return sorted(found)
            await asyncio.sleep(0)
    return sorted(found)


def _blocks_on(file: BinaryIO, span: range) -> Iterator[tuple[int, bytes]]:
    start = span.start
    while start < span.stop:
        file.seek(start)
        if not (block := file.read(min(_BLOCK, span.stop - start))):
            return
        whole = block[: block.rfind(b"\n") + 1]
        yield start, whole
        start += len(whole or block)


def _blocks_back(file: BinaryIO, span: range) -> Iterator[tuple[int, bytes]]:
    end = span.stop
    while end > span.start:
        start = max(end - _BLOCK, span.start)
        file.seek(start)
        block = file.read(end - start)
        cut = block.find(b"\n") + 1 if start > span.start else 0  # the line that began before this block
        yield start + cut, block[cut : block.rfind(b"\n") + 1]
        end = start + cut if cut < len(block) else start


def _entries(start: int, block: bytes, from_end: bool) -> Iterator[Entry]:
    at = len(block) if from_end else 0
    while at > 0 if from_end else at < len(block):
        first, last = (block.rfind(b"\n", 0, at - 1) + 1, at) if from_end else (at, block.index(b"\n", at) + 1)
        yield Entry(start + first, start + last, LogLine.parse(block[first:last]))
        at = first if from_end else last
