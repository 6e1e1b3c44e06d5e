"""Whether a port that something counts on is one that its service listens on."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from pice_core.seams.deployment.listening import deaf_listeners
from pice_core.seams.deployment.port_settings import PortSetting, flagged_ports
from pice_core.seams.deployment.services import Service
from pice_core.seams.deployment.standing import Standing, is_proxy_config
from pice_core.seams.deployment.start_up import Command
from pice_core.seams.links import Link, Weight
from pice_core.seams.problems import Located
from pice_core.seams.readers.facts import Declared
from pice_core.seams.readers.outline import words
from pice_core.text import some


class Claim(NamedTuple):
    slot: tuple[str, ...]
    port: str
    places: Sequence[Located]
    user: str  # the start of a sentence that goes on with "port 80"
    if_new: Weight = "ignore"

    def link(self, name: str, served: Mapping[str, Located], *ground: str) -> Link:
        """`ground` tells apart the links of one claim. Of those that break, the first is reported."""
        there = [served[self.port]] if self.port in served else list(served.values())
        return Link(
            (*ground, *self.slot),
            self.port,
            self.port in served,
            self.places[0],
            [*there[:1], *self.places[1:], *there[1:]],
            f"{self.user} port {self.port}, but `{name}` listens on {some(sorted(served))}.",
            "Use the same port on both sides.",
            "ignore" if ground else self.if_new,
        )


def claim_links(claim: Claim, service: Service, otherwise: Mapping[str, Located] | None = None) -> Iterator[Link]:
    """`otherwise` are the ports that others count on, for a service that says nothing itself."""
    # Where the port is decided in the image, the container that runs it is a side too.
    is_a_side = service.stage and (service.known or service.container.platform == "kubernetes")
    container = [service.container] if is_a_side else []
    for link in _links(claim, service, otherwise or {}):
        yield link._replace(there=[*service.behind(link.there[0]), *link.there[1:], *container])


def _links(claim: Claim, service: Service, otherwise: Mapping[str, Located]) -> Iterator[Link]:
    """Against each setting; against the ports that are known; and against all that speaks of a port."""
    known, possible = service.listens, {setting.port: setting.place for setting in reversed(service.port_settings)}
    declared = _apart_from(claim, service.exposes) or _apart_from(claim, service.image_ports)
    yield from setting_links(claim, service.name, service.port_settings)
    deaf = deaf_listeners(service, claim.port)
    for path in dict.fromkeys(each.path for each in deaf):
        fixed = {each.port: each for each in deaf if each.path == path}
        yield claim.link(service.name, fixed, claim.port, path, "fixed")._replace(if_broken="warn")
    if known:
        link = claim.link(service.name, known)
        if claim.port in declared and claim.port in possible:  # a second port, or a setting that has been outranked
            link = link._replace(if_new="ignore", if_replaced="ignore")
        elif _is_a_side_port(claim, service) or (claim.port in declared and not _is_told_outright(link.there[0])):
            # The image may hold another server.
            link = link._replace(if_new="ignore", if_broken="warn")
        yield link
    served = {**known, **_without(declared, known), **_without(possible, known | declared)} or otherwise
    if served:
        link = claim.link(service.name, served, "any") if known else claim.link(service.name, served)
        is_guessed = known or (possible and not declared)  # a setting that moves has a link of its own
        listed = known or declared or {each.port: each.place for each in service.port_settings[:1]}
        yield link._replace(
            message=claim.link(service.name, listed).message if listed else link.message,
            if_broken="ignore" if is_guessed else "fail",
            if_replaced="fail",
        )


def _is_a_side_port(claim: Claim, service: Service) -> bool:
    """A setting with a longer name than `port` has it, as METRICS_PORT might."""
    names = (each.name.rpartition(".")[2] for each in service.port_settings if each.port == claim.port)
    return any(len(words(name)) > 1 for name in names)


def _is_told_outright(place: Located) -> bool:
    return isinstance(place, Declared) or (
        isinstance(place, Command) and bool(flagged_ports(place.text)) and not place.label
    )


def _apart_from(claim: Claim, ports: Mapping[str, Located]) -> dict[str, Located]:
    """A claim is no evidence for itself."""
    return {port: place for port, place in ports.items() if place not in claim.places}


def _without(ports: Mapping[str, Located], better: Mapping[str, Located]) -> dict[str, Located]:
    return {port: place for port, place in ports.items() if port not in better}


def setting_links(claim: Claim, name: str, settings: Sequence[PortSetting]) -> Iterator[Link]:
    """One for each setting, which breaks when that leaves the port and no setting above it keeps the port."""
    if any(setting.port == claim.port and is_proxy_config(setting.source[0]) for setting in settings):
        settings = [setting for setting in settings if is_proxy_config(setting.source[0])]  # the rest are behind it
    kept = max((setting.standing for setting in settings if setting.port == claim.port), default=Standing.UNUSED)
    by_source = defaultdict(list)
    for setting in settings:
        may_be_loaded = setting.standing == Standing.EXAMPLE and kept == Standing.CODE
        if setting.standing >= kept or setting.port == claim.port or may_be_loaded:
            by_source[setting.source].append(setting)
    for source, same in by_source.items():
        first, ports = same[0], {setting.port: setting.place for setting in same}
        link = claim.link(name, ports, claim.port, *source)
        yield link._replace(
            message=f"{link.message[:-1]}, by `{first.name}`." if first.name else link.message,
            if_broken="warn" if first.standing <= kept else "fail",
        )
        if link.holds and len(same) > 1 and first.standing >= kept:  # twice, as in the branches of a condition
            others = _without(ports, {claim.port: first.place})
            yield claim.link(name, others or ports, str(len(same)), claim.port, *source)._replace(if_broken="warn")
