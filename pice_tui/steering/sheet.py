"""What the project's files say: the plan, what it will run, the layers. Reading them needs slow imports."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from pice_core.errors import PiceError
from pice_core.project import PLAN_FOLDERS, Project
from pice_core.results import Obstacle, RequirementTrace
from pice_tui.steering.troubles import as_obstacle

if TYPE_CHECKING:
    from pice_core.evaluation.commands.preview import Step
    from pice_core.plans.plan import Plan

_SOURCES = (".pice/config.toml", ".pice/layers.toml", ".pice/workflow.yaml", "package.json", "Makefile", *PLAN_FOLDERS)


@dataclass
class Sheet:
    plan: Plan | None = None
    steps: list[Step] | None = None  # None where the config cannot be read
    requirements: list[RequirementTrace] = field(default_factory=list)
    layers: dict[str, list[str]] = field(default_factory=dict)  # each with those that it depends on
    agents: list[str] = field(default_factory=list)
    muted: set[str] = field(default_factory=set)  # the keys of [notifications] that are off
    problems: list[Obstacle] = field(default_factory=list)

    @property
    def to_approve(self) -> object:
        """What the plan's gate is about."""
        return self.plan and self.plan.unticked_text, self.steps


def signature(project: Project, plan: Path | None) -> list[object]:
    """It differs once the sheet may."""
    stamps: list[object] = [plan]
    for name in (*_SOURCES, str(plan)) if plan else _SOURCES:
        try:
            stamps.append((project.root / name).stat().st_mtime_ns)
        except OSError:
            stamps.append(None)
    return stamps


def read_sheet(project: Project, plan_file: Path | None) -> Sheet:
    from pice_core.config.policy import PolicyFiles, load_policy
    from pice_core.evaluation.commands.preview import preview
    from pice_core.host.roster import GET_AN_AGENT, implementers
    from pice_core.plans.plan import load_plan, require_contract
    from pice_core.plans.traceability import trace

    sheet = Sheet()
    try:
        if plan_file:
            sheet.plan = load_plan(project, plan_file)
            sheet.requirements = trace(sheet.plan, require_contract(sheet.plan), [], lambda _: True)
    except PiceError as error:
        sheet.problems.append(as_obstacle(error))
    try:
        project.repository()
        policy = load_policy(PolicyFiles(project))
    except PiceError as error:
        sheet.problems.append(as_obstacle(error))
        return sheet
    sheet.steps = preview(policy, sheet.plan.contract if sheet.plan else None)
    sheet.layers = policy.layers.dependencies if policy.layers else {}
    sheet.muted = {occasion for occasion, is_on in policy.settings.notifications if not is_on}
    sheet.agents = implementers(policy)
    if not sheet.agents and not plan_file:
        sheet.problems.append(Obstacle(status="no-agent", message="No coding agent is installed.", hint=GET_AN_AGENT))
    return sheet
