"""Every extractor and check: the built-in ones, and those of installed packages."""

import importlib
from collections.abc import Sequence
from typing import NamedTuple, Protocol

from pice_core.seams.extraction import Extractor
from pice_core.seams.problems import Check

_BUILT_IN = (
    "readers.plugin",
    "readers.wiring",
    "variables.plugin",
    "handoffs.plugin",
    "limits.plugin",
    "versions.plugin",
    "topology.plugin",
    "schema.plugin",
    "routes.plugin",
)


class Plugin(Protocol):
    """A module. Either name may be left out. It imports parsers only where it uses them."""

    EXTRACTORS: Sequence[Extractor]
    CHECKS: Sequence[Check]


class Registry(NamedTuple):
    extractors: list[Extractor]
    checks: list[Check]


def load_registry(outside: Sequence[Plugin] = ()) -> Registry:
    plugins = [*(importlib.import_module(f"pice_core.seams.{name}") for name in _BUILT_IN), *outside]
    return Registry(
        [extractor for plugin in plugins for extractor in getattr(plugin, "EXTRACTORS", ())],
        [check for plugin in plugins for check in getattr(plugin, "CHECKS", ())],
    )
