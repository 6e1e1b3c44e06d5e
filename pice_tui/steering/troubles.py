"""Any error as a line for the screen."""

import contextlib
import traceback

from pice_core.errors import PiceError
from pice_core.project import Project
from pice_core.results import Obstacle
from pice_tui.wording import system_error


def as_obstacle(error: PiceError) -> Obstacle:
    return Obstacle(status=error.status, message=error.message, hint=error.hint)


def explain(error: BaseException, project: Project) -> Obstacle:
    """A bug's traceback goes to a file."""
    if isinstance(error, PiceError):
        return as_obstacle(error)
    if isinstance(error, OSError):
        return as_obstacle(system_error(error))
    path = project.state_dir / "last-error.txt"
    with contextlib.suppress(OSError):
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        path.write_text("".join(traceback.format_exception(error)), encoding="utf-8")
    hint = f"This is a bug in pice. Please report it with {path}."
    return Obstacle("internal-error", f"{type(error).__name__}: {error}", hint)
