"""Folders of Kubernetes manifests and Helm charts: their workloads, and the Services in front of those."""

import posixpath
from collections import defaultdict
from collections.abc import Iterable, Iterator

from msgspec.structs import replace

from pice_core.seams.deployment.services import Service
from pice_core.seams.deployment.sources import attach
from pice_core.seams.deployment.stacks.model import Host, Stack, variables_by_owner
from pice_core.seams.facts import Facts
from pice_core.seams.readers.facts import ChartValue, Container, Declared, KubeConfig, KubeService, Text
from pice_core.seams.readers.servers import Backend
from pice_core.seams.readers.values import interpolate, joined


def manifest_folder(path: str) -> str:
    return f"/{path}".partition("/templates/")[0][1:] if "/templates/" in f"/{path}" else posixpath.dirname(path)


def kubernetes_stacks(facts: Facts) -> Iterator[Stack]:
    folders: dict[str, list[Container]] = defaultdict(list)
    for container in facts.of(Container):
        if container.platform == "kubernetes":
            folders[manifest_folder(container.path)].append(container)
    found = {folder: _stack(facts, folder, containers) for folder, containers in folders.items()}
    everywhere = [service for stack in found.values() for service in stack.services]
    for front in facts.of(KubeService):
        folder = manifest_folder(front.path)
        stack = found.setdefault(folder, Stack(folder, "kubernetes", []))
        behind = _selected(front, stack.services) or _selected(front, [] if stack.services else everywhere)
        if stack.values and not behind and (not front.selector or "$" in str(front.selector)):
            behind = _named_like(front, stack.services)  # a chart's helper gives the labels
        name, whole = interpolate(front.name, stack.values), _with_listed_ports(facts, front, folder)
        stack.hosts[name] = Host(front, behind, whole)
        stack.fronts.append((name, stack.hosts[name]))
        stack.is_open |= bool(stack.values) or "$" in front.name  # a chart has others as its dependencies
    for backend in facts.of(Backend):  # a folder may hold an ingress alone
        if backend.path.endswith((".yaml", ".yml")):
            found.setdefault(manifest_folder(backend.path), Stack(manifest_folder(backend.path), "kubernetes", []))
    return iter(found.values())


def _with_listed_ports(facts: Facts, front: KubeService, folder: str) -> KubeService:
    if not front.ports_at:
        return front
    items: dict[str, dict[str, Text]] = defaultdict(dict)
    for given in facts.under(ChartValue, joined(folder, "values.yaml")):
        item, _, key = given.name.rpartition(".")
        if item.startswith(f"{front.ports_at}."):
            items[item][key] = Text(given.path, given.line, given.value)
    listed = [item for item in items.values() if "port" in item]
    return replace(
        front,
        ports=(*front.ports, *(item["port"] for item in listed)),
        targets=(*front.targets, *(item.get("targetPort", item["port"]) for item in listed)),
    )


def _stack(facts: Facts, folder: str, containers: list[Container]) -> Stack:
    values = {value.name: value for value in facts.under(ChartValue, joined(folder, "values.yaml"))}
    stack = Stack(folder, "kubernetes", [], values={name: given.value for name, given in values.items()})
    for container in containers:
        env, configs = {}, [_config_keys(facts, name, folder) for name in container.env_files]
        for source in (*configs, facts.derived(variables_by_owner)[container.path, container.name]):
            env.update(source or {})
        for name, config, key in container.borrowed:
            if given := (_config_keys(facts, config, folder) or {}).get(key):
                env[name] = replace(given, name=name)
        service = Service(facts, container, env, values)
        service.has_unseen_variables = None in configs or bool(values)
        attach(service)
        mounted = (_config_named(facts, name, folder) for name in container.mounted_configs)
        service.copied += [config.path for config in mounted if config]
        stack.services.append(service)
    return stack


def _config_keys(facts: Facts, name: str, folder: str) -> dict[str, Declared] | None:
    config = _config_named(facts, name, folder)
    return facts.derived(variables_by_owner)[config.path, name] if config else None


def _config_named(facts: Facts, name: str, folder: str) -> KubeConfig | None:
    """The one in this folder, else the only one."""
    if near := [config for config in facts.under(KubeConfig, folder) if config.name == name]:
        return near[0]
    anywhere = [config for config in facts.of(KubeConfig) if config.name == name]
    return anywhere[0] if len(anywhere) == 1 else None


def _selected(front: KubeService, services: Iterable[Service]) -> list[Service]:
    return [s for s in services if front.selector and set(front.selector) <= set(s.container.labels)]


def _named_like(front: KubeService, services: list[Service]) -> list[Service]:
    alike = [service for service in services if front.name.startswith(service.name) or len(services) == 1]
    return sorted(alike, key=lambda service: -len(service.name))[:1]
