"""health_check: whether the port and the path that a probe asks for are served."""

import posixpath
from collections.abc import Iterator

from pice_core.seams.deployment.services import Service
from pice_core.seams.deployment.stacks import Stack, each_service
from pice_core.seams.facts import Facts
from pice_core.seams.links import Link, Weight
from pice_core.seams.readers.facts import Probe
from pice_core.seams.readers.probes import Request, names_a_probe
from pice_core.seams.topology.actuator import built_in
from pice_core.seams.topology.claims import Claim, claim_links
from pice_core.seams.topology.health_paths import path_links
from pice_core.seams.topology.peers import slot_of
from pice_core.seams.topology.probes import Asking, askings


def probe_links(facts: Facts) -> Iterator[Link]:
    asked = set()
    for stack, service in each_service(facts):
        for asking in askings(service):
            asked.add(asking.place.path)
            if asking.port:
                yield from _port_links(stack, service, asking)
            if asking.url_path:
                # A program that comes to ask for a shorter path may have put its prefix where it was not read.
                depth = [str(asking.url_path.count("/"))] if asking.is_in_a_program else []
                yield from path_links(service, slot_of(stack, service, *depth, "path"), asking.url_path, asking.place)
    for probe in facts.of(Probe):  # a hosting platform's, or a load balancer's
        yield from _links_in_its_package(facts, probe)
    for request in facts.of(Request):  # a probe's program that whoever deploys the image is left to run
        if request.path not in asked and names_a_probe(posixpath.basename(request.path)):
            probe = Probe(request.path, request.line, url_path=request.url_path)
            yield from (
                link._replace(if_new="ignore", if_broken="warn") for link in _links_in_its_package(facts, probe)
            )


def _links_in_its_package(facts: Facts, probe: Probe) -> Iterator[Link]:
    service = Service.named(facts, "the application", probe)
    service.folders = [facts.package_of(probe.path)]
    return path_links(service, (probe.path, "path"), probe.url_path, probe)


def _port_links(stack: Stack, service: Service, asking: Asking) -> Iterator[Link]:
    claim = Claim(
        slot_of(stack, service, "port"), asking.port, service.behind(asking.place), "The health check asks on"
    )
    named = {each.label: each for each in service.container.exposed if each.label}
    if asking.port.isdigit():
        published = service.numbered(service.container.published)
        yield from claim_links(claim._replace(if_new=_if_new(service, asking.port)), service, published)
    elif named:
        yield claim._replace(if_new="warn" if stack.values else "fail").link(service.name, named)
    number = service.port_in(named[asking.port]) if asking.port in named else asking.port
    endpoint = built_in(service)
    if endpoint and endpoint.serves(asking.url_path) and number.isdigit():
        served = {endpoint.port.value: endpoint.port} if endpoint.port else {number: asking.place}
        yield claim._replace(port=number).link(endpoint.url_path, served, "built in")


def _if_new(service: Service, port: str) -> Weight:
    if any(each.label == port != each.text for each in service.container.published):  # the host's side of a mapping
        return "fail"
    return "warn" if service.listens or (service.folders and not service.known) else "ignore"
