"""Whether each service is given the variables that its own code and its image need."""

import re
from collections import defaultdict
from collections.abc import Iterator

from pice_core.seams.deployment.services import Service
from pice_core.seams.deployment.stacks import each_service
from pice_core.seams.facts import Facts
from pice_core.seams.links import Link
from pice_core.seams.readers.facts import Declared, KubeConfig
from pice_core.seams.text import is_side_program
from pice_core.seams.variables.known import is_ambient, is_needed, variables


def supply_links(facts: Facts) -> Iterator[Link]:
    known = facts.derived(variables)
    needed = defaultdict(list)
    for read in (read for reads in known.reads.values() for read in reads):
        if is_needed(read) and not (read.by_compose or read.spelled or is_side_program(read.path)):
            needed[facts.package_of(read.path)].append(read)
    for stack, service in each_service(facts):
        yield from _config_references(facts, stack.path, service)
        if service.has_unseen_variables or stack.is_open:
            continue
        yield from _image_needs(stack.path, service)
        packages = [package for package in needed if service.runs(package or ".")]
        reads = [read for package in packages for read in needed[package] if service.runs(read.path)]
        supplied_files = {read.path for read in reads if read.need == "required" and read.name in service.own_env}
        for read in {read.name: read for read in reversed(reads)}.values():
            if is_ambient(read.name) and read.name not in service.env:
                continue
            in_code = [variable for variable in known.declared.get(read.name, []) if service.runs(variable.path)]
            in_image = [variable for variable in in_code if variable.origin == "script"]
            is_loaded = any(variable.path.endswith(".env") for variable in in_code)  # perhaps, by dotenv or its like
            is_expected = read.need == "required" and read.path in supplied_files and not service.container.mounts
            yield Link(
                (stack.path, service.name, read.name),
                read.name,
                read.name in service.env or bool(in_image),
                read,
                [service.env.get(read.name, service.container)],
                f"`{read.name}` is read by `{service.name}`, and {service.container.path} does not set it.",
                "Add it to the service's environment, or give it a default.",
                "warn" if is_expected and not is_loaded else "ignore",
            )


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
    sources = {**dict.fromkeys(container.env_files, container), **{key.label: key for key in container.key_refs}}
    for name, place in sources.items():
        configs = _configs_named(facts, name, folder)
        message = f"`{service.name}` takes variables from `{name}`, and no ConfigMap or Secret has that name."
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
