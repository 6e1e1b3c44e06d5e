"""All that a service runs as it starts: its command, and the scripts behind that, however deep."""

import posixpath
from collections import defaultdict
from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

from pice_core.seams.deployment.standing import profiles_in
from pice_core.seams.facts import Facts, is_within
from pice_core.seams.readers.dockerfile import Copy
from pice_core.seams.readers.facts import Text
from pice_core.seams.readers.scripts import Step
from pice_core.seams.readers.values import joined
from pice_core.seams.regexes import regex

if TYPE_CHECKING:
    from pice_core.seams.deployment.services import Service

_RUNS_PACKAGE_SCRIPT = regex(r"\b(?:npm|pnpm|yarn|bun)(?: (?:--?\S+|run))* ([\w:-]+)")
_FILE = regex(r"[\w./-]+")
_SUPERVISED = regex(r"supervisor.*\.(?:conf|ini)$|/run$")
_MOST_COMMANDS = 200


class Command(NamedTuple):
    path: str
    line: int
    text: str  # with the service's variables filled in
    written: str
    label: str = ""  # the name of the script that it is part of


def commands(service: Service) -> list[Command]:
    container, stage = service.container, service.stage
    parts = [container.entrypoint, container.command]
    if stage and not container.entrypoint:
        parts = [stage.entrypoint, container.command or stage.command]
    found = [command(service, part) for part in parts if part]
    found += [command(service, step) for step in _supervised(service)] if not container.entrypoint else []
    for started in found:
        if len(found) < _MOST_COMMANDS:
            found += [each for each in scripts_behind(service, started.text) if each not in found]
    return found


def command(service: Service, source: Text | Step) -> Command:
    label = source.label if isinstance(source, Text) else posixpath.basename(source.path)
    return Command(source.path, source.line, service.filled(source.text), source.text, label)


def _supervised(service: Service) -> Iterator[Step]:
    """What supervisord or s6 starts, from files that no command need name."""
    is_supervised = service.stage and "supervisord" in f"{service.stage.command} {service.stage.entrypoint}"
    for path in (*service.brought, *(service.folders if is_supervised else ())):
        yield from (step for step in service.facts.under(Step, path) if _SUPERVISED.search(step.path))


def scripts_behind(service: Service, text: str) -> Iterator[Command]:
    names = _RUNS_PACKAGE_SCRIPT.findall(text)
    for folder in service.folders if names else ():
        scripts = service.facts.under(Text, joined(folder, "package.json"))
        yield from (command(service, script) for script in scripts if script.label in names)
    for path in files_named(service, text, service.facts.derived(_scripts_by_name)):
        yield from (command(service, step) for step in service.facts.under(Step, path))


def _scripts_by_name(facts: Facts) -> dict[str, list[str]]:
    return by_name({step.path for step in facts.of(Step)})


def by_name(paths: set[str]) -> dict[str, list[str]]:
    found = defaultdict(list)
    for path in sorted(paths):
        found[posixpath.basename(path)].append(path)
    return found


def files_named(service: Service, text: str, candidates: dict[str, list[str]]) -> Iterator[str]:
    """The project's files that a command names by their paths in the image."""
    copies = service.facts.under(Copy, service.stage.path) if service.stage else []
    sources = {copy.name: copy.source for copy in copies}
    beside = posixpath.dirname(service.stage.path if service.stage else service.container.path)
    not_its_own = {"dev", "test"} - profiles_in(f"{service.container.path} {service.container.dockerfile}")
    for word in _FILE.findall(text):
        if "/" not in word and "." not in word and "entry" not in word:
            continue
        named = sources.get(posixpath.basename(word), word)
        likelihoods = [
            (
                path in service.brought,
                len(posixpath.commonprefix([path.split("/")[::-1], named.split("/")[::-1]])),
                not profiles_in(path) & not_its_own,
                posixpath.dirname(path) == beside,
                -len(path),
                path,
            )
            for path in candidates.get(posixpath.basename(named), ())
            if service.runs(path) or any(is_within(path, place) for place in service.brought)
        ]
        if likelihoods:
            yield max(likelihoods)[-1]
