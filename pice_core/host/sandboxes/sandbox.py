"""What a run asks of a sandbox."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple, Protocol

from pice_core.project import Project

# Their own sandboxes confine their implementers, and do not work inside another.
SELF_CONFINED = ("claude-code", "codex")
# These start no agent and run nothing of the project's.
HARMLESS = ("anthropic", "openai", "stub", "demo")


class Launch(NamedTuple):
    argv: Sequence[str]
    env: Mapping[str, str]


class Sandbox(Protocol):
    name: str

    def command(self, launch: Launch, folder: Path, root: Path, *, lasting: bool = False) -> Launch:
        """Run in `folder`, able to write under `root`. What a `lasting` command starts may outlive it."""

    def provider(self, program: str | None, launch: Launch, *, for_work: bool) -> Launch:
        """`program` is the bundled provider's name, or None for an outside one."""

    async def sweep(self, run_id: str | None = None) -> None:
        """End what this run, or that one, has left running inside, where the host cannot see it."""


class Mount(NamedTuple):
    path: Path
    is_writable: bool


def mounts_of(project: Project, listed: Sequence[str]) -> list[Mount]:
    """Each is seen inside at the path that it has outside."""
    paths = (entry.removesuffix(":rw").removesuffix(":ro") for entry in listed)
    absolute = (project.home / path[2:] if path.startswith("~/") else project.root / path for path in paths)
    return [Mount(path.resolve(), entry.endswith(":rw")) for path, entry in zip(absolute, listed, strict=True)]
