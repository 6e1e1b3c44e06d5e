"""Runs git on the user's repository, writing only to a store of pice's own."""

import asyncio
import contextlib
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple, Self

from pice_core.errors import PiceError
from pice_core.project import Project
from pice_core.saving import save

# A hook that starts pice passes on GIT_DIR, GIT_INDEX_FILE and more, which would point git elsewhere.
_KEPT = ("GIT_CONFIG", "GIT_EXEC_PATH", "GIT_SSH", "GIT_SSL", "GIT_ASKPASS", "GIT_HTTP", "GIT_ALLOW_PROTOCOL")
_SETTINGS = (
    f"core.hooksPath={os.devnull}",
    "core.splitIndex=false",
    "core.fsmonitor=false",
    # By these four, git would take an edited file for an unchanged one.
    "core.ignoreStat=false",
    "core.checkStat=default",
    "core.trustctime=true",
    "core.useReplaceRefs=false",
    "core.safecrlf=false",
    "core.quotePath=false",
    "diff.suppressBlankEmpty=false",
    "diff.renameLimit=1000",
    "log.showSignature=false",
    "i18n.logOutputEncoding=UTF-8",
)
STAGE_LISTED = ("update-index", "--add", "--remove", "--replace", "-z", "--stdin")  # `add` is slow with many paths
AS_PICE = ("-c", "user.name=pice", "-c", "user.email=pice@example.invalid")
THIS_REPOSITORY = {"GIT_DIR": ".git", "GIT_WORK_TREE": "."}  # with -C, for a submodule of a worktree


class GitError(PiceError):
    def __init__(self, message: str, hint: str = ""):
        super().__init__("git-failed", message, hint)


class Entry(NamedTuple):
    """A file in a tree. Mode "0" removes it."""

    mode: str
    blob: str
    path: str


def split_z(output: bytes) -> list[str]:
    return os.fsdecode(output).split("\0")[:-1]


def join_z(items: Iterable[str]) -> bytes:
    return os.fsencode("".join(f"{item}\0" for item in items))


async def run_git(
    project: Project, *args: str, stdin: bytes = b"", env: Mapping[str, str] | None = None, as_user: bool = False
) -> bytes:
    """Runs at the top of the repository. With `as_user`, their hooks and settings apply as they would in a shell."""
    inherited = {k: v for k, v in project.env.items() if as_user or not k.startswith("GIT_") or k.startswith(_KEPT)}
    quiet = {} if as_user else {"GIT_OPTIONAL_LOCKS": "0", "GIT_TERMINAL_PROMPT": "0", "LC_ALL": "C"}
    try:
        process = await asyncio.create_subprocess_exec(
            "git",
            *(word for setting in _SETTINGS for word in ("-c", setting) if not as_user),
            *args,
            cwd=project.repository(),
            env={**inherited, **quiet, **project.git_place(), **(env or {})},
            stdin=asyncio.subprocess.PIPE if stdin else asyncio.subprocess.DEVNULL,
            stdout=asyncio.subprocess.PIPE,
            stderr=asyncio.subprocess.PIPE,
        )
    except FileNotFoundError as error:
        raise GitError("git is not installed, or not on PATH.", "Install git.") from error
    try:
        output, errors = await process.communicate(stdin or None)
    except asyncio.CancelledError:
        with contextlib.suppress(ProcessLookupError):
            process.terminate()
        await process.communicate()
        raise
    if process.returncode:
        verb = next(arg for arg in args if not arg.startswith("-") and "=" not in arg)
        raise GitError(f"git {verb} failed: {(errors or output).decode(errors='replace').strip()[-2000:]}")
    return output


async def current_branch(project: Project) -> str | None:
    return (await run_git(project, "branch", "--show-current")).decode(errors="replace").strip() or None


class Repo:
    """New objects go to the private store, which reads the repository's own as an alternate."""

    def __init__(self, project: Project, index: Path, excludes: Path):
        self.project = project
        self.user_index = index
        self.excludes = excludes
        self.store = project.state_dir / "git"

    @classmethod
    async def open(cls, project: Project) -> Self:
        wanted = ("index", "info/exclude", "objects")
        answer = await run_git(project, "rev-parse", *(word for name in wanted for word in ("--git-path", name)))
        index, excludes, objects = (project.repository() / line for line in os.fsdecode(answer).splitlines())
        repo = cls(project, index, excludes)
        alternates = repo.store / "objects/info/alternates"
        if not alternates.exists() or alternates.read_bytes() != os.fsencode(objects):
            project.state_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
            save(alternates, os.fsencode(objects))
        return repo

    async def run(self, *args: str, stdin: bytes = b"", index: Path | None = None) -> bytes:
        env = {"GIT_OBJECT_DIRECTORY": str(self.store / "objects")}
        if index:
            env |= {"GIT_INDEX_FILE": str(index), "GIT_OPTIONAL_LOCKS": "1"}
        return await run_git(self.project, "-c", f"lfs.storage={self.store / 'lfs'}", *args, stdin=stdin, env=env)

    async def text(self, *args: str, stdin: bytes = b"", index: Path | None = None) -> str:
        return (await self.run(*args, stdin=stdin, index=index)).decode(errors="replace").strip()

    async def ask(self, *args: str) -> str | None:
        """For questions to which git says no by failing."""
        try:
            return await self.text(*args)
        except GitError:
            return None

    async def resolve(self, revision: str) -> str | None:
        return await self.ask("rev-parse", "--verify", "--quiet", "--end-of-options", revision)

    @contextlib.contextmanager
    def scratch_file(self) -> Iterator[Path]:
        path = self.store / f"scratch-{os.urandom(6).hex()}"
        try:
            yield path
        finally:
            path.unlink(missing_ok=True)

    async def read_blobs(self, names: Sequence[str]) -> list[bytes | None]:
        """Each name is a blob's id or `TREE:PATH`. None for one that is missing or no file."""
        if not names:
            return []
        output = await self.run(
            "cat-file", "--batch", "--follow-symlinks", stdin=os.fsencode("".join(f"{name}\n" for name in names))
        )
        blobs: list[bytes | None] = []
        position = 0
        for _ in names:
            start = output.index(b"\n", position) + 1
            header, position = output[position:start].split(), start
            if header[-1].isdigit():
                position += int(header[-1]) + 1
            blobs.append(output[start : position - 1] if header[-1].isdigit() and header[1] == b"blob" else None)
        return blobs

    async def blob_sizes(self, blobs: Sequence[str]) -> dict[str, int]:
        if not blobs:
            return {}
        output = await self.text("cat-file", "--batch-check", stdin="\n".join(blobs).encode())
        return {words[0]: int(words[2]) for line in output.splitlines() if len(words := line.split()) == 3}

    async def list_tree(self, tree: str) -> list[Entry]:
        rows = (row.split("\t", 1) for row in split_z(await self.run("ls-tree", "-r", "-z", tree)))
        return [Entry(*about.split()[::2], path=path) for about, path in rows]  # type: ignore[misc]

    async def set_entries(self, index: Path, entries: Iterable[Entry]) -> None:
        if rows := join_z(f"{entry.mode} {entry.blob}\t{entry.path}" for entry in entries):
            await self.run("update-index", "--replace", "-z", "--index-info", stdin=rows, index=index)

    async def patched_tree(self, tree: str, entries: Sequence[Entry]) -> str:
        if not entries:
            return tree
        with self.scratch_file() as index:
            await self.run("read-tree", tree, index=index)
            await self.set_entries(index, entries)
            return await self.text("write-tree", index=index)
