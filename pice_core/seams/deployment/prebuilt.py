"""Where a container's image is built from, even when its deployment only names it."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from pice_core.seams.deployment.images import image_name, is_stock
from pice_core.seams.deployment.services import Service
from pice_core.seams.deployment.standing import is_aside
from pice_core.seams.facts import Facts, is_within
from pice_core.seams.identifiers import squashed
from pice_core.seams.readers.facts import Container, Read, Stage
from pice_core.seams.readers.projects import ProjectName
from pice_core.seams.readers.values import interpolate, joined
from pice_core.seams.regexes import regex

_BACK_END = ("server", "backend", "api")
_FRONT_END = ("frontend", "ui", "client", "webapp", "front")
_ROLES = {*_BACK_END, *_FRONT_END, "web", "app", "core", "worker", "dev", "prod", "ce", "oss"}
_NAMES_NO_PROJECT = {*_ROLES, "docker", "root", "main", "demo"}
_REGISTRY_AND_TAG = regex(r"^[\w-]+\.[\w.:-]+/|[:@][^/]*$")
_NOT_SHIPPED = regex(r"(?<![a-z])(?:dev\w*|local|tests?|e2e|ci|docs?|examples?|build(?:er)?|base|github)(?![a-z])")


class Origin(NamedTuple):
    stage: Stage | None = None
    context: str | None = None  # None where it is not stated
    package: str | None = None  # where the image's name tells which


def _is_unshipped(path: str) -> bool:
    return bool(_NOT_SHIPPED.search(path.lower()))


def _plainness(path: str) -> tuple[bool, int]:
    """The least is the likeliest to be the one that is shipped."""
    return _is_unshipped(path), len(path)


def _plainest(stages: Iterable[Stage]) -> Stage | None:
    return min(stages, key=lambda stage: _plainness(stage.path), default=None)


class Origins:
    def __init__(self, facts: Facts):
        self._facts = facts
        self._stages = list({stage.path: stage for stage in facts.of(Stage)}.values())  # each Dockerfile's last
        self._builds = [container for container in facts.of(Container) if container.context is not None]
        self._project = {squashed(each.name) for each in facts.of(ProjectName) if each.is_project_wide} - {""}
        self._packages: dict[str, set[str]] = defaultdict(set)
        for package in facts.packages - {""}:
            self._packages[squashed(posixpath.basename(package))].add(package)
        for each in facts.of(ProjectName):
            self._packages[squashed(each.name)] |= set() if each.is_project_wide else {posixpath.dirname(each.path)}
        self._dockerfiles: dict[str, list[Stage]] = defaultdict(list)
        for stage in self._stages:
            folder, name = posixpath.split(stage.path)
            for word in {re.sub("(?i)dockerfile", "", name), posixpath.basename(folder)}:
                self._dockerfiles[squashed(word)].append(stage)

    def of(self, service: Service) -> Origin:
        if service.container.context is not None:
            return self._built(service, service.container)
        if not service.container.image or is_stock(service.named_image):
            return Origin()
        return self._built_elsewhere(service) or self._by_name(service) or self._the_main_one(service)

    def _built(self, service: Service, build: Container) -> Origin:
        stages = self._facts.under(Stage, joined("", service.as_deployed(build.dockerfile)))
        stage = next((stage for stage in stages if stage.name == build.target), stages[-1] if stages else None)
        return Origin(stage, joined("", service.as_deployed(build.context or "")))

    def _built_elsewhere(self, service: Service) -> Origin | None:
        """By another service that gives it the same name, or by this one in another file."""
        image = image_name(service.named_image)
        if same := [
            each for each in self._builds if each.image and image_name(interpolate(each.image.text, {})) == image
        ]:
            return self._built(service, min(same, key=lambda each: _plainness(f"{each.path} {each.dockerfile}")))
        twins = [each for each in self._builds if each.name == service.name]
        if len({each.context for each in twins}) != 1 or not self._is_ours(service):
            return None
        twin = min(twins, key=lambda each: _plainness(f"{each.dockerfile} {each.target}"))
        origin = self._built(service, twin)
        if _is_unshipped(f"{posixpath.basename(twin.dockerfile)} {twin.target}"):  # what is published is no such build
            beside = (s for s in self._stages if posixpath.dirname(s.path) == posixpath.dirname(twin.dockerfile))
            return origin._replace(stage=_plainest(beside))
        return origin

    def _is_ours(self, service: Service) -> bool:
        """By its image's name or its own, or as the project's code reads most of its variables."""
        image = squashed(_REGISTRY_AND_TAG.sub("", service.named_image))
        is_named = any(name in image for name in self._project - _NAMES_NO_PROJECT if len(name) > 2)
        is_the_app = service.name in ("app", "web", *_BACK_END) and not is_aside(service.container.path)
        is_run = image_name(service.named_image) in self._facts.derived(_programs_run)
        if is_named or is_the_app or is_run or "$" in image_name(service.named_image):
            return True
        given = {name for name, variable in service.own_env.items() if variable.origin != "env file"}
        return len(given & self._facts.derived(_names_read)) > max(len(given) / 2, 1)

    def _by_name(self, service: Service) -> Origin | None:
        """A package or a Dockerfile named like it. In the project's own images, `shop-api` may be `backend/` too."""
        if squashed(image_name(service.named_image)) in self._project:
            return None
        exact, endings = _names(service)
        alike = [name for role in (_BACK_END, _FRONT_END) if {*exact, *endings} & {*role} for name in role]
        alike += _FRONT_END if "web" in endings else ()
        for name in [*exact, *endings, *alike] if self._is_ours(service) else exact:
            package = min(sorted(self._packages.get(name, ())), key=_plainness, default=None)
            inside = [stage for stage in self._stages if package and is_within(stage.path, package)]
            stage = _plainest(inside or self._dockerfiles.get(name, ()))
            if stage or (package and (name in exact or not self._main_stage())):
                return Origin(stage, package=package)
        return None

    def _the_main_one(self, service: Service) -> Origin:
        image, names = squashed(image_name(service.named_image)), {name for each in _names(service) for name in each}
        is_a_part = image not in self._project and image.startswith(tuple(self._project))
        if not self._is_ours(service) or (is_a_part and names.isdisjoint(_ROLES)):  # from a sister repository
            return Origin()
        static = [stage for stage in self._stages if image_name(stage.image) == "nginx"]
        if is_a_part and len(static) == 1 and names & {*_FRONT_END, "web"}:
            return Origin(static[0])
        stage = self._main_stage()
        return Origin(stage, package="" if not stage and "" in self._facts.packages else None)

    def _main_stage(self) -> Stage | None:
        shipped = [stage for stage in self._stages if not stage.path.startswith((".devcontainer", ".gitpod"))]
        at_root = [stage for stage in shipped if not self._facts.package_of(stage.path) or len(shipped) == 1]
        return min(at_root, key=lambda s: (_is_unshipped(s.path), not s.exposed, len(s.path)), default=None)


def _names(service: Service) -> tuple[list[str], list[str]]:
    """Its own and its image's; and their endings, such as `api` of `shop-api`."""
    own, image = service.name.rpartition("/")[2], image_name(service.named_image)
    parts = [re.split(r"[-_]", name.lower()) for name in (image, own)]
    exact = [squashed(name) for name in (own, image, *image.split("_")[1:]) if squashed(name)]
    shared = posixpath.commonprefix(parts)  # `order-service` of `order-service-1` and `order-service-shop`
    exact += ["".join(shared)] if len(shared) > 1 else []
    return exact, ["".join(part[start:]) for part in parts for start in range(1, len(part)) if part[-1]]


def _names_read(facts: Facts) -> set[str]:
    return {read.name for read in facts.of(Read) if not read.by_compose}


def _programs_run(facts: Facts) -> set[str]:
    commands = (text.text for stage in facts.of(Stage) for text in (stage.command, stage.entrypoint) if text)
    return {posixpath.basename(command.partition(" ")[0]) for command in commands} - _NAMES_NO_PROJECT - {""}
