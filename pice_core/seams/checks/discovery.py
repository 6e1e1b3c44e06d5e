"""service_discovery: whether each host that a service names is there."""

from collections.abc import Iterator
from typing import Literal

from pice_core.seams.checks.links import Link
from pice_core.seams.checks.services import Reach, Service
from pice_core.seams.checks.stacks import Host, Stack, each_service, stacks
from pice_core.seams.facts import Facts
from pice_core.seams.problems import Located
from pice_core.seams.readers.facts import Address, ComposeFile
from pice_core.text import some


def slot_of(stack: Stack, service: Service, *rest: str) -> tuple[str, ...]:
    return stack.path, service.name, *rest


def _host_names(facts: Facts) -> dict[str, dict[str, Host]]:
    """By platform, across all stacks."""
    names: dict[str, dict[str, Host]] = {"compose": {}, "kubernetes": {}, "image": {}}
    for stack in facts.derived(stacks):
        names[stack.platform] |= stack.hosts
    return names


def peers(facts: Facts) -> Iterator[tuple[Stack, Service, Reach, Host | None]]:
    for stack, service in each_service(facts):
        if stack.platform != "image" and service.container.network_mode != "host":
            for reach in service.reaches:
                if reach.host not in service.container.known_hosts:
                    yield stack, service, reach, _resolve(facts, stack, reach.host)
    for stack in facts.derived(stacks):  # an ingress is no container, and reaches services all the same
        for address in facts.under(Address, stack.path) if stack.platform == "kubernetes" else ():
            if address.is_routed and address.path.endswith((".yaml", ".yml")):
                reach = Reach(address.host, address.port, address, "its backend")
                yield stack, Service.named(facts, "the ingress", address), reach, _resolve(facts, stack, reach.host)


def _resolve(facts: Facts, stack: Stack, name: str) -> Host | None:
    """A folder that holds one workload alone is part of a larger deployment."""
    is_part = stack.platform == "kubernetes" and len(stack.hosts) <= 1
    return stack.hosts.get(name) or (facts.derived(_host_names)["kubernetes"].get(name) if is_part else None)


def _alike(name: str, stack: Stack, facts: Facts) -> list[Located]:
    """The service that was probably meant, else the list of them."""
    import difflib

    names = [other for other in stack.hosts if name in other or other in name]
    names = names or difflib.get_close_matches(name, stack.hosts, 1)
    return [stack.hosts[names[0]].place] if names else list(facts.under(ComposeFile, stack.path)[:1])


def host_links(facts: Facts) -> Iterator[Link]:
    for stack, service, reach, host in peers(facts):
        if reach.source.endswith("PORT"):
            continue
        is_elsewhere = reach.host in facts.derived(_host_names)[stack.platform]
        if_new: Literal["fail", "warn", "ignore"] = "fail" if reach.port or "_" in reach.source else "warn"
        if stack.is_open or is_elsewhere or stack.platform == "kubernetes" or reach.is_in_code:
            if_new = "ignore" if is_elsewhere or (reach.is_in_code and not reach.port) else "warn"
        elif reach.place.path != service.container.path and not isinstance(reach.place, Address):
            if_new = "warn"  # an env file may serve other set-ups too
        yield Link(
            slot_of(stack, service, reach.source),
            reach.host,
            host is not None,
            reach.place,
            [host.place] if host else _alike(reach.host, stack, facts),
            f"`{service.name}` connects to `{reach.host}` in {reach.source}, "
            f"and {stack.path or 'the project'} has no such service.",
            f"Use one of its names ({some(sorted(stack.hosts), 8)}), or add the service.",
            if_new,
        )
    for stack, service in each_service(facts):
        for other in service.container.depends_on:
            host = stack.hosts.get(other.text)
            is_unsure = stack.is_open or other.text in facts.derived(_host_names)["compose"]
            yield Link(
                slot_of(stack, service, "depends_on"),
                other.text,
                host is not None,
                other,
                [host.place] if host else _alike(other.text, stack, facts),
                f"`{service.name}` depends on `{other.text}`, and {stack.path} has no such service.",
                "Correct the name, or add the service.",
                "ignore" if is_unsure else "fail",
            )
    for stack in facts.derived(stacks):
        for name, host in stack.hosts.items():
            if host.front and host.front.selector:
                yield Link(
                    (stack.path, name, "selector"),
                    ", ".join(host.front.selector),
                    bool(host.services),
                    host.place,
                    [service.container for service in host.services],
                    f"The Service `{name}` selects `{', '.join(host.front.selector)}`, and no pod has those labels.",
                    "Give the selector and the pod template the same labels.",
                    "ignore" if "$" in str(host.front.selector) or stack.values else "warn",
                )
