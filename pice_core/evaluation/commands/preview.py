"""Exactly what an evaluation will run, for a person to read before it does."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from pice_core.config.policy import Policy
from pice_core.evaluation.assignments import contract_of_layer
from pice_core.evaluation.commands.scripts import scripts_behind
from pice_core.plans.contract import Contract


class Step(NamedTuple):
    purpose: str  # "setup", "ready", "check", "teardown", or a criterion's name
    run: str
    behind: list[str]  # the package scripts and make recipes that it calls


def preview(policy: Policy, contract: Contract | None) -> list[Step]:
    checks, root = policy.settings.checks, policy.project.root

    def steps(purpose: str, commands: Sequence[str], folder: Path = root / checks.cwd) -> list[Step]:
        return [Step(purpose, command, scripts_behind(command, folder)) for command in commands]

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
