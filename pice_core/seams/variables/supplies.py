"""Whether a stock image gets the variable that it needs, and a pod the ConfigMaps and Secrets that it names."""

import re
from collections.abc import Iterator

from pice_core.seams.deployment.services import Service
from pice_core.seams.deployment.stacks import each_service
from pice_core.seams.facts import Facts
from pice_core.seams.links import Link
from pice_core.seams.readers.facts import Declared, KubeConfig


def supply_links(facts: Facts) -> Iterator[Link]:
    for stack, service in each_service(facts):
        yield from _config_references(facts, stack.path, service)
        if not (service.has_unseen_variables or stack.is_open):
            yield from _image_needs(stack.path, service)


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
        configs = _configs_named(facts, name, folder)
        message = f"`{service.name}` uses `{name}`, and no ConfigMap or Secret has that name."
        yield Link((folder, service.name, "source"), name, bool(configs), place, configs, message, "Correct the name.")
    for key in container.key_refs:
        if configs := _configs_named(facts, key.label, folder):
            keys = [v for config in configs for v in facts.under(Declared, config.path) if v.owner == config.name]
            yield Link(
                (folder, service.name, key.label),
                key.text,
                any(variable.name == key.text for variable in keys),
                key,
                [variable for variable in keys if variable.name == key.text] or configs,
                f"`{service.name}` takes the key `{key.text}` from `{key.label}`, which has no such key.",
                "Add the key, or correct its name.",
                "fail" if keys and "$" not in key.text and "templates/" not in configs[0].path else "ignore",
            )


def _configs_named(facts: Facts, name: str, folder: str) -> list[KubeConfig]:
    """A ConfigMap and a Secret may share a name."""
    near = [config for config in facts.under(KubeConfig, folder) if config.name == name]
    return near or [config for config in facts.of(KubeConfig) if config.name == name]
