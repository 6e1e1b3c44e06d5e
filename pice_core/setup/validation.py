"""Checks every file that pice reads, and says what an evaluation would run. It runs nothing itself."""

import contextlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from pice_core.config.policy import Policy, PolicyFiles, read_settings, read_workflows
from pice_core.config.settings import SETTINGS_FILE, Settings
from pice_core.config.workflow import USER_WORKFLOW_FILE, WORKFLOW_FILE
from pice_core.documents.document import Document
from pice_core.documents.formats import parse_toml
from pice_core.documents.problems import InvalidFile, Problem
from pice_core.evaluation.commands.preview import Step, preview
from pice_core.evaluation.dismissals import DISMISSALS_FOLDER, Dismissal
from pice_core.layers.definition import LAYERS_FILE, Layer, Layers, read_layers
from pice_core.plans.contract import Contract, Criterion
from pice_core.plans.layer_contracts import layer_contract
from pice_core.plans.plan import load_plan
from pice_core.plans.traceability import untraced
from pice_core.project import Project
from pice_core.setup import effects


class Unrun(NamedTuple):
    """A `validation` that only graders read."""

    file: str
    criterion: str
    validation: str


@dataclass
class Validation:
    files: list[str] = field(default_factory=list)  # all that were checked
    errors: list[Problem] = field(default_factory=list)
    warnings: list[Problem] = field(default_factory=list)
    status: str = "ok"  # else what an evaluation would stop with first
    steps: list[Step] = field(default_factory=list)  # none while there are errors, as nothing would run
    unrun: list[Unrun] = field(default_factory=list)  # of the plans

    @property
    def using_framework_defaults(self) -> bool:
        return WORKFLOW_FILE not in self.files


def validate(project: Project, plan: Path | None) -> Validation:
    """With no plan named, all those in the plan folders."""
    validator = _Validator(project)
    policy = validator.policy()
    if policy.layers:
        validator.layer_contracts(policy, policy.layers)
    validator.dismissals(policy)
    plans = [plan] if plan else project.plan_files()
    criteria = [criterion for path in plans for criterion in validator.plan(path, is_named=plan is not None)]

    result = validator.result
    if not result.errors:
        result.steps = preview(policy, Contract.model_construct(criteria=criteria))
    places = {name: index for index, name in enumerate(result.files)}
    for problems in (result.errors, result.warnings):
        problems[:] = sorted(dict.fromkeys(problems), key=lambda p: (places.get(p.file, -1), p.line or 0))
    return result


