"""Commands that would test the checkout from a worktree, in spite of all that is redirected."""

import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from pice_core.config.policy import Policy
from pice_core.host.sandboxes.container import box_folder, started_box
from pice_core.relocation.paths import Relocation
from pice_core.relocation.python import active_prefixes, installed_folders, sites_under
from pice_core.results import Obstacle

_ISOLATES = re.compile(r"python[\d.]*(?: +-\w+)* +-[a-zA-Z]*[IE]|\benv +-i\b|(?:unset|-u) +PYTHONPATH")
_SETS_PATH = re.compile(r"\bPYTHONPATH *:?= *(\S*)")
_HERE = re.compile(r"\$[({]?(?:PWD|pwd|CURDIR)[)}]?")
_HOME = re.compile(r"^(?:~|\$[({]?HOME[)}]?)")
_ENVIRONMENT_BY_PATH = re.compile(r"""(?<![^\s'"=])([/~$][^\s'"]{1,300}?)["']?/bin/(?:python|pytest|activate)""")
_PICKS_A_PYTHON = re.compile(r"/bin/(?:python|pytest|activate)|\b(?:conda|mamba|pyenv|workon) ")
_RECIPES = {"make": "Makefile", "just": "justfile", **dict.fromkeys(("npm", "pnpm", "yarn"), "package.json")}


def ways_back(policy: Policy, checkout: Path, commands: Iterable[tuple[str, str]]) -> Iterator[Obstacle]:
    """`commands` are each a command line and its folder, and `policy` is the redirected one."""
    project, moved = policy.project, Relocation(checkout, policy.project.repository())
    for command, cwd in commands:
        folder = project.root / cwd
        text = _with_its_scripts(command, folder)
        if moved.code_named_in(command):
            why, remedy = f"names {checkout}", "Give its paths from the project's root."
        elif link := next(_linked_packages(folder, moved), None):
            why, remedy = f"can load {link} from {checkout}", "Remove the link, and install in worktree.setup."
        elif named := next(_environments_named(text, project.home, moved), None):
            why = f"names {named}, in which {checkout} is installed"
            remedy = "Activate that environment before you start pice, and call its programs by name."
        elif (installed := _installed_beside_the_overlay(policy, moved, text)) and _shuts_out_the_hook(
            text, folder, installed
        ):
            why = f"sets PYTHONPATH aside, so Python imports the project from {checkout}"
            remedy = "Add to $PYTHONPATH instead, or activate the environment and call its programs by name."
        else:
            continue
        message = f"`{command}` would not test the worktree's code: it {why}."
        yield Obstacle(status="broken-environment", message=message, hint=remedy)


def _installed_beside_the_overlay(policy: Policy, moved: Relocation, text: str) -> set[Path]:
    """For a Python that only the hook redirects: the box's, pytest's own, or one that the command picks."""
    project = policy.project
    prefixes = active_prefixes({**project.env, **policy.settings.checks.env})
    if _PICKS_A_PYTHON.search(text):
        users = {
            "PATH": project.env.get("PATH", "").removeprefix(f"{project.overlays / moved.copy.name}/bin{os.pathsep}")
        }
        prefixes |= {prefix for prefix in active_prefixes(users) if not prefix.is_relative_to(moved.real)}
    in_the_box = [box_folder(project) / "home/.local"] if started_box(project) else []
    return installed_folders((site for prefix in [*prefixes, *in_the_box] for site in sites_under(prefix)), moved)


def _with_its_scripts(command: str, folder: Path) -> str:
    """Its own words, and those of the script or recipe that it runs."""
    files = (folder / _RECIPES.get(word, word) for word in re.findall(r"[\w./-]{1,200}", command))
    scripts = (file for file in files if file.suffix in ("", ".sh", ".json") and file.is_file())
    return "\n".join([command, *(file.read_text(errors="replace") for file in scripts)])


def _environments_named(text: str, home: Path, moved: Relocation) -> Iterator[str]:
    for named in _ENVIRONMENT_BY_PATH.findall(text):
        if installed_folders(sites_under(Path(_HOME.sub(lambda _: str(home), named))), moved):
            yield named


def _shuts_out_the_hook(text: str, folder: Path, installed: set[Path]) -> bool:
    for value in _SETS_PATH.findall(text):
        given = {(folder / path).resolve() for path in _HERE.sub(".", value).strip("'\";").split(os.pathsep)}
        if "PYTHONPATH" not in value and not installed <= given:
            return True
    return bool(_ISOLATES.search(text))


def _linked_packages(folder: Path, moved: Relocation) -> Iterator[str]:
    modules = folder / "node_modules"
    for package in (*modules.glob("*"), *modules.glob("@*/*")):
        place = Path(os.path.realpath(package))
        if moved.text(str(place)) != str(place) and "node_modules" not in place.parts:
            yield package.relative_to(folder).as_posix()
