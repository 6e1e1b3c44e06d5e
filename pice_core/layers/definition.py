"""`.pice/layers.toml`."""

import posixpath
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, ConfigDict, Field

from pice_core.documents.document import Document, Section, nearest
from pice_core.documents.problems import InvalidFile, Problem
from pice_core.layers import LAYERS_FILE as LAYERS_FILE
from pice_core.layers.globs import mistake
from pice_core.layers.graph import cohorts, find_cycle
from pice_core.results import WHOLE_CHANGE


def _sound(glob: str) -> str:
    if why := mistake(glob):
        raise ValueError(why)
    return glob


Glob = Annotated[str, AfterValidator(_sound)]


class Layer(Section):
    paths: list[Glob]
    """Globs for its files."""
    exclude: list[Glob] = Field(default_factory=list)
    """Globs for files that are left out although `paths` matches them."""
    always_run: bool = False
    """The layer wakes on every change."""
    depends_on: list[str] = Field(default_factory=list)
    """A change to one of these wakes this layer too. A cycle is an error."""
    contract: str | None = None
    """The file of its contract. By default `.pice/contracts/NAME.toml`."""
    type: Literal["meta"] | None = None
    environment_variants: list[str] | None = None


class ExternalContract(Section):
    spec: str
    """An OpenAPI file in the project, to which [calls are held](seams/routes.md)."""
    type: str
    """A label, such as `openapi`."""


class _LayersTable(Section):
    model_config = ConfigDict(extra="allow")
    __pydantic_extra__: dict[str, Layer]

    order: list[str] = Field(min_length=1)
    """The layers in use. One that is defined but not listed is never evaluated."""


class _Check(Section):
    ignore: list[Glob] = Field(default_factory=list)
    """Globs for files that `layers check` lets stay outside every layer."""


class LayersFile(Section):
    layers: _LayersTable
    check: _Check = Field(default_factory=_Check)
    seams: dict[str, list[str]] = Field(default_factory=dict)
    """[Check ids by boundary](configuration.md#workflowyaml), to show on both layers. All checks run without it."""
    external_contracts: dict[str, ExternalContract] = Field(default_factory=dict)
    stacks: dict[str, Any] = Field(default_factory=dict)


@dataclass(frozen=True)
class Layers:
    by_name: dict[str, Layer]  # those in `order`, in that order
    seams: dict[str, list[str]]
    external_contracts: dict[str, ExternalContract]
    need_no_layer: list[str] = field(default_factory=list)  # globs that `layers check` passes over

    @property
    def dependencies(self) -> dict[str, list[str]]:
        known = self.by_name
        return {name: [other for other in layer.depends_on if other in known] for name, layer in known.items()}

    def in_dependency_order(self) -> list[str]:
        return [name for cohort in cohorts(self.dependencies) for name in cohort]

    def contract_file(self, name: str) -> str:
        return posixpath.normpath(self.by_name[name].contract or f".pice/contracts/{name}.toml")


def read_layers(document: Document) -> Layers:
    file = document.read_as(LayersFile)
    defined, order = file.layers.__pydantic_extra__, file.layers.order
    if problems := list(_problems(document, defined, order)):
        raise InvalidFile(problems)
    layers = Layers({name: defined[name] for name in order}, file.seams, file.external_contracts, file.check.ignore)
    if cycle := find_cycle(layers.dependencies):
        message = f"these layers depend on each other: {' -> '.join([*cycle, cycle[0]])}"
        raise InvalidFile([document.problem(("layers", cycle[0], "depends_on"), message)])
    return layers


def _problems(document: Document, defined: dict[str, Layer], order: list[str]) -> Iterator[Problem]:
    for index, name in enumerate(order):
        if name in order[:index]:
            yield document.problem(("layers", "order"), f"`{name}` is listed twice")
        elif name not in defined:
            yield document.problem(("layers", "order"), f"`{name}` is not defined. {nearest(name, list(defined))}")
    for name, layer in defined.items():
        if name == WHOLE_CHANGE:
            yield document.problem(("layers", name), "this name stands for the plan's contract; choose another")
        for other in layer.depends_on:
            if other not in defined:
                message = f"`{other}` is not a layer. {nearest(other, list(defined))}"
                yield document.problem(("layers", name, "depends_on"), message)
