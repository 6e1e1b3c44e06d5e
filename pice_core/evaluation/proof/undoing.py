"""The change's source, and the ways to take it back: all at once, or a hunk at a time."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from pice_core.evaluation import file_kinds
from pice_core.evaluation.change import Change, shown
from pice_core.evaluation.guards.tests.files import is_test_file
from pice_core.evaluation.proof import syntax
from pice_core.evaluation.proof.scratch import Edits
from pice_core.git.diff import FileDiff, diff_trees
from pice_core.git.repo import Repo
from pice_core.results import Place

# Without these the tests might not start at all, and that failure would prove nothing.
_HARNESS = re.compile(
    r"(?:^|/)(?:package\.json|pyproject\.toml|setup\.(?:py|cfg)|(?:tox|pytest)\.ini|noxfile\.py|manage\.py|Pipfile"
    r"|requirements[^/]*\.txt|go\.mod|Cargo\.toml|Gemfile|Rakefile|composer\.json|phpunit\.xml[^/]*|pom\.xml|Makefile"
    r"|[^/]*\.(?:gradle(?:\.kts)?|csproj|sln|gemspec)|[tj]sconfig[^/]*\.json|deno\.jsonc?|\.[^/]+(?:/.*)?"
    r"|(?:jest|vitest|vite|babel|playwright|cypress|karma|eslint)\.conf[^/]*)$"
)
_DOCS = re.compile(r"(?i)(?:^|/)(?:docs?/|(?:readme|changelog|changes|licen[cs]e|authors|notice)(?:\.txt)?$)")
_PROSE = (".md", ".mdx", ".rst", ".adoc", ".pyi", ".d.ts")  # no test runs a stub either
_RUST_TESTS = re.compile(rb"^#\[cfg\(test\)\]\s*(?:pub )?mod \w+ \{", re.M)
_EXAMPLE = re.compile(r"\s*(?:>>> |//[/!] ```|#\[(?:\w+::)?test\]|iex> |.*import\.meta\.vitest)")
_WIRING = re.compile(r"import |from |export [{*]|(?:module\.)?exports\b|__all__|.*\brequire\(|[\w\s,;'\"})\]]*$")


class Hunk(NamedTuple):
    old: range  # lines, from 0
    new: range


@dataclass(frozen=True)
class Source:
    diff: FileDiff
    old: bytes | None
    new: bytes | None

    @property
    def path(self) -> str:
        return self.diff.path

    @property
    def holds_tests(self) -> bool:
        """Whether undoing it would also take away tests, such as examples in a docstring."""
        lines = _text(self.new).split("\n")
        return any(_EXAMPLE.match(lines[number]) for hunk in self._all_hunks for number in hunk.new)

    def place(self, hunk: Hunk) -> Place:
        line = hunk.new.start + 1 if hunk.new else max(hunk.new.start, 1)
        return Place(shown(self.path), None if self.new is None else line)

    @cached_property
    def _ends(self) -> tuple[int, int]:
        """The lines at which the old and the new source end. Rust keeps its tests after them, in the same file."""

        def end(content: bytes) -> int:
            tests = _RUST_TESTS.search(content) if self.path.endswith(".rs") else None
            return len(_lines(content[: tests.start()] if tests else content))

        return end(self.old or b""), end(self.new or b"")

    @cached_property
    def _all_hunks(self) -> list[Hunk]:
        def span(start: int, count: int, end: int) -> range:
            first = start - 1 if count else start
            return range(min(first, end), min(first + count, end))

        old_end, new_end = self._ends
        hunks = [
            Hunk(span(h.old_start, h.old_count, old_end), span(h.new_start, h.new_count, new_end))
            for h in self.diff.hunks()
        ]
        return [hunk for hunk in hunks if hunk.old or hunk.new]

    @cached_property
    def _code(self) -> tuple[list[str], list[str]]:
        return syntax.code_lines(self.path, _text(self.old)), syntax.code_lines(self.path, _text(self.new))

    @cached_property
    def hunks(self) -> list[Hunk]:
        """Those that touch more than comments, blank lines and docs."""
        if self.path.endswith(_PROSE) or (_DOCS.search(self.path) and not _is_in_package(self.path)):
            return []
        old, new = self._code
        return [hunk for hunk in self._all_hunks if _filled(old, hunk.old) != _filled(new, hunk.new)]

    def without(self, hunks: Sequence[Hunk]) -> Edits:
        if self.old is None and self._ends[1] == len(_lines(self.new or b"")) and hunks:
            return {self.path: None}
        lines, old = _lines(self.new or b""), _lines(self.old or b"")
        for hunk in reversed(hunks):
            lines[hunk.new.start : hunk.new.stop] = old[hunk.old.start : hunk.old.stop]
        return {self.path: b"".join(lines)}

    def undone(self) -> Edits:
        if self.old is not None and self.path.endswith(".rs") and self.diff.old_path == self.path:
            old, new = _lines(self.old), _lines(self.new or b"")
            return {self.path: b"".join(old[: self._ends[0]] + new[self._ends[1] :])}
        return {self.path: None, self.diff.old_path: self.old}

    def hollowed(self) -> tuple[Edits, bool]:
        """With every new name still there, but new functions empty and changed ones as they were.

        Also says whether that leaves nothing of the change but imports and exports.
        """
        known = {function.name for function in syntax.functions(self.path, _text(self.old))}
        now = syntax.functions(self.path, _text(self.new))
        inside = [
            hunk
            for hunk in self.hunks
            if any(f.name in known and f.lines.start <= hunk.new.start and hunk.new.stop <= f.lines.stop for f in now)
        ]
        text = _text(self.without(inside)[self.path])
        for function in reversed(syntax.functions(self.path, text)):
            if function.name not in known:
                text = text[: function.body.start] + function.emptied + text[function.body.stop :]
        old, new = self._code
        emptied = {line for f in now if f.name not in known for line in f.lines}
        rest = [hunk for hunk in self.hunks if hunk not in inside]
        added = [new[line] for hunk in rest for line in hunk.new if line not in emptied]
        removed = [old[line] for hunk in rest for line in hunk.old]
        is_readable = syntax.language_of(self.path) in ("python", "javascript")
        is_whole = is_readable and all(map(_WIRING.match, added)) and _words(removed) <= _words(added)
        return {self.path: text.encode()} if text != _text(self.new) else {}, is_whole


class Parts(NamedTuple):
    sources: list[Source]
    tests: list[str]
    fixed: list[str]  # what a test might notice, and pice cannot take back


async def parts_of(repo: Repo, change: Change) -> Parts:
    wanted = {file.path for file in change.files}
    diffs = [
        d for d in await diff_trees(repo, change.base.tree, change.snapshot.tree, "-U0") if shown(d.path) in wanted
    ]
    tests = [diff.path for diff in diffs if is_test_file(diff.path) and diff.new_blob]
    fixed = [each.path for each in change.not_graded if each.path.startswith("../") and file_kinds.is_source(each.path)]
    plain = []
    for diff in diffs:
        if is_test_file(diff.path) or is_harness(diff.path):
            continue
        is_stand_in = repo.project.prefix + diff.path in change.snapshot.stand_ins
        is_special = diff.mode in ("120000", "160000") or "version https://git-lfs" in diff.patch[:2000]
        if is_stand_in or is_special or file_kinds.is_lock_file(diff.path):
            fixed.append(shown(diff.path))
        else:
            plain.append(diff)
    blobs = iter(await repo.read_blobs([blob for diff in plain for blob in (diff.old_blob, diff.new_blob) if blob]))
    sources = [
        Source(diff, *(next(blobs) if blob else None for blob in (diff.old_blob, diff.new_blob))) for diff in plain
    ]
    return Parts(sources, tests, fixed)


def is_harness(path: str) -> bool:
    return bool(_HARNESS.search(path))


def all_hunks(sources: Sequence[Source]) -> Iterator[tuple[Source, Hunk]]:
    return ((source, hunk) for source in sources for hunk in source.hunks)


def _is_in_package(path: str) -> bool:
    """As `app/docs/views.py` is, and `docs/conf.py` is not."""
    return file_kinds.is_source(path) and not path.startswith(("doc/", "docs/"))


def _lines(content: bytes) -> list[bytes]:
    """As git counts them: `splitlines` would also break at a lone carriage return."""
    return re.findall(rb"[^\n]*\n|[^\n]+", content)


def _text(content: bytes | None) -> str:
    return (content or b"").decode("utf-8-sig", "replace")


def _words(lines: list[str]) -> set[str]:
    return set(re.findall(r"\w+", " ".join(lines)))


def _filled(lines: list[str], span: range) -> list[str]:
    return [line for line in lines[span.start : span.stop] if line]
