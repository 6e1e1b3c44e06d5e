"""What listings show of each plan file, kept so that a plan is parsed only when it has changed."""

import os
from collections.abc import Iterable

import msgspec

from pice_core.errors import PiceError
from pice_core.project import PLAN_FOLDERS, Project
from pice_core.store.journal import Journal


class PlanCard(msgspec.Struct, array_like=True):
    path: str
    signature: str
    title: str
    tier: int | None = None  # None without a contract
    parse_error: str | None = None


async def plan_cards(project: Project, journal: Journal, elsewhere: Iterable[str]) -> list[PlanCard]:
    """For the files in the plan folders, and for those of `elsewhere` that exist. Sorted by path."""
    stored = msgspec.json.decode(await journal.recall("files", "plans") or "[]", type=list[PlanCard])
    known = {(card.path, card.signature): card for card in stored}
    folders = [folder for folder in PLAN_FOLDERS if (project.root / folder).is_dir()]
    names = {f"{folder}/{entry.name}" for folder in folders for entry in os.scandir(project.root / folder)}
    cards = []
    for name in sorted({name for name in names if name.endswith(".md") and name.isprintable()}.union(elsewhere)):
        try:
            status = os.stat(os.path.join(project.root, name))  # noqa: PTH116, PTH118  (pathlib takes 4x as long)
        except OSError:
            continue
        signature = f"{status.st_size}:{status.st_mtime_ns}"
        cards.append(known.get((name, signature)) or _read(project, name, signature))
    if cards != stored:
        await journal.remember("files", "plans", cards)
    return cards


def _read(project: Project, name: str, signature: str) -> PlanCard:
    from pice_core.plans.plan import load_plan

    path = project.root / name
    try:
        plan = load_plan(project, path)
    except PiceError as error:
        return PlanCard(name, signature, path.stem, parse_error=error.message)
    return PlanCard(name, signature, plan.title, plan.contract.tier if plan.contract else None)
