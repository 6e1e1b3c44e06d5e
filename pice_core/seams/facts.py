"""What is known about one tree."""

import posixpath
from bisect import bisect_left
from collections.abc import Callable, Iterable, Mapping
from functools import cache, cached_property
from typing import Any, cast

import msgspec

# One file's facts as they are stored: a list for each kind, decoded only when a check asks for that kind.
Packed = dict[str, msgspec.Raw]
_LANGUAGES = {
    "package.json": "javascript",
    "go.mod": "go",
    "Gemfile": "ruby",
    "composer.json": "php",
    "Cargo.toml": "rust",
    **dict.fromkeys(("pom.xml", "build.gradle", "build.gradle.kts"), "java"),
    **dict.fromkeys(("pyproject.toml", "setup.py", "manage.py", "requirements.txt", "Pipfile"), "python"),
}


class Fact(msgspec.Struct, frozen=True, array_like=True):
    """Something that one file says. Subclass it with `frozen=True`."""

    path: str
    line: int


class Unreadable(Fact, frozen=True):
    reason: str
    wholly: bool  # false where the parser went on past the fault


class Package(Fact, frozen=True):
    """A manifest, such as package.json: its folder is the root of one program or library."""

    @property
    def language(self) -> str:
        return _LANGUAGES.get(posixpath.basename(self.path), "")


def kind_of(fact_type: type[Fact]) -> str:
    return f"{fact_type.__module__.removeprefix('pice_core.seams.')}.{fact_type.__name__}"


def pack(facts: Iterable[Fact]) -> Packed:
    by_type: dict[type[Fact], list[Fact]] = {}
    for fact in facts:
        by_type.setdefault(type(fact), []).append(fact)
    return {kind_of(fact_type): msgspec.Raw(msgspec.msgpack.encode(same)) for fact_type, same in by_type.items()}


@cache
def _decoder(fact_type: Any) -> msgspec.msgpack.Decoder[Any]:
    return msgspec.msgpack.Decoder(list[fact_type])


def is_within(path: str, folder: str) -> bool:
    return not folder or path == folder or path.startswith(f"{folder}/")


class Facts:
    def __init__(self, files: Mapping[str, Packed], external_specs: frozenset[str] = frozenset()):
        self.files = files
        self.external_specs = external_specs  # the paths that `[external_contracts]` names
        self._decoded: dict[type[Fact], list[Any]] = {}
        self._derived: dict[object, Any] = {}

    def of[F: Fact](self, fact_type: type[F]) -> list[F]:
        """Those of exactly this type, in order of path. The list is shared: do not change it."""
        if fact_type not in self._decoded:
            kind, decode = kind_of(fact_type), _decoder(fact_type).decode
            paths = sorted(path for path, packed in self.files.items() if kind in packed)
            self._decoded[fact_type] = [fact for path in paths for fact in decode(self.files[path][kind])]
        return self._decoded[fact_type]

    def under[F: Fact](self, fact_type: type[F], path: str) -> list[F]:
        """Those of one file, or of all the files in a folder."""
        facts = self.of(fact_type)
        if not path:
            return facts
        spans = ((path, f"{path}\0"), (f"{path}/", f"{path}0"))  # "0" follows "/"
        ends = [[bisect_left(facts, end, key=lambda fact: fact.path) for end in span] for span in spans]
        return [fact for start, stop in ends for fact in facts[start:stop]]

    def derived[T](self, make: Callable[[Facts], T]) -> T:
        """`make(self)`, worked out once for all the checks that ask."""
        if make not in self._derived:
            self._derived[make] = make(self)
        return cast(T, self._derived[make])

    @cached_property
    def packages(self) -> frozenset[str]:
        return frozenset(posixpath.dirname(package.path) for package in self.of(Package))

    def package_of(self, path: str) -> str:
        """The nearest folder above `path` that holds a manifest, else the root: an empty string."""
        while (path := posixpath.dirname(path)) and path not in self.packages:
            pass
        return path
