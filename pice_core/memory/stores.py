"""The two places where memories are kept: a committed Markdown file, and private JSON lines."""

import html
import re
from collections.abc import Collection, Iterator
from pathlib import Path

import msgspec

from pice_core.documents.problems import InvalidFile, Problem, read_text
from pice_core.memory.records import Memory, Store
from pice_core.project import Project
from pice_core.saving import save

LEARNINGS_FILE = ".pice/learnings.md"
_OPENING = re.compile(r"^<!-- pice-memory\b", re.M)
_BLOCK = re.compile(
    r"<!-- pice-memory ([^\n]*?) ?-->\s*### ([^\n]*)\n((?:(?!<!-- pice-memory).)*?)<!-- /pice-memory -->\n{0,2}", re.S
)


class Stores:
    def __init__(self, project: Project):
        self._paths: dict[Store, Path] = {
            "project_learnings": project.root / LEARNINGS_FILE,
            "private_state": project.state_dir / "memory/records.jsonl",
        }
        self._names = {store: project.name_of(path) for store, path in self._paths.items()}

    def _text(self, store: Store) -> str:
        return read_text(self._paths[store], self._names[store]) or ""

    def _entries(self, store: Store, text: str) -> Iterator[tuple[Memory, int, int]]:
        """Each memory, with where it starts and ends in the text."""
        seen = set()
        starts = _OPENING if store == "project_learnings" else re.compile(r"^\S.*\n?", re.M)
        for start in starts.finditer(text):
            try:
                if store == "project_learnings":
                    memory, end = _read_block(text, start.start())
                else:
                    memory, end = msgspec.json.decode(start[0], type=Memory), start.end()
                if memory.id in seen:
                    raise ValueError(f"{memory.id} is there twice")
            except (msgspec.DecodeError, ValueError) as error:
                problem = Problem(self._names[store], text.count("\n", 0, start.start()) + 1, "", str(error))
                raise InvalidFile([problem], "invalid-memory") from error
            seen.add(memory.id)
            yield memory, start.start(), end

    def read(self, stores: Collection[Store] = ("project_learnings", "private_state")) -> list[Memory]:
        """The newest first."""
        memories = [memory for store in stores for memory, _, _ in self._entries(store, self._text(store))]
        return sorted(memories, key=lambda memory: (memory.created_at, memory.id), reverse=True)

    def add(self, memory: Memory) -> None:
        path = self._paths[memory.store]
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("a", encoding="utf-8") as file:
            if memory.store == "project_learnings":
                file.write(("\n" if file.tell() else "") + _block(memory))
            else:
                file.write(msgspec.json.encode(memory).decode() + "\n")

    def remove(self, ids: Collection[str]) -> int:
        """What people wrote around the blocks stays as it is."""
        removed = 0
        for store, path in self._paths.items():
            text = self._text(store)
            spans = [(start, end) for memory, start, end in self._entries(store, text) if memory.id in ids]
            for start, end in reversed(spans):
                text = text[:start] + text[end:]
            if spans:
                save(path, text.encode())
            removed += len(spans)
        return removed


def _read_block(text: str, start: int) -> tuple[Memory, int]:
    if not (block := _BLOCK.match(text, start)):
        raise ValueError("a memory needs a `### ` title, a body and `<!-- /pice-memory -->`")
    fields = {name: html.unescape(value) for name, value in re.findall(r'(\w+)="([^"]*)"', block[1])}
    tags = [tag.strip() for tag in fields.get("tags", "").split(",") if tag.strip()]
    whole = {**fields, "store": "project_learnings", "tags": tags, "title": block[2].strip(), "body": block[3].strip()}
    return msgspec.convert(whole, Memory), block.end()


def _block(memory: Memory) -> str:
    fields = msgspec.to_builtins(memory) | {"tags": ",".join(memory.tags)}
    title, body = fields.pop("title"), fields.pop("body")
    escaped = {name: html.escape(value, quote=False).replace('"', "&quot;") for name, value in fields.items()}
    attributes = " ".join(f'{name}="{value}"' for name, value in sorted(escaped.items()))
    return f"<!-- pice-memory {attributes} -->\n### {title}\n\n{body}\n<!-- /pice-memory -->\n"
