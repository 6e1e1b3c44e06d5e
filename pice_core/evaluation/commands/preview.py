"""Exactly what an evaluation will run, for a person to read before it does."""

import json
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from pice_core.config.policy import Policy
from pice_core.evaluation.assignments import contract_of_layer
from pice_core.plans.contract import Contract

_PACKAGE_SCRIPT = re.compile(r"\b(?:npm|pnpm|yarn|bun|composer)(?: run(?:-script)?)? ([\w:.-]+)")
_MAKE_TARGET = re.compile(r"\bmake ([\w.-]+)")


class Step(NamedTuple):
    purpose: str  # "setup", "ready", "check", "teardown", or a criterion's name
    run: str
    behind: list[str]  # the package scripts and make recipes that it calls


def preview(policy: Policy, contract: Contract | None) -> list[Step]:
    checks, root = policy.settings.checks, policy.project.root

    def steps(purpose: str, commands: Sequence[str], folder: Path = root / checks.cwd) -> list[Step]:
        return [Step(purpose, command, list(_behind(command, folder, set()))) for command in commands]

    criteria = contract.resolved_criteria() if contract else []
    main = [step for c in criteria if c.run for step in steps(c.name, [c.run], root)] + steps("check", checks.run)
    for layer in policy.layers.by_name if contract and policy.layers else ():
        own = [criterion.run for criterion in contract_of_layer(policy, layer).resolved_criteria() if criterion.run]
        main += steps(f"if {layer} changes", [run for run in own if run not in {step.run for step in main}], root)
    if not main:
        return []
    return [
        *steps("setup", checks.setup),
        *steps("ready", checks.ready),
        *main,
        *steps("teardown", checks.teardown),
    ]


def as_text(steps: Sequence[Step]) -> str:
    lines = [
        line for step in steps for line in (f"$ {step.run}    # {step.purpose}", *(f"    {b}" for b in step.behind))
    ]
    return "\n".join(lines) or "No command will run: graders alone will judge this."


def _read(path: Path) -> str:
    return path.read_text(encoding="utf-8-sig", errors="replace") if path.is_file() else ""


def _scripts(manifest: Path) -> dict[str, object]:
    try:
        return dict(json.loads(_read(manifest))["scripts"])
    except (ValueError, KeyError, TypeError):
        return {}


def _behind(command: str, folder: Path, seen: set[str]) -> Iterator[str]:
    if moved := re.match(r"cd ([\w./-]+) *&&", command):
        folder = folder / moved[1]
    bodies: list[tuple[str, str]] = []
    for match in _PACKAGE_SCRIPT.finditer(command):
        manifest = "composer.json" if match[0].startswith("composer") else "package.json"
        scripts = _scripts(folder / manifest)
        names = (f"{hook}{match[1]}" for hook in ("pre", "", "post"))
        bodies += [(f"{manifest} {name}", str(scripts[name])) for name in names if name in scripts]
    for target in _MAKE_TARGET.findall(command):
        rule = re.search(rf"^{re.escape(target)} *:(?!=)([^#\n]*).*\n((?:\t.*\n?)*)", _read(folder / "Makefile"), re.M)
        if rule:
            recipe = [
                *(f"make {needed}" for needed in rule[1].split()),
                *map(str.strip, rule[2].splitlines()),
            ]
            bodies.append((f"Makefile {target}", "; ".join(recipe)))
    for name, body in bodies:
        if name not in seen:
            seen.add(name)
            yield f"{name}: {body}"
            yield from _behind(body, folder, seen)
