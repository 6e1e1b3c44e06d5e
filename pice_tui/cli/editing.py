"""The user's editor."""

import shlex
import shutil
import subprocess
from collections.abc import Mapping
from pathlib import Path

from pice_core.errors import PiceError


def editor_words(env: Mapping[str, str]) -> list[str]:
    chosen = env.get("VISUAL") or env.get("EDITOR") or "vi"
    try:
        words = shlex.split(chosen)
    except ValueError:
        words = []
    if not words or not shutil.which(words[0], path=env.get("PATH")):
        raise PiceError("no-editor", f"The editor `{chosen}` was not found.", "Set $VISUAL or $EDITOR to yours.")
    return words


def edit(env: Mapping[str, str], path: Path) -> None:
    """The editor has the terminal until it ends."""
    words = editor_words(env)
    if subprocess.run([*words, path], env=env, check=False).returncode:
        raise PiceError("editor-failed", f"{words[0]} ended with an error, so nothing was started.")
