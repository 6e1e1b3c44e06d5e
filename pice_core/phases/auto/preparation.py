"""Before the rounds: the checks that are worth making while the user still watches, and the plan."""

from pathlib import Path

from pice_core import events
from pice_core.documents.problems import read_text
from pice_core.errors import PiceError
from pice_core.evaluation.commands.shell import BrokenEnvironment, prepared_shell
from pice_core.host.roster import GET_AN_AGENT, seats
from pice_core.phases.agent import choose_agent
from pice_core.phases.auto.instructions import instructions
from pice_core.phases.auto.todo import TODO_FILE, Todo, sketch_behind, sketch_id
from pice_core.phases.planning import MissingRequirements, write_plan
from pice_core.plans.plan import Plan
from pice_core.protocol.framing import RpcError
from pice_core.run import Run
from pice_core.setup.files import write_files
from pice_core.state import FeatureState
from pice_core.text import printable

SKETCH_FILE = "SKETCH_PICODE.md"
MISSING_FILE = "MISSING_REQUIREMENTS.md"
_MISSING_TITLE = "# Missing requirements\n\nProvide these, then run `pice auto` again.\n\n"


async def check_readiness(run: Run, *, with_critic: bool) -> tuple[str, str | None]:
    """Logins, graders and services. Returns the executor and the critic."""
    agent = await choose_agent(run)
    identity = await run.providers.agents.introduce(agent)
    if run.sandbox and not run.providers.agents.is_confined(agent) and not identity.capabilities.sandboxed:
        hint = "`pice doctor` says what its sandbox lacks. Or run `pice box start`, or pass --no-sandbox."
        raise PiceError("no-sandbox", f"{agent}'s own sandbox does not work here.", hint)
    named = run.policy.settings.auto.critic
    critic = (await choose_agent(run, [named]) if named else agent) if with_critic else None
    faults = []
    for name in dict.fromkeys(name for seat in seats(run.policy, 2, None) for name in seat.providers):
        try:
            await run.providers.pool.introduce(name)
            break
        except RpcError as error:
            faults.append(f"{name}: {error.message}")
    else:
        raise PiceError("no-grader", " ".join(["No grader could judge the work.", *faults]), GET_AN_AGENT)
    try:
        async with prepared_shell(run):
            return agent, critic
    except BrokenEnvironment as error:
        raise PiceError("broken-environment", str(error), "Mend it, and run `pice auto` again.") from error


async def prepare_plan(run: Run, sketch_path: Path) -> None:
    """Leaves a to-do file that has a contract: the one that is there, or a new one from the sketch."""
    state, todo = run.state, Todo(run)
    name = run.project.name_of(sketch_path)
    sketch = run.masker.text(printable(read_text(sketch_path, name) or "")).strip()
    await todo.take_back()  # after a kill
    is_under_way = state.pin is not None and not state.has_passed
    if is_under_way and not todo.path.exists() and sketch in ("", state.request):
        await todo.restore()
    plan = todo.read() if todo.path.exists() else None
    if plan and sketch and _is_for_another_sketch(plan, state, sketch):
        if is_under_way:
            await run.emit(events.Noted(f"{name} has changed, but {TODO_FILE} is under way. Remove that to plan anew."))
            sketch = ""
        else:
            plan = None
    if not sketch and plan is None:
        raise PiceError("no-sketch", f"There is no {name} to plan from.", "Write one with `pice auto --edit`.")
    has_new_contract = state.pin and plan and plan.contract and plan.contract.as_json != state.pin.contract
    if plan is None or (state.has_passed and has_new_contract):
        await run.emit(events.Restarted())
    if sketch:
        await run.emit(events.Requested(sketch, None))
    if plan and plan.contract:
        await run.emit(events.PlanRead(plan.name, plan.title))
        return
    keep_steps = "Keep every step, and whether it is ticked. Add the traceability table and the contract."
    try:
        await write_plan(run, keep_steps if plan else None, todo.path, instructions(run, "planner"))
    except MissingRequirements as error:
        write_files(run.project, {MISSING_FILE: f"{_MISSING_TITLE}{error.needs}\n"}, force=True)
        error.hint = f"The list is in {MISSING_FILE}."
        raise
    if sketch:
        todo.mark_with(sketch)
    missing = run.project.root / MISSING_FILE
    if (read_text(missing, MISSING_FILE) or "").startswith(_MISSING_TITLE):
        missing.unlink()


def _is_for_another_sketch(plan: Plan, state: FeatureState, sketch: str) -> bool:
    """A list of unknown origin is taken to be this sketch's, unless it is finished."""
    recorded = sketch_id(state.request) if state.request and state.plan_path else None
    if origin := sketch_behind(plan) or recorded:
        return origin != sketch_id(sketch)
    return state.pin is not None or all(task.ticked for task in plan.tasks)
