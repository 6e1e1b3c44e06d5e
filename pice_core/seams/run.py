"""The seam checks on one change."""

from pice_core.config.policy import Policy
from pice_core.git.repo import Repo
from pice_core.seams.comparison import SeamReport, compare
from pice_core.seams.extraction import extract, wanting
from pice_core.seams.facts import Facts
from pice_core.seams.registry import load_registry


async def check_seams(repo: Repo, policy: Policy, old_tree: str, new_tree: str) -> SeamReport:
    registry = load_registry()
    prefix = repo.project.prefix

    async def facts(tree: str) -> Facts:
        inside = {e.path.removeprefix(prefix): e.blob for e in await repo.list_tree(tree) if e.path.startswith(prefix)}
        wanted = {path: found for path in inside if (found := wanting(path, registry.extractors))}
        blobs = await repo.read_blobs([inside[path] for path in wanted])
        return Facts({path: extract(path, blob or b"", wanted[path]) for path, blob in zip(wanted, blobs, strict=True)})

    checks = [check for check in registry.checks if check.id not in policy.settings.seams.disabled]
    return compare(checks, await facts(old_tree), await facts(new_tree), {})
