"""Compose projects: which files make up each, and its services once those files are merged."""

import posixpath
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from msgspec.structs import asdict, replace

from pice_core.seams.deployment.services import Service
from pice_core.seams.deployment.sources import attach
from pice_core.seams.deployment.stacks.model import Host, Stack, variables_by_owner
from pice_core.seams.deployment.standing import is_env_file, is_example
from pice_core.seams.facts import Facts, is_within
from pice_core.seams.readers.facts import ComposeFile, Container, Declared, Read
from pice_core.seams.readers.values import addresses_of, joined
from pice_core.seams.regexes import regex

_BASE_FILE = regex(r"(?:docker-)?compose\.ya?ml")
_ADDED_UP = ("published", "exposed", "env_files", "mounts", "networks", "aliases", "known_hosts", "depends_on")
_EXAMPLE_SUFFIXES = ("", ".example", ".sample", ".template", ".dist", "-example", "-sample")

_LONGEST_EXTENDS_CHAIN = 10


def compose_stacks(facts: Facts) -> Iterator[Stack]:
    return _Builder(facts).stacks()


def is_base_file(path: str) -> bool:
    return bool(_BASE_FILE.fullmatch(posixpath.basename(path)))


def _merged(under: Container, over: Container) -> Container:
    changes: dict[str, Any] = {name: value for name, value in asdict(over).items() if value not in (None, "", ())}
    changes |= {name: (*getattr(under, name), *getattr(over, name)) for name in _ADDED_UP}
    changes |= {name: getattr(over, name) for name in over.replaces}
    if under.dockerfile and over.has_default_build:
        changes |= {"context": under.context, "dockerfile": under.dockerfile}
    return replace(under, **changes | {"path": under.path, "line": under.line})


class _Builder:
    def __init__(self, facts: Facts):
        self._facts = facts
        self._files = {file.path: file for file in facts.of(ComposeFile)}
        self._owned = facts.derived(variables_by_owner)

    def _env_file(self, path: str) -> dict[str, Declared]:
        """An ignored file is taken to be like its committed example."""
        return next(filter(None, (self._owned.get((path + suffix, "")) for suffix in _EXAMPLE_SUFFIXES)), {})

    def _examples_of(self, path: str) -> list[str]:
        """Of an env file whose variables were not read: itself, and any example beside it."""
        if self._env_file(path):
            return []
        folder = posixpath.dirname(path)
        return [path, *(each for each in self._facts.derived(_example_env_files) if posixpath.dirname(each) == folder)]

    def _likeliest_example(self, compose_file: str) -> dict[str, Declared]:
        """Of those here or above that give most of what it demands, the one that names the most hosts."""
        demanded = {read.name for read in self._facts.under(Read, compose_file) if read.need != "defaulted"}
        paths = (
            path for path in self._facts.derived(_example_env_files) if is_within(compose_file, posixpath.dirname(path))
        )
        examples = [env for env in map(self._env_file, paths) if len(demanded & env.keys()) > len(demanded) / 2]

        def hosts_named(env: dict[str, Declared]) -> int:
            return len({host for name, given in env.items() for host, _ in addresses_of(name, given.value)})

        return max(filter(hosts_named, examples), key=hosts_named, default={})

    def stacks(self) -> Iterator[Stack]:
        included = {path for file in self._files.values() for path in file.includes}
        extended = {c.extends[0] for c in self._facts.of(Container) if c.extends and c.extends[0] != c.path}
        for path in sorted(self._files, key=lambda path: len(self._layers(path))):  # a base before its overlays
            if path not in included and (path not in extended or is_base_file(path)):
                yield self._stack(path, self._layers(path))

    def _layers(self, path: str) -> list[str]:
        """A file stands alone, unless it is an override, has an incomplete service, or is one half of a pair."""
        folder, name = posixpath.split(path)
        containers = self._facts.under(Container, path)
        is_overlay = "override" in name or any(not (c.image or c.dockerfile or c.extends) for c in containers)
        siblings = (
            joined(folder, f"{prefix}compose.{ending}") for prefix in ("", "docker-") for ending in ("yaml", "yml")
        )
        base = next((other for other in siblings if other in self._files and other != path), None)
        layers = [base, path] if base and is_overlay else [path]
        own = {container.name for layer in layers for container in self._facts.under(Container, layer)}
        if lacking := {other.text for container in containers for other in container.depends_on} - own:
            for sibling in (other for other in self._files if posixpath.dirname(other) == folder):
                theirs = {container.name: container for container in self._facts.under(Container, sibling)}
                is_a_rival = theirs.keys() & own or any(container.dockerfile for container in theirs.values())
                layers += [sibling] if theirs.keys() & lacking and not is_a_rival else []
        for layer in layers:
            layers += [other for other in self._files[layer].includes if other in self._files and other not in layers]
        return layers

    def _stack(self, path: str, layers: list[str]) -> Stack:
        values = self._env_file(joined(posixpath.dirname(path), ".env")) or self._likeliest_example(path)
        parts: dict[str, list[Container]] = defaultdict(list)
        for container in (c for layer in layers for c in self._facts.under(Container, layer)):
            parts[container.name] += [*self._ancestors(container), container]
        stack = Stack(path, "compose", [], values={name: given.value for name, given in values.items()})
        for name, containers in parts.items():
            whole = replace(containers[0], name=name)
            for container in containers[1:]:
                whole = _merged(whole, container)
            sources = [*map(self._env_file, whole.env_files), *(self._owned[c.path, c.name] for c in containers)]
            service = Service(self._facts, whole, {k: v for source in sources for k, v in source.items()}, values)
            service.has_unseen_variables = not all(map(self._env_file, whole.env_files))
            attach(service)
            service.copied += [example for path in whole.env_files for example in self._examples_of(path)]
            stack.services.append(service)
            place = next(container for container in containers if container.name == name)
            stack.hosts |= {service.as_deployed(alias): Host(place, [service]) for alias in (name, *whole.aliases)}
        files = [self._files[layer] for layer in layers]
        stack.networks = tuple(network for file in files for network in file.networks)
        lacks_parts = any(other not in self._files for file in files for other in file.includes) or any(
            not (s.container.image or s.container.dockerfile) for s in stack.services
        )
        stack.is_open = lacks_parts or any(file.has_external_network for file in files)
        return stack

    def _ancestors(self, container: Container) -> list[Container]:
        chain: list[Container] = []
        while container.extends and len(chain) < _LONGEST_EXTENDS_CHAIN:
            path, name = container.extends
            if not (parent := next((c for c in self._facts.under(Container, path) if c.name == name), None)):
                break
            chain.insert(0, container := parent)
        return chain


def _example_env_files(facts: Facts) -> list[str]:
    return [path for path in facts.files if "env" in path.lower() and is_env_file(path) and is_example(path)]
