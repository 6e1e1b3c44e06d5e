"""A change is judged by the contract that it was started under, until a person approves another."""

from typing import NamedTuple

from msgspec.structs import replace

from pice_core import events
from pice_core.documents.problems import InvalidFile
from pice_core.evaluation.guards.policy import edit_of, texts_at
from pice_core.gates.concerns import Concern, is_approved, raise_gate
from pice_core.plans.contract import Contract
from pice_core.plans.plan import Plan, parse_plan
from pice_core.results import Base, Finding, finding_id
from pice_core.run import Run


class Standing(NamedTuple):
    contract: Contract
    findings: list[Finding]
    concerns: list[Concern]
    may_change: list[str]


async def standing_contract(run: Run, plan: Plan | None, current: Contract, named_base: Base | None) -> Standing:
    pin = run.state.pin
    earlier = Contract.model_validate_json(pin.contract) if pin else await _at_base(run, plan, named_base)
    if plan is None or earlier is None or earlier == current:
        if plan and earlier is None and named_base and await run.repo.resolve(f"HEAD:{run.project.prefix}{plan.name}"):
            # The commits under review brought this plan, so nobody has approved what it exempts.
            return Standing(current, [], [], may_change=[])
        return Standing(current, [], [], current.may_change)
    edit = edit_of(plan.name, earlier.as_json, current.as_json)
    reason = f"The contract has changed since {'it was executed' if pin else 'the base'}."
    finding = Finding(
        id=finding_id("contract_changed", plan.name, edit),
        source="guard",
        rule="contract_changed",
        severity="review",
        message=f"{reason} The earlier one was used.",
        path=plan.name,
        detail=edit,
    )
    concern = Concern("contract", "plan", reason, earlier.digest + current.digest, edit, [plan.name], [finding.id])
    if not is_approved(run.state, concern, run.approved):
        return Standing(earlier, [finding], [concern], earlier.may_change)
    await raise_gate(run, concern)  # an approval given with --approve goes on record
    if pin:
        await run.emit(events.Pinned(replace(pin, contract=current.as_json)))
    return Standing(current, [], [], current.may_change)


async def _at_base(run: Run, plan: Plan | None, base: Base | None) -> Contract | None:
    if plan is None or base is None or plan.name.startswith("/"):
        return None
    text = (await texts_at(run.repo, base.tree, [plan.name]))[plan.name]
    try:
        return parse_plan(plan.name, text).contract if text else None
    except InvalidFile:
        return None
