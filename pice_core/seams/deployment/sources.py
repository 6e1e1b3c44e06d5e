"""Which Dockerfile and which code are behind a container, even one whose image was built elsewhere."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable

from pice_core.seams.deployment.images import RUNTIMES, image_name, is_third_party, known_image
from pice_core.seams.deployment.services import Service
from pice_core.seams.facts import Facts, is_within
from pice_core.seams.files import SOURCE
from pice_core.seams.readers.facts import Container, Read, Stage
from pice_core.seams.readers.projects import ProjectName
from pice_core.seams.readers.values import interpolate, joined

_ROLES = (("server", "backend", "api"), ("frontend", "web", "ui", "client", "webapp", "front"))
_ANY_ROLE = {*_ROLES[0], *_ROLES[1], "app", "core", "worker", "dev", "prod", "ce", "oss"}
_SERVED_CONFIG = re.compile(r"/(?:shared|config\w*(?:-repo)?)/([\w-]+)\.(?:ya?ml|properties)$")
_BUILT = re.compile(r"\.[jw]ar|\.tar|\.zip|\$|\b(?:target|build|dist|bin)\b")
_ANY_PROJECT = {"docker", "root", "main", "demo"}
_REGISTRY_AND_TAG = re.compile(r"^[\w-]+\.[\w.:-]+/|[:@][^/]*$")
_APP = re.compile(r"\b(?:app|web|api|server|backend)\b")
_NOT_THE_PRODUCT = re.compile(
    r"(?:^|[/._-])(?:dev\w*|tests?|e2e|ci|docs?|examples?|build(?:er)?|base|github)(?:$|[/._-])", re.I
)


def _squashed(name: str) -> str:
    return re.sub(r"[\W_]", "", name.lower())


class Sources:
    def __init__(self, facts: Facts):
        self._facts = facts
        self._final_stages = {stage.path: stage for stage in facts.of(Stage)}
        self._built = [container for container in facts.of(Container) if container.context is not None]
        self._project = {_squashed(each.name) for each in facts.of(ProjectName) if "/" not in each.path} - {""}
        self._packages: dict[str, list[str]] = defaultdict(list)
        named = [(posixpath.basename(package), package) for package in sorted(facts.packages)]
        for name, package in (*named, *((n.name, posixpath.dirname(n.path)) for n in facts.of(ProjectName))):
            if package and package not in self._packages[_squashed(name)]:
                self._packages[_squashed(name)].append(package)
        self._dockerfiles: dict[str, list[Stage]] = defaultdict(list)
        for path, stage in sorted(self._final_stages.items(), key=lambda each: _plainness(each[0])):
            folder, name = posixpath.split(path)
            for word in {re.sub("(?i)dockerfile", "", name), posixpath.basename(folder)}:
                self._dockerfiles[_squashed(word)].append(stage)

    def attach(self, service: Service) -> None:
        container = service.container
        if container.context is not None:
            self._from_build(service, container)
        elif not container.image or known_image(service.named_image):
            return
        else:
            is_stock = image_name(service.named_image) in RUNTIMES or is_third_party(service.named_image)
            if not is_stock and (twin := self._built_elsewhere(service)):
                self._from_build(service, twin)
            elif not is_stock:
                self._by_name(service)
            service.folders = [mount for mount in container.mounts if mount in self._facts.packages] or service.folders
        self._add_served_config(service)

    def _add_served_config(self, service: Service) -> None:
        """A config server keeps a file for each program, under that program's name."""
        for folder in filter(None, service.folders):
            stem = posixpath.basename(folder)
            service.copied += self._facts.derived(_served_configs).get(stem, [])

    def _from_build(self, service: Service, built: Container) -> None:
        stages = self._facts.under(Stage, joined("", service.as_deployed(built.dockerfile)))
        if stages:
            stage = next((stage for stage in stages if stage.name == built.target), stages[-1])
            self._from_stage(service, stage, joined("", service.as_deployed(built.context or "")))

    def _from_stage(self, service: Service, stage: Stage, context: str, package: str | None = None) -> None:
        copied = {
            joined(context, re.sub(r"[^/]*[*?$].*", "", source).lstrip("/"))
            for source in stage.copied
            if not re.match(r"[^/]*[*?$]", source)
        }
        folder = posixpath.dirname(stage.path)
        service.stage, service.copied = stage, sorted(copied)
        if package is None and folder in self._facts.packages and (folder or not context):
            package = folder
        outermost = sorted(path for path in copied if not any(is_within(path, other) for other in copied - {path}))
        sources = {
            self._facts.package_of(posixpath.join(path, "file")) or path for path in outermost
        }  # or a part or a build of one
        if package is None and not any(path in self._facts.derived(_code_paths) for path in sources):
            mounted = [mount for mount in service.container.mounts if mount in self._facts.packages]
            is_prebuilt = any(map(_BUILT.search, stage.copied)) and not known_image(stage.image)
            package = (
                mounted[0] if mounted else self._facts.package_of(joined(context, "file")) if is_prebuilt else None
            )
        service.folders = sorted(sources) if package is None else [package]

    def _built_elsewhere(self, service: Service) -> Container | None:
        """Another service, or this one in another file, that builds the same image."""
        image = image_name(service.named_image)
        same_image = [c for c in self._built if c.image and image_name(interpolate(c.image.text, {})) == image]
        same_name = [c for c in self._built if c.name == service.name]
        if not same_image and not (len({c.context for c in same_name}) == 1 and self._is_ours(service)):
            return None
        return min(
            same_image or same_name, key=lambda built: _plainness(f"{built.path}/{built.dockerfile}/{built.target}")
        )

    def _is_ours(self, service: Service) -> bool:
        """By its image's name or its own, or as the project's code reads most of its variables."""
        image = _squashed(_REGISTRY_AND_TAG.sub("", service.named_image))
        if any(
            name in image for name in self._project - _ANY_ROLE - _ANY_PROJECT if len(name) > 2
        ) or "$" in image_name(service.named_image):
            return True
        given = {name for name, variable in service.own_env.items() if variable.origin != "env file"}
        shared = given & self._facts.derived(_names_read)
        return bool(_APP.fullmatch(service.name)) or len(shared) > max(len(given) / 2, 1)

    def _by_name(self, service: Service) -> None:
        exact = [name for name in map(_squashed, service.names) if name]
        parts = [re.split(r"[-_]", name) for name in service.names[1::-1]]
        endings = ["".join(part[start:]) for part in parts for start in range(1, len(part))]
        alike = [
            other for role in _ROLES if not {*exact, *endings}.isdisjoint(role) for other in role if other != "web"
        ]
        is_ours = self._is_ours(service)
        is_whole = len(exact) > 1 and exact[1] in self._project
        for name in [] if is_whole else [*exact, *endings, *alike] if is_ours else exact:
            package = min(self._packages.get(name, ()), key=_plainness, default=None)
            stages = [stage for stage in self._final_stages.values() if package and is_within(stage.path, package)]
            if stage := min(stages or self._dockerfiles.get(name, ()), key=lambda s: _plainness(s.path), default=None):
                self._from_stage(service, stage, self._context(stage), package)
                return
            if package and (name in exact or not self._main_stage()):
                service.folders = [package]
                return
        names = {*exact, *endings}
        static = [stage for stage in self._final_stages.values() if image_name(stage.image) == "nginx"]
        is_another_program = any(
            ending not in _ANY_ROLE for ending in endings[:1] if exact[1].removesuffix(ending) in self._project
        )
        if not is_ours or (is_another_program and not is_whole and names.isdisjoint(_ANY_ROLE)):
            return
        if (
            len(static) == 1
            and not is_whole
            and not names.isdisjoint(_ROLES[1])
            and static[0] is not self._main_stage()
        ):
            self._from_stage(service, static[0], self._context(static[0]))
        elif stage := self._main_stage():
            self._from_stage(service, stage, self._context(stage))
        elif "" in self._facts.packages:
            service.folders = [""]

    def _main_stage(self) -> Stage | None:
        shipped = [stage for stage in self._final_stages.values() if not stage.path.startswith((".devc", ".gitpod"))]
        stages = [stage for stage in shipped if not self._facts.package_of(stage.path)] or shipped * (len(shipped) == 1)
        return min(
            stages, key=lambda stage: (_plainness(stage.path)[0], not stage.exposed, len(stage.path)), default=None
        )

    def _context(self, stage: Stage) -> str:
        """The nearest folder, from the Dockerfile's own upward, that holds the most of what it copies."""
        folders = [posixpath.dirname(stage.path)]
        while folders[-1]:
            folders.append(posixpath.dirname(folders[-1]))
        paths = self._facts.derived(_known_paths)
        sources = [source for source in stage.copied if joined("", source)]
        found = {folder: sum(joined(folder, source) in paths for source in sources) for folder in folders}
        return max(found, key=found.__getitem__) if any(found.values()) else self._facts.package_of(stage.path)

    def attach_image(self, service: Service, stage: Stage) -> None:
        self._from_stage(service, stage, self._context(stage))
        self._add_served_config(service)


def _plainness(path: str) -> tuple[bool, int]:
    """The least is the likeliest to be the one that is shipped."""
    return bool(_NOT_THE_PRODUCT.search(path)), len(path)


def _names_read(facts: Facts) -> set[str]:
    return {read.name for read in facts.of(Read) if not read.by_compose}


def _served_configs(facts: Facts) -> dict[str, list[str]]:
    found = defaultdict(list)
    for path in facts.files:
        if served := _SERVED_CONFIG.search(path):
            found[served[1]].append(path)
    return found


def _known_paths(facts: Facts) -> set[str]:
    return _with_folders(facts.files)


def _code_paths(facts: Facts) -> set[str]:
    return {"", *facts.packages, *_with_folders(filter(re.compile(SOURCE).search, facts.files))}


def _with_folders(paths: Iterable[str]) -> set[str]:
    found: set[str] = set()
    for path in paths:
        while path and path not in found:
            found.add(path)
            path = path.rpartition("/")[0]
    return found
