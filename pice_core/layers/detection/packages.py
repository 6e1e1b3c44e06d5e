"""The packages of a repository, and what their manifests say that they are."""

import contextlib
import json
import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from pice_core.layers.detection.rulebook import Language, rulebook
from pice_core.layers.globs import matcher

type Listing = Mapping[str, list[str]]  # each folder, empty or ending in a slash, with the names of its files

_MANIFEST_BYTES = 200_000
_MOST_ENTRIES_READ = 8
_SHIPPED_WITH = {"Dockerfile", "Procfile", "manage.py"}
NOT_THE_PRODUCT = re.compile(
    r"(?:^|/)_*(?:tests?|spec|examples?|docs?|bench\w*|testdata|fixtures?|tools|scripts|e2e|website)/"
)
_NOT_DEPENDENCIES = re.compile(
    r"^\s*#.*|^.*// indirect|^\s*description\b.*|^\[dev-dependencies\][^\0]*?(?=^\[|\Z)", re.M
)


@dataclass(eq=False)
class Package:
    folder: str
    language: str
    traits: set[str] = field(default_factory=set)
    is_library: bool = False


def head(path: Path, size: int) -> str:
    """How a file starts. One that is gone, or is no plain file, says nothing."""
    with contextlib.suppress(OSError):
        if path.is_file():
            with path.open("rb") as file:
                return file.read(size).decode("utf-8-sig", errors="replace").replace("\r\n", "\n")
    return ""


def parent_of(folder: str) -> str:
    return folder[: folder.rfind("/", 0, -1) + 1]


def ancestry(folder: str) -> Iterator[str]:
    """The folder, then each one above it."""
    while folder:
        yield folder
        folder = parent_of(folder)
    yield ""


@cache
def name_test(globs: str) -> Callable[[str], object]:
    return matcher(globs.split())


def find_packages(root: Path, listing: Listing) -> dict[str, dict[str, Package]]:
    """By folder, then by language. A program with no manifest above it makes a package of the root."""
    languages = rulebook().languages
    telling = _telling_files(listing, (f"{each.manifests} {each.entries}" for each in languages.values()))
    packages: defaultdict[str, dict[str, Package]] = defaultdict(dict)
    for name in languages:
        for package in _packages_in(name, root, listing, telling):
            packages[package.folder][name] = package
    return dict(packages)


def _packages_in(name: str, root: Path, listing: Listing, telling: list[tuple[str, str]]) -> Iterable[Package]:
    language = rulebook().languages[name]
    packages: dict[str, Package] = {}
    for folder, file in telling:
        if name_test(language.manifests)(file) and not (folder and language.not_beside in listing[folder]):
            package = packages.setdefault(folder, Package(folder, name))
            _read_manifest(package, language, file, head(root / folder / file, _MANIFEST_BYTES))
    started = set()
    for folder, paths in _entries(language, packages, listing, telling).items():
        text = "\n".join(head(root / path, _MANIFEST_BYTES) for path in paths[:_MOST_ENTRIES_READ])
        starts = re.search(language.starts, text)
        if starts or not language.entry_folders or any("/main." in f"/{path}" for path in paths):
            started.add(folder)
        if re.search(language.serves, text):
            package = packages.setdefault(folder, Package(folder, name))
            package.traits.add("server")
            package.is_library &= not starts
    for folder, package in packages.items():
        is_shipped = not _SHIPPED_WITH.isdisjoint(listing.get(folder, ()))
        package.is_library |= language.needs_entry and folder not in started
        package.is_library &= not is_shipped
        if is_shipped or folder in started:
            package.traits.add("program")
    return packages.values()


def _entries(
    language: Language, packages: Collection[str], listing: Listing, telling: list[tuple[str, str]]
) -> dict[str, list[str]]:
    """For each package's folder, the files where a program may start, likeliest first."""
    files = sorted((each for each in telling if name_test(language.entries)(each[1])), key=lambda each: len(each[0]))
    if language.entry_folders and packages:
        for folder, names in listing.items():
            if folder in packages or f"/{language.entry_folders}/" in f"/{folder}":
                files += [(folder, name) for name in names if name.endswith(f".{language.extensions}")][:2]
    entries: defaultdict[str, list[str]] = defaultdict(list)
    for folder, name in dict.fromkeys(files):
        if not NOT_THE_PRODUCT.search(folder):
            entries[next((above for above in ancestry(folder) if above in packages), "")].append(folder + name)
    return entries


def _telling_files(listing: Listing, globs: Iterable[str]) -> list[tuple[str, str]]:
    """Names are looked up, not matched, since every file of the repository passes through here."""
    patterns = " ".join(globs).split()
    names, endings = set(patterns), tuple(glob[1:] for glob in patterns if glob.startswith("*"))
    return [(at, name) for at, files in listing.items() for name in files if name in names or name.endswith(endings)]


def _read_manifest(package: Package, language: Language, name: str, text: str) -> None:
    package.is_library |= bool(re.search(language.library, text))
    if re.search(language.starts, text):
        package.traits.add("program")
    if name == "package.json":
        needed = _keys(text, "dependencies", "peerDependencies")
        named = needed | _keys(text, "devDependencies")
    else:
        words = re.findall(r"[\w@][\w./-]*", _NOT_DEPENDENCIES.sub("", text).lower())
        named = needed = {word.removeprefix("dependencies.").removesuffix(".workspace") for word in words}
    for trait, dependencies in language.traits.items():
        # A client's tools often include a server, to develop against.
        if any(map(name_test(dependencies), needed if trait == "server" else named)):
            package.traits.add(trait)


def _keys(text: str, *tables: str) -> set[str]:
    try:
        manifest = json.loads(text)
        return {key for table in tables for key in manifest.get(table, {}).keys()}  # noqa: SIM118
    except ValueError, AttributeError, RecursionError:
        return set()  # a broken manifest still marks a package
