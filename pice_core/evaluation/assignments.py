"""Which contract is judged on which part of the change."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from pice_core.config.policy import Policy
from pice_core.config.workflow import Rules
from pice_core.documents.document import nearest
from pice_core.errors import PiceError
from pice_core.evaluation.change import Change
from pice_core.git.diff import FileDiff
from pice_core.layers.activation import activate, files_by_layer
from pice_core.plans.contract import Contract
from pice_core.plans.layer_contracts import layer_contract
from pice_core.results import WHOLE_CHANGE, CommandResult, Criterion, Judgement
from pice_core.stamps import digest


@dataclass(frozen=True)
class Assignment:
    name: str
    contract: Contract
    tier: int
    rules: Rules
    files: list[FileDiff]  # every changed file that is this contract's
    diffs: list[FileDiff]  # those of them that graders see
    reason: str = ""
    is_active: bool = True
    is_chosen: bool = True  # false where --layer names others
    depends_on: Sequence[str] = ()

    @property
    def is_layer(self) -> bool:
        return self.name != WHOLE_CHANGE

    @cached_property
    def criteria(self) -> list[Criterion]:
        return self.contract.resolved_criteria() if self.files or not self.is_layer else []

    def as_sent(self, commands: Sequence[CommandResult]) -> dict[str, Any]:
        """The contract as a grader gets it. Of a command it learns only how it ended."""
        ended = {result.run: result.passed for result in commands if not result.cwd and not result.broken}
        criteria = [
            {"name": c.name, "threshold": _whole(c.threshold), "validation": c.validation}
            | ({"run": c.run, "command_passed": ended[c.run]} if c.run in ended else {})
            for c in self.criteria
        ]
        contract = self.contract
        about = {"layer": self.name} if self.is_layer else {"feature": contract.feature}
        mean = {} if contract.pass_threshold is None else {"pass_threshold": _whole(contract.pass_threshold)}
        return {**about, "tier": self.tier, **mean, "criteria": criteria}

    def opening(self, *, checks_only: bool) -> Judgement:
        """The judgement before any grader has spoken."""
        judgement = Judgement(
            name=self.name,
            tier=self.tier,
            criteria=self.criteria,
            files=[file.path for file in self.files],
            depends_on=list(self.depends_on),
            reason=self.reason,
            content=digest(self.contract.digest, *(f"{f.path} {f.mode} {f.old_blob} {f.new_blob}" for f in self.files)),
        )
        if not self.is_active or not self.is_chosen or checks_only or not (self.diffs or self.is_layer):
            judgement.status = "skipped"
        elif not self.diffs:
            judgement.status = "passed"  # unless a seam check fails it
        return judgement


def _whole(number: float) -> float:
    return int(number) if number.is_integer() else number


def check_layer_names(policy: Policy, chosen: Sequence[str]) -> None:
    known = [*(policy.layers.by_name if policy.layers else []), WHOLE_CHANGE]
    if unknown := [name for name in chosen if name not in known]:
        raise PiceError("layer-not-found", f"There is no layer `{unknown[0]}`.", nearest(unknown[0], known))


def contract_of_layer(policy: Policy, layer: str) -> Contract:
    assert policy.layers is not None
    file_name = policy.layers.contract_file(layer)
    return layer_contract(layer, file_name, policy.texts.get(file_name))


def assign(policy: Policy, contract: Contract, change: Change, chosen: Sequence[str]) -> list[Assignment]:
    """The plan's contract on the whole change, then each layer in dependency order."""
    workflow, layers = policy.workflow, policy.layers
    whole = Assignment(WHOLE_CHANGE, contract, contract.tier, workflow.rules(None), change.files, change.graded)
    assignments = [whole]
    if layers:
        # A file that moves out of a layer changes that layer too.
        paths = files_by_layer(layers, list({path for file in change.files for path in (file.path, file.old_path)}))
        files = {name: _within(change.files, set(own)) for name, own in paths.items()}
        dependencies = layers.dependencies
        for name, activation in activate(layers, {name: [f.path for f in own] for name, own in files.items()}).items():
            rules = workflow.rules(name)
            assignments.append(
                Assignment(
                    name=name,
                    contract=contract_of_layer(policy, name) if files[name] else contract,
                    tier=rules.tier,
                    rules=rules,
                    files=files[name],
                    diffs=_within(change.graded, set(paths[name])),
                    reason=activation.reason,
                    is_active=activation.is_active,
                    depends_on=dependencies[name],
                )
            )
    return [replace(each, is_chosen=each.name in chosen) for each in assignments] if chosen else assignments


def _within(files: Sequence[FileDiff], paths: set[str]) -> list[FileDiff]:
    return [file for file in files if file.path in paths or file.old_path in paths]
