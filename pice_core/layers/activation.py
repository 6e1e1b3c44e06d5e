"""Which layers a change wakes."""

from collections.abc import Sequence
from typing import NamedTuple

from pice_core.layers.definition import Layers
from pice_core.layers.globs import matcher
from pice_core.text import count


def files_by_layer(layers: Layers, paths: Sequence[str]) -> dict[str, list[str]]:
    """A file may be in several layers, or in none."""
    files = {}
    for name, layer in layers.by_name.items():
        is_excluded = matcher(layer.exclude)
        files[name] = [path for path in filter(matcher(layer.paths), paths) if not is_excluded(path)]
    return files


class Activation(NamedTuple):
    is_active: bool
    reason: str


def activate(layers: Layers, changed: dict[str, list[str]]) -> dict[str, Activation]:
    """Every layer, in dependency order."""
    result: dict[str, Activation] = {}
    dependencies = layers.dependencies
    for name in layers.in_dependency_order():
        woken_by = [other for other in dependencies[name] if result[other].is_active]
        if changed[name]:
            result[name] = Activation(True, f"{count(len(changed[name]), 'file')} changed")
        elif woken_by:
            result[name] = Activation(True, f"depends on {', '.join(woken_by)}")
        elif layers.by_name[name].always_run:
            result[name] = Activation(True, "always runs")
        else:
            result[name] = Activation(False, "not touched")
    return result
