"""The user's editor, and the place to open it at."""

import re
import shlex
import shutil
import subprocess
from collections.abc import Collection, Mapping
from pathlib import Path

from pice_core.errors import PiceError
from pice_core.project import Project
from pice_core.results import Place

_AT_LINE = {
    **dict.fromkeys(("code", "code-insiders", "codium", "cursor", "windsurf"), ("--goto", "{path}:{line}")),
    **dict.fromkeys(("hx", "helix", "subl", "zed", "zeditor"), ("{path}:{line}",)),
    **dict.fromkeys(("idea", "pycharm", "webstorm", "goland", "kate", "mate", "xed"), ("--line", "{line}", "{path}")),
}
_FILE_NAME = r"""[^\s:"'(]{1,300}\.\w{1,10}"""
_PLACE = re.compile(rf'({_FILE_NAME})(?::|", line |\()(\d{{1,7}})\b')  # a.py:7, "a.py", line 7 or a.ts(7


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


def editor_command(project: Project, place: Place) -> list[str]:
    """A place may come from a model, so it must be a file of the project, and is passed as an absolute path."""
    path = _in_project(project, place.path)
    if path is None:
        raise PiceError("no-such-file", f"There is no file {place.path} in this project.")
    words = editor_words(project.env)
    pattern = _AT_LINE.get(Path(words[0]).name, ("+{line}", "{path}")) if place.line else ("{path}",)
    return [*words, *(word.format(path=path, line=place.line) for word in pattern)]


def _in_project(project: Project, name: str) -> Path | None:
    try:
        path = (project.root / name).resolve()
        return path if path.is_relative_to(project.git_root or project.root) and path.is_file() else None
    except OSError, ValueError:
        return None


def place_in(output: str, project: Project, changed: Collection[str]) -> Place | None:
    """Where a command's output points: the last line that it cites in a changed file, else in any of the project's."""
    places = []
    for name, line in _PLACE.findall(output[-20_000:]):
        name = name.removeprefix("//").removeprefix("./")
        # A command that runs in a subfolder names files from there.
        name = next((path for path in changed if f"/{path}".endswith(f"/{name}")), name)
        if (path := _in_project(project, name)) and not {"node_modules", "site-packages"} & set(path.parts):
            places.append(Place(project.name_of(path), int(line)))
    return max(reversed(places), key=lambda place: place.path in changed, default=None)
