"""An agent with read-only tools drafts the plan. pice checks it, and writes the file."""

import re
from pathlib import Path

from pice_core import events
from pice_core.documents.problems import InvalidFile, Problem, read_text
from pice_core.errors import PiceError
from pice_core.evaluation.commands.preview import as_text, preview
from pice_core.memory.recall import recall
from pice_core.phases import briefs
from pice_core.phases.agent import ask_agent, choose_agent, watching_policy
from pice_core.plans.plan import Plan, parse_plan
from pice_core.plans.spec import read_spec
from pice_core.plans.traceability import untraced
from pice_core.project import PLAN_FOLDERS
from pice_core.run import Run
from pice_core.saving import save
from pice_core.stamps import unique_stamp
from pice_core.text import printable

MAX_DRAFTS = 3


class MissingRequirements(PiceError):
    def __init__(self, needs: str):
        super().__init__("missing-requirements", f"The planner says that this cannot be done here yet:\n{needs[:2000]}")
        self.needs = needs


async def write_plan(run: Run, comment: str | None = None, path: Path | None = None, advice: str = "") -> None:
    """With a comment, the plan that stands goes back to a planner, and a copy of it is kept."""
    state, root = run.state, run.project.root
    context = briefs.guidance(run) + briefs.section("The spec", read_spec(root / state.spec) if state.spec else None)
    if checks := preview(run.policy, None):
        context += briefs.section("The project's checks, which run whatever the contract says", as_text(checks))
    context += briefs.memories(await recall(run, "plan"))
    await run.emit(events.PhaseStarted("plan"))
    agent = await choose_agent(run)
    path = path or (root / state.plan_path if state.plan_path else _folder(run, agent) / f"{state.feature}.md")
    context += briefs.section("How the plan will be carried out", advice)
    name = run.project.name_of(path)
    feedback = ""
    if comment:
        context += briefs.section("The plan so far, which you are to revise", read_text(path, name))
        context += briefs.section("What the user says of it", comment)

    for number in range(1, MAX_DRAFTS + 1):
        message = briefs.prompt(
            "plan", request=state.request or state.title or "See the plan so far.", context=context + feedback
        )
        async with watching_policy(run):
            reply = printable((await ask_agent(run, agent, message, read_only=True)).text).strip()
        if missing := re.match(r"[\W_]*MISSING[*_]*:[*_]*(.*)", reply, re.S):
            raise MissingRequirements(run.masker.text(missing[1].strip()))
        draft = _unwrapped(reply)
        try:
            plan = _checked(name, draft)
        except InvalidFile as error:
            if number == MAX_DRAFTS:
                message = f"{agent} wrote no valid plan in {MAX_DRAFTS} tries. {error.message}"
                raise PiceError("plan-invalid", message, f"`pice logs {state.feature}` shows its drafts.") from error
            await run.emit(events.Noted(f"The draft goes back to the planner: {error.problems[0].message}."))
            feedback = briefs.section("Your last draft", draft) + briefs.section("Why it was refused", error.message)
        else:
            await _save(run, path, plan)
            return


def _folder(run: Run, agent: str) -> Path:
    output = run.policy.workflow.phases.plan.output
    if output and str(Path(output).parent) not in PLAN_FOLDERS:
        return run.project.root / Path(output).parent
    return run.project.root / PLAN_FOLDERS[agent == "codex"]


def _unwrapped(text: str) -> str:
    """The plan without the chat before it, or a code fence around it."""
    if title := re.search(r"^(?:(`{3,})(?:markdown|md)?\n+)?(?=# )", text, re.M):
        text = text[title.end() :]
        if title[1]:
            text = text[: text.rfind(f"\n{title[1]}")]
    return text.strip() + "\n"


def _checked(name: str, draft: str) -> Plan:
    plan = parse_plan(name, draft)
    parts = {
        "tasks, as a list of `- [ ]` items": plan.tasks,
        "`## Spec Traceability` table with the columns Requirement, Tasks and Criteria": plan.traceability,
        "`## Contract` section": plan.contract,
    }
    problems = [Problem(name, None, "", f"the plan has no {part}") for part, found in parts.items() if not found]
    if problems := problems + list(untraced(plan, plan.contract) if plan.contract else []):
        raise InvalidFile(problems)
    return plan


async def _save(run: Run, path: Path, plan: Plan) -> None:
    if path.exists():
        copy = run.project.state_dir / "plans" / f"{plan.feature}.{unique_stamp()}.md"
        save(copy, path.read_bytes())
        await run.emit(events.Noted(f"The earlier plan is kept at {copy}."))
    save(path, plan.text.encode())
    await run.emit(events.PlanRead(plan.name, plan.title))
