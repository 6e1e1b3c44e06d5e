"""One running program: a container, joined with its image, its variables and the code inside it."""

import posixpath
import re
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import NamedTuple, Self

from pice_core.seams.checks.constants import shared_constant
from pice_core.seams.checks.images import SERVER_PORTS, Known, image_name, known_image
from pice_core.seams.facts import F, Facts, is_within
from pice_core.seams.problems import Located
from pice_core.seams.readers.facts import Address, Container, Declared, Meaning, Probe, Quantity, Stage, Text, Wait
from pice_core.seams.readers.values import addresses_in, addresses_of, amount, interpolate, joined

_PORT_FLAG = re.compile(
    r"(?:--(?:http-)?port|(?<!\S)-p|server\.port|(?<![\w-])(?:PORT|port))[= ]+[\"']?(\d{2,5})\b"
    r"|(?:(?<!\S)-[bSl]|--bind|--listen(?:-addr)?|--http(?:-socket)?|runserver|--addr(?:ess)?)"
    r"[= ]+[\"']?(?:\S*:)?(\d{2,5})\b(?!\.)"
)
_WAITING = re.compile(r"(?:\b(?:until|while|nc|pg_isready|mysqladmin|psql|redis-cli)\b|wait)[^;&]*?(?:;|&&| -- |$)")
_RUNS_SCRIPT = re.compile(r"\b(?:npm|pnpm|yarn|bun)(?: run)? ([\w:-]+)")
_SHELL_SCRIPT = re.compile(r"[\w.-]+\.sh\b")
_PORT_VARIABLES = re.compile(r"(?:(?:SERVER|APP|HTTP|UVICORN|FLASK_RUN|LISTEN)_)?PORT")
_OWN_ADDRESS = re.compile(r"(?:0\.0\.0\.0|http://[+*])?:(\d{2,5})")
_LISTENER = re.compile(r"HTTP|GRPC|SERVER|LISTEN|BIND")
_STORE_PORT_VARIABLES = re.compile(r"PGPORT|MYSQL_TCP_PORT|\w+_PORT_NUMBER")


class Reach(NamedTuple):
    """A service's use of another host."""

    host: str
    port: str
    place: Located
    source: str  # the variable, or a word for where else it is written
    is_in_code: bool = False


def flagged_ports(command: str) -> list[str]:
    return ["".join(groups) for groups in _PORT_FLAG.findall(_WAITING.sub("", command))]


