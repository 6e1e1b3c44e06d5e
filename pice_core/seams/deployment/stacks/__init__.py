"""The groups of services that run together: a Compose project, or a folder of Kubernetes manifests."""

from collections.abc import Iterator

from pice_core.seams.deployment.services import Service
from pice_core.seams.deployment.stacks.compose import compose_stacks, is_base_file
from pice_core.seams.deployment.stacks.kubernetes import kubernetes_stacks, manifest_folder
from pice_core.seams.deployment.stacks.lone import lone_images, procfile_servers
from pice_core.seams.deployment.stacks.model import Host, Stack
from pice_core.seams.facts import Facts, is_within

__all__ = ["Host", "Stack", "each_service", "is_base_file", "manifest_folder", "stacks"]


def stacks(facts: Facts) -> list[Stack]:
    found = [*compose_stacks(facts), *kubernetes_stacks(facts), *lone_images(facts), *procfile_servers(facts)]
    for stack in found:
        folders = {folder for service in stack.services for folder in service.folders}
        for service in stack.services:
            inner = (f for f in folders - {*service.folders} if any(is_within(f, own) for own in service.folders))
            service.foreign_folders = list(inner)
    return found


def each_service(facts: Facts) -> Iterator[tuple[Stack, Service]]:
    return ((stack, service) for stack in facts.derived(stacks) for service in stack.services)