class _Validator:
    def __init__(self, project: Project):
        self._project = project
        self._files = PolicyFiles(project)
        self.result = Validation()

    @contextlib.contextmanager
    def _collecting(self) -> Iterator[None]:
        """A fault ends the checks of one file, and no others."""
        try:
            yield
        except InvalidFile as error:
            self._fail(error.problems, error.status)

    def _fail(self, problems: list[Problem], status: str = "invalid-config") -> None:
        if problems and not self.result.errors:
            self.result.status = status
        self.result.errors += problems
        self._saw(*(problem.file for problem in problems))

    def _saw(self, *names: str) -> None:
        self.result.files = list(dict.fromkeys([*self.result.files, *names]))

    def _toml(self, name: str) -> Document | None:
        with self._collecting():
            if (text := self._files.read(name)) is not None:
                self._saw(name)
                return parse_toml(name, text)
        return None

    def _remark(self, document: Document, remarks: Iterable[effects.Remark]) -> None:
        wrong = {(problem.file, problem.field) for problem in self.result.errors}
        found = [*effects.idle_keys(document), *(document.problem(*remark) for remark in remarks)]
        self.result.warnings += [problem for problem in found if (problem.file, problem.field) not in wrong]

    def policy(self) -> Policy:
        """As much of it as can be read."""
        settings = Settings()
        if settings_file := self._toml(SETTINGS_FILE):
            settings, problems = read_settings(self._files)
            self._fail(problems)
        layers_file = self._toml(LAYERS_FILE)
        layers = self._layers(layers_file) if layers_file else None
        levels = read_workflows(self._files, layers, settings)
        self._saw(*(document.name for document, _ in levels.files))
        with self._collecting():
            levels.require_valid()
        texts = {}
        for name in self._files.names(layers):
            with self._collecting():
                if (text := self._files.read(name)) is not None:
                    texts[name] = text
        policy = Policy(self._project, texts, settings, levels.workflow, layers, levels.seams)

        if settings_file:
            self._remark(settings_file, effects.settings_remarks(policy))
        if any(problem.file == LAYERS_FILE for problem in self.result.errors) and layers is None:
            return policy  # whatever is said of a layer's name would be a guess
        if layers_file and layers:
            self._remark(layers_file, effects.layers_remarks(policy, layers_file.data["layers"]))
        self.result.warnings += levels.warnings
        for document, own in levels.files:
            is_users = document.name == USER_WORKFLOW_FILE
            self._remark(document, effects.workflow_remarks(policy, own, is_users=is_users))
        self.result.warnings += _misplaced(texts)
        return policy

    def _layers(self, document: Document) -> Layers | None:
        with self._collecting():
            return read_layers(document)
        # Their names alone still serve to check the files that refer to them.
        table = document.data.get("layers")
        names = [name for name, value in table.items() if isinstance(value, dict)] if isinstance(table, dict) else []
        return Layers({name: Layer(paths=[]) for name in names}, {}, {}) if names else None

    def layer_contracts(self, policy: Policy, layers: Layers) -> None:
        for name in layers.by_name:
            if (file := layers.contract_file(name)) not in policy.texts:
                continue
            self._saw(file)
            with self._collecting():
                contract, tier = layer_contract(name, file, policy.texts[file]), policy.workflow.rules(name).tier
                if "tier" in contract.model_fields_set and contract.tier != tier:
                    document = parse_toml(file, policy.texts[file])
                    path = ("tier",) if "criteria" in document.data else ("contract", "tier")
                    message = f"has no effect: a layer's tier comes from workflow.yaml, which gives {tier}"
                    self.result.warnings.append(document.problem(path, message))

    def dismissals(self, policy: Policy) -> None:
        for name in policy.texts:
            if name.startswith(f"{DISMISSALS_FOLDER}/") and name.endswith(".toml") and (document := self._toml(name)):
                with self._collecting():
                    document.read_as(Dismissal)

    def plan(self, path: Path, *, is_named: bool) -> list[Criterion]:
        with self._collecting():
            plan = load_plan(self._project, path)
            self._saw(plan.name)
            if plan.contract is None:
                # The plan folders also hold notes that agents leave there.
                problem = Problem(plan.name, None, "", "there is no `## Contract` section, so it cannot be executed")
                if is_named:
                    self._fail([problem], "plan-contract-required")
                else:
                    self.result.warnings.append(problem)
                return []
            self.result.warnings += untraced(plan, plan.contract)
            self.result.unrun += [
                Unrun(plan.name, criterion.name, criterion.validation)
                for criterion in plan.contract.resolved_criteria()
                if criterion.validation.strip() and criterion.run != criterion.validation.strip().strip("`").strip()
            ]
            label = "" if is_named else f"{plan.feature}: "
            return [each.model_copy(update={"name": label + each.name}) for each in plan.contract.criteria]
        return []


def _misplaced(names: Iterable[str]) -> Iterator[Problem]:
    """Files with nearly the name of one that pice reads."""
    wanted = {Path(name).stem: name for name in (SETTINGS_FILE, WORKFLOW_FILE, LAYERS_FILE)}
    for name in names:
        path = Path(name)
        meant = wanted.get(path.stem) or wanted.get(path.stem.removesuffix("s")) or wanted.get(f"{path.stem}s")
        if meant and meant != name and str(path.parent) == ".pice":
            yield Problem(name, None, "", f"has no effect: pice reads {meant}")
