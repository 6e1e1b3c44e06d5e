"""Gives each file a layer by the rules on paths.

Each rule is one bit. A file's name, its folder and its package each allow some rules, and are worked out once however
many files share them; the lowest bit that all three allow is the rule that decides.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from pice_core.layers.detection.packages import Listing, Package, ancestry, name_test, parent_of
from pice_core.layers.detection.rulebook import Rule, rulebook
from pice_core.layers.globs import literal

_TEST_MARK = re.compile(r"(?:[._-](?:tests?|spec|e2e-spec)|Tests?|IT|Spec)$")
_LAST_WORD_BACKWARDS = re.compile(r"[a-z0-9]*[A-Z]?")
_JVM_SOURCES = re.compile(r"/(?:java|kotlin|scala)/(?:[^/]+/){0,2}$")
_CLIENT_TRAITS = {"ui", "fullstack"}


class Placed(NamedTuple):
    """Files of one folder and kind that one rule placed for one reason."""

    folder: str
    names: list[str]
    kind: str
    layer: str
    unsure: bool
    convention: str  # the end of a glob for others like them, such as `migrations/**` or `*Controller.java`; or empty


class _Name(NamedTuple):
    allowed: int
    kind: str
    convention: str


class _Folder(NamedTuple):
    top: int
    anywhere: int
    folders: int
    packages: dict[str, Package]  # the nearest of each language
    markers: frozenset[str]


class _Key:
    """One key of the rules: which of them each word satisfies."""

    def __init__(self, key: str):
        self.silent = 0  # the rules without this key
        self.by_word: dict[str, int] = {}
        for number, rule in enumerate(rulebook().rules):
            words = getattr(rule, key).split()
            self.silent |= (not words) << number
            for word in words:
                self.by_word[word] = self.by_word.get(word, 0) | 1 << number

    def met_by(self, *words: str) -> int:
        met = 0
        for word in words:
            met |= self.by_word.get(word, 0)
        return met


def _last_word(name: str) -> str:
    found = _LAST_WORD_BACKWARDS.match(name[::-1])
    return name[len(name) - found.end() :] if found else ""


def _folder_words(folder: str) -> tuple[str, str, str]:
    *above, name = folder[:-1].rsplit("/", 2)
    return name.lower(), f"*{_last_word(name).lower()}", "/".join([*above[-1:], name]).lower()


class Placer:
    def __init__(self, listing: Listing, packages: dict[str, dict[str, Package]]):
        self._book = book = rulebook()
        self._listing, self._packages = listing, packages
        self._keys = {key: _Key(key) for key in Rule.__struct_fields__ if key not in ("layer", "unsure")}
        extensions = book.kinds | {name: language.extensions for name, language in book.languages.items()}
        self._kind_of = {extension: kind for kind, own in extensions.items() for extension in own.split()}
        self._name, self._folder = cache(self._read_name), cache(self._read_folder)
        self._for_kind, self._for_traits = cache(self._allowed_by_kind), cache(self._allowed_by_traits)
        self._groups = {folder: self._grouped(names) for folder, names in listing.items()}
        self._with_code = {
            above
            for folder, groups in self._groups.items()
            if any(name.kind in book.languages for name in groups)
            for above in ancestry(folder)
        }
        self._subfolders: defaultdict[str, set[str]] = defaultdict(set)
        for folder in {above for folder in listing for above in ancestry(folder)} - {""}:
            self._subfolders[parent_of(folder)].add(folder[len(parent_of(folder)) : -1].lower())
        self._parts = [set(group.split()) for group in book.application_parts]
        self._serving = {p.language for own in packages.values() for p in own.values() if "server" in p.traits}

    def place(self) -> Iterator[Placed]:
        rules, keys = self._book.rules, self._keys
        for folder, groups in self._groups.items():
            at = self._folder(folder)
            allowed = (at.top | keys["top"].silent) & (at.anywhere | keys["anywhere"].silent)
            allowed &= at.folders | keys["folders"].silent
            surroundings = at.markers | self._surroundings(folder)
            for name, names in groups.items():
                package = self._package_of(at, name.kind)
                met = allowed & name.allowed & self._for_traits(package, name.kind, surroundings)
                first = met & -met
                rule = rules[first.bit_length() - 1]
                convention = name.convention if rule.names or rule.stems else self._deciding_folder(folder, first)
                yield Placed(folder, names, name.kind, rule.layer, rule.unsure, convention)

    # Names

    def _grouped(self, names: list[str]) -> dict[_Name, list[str]]:
        groups: dict[_Name, list[str]] = {}
        for name in names:
            groups.setdefault(self._name(name), []).append(name)
        return groups

    def _allowed_by_kind(self, extension: str) -> tuple[_Name, list[str], str]:
        """What any name with this extension allows, and the globs among `names` that it could still match."""
        kinds, kind = self._keys["kinds"], self._kind_of.get(extension, "")
        allowed = kinds.silent | kinds.met_by(kind, "code" if kind in self._book.languages else "")
        endings = {glob: glob.rpartition(".")[2] for glob in self._keys["names"].by_word}
        globs = [glob for glob, end in endings.items() if "*" in end or not extension or name_test(end)(extension)]
        return _Name(allowed, kind, ""), globs, " ".join(globs)

    def _read_name(self, name: str) -> _Name:
        names, stems = self._keys["names"], self._keys["stems"]
        stem, _, extension = name.rpartition(".")
        plain, globs, any_glob = self._for_kind(extension if stem else "")
        by_name, convention = 0, ""
        if name_test(any_glob)(name):
            matching = [glob for glob in globs if name_test(glob)(name)]
            by_name, convention = names.met_by(*matching), _plainest(matching[0], name)
        subject = _TEST_MARK.sub("", stem)
        word = _last_word(subject)
        by_word = stems.by_word.get(f"*{word.lower()}", 0)
        by_stem = by_word | stems.by_word.get(subject.lower().removeprefix("test_"), 0)
        if by_stem and not convention:
            start = len(subject) - len(word)
            start -= name[start - 1 : start] in (".", "_", "-")
            convention = f"*{literal(name[start:])}" if by_word and start > 0 else literal(name)
        return _Name(plain.allowed & (by_name | names.silent) & (by_stem | stems.silent), plain.kind, convention)

    # Folders

    def _read_folder(self, folder: str) -> _Folder:
        own = self._packages.get(folder, {})
        if not folder:
            return _Folder(0, 0, 0, own, frozenset() if own else self._markers(folder))
        parent, words = parent_of(folder), _folder_words(folder)
        above, keys = self._folder(parent), self._keys
        is_root = own or _JVM_SOURCES.search(folder) or self._is_application(folder)
        return _Folder(
            top=above.top | (keys["top"].met_by(*words) if not parent or parent in self._packages else 0),
            anywhere=above.anywhere | keys["anywhere"].met_by(*words),
            folders=0 if is_root else above.folders | keys["folders"].met_by(*words),
            packages=above.packages | own if own else above.packages,
            markers=above.markers | self._markers(folder),
        )

    def _is_application(self, folder: str) -> bool:
        inside = self._subfolders.get(folder)
        return bool(inside and sum(not part.isdisjoint(inside) for part in self._parts) >= 2)

    def _markers(self, folder: str) -> frozenset[str]:
        names = set(self._listing.get(folder, ()))
        return frozenset(trait for trait, files in self._book.markers.items() if not names.isdisjoint(files.split()))

    def _surroundings(self, folder: str) -> set[str]:
        traits = {
            "at-root": not folder,
            "near-code": folder and folder[: folder.find("/") + 1] in self._with_code,
            "beside-views": any(name.kind in ("view", "style") for name in self._groups[folder]),
        }
        return {trait for trait, holds in traits.items() if holds}

    def _deciding_folder(self, folder: str, rule: int) -> str:
        keys = [key for key in (self._keys["folders"], self._keys["anywhere"]) if not key.silent & rule]
        for above in ancestry(folder) if keys else ():
            if above and keys[0].met_by(*_folder_words(above)) & rule:
                return f"{literal(above[len(parent_of(above)) :])}**"
        return ""

    # Packages

    def _package_of(self, at: _Folder, kind: str) -> Package | None:
        """Code belongs to a package of its language; anything else to the nearest, and of those to the server."""
        if kind in self._book.languages:
            return at.packages.get(kind)
        return max(at.packages.values(), key=lambda p: (len(p.folder), "server" in p.traits), default=None)

    def _allowed_by_traits(self, package: Package | None, kind: str, surroundings: frozenset[str]) -> int:
        traits = {*surroundings, *self._traits(package, kind)}
        words = re.findall(r"[a-z0-9]+", package.folder[len(parent_of(package.folder)) :].lower()) if package else []
        when, unless, named = self._keys["when"], self._keys["unless"], self._keys["package"]
        return (when.silent | when.met_by(*traits)) & ~unless.met_by(*traits) & (named.silent | named.met_by(*words))

    def _traits(self, package: Package | None, kind: str) -> set[str]:
        own = package.traits if package else set()
        language = package.language if package else kind
        is_script = language == "javascript"
        is_client, is_server = bool(own & _CLIENT_TRAITS), bool(own & {"server", "fullstack"})
        if is_script and not is_client:
            is_server |= bool(own & {"database", "worker"})
        others_serve = bool(self._serving) and "javascript" not in self._serving
        derived = {
            "in-root-package": not package or not package.folder,
            "browser": not is_server and (is_client or (is_script and others_serve)),
            "mixed": is_client and is_server,
            "server-only": is_server and not is_client,
            "server-language": kind in self._book.languages and kind != "javascript",
        }
        return {language, *own, *(trait for trait, holds in derived.items() if holds)}


def _plainest(glob: str, name: str) -> str:
    """The rule's glob with this name's own extension: `openapi*.y*ml` is written `openapi*.yaml`."""
    start, _, end = glob.rpartition(".")
    return f"{start}.{literal(name.rpartition('.')[2])}" if start and end in ("y*ml", "*ml", "?s", "?sx") else glob
