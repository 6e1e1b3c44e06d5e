"""What a caller can ask of a run."""

from collections.abc import Sequence
from typing import NamedTuple


class Options(NamedTuple):
    base: str | None = None
    layers: Sequence[str] = ()
    checks_only: bool = False
    graders_only: bool = False  # run none of the project's code
    grade_anyway: bool = False  # even after a command, guard or seam check has failed
    fresh: bool = False
    prove: bool = False
    approve: Sequence[str] = ()
    cache_dir: str | None = None  # absolute
    by_layer: bool = False
    worktree: bool = False
    needs_sandbox: bool = False
