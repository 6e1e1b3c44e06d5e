"""Replacing a file in one step."""

import os
from pathlib import Path


def save(path: Path, content: bytes) -> None:
    """By renaming, so that a kill or a full disk leaves the old file whole, and a link is never written through."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".pice-{os.urandom(6).hex()}.tmp")
    try:
        draft.write_bytes(content)
        if path.is_file():
            draft.chmod(path.stat().st_mode)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
