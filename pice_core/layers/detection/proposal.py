"""From a repository's list of files to its layers."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from pice_core.layers.coverage import is_passed_over
from pice_core.layers.detection.content import read_signs
from pice_core.layers.detection.packages import Package, find_packages
from pice_core.layers.detection.placement import Placed, Placer
from pice_core.layers.detection.rulebook import ANY_LAYER, NO_LAYER, rulebook
from pice_core.layers.detection.summary import Summariser
from pice_core.layers.globs import literal, matcher


class ProposedLayer(NamedTuple):
    about: str
    paths: list[str]
    exclude: list[str]
    depends_on: list[str]
    always_run: bool


class Proposal(NamedTuple):
    layers: dict[str, ProposedLayer]
    need_no_layer: list[str]


def propose(root: Path, paths: Sequence[str]) -> Proposal:
    paths = sorted(path for path in paths if not path.endswith("/"))  # git lists a nested repository as a folder
    placed = place_files(root, paths)
    return _summarise(paths, placed) if placed else Proposal({}, [])


def place_files(root: Path, paths: Sequence[str]) -> list[Placed]:
    """Nothing, for a repository that is no application."""
    listing: defaultdict[str, list[str]] = defaultdict(list)
    for path in paths:
        cut = path.rfind("/") + 1
        listing[path[:cut]].append(path[cut:])
    packages = find_packages(root, listing)
    placed = read_signs(root, Placer(listing, packages).place())
    own_folders = {group.folder for group in placed if group.layer != NO_LAYER}
    own = [
        package for folder in packages if not folder or folder in own_folders for package in packages[folder].values()
    ]
    return placed if _is_application(own, placed) else []


def _is_application(packages: list[Package], placed: list[Placed]) -> bool:
    """A library or a command-line tool has one part, and a pipeline that tests it does not make a second."""
    if any(not package.is_library and package.traits & {"server", "ui", "fullstack"} for package in packages):
        return True
    if any(package.is_library and not package.folder for package in packages):
        return False
    found = {group.layer for group in placed}
    is_orchestrated = any(
        (group.layer == "deployment" and "Chart.yaml" in group.names) or "kustomization.yaml" in group.names
        for group in placed
    )
    return len(found & {"api", "database", "frontend"}) > 1 or "infrastructure" in found or is_orchestrated


def _summarise(paths: list[str], placed: list[Placed]) -> Proposal:
    summariser = Summariser(paths)
    number_of = {path: number for number, path in enumerate(paths)}
    groups: defaultdict[str, list[Placed]] = defaultdict(list)
    for group in placed:
        groups[group.layer].append(group)
    files = {
        layer: summariser.as_set(number_of[group.folder + name] for group in own for name in group.names)
        for layer, own in groups.items()
    }
    endings = {layer: _endings(own) for layer, own in groups.items()}
    decided = (1 << len(paths)) - 1 & ~files.get(ANY_LAYER, 0)
    kinds = {name: kind for name, kind in rulebook().layers.items() if files.get(name)}
    layers = {}
    for name, kind in kinds.items():
        others = sum((endings[other] for other in endings if other not in (name, ANY_LAYER)), Counter[str]())
        globs = summariser.globs(files[name], decided & ~files[name], endings[name], others)
        depends_on = [other for other in kind.builds_on if other in kinds][:1]
        layers[name] = ProposedLayer(kind.about, globs.paths, globs.exclude, depends_on, kind.always_run)
    spare = [group.folder + name for group in groups[ANY_LAYER] + groups[NO_LAYER] for name in group.names]
    left = summariser.as_set(number_of[path] for path in _left_out(spare, layers.values()))
    layered = decided & ~files.get(NO_LAYER, 0)
    extensions = _endings(groups[ANY_LAYER] + groups[NO_LAYER])
    return Proposal(layers, summariser.exact_globs(left, layered, extensions) if left else [])


def _endings(groups: Iterable[Placed]) -> Counter[str]:
    """The conventions that placed these files, and their extensions, by the number of folders that have each."""
    endings = Counter(group.convention for group in groups if group.convention)
    extensions = Counter(group.names[0][1:].rpartition(".")[1:] for group in groups if group.names)
    return endings + Counter({f"*.{literal(extension)}": n for (dot, extension), n in extensions.items() if dot})


def _left_out(paths: list[str], layers: Iterable[ProposedLayer]) -> list[str]:
    paths = [path for path in paths if not is_passed_over(path)]
    for layer in layers:
        is_in, is_excluded = matcher(layer.paths), matcher(layer.exclude)
        paths = [path for path in paths if not is_in(path) or is_excluded(path)]
    return paths
