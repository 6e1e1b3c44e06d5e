"""One running program: a container, joined with its image, its variables and the code inside it."""

from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from typing import Any, Self

from msgspec.structs import replace

from pice_core.seams.deployment import listening, start_up
from pice_core.seams.deployment.images import Known, base_image_ports, known_image
from pice_core.seams.deployment.port_settings import PortSetting, port_settings
from pice_core.seams.deployment.reaches import Reach, reaches
from pice_core.seams.deployment.standing import Standings
from pice_core.seams.facts import Fact, Facts, is_within
from pice_core.seams.problems import Located
from pice_core.seams.readers.facts import ChartValue, Container, Declared, Probe, Stage, Text
from pice_core.seams.readers.values import REFERENCE, interpolate, referred_name

type Values = Mapping[str, Declared | ChartValue]


class Service:
    def __init__(self, facts: Facts, container: Container, env: dict[str, Declared], values: Values):
        """`values` fill in references: a Compose project's variables, or a chart's values."""
        self.facts = facts
        self.name = container.name
        self.container = container
        self.stage: Stage | None = None
        self.folders: list[str] = []  # where its code is
        self.foreign_folders: list[str] = []  # those inside them that hold other services' code
        self.copied: list[str] = []  # the files and folders that its Dockerfile names
        self.has_unseen_variables = False
        self.own_env = env
        self._given = values
        self._values = {name: given.value for name, given in values.items()}
        self._own: dict[object, list[Any]] = {}

    @classmethod
    def named(cls, facts: Facts, name: str, place: Located) -> Self:
        """One of which nothing else is known."""
        return cls(facts, Container(place.path, place.line or 1, name, "compose"), {}, {})

    @cached_property
    def env(self) -> dict[str, Declared]:
        """Its own, over its image's."""
        stage = self.stage
        in_image = [d for d in self.facts.under(Declared, stage.path) if d.owner in stage.lineage] if stage else []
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

    def behind(self, place: Located) -> list[Located]:
        """The place, and those where the variables in it get their values."""
        found = [place]
        for each in found:
            for name in _referred_to(_written(each)):
                givers = (self.env.get(name), self._given.get(name))
                found += [giver for giver in givers if giver and giver not in found]
        return found

    @cached_property
    def image(self) -> str:
        return self.stage.image if self.stage else self.named_image

    @cached_property
    def named_image(self) -> str:
        """As the deployment names it, where `image` is the one that its Dockerfile starts from."""
        return self.as_deployed(self.container.image.text) if self.container.image else ""

    @cached_property
    def known(self) -> Known | None:
        return known_image(self.image)

    @property
    def is_known_store(self) -> bool:
        """By its image alone."""
        return bool(self.known and self.known.is_store)

    @cached_property
    def commands(self) -> list[start_up.Command]:
        return start_up.commands(self)

    @cached_property
    def init_commands(self) -> list[start_up.Command]:
        """What its init containers run."""
        init = self.container.waits
        return [start_up.command(self, replace(init, label="its init container"))] if init else []

    @cached_property
    def probes(self) -> list[Probe]:
        in_image = self.stage.probe if self.stage and self.container.platform == "compose" else None
        inherited = [in_image] if in_image else []
        return [probe for probe in self.container.probes or inherited if probe.command or probe.port]

    def runs(self, path: str) -> bool:
        inside, foreign = self._bounds
        return f"{path}/".startswith(inside) and not f"{path}/".startswith(foreign)

    @cached_property
    def _bounds(self) -> tuple[tuple[str, ...], tuple[str, ...]]:
        return tuple(f"{folder}/".lstrip("/") for folder in self.folders), tuple(f"{f}/" for f in self.foreign_folders)

    @cached_property
    def brought(self) -> list[str]:
        """What is mounted or copied into it besides its code. A stock server gets a program only to serve its files."""
        is_for_code = not (self.known or self.folders)
        return [
            path
            for path in (*self.container.mounts, *self.copied)
            if is_for_code or not (path in self.facts.packages or any(is_within(own, path) for own in self.folders))
        ]

    def own[F: Fact](self, fact_type: type[F]) -> list[F]:
        """The facts of its code, and of the config files that are brought into it."""
        if fact_type not in self._own:
            in_code = [f for folder in self.folders for f in self.facts.under(fact_type, folder) if self.runs(f.path)]
            brought = [fact for path in self.brought for fact in self.facts.under(fact_type, path)]
            self._own[fact_type] = list({id(fact): fact for fact in (*in_code, *brought)}.values())
        return self._own[fact_type]

    def in_force[F: Fact](self, fact_type: type[F]) -> list[F]:
        """Its own, but for those of files that are for another profile, another tool or a script that it never runs."""
        return [fact for fact in self.own(fact_type) if self.standings.of(fact.path)]

    @cached_property
    def standings(self) -> Standings:
        return Standings(self)

    @cached_property
    def listens(self) -> dict[str, Located]:
        """The ports that it is known to serve. Empty if none is known."""
        return listening.known_ports(self)

    @cached_property
    def port_settings(self) -> list[PortSetting]:
        """All that may decide a port that it serves, the most decisive first."""
        return port_settings(self)

    @cached_property
    def exposes(self) -> dict[str, Located]:
        """The ports that it claims to serve."""
        return self.numbered(self.container.exposed) or self.image_ports

    @cached_property
    def image_ports(self) -> dict[str, Located]:
        usual = self.known.ports if self.known else base_image_ports(self.image)
        return self.numbered(self.stage.exposed if self.stage else ()) or dict.fromkeys(
            map(str, usual), self.stage or self.container.image or self.container
        )

    def numbered(self, ports: Iterable[Text]) -> dict[str, Located]:
        return {number: port for port in ports if (number := self.port_in(port)).isdigit()}

    def port_in(self, port: Text) -> str:
        """One variable may hold a whole mapping."""
        return self.filled(port.text).rpartition(":")[2]

    @cached_property
    def reaches(self) -> list[Reach]:
        return [reach for reach in self.addresses if reach.host != "localhost"]

    @cached_property
    def addresses(self) -> list[Reach]:
        """Its `reaches`, and those of its own host."""
        return list(reaches(self))


def _referred_to(text: str) -> Iterator[str]:
    for reference in REFERENCE.finditer(text):
        yield referred_name(reference)
        yield from _referred_to(reference["default"] or "")


def _written(place: Located) -> str:
    match place:
        case start_up.Command():
            return place.written
        case Declared():
            return place.value or f"${place.name}"  # with no value, it passes on the project's
        case Probe():
            return f"{place.command} {place.port} {place.url_path}"
        case Text():
            return place.text
    return ""
