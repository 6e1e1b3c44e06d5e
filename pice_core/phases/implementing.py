"""A fresh agent carries out the plan, or repairs the last attempt."""

import contextlib
import re
from pathlib import Path

from msgspec.structs import replace

from pice_core import events
from pice_core.errors import PiceError
from pice_core.evaluation import file_kinds
from pice_core.evaluation.change import from_root, shown
from pice_core.evaluation.commands.preview import as_text, preview
from pice_core.evaluation.commands.rounds import commands_for, run_commands
from pice_core.gates.concerns import Concern, raise_gate
from pice_core.git.base import pin_tree
from pice_core.git.diff import changed_entries
from pice_core.git.snapshot import hidden_paths
from pice_core.memory.recall import recall, remember
from pice_core.phases import briefs
from pice_core.phases.agent import ask_agent, choose_agent
from pice_core.plans.contract import Contract
from pice_core.plans.plan import Plan, tick
from pice_core.results import Attempt
from pice_core.run import Run
from pice_core.stamps import unique_stamp
from pice_core.text import printable, some

_DONE = re.compile(r"^[\W_]*DONE:? ((?:T[\d.]*\d[, ]*)+)", re.M)
_BLOCKED = re.compile(r"^[*_`#> ]*BLOCKED[*_]*:[*_ ]*(\S.*)", re.M)
_MAX_SUMMARY_CHARS = 4000


async def implement(run: Run, plan: Plan, contract: Contract) -> None:
    evidence = briefs.evidence(run.state)
    await run.emit(events.PhaseStarted("repair" if evidence else "implement"))
    agent = await choose_agent(run)
    if run.state.pin is None:
        await _pin(run, contract)
    assert run.state.pin is not None
    steps = preview(run.policy, Contract.model_validate_json(run.state.pin.contract))
    context = briefs.guidance(run) + briefs.memories(await recall(run, "execute"))
    message = briefs.prompt("implement", context=context, commands=as_text(steps), plan=plan.text, evidence=evidence)
    before = await run.snapshot()
    ticker = _Ticker(run.project.root / plan.name)
    reply = await ask_agent(run, agent, message, read_only=False, commands=[s.run for s in steps], on_text=ticker.hear)
    said = printable(reply.text[-_MAX_SUMMARY_CHARS * 8 :]).strip()
    ticker.hear(f"\n{said}\n")
    entries = await changed_entries(run.repo, before.tree, (await run.snapshot()).tree)
    paths = [shown(from_root(run.repo, entry.path)) for entry in entries]
    paths = [path for path in paths if path != plan.name and not file_kinds.is_tool_output(path)]
    blocked = _BLOCKED.search("\n".join(said.splitlines()[-3:]))
    attempt = Attempt(
        provider=agent,
        summary=run.masker.text(said)[-_MAX_SUMMARY_CHARS:],
        changed=len(paths),
        denied=reply.denied[:20],
        blocked=blocked[1].strip("`*_ ") if blocked else None,
    )
    await run.emit(events.AgentFinished(attempt))
    if paths and not evidence:
        await remember(run, "execute", f"Implemented: {plan.title}", f"{plan.name} changed {some(paths, 12)}.")
    if attempt.blocked:
        concern = Concern("blocked", "agent", f"{agent} is blocked: {attempt.blocked}", unique_stamp(), attempt.summary)
        await run.emit(events.Held((await raise_gate(run, concern)).id))


async def _pin(run: Run, contract: Contract) -> None:
    """The commands run first, to tell old failures from new; what they rewrite is not the agent's doing."""
    commands = commands_for(run, contract.resolved_criteria())
    tested = await run_commands(run, commands, await run.snapshot(), rounds=1)
    for obstacle in tested.obstacles:
        await run.emit(events.Noted(f"Before the agent starts: {obstacle.message}"))
    pin = await pin_tree(run.repo, tested.snapshot.tree, contract.as_json)
    hidden = list(map(shown, await hidden_paths(run.repo)))
    await run.emit(events.Pinned(replace(pin, before=tested.results, hidden=hidden)))


class _Ticker:
    """Ticks a task's box when the agent says that it is done. Agents may not write where plans are kept."""

    def __init__(self, plan: Path):
        self._plan = plan
        self._last_line = ""

    def hear(self, text: str) -> None:
        whole, _, rest = (self._last_line + text).rpartition("\n")
        self._last_line = rest[:200]
        for tasks in _DONE.findall(whole) if "DONE" in whole else []:
            for task in re.findall(r"T[\d.]*\d", tasks):
                # A plan that is gone or broken is reported when it is next read.
                with contextlib.suppress(OSError, UnicodeDecodeError, PiceError):
                    tick(self._plan, task)
