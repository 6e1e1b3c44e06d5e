"""A Compose override, and a Dockerfile's stages, are merged as Docker merges them."""

from pice_core.seams.deployment.stacks import each_service
from tests.seams.support import facts_of

PROJECT = {
    "compose.yml": "services:\n  api: {build: api, ports: ['80:8000']}\n",
    "api/Dockerfile": "FROM python:3.12 AS Base\nEXPOSE 8000\nFROM base AS dev\n",
}


def overridden(service):
    facts = facts_of(PROJECT | {"compose.override.yml": f"services:\n  api: {service}\n"})
    return next(service for stack, service in each_service(facts) if stack.path == "compose.override.yml")


def test_a_target_alone_keeps_the_dockerfile_and_a_stage_is_named_in_any_case():
    service = overridden("{build: {target: dev}}")
    assert (service.container.dockerfile, [port.text for port in service.stage.exposed]) == ("api/Dockerfile", ["8000"])


def test_ports_add_up_unless_they_are_marked_to_override():
    ports = (overridden(f"{{ports: {tag} ['90:9000']}}").container.published for tag in ("", "!override"))
    assert [[port.text for port in each] for each in ports] == [["8000", "9000"], ["9000"]]
