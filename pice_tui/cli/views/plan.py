"""A plan, for a person who must approve it."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from rich.text import Text

from pice_core.engine import Engine
from pice_core.state import FeatureState
from pice_tui.cli.views.console import out, plain, print_command, table

if TYPE_CHECKING:
    from pice_core.evaluation.commands.preview import Step


def show_plan(engine: Engine, state: FeatureState) -> None:
    plan = engine.read_plan(engine.plan_file(state) or engine.project.root)
    out.print(Text.assemble("\n", plain(plan.title, "bold"), plain(f"  {plan.name}", "dim")))
    tasks = table("", "", "")
    for task in plan.tasks:
        tasks.add_row("[x]" if task.ticked else "[ ]", plain(task.id), plain(task.text))
    out.print(tasks)
    if plan.contract:
        criteria = table(f"criterion (tier {plan.contract.tier})", "needs", "graders look for")
        for criterion in plan.contract.criteria:
            criteria.add_row(plain(criterion.name), f"{criterion.threshold:g}", plain(criterion.validation, "dim"))
        out.print("", criteria)
        if plan.contract.may_change:
            out.print(plain(f"Tests and settings that may change: {', '.join(plan.contract.may_change)}", "yellow"))
    show_steps(engine.preview(plan))


def show_steps(steps: Sequence[Step]) -> None:
    out.print("\nThese commands will run on this machine:" if steps else "\nNo command will run.", style="dim")
    for step in steps:
        print_command(step.run, step.purpose)
        for script in step.behind:
            out.print(plain(f"      {script}"), soft_wrap=True)
