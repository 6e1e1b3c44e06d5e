"""The facts of a git tree, reached from the nearest tree that is known already."""

import asyncio
import contextlib
import os
import posixpath
from collections.abc import Iterable, Sequence
from itertools import batched

import msgspec

from pice_core.concurrency import together
from pice_core.git.diff import changed_entries, diff_trees
from pice_core.git.repo import Entry, GitError, Repo
from pice_core.git.snapshot import MAX_FILE_BYTES
from pice_core.seams.cache import Cache
from pice_core.seams.extraction import Extractor, extract, wanting
from pice_core.seams.facts import Packed, Unreadable, kind_of
from pice_core.seams.workers import extract_in_child

Index = dict[str, Packed]  # by path from the project's root; only files that have facts
_BATCH = 3000  # files that one process holds at once
_WORTH_A_PROCESS = 400  # files
_MOST_WORKERS = 8


class Indexer:
    def __init__(self, repo: Repo, cache: Cache, extractors: Sequence[Extractor], *, is_stock: bool):
        """`is_stock`: the extractors are the built-in ones, which a child process has too."""
        self._is_stock = is_stock
        self._repo = repo
        self._cache = cache
        self._extractors = extractors

    async def of_base(self, tree: str) -> Index:
        if stored := self._cache.get("trees", tree):
            return msgspec.msgpack.decode(stored, type=Index)
        index = None
        if (known := self._cache.latest_key("trees")) and (stored := self._cache.get("trees", known)):
            with contextlib.suppress(GitError):  # `git gc` took that tree
                index = await self.moved(msgspec.msgpack.decode(stored, type=Index), known, tree)
        if index is None:
            index = await self._with({}, await self._repo.list_tree(tree))
        self._cache.put("trees", {tree: msgspec.msgpack.encode(index)})
        return index

    async def moved(self, index: Index, old_tree: str, new_tree: str) -> Index:
        return await self._with(index, await changed_entries(self._repo, old_tree, new_tree))

    async def _with(self, index: Index, entries: Iterable[Entry]) -> Index:
        prefix, index = self._repo.project.prefix, dict(index)
        missing = []
        for mode, blob, full_path in entries:
            if not full_path.startswith(prefix):
                continue
            path = os.fsencode(full_path.removeprefix(prefix)).decode(errors="backslashreplace")
            index.pop(path, None)
            if mode.startswith("100") and (extractors := wanting(path, self._extractors)):
                if (stored := self._cache.get("blobs", f"{blob} {path}")) is None:
                    missing.append((path, blob, extractors))
                elif packed := msgspec.msgpack.decode(stored, type=Packed):
                    index[path] = packed
        sizes = await self._repo.blob_sizes([blob for _, blob, _ in missing])
        workers = (
            min(len(missing) // _WORTH_A_PROCESS, os.process_cpu_count() or 1, _MOST_WORKERS) if self._is_stock else 0
        )
        workers = max(workers, 1)
        for batch in batched(missing, _BATCH * workers, strict=False):
            shares = (self._extract(batch[n::workers], sizes, is_sent=workers > 1) for n in range(workers))
            for found in await together(shares):
                index |= found
        return index

    async def _extract(
        self, files: Sequence[tuple[str, str, list[Extractor]]], sizes: dict[str, int], *, is_sent: bool
    ) -> Index:
        small = [blob for _, blob, _ in files if blob in sizes and sizes[blob] <= MAX_FILE_BYTES]
        contents = dict(zip(small, await self._repo.read_blobs(small), strict=True))
        if is_sent:
            places = {id(extractor): place for place, extractor in enumerate(self._extractors)}
            work = {path: (contents.get(blob), [places[id(e)] for e in wanted]) for path, blob, wanted in files}
            found = await extract_in_child(self._repo.project, work)
        else:
            found = await asyncio.to_thread(
                lambda: {path: extract(path, contents.get(blob), extractors) for path, blob, extractors in files}
            )
        present = ((path, blob) for path, blob, _ in files if blob in sizes)  # a partial clone may get the rest later
        self._cache.put("blobs", {f"{blob} {path}": msgspec.msgpack.encode(found[path]) for path, blob in present})
        return {path: packed for path, packed in found.items() if packed}

    async def renames(self, old: Index, new: Index, old_tree: str, new_tree: str) -> dict[str, str]:
        gone, come = (
            [path for path in one.keys() - other.keys() if kind_of(Unreadable) not in one[path]]
            for one, other in ((old, new), (new, old))
        )
        if not (gone and come):
            return {}
        paths = sorted((*gone, *come), key=posixpath.basename)  # git is asked in batches, so keep likely pairs together
        files = await diff_trees(self._repo, old_tree, new_tree, "--diff-filter=R", "--unified=0", only=paths)
        return {file.old_path: file.path for file in files}
