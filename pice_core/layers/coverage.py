"""How well the layers cover a project's files."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from pice_core.layers.activation import files_by_layer
from pice_core.layers.definition import Layers
from pice_core.layers.globs import is_passed_over, matcher


class Coverage(NamedTuple):
    by_layer: dict[str, int]
    matched: int
    in_several: int
    unmatched: list[str]
    ignored: int  # in no layer, and needing none
    idle_globs: dict[str, list[str]]  # by layer: those of its `paths` that match no file


def coverage(layers: Layers, paths: Sequence[str]) -> Coverage:
    files = files_by_layer(layers, paths)
    times = Counter(path for own in files.values() for path in own)
    outside = [path for path in paths if path not in times]
    needs_none = matcher(layers.need_no_layer)
    unmatched = sorted(path for path in outside if not needs_none(path) and not is_passed_over(path))
    idle = {
        name: [glob for glob in layer.paths if not any(map(matcher([glob]), files[name]))]
        for name, layer in layers.by_name.items()
    }
    return Coverage(
        by_layer={name: len(own) for name, own in files.items()},
        matched=len(times),
        in_several=sum(number > 1 for number in times.values()),
        unmatched=unmatched,
        ignored=len(outside) - len(unmatched),
        idle_globs={name: globs for name, globs in idle.items() if globs},
    )


def layers_of(layers: Layers, paths: Sequence[str]) -> dict[str, list[str]]:
    found: dict[str, list[str]] = {path: [] for path in paths}
    for name, own in files_by_layer(layers, list(found)).items():
        for path in own:
            found[path].append(name)
    return found
