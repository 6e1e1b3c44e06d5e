"""The package scripts and make recipes that a command calls."""

import json
import re
from collections.abc import Iterator
from pathlib import Path

from pice_core.documents.problems import text_of

_PACKAGE_SCRIPT = re.compile(r"\b(?:npm|pnpm|yarn|bun|composer)(?: run(?:-script)?)? ([\w:.-]+)")
_MAKE_TARGET = re.compile(r"\bmake ([\w.-]+)")


def package_scripts(manifest: Path) -> dict[str, str]:
    """Of a package.json or composer.json. One that is absent or broken has none."""
    try:
        return {name: str(body) for name, body in json.loads(text_of(manifest) or "")["scripts"].items()}
    except ValueError, KeyError, TypeError, AttributeError, RecursionError:
        return {}


def scripts_behind(command: str, folder: Path) -> list[str]:
    """Each as `where it is: its body`, followed by those that it calls in turn."""
    return list(_behind(command, folder, set()))


def _behind(command: str, folder: Path, seen: set[str]) -> Iterator[str]:
    if moved := re.match(r"cd ([\w./-]+) *&&", command):
        folder = folder / moved[1]
    for name, body in (*_called_scripts(command, folder), *_called_recipes(command, folder)):
        if name not in seen:
            seen.add(name)
            yield f"{name}: {body}"
            yield from _behind(body, folder, seen)


def _called_scripts(command: str, folder: Path) -> Iterator[tuple[str, str]]:
    for call in _PACKAGE_SCRIPT.finditer(command):
        manifest = "composer.json" if call[0].startswith("composer") else "package.json"
        scripts = package_scripts(folder / manifest)
        names = (f"{hook}{call[1]}" for hook in ("pre", "", "post"))
        yield from ((f"{manifest} {name}", scripts[name]) for name in names if name in scripts)


def _called_recipes(command: str, folder: Path) -> Iterator[tuple[str, str]]:
    for target in _MAKE_TARGET.findall(command):
        makefile = text_of(folder / "Makefile") or ""
        if rule := re.search(rf"^{re.escape(target)} *:(?!=)([^#\n]*).*\n((?:\t.*\n?)*)", makefile, re.M):
            steps = [*(f"make {needed}" for needed in rule[1].split()), *map(str.strip, rule[2].splitlines())]
            yield f"Makefile {target}", "; ".join(steps)
