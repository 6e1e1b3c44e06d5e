"""Names and ports that something other than Compose or Kubernetes hands out: a service registry, or a CI job."""

from collections.abc import Iterator

from pice_core.seams.facts import Fact
from pice_core.seams.files import File
from pice_core.seams.readers.outline import Cues, Outline
from pice_core.seams.regexes import regex


class Registered(Fact, frozen=True):
    """The name under which a Spring application is known to Eureka or Consul."""

    name: str


class LookUp(Fact, frozen=True):
    name: str


class JobPort(Fact, frozen=True):
    """One on a CI job's own host: a service container publishes it, or a step connects to it."""

    job: str
    port: str
    name: str  # the service's, or the variable's
    is_published: bool


_REGISTERS = Cues({"name": ["name"]})
_LOOKS_UP = Cues({"lb://": ["lb://"], "@FeignClient": ["@FeignClient"], "service-?[iI]d": ["serviceId", "service-id"]})
_LOOKED_UP = regex(
    r"""lb://([\w-]+)|service-?[iI]d[:=] *([\w-]+)$"""
    r"""|@FeignClient\((?!(?s:.*)\burl\b)(?:[^)]*?(?:name|value) *= *)?"([\w-]+)\""""
)
_ON_THE_JOBS_HOST = regex(r"(?:localhost|127\.0\.0\.1):(\d+)")


def read_registration(file: File) -> Iterator[Registered]:
    outline = Outline(file)
    for line, text in outline.statements(_REGISTERS):
        key, value = outline.setting(line, text)
        if key == "spring application name" and "$" not in value:
            yield Registered(file.path, line, value.lower())


def read_look_ups(file: File) -> Iterator[LookUp]:
    for line, text in Outline(file).statements(_LOOKS_UP):
        if found := _LOOKED_UP.search(text):
            yield LookUp(file.path, line, found[found.lastindex or 1].lower())


def read_job_ports(file: File) -> Iterator[JobPort]:
    for document in file.documents:
        for job, node in document["jobs"].entries.items():
            for name, service in node["services"].entries.items():
                for port in service["ports"]:
                    yield JobPort(file.path, port.line, job, port.text.partition(":")[0], name, is_published=True)
            envs = (document["env"], node["env"], *(step["env"] for step in node["steps"])) if node["services"] else ()
            for env in envs:
                for name, value in env.entries.items():
                    if number := _port_used(name, value.text):
                        yield JobPort(file.path, value.line, job, number, name, is_published=False)


def _port_used(variable: str, value: str) -> str:
    if found := _ON_THE_JOBS_HOST.search(value):
        return found[1]
    return value if variable.endswith("PORT") and value.isdigit() else ""
