"""Whether a stock image gets the variable that it needs, and a service the files and Secrets that it names."""

import re
from collections.abc import Iterator

from pice_core.seams.deployment.services import Service
from pice_core.seams.deployment.stacks import each_service
from pice_core.seams.facts import Fact, Facts, is_within
from pice_core.seams.links import Link
from pice_core.seams.places import one_a_file
from pice_core.seams.problems import Located
from pice_core.seams.readers.facts import Container, Declared, KubeConfig


def supply_links(facts: Facts) -> Iterator[Link]:
    for stack, service in each_service(facts):
        yield from _config_references(facts, stack.path, service)
        yield from _env_files(facts, stack.path, service)
        if not (service.has_unseen_variables or stack.is_open):
            yield from _image_needs(stack.path, service)


def _env_files(facts: Facts, stack: str, service: Service) -> Iterator[Link]:
    """Many are never committed, so only the loss of one that was says anything."""
    for path in service.container.env_files if service.container.platform == "compose" else ():
        there = [variable for variable in facts.of(Declared) if variable.path.startswith(path)][:1]
        message = f"`{service.name}` takes its variables from `{path}`, and there is no such file."
        slot = (stack, service.name, "env file", path)
        users = one_a_file(each for each in facts.of(Container) if path in each.env_files)
        cited: list[Located] = [*there] or [Fact(path, 1), *users]
        yield Link(slot, path, bool(there), service.container, cited, message, "Correct the path.", if_broken="warn")


def _image_needs(stack: str, service: Service) -> Iterator[Link]:
    if service.known and service.known.needs and "/" not in service.image:
        given = [variable for name, variable in service.env.items() if re.fullmatch(service.known.needs, name)]
        name = service.known.needs.partition("|")[0]
        message = f"The image of `{service.name}` will not start without `{name}`, and nothing sets it."
        place = service.container.image or service.container
        yield Link(
            (stack, service.name, name),
            name,
            bool(given),
            place,
            given,
            message,
            "Add it to the service's environment.",
        )


def _config_references(facts: Facts, folder: str, service: Service) -> Iterator[Link]:
    """To a ConfigMap or a Secret, and to a key of one."""
    container = service.container
    if container.platform != "kubernetes":
        return
    sources = {
        **dict.fromkeys((*container.env_files, *container.mounted_configs), container),
        **{key.label: key for key in container.key_refs},
    }
    for name, place in sources.items():
        configs = _configs_named(service, name, folder)
        message = f"`{service.name}` uses `{name}`, and no ConfigMap or Secret has that name."
        yield Link((folder, service.name, "source"), name, bool(configs), place, configs, message, "Correct the name.")
    for key in container.key_refs:
        in_the_chart = facts.under(KubeConfig, folder) if "${" in service.as_deployed(key.label) else []
        if configs := _configs_named(service, key.label, folder) or in_the_chart:
            keys = [v for config in configs for v in facts.under(Declared, config.path) if v.owner == config.name]
            same = [variable for variable in keys if variable.name == key.text]
            is_spelled_out = keys and "$" not in key.text + key.label and "templates/" not in configs[0].path
            yield Link(
                (folder, service.name, key.label),
                key.text,
                bool(same),
                key,
                same or configs,
                f"`{service.name}` takes the key `{key.text}` from `{key.label}`, which has no such key.",
                "Add the key, or correct its name.",
                "fail" if is_spelled_out else "ignore",
            )


def _configs_named(service: Service, name: str, folder: str) -> list[KubeConfig]:
    """Those in this folder, if there are any. A ConfigMap and a Secret may share a name."""
    wanted = service.as_deployed(name)
    same = [config for config in service.facts.of(KubeConfig) if service.as_deployed(config.name) == wanted]
    return [config for config in same if is_within(config.path, folder)] or same
