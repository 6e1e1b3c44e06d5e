"""A fresh agent carries out the plan, or repairs the last attempt."""

from pice_core import events
from pice_core.evaluation.commands.preview import as_text
from pice_core.memory.recall import recall, remember
from pice_core.phases import briefs
from pice_core.phases.agent import choose_agent, watching_policy
from pice_core.phases.turn import hold_as_blocked, pinned_steps, take_turn
from pice_core.plans.contract import Contract
from pice_core.plans.plan import Plan
from pice_core.run import Run
from pice_core.text import some


async def implement(run: Run, plan: Plan, contract: Contract, *, by_layer: bool = False) -> None:
    """A repair is always one agent's, as what failed need not keep to one layer."""
    evidence = briefs.evidence(run.state)
    await run.emit(events.PhaseStarted("repair" if evidence else "implement"))
    agent = await choose_agent(run)
    steps = await pinned_steps(run, contract)
    context = briefs.guidance(run) + briefs.memories(await recall(run, "execute"))
    message = briefs.prompt("implement", context=context, commands=as_text(steps), plan=plan.text, evidence=evidence)
    async with watching_policy(run):
        if by_layer and not evidence:
            from pice_core.phases.by_layer import build_by_layer

            attempt, paths = await build_by_layer(run, agent, plan, message, steps)
        else:
            attempt, paths, *_ = await take_turn(run, agent, plan, message, steps)
    await run.emit(events.AgentFinished(attempt))
    if paths and not evidence:
        await remember(run, "execute", f"Implemented: {plan.title}", f"{plan.name} changed {some(paths, 12)}.")
    if attempt.blocked:
        await hold_as_blocked(run, f"{agent} is blocked: {attempt.blocked}", attempt.summary)
