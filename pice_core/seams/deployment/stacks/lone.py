"""Programs taken on their own, whatever deploys them: each is a stack of one service."""

import posixpath
from collections.abc import Iterator

from pice_core.seams.deployment.services import Service
from pice_core.seams.deployment.sources import attach
from pice_core.seams.deployment.stacks.model import Stack
from pice_core.seams.facts import Facts
from pice_core.seams.readers.facts import Container, Stage, Text
from pice_core.seams.readers.scripts import Step


def lone_images(facts: Facts) -> Iterator[Stack]:
    """Each Dockerfile's last stage, and any other that serves something and that no stage builds on."""
    parents = {(stage.path, name) for stage in facts.of(Stage) for name in stage.lineage[:-1]}
    for stage in facts.of(Stage):
        path, is_last = stage.path, facts.under(Stage, stage.path)[-1] is stage
        if not is_last and ((path, stage.name) in parents or not (stage.probe or stage.exposed)):
            continue
        service = Service.named(facts, path if is_last else stage.name, stage)
        attach(service, stage)
        yield Stack(path, "image", [service])


def procfile_servers(facts: Facts) -> Iterator[Stack]:
    for step in facts.of(Step):
        if posixpath.basename(step.path) != "Procfile" or not step.text.startswith("web:"):
            continue
        command = Text(step.path, step.line, step.text)
        service = Service(facts, Container(command.path, command.line, "web", "compose", command=command), {}, {})
        service.folders = [posixpath.dirname(command.path)]
        yield Stack(command.path, "image", [service])
