"""cold_start_order: whether a service waits for what it needs as it starts."""

import re
from collections.abc import Iterator

from pice_core.seams.checks.discovery import slot_of
from pice_core.seams.checks.links import Link
from pice_core.seams.checks.services import Service
from pice_core.seams.checks.stacks import Stack, each_service
from pice_core.seams.facts import Facts
from pice_core.seams.readers.facts import Address

_WAITS = re.compile(r"wait|/dev/tcp|\b(?:until|while|nc|pg_isready|mysqladmin|dockerize|nslookup)\b")
_SWARM_FILE = re.compile(r"(?:stack|swarm)[\w.-]*\.ya?ml$")  # Swarm ignores depends_on
_HEALTHY, _FINISHED = "service_healthy", "service_completed_successfully"


def _awaited(stack: Stack, service: Service) -> dict[str, bool]:
    """Each service that starts before this one, and whether it is ready by then."""
    found: dict[str, bool] = {}
    waiting = [service]
    while waiting:
        for name, other in {other.text: other for other in waiting.pop().container.depends_on}.items():
            if name not in found and name in stack.hosts:
                waiting += stack.hosts[name].services
            found[name] = found.get(name, False) or other.label in (_HEALTHY, _FINISHED)
    return found


def start_links(facts: Facts) -> Iterator[Link]:
    for stack, service in each_service(facts):
        if _SWARM_FILE.search(stack.path):
            continue
        yield from _health_conditions(stack, service)
        awaited = _awaited(stack, service)
        script = service.start_up
        uses = {reach.host: reach for reach in service.reaches if reach.host in stack.hosts}
        # A store that it was told to wait for, and a job such as a migration, are needed with no address in sight.
        is_opaque = not service.reaches and not service.known
        unseen = [s.name for s in stack.services if _is_job(s) or (s.known and s.known.is_store and is_opaque)]
        yield from _other_conditions(stack, service, awaited, {*uses, *unseen})
        for name in dict.fromkeys([*uses, *unseen] if stack.platform == "compose" else uses):
            host, reach = stack.hosts[name], uses.get(name)
            if not host.services or (target := host.services[0]) is service:
                continue
            is_store = bool(target.known and target.known.is_store)
            polls = bool(_WAITS.search(script)) and (name in script or not any(other in script for other in uses))
            is_new_risk = is_store and reach and not reach.is_in_code and stack.platform == "compose"
            entry = next((other for other in service.container.depends_on if other.text == target.name), None)
            if not (reach or entry) and target.name in awaited:  # only on the way to another service
                continue
            # Someone else's image that is given no address, such as a database's console, may connect only on demand.
            is_needed = is_store and bool(reach or service.folders or _is_job(service))
            link = Link(
                # A wait that goes along with the address is a use that has ended.
                slot_of(stack, service, "addressed" if reach else "assumed", target.name),
                "started",
                polls or target.name in awaited,
                entry or service.container,
                [host.place, *([reach.place] if reach else [])],
                f"`{service.name}` needs `{target.name}` when it starts, and does not wait for it.",
                f"List `{target.name}` under its `depends_on`."
                if stack.platform == "compose"
                else "Wait in an init container.",
                "warn" if is_new_risk else "ignore",
                "fail" if is_needed or _is_job(target) or isinstance(reach and reach.place, Address) else "warn",
            )
            yield link
            yield link._replace(
                value="ready",
                holds=polls or awaited.get(target.name, False),
                message=f"`{service.name}` no longer waits for `{target.name}` to be ready, only for it to start.",
                mend=f"Give it `condition: {_FINISHED if _is_job(target) else _HEALTHY}`.",
                if_new="ignore",
                implied_by="started",
            )


def _other_conditions(stack: Stack, service: Service, awaited: dict[str, bool], judged: set[str]) -> Iterator[Link]:
    """With no sign of what it needs another service for, a weaker condition only warns."""
    for other in service.container.depends_on:
        if other.text not in judged and (host := stack.hosts.get(other.text)):
            yield Link(
                slot_of(stack, service, other.text),
                "ready",
                awaited[other.text],
                other,
                [host.place],
                f"`{service.name}` no longer waits for `{other.text}` to be ready, only for it to start.",
                f"Give it `condition: {_HEALTHY}`.",
                if_broken="warn",
            )


def _is_job(service: Service) -> bool:
    return bool(re.search(r"migrat|prestart|\binit\b|_init|setup|flyway|liquibase", service.name))


def _health_conditions(stack: Stack, service: Service) -> Iterator[Link]:
    for other in service.container.depends_on:
        if other.label == _HEALTHY and (host := stack.hosts.get(other.text)):
            target = host.services[0]
            is_official = target.known and target.known.is_store and "/" not in target.image
            yield Link(
                slot_of(stack, service, other.text, "healthcheck"),
                other.label,
                bool(target.probes),
                other,
                [host.place],
                f"`{service.name}` waits for `{other.text}` to be healthy, but `{other.text}` has no healthcheck.",
                "Give it one, or Compose will refuse to start.",
                "fail" if is_official and not stack.is_open else "ignore",
            )
