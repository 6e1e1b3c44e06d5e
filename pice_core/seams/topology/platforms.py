"""Ports that a hosting platform, a CI job or a browser counts on."""

from collections.abc import Iterator

from pice_core.seams.deployment.services import Service
from pice_core.seams.deployment.stacks import each_service
from pice_core.seams.facts import Facts
from pice_core.seams.links import Link
from pice_core.seams.readers.endpoints import Endpoint
from pice_core.seams.readers.facts import Declared
from pice_core.seams.readers.outline import words
from pice_core.seams.readers.platforms import JobPort
from pice_core.seams.readers.values import local_address
from pice_core.seams.regexes import regex
from pice_core.seams.topology.claims import Claim, claim_links
from pice_core.seams.topology.local import names_a_server

_PLATFORM_FILE = regex(r"fly[^/]*\.toml$|\.tf$|task.?def|config/deploy[^/]*\.yml$|\.do/")
_ROUTED_PORTS = {("internal", "port"), ("container", "port"), ("app", "port"), ("http", "port"), ("target", "port")}


def platform_links(facts: Facts) -> Iterator[Link]:
    yield from _routed_ports(facts)
    yield from _job_ports(facts)
    yield from _published_ports(facts)


def _routed_ports(facts: Facts) -> Iterator[Link]:
    """A platform's file is taken to deploy the images of its own package."""
    settings = [each for each in facts.of(Endpoint) if each.port and not each.host and _PLATFORM_FILE.search(each.path)]
    for routed in settings:
        if words(routed.name)[-2:] not in _ROUTED_PORTS or routed.name[-4:].isupper():  # APP_PORT is a variable
            continue
        names = {each.name.rpartition(".")[2]: each for each in settings if each.path == routed.path}
        env = {
            name: Declared(e.path, e.line, name, "platform", value=e.port)
            for name, e in names.items()
            if name.isupper()
        }
        for stack, image in each_service(facts):
            if stack.path.endswith("Dockerfile") and facts.package_of(stack.path) == facts.package_of(routed.path):
                service = Service(facts, image.container, env, {})
                service.stage, service.folders, service.copied = image.stage, image.folders, image.copied
                slot, user = (routed.path, stack.path, routed.name), f"`{routed.name}` sends traffic to"
                yield from claim_links(Claim(slot, routed.port, [routed], user), service)


def _job_ports(facts: Facts) -> Iterator[Link]:
    for wanted in (port for port in facts.of(JobPort) if not port.is_published):
        of_job = [port for port in facts.under(JobPort, wanted.path) if port.job == wanted.job]
        published = {port.port: port for port in of_job if port.is_published}
        claim = Claim(
            (wanted.path, wanted.job, wanted.name), wanted.port, [wanted], f"{wanted.name} points at localhost"
        )
        if published and all(map(str.isdigit, published)):
            yield claim.link(wanted.job, published)


def _published_ports(facts: Facts) -> Iterator[Link]:
    """A page's address for its API is at the host's side of a mapping."""
    for stack, service in each_service(facts):
        for name, variable in service.own_env.items() if stack.platform == "compose" else ():
            if names_a_server(name) and (port := local_address(name, service.value(name))):
                published = {s.filled(each.label): each for s in stack.services for each in s.container.published}
                claim = Claim((stack.path, service.name, name), port, [variable], f"{name} points at localhost")
                if published and port not in service.listens:
                    yield claim.link(stack.path, published)._replace(if_broken="warn")
