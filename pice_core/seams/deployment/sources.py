"""Which of the project's files end up in a container."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable

from pice_core.seams.deployment.images import known_image
from pice_core.seams.deployment.prebuilt import Origin, Origins
from pice_core.seams.deployment.services import Service
from pice_core.seams.facts import Facts, is_within
from pice_core.seams.files import SOURCE
from pice_core.seams.readers.facts import Stage
from pice_core.seams.readers.values import joined
from pice_core.seams.regexes import regex

_SERVED_CONFIG = regex(r"/(?:shared|config\w*(?:-repo)?)/([\w-]+)\.(?:ya?ml|properties)$")
_BUILD_OUTPUT = regex(r"\.[jw]ar|\.tar|\.zip|\$|\b(?:target|build|dist|bin)\b")
_FROM_A_WILDCARD = regex(r"[^/]*[*?$].*")


def attach(service: Service, stage: Stage | None = None) -> None:
    """Gives it its stage, its folders and what is copied into it. `stage` is for an image that nothing deploys."""
    facts, container = service.facts, service.container
    origins = facts.derived(Origins)
    origin = Origin(stage) if stage else origins.of(service)
    if origin.stage:
        context = _context(facts, origin.stage) if origin.context is None else origin.context
        service.stage, service.copied = origin.stage, _copied(origin.stage, context)
        service.folders = [origin.package] if origin.package else _code(service, origin.stage, context)
    elif origin.package is not None:
        service.folders = [origin.package]
    if container.context is None and not known_image(service.named_image):
        service.folders = _mounted_packages(service) or service.folders
    for folder in service.folders:  # a config server keeps a file for each program, under that program's name
        service.copied += facts.derived(_served_configs).get(posixpath.basename(folder), [])


def _copied(stage: Stage, context: str) -> list[str]:
    sources = (source for source in stage.copied if not _FROM_A_WILDCARD.match(source))
    return sorted({joined(context, _FROM_A_WILDCARD.sub("", source).lstrip("/")) for source in sources})


def _code(service: Service, stage: Stage, context: str) -> list[str]:
    facts, folder = service.facts, posixpath.dirname(stage.path)
    if folder in facts.packages and (folder or not context):
        return [folder]
    outermost = [path for path in service.copied if not any(is_within(path, o) for o in service.copied if o != path)]
    folders = {_package_at(facts, path) or path for path in outermost}  # a part of a package stands for all of it
    if not folders.isdisjoint(facts.derived(_code_paths)):
        return sorted(folders)
    is_built_outside = any(map(_BUILD_OUTPUT.search, stage.copied)) and not known_image(stage.image)
    return _mounted_packages(service) or ([_package_at(facts, context)] if is_built_outside else sorted(folders))


def _package_at(facts: Facts, path: str) -> str:
    return path if path in facts.packages else facts.package_of(path)


def _mounted_packages(service: Service) -> list[str]:
    return [mount for mount in service.container.mounts if mount in service.facts.packages]


def _context(facts: Facts, stage: Stage) -> str:
    """The nearest folder, from the Dockerfile's own upward, that holds the most of what it copies."""
    folders = [posixpath.dirname(stage.path)]
    while folders[-1]:
        folders.append(posixpath.dirname(folders[-1]))
    paths, sources = facts.derived(_known_paths), [source for source in stage.copied if joined("", source)]
    found = {folder: sum(joined(folder, source) in paths for source in sources) for folder in folders}
    return max(found, key=found.__getitem__) if any(found.values()) else facts.package_of(stage.path)


def _served_configs(facts: Facts) -> dict[str, list[str]]:
    found = defaultdict(list)
    for path in facts.files:
        if path.endswith(("ml", "properties")) and (served := _SERVED_CONFIG.search(path)):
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
