"""The seam checks on one change. A change that was checked before imports no extractor and no check."""

import asyncio
import posixpath
import sys
from importlib.metadata import entry_points
from pathlib import Path
from typing import Any

import msgspec

from pice_core.concurrency import together
from pice_core.config.policy import Policy
from pice_core.git.repo import Repo
from pice_core.git.snapshot import MAX_FILE_BYTES
from pice_core.seams.cache import Cache, code_version, open_cache
from pice_core.seams.report import SeamReport, could_not_run, result_of
from pice_core.stamps import digest

ENTRY_POINTS = "pice.seams"


async def check_seams(repo: Repo, policy: Policy, old_tree: str, new_tree: str) -> SeamReport:
    settings = policy.settings.seams
    plugins, sources, broken = _installed(settings.disabled)
    specs = _external_specs(policy)
    key = digest(old_tree, new_tree, repr(settings.disabled), *(f"{path}\0{text!r}" for path, text in specs.items()))
    with open_cache(repo.project.state_dir, code_version(sources)) as cache:
        if stored := cache.get("reports", key):
            report = msgspec.msgpack.decode(stored, type=SeamReport)
        else:
            report = await _check(repo, cache, plugins, settings.disabled, specs, old_tree, new_tree)
            cache.put("reports", {key: msgspec.msgpack.encode(report)})
    outside = {name: [could_not_run(name, reason)] for name, reason in broken.items()}
    if commands := {name: argv for name, argv in settings.commands.items() if name not in settings.disabled}:
        from pice_core.seams.commands import change_as_json, run_command

        change = await change_as_json(repo, old_tree, new_tree)
        answers = await together(run_command(policy, name, argv, change) for name, argv in commands.items())
        outside |= zip(commands, answers, strict=True)
    for name, findings in outside.items():
        report.findings += findings
        report.checks.append(result_of(name, findings))
    return report


async def _check(
    repo: Repo,
    cache: Cache,
    plugins: list[Any],
    disabled: list[str],
    specs: dict[str, bytes],
    old_tree: str,
    new_tree: str,
) -> SeamReport:
    from pice_core.seams.comparison import compare
    from pice_core.seams.extraction import extract
    from pice_core.seams.facts import Facts
    from pice_core.seams.index import Indexer
    from pice_core.seams.registry import load_registry

    extractors, checks = load_registry(plugins)
    indexer = Indexer(repo, cache, extractors, is_stock=not plugins)
    old = await indexer.of_base(old_tree)
    new = await indexer.moved(old, old_tree, new_tree)
    renames = await indexer.renames(old, new, old_tree, new_tree)
    # A spec that is ignored, vendored or outside the project is read from the disk, and is the same on both sides.
    for path in specs.keys() - old.keys() - new.keys():
        old[path] = new[path] = extract(path, specs[path], [e for e in extractors if e.takes(path)])
    chosen = [check for check in checks if check.id not in disabled]
    return await asyncio.to_thread(compare, chosen, Facts(old, frozenset(specs)), Facts(new, frozenset(specs)), renames)


def _external_specs(policy: Policy) -> dict[str, bytes]:
    contracts = policy.layers.external_contracts.values() if policy.layers else ()
    paths = {posixpath.normpath(contract.spec): policy.project.root / contract.spec for contract in contracts}
    usable = {name: path for name, path in paths.items() if path.is_file() and path.stat().st_size <= MAX_FILE_BYTES}
    return {name: path.read_bytes() for name, path in usable.items()}


def _installed(disabled: list[str]) -> tuple[list[Any], list[Path], dict[str, str]]:
    """Other packages' plugins, where their code is, and why any of them could not be loaded."""
    plugins, broken = [], {}
    sources: list[Path] = []
    for point in entry_points(group=ENTRY_POINTS):
        if point.name in disabled:
            continue
        try:
            plugins.append(point.load())
        except Exception as error:
            broken[point.name] = f"{point.value} cannot be loaded: {type(error).__name__}: {error}"
        else:
            top = sys.modules[point.module.partition(".")[0]]
            sources += map(Path, getattr(top, "__path__", None) or [str(top.__file__)])
    return plugins, sources, broken
