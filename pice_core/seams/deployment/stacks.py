"""The groups of services that run together: a Compose project, or a folder of Kubernetes manifests."""

import posixpath
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from msgspec.structs import asdict, replace

from pice_core.seams.deployment.services import Service
from pice_core.seams.deployment.sources import attach
from pice_core.seams.deployment.standing import is_env_file, is_example
from pice_core.seams.facts import Facts, is_within
from pice_core.seams.problems import Located
from pice_core.seams.readers.facts import (
    ChartValue,
    ComposeFile,
    Container,
    Declared,
    KubeConfig,
    KubeService,
    Read,
    Stage,
    Text,
)
from pice_core.seams.readers.scripts import Step
from pice_core.seams.readers.servers import Backend
from pice_core.seams.readers.values import addresses_of, interpolate, joined
from pice_core.seams.regexes import regex

_BASE_FILE = regex(r"(?:docker-)?compose\.ya?ml")
_ADDED_UP = ("published", "exposed", "env_files", "mounts", "networks", "aliases", "known_hosts", "depends_on")
_TEMPLATES = ("", ".example", ".sample", ".template", ".dist", "-example", "-sample")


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


def stacks(facts: Facts) -> list[Stack]:
    builder = _Builder(facts)
    found = [*builder.compose_stacks(), *builder.kubernetes_stacks(), *builder.lone_images()]
    for stack in found:
        folders = {folder for service in stack.services for folder in service.folders}
        for service in stack.services:
            inner = (f for f in folders - {*service.folders} if any(is_within(f, own) for own in service.folders))
            service.foreign_folders = list(inner)
    return found


def is_base_file(path: str) -> bool:
    return bool(_BASE_FILE.fullmatch(posixpath.basename(path)))


def _merged(under: Container, over: Container) -> Container:
    changes: dict[str, Any] = {name: value for name, value in asdict(over).items() if value not in (None, "", ())}
    changes |= {name: (*getattr(under, name), *getattr(over, name)) for name in _ADDED_UP}
    return replace(under, **changes | {"path": under.path, "line": under.line})


