"""In a worktree, commands must test the worktree's code, though the user's tools were installed for the checkout."""

import glob
import os
import re
import shutil
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

from pice_core.config.policy import Policy
from pice_core.evaluation.commands.shell import Command
from pice_core.evaluation.proof.relocation import PYTHON_HOOK, Relocation, python_env
from pice_core.host.sandboxes.container import box_folder, started_box
from pice_core.project import Project
from pice_core.results import Obstacle

_STAYS = re.compile(r"HOME|(?:OLD)?PWD|(?:PICE|GIT)_\w+|\w*(?:KEY|TOKEN)\w*")
_ISOLATES = re.compile(r"python[\d.]*(?: +-\w+)* +-[a-zA-Z]*[IE]|\benv +-i\b|(?:unset|-u) +PYTHONPATH")
_SETS_PATH = re.compile(r"\bPYTHONPATH *:?= *(\S*)")
_HERE = re.compile(r"\$[({]?(?:PWD|pwd|CURDIR)[)}]?")
_RECIPES = {"make": "Makefile", "just": "justfile", **dict.fromkeys(("npm", "pnpm", "yarn"), "package.json")}
_INSTALLS = ("*.pth", "*.egg-link", "__editable__*.py", "_editable_impl*.py")


def agents_env(project: Project, checkout: Path) -> dict[str, str]:
    """For an agent in any of the project's worktrees, such as a layer's."""
    env = python_env(project.env, checkout, project.worktrees / "*")
    return python_env(env, project.repository(), project.worktrees / "*")


def commands_env(policy: Policy, moved: Relocation) -> dict[str, str]:
    project, own = policy.project, policy.settings.checks.env
    inherited, hook = {**project.env, **own}, PYTHON_HOOK
    if started_box(project):  # which has neither the host's environment nor pice's files
        inherited, hook = dict(own), project.worktrees / ".box" / hook.name
        shutil.rmtree(hook, ignore_errors=True)
        shutil.copytree(PYTHON_HOOK, hook, ignore=shutil.ignore_patterns("__pycache__"))
    env = {
        name: os.pathsep.join(place for path in value.split(os.pathsep) for place in _places(moved, name, path))
        for name, value in inherited.items()
        if moved.text(value) != value and not _STAYS.fullmatch(name)
    }
    if shared := inherited.get("CARGO_TARGET_DIR"):  # where a build of the checkout would pass for a fresh one
        env["CARGO_TARGET_DIR"] = str(Path(shared, moved.copy.name))
    return env | python_env(inherited | env, moved.real, moved.copy, hook)


def _places(moved: Relocation, variable: str, path: str) -> Iterable[str]:
    """What git ignores, such as a virtual environment, may be in the checkout alone."""
    there = moved.text(path)
    if variable == "PATH":
        return dict.fromkeys([there, path])
    return [there if os.path.lexists(there) else path]


def redirected(policy: Policy, checkout: Path) -> Policy:
    """The policy of a feature's worktree, with the redirection among the variables that its commands are given."""
    checks, env = policy.settings.checks, commands_env(policy, Relocation(checkout, policy.project.repository()))
    checks = checks.model_copy(update={"env": checks.env | env})
    return replace(policy, settings=policy.settings.model_copy(update={"checks": checks}))


def environments_to_bring(policy: Policy, worktree: Project) -> list[str]:
    """Globs for the checkout's active one, if the project is installed in it: a copy holds however Python starts."""
    root, moved = policy.project.root, Relocation(policy.project.repository(), worktree.repository())
    return [
        glob.escape(str(prefix.relative_to(root)))
        for prefix in _python_prefixes(policy)
        if root in prefix.parents and (prefix / "pyvenv.cfg").exists() and any(_installed_folders(prefix, moved))
    ]


def ways_back(policy: Policy, checkout: Path, commands: Iterable[Command]) -> Iterator[Obstacle]:
    """Each command that would test the checkout in spite of the redirection."""
    project, moved = policy.project, Relocation(checkout, policy.project.repository())
    installed = {folder for prefix in _python_prefixes(policy) for folder in _installed_folders(prefix, moved)}
    for command, cwd in commands:
        folder = project.root / cwd
        if _named(command, moved):
            why, remedy = f"names {checkout}", "Give its paths from the project's root."
        elif link := next(_linked_packages(folder, moved), None):
            why, remedy = f"can load {link} from {checkout}", "Remove the link, and install in worktree.setup."
        elif installed and _shuts_out_the_hook(command, folder, installed):
            why = f"sets PYTHONPATH aside, so Python imports the project from {checkout}"
            remedy = "Add to $PYTHONPATH instead, or use a virtual environment that is inside the project."
        else:
            continue
        message = f"`{command}` would not test the worktree's code: it {why}."
        yield Obstacle(status="broken-environment", message=message, hint=remedy)


def _named(text: str, moved: Relocation) -> list[Path]:
    """The paths into the checkout's own code that a text holds, each as it is in the worktree."""
    paths = re.findall(rf"{re.escape(str(moved.real))}(?![\w.-])[^\s'\";:]*", text)
    own = (path for path in paths if not re.search(r"/(?:site-packages|node_modules|\.?venv)\b", path))
    return [Path(moved.text(path)) for path in own if moved.text(path) != path]


def _python_prefixes(policy: Policy) -> set[Path]:
    project = policy.project
    path = policy.settings.checks.env.get("PATH") or project.env.get("PATH")
    pythons = filter(None, (shutil.which(name, path=path) for name in ("python", "python3", "pytest")))
    homes = (project.home, box_folder(project) / "home")
    return {*(Path(python).absolute().parents[1] for python in pythons), *(home / ".local" for home in homes)}


def _installed_folders(prefix: Path, moved: Relocation) -> Iterator[Path]:
    """The worktree's folders that would have to come first on Python's path, to hide the checkout's."""
    for file in (file for name in _INSTALLS for file in prefix.glob(f"lib/python*/*-packages/{name}")):
        for path in _named(file.read_text(errors="replace"), moved):
            yield path.parent if file.suffix == ".py" else path  # a finder names the packages themselves


def _shuts_out_the_hook(command: str, folder: Path, installed: set[Path]) -> bool:
    """By its own words, or by those of the script or recipe that it runs."""
    files = (folder / _RECIPES.get(word, word) for word in re.findall(r"[\w./-]{1,200}", command))
    scripts = (file for file in files if file.suffix in ("", ".sh", ".json") and file.is_file())
    text = "\n".join([command, *(file.read_text(errors="replace") for file in scripts)])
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
