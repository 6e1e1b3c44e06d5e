"""What code asks of its surroundings, and what the files that deploy it provide."""

from typing import Literal

from pice_core.seams.facts import Fact

# Without the variable the code fails; or fails on some paths; or uses nothing; or checks for it; or has a default.
type Need = Literal["required", "sometimes", "plain", "tested", "defaulted"]
type Origin = Literal[
    "env file", "comment", "container", "image", "config map", "platform", "ci", "script", "properties"
]


class Read(Fact, frozen=True):
    name: str
    need: Need
    by_compose: bool = False  # Compose fills it in, so no container's environment can supply it
    spelled: str = ""  # a Spring property as it was written; `name` is the variable that would set it


class Declared(Fact, frozen=True):
    name: str
    origin: Origin
    owner: str = ""  # the container, stage or config map
    value: str = ""  # only as much of it as `shareable` keeps
    spelled: str = ""  # as for `Read`


class Text(Fact, frozen=True):
    """A value that may still hold `${VARIABLES}`."""

    text: str
    label: str = ""


class Probe(Fact, frozen=True):
    command: str = ""  # if it is one; else the port and the path are given
    port: str = ""
    url_path: str = ""


class Stage(Fact, frozen=True):
    """Of a Dockerfile, with all that it inherits from earlier stages."""

    name: str
    image: str
    lineage: tuple[str, ...]  # the owners of its variables
    command: Text | None
    entrypoint: Text | None
    exposed: tuple[Text, ...]
    probe: Probe | None
    copied: tuple[str, ...]  # from the build's context, by this stage or one that it draws on


class Container(Fact, frozen=True):
    """A Compose service, or a container of a Kubernetes workload."""

    name: str
    platform: Literal["compose", "kubernetes"]
    image: Text | None = None
    context: str | None = None
    dockerfile: str = ""
    target: str = ""
    extends: tuple[str, str] | None = None  # a file and a service
    command: Text | None = None
    entrypoint: Text | None = None
    replicas: Text | None = None
    published: tuple[Text, ...] = ()  # the container's side; the label is the host's
    exposed: tuple[Text, ...] = ()  # the label is the port's name
    probes: tuple[Probe, ...] = ()
    env_files: tuple[str, ...] = ()  # or the names of config maps and secrets
    key_refs: tuple[Text, ...] = ()  # a key, with its config map or secret as the label
    borrowed: tuple[tuple[str, str, str], ...] = ()  # a variable, and the config map or secret and the key that set it
    mounted_configs: tuple[str, ...] = ()  # config maps and secrets
    mounts: tuple[str, ...] = ()
    networks: tuple[Text, ...] = ()
    network_mode: str = ""
    aliases: tuple[str, ...] = ()
    known_hosts: tuple[str, ...] = ()
    depends_on: tuple[Text, ...] = ()  # the label is the condition
    waits: Text | None = None  # what its init containers run
    labels: tuple[str, ...] = ()
    replaces: tuple[str, ...] = ()  # its lists that `!override` or `!reset` puts in the place of an earlier file's
    has_default_build: bool = False  # it names no context and no Dockerfile, so an earlier file's stand


class ComposeFile(Fact, frozen=True):
    includes: tuple[str, ...]
    networks: tuple[str, ...]
    has_external_network: bool


class KubeService(Fact, frozen=True):
    name: str
    selector: tuple[str, ...]
    ports: tuple[Text, ...]  # with their names
    targets: tuple[Text, ...]
    ports_at: str = ""  # the list in a chart's values that holds more of its ports


class KubeConfig(Fact, frozen=True):
    """A ConfigMap or Secret, whose keys are `Declared`."""

    name: str


class ChartValue(Fact, frozen=True):
    name: str
    value: str
