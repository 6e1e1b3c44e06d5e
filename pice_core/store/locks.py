"""One run a feature at a time. The system frees a dead owner's lock."""

import asyncio
import contextlib
from collections.abc import AsyncIterator
from pathlib import Path

from pice_core.errors import PiceError
from pice_core.processes import try_lock


def _lock_file(state_dir: Path, feature: str) -> Path:
    return state_dir / f"{feature}.lock"


def is_locked(state_dir: Path, feature: str) -> bool:
    try:
        with _lock_file(state_dir, feature).open("rb") as file:
            return not try_lock(file, shared=True)
    except FileNotFoundError:
        return False


@contextlib.asynccontextmanager
async def feature_lock(state_dir: Path, feature: str, run_id: str) -> AsyncIterator[None]:
    state_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
    with _lock_file(state_dir, feature).open("ab", buffering=0) as file:
        for _ in range(10):  # `is_locked` elsewhere holds it for an instant
            if try_lock(file):
                file.truncate(0)
                file.write(run_id.encode())
                yield
                return
            await asyncio.sleep(0.02)
    raise PiceError(
        "feature-already-running",
        f"{feature} is already running.",
        f"Follow it with `pice logs {feature} --follow`, or stop it with `pice cancel {feature}`.",
        feature_id=feature,
        run_id=_lock_file(state_dir, feature).read_text(),
    )
