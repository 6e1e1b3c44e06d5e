"""cold_start_order: whether a service waits for what it needs as it starts."""

import re
from collections.abc import Iterator

from pice_core.seams.deployment.images import image_name
from pice_core.seams.deployment.needs import is_job, is_store, may_use, vocabulary
from pice_core.seams.deployment.reaches import Reach
from pice_core.seams.deployment.services import Service
from pice_core.seams.deployment.stacks import Stack, each_service
from pice_core.seams.facts import Facts
from pice_core.seams.links import Link
from pice_core.seams.problems import Located
from pice_core.seams.readers.outline import words
from pice_core.seams.readers.scripts import WAITS
from pice_core.seams.topology.discovery import slot_of

_SWARM_FILE = re.compile(r"(?:^|[/._-])(?:stack|swarm)[\w.-]*\.ya?ml$")  # Swarm ignores depends_on
_HEALTHY, _FINISHED = "service_healthy", "service_completed_successfully"
_CONFIGURES_OTHERS = re.compile(r"config|discovery|eureka|consul|vault|keycloak")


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


def _poll(service: Service, target: Service, hosts: list[str]) -> Located | None:
    """The place where the service itself waits for the other: an entry script or an init container."""
    steps = [(command.text, command) for command in service.commands if WAITS.search(command.text)]
    places: list[tuple[str, Located]] = [*steps]
    if init := service.container.waits:
        places.append((service.filled(init.text), init))
    spoken_of = vocabulary(target) if is_store(target) else set()
    if listed := service.env.get("WAIT_HOSTS"):
        places.append((service.value(listed.name), listed))
    for text, place in places:
        named = set(re.findall(r"[\w-]+", text))
        if not (named.isdisjoint(hosts) and spoken_of.isdisjoint(words(text))):
            return place
    return None


def start_links(facts: Facts) -> Iterator[Link]:
    for stack, service in each_service(facts):
        if _SWARM_FILE.search(stack.path):
            continue
        yield from _health_conditions(stack, service)
        awaited = _awaited(stack, service)
        uses = {
            host.services[0].name: reach
            for reach in sorted(service.reaches, key=lambda reach: reach.certainty == "sure")
            if (host := stack.hosts.get(reach.host)) and host.services and not reach.is_awaited
        }
        for target in stack.services:
            reach = uses.get(target.name)
            if target is not service and (reach or stack.platform == "compose" or is_store(target)):
                yield from _waits(stack, service, target, reach, awaited)


def _waits(
    stack: Stack, service: Service, target: Service, reach: Reach | None, awaited: dict[str, bool]
) -> Iterator[Link]:
    entry = next((other for other in service.container.depends_on if other.text == target.name), None)
    if not (reach or entry) and target.name in awaited:  # only on the way to another service
        return
    runs_once = is_job(target) or not (target.known or target.probes or target.exposes or target.container.published)
    is_assumed = not reach and (may_use(service, target) or target.name in {each.host for each in service.reaches})
    poll = (
        _poll(service, target, [name for name, host in stack.hosts.items() if target in host.services])
        if reach or is_assumed
        else None
    )
    # Someone else's image that is given no address, such as a database's console, may connect only on demand.
    is_needed = is_store(target) and bool(reach or (is_assumed and (service.folders or is_job(service))))
    is_its_own = reach and reach.certainty == "sure" and (service.folders or reach.place.path == service.container.path)
    is_new_risk = is_store(target) and is_its_own and not is_store(service) and stack.platform == "compose"
    started = Link(
        # A wait that goes along with the address is a use that has ended.
        slot_of(
            stack, service, target.name, f"addressed {image_name(target.image)}" if reach else f"assumed {target.name}"
        ),
        "started",
        bool(poll) or target.name in awaited,
        entry or service.container,
        [stack.hosts[reach.host].place if reach else target.container, *filter(None, (poll, reach and reach.place))],
        f"`{service.name}` needs `{target.name}` when it starts, and does not wait for it.",
        f"List `{target.name}` under its `depends_on`."
        if stack.platform == "compose"
        else "Wait in an init container.",
        "warn" if is_new_risk else "ignore",
        "fail" if is_needed or is_job(target) or (reach and reach.is_routed) else "warn",
    )
    ready = started._replace(
        value="ready",
        holds=bool(poll) or awaited.get(target.name, False),
        if_new="ignore",
        implied_by="started",
    )
    if target.name in awaited:
        ready = ready._replace(
            message=f"`{service.name}` no longer waits for `{target.name}` to be ready, only for it to start.",
            mend=f"Give it `condition: {_FINISHED if runs_once else _HEALTHY}`.",
        )
    if reach or is_assumed or is_job(target):
        yield started
    if reach or is_assumed or entry or is_job(target) or runs_once or _prepares(target, service):
        yield ready


def _prepares(target: Service, service: Service) -> bool:
    """It hands out settings, or is the same program and so may be the one that migrates."""
    return bool(_CONFIGURES_OTHERS.search(target.name) or (target.folders and target.folders == service.folders))


def _health_conditions(stack: Stack, service: Service) -> Iterator[Link]:
    for other in service.container.depends_on:
        if other.label == _HEALTHY and (host := stack.hosts.get(other.text)):
            target = host.services[0]
            is_official = target.known and "/" not in target.image.removeprefix("docker.io/").removeprefix("library/")
            is_built_here = target.container.context is not None and target.stage and "/" not in target.image
            yield Link(
                slot_of(stack, service, other.text, "healthcheck"),
                other.label,
                bool(target.probes),
                other,
                [host.place, *target.probes[:1]],
                f"`{service.name}` waits for `{other.text}` to be healthy, but `{other.text}` has no healthcheck.",
                "Give it one, or Compose will refuse to start.",
                "fail"
                if (is_official or is_built_here) and not stack.is_open
                else "warn"
                if target.known
                else "ignore",
            )
