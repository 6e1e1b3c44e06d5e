"""Test, lint and type-check commands that a repository seems to use. They are only ever proposed."""

import fnmatch
import posixpath
import re
import shlex
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

import msgspec

from pice_core.documents.problems import text_of
from pice_core.evaluation.commands.scripts import package_scripts, scripts_behind
from pice_core.project import Project

_MAX_DEPTH = 3
_NOT_THE_PRODUCT = re.compile(
    r"(?:^|/)(?:\.[^/]+|node_modules|vendor|third_party|examples?|samples?|docs?|templates?|fixtures|testdata|tests?)/"
)
_SCRIPTS = {
    "test": ("test:ci", "test", "tests", "test:unit"),
    "lint": ("lint:ci", "lint:check", "lint"),
    "types": ("typecheck", "type-check", "check-types", "check:types", "types", "tsc"),
}
# A placeholder, a watcher, or a call of one other package's script, which is proposed in that package's folder.
_UNFIT = re.compile(
    r"no test specified|--watch(?:All)?\b(?!=false)|^(?:npm|pnpm|bun) [^&]*--(?:filter|prefix|workspace)[ =]"
)
_DELEGATES = re.compile(r"\b(?:turbo|nx|lerna)\b|workspaces|pnpm .*(?:-r|--recursive)\b")
_CAUTIONS = {
    "it rewrites files": re.compile(r"--(?:fix|write|apply|update-?[sS]napshots?)\b(?!-dry)"),
    "it may wipe a database": re.compile(r"migrate[: ](?:reset|fresh)|db[: ](?:drop|reset)|--force-reset|dropdb"),
    "it runs other packages' scripts, which are not shown": _DELEGATES,
}


class Proposal(NamedTuple):
    run: str
    kind: str  # "test", "lint" or "types"
    behind: list[str]  # the package scripts and make recipes that it calls
    caution: str = ""


class _Rule(msgspec.Struct):
    kind: str
    run: str
    file: list[str] = []
    mentions: str | None = None


class _Stack(msgspec.Struct):
    marks: list[str]
    rules: list[_Rule]
    nested: bool = False
    launchers: list[tuple[str, str]] = []
    default_launcher: str = ""


def propose_checks(project: Project, files: Iterable[str]) -> list[Proposal]:
    """`files` are the project's, relative to its root. The root's commands come first."""
    folders = defaultdict(list)
    for path in files:
        if path.count("/") <= _MAX_DEPTH and not _NOT_THE_PRODUCT.search(path):
            folder, _, name = path.rpartition("/")
            folders[folder].append(name)
    stacks = msgspec.toml.decode(Path(__file__).with_name("stacks.toml").read_bytes(), type=dict[str, _Stack])
    kinds: dict[str, str] = {}
    covered: set[tuple[str, str, str]] = set()  # stack, kind and folder of each command that reaches further down
    for folder, names in sorted(folders.items()):
        here = _Folder(project.root, folder)
        found = [("make", kind, run) for kind, run in here.make_targets()] if "Makefile" in names else []
        for stack_name, stack in stacks.items():
            if marks := [name for mark in stack.marks for name in fnmatch.filter(names, mark)]:
                commands = dict(reversed(list(here.commands(stack, marks))))
                for kind in filter(commands.__contains__, _SCRIPTS):
                    if not any((stack_name, kind, above) in covered for above in here.lineage):
                        found.append((stack_name, kind, commands[kind]))
                        if stack.nested or here.reaches_workspaces(commands[kind]):
                            covered.add((stack_name, kind, folder))
        made = {kind for stack_name, kind, _ in found if stack_name == "make"}
        for stack_name, kind, run in found:
            if stack_name == "make" or kind not in made:
                kinds[f"cd {shlex.quote(folder)} && {run}" if folder else run] = kind
    behind = {run: scripts_behind(run, project.root) for run in kinds}
    return [Proposal(run, kind, behind[run], _caution(behind[run])) for run, kind in kinds.items()]


def _caution(behind: list[str]) -> str:
    return next((caution for caution, pattern in _CAUTIONS.items() if any(map(pattern.search, behind))), "")


class _Folder:
    def __init__(self, root: Path, name: str):
        self._root = root
        self._name = name
        self._path = root / name
        parts = name.split("/") if name else []
        self.lineage = ["/".join(parts[:depth]) for depth in range(len(parts), -1, -1)]  # itself, then upward

    def _text(self, name: str) -> str:
        return text_of(self._path / name) or ""

    def make_targets(self) -> Iterator[tuple[str, str]]:
        targets = re.findall(r"^([\w-]+) *:(?!=)", self._text("Makefile"), re.M)
        for kind, names in _SCRIPTS.items():
            if target := next((name for name in names if name in targets), None):
                yield kind, f"make {target}"

    def commands(self, stack: _Stack, marks: list[str]) -> Iterator[tuple[str, str]]:
        """Each with its kind, the likeliest first."""
        launcher = self._launcher(stack)
        if "package.json" in marks:
            yield from self._package_commands(launcher.strip())
        if "composer.json" in marks:
            yield from ((kind, f"composer {name}") for kind, name, _ in self._checking_scripts("composer.json"))
        text = "\n".join(map(self._text, marks))
        for rule in stack.rules:
            has_file = any(next(self._path.glob(pattern), None) for pattern in rule.file)
            if has_file or (re.search(rule.mentions, text) if rule.mentions else not rule.file):
                yield rule.kind, rule.run.format(run=launcher)

    def _launcher(self, stack: _Stack) -> str:
        for above in self.lineage:
            for file, launcher in stack.launchers:
                if (self._root / above / file).exists():
                    return launcher.format(found=posixpath.relpath(f"/{above}", f"/{self._name}")).removeprefix("./")
        return stack.default_launcher

    def _checking_scripts(self, manifest: str) -> Iterator[tuple[str, str, str]]:
        scripts = package_scripts(self._path / manifest)
        for kind, names in _SCRIPTS.items():
            usable = (name for name in names if name in scripts and not _UNFIT.search(scripts[name]))
            yield from ((kind, name, scripts[name]) for name in usable)

    def _package_commands(self, manager: str) -> Iterator[tuple[str, str]]:
        for kind, name, body in self._checking_scripts("package.json"):
            call = f"{manager} test" if name == "test" and manager != "bun" else f"{manager} run {name}"
            # These wait for changes unless they are told that nobody is there.
            yield kind, f"CI=true {call}" if re.search(r"(?:react-scripts|craco) test", body) else call
        if (self._path / "tsconfig.json").is_file() and '"typescript"' in self._text("package.json"):
            runner = {"npm": "npx", "pnpm": "pnpm exec", "bun": "bunx"}.get(manager, manager)
            yield "types", f"{runner} tsc --noEmit"

    def reaches_workspaces(self, command: str) -> bool:
        body = package_scripts(self._path / "package.json").get(command.rpartition(" ")[2], "")
        return bool(_DELEGATES.search(body))
