"""Where a project is, and where pice keeps what it knows about it."""

import hashlib
import os
from collections.abc import Mapping
from functools import cached_property
from pathlib import Path

from pice_core.errors import PiceError

PLAN_FOLDERS = (".claude/plans", ".codex/plans")


class Project:
    """A root and an environment. The engine reads neither from its own process."""

    def __init__(self, start: Path, env: Mapping[str, str]):
        self.start = start.resolve()
        self.env = env
        self.home = Path(env.get("HOME") or Path.home())
        folders = [self.start, *self.start.parents]
        self.git_root = next((folder for folder in folders if (folder / ".git").exists()), None)
        if self.git_root:
            folders = folders[: folders.index(self.git_root) + 1]
        # ~/.pice holds the user's own settings and marks no project.
        marked = (folder for folder in folders if (folder / ".pice").is_dir() and folder != self.home.resolve())
        self.root = next(marked, self.git_root or self.start)
        self.root_hash = hashlib.sha256(os.fsencode(self.root)).hexdigest()
        state_home = (self.start / (env.get("PICE_STATE_DIR") or self.home / ".pice" / "state")).resolve()
        if env.get("PICE_STATE_DIR"):
            self.env = {**env, "PICE_STATE_DIR": str(state_home)}  # the same folder from a worktree or the daemon
        # A worktree that pice made shares the state of the project that it was made for.
        inside = self.root.relative_to(state_home).parts if self.root.is_relative_to(state_home) else ()
        self.is_worktree = inside[1:2] == ("worktrees",)
        self.state_dir = state_home / (inside[0] if self.is_worktree else self.root_hash[:12])
        self.worktrees = self.state_dir / "worktrees"
        self.overlays = self.state_dir / "overlays"  # a Python environment for each worktree that needs one
        self._worktree_name = inside[2] if self.is_worktree and inside[2:] else None

    def at(self, worktree: str | None) -> Project:
        """The project in which a feature's files are: its worktree, for as long as that exists."""
        return Project(Path(worktree), self.env) if worktree and Path(worktree).is_dir() else self

    def repository(self) -> Path:
        if self.git_root is None:
            raise PiceError(
                "not-a-repository",
                f"{self.root} is not in a git repository.",
                "Run `git init` here, or try pice on a sample with `pice demo`.",
            )
        return self.git_root

    def git_link(self, worktree_name: str) -> Path:
        """A link to a worktree's git folder, kept where no sandbox can write."""
        return self.state_dir / "git-links" / worktree_name

    def git_place(self) -> dict[str, str]:
        """In a worktree, git must not go by the `.git` file: an agent could point it at settings that run programs."""
        if self._worktree_name is None or not (link := self.git_link(self._worktree_name)).is_symlink():
            return {}
        return {"GIT_DIR": str(link.readlink()), "GIT_WORK_TREE": str(self.worktrees / self._worktree_name)}

    @cached_property
    def prefix(self) -> str:
        """The root as git names it: empty, or a path that ends in a slash."""
        inside = self.root.relative_to(self.repository())
        return f"{inside.as_posix()}/" if inside.parts else ""

    def name_of(self, path: Path) -> str:
        """Root-relative where the path is inside the project."""
        return (path.relative_to(self.root) if path.is_relative_to(self.root) else path).as_posix()

    def plan_files(self) -> list[Path]:
        return sorted(path for folder in PLAN_FOLDERS for path in (self.root / folder).glob("*.md"))
