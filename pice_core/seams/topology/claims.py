"""Whether a port that something counts on is one that its service listens on."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from pice_core.seams.deployment.listening import PortSetting
from pice_core.seams.deployment.services import Service
from pice_core.seams.deployment.standing import Standing
from pice_core.seams.links import Link, Weight
from pice_core.seams.problems import Located
from pice_core.seams.readers.servers import Listener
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
    settings = service.port_settings
    possible = {setting.port: setting.place for setting in reversed(settings)}
    declared = {port: place for port, place in service.exposes.items() if place not in claim.places}
    declared = declared or {port: place for port, place in service.image_ports.items() if place not in claim.places}
    links = list(setting_links(claim, service.name, settings))
    if service.listens:
        link = claim.link(service.name, service.listens)
        if claim.port in declared and (claim.port in possible or isinstance(link.there[0], Listener)):
            link = link._replace(if_new="ignore", if_broken="warn")  # something else in the image may serve it
        links.insert(0, link)
    if served := _first_of(service.listens, declared, possible) or dict(otherwise or {}):
        link = claim.link(service.name, served, *["any"] * bool(service.listens))
        likely = claim.link(service.name, service.listens or declared or served)  # not every number that may be a port
        links.append(link._replace(message=likely.message))
    for link in links:
        yield link._replace(there=[*service.behind(link.there[0]), *link.there[1:]])


def setting_links(claim: Claim, name: str, settings: Sequence[PortSetting]) -> Iterator[Link]:
    """One for each setting, which breaks when that leaves the port and no setting above it keeps the port."""
    kept = max((setting.standing for setting in settings if setting.port == claim.port), default=0)
    by_source = defaultdict(list)
    for setting in settings:
        may_be_loaded = setting.standing == Standing.EXAMPLE and kept == Standing.CODE
        if setting.standing >= kept or setting.port == claim.port or may_be_loaded:
            by_source[setting.source].append(setting)
    for source, same in by_source.items():
        link = claim.link(name, {setting.port: setting.place for setting in same}, claim.port, *source)
        link = link._replace(
            message=f"{link.message[:-1]}, by `{same[0].name}`." if same[0].name else link.message,
            if_broken="warn" if same[0].standing <= kept else "fail",
        )
        yield link
        if link.holds and len(same) > 1 and same[0].standing >= kept:  # as in the two branches of a condition
            others = {each.port: each.place for each in same if each.port != claim.port}
            yield claim.link(name, others or {claim.port: same[0].place}, str(len(same)), claim.port, *source)._replace(
                if_broken="warn"
            )


def _first_of(*evidence: Mapping[str, Located]) -> dict[str, Located]:
    """Every port, with the place that the best evidence gives it."""
    return {port: next(ports[port] for ports in evidence if port in ports) for each in evidence for port in each}
