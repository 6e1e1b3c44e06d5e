"""From a repository's list of files to its layers."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from functools import reduce
from operator import or_
from pathlib import Path
from typing import NamedTuple

from pice_core.layers.detection.content import read_signs
from pice_core.layers.detection.fileset import Tree
from pice_core.layers.detection.names import OTHER_KIND
from pice_core.layers.detection.packages import NOT_THE_PRODUCT, Package, find_packages
from pice_core.layers.detection.placement import Placed, Placer
from pice_core.layers.detection.rulebook import ANY_LAYER, NO_LAYER, rulebook
from pice_core.layers.detection.summary import Summariser
from pice_core.layers.globs import is_passed_over, literal, matcher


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
    return _summarise(Tree(paths), placed) if placed else Proposal({}, [])


def place_files(root: Path, paths: Sequence[str]) -> list[Placed]:
    """Nothing, for a repository that is no application."""
    listing: defaultdict[str, list[str]] = defaultdict(list)
    for path in paths:
        cut = path.rfind("/") + 1
        listing[path[:cut]].append(path[cut:])
    packages = find_packages(root, listing)
    placed = read_signs(root, Placer(listing, packages).place())
    own_folders = {
        group.folder for group in placed if group.layer != NO_LAYER and not NOT_THE_PRODUCT.search(group.folder)
    }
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
        {"Chart.yaml", "kustomization.yaml"}.intersection(g.names) for g in placed if g.layer == "deployment"
    )
    only_libraries = any(each.is_library for each in packages) and not any(
        "program" in each.traits for each in packages
    )
    has_parts = len(found & {"api", "database", "frontend"}) > 1 and not only_libraries
    return has_parts or is_orchestrated or "infrastructure" in found


def _summarise(tree: Tree, placed: list[Placed]) -> Proposal:
    groups: defaultdict[str, list[Placed]] = defaultdict(list)
    for group in placed:
        groups[group.layer].append(group)
    kinds = {name: kind for name, kind in rulebook().layers.items() if any(group.names for group in groups[name])}
    files = {name: tree.as_set(_paths(groups[name])) for name in [*kinds, NO_LAYER]}
    endings = {name: _endings(groups[name]) for name in files}
    decided = reduce(or_, files.values())
    layers = {}
    for name, kind in kinds.items():
        others = sum((own for other, own in endings.items() if other != name), Counter[str]())
        summariser = Summariser(tree, greedy=kind.takes_the_rest)
        globs = summariser.globs(files[name], decided & ~files[name], endings[name], others)
        depends_on = [other for other in kind.builds_on if other in kinds][:1]
        layers[name] = ProposedLayer(kind.about, globs.paths, globs.exclude, depends_on, kind.always_run)
    return Proposal(layers, _needing_no_layer(tree, groups[ANY_LAYER] + groups[NO_LAYER], placed, layers.values()))


def _needing_no_layer(
    tree: Tree, spare: list[Placed], placed: list[Placed], layers: Iterable[ProposedLayer]
) -> list[str]:
    """Globs for what is left over. They are kept off code, so that `layers check` notices code that is added."""
    left = [path for path in _paths(spare) if not is_passed_over(path)]
    for layer in layers:
        is_in, is_excluded = matcher(layer.paths), matcher(layer.exclude)
        left = [path for path in left if not is_in(path) or is_excluded(path)]
    if not left:
        return []
    telling = {*rulebook().languages, "view", "style", "sql", "provisioning"}
    code = _paths(group for group in placed if group.kind in telling and group.layer in rulebook().layers)
    endings = Counter(
        f"*.{literal(group.extension)}" if group.extension else literal(group.names[0])
        for group in spare
        if group.names and group.kind not in (*telling, "yaml", "interface")
    )
    endings += Counter(group.convention for group in spare if group.convention.startswith("*."))
    return Summariser(tree).exact_globs(tree.as_set(left), tree.as_set(code), endings)


def _paths(groups: Iterable[Placed]) -> list[str]:
    return [group.folder + name for group in groups for name in group.names]


def _endings(groups: list[Placed]) -> Counter[str]:
    """The conventions that placed these files, and their extensions, by the number of folders that have each."""
    extensions = Counter(f"*.{group.extension}" for group in groups if group.kind != OTHER_KIND)
    return Counter(group.convention for group in groups if group.convention) + extensions
