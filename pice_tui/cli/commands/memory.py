"""`pice memory`."""

import argparse
from datetime import date
from typing import Literal

import msgspec

from pice_core import events
from pice_core.config.policy import PolicyFiles, load_settings
from pice_core.engine import Engine
from pice_core.errors import PiceError
from pice_core.manifest import Json
from pice_core.memory.stores import Stores
from pice_core.stamps import timestamp
from pice_core.text import count, printable
from pice_tui.cli.output import print_json

_LISTED = ("id", "created_at", "source", "store", "feature_id", "plan_path", "title", "tags")


async def main(args: argparse.Namespace, engine: Engine) -> int:
    actions = {"status": _status, "list": _list, "show": _show, "delete": _delete, "prune": _prune}
    document, text = await actions[args.action](args, engine, Stores(engine.project))
    if args.json:
        return print_json({"status": "complete", **document, "warnings": []})
    print(printable(text))
    return 0


async def _status(args: argparse.Namespace, engine: Engine, stores: Stores) -> tuple[Json, str]:
    settings, memories = load_settings(PolicyFiles(engine.project)).memory, stores.read()
    document = {
        "enabled": settings.enabled,
        "store": settings.store,
        "project_hash": engine.project.root_hash[:12],
        "record_count": len(memories),
        "retention_days": settings.retention_days,
        "last_write_at": memories[0].created_at if memories else None,
    }
    state = f"on, in {settings.store}" if settings.enabled else "off (memory.enabled in .pice/config.toml)"
    return document, f"Memory is {state}, and holds {count(len(memories), 'record')}."


async def _list(args: argparse.Namespace, engine: Engine, stores: Stores) -> tuple[Json, str]:
    memories = [memory for memory in stores.read() if args.feature in (None, memory.feature_id)][: args.limit]
    lines = [f"{memory.id}  {memory.created_at[:10]}  {memory.title}" for memory in memories]
    records = [{name: getattr(memory, name) for name in _LISTED} for memory in memories]
    return {"records": records}, "\n".join(lines) or "Nothing is remembered."


async def _show(args: argparse.Namespace, engine: Engine, stores: Stores) -> tuple[Json, str]:
    memory = next((memory for memory in stores.read() if memory.id == args.id), None)
    if memory is None:
        error = PiceError("not_found", f"There is no memory {args.id}.", "`pice memory list` shows them.")
        error.details = {"record_id": args.id, "message": error.message}
        raise error
    text = f"{memory.title}\n{memory.created_at}, {memory.source}, {memory.store}\n\n{memory.body}"
    return {"record": msgspec.to_builtins(memory)}, text


async def _delete(args: argparse.Namespace, engine: Engine, stores: Stores) -> tuple[Json, str]:
    removed = await _remove(engine, stores, "delete", [memory.id for memory in stores.read() if memory.id == args.id])
    return {"record_id": args.id, "removed": removed}, f"Removed {count(removed, 'record')}."


async def _prune(args: argparse.Namespace, engine: Engine, stores: Stores) -> tuple[Json, str]:
    days = load_settings(PolicyFiles(engine.project)).memory.retention_days
    try:
        day = date.fromisoformat(args.before or (timestamp(-days * 86400)[:10] if days else "")).isoformat()
    except ValueError as error:
        cause = f"{args.before} is not a date." if args.before else "memory.retention_days is 0, so nothing expires."
        raise PiceError("usage-error", cause, "Give --before YYYY-MM-DD.") from error
    removed = await _remove(engine, stores, "prune", [memory.id for memory in stores.read() if memory.created_at < day])
    return {"before": f"{day}T00:00:00Z", "removed": removed}, f"Removed {count(removed, 'record')} from before {day}."


async def _remove(engine: Engine, stores: Stores, action: Literal["delete", "prune"], ids: list[str]) -> int:
    removed = stores.remove(ids)
    await engine.record("memory", [events.MemoryUsed(action, each) for each in ids])
    return removed
