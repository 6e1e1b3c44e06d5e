"""Seam declarations: `"api↔frontend" = [check ids]`, in layers.toml and in the workflows."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import NamedTuple

from pice_core.documents.document import Document, nearest
from pice_core.documents.problems import Problem

type Boundary = tuple[str, str]  # two layers, sorted


class Declared(NamedTuple):
    key: str  # as it was written
    checks: list[str]


class Declarations(NamedTuple):
    seams: dict[Boundary, Declared]
    errors: list[Problem]
    strays: list[Problem]  # those that name a layer which the project lacks


def read_seams(
    document: Document, table: Mapping[str, list[str]], layers: Collection[str], checks: Sequence[str]
) -> Declarations:
    read = Declarations({}, [], [])
    for key, ids in table.items():
        path, sides = ("seams", key), sorted(side.strip() for side in re.split("↔|<->", key))
        read.errors.extend(document.problem((*path, index), why) for index, why in wrong_checks(ids, checks))
        if len(sides) != 2 or not all(sides) or sides[0] == sides[1]:
            message = "a boundary is two different layers, as in `api↔frontend` or `api<->frontend`"
            read.errors.append(document.problem(path, message))
        elif unknown := [side for side in sides if side not in layers]:
            read.strays.extend(document.problem(path, no_such_layer(side, layers)) for side in unknown)
        elif (boundary := (sides[0], sides[1])) in read.seams:
            read.errors.append(document.problem(path, f"this is the same boundary as `{read.seams[boundary].key}`"))
        else:
            read.seams[boundary] = Declared(key, ids)
    return read


def wrong_checks(ids: Sequence[str], checks: Sequence[str]) -> Iterator[tuple[int, str]]:
    """`checks` are the known ids, apart from those of installed packages."""
    if not set(ids) <= set(checks):
        from importlib.metadata import entry_points  # slow, and seldom needed

        checks = [*checks, *entry_points(group="pice.seams").names]
    for index, check in enumerate(ids):
        if check not in checks:
            yield index, f"`{check}` is not a seam check. {nearest(check, list(checks))}"
        elif check in ids[:index]:
            yield index, f"`{check}` is listed twice"


def no_such_layer(name: str, layers: Collection[str]) -> str:
    if not layers:
        return f"`{name}` is not a layer: this project has no .pice/layers.toml"
    return f"`{name}` is not a layer. {nearest(name, list(layers))}"
