"""The files that give a project its layers."""

import asyncio
from collections.abc import Iterator, Sequence

from pice_core.git.listing import project_files
from pice_core.layers import LAYERS_FILE
from pice_core.layers.detection.proposal import Proposal, propose
from pice_core.plans.contracts import shipped_contract
from pice_core.project import Project
from pice_core.text import toml_string

_WIDTH = 100
_HEADER = """\
# This project's layers, as `pice layers detect` found them. Edit freely; `pice layers check` shows the effect.
# A change is graded on the plan's contract, and each layer that it touches on .pice/contracts/NAME.toml.
# A file is in a layer if it matches `paths` and not `exclude`. A glob matches the whole path; `*` crosses `/`.
"""


async def detect_layers(project: Project) -> Proposal:
    return await asyncio.to_thread(propose, project.root, await project_files(project))


async def scaffold_layers(project: Project) -> dict[str, str]:
    """Root-relative file names with their text. A plain library gets none."""
    return layer_files(await detect_layers(project))


def layer_files(proposal: Proposal) -> dict[str, str]:
    contracts = {f".pice/contracts/{name}.toml": shipped_contract(name) or "" for name in proposal.layers}
    return {LAYERS_FILE: "\n".join(_lines(proposal)) + "\n", **contracts} if proposal.layers else {}


def _lines(proposal: Proposal) -> Iterator[str]:
    yield _HEADER
    yield "[layers]"
    yield _array("order", list(proposal.layers))
    for name, layer in proposal.layers.items():
        yield f"\n# {layer.about}"
        yield f"[layers.{name}]"
        yield _array("paths", layer.paths)
        if layer.exclude:
            yield _array("exclude", layer.exclude)
        if layer.depends_on:
            yield _array("depends_on", layer.depends_on)
        if layer.always_run:
            yield "always_run = true  # its seam checks run on every change; graders only when it is touched"
    if proposal.need_no_layer:
        yield "\n# Files that need no layer. The plan's contract still covers them."
        yield "[check]"
        yield _array("ignore", proposal.need_no_layer)


def _array(key: str, items: Sequence[str]) -> str:
    quoted = list(map(toml_string, items))
    line = f"{key} = [{', '.join(quoted)}]"
    if len(line) <= _WIDTH:
        return line
    rows = ["   "]
    for item in quoted:
        if len(rows[-1]) + len(item) + 2 > _WIDTH and rows[-1].strip():
            rows.append("   ")
        rows[-1] += f" {item},"
    return "\n".join([f"{key} = [", *rows, "]"])
