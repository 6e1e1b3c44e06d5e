"""Untracked files that commands made, each with its signature as they left it."""

import msgspec

from pice_core.store.journal import Journal


async def by_products(journal: Journal) -> dict[str, str]:
    return msgspec.json.decode(await journal.recall("files", "by-products") or "{}", type=dict[str, str])


async def set_by_products(journal: Journal, signatures: dict[str, str]) -> None:
    await journal.remember("files", "by-products", signatures)
