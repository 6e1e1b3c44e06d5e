"""Kubernetes manifests."""

from collections.abc import Iterator

from msgspec.structs import replace

from pice_core.seams.facts import Fact
from pice_core.seams.files import File
from pice_core.seams.nodes import Node
from pice_core.seams.readers.compose import command_text
from pice_core.seams.readers.endpoints import read_endpoints
from pice_core.seams.readers.facts import Container, KubeConfig, KubeService, Probe, Text
from pice_core.seams.readers.probes import read_actuator_settings, read_health_paths
from pice_core.seams.readers.servers import Backend, read_server_config
from pice_core.seams.readers.values import declared, masked, service_name, variables

_LISTS = {"List": "items", "Template": "objects"}
_PROBES = ("livenessProbe", "readinessProbe", "startupProbe")


def read_manifest(path: str, document: Node) -> Iterator[Fact]:
    kind, spec, name = document["kind"].text, document["spec"], document["metadata"]["name"]
    if kind in ("ConfigMap", "Secret"):
        yield KubeConfig(path, name.line, name.text)
        for key, node in (document["data"].entries | document["stringData"].entries).items():
            text = "" if kind == "Secret" and key in document["data"] else node.text
            is_a_file = "." in key and "\n" in text
            yield declared(path, node.line, key, "config map", name.text, "" if is_a_file else text)
            yield from _embedded(path, key, node) if is_a_file else ()
    elif kind in ("SealedSecret", "ExternalSecret", "ClusterExternalSecret"):
        yield from _secret_to_be(path, name, spec["externalSecretSpec"] or spec)
    elif kind == "Service":
        written = [port for port in spec["ports"] if "valuesAt" not in port]
        ports = tuple(Text(path, port["port"].line, port["port"].text, port["name"].text) for port in written)
        targets = [port["targetPort"] or port["port"] for port in written]
        yield KubeService(
            path,
            name.line,
            name.text,
            _labels(spec["selector"]),
            ports,
            tuple(Text(path, t.line, t.text) for t in targets),
            "".join(port["valuesAt"].text for port in spec["ports"]),
        )
    elif kind in ("Ingress", "HTTPRoute", "VirtualService"):
        yield from _routing(path, document)
    elif kind in _LISTS:
        for item in document[_LISTS[kind]]:
            yield from read_manifest(path, item) if item["kind"].text not in _LISTS else ()
    else:
        template = spec["template"] or spec["jobTemplate"]["spec"]["template"] or document
        yield from _workload(path, name.text, template, spec["replicas"])
        for generator in (*document["configMapGenerator"], *document["secretGenerator"]):
            yield from variables(path, generator["literals"], "platform")


def _embedded(path: str, name: str, config: Node) -> Iterator[Fact]:
    """The hosts and ports in a config file that a ConfigMap holds, which starts on the line after its name."""
    file = File(name, config.text.encode())
    for fact in (
        *read_server_config(file),
        *read_endpoints(file),
        *read_health_paths(file),
        *read_actuator_settings(file),
    ):
        yield replace(fact, path=path, line=config.line + fact.line)


def _secret_to_be(path: str, name: Node, spec: Node) -> Iterator[Fact]:
    """The Secret that a controller will make, if all its keys are listed."""
    name = spec["target"]["name"] or spec["template"]["metadata"]["name"] or name
    keys = {item["secretKey"].text: item["secretKey"] for item in spec["data"]} | spec["encryptedData"].entries
    if keys and not (spec["dataFrom"] or spec["target"]["template"]["data"] or spec["template"]["data"]):
        yield KubeConfig(path, name.line, name.text)
        yield from (declared(path, node.line, key, "config map", name.text) for key, node in keys.items())


def _labels(node: Node) -> tuple[str, ...]:
    return tuple(f"{key}={value.text}" for key, value in node.entries.items())


def _workload(path: str, workload: str, template: Node, replicas: Node) -> Iterator[Fact]:
    pod = template["spec"]
    waits = masked(
        " ".join(node.text for key, node in pod["initContainers"].walk() if key in ("name", "command", "args"))
    )
    for container in pod["initContainers"]:
        yield from variables(path, container["env"], "platform")
    configs = {v["name"].text: (v["configMap"]["name"] or v["secret"]["secretName"]).text for v in pod["volumes"]}
    for index, container in enumerate(pod["containers"]):
        name = f"{workload}/{container['name'].text}" if index else workload
        yield from variables(path, container["env"], "container", name)
        sources = [source["configMapRef"] or source["secretRef"] for source in container["envFrom"]]
        refs = [item["valueFrom"]["configMapKeyRef"] or item["valueFrom"]["secretKeyRef"] for item in container["env"]]
        ports = [(port["containerPort"], port["name"].text) for port in container["ports"] if "valuesAt" not in port]
        yield Container(
            path,
            container.line,
            name,
            "kubernetes",
            image=command_text(path, container["image"]),
            entrypoint=command_text(path, container["command"]),
            command=command_text(path, container["args"]),
            replicas=command_text(path, replicas),
            exposed=tuple(Text(path, port.line, port.text, label) for port, label in ports),
            probes=tuple(_probe(path, container[key]) for key in _PROBES if container[key]),
            env_files=tuple(source["name"].text for source in sources),
            key_refs=tuple(
                Text(path, ref["key"].line, ref["key"].text, ref["name"].text)
                for ref in refs
                if ref and ref["optional"].text != "true"
            ),
            borrowed=tuple(
                (item["name"].text, ref["name"].text, ref["key"].text)
                for item, ref in zip(container["env"], refs, strict=True)
                if ref
            ),
            mounted_configs=tuple(
                filter(None, (configs.get(mount["name"].text) for mount in container["volumeMounts"]))
            ),
            waits=Text(path, pod["initContainers"].line, waits) if waits else None,
            labels=_labels(template["metadata"]["labels"]),
        )


def _probe(path: str, probe: Node) -> Probe:
    if at := probe["valuesAt"].text:
        url_path = f"${{{at}.httpGet.path:-${{{at}.path}}}}"
        return Probe(path, probe.line, port=f"${{{at}.httpGet.port}}", url_path=url_path)
    if command := command_text(path, probe["exec"]["command"]):
        return Probe(path, command.line, command.text)
    target = probe["httpGet"] or probe["tcpSocket"] or probe["grpc"]
    line = (target["path"] or target["port"] or probe).line
    return Probe(path, line, port=target["port"].text, url_path=target["path"].text)


def _routing(path: str, document: Node) -> Iterator[Fact]:
    for key, node in document["spec"].walk():
        host = node["serviceName"] or node["host" if key == "destination" else "name"]
        is_backend = key in ("service", "backend", "backendRefs", "destination")
        if is_backend and (name := service_name(host.text)):
            port = node["servicePort"] or node["port"]["number"] or node["port"]["name"] or node["port"]
            yield Backend(path, host.line, name, port.text)
