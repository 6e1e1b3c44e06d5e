"""Checks of the user's own, under `[seams.commands]`: programs that read the change and print findings."""

import asyncio
from collections.abc import Sequence
from typing import Literal

import msgspec

from pice_core.config.policy import Policy
from pice_core.git.diff import diff_trees
from pice_core.git.repo import Repo
from pice_core.git.snapshot import MAX_FILE_BYTES
from pice_core.processes import Child
from pice_core.results import Finding, Place, finding_id
from pice_core.seams.report import could_not_run
from pice_core.text import printable

# Nothing else is inherited, so that no key reaches a script which the change may have edited.
_INHERITED = ("PATH", "HOME", "USER", "LANG", "LC_ALL", "TMPDIR", "VIRTUAL_ENV")
_MAX_OUTPUT_BYTES = 2**22


class _Said(msgspec.Struct):
    message: str
    path: str | None = None
    line: int | None = None
    severity: Literal["fail", "warn"] = "fail"
    related: list[Place] = []


class _Answer(msgspec.Struct):
    findings: list[_Said]


async def change_as_json(repo: Repo, old_tree: str, new_tree: str) -> bytes:
    files = [file for file in await diff_trees(repo, old_tree, new_tree, "--unified=0") if not file.is_binary]
    sizes = await repo.blob_sizes([blob for file in files for blob in (file.old_blob, file.new_blob) if blob])
    blobs = [blob for blob, size in sizes.items() if size <= MAX_FILE_BYTES]
    contents = zip(blobs, await repo.read_blobs(blobs), strict=True)
    texts: dict[str | None, str] = {blob: (data or b"").decode("utf-8-sig", "replace") for blob, data in contents}
    rows = [
        {"path": printable(file.path), "before": texts.get(file.old_blob), "after": texts.get(file.new_blob)}
        for file in files
    ]
    return msgspec.json.encode({"files": rows})


async def run_command(policy: Policy, name: str, argv: Sequence[str], change: bytes) -> list[Finding]:
    project, checks = policy.project, policy.settings.checks
    kept = {key: value for key, value in project.env.items() if key in _INHERITED or key == "PICE_LINEAGE"}
    try:
        child = await Child.start(argv, project.root, kept | checks.env, stdin=True)
    except (OSError, ValueError) as error:
        return [could_not_run(name, f"{argv[0]} cannot start: {error}")]
    try:
        async with asyncio.timeout(checks.timeout_secs):
            _, output, errors = await asyncio.gather(_feed(child, change), _read(child.stdout), _read(child.stderr))
            exit_code = await child.wait()
    except TimeoutError:
        return [could_not_run(name, f"it took more than {checks.timeout_secs:g} s")]
    finally:
        await child.end()
    try:
        said = msgspec.json.decode(output, type=_Answer).findings
    except msgspec.DecodeError as error:
        fault = f"its output is not {{findings: [...]}}: {error}"
    else:
        if said or exit_code == 0:
            return [_finding(name, item) for item in said]
        fault = "it named no finding"
    complaint = errors.decode(errors="replace").strip()[-300:]
    return [could_not_run(name, f"it exited with {exit_code}: {complaint or fault}" if exit_code else fault)]


async def _feed(child: Child, change: bytes) -> None:
    await child.write(change)
    child.close_stdin()


async def _read(stream: asyncio.StreamReader) -> bytes:
    kept = bytearray()
    while chunk := await stream.read(2**16):
        kept += chunk[: _MAX_OUTPUT_BYTES - len(kept)]
    return bytes(kept)


def _finding(name: str, said: _Said) -> Finding:
    identity = finding_id(name, said.path, said.message)
    return Finding(id=identity, source="seam", rule=name, **msgspec.structs.asdict(said))
