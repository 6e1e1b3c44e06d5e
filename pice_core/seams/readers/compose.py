"""Compose files."""

import re
from collections.abc import Iterator

from pice_core.seams.facts import Fact
from pice_core.seams.files import File
from pice_core.seams.nodes import Node
from pice_core.seams.readers.facts import ComposeFile, Container, Need, Probe, Read, Text
from pice_core.seams.readers.values import REFERENCE, interpolate, joined, masked, variables
from pice_core.seams.regexes import regex

_PORT_PARTS = regex(r"(?:\$\{[^}]*\}|[^:])+")
_ROUTED_PORT = regex(r"loadbalancer\.server\.port$", re.I)
_LISTS = {
    "ports": "published",
    "expose": "exposed",
    "env_file": "env_files",
    "volumes": "mounts",
    "networks": "networks",
    "depends_on": "depends_on",
}
_SERVICE_KEYS = ("image", "build", "extends", "ports", "environment", "volumes", "depends_on", "command", "env_file")
_NEEDS: dict[str | None, Need] = {None: "plain", "?": "required", ":?": "required"}


def is_compose(document: Node) -> bool:
    services = document["services"].entries.values()
    return "kind" not in document and any(key in service for service in services for key in _SERVICE_KEYS)


def command_text(path: str, node: Node) -> Text | None:
    return Text(path, node.line, masked(node.text or " ".join(item.text for item in node))) if node else None


def _texts(node: Node) -> list[str]:
    """A value that may be one string, a list of them, or a list of `{path}`."""
    return [text for item in list(node) or [node] if (text := item.text or item["path"].text)]


def _named(node: Node) -> dict[str, Node]:
    """A mapping, or a list of names."""
    return node.entries or {item.text: item for item in node}


def read_compose(file: File, document: Node) -> Iterator[Fact]:
    networks = document["networks"].entries
    is_open = any(network["external"] and network["external"].text != "false" for network in networks.values())
    includes = tuple(joined(file.folder, path) for path in _texts(document["include"]))
    yield ComposeFile(file.path, document["services"].line, includes, tuple(networks), is_open)
    for name, service in document["services"].entries.items():
        yield _container(file, name, service)
        yield from variables(file.path, service["environment"], "container", name)
        yield from variables(file.path, service["build"]["args"], "script")
    for _, node in document.walk():
        yield from _references(file.path, node.line, node.text)


def _references(path: str, line: int, text: str) -> Iterator[Read]:
    for reference in REFERENCE.finditer(text):
        if name := reference["braced"] or reference["bare"]:
            yield Read(path, line, name, _NEEDS.get(reference["operator"], "defaulted"), by_compose=True)


def _container(file: File, name: str, service: Node) -> Container:
    path, build, extends = file.path, service["build"], service["extends"]
    context = joined(file.folder, build.text or build["context"].text) if build else None
    networks = _named(service["networks"])
    links = [link.text.partition(":") for link in service["links"]]
    depends_on = [
        Text(path, node.line, other, node["condition"].text) for other, node in _named(service["depends_on"]).items()
    ]
    listed = {other.text for other in depends_on}  # a link takes nothing from their conditions
    depends_on += [Text(path, service["links"].line, other) for other, _, _ in links if other not in listed]
    sources = [_source(volume) for volume in service["volumes"]]
    hosts = [*_named(service["extra_hosts"]), *_texts(service["external_links"])]
    return Container(
        path,
        service.line,
        name,
        "compose",
        image=command_text(path, service["image"]),
        context=context,
        dockerfile=joined(context, build["dockerfile"].text or "Dockerfile") if context is not None else "",
        has_default_build=not (build.text or build["context"] or build["dockerfile"]),
        replaces=tuple(field for key, field in _LISTS.items() if service[key].tag in ("!override", "!reset")),
        target=build["target"].text,
        extends=_extended(file, extends) if extends else None,
        command=command_text(path, service["command"]),
        entrypoint=command_text(path, service["entrypoint"]),
        replicas=command_text(path, service["deploy"]["replicas"] or service["scale"]),
        published=tuple(_published(path, service)),
        exposed=tuple(Text(path, port.line, port.text.partition("/")[0]) for port in service["expose"]),
        probes=tuple(_probes(path, service["healthcheck"])),
        env_files=tuple(joined(file.folder, name) for name in _texts(service["env_file"])),
        mounts=tuple(joined(file.folder, source) for source in sources if source.startswith(".")),
        networks=tuple(Text(path, node.line, network) for network, node in networks.items()),
        network_mode=service["network_mode"].text,
        aliases=(
            *(alias for node in networks.values() for alias in _texts(node["aliases"])),
            *_texts(service["container_name"]),
            *_texts(service["hostname"]),
        ),
        known_hosts=(*(word for host in hosts for word in re.split("[:=]", host)), *(a for _, _, a in links if a)),
        depends_on=tuple(depends_on),
        labels=tuple(f"{key}={value}" for key, value, _ in _labels(service) if key == "traefik.docker.network"),
    )


def _source(volume: Node) -> str:
    return interpolate(volume.text or volume["source"].text, {"PWD": "."}).partition(":")[0]


def _extended(file: File, extends: Node) -> tuple[str, str]:
    return joined(file.folder, extends["file"].text or file.name), extends.text or extends["service"].text


def _published(path: str, service: Node) -> Iterator[Text]:
    for port in service["ports"]:
        if port.text.endswith("/udp") or port["protocol"].text == "udp":
            continue
        if port.is_mapping:
            yield Text(path, port.line, port["target"].text, port["published"].text)
        elif parts := _PORT_PARTS.findall(port.text.partition("/")[0]):
            yield Text(path, port.line, parts[-1], parts[-2] if len(parts) > 1 else "")
    yield from (Text(path, line, value, "traefik") for key, value, line in _labels(service) if _ROUTED_PORT.search(key))


def _labels(service: Node) -> Iterator[tuple[str, str, int]]:
    for labels in (service["labels"], service["deploy"]["labels"]):
        for label, node in _named(labels).items():
            key, _, value = label.partition("=")
            yield key, value or node.text, node.line


def _probes(path: str, check: Node) -> Iterator[Probe]:
    """One with no command turns off the image's own."""
    test = command_text(path, check["test"])
    if check["disable"].text == "true" or (test and test.text == "NONE"):
        yield Probe(path, check.line)
    elif test:
        yield Probe(path, test.line, test.text)
