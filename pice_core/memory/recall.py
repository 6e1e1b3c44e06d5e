"""Writing and recalling during a run. Memory is a help, so its faults never stop one."""

from typing import Literal

from msgspec.structs import replace

from pice_core import events
from pice_core.documents.problems import InvalidFile
from pice_core.memory.records import Memory, Store, new_id, refusal
from pice_core.memory.stores import Stores
from pice_core.run import Run
from pice_core.stamps import timestamp
from pice_core.state import ERRAND

_LASTING_TAGS = {"durable", "project", "lesson"}


def _stores_in_use(run: Run) -> tuple[Store, ...]:
    store = run.policy.settings.memory.store
    return ("project_learnings", "private_state") if store == "both" else (store,)


async def _read(run: Run) -> list[Memory]:
    try:
        return Stores(run.project).read(_stores_in_use(run))
    except InvalidFile as error:
        await run.emit(events.Noted(f"Memory is not read: {error.message}"))
        return []


async def recall(run: Run, consumer: Literal["prime", "plan", "execute"]) -> str:
    """The only way into a prompt, and open to these three alone."""
    settings, state = run.policy.settings.memory, run.state
    if not settings.enabled or consumer not in settings.read_for:
        return ""
    oldest = timestamp(-settings.retention_days * 86400) if settings.retention_days else ""

    def rank(memory: Memory) -> int:
        is_same_plan = state.plan_path is not None and memory.plan_path == state.plan_path
        return 4 * bool(_LASTING_TAGS & set(memory.tags)) + 2 * (memory.feature_id == state.feature) + is_same_plan

    chosen: dict[str, Memory] = {}  # by text, as `both` keeps each memory twice
    for memory in sorted(await _read(run), key=rank, reverse=True):
        spent = sum(each.tokens for each in chosen.values())
        fits = len(chosen) < settings.max_recalled_items and not 0 < settings.max_tokens < spent + memory.tokens
        if fits and memory.redaction_status == "clean" and memory.created_at >= oldest:
            chosen.setdefault(f"## {memory.title}\n\n{memory.body}", memory)
    await run.emit(*(events.MemoryUsed("read", memory.id, consumer, memory.tokens) for memory in chosen.values()))
    return "\n\n".join(chosen)


async def remember(run: Run, after: Literal["execute", "handoff"], title: str, body: str) -> None:
    settings, state = run.policy.settings.memory, run.state
    if not settings.enabled or after not in settings.write_after:
        return
    memory = Memory(
        id="",
        created_at=timestamp(),
        source="execute_summary" if after == "execute" else "handoff_summary",
        store="private_state",
        project_hash=run.project.root_hash[:12],
        redaction_status="clean",
        title=run.masker.text(title),
        body=run.masker.text(body),
        tags=[after, "summary"],
        feature_id=None if state.feature.startswith(ERRAND) else state.feature,
        plan_path=state.plan_path,
        run_id=state.run_id,
        source_commit=state.head,
    )
    if why := refusal(memory, settings.max_tokens):
        await run.emit(
            events.MemoryUsed("write_rejected", None, memory.source), events.Noted(f"Not remembered: {why}.")
        )
    elif (memory.title, memory.body) not in {(known.title, known.body) for known in await _read(run)}:
        for store in _stores_in_use(run):
            Stores(run.project).add(copy := replace(memory, id=new_id(), store=store))
            await run.emit(events.MemoryUsed("write", copy.id, memory.source, memory.tokens))
