"""One round: an executor does a step, and a critic corrects the list."""

import re
from collections.abc import Awaitable, Callable, Sequence

from msgspec.structs import replace

from pice_core import events
from pice_core.errors import PiceError
from pice_core.evaluation import file_kinds
from pice_core.evaluation.change import from_root, masked, measure
from pice_core.evaluation.commands.preview import Step, as_text
from pice_core.git.diff import changed_entries
from pice_core.git.snapshot import Snapshot
from pice_core.memory.recall import recall
from pice_core.phases import briefs
from pice_core.phases.agent import ask_agent, watching_policy
from pice_core.phases.auto.instructions import instructions
from pice_core.phases.auto.todo import TODO_FILE, Todo
from pice_core.phases.turn import Turn, take_turn
from pice_core.plans.editing import add_tasks, set_tick
from pice_core.plans.plan import Task
from pice_core.results import Base, Round
from pice_core.run import Run
from pice_core.stamps import digest
from pice_core.text import one_line, printable

_REOPEN = re.compile(r"^[\W_]*REOPEN (T[\d.]*\d)\W*(.*)", re.M)
_ADD = re.compile(r"^[\W_]*ADD: *(\S.*)", re.M)
_MOST_ADDED, _RETRIES = 5, 3
_MAX_DIFF_CHARS = 60_000


async def state_of(run: Run, tree: str) -> str:
    """Names the work in a tree, apart from the list and whatever tools leave behind."""
    assert run.state.pin is not None
    entries = await changed_entries(run.repo, run.state.pin.tree, tree)
    names = {entry: from_root(run.repo, entry.path) for entry in entries}
    work = (
        e
        for e, n in names.items()
        if n != TODO_FILE and not file_kinds.is_tool_output(n) and not n.startswith(".pice/")
    )
    return digest(*(" ".join(entry) for entry in work))[:16]


def _remarks_on(run: Run, task: Task) -> str:
    """What this step's earlier rounds met with."""
    remarks = [each.reopened[task.id] for each in run.state.rounds if task.id in each.reopened]
    answer = next((g.comment for g in reversed(run.state.gates) if g.kind == "blocked" and g.comment), None)
    return briefs.section("Why a critic reopened this step", "\n".join(remarks[-3:])) + briefs.section(
        "The user's answer to an earlier question", answer
    )


async def _patiently(run: Run, agent: str, turn: Callable[[], Awaitable[Turn]]) -> Turn:
    """A crash or a short outage should not end the night."""
    for retry in range(_RETRIES):
        try:
            return await turn()
        except PiceError as error:
            if error.status != "provider-failed":
                raise
            await run.providers.wait(agent, run.policy.settings.auto.retry_secs * 5**retry, error.message)
    return await turn()


async def execute_step(run: Run, agent: str, task: Task, steps: Sequence[Step], evidence: str) -> None:
    todo, number = Todo(run), len(run.state.rounds) + 1
    plan = await todo.lend()
    await run.emit(events.PhaseStarted("implement"), events.RoundStarted(number, f"{task.id}: {task.text}"))
    parts = [
        instructions(run, "executor"),
        briefs.guidance(run),
        briefs.memories(await recall(run, "execute")),
        briefs.section("The commands that will be run at the end", as_text(steps)),
        briefs.section(TODO_FILE, plan.text),
        evidence,
        _remarks_on(run, task),
        briefs.section("Your step", f"{task.id}: {task.text}"),
    ]
    before = (await run.snapshot()).tree
    try:
        async with watching_policy(run):
            attempt = (await _patiently(run, agent, lambda: take_turn(run, agent, plan, "".join(parts), steps))).attempt
    finally:
        await todo.take_back()
    after = (await run.snapshot()).tree
    done = Round(
        number=number,
        task=task.id,
        text=task.text,
        tree_before=before,
        tree=after,
        state_before=await state_of(run, before),
        state_after=await state_of(run, after),
        changed=attempt.changed,
        is_ticked=any(each.ticked and each.id == task.id for each in todo.read().tasks),
        blocked=attempt.blocked,
        summary=one_line(attempt.summary[-300:], 300),
    )
    await run.emit(events.RoundRecorded(done))


async def criticise(run: Run, critic: str) -> None:
    todo, last = Todo(run), run.state.rounds[-1]
    change = await measure(run.repo, Base(last.tree_before, None, ""), Snapshot(last.tree, {}, {}), TODO_FILE)
    diff = "".join(file.patch for file in masked(change.graded, run.masker))
    parts = [
        instructions(run, "critic"),
        briefs.guidance(run),
        briefs.section(TODO_FILE, (await todo.lend()).text),
        briefs.section("The step of the last turn", f"{last.task}: {last.text}"),
        briefs.section("What that turn changed", diff[:_MAX_DIFF_CHARS] or "Nothing."),
    ]
    model = run.policy.settings.auto.critic_model
    try:
        async with watching_policy(run):
            reply = await ask_agent(run, critic, "".join(parts), read_only=True, model=model, layer="critic")
        said = run.masker.text(printable(reply.text))
    except PiceError as error:
        if error.status != "provider-failed":
            raise
        await run.emit(events.Noted(f"Round {last.number} has no critic: {error.message}"))
        said = ""
    finally:
        await todo.take_back()
    reopened = {
        task: one_line(why, 600) for task, why in _REOPEN.findall(said) if set_tick(todo.path, task, ticked=False)
    }
    added = add_tasks(todo.path, _ADD.findall(said)[:_MOST_ADDED])
    await run.emit(events.RoundRecorded(replace(last, is_criticised=True, reopened=reopened, added=added)))
