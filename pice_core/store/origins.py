"""Where each feature's worktree came from, and what it has been given. This is kept out of agents' reach."""

from pathlib import Path

from pice_core.project import Project
from pice_core.store.formats import FileRecord


class Origin(FileRecord):
    feature: str
    checkout: str  # the project's root there
    brought: dict[str, str] = {}  # a digest of each file, as the checkout had it
    globs: list[str] = []  # of the ignored files that were brought
    setup: str | None = None  # the command that last succeeded

    def save(self, worktree: Project) -> None:
        self.write(_origin_file(worktree))


def _origin_file(worktree: Project) -> Path:
    return worktree.state_dir / "origins" / f"{worktree.repository().name}.json"


def origin_of(project: Project) -> Origin | None:
    return Origin.read(_origin_file(project)) if project.is_worktree and project.git_root else None


def checkout_of(project: Project) -> Project:
    """The one that a feature's worktree was made from. Any other project is its own."""
    origin = origin_of(project)
    return project.at(origin.checkout if origin else None)
