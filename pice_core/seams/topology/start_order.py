"""cold_start_order: whether a service waits for what it needs as it starts."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from pice_core.seams.deployment.images import image_name
from pice_core.seams.deployment.needs import (
    is_alternative,
    is_front_end,
    is_job,
    is_store,
    may_use,
    prepares_for,
    vocabulary,
)
from pice_core.seams.deployment.reaches import Reach
from pice_core.seams.deployment.services import Service
from pice_core.seams.deployment.stacks import Stack, each_service
from pice_core.seams.facts import Facts
from pice_core.seams.links import Link, Weight
from pice_core.seams.problems import Located
from pice_core.seams.readers.facts import Text
from pice_core.seams.readers.outline import words
from pice_core.seams.readers.scripts import WAITS
from pice_core.seams.regexes import regex
from pice_core.seams.topology.peers import slot_of

_SWARM_FILE = regex(r"(?:^|[/._-])(?:stack|swarm)[\w.-]*\.ya?ml$")  # Swarm ignores depends_on
_THEN = regex(r" -- | && | \S*sh -c ")
_HEALTHY, _FINISHED = "service_healthy", "service_completed_successfully"


class _Pair(NamedTuple):
    stack: Stack
    service: Service
    target: Service
    reach: Reach | None  # its address for the target
    entry: Text | None  # the target's line under its `depends_on`
    is_ready: bool | None  # by the time that the service starts; None if the target need not even have started


def start_links(facts: Facts) -> Iterator[Link]:
    for stack, service in each_service(facts):
        if not _SWARM_FILE.search(stack.path):
            yield from _health_conditions(stack, service)
            yield from _finish_conditions(stack, service)
            for pair in _pairs(stack, service):
                yield from _waits(pair)


def _pairs(stack: Stack, service: Service) -> Iterator[_Pair]:
    awaited = _awaited(stack, service)
    entries = {other.text: other for other in service.container.depends_on}
    uses = {
        host.services[0].name: reach
        for reach in sorted(service.reaches, key=lambda reach: reach.certainty == "sure")
        if (host := stack.hosts.get(reach.host)) and host.services and not reach.is_awaited
    }
    for target in stack.services:
        reach, entry = uses.get(target.name), entries.get(target.name)
        # A front end has a database's address only as it shares an env file or a folder with its back end.
        is_on_the_way = target.name in awaited and not entry and (not reach or is_front_end(service))
        if target is not service and not is_on_the_way and (reach or stack.platform == "compose" or is_store(target)):
            yield _Pair(stack, service, target, reach, entry, awaited.get(target.name))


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


def _waits(pair: _Pair) -> Iterator[Link]:
    stack, service, target, reach, entry, is_ready = pair
    is_used = bool(reach) or _is_assumed(pair) or any(each.host == target.name for each in service.reaches)
    if not (is_used or entry or prepares_for(target, service)):
        return
    poll = _poll(pair) if is_used else None
    # A wait that goes along with the address is a use that has ended.
    evidence = f"addressed {image_name(target.image)}" if reach else f"assumed {target.name}"
    started = Link(
        slot_of(stack, service, target.name, evidence),
        "started",
        bool(poll) or is_ready is not None,
        entry or service.container,
        [stack.hosts[reach.host].place if reach else target.container, *filter(None, (poll, reach and reach.place))],
        f"`{service.name}` needs `{target.name}` when it starts, and does not wait for it.",
        "Wait in an init container."
        if stack.platform != "compose"
        else f"List `{target.name}` under its `depends_on`.",
        "warn" if _is_a_new_risk(pair) else "ignore",
        "fail" if _is_vital(pair, is_used=is_used) else "warn",
    )
    if is_used or is_job(target):
        yield started
    ready = started._replace(value="ready", holds=bool(poll or is_ready), if_new="ignore", implied_by="started")
    if is_ready is not None:
        ready = ready._replace(
            message=f"`{service.name}` no longer waits for `{target.name}` to be ready, only for it to start.",
            mend=f"Give it `condition: {_HEALTHY if target.probes or not is_job(target) else _FINISHED}`.",
        )
    yield ready


def _is_assumed(pair: _Pair) -> bool:
    stack, service, target, *_ = pair
    hosts = (stack.hosts.get(reach.host) for reach in service.reaches if reach.certainty == "sure")
    addressed = (other for host in hosts if host for other in host.services)
    return may_use(service, target) and not any(is_alternative(service, target, other) for other in addressed)


def _is_vital(pair: _Pair, *, is_used: bool) -> bool:
    """Someone else's image that is given no address, such as a database's console, may connect only on demand."""
    is_ours = bool(pair.service.folders) or is_job(pair.service)
    needs_a_store = is_store(pair.target) and bool(pair.reach or (is_used and is_ours))
    return needs_a_store or is_job(pair.target) or bool(pair.reach and pair.reach.is_routed)


def _is_a_new_risk(pair: _Pair) -> bool:
    stack, service, target, reach, *_ = pair
    if not reach or reach.certainty != "sure" or stack.platform != "compose":
        return False
    is_meant_for_it = reach.place.path == service.container.path or (service.folders and not is_front_end(service))
    return bool(is_meant_for_it) and is_store(target) and not is_store(service)


def _poll(pair: _Pair) -> Located | None:
    """The place where the service itself waits for the other: an entry script or an init container."""
    service, target = pair.service, pair.target
    waits: list[tuple[str, Located]] = [
        (_the_wait(each.text), each) for each in service.commands if WAITS.search(each.text)
    ]
    waits += [(each.text, each) for each in service.init_commands]
    waits += [(service.value(name), service.env[name]) for name in service.env.keys() & {"WAIT_HOSTS"}]
    hosts = {name for name, host in pair.stack.hosts.items() if target in host.services} if waits else set()
    spoken_of = vocabulary(target) if waits and is_store(target) else set()
    for text, place in waits:
        if hosts.intersection(re.findall(r"[\w-]+", text)) or spoken_of.intersection(words(text)):
            return place
    return None


def _the_wait(command: str) -> str:
    """Without what is run once the wait is over."""
    return " ".join(part for part in _THEN.split(command) if WAITS.search(part))


def _health_conditions(stack: Stack, service: Service) -> Iterator[Link]:
    for other in service.container.depends_on:
        if other.label == _HEALTHY and (host := stack.hosts.get(other.text)):
            target = host.services[0]
            yield Link(
                slot_of(stack, service, other.text, "healthcheck"),
                other.label,
                bool(target.probes),
                other,
                [host.place, *target.probes[:1]],
                f"`{service.name}` waits for `{other.text}` to be healthy, but `{other.text}` has no healthcheck.",
                "Give it one, or Compose will refuse to start.",
                _without_a_probe(stack, target),
            )


def _without_a_probe(stack: Stack, target: Service) -> Weight:
    """Official images bring no healthcheck of their own. Others may."""
    is_official = "/" not in target.image.removeprefix("docker.io/").removeprefix("library/")
    is_built_here = target.container.context is not None and target.stage
    if is_official and (target.known or is_built_here) and not stack.is_open:
        return "fail"
    return "warn" if target.known else "ignore"


def _finish_conditions(stack: Stack, service: Service) -> Iterator[Link]:
    for other in service.container.depends_on:
        if other.label == _FINISHED and (host := stack.hosts.get(other.text)):
            target = host.services[0]
            is_a_server = target.is_known_store and not (target.commands or is_job(target))
            yield Link(
                slot_of(stack, service, other.text, "finish"),
                other.label,
                not is_a_server,
                other,
                [host.place],
                f"`{service.name}` waits for `{other.text}` to finish, but that is a server and never will.",
                f"Give it `condition: {_HEALTHY}`.",
                "fail",
            )