class _Builder:
    def __init__(self, facts: Facts):
        self._facts = facts
        self._files = {file.path: file for file in facts.of(ComposeFile)}
        self._owned: dict[tuple[str, str], dict[str, Declared]] = defaultdict(dict)
        for variable in facts.of(Declared):
            if variable.origin in ("container", "config map", "env file"):
                self._owned[variable.path, variable.owner][variable.name] = variable

    def _env_file(self, path: str) -> dict[str, Declared]:
        """An ignored file is taken to be like its committed example."""
        return next(filter(None, (self._owned.get((path + suffix, "")) for suffix in _TEMPLATES)), {})

    def _examples_of(self, path: str) -> list[str]:
        """Of an env file whose variables were not read: itself, and any example beside it."""
        if self._env_file(path):
            return []
        folder = posixpath.dirname(path)
        return [path, *(each for each in self._facts.derived(_env_files) if posixpath.dirname(each) == folder)]

    def _likeliest_example(self, compose_file: str) -> dict[str, Declared]:
        """Of those here or above that give most of what it demands, the one that names the most hosts."""
        demanded = {read.name for read in self._facts.under(Read, compose_file) if read.need != "defaulted"}
        paths = (path for path in self._facts.derived(_env_files) if is_within(compose_file, posixpath.dirname(path)))
        examples = [env for env in map(self._env_file, paths) if len(demanded & env.keys()) > len(demanded) / 2]

        def hosts_named(env: dict[str, Declared]) -> int:
            return len({host for name, given in env.items() for host, _ in addresses_of(name, given.value)})

        return max(filter(hosts_named, examples), key=hosts_named, default={})

    def compose_stacks(self) -> Iterator[Stack]:
        included = {path for file in self._files.values() for path in file.includes}
        extended = {c.extends[0] for c in self._facts.of(Container) if c.extends and c.extends[0] != c.path}
        for path in sorted(self._files, key=lambda path: len(self._layers(path))):  # a base before its overlays
            if path not in included and (path not in extended or is_base_file(path)):
                yield self._compose_stack(path, self._layers(path))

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

    def _compose_stack(self, path: str, layers: list[str]) -> Stack:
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
        while container.extends and len(chain) < 10:
            path, name = container.extends
            if not (parent := next((c for c in self._facts.under(Container, path) if c.name == name), None)):
                break
            chain.insert(0, container := parent)
        return chain

    def kubernetes_stacks(self) -> Iterator[Stack]:
        folders: dict[str, list[Container]] = defaultdict(list)
        for container in self._facts.of(Container):
            if container.platform == "kubernetes":
                folders[manifest_folder(container.path)].append(container)
        found = {folder: self._kubernetes_stack(folder, containers) for folder, containers in folders.items()}
        everywhere = [service for stack in found.values() for service in stack.services]
        for front in self._facts.of(KubeService):
            folder = manifest_folder(front.path)
            stack = found.setdefault(folder, Stack(folder, "kubernetes", []))
            behind = _selected(front, stack.services) or _selected(front, [] if stack.services else everywhere)
            if stack.values and not behind and (not front.selector or "$" in str(front.selector)):
                behind = _named_like(front, stack.services)  # a chart's helper gives the labels
            name, whole = interpolate(front.name, stack.values), self._with_listed_ports(front, folder)
            stack.hosts[name] = Host(front, behind, whole)
            stack.fronts.append((name, stack.hosts[name]))
            stack.is_open |= bool(stack.values) or "$" in front.name  # a chart has others as its dependencies
        for backend in self._facts.of(Backend):  # a folder may hold an ingress alone
            if backend.path.endswith((".yaml", ".yml")):
                found.setdefault(manifest_folder(backend.path), Stack(manifest_folder(backend.path), "kubernetes", []))
        return iter(found.values())

    def _with_listed_ports(self, front: KubeService, folder: str) -> KubeService:
        if not front.ports_at:
            return front
        items: dict[str, dict[str, Text]] = defaultdict(dict)
        for given in self._facts.under(ChartValue, joined(folder, "values.yaml")):
            item, _, key = given.name.rpartition(".")
            if item.startswith(f"{front.ports_at}."):
                items[item][key] = Text(given.path, given.line, given.value)
        listed = [item for item in items.values() if "port" in item]
        return replace(
            front,
            ports=(*front.ports, *(item["port"] for item in listed)),
            targets=(*front.targets, *(item.get("targetPort", item["port"]) for item in listed)),
        )

    def _kubernetes_stack(self, folder: str, containers: list[Container]) -> Stack:
        values = {value.name: value for value in self._facts.under(ChartValue, joined(folder, "values.yaml"))}
        stack = Stack(folder, "kubernetes", [], values={name: given.value for name, given in values.items()})
        for container in containers:
            env, configs = {}, [self.config(name, folder) for name in container.env_files]
            for source in (*configs, self._owned[container.path, container.name]):
                env.update(source or {})
            for name, config, key in container.borrowed:
                if given := (self.config(config, folder) or {}).get(key):
                    env[name] = replace(given, name=name)
            service = Service(self._facts, container, env, values)
            service.has_unseen_variables = None in configs or bool(values)
            attach(service)
            mounted = (config_named(self._facts, name, folder) for name in container.mounted_configs)
            service.copied += [config.path for config in mounted if config]
            stack.services.append(service)
        return stack

    def config(self, name: str, folder: str) -> dict[str, Declared] | None:
        config = config_named(self._facts, name, folder)
        return self._owned[config.path, name] if config else None

    def lone_images(self) -> Iterator[Stack]:
        parents = {(stage.path, name) for stage in self._facts.of(Stage) for name in stage.lineage[:-1]}
        for stage in self._facts.of(Stage):
            path, is_last = stage.path, self._facts.under(Stage, stage.path)[-1] is stage
            if not is_last and ((path, stage.name) in parents or not (stage.probe or stage.exposed)):
                continue
            service = Service.named(self._facts, path if is_last else stage.name, stage)
            attach(service, stage)
            yield Stack(path, "image", [service])
        for step in self._facts.of(Step):
            if posixpath.basename(step.path) != "Procfile" or not step.text.startswith("web:"):
                continue
            command = Text(step.path, step.line, step.text)
            service = Service(
                self._facts, Container(command.path, command.line, "web", "compose", command=command), {}, {}
            )
            service.folders = [posixpath.dirname(command.path)]
            yield Stack(command.path, "image", [service])


def config_named(facts: Facts, name: str, folder: str) -> KubeConfig | None:
    """The one in this folder, else the only one."""
    if near := [config for config in facts.under(KubeConfig, folder) if config.name == name]:
        return near[0]
    anywhere = [config for config in facts.of(KubeConfig) if config.name == name]
    return anywhere[0] if len(anywhere) == 1 else None


def _env_files(facts: Facts) -> list[str]:
    return [path for path in facts.files if "env" in path.lower() and is_env_file(path) and is_example(path)]


def manifest_folder(path: str) -> str:
    return f"/{path}".partition("/templates/")[0][1:] if "/templates/" in f"/{path}" else posixpath.dirname(path)


def _selected(front: KubeService, services: Iterable[Service]) -> list[Service]:
    return [s for s in services if front.selector and set(front.selector) <= set(s.container.labels)]


def _named_like(front: KubeService, services: list[Service]) -> list[Service]:
    alike = [service for service in services if front.name.startswith(service.name) or len(services) == 1]
    return sorted(alike, key=lambda service: -len(service.name))[:1]


def each_service(facts: Facts) -> Iterator[tuple[Stack, Service]]:
    return ((stack, service) for stack in facts.derived(stacks) for service in stack.services)
