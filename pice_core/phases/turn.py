"""One implementer's turn: what it is shown of the commands, what it says, and what it really changed."""

import contextlib
import re
import time
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from pice_core import events
from pice_core.errors import PiceError
from pice_core.evaluation import file_kinds
from pice_core.evaluation.change import from_root, shown
from pice_core.evaluation.commands.preview import Step, preview
from pice_core.evaluation.commands.rounds import commands_for, misled_commands, run_commands
from pice_core.evaluation.commands.shell import NO_BYTECODE
from pice_core.evaluation.guards.hidden import could_hide_source, written_while_ignored
from pice_core.gates.concerns import Concern, raise_gate
from pice_core.git.base import pin_tree
from pice_core.git.diff import changed_entries
from pice_core.git.repo import Repo
from pice_core.git.snapshot import take_snapshot
from pice_core.phases.agent import ask_agent
from pice_core.plans.contract import Contract
from pice_core.plans.editing import set_tick
from pice_core.plans.plan import Plan
from pice_core.results import Attempt
from pice_core.run import Run
from pice_core.stamps import unique_stamp
from pice_core.store.by_products import by_products
from pice_core.text import printable

_DONE = re.compile(r"^[\W_]*DONE:? ((?:T[\d.]*\d[, ]*)+)", re.M)
_BLOCKED = re.compile(r"^[*_`#> ]*BLOCKED[*_]*:[*_ ]*(\S.*)", re.M)
_MAX_SUMMARY_CHARS = 4000


class Start(NamedTuple):
    """Where a piece of work is done, what was there, and since when."""

    repo: Repo
    tree: str
    time: float


class Turn(NamedTuple):
    attempt: Attempt
    paths: list[str]
    tree_before: str
    tree_after: str


async def pinned_steps(run: Run, contract: Contract) -> list[Step]:
    """Pin the contract and the base if that is still to do, and return what an evaluation will run.

    The commands run first, to tell old failures from new; what they rewrite is not the agent's doing.
    """
    commands = commands_for(run, contract.resolved_criteria())
    for misled in misled_commands(run, commands):
        raise PiceError(misled.status, misled.message, misled.hint)
    judged = run.state.evaluation or run.state.previous
    if run.state.pin is None and judged and judged.files:
        # Work on this plan has been judged already. It stays in the change, or its faults would sink into the base.
        pin = await pin_tree(run.repo, judged.base.tree, contract.as_json)
        hidden = could_hide_source(await run.snapshot())
        await run.emit(events.Pinned(replace(pin, head=judged.head, hidden=hidden)))
    elif run.state.pin is None:
        tested = await run_commands(run, commands, await run.snapshot(), env=NO_BYTECODE)
        for obstacle in tested.obstacles:
            await run.emit(events.Noted(f"Before the agent starts: {obstacle.message}"))
        pin = await pin_tree(run.repo, tested.snapshot.tree, contract.as_json)
        hidden = could_hide_source(tested.snapshot)
        await run.emit(events.Pinned(replace(pin, before=tested.results, hidden=hidden)))
    assert run.state.pin is not None
    return preview(run.policy, Contract.model_validate_json(run.state.pin.contract))


async def take_turn(
    run: Run, agent: str, plan: Plan, message: str, steps: Sequence[Step], start: Start | None = None, layer: str = ""
) -> Turn:
    """With `start`, the agent works in that worktree, and what an interrupted turn left there counts as its own."""
    left_out = await by_products(run.journal)
    repo, before, started = start or Start(run.repo, (await take_snapshot(run.repo, left_out)).tree, time.time())
    ticker = _Ticker(run.project.root / plan.name)
    commands = [step.run for step in steps]
    reply = await ask_agent(
        run,
        agent,
        message,
        read_only=False,
        commands=commands,
        on_text=ticker.hear,
        root=repo.project.root,
        layer=layer,
    )
    said = printable(reply.text[-_MAX_SUMMARY_CHARS * 8 :]).strip()
    ticker.hear(f"\n{said}\n")
    after = await take_snapshot(repo, left_out)
    if ignored := written_while_ignored(repo.project.repository(), after, started):
        await run.emit(events.WroteIgnored(ignored))
    paths = [shown(from_root(repo, entry.path)) for entry in await changed_entries(repo, before, after.tree)]
    paths = [path for path in paths if path != plan.name and not file_kinds.is_tool_output(path)]
    blocked = _BLOCKED.search("\n".join(said.splitlines()[-3:]))
    attempt = Attempt(
        provider=agent,
        summary=run.masker.text(said)[-_MAX_SUMMARY_CHARS:],
        changed=len(paths),
        denied=reply.denied[:20],
        blocked=blocked[1].strip("`*_ ") if blocked else None,
    )
    return Turn(attempt, paths, before, after.tree)


async def hold_as_blocked(run: Run, reason: str, detail: str) -> None:
    concern = Concern("blocked", "agent", reason, unique_stamp(), detail)
    await run.emit(events.Held((await raise_gate(run, concern)).id))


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
                    set_tick(self._plan, task, ticked=True)