class Service:
    def __init__(self, facts: Facts, container: Container, env: dict[str, Declared], values: dict[str, str]):
        """`values` fill in references: a Compose project's variables, or a chart's values."""
        self.name = container.name
        self.container = container
        self.stage: Stage | None = None
        self.folders: list[str] = []  # where its code is
        self.foreign_folders: list[str] = []  # those inside them that hold other services' code
        self.has_unseen_variables = False
        self.own_env = env
        self._facts = facts
        self._values = values

    @classmethod
    def named(cls, facts: Facts, name: str, place: Located) -> Self:
        """One of which nothing else is known."""
        return cls(facts, Container(place.path, place.line or 1, name, "compose"), {}, {})

    @cached_property
    def env(self) -> dict[str, Declared]:
        """Its own, over its image's."""
        stage = self.stage
        in_image = [d for d in self._facts.under(Declared, stage.path) if d.owner in stage.lineage] if stage else []
        return {variable.name: variable for variable in in_image} | self.own_env

    @cached_property
    def _all_values(self) -> dict[str, str]:
        own = {name: interpolate(variable.value, self._values) for name, variable in self.env.items()}
        return self._values | {name: value for name, value in own.items() if value}

    def filled(self, text: str) -> str:
        return interpolate(text.replace("$$", "$"), self._all_values)

    def as_deployed(self, text: str) -> str:
        """With the project's variables alone, as for what is decided before the container exists."""
        return interpolate(text, self._values)

    def value(self, name: str) -> str:
        return self._all_values.get(name, "") if name in self.env else ""

    @cached_property
    def image(self) -> str:
        if self.stage:
            return self.stage.image
        return self.as_deployed(self.container.image.text) if self.container.image else ""

    @cached_property
    def known(self) -> Known | None:
        return known_image(self.image)

    @cached_property
    def commands(self) -> list[Text]:
        """What it starts with, and the scripts behind that, which have a label."""
        container, stage = self.container, self.stage
        parts = [container.entrypoint, container.command]
        if stage and not container.entrypoint:
            parts = [stage.entrypoint, container.command or stage.command]
        commands = [Text(part.path, part.line, self.filled(part.text)) for part in parts if part]
        names = _RUNS_SCRIPT.findall(" ".join(command.text for command in commands))
        scripts = [
            script for folder in self.folders for script in self._facts.under(Text, joined(folder, "package.json"))
        ]
        scripts = [script for script in scripts if script.label in names]
        if shell_scripts := _SHELL_SCRIPT.findall(" ".join(command.text for command in commands)):
            scripts += [line for line in self.own(Text) if line.label in shell_scripts]
        return commands + [Text(s.path, s.line, self.filled(s.text), s.label) for s in scripts]

    @cached_property
    def start_up(self) -> str:
        """All that it runs before it serves, as far as that may wait for another service."""
        direct = " ".join(command.text for command in self.commands if not command.label)
        scripts = _SHELL_SCRIPT.findall(direct)
        waits = [wait.text for wait in self.own(Wait) if posixpath.basename(wait.path) in scripts] if scripts else []
        return " ".join([self.container.waits, direct, *waits])

    @cached_property
    def probes(self) -> list[Probe]:
        inherited = (
            [self.stage.probe] if self.stage and self.stage.probe and self.container.platform == "compose" else []
        )
        return [probe for probe in self.container.probes or inherited if probe.command or probe.port]

    def runs(self, path: str) -> bool:
        is_inside = any(is_within(path, folder) for folder in self.folders)
        return is_inside and not any(is_within(path, folder) for folder in self.foreign_folders)

    def own(self, fact_type: type[F]) -> list[F]:
        """The facts of its code, and of the config files that are mounted into it."""
        in_code = [f for folder in self.folders for f in self._facts.under(fact_type, folder) if self.runs(f.path)]
        mounts = [mount for mount in self.container.mounts if self.known or not self.folders]
        if self.known and not self.folders:  # a stock server is given a whole program only to serve its files
            mounts = [mount for mount in mounts if mount not in self._facts.packages]
        return list(dict.fromkeys([*in_code, *(f for mount in mounts for f in self._facts.under(fact_type, mount))]))

    def quantities(self, meaning: Meaning) -> list[Quantity]:
        """With the value that its variables give them, and the place that decides it."""
        found = []
        for quantity in self.own(Quantity):
            if quantity.meaning != meaning:
                continue
            if constant := shared_constant(self._facts, quantity.constant, quantity.path):
                found.append(Quantity(constant.path, constant.line, meaning, amount(constant.value), constant.name))
            else:
                given = amount(self.value(quantity.variable), quantity.unit)
                place = self.env[quantity.variable] if given else quantity
                label = quantity.variable if given else quantity.label
                found.append(Quantity(place.path, place.line, meaning, given or quantity.value, label))
        return found

    @cached_property
    def listens(self) -> dict[str, Located]:
        """The ports that it is known to serve, by the most direct evidence that there is. Empty if there is none."""
        for command in reversed(self.commands):
            if flags := flagged_ports(command.text):
                return dict.fromkeys(flags, command)
        names = _STORE_PORT_VARIABLES if self.known else _PORT_VARIABLES
        told: dict[str, Located] = {
            self.value(name): place
            for name, place in self.env.items()
            if names.fullmatch(name) and self.value(name).isdigit()
        }
        told |= {
            found[1]: place for name, place in self.env.items() if (found := _OWN_ADDRESS.fullmatch(self.value(name)))
        }
        told = told or self._ports_in_copied_files()
        coded = self.quantities("listens")
        ports: dict[str, Located] = {f"{quantity.value:.0f}": quantity for quantity in coded if quantity.value}
        for command in self.commands:
            is_configured = "gunicorn" in command.text and any("gunicorn" in quantity.path for quantity in coded)
            for pattern, port in SERVER_PORTS:
                if pattern.search(command.text) and not is_configured:
                    is_unread = re.search(r"\$| -c |--config", command.text) or (port != 8000 and ports)
                    return told or ({} if is_unread else {str(port): command})
        if any(not quantity.value for quantity in coded):  # one listener's port could not be read
            return told | ports if told else {}
        if ports or told:
            return ports or told
        is_stock = self.known and (self.known.is_store or not (self.container.mounts or self.stage or self.commands))
        return self.image_ports if is_stock else {}

    def _ports_in_copied_files(self) -> dict[str, Located]:
        """An env file that the Dockerfile copies by name is there for the program to load."""
        copied = [joined(folder, name) for folder in self.folders for name in self.stage.copied] if self.stage else []
        return {
            found[1]: variable
            for path in copied
            if path.endswith(".env")
            for variable in self._facts.under(Declared, path)
            if variable.origin == "env file" and variable.name not in self.env and _LISTENER.match(variable.name)
            if (found := _OWN_ADDRESS.fullmatch(variable.value))
        }

    @cached_property
    def exposes(self) -> dict[str, Located]:
        """The ports that it claims to serve."""
        return self._numbered(self.container.exposed) or self.image_ports

    @cached_property
    def image_ports(self) -> dict[str, Located]:
        usual = self.known.ports if self.known else ()
        return self._numbered(self.stage.exposed if self.stage else ()) or dict.fromkeys(
            map(str, usual), self.container.image or self.container
        )

    def _numbered(self, ports: Iterable[Text]) -> dict[str, Located]:
        return {number: port for port in ports if (number := self.filled(port.text)).isdigit()}

    @cached_property
    def reaches(self) -> list[Reach]:
        return list(self._reaches())

    def _reaches(self) -> Iterator[Reach]:
        for name, place in self.env.items():
            if (default := interpolate(place.value, {})) != self.value(name):
                yield from (Reach(*address, place, f"the default of {name}") for address in addresses_of(name, default))
            for host, port in addresses_of(name, self.value(name)):
                yield Reach(host, port, place, name)
                beside = re.sub("HOST(?:NAME)?$|SERVER$", "PORT", name)
                if not port and beside != name and self.value(beside).isdigit():
                    yield Reach(host, self.value(beside), self.env[beside], beside)
        yield from self._reaches_by_dotenv()
        for command in self.commands:
            yield from (Reach(host, port, command, "its command") for host, port in addresses_in(command.text))
        for address in self.own(Address):
            # A proxy's config may lie among a program's files, and is then not that program's.
            is_anothers = address.is_routed and not (self.known or "nginx" in self.image or not self.folders)
            if address.variable not in self.env and address.host != "localhost" and not is_anothers:
                source = posixpath.basename(address.path)
                yield Reach(address.host, address.port, address, source, is_in_code=not address.is_routed)

    def _reaches_by_dotenv(self) -> Iterator[Reach]:
        """Laravel loads the .env that is mounted with its code, which is taken to be like its example."""
        for folder in self.container.mounts if "php" in self.image and not self.container.env_files else ():
            loaded = {v.name: v for v in self._facts.under(Declared, joined(folder, ".env.example")) if v.value}
            for name, place in loaded.items():
                if name in self.env or place.origin == "comment":
                    continue
                beside = name.removesuffix("HOST") + "PORT"
                for host, port in addresses_of(name, place.value):
                    yield Reach(host, port, place, name, is_in_code=True)
                    if not port and beside in loaded and beside not in self.env and loaded[beside].origin != "comment":
                        yield Reach(host, loaded[beside].value, loaded[beside], beside, is_in_code=True)

    @property
    def names(self) -> list[str]:
        """Those by which a folder might be known as its source."""
        image = image_name(self.as_deployed(self.container.image.text)) if self.container.image else ""
        return [self.name.rpartition("/")[2], image, *re.split(r"[_]", image)[1:]]
