"""Plan, gate, implement, evaluate, repair. Each step is chosen from the state, so the cycle resumes anywhere."""

from pice_core import events
from pice_core.errors import PiceError
from pice_core.evaluation.commands.preview import as_text, preview
from pice_core.evaluation.options import Options
from pice_core.evaluation.pipeline import Subject, evaluate
from pice_core.gates.concerns import Concern, raise_gate, standing_gate
from pice_core.phases.implementing import implement
from pice_core.phases.planning import write_plan
from pice_core.plans.contract import Contract
from pice_core.plans.plan import Plan, load_plan, require_contract
from pice_core.results import Base
from pice_core.run import Run
from pice_core.state import FeatureState


async def cycle(run: Run, options: Options, named_base: Base | None, *, yes: bool) -> None:
    """Returns at a verdict, at a gate, or when the attempts are used up."""
    if run.state.plan_path is None:
        await write_plan(run)
    if run.state.pin is None and not await pass_plan_gate(run, yes=yes):
        return
    if is_blocked(run.state):
        return
    needs_agent = _owes_an_attempt(run.state)
    while True:
        if needs_agent:
            await implement(run, *_current_plan(run), by_layer=options.by_layer)
            if is_blocked(run.state):
                return
        await evaluate(run, Subject.of(*_current_plan(run)), options, named_base)
        if not (needs_agent := can_be_repaired(run.state)):
            return
        if run.state.attempts_used >= run.policy.workflow.phases.execute.retry.max_attempts:
            await run.emit(events.GaveUp())
            return


def _current_plan(run: Run) -> tuple[Plan, Contract]:
    plan = load_plan(run.project, run.project.root / (run.state.plan_path or ""))
    return plan, require_contract(plan)


def _plan_concern(run: Run) -> Concern:
    plan, contract = _current_plan(run)
    commands = as_text(preview(run.policy, contract))
    reason = "Approve the plan, and the commands that it will run."
    return Concern("plan", "plan", reason, f"{plan.unticked_text}\n{commands}", commands, [plan.name])


async def pass_plan_gate(run: Run, *, yes: bool) -> bool:
    standing = standing_gate(run.state, _plan_concern(run))
    if standing and standing.status == "rejected" and standing.comment:
        await write_plan(run, standing.comment)
    # Whoever runs a rejected plan again is asked again.
    gate = await raise_gate(run, _plan_concern(run), approved_by="--yes" if yes else None, reopen=True)
    await run.emit(events.Held(gate.id))
    return gate.cleared


async def heed_plan_gate(run: Run) -> None:
    """Executing a plan by name approves it, unless that very plan was rejected."""
    concern = _plan_concern(run)
    if run.state.pin is None and (gate := standing_gate(run.state, concern)):
        if gate.status == "rejected":
            message = f"{gate.reviewer} rejected this plan" + (f": {gate.comment}" if gate.comment else ".")
            raise PiceError("plan-rejected", message, f"Edit it, or go on with `pice run {run.state.feature}`.")
        await raise_gate(run, concern, approved_by="pice execute")


def is_blocked(state: FeatureState) -> bool:
    return state.hold is not None and state.hold.status == "pending"


def _owes_an_attempt(state: FeatureState) -> bool:
    has_word = any(gate.status == "rejected" and gate.comment for gate in state.evaluation_gates)
    was_blocked = state.hold is not None and state.hold.kind == "blocked"
    judged = state.evaluation or state.previous
    has_work = judged.files if judged else any(attempt.changed for attempt in state.attempts)
    return has_word or was_blocked or not (state.attempts and has_work)


def can_be_repaired(state: FeatureState) -> bool:
    """Not while the environment is broken, the contract is in question, or a person has simply said no."""
    if state.standing != "failed" or state.evaluation is None:
        return False
    if any(obstacle.status in ("broken-environment", "tree-unsettled") for obstacle in state.evaluation.obstacles):
        return False
    return not any(
        (gate.status == "rejected" and not gate.comment) or (gate.status == "pending" and gate.kind == "contract")
        for gate in state.evaluation_gates
    )
