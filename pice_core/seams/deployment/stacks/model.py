"""A stack, and what stacks of every kind are built from."""

from collections import defaultdict
from dataclasses import dataclass, field
from typing import NamedTuple

from pice_core.seams.deployment.services import Service
from pice_core.seams.facts import Facts
from pice_core.seams.problems import Located
from pice_core.seams.readers.facts import Declared, KubeService


class Host(NamedTuple):
    """What answers to a name."""

    place: Located
    services: list[Service]
    front: KubeService | None = None


@dataclass
class Stack:
    path: str  # the Compose file, the folder of manifests, or a Dockerfile or Procfile on its own
    platform: str
    services: list[Service]
    hosts: dict[str, Host] = field(default_factory=dict)
    fronts: list[tuple[str, Host]] = field(default_factory=list)  # every Service, as variants may share a name
    values: dict[str, str] = field(default_factory=dict)
    networks: tuple[str, ...] = ()
    is_open: bool = False  # it can reach hosts that the repository does not show


def variables_by_owner(facts: Facts) -> dict[tuple[str, str], dict[str, Declared]]:
    """By file, and by the container or config map in it. An env file's have the empty string for an owner."""
    owned: dict[tuple[str, str], dict[str, Declared]] = defaultdict(dict)
    for variable in facts.of(Declared):
        if variable.origin in ("container", "config map", "env file"):
            owned[variable.path, variable.owner][variable.name] = variable
    return owned
